# Analytic intervals for a metric of scores that is summed or averaged over many classes.

class_score_interval <- function(term, kind, estimate, sources, observed, ci) {
  summed <- if (kind == "whole") summed_metrics[[term$name]]
  plan <- sources$plans[[summed$plan %||% if (kind == "micro") "micro" else "class"]]
  factors <- switch(kind,
    whole = summed$factor(sources$classes), micro = 1, class_factors(kind, sources, observed)
  )
  # A case also moves a weighted average by changing its class's share.
  shifts <- if (kind == "weighted") {
    gaps <- observed$class[[term_id(term)]] - rep(estimate, each = sources$classes)
    gaps / set_weights(sources, observed)
  }
  units <- unit_count(plan)
  parts <- in_core(core_joint_variance(
    plan, list(name = summed$term %||% term$name, parameters = term$parameters),
    units %/% length(estimate), rep_len(factors, units), rep_len(shifts %||% 0, units),
    thread_count()
  ))
  if (term$name == "auc_pairs") parts$between <- 0
  reach <- t_reach(total_variance(parts, plan), ci$level)
  if (!all(is.finite(term$range))) {
    return(unbounded_interval(estimate, reach, term$range))
  }

  cases <- lapply(class_sizes(observed$cells)$positive, sum_classes, 1, sources$classes)
  width <- diff(term$range)
  share <- pmin(pmax((estimate - term$range[[1]]) / width, 0), 1)
  interval <- share_interval(share, reach / width, effective_size(cases), ci$level)
  interval[1:2] <- lapply(interval[1:2], \(limit) term$range[[1]] + width * limit)
  if (term$kind != "ranking" || kind == "micro") {
    return(interval)
  }
  cover_own_intervals(interval, catalog[[summed$term %||% term$name]], term, plan, factors, ci)
}

# A rare class that happens to rank perfectly shows no variance, though its own interval is wide. So
# an average also covers the classes' own intervals, added in squares; two classes move as one.
cover_own_intervals <- function(interval, entry, term, plan, factors, ci) {
  if (entry$name == term$name) entry <- term
  classes <- unit_count(plan) / length(interval$method)
  points <- estimate_terms(set_field(plan, "joint", NULL), list(entry))
  value <- points$values[[1]]
  own <- own_intervals(entry, plan, value, points, ci)
  power <- if (classes == 2) 1 else 2
  reach <- function(limit) sum_classes(abs(factors * (limit - value))^power, 1, classes)^(1 / power)
  centre <- sum_classes(factors * value, 1, classes)
  low <- pmin(interval$conf.low, centre - reach(own$conf.low))
  high <- pmax(interval$conf.high, centre + reach(own$conf.high))
  new_interval(low, high, "influence-mover", note_where(is.na(low), new_note("interval.one_case")))
}
