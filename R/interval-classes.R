# Intervals for many classes. Each function gives, for each output, an interval per kind of row.

# Draws cost more with every class, and an average of many is nearly normal, so it needs fewer.
class_draw_count <- function(classes) if (classes <= 50) 2000L else 500L

class_analytic_intervals <- function(sources, outputs, observed, estimates, ci) {
  intervals <- Map(function(output, rows) {
    Map(\(estimate, kind) {
      if (kind != "none") direct_class_interval(output, kind, estimate, sources, observed, ci)
    }, rows, names(rows))
  }, outputs, estimates)

  by_class <- vapply(estimates, \(rows) "none" %in% names(rows), NA)
  own <- analytic_intervals(
    set_field(sources$plans$class, "joint", NULL), list(outputs = outputs[by_class]), observed,
    lapply(estimates[by_class], `[[`, "none"), ci
  )
  intervals[by_class] <- Map(set_field, intervals[by_class], "none", own)

  drawn <- vapply(intervals, \(rows) any(vapply(rows, is.null, NA)), NA)
  if (any(drawn)) {
    found <- class_posterior_intervals(sources, outputs[drawn], estimates[drawn], ci$level)
    intervals[drawn] <- Map(\(rows, posterior) {
      Map(\(interval, kind) interval %||% posterior[[kind]], rows, names(rows))
    }, intervals[drawn], found)
  }
  Map(\(rows, values, output) {
    Map(bound_interval, rows, values, list(output_range(output)))
  }, intervals, estimates, outputs)
}

# The interval of an average or of the whole matrix, or NULL if it takes posterior draws.
direct_class_interval <- function(output, kind, estimate, sources, observed, ci) {
  exemption <- why_no_interval(output, sources$plans$class)
  if (!is.null(exemption)) {
    return(no_interval(estimate, exemption))
  }
  term <- output_term(output)
  if (kind == "whole" && sources$classes == 2) {
    seconds <- seq(2, by = 2, length.out = length(estimate))
    plan <- set_field(slice_plan(sources$plans$class, seconds), "joint", NULL)
    points <- list(cells = slice_cells(observed$cells, seconds))
    return(analytic_intervals(plan, list(outputs = list(output)), points, list(estimate), ci)[[1]])
  }
  if (!any(reads_scores(output$terms))) {
    return(if (!is.null(term)) class_count_interval(term, kind, estimate, sources, observed, ci))
  }
  if (is.null(term) || term$interval == "best_point") {
    return(no_interval(estimate, new_note("interval.use_bootstrap")))
  }
  class_score_interval(term, kind, estimate, sources, observed, ci)
}

# The count metrics that do not take posterior draws.
class_count_interval <- function(term, kind, estimate, sources, observed, ci) {
  if (term$name %in% c("accuracy", "error_rate")) {
    pooled <- lapply(observed$cells, lapply, sum_classes, 1, sources$classes)
    return(rate_interval(catalog[[if (term$name == "accuracy") "recall" else "fnr"]], pooled, ci))
  }
  # A mean of ratios is too skewed for the draws' small prior: it takes the mean of their limits.
  if (term$interval == "log" && kind != "micro") {
    own <- own_intervals(term, sources$plans$class, observed$class[[term_id(term)]], observed, ci)
    factors <- class_factors(kind, sources, observed)
    mean_of <- function(limits) sum_classes(factors * limits, 1, sources$classes)
    new_interval(mean_of(own$conf.low), mean_of(own$conf.high), "mean-of-limits")
  }
}

own_intervals <- function(term, plan, estimate, points, ci) {
  request <- list(outputs = list(list(term = term_id(term), terms = list(term))))
  names(request$outputs[[1]]$terms) <- term_id(term)
  analytic_intervals(set_field(plan, "joint", NULL), request, points, list(estimate), ci)[[1]]
}

set_weights <- function(sources, observed) {
  rep(sum_classes(observed$sizes, 1, sources$classes), each = sources$classes)
}

# What each class counts for in a macro or weighted average.
class_factors <- function(kind, sources, observed) {
  if (kind == "weighted") observed$sizes / set_weights(sources, observed) else 1 / sources$classes
}

# Calls `summarise(replicates, rows of the estimate, output's place, kind)` on every kind of row, in
# blocks of sets. `values_of(sources)` gives a block's replicated terms.
summarise_class_rows <- function(sources, outputs, times, values_of, summarise) {
  terms <- terms_of(outputs)
  per_block <- units_per_block(
    times, classes = sources$classes, "metrics, with the class size" = length(terms) + 1
  )
  kinds <- lapply(outputs, \(output) if (is_whole_output(output)) "whole" else sources$averages)
  found <- in_blocks(seq_len(set_count(sources)), per_block, function(sets) {
    values <- values_of(slice_sources(sources, sets), terms)
    unlist(lapply(seq_along(outputs), function(place) {
      rows <- output_rows(outputs[[place]], values, sources, replicate_output)
      Map(summarise, rows, list(sets), place, names(rows))
    }), recursive = FALSE)
  })
  found <- split(found, factor(rep(seq_along(kinds), lengths(kinds)), seq_along(kinds)))
  unname(Map(rlang::set_names, found, kinds))
}

# A metric that is curved in the counts is biased in small classes, and its draws are biased again
# by as much. Averaging many classes removes the noise but not that, so the interval is stretched
# to cover the draws shifted back by twice their offset.
class_posterior_intervals <- function(sources, outputs, estimates, level) {
  sources$averages <- setdiff(sources$averages, "none")
  times <- class_draw_count(sources$classes)
  draw <- function(block, terms) {
    of_matrices <- \(counted) in_core(core_class_draws(block$sets, counted, times, thread_count()))
    class_values(block, terms, times, of_matrices, NULL)
  }
  summarise_class_rows(sources, outputs, times, draw, function(draws, sets, place, kind) {
    found <- replicate_quantiles(draws, times, append(tail_levels(level), 0.5, after = 1))
    offset <- (found[[2]] - estimates[[place]][[kind]][sets]) * (1 - 2 / max(sources$classes, 2))
    offset[!is.finite(offset)] <- 0
    # The mean prevalence, for one, is the same in every draw.
    fixed <- has_no_width(found[[1]], found[[3]])
    new_interval(
      replace(found[[1]] - 2 * pmax(offset, 0), fixed, NA), found[[3]] - 2 * pmin(offset, 0),
      posterior_method(sources$plans$class), note_where(fixed, new_note("interval.no_spread"))
    )
  })
}
