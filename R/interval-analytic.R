# Picks each output's analytic method.

analytic_intervals <- function(plan, request, points, estimates, ci) {
  outputs <- request$outputs
  exemptions <- lapply(outputs, why_no_interval, plan)
  intervals <- Map(\(output, estimate, exemption) {
    if (!is.null(exemption)) {
      return(no_interval(estimate, exemption))
    }
    direct_interval(output, estimate, plan, points$cells, ci)
  }, outputs, estimates, exemptions)

  # A count metric that no closed form covers takes quantiles of the posterior.
  pending <- Map(\(output, interval, estimate, exemption) {
    open <- is.na(interval$method) & !is.na(estimate)
    open & (any(open) && is.null(exemption) && !any(reads_scores(output$terms)))
  }, outputs, intervals, estimates, exemptions)
  intervals <- fill_pending(intervals, pending, function(drawn, at) {
    posterior_intervals(outputs[drawn], plan, points$cells, at, ci$level)
  })
  Map(\(interval, estimate, output) {
    bound_interval(interval, estimate, output_range(output))
  }, intervals, estimates, outputs)
}

direct_interval <- function(output, estimate, plan, cells, ci) {
  term <- output_term(output)
  if (any(reads_scores(output$terms))) {
    if (is.null(term)) {
      return(no_interval(estimate, new_note("interval.use_bootstrap")))
    }
    return(score_interval(term, estimate, plan, cells, ci))
  }
  moved <- is.null(term) || (plan$restated && !term$prevalence_free)
  method <- if (!moved) {
    switch(term$interval,
      rate = rate_interval,
      f1 = f1_interval,
      log = if (!plan$weighted) log_interval
    )
  }
  if (is.null(method)) no_interval(estimate) else method(term, cells, ci)
}

# A metric of scores is the same at all of a unit's points.
score_interval <- function(term, estimate, plan, cells, ci) {
  firsts <- seq(1, length(estimate), by = plan$decisions)
  method <- switch(term$interval,
    auc = auc_interval, gini = gini_interval, partial_auc = partial_auc_interval,
    pr_area = pr_area_interval, best_point = best_point_interval, mean = mean_interval,
    wald = wald_interval
  )
  sizes <- class_sizes(slice_cells(cells, firsts))
  interval <- method(term, estimate[firsts], plan, sizes, ci$level)
  lapply(interval, \(field) per_point(plan, field))
}
