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
  if (any(reads_scores(output$terms))) {
    if (is.null(term) || term$interval == "best_point") {
      return(no_interval(estimate, say("note.use_bootstrap")))
    }
    return(class_influence_interval(term, kind, estimate, sources, observed, ci$level))
  }
  if (kind == "whole" && isTRUE(term$name %in% c("accuracy", "error_rate"))) {
    pooled <- lapply(observed$cells, lapply, sum_classes, 1, sources$classes)
    rate_interval(catalog[[if (term$name == "accuracy") "recall" else "fnr"]], pooled, ci)
  }
}

class_influence_interval <- function(term, kind, estimate, sources, observed, level) {
  classes <- sources$classes
  summed <- if (kind == "whole") summed_metrics[[term$name]]
  plan <- sources$plans[[summed$plan %||% if (kind == "micro") "micro" else "class"]]
  totals <- rep(sum_classes(observed$sizes, 1, classes), each = classes)
  factors <- switch(kind,
    whole = summed$factor(classes), macro = 1 / classes, micro = 1, weighted = observed$sizes / totals
  )
  # A case also moves a weighted average by changing its class's share.
  shifts <- if (kind == "weighted") {
    (observed$class[[term_id(term)]] - rep(estimate, each = classes)) / totals
  }
  units <- unit_count(plan)
  parts <- in_core(core_joint_variance(
    plan, list(name = summed$term %||% term$name, parameters = term$parameters),
    units %/% length(estimate), rep_len(factors, units), rep_len(shifts %||% 0, units), thread_count()
  ))
  if (term$name == "auc_pairs") parts$between <- 0
  reach <- t_reach(total_variance(parts, plan), level)

  if (!all(is.finite(term$range))) {
    return(unbounded_interval(estimate, reach, term$range))
  }
  sizes <- lapply(class_sizes(observed$cells)$positive, sum_classes, 1, classes)
  width <- diff(term$range)
  share <- pmin(pmax((estimate - term$range[[1]]) / width, 0), 1)
  interval <- share_interval(share, reach / width, effective_size(sizes), level)
  interval[1:2] <- lapply(interval[1:2], \(limit) term$range[[1]] + width * limit)
  interval
}

# Calls `summarise(replicates, rows of the estimate, output's place, kind)` on every kind of row, in
# blocks of sets. `values_of(sources)` gives a block's replicated terms.
summarise_class_rows <- function(sources, outputs, times, values_of, summarise) {
  terms <- terms_of(outputs)
  per_block <- replicates_per_block / (as.double(times) * sources$classes * (length(terms) + 1))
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
    found <- replicate_quantiles(draws, times, c(tail_levels(level), 0.5))
    offset <- (found[[3]] - estimates[[place]][[kind]][sets]) * (1 - 2 / max(sources$classes, 2))
    offset[!is.finite(offset)] <- 0
    new_interval(
      found[[1]] - 2 * pmax(offset, 0), found[[2]] - 2 * pmin(offset, 0),
      posterior_method(sources$plans$class)
    )
  })
}

class_bootstrap_intervals <- function(sources, outputs, observed, estimates, ci) {
  exemptions <- lapply(outputs, function(output) {
    is_mixed <- length(unique(reads_scores(output$terms))) > 1
    why_no_interval(output, sources$plans$class, ci$stratify) %||% if (is_mixed) say("classes.mixed")
  })
  with_exemptions(estimates, exemptions, \(rows, why) lapply(rows, no_interval, why), function(wanted) {
    found <- resample_classes(sources, outputs[wanted], ci)
    estimates <- estimates[wanted]
    owner <- rep(seq_along(found), lengths(found))
    flat <- replace_agreeing(unlist(found, recursive = FALSE), function(chosen) {
      analytic <- class_analytic_intervals(sources, outputs[wanted], observed, estimates, ci_analytic(ci$level))
      unlist(analytic, recursive = FALSE)[chosen]
    })
    unname(split(flat, owner))
  })
}

resample_classes <- function(sources, outputs, ci) {
  terms <- terms_of(outputs)
  seed <- new_seed()
  scored <- reads_scores(terms)
  passes <- 1 + sum(scored & is_whole_term(terms)) + any(scored & !is_whole_term(terms))
  units <- set_count(sources) * (passes * sources$classes + !is.null(sources$plans$micro))
  resample <- new_resampling(ci, units)
  values_of <- function(block, terms) {
    cells <- sum(vapply(block$sets$matrices, \(matrix) mean(diff(matrix$starts)), 0))
    of_matrices <- function(counted) {
      draw <- \(stretch) core_class_bootstrap(block$sets, counted, stretch, thread_count())
      resample(block$plans$class, seed, draw, rows = 16 * cells * set_count(block))
    }
    of_tables <- function(kind, terms) {
      plan <- block$plans[[kind]]
      # The pairs of classes weigh the same only while their sizes stay fixed.
      plan$stratify <- kind == "balanced"
      resample_terms(resample, plan, terms, seed)
    }
    values <- class_values(block, terms, ci$times, of_matrices, of_tables)
    # A weighted average of scores needs the class sizes of the same resampled cases.
    if (any(scored) && "weighted" %in% block$averages) {
      values$score_sizes <- of_tables("class", list(sizes = catalog$positives))$sizes
    }
    values
  }
  summarise_class_rows(sources, outputs, ci$times, values_of, \(values, ...) percentile_interval(values, ci))
}
