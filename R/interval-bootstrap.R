# Percentile intervals from resamples of a tally's cases.

bootstrap_intervals <- function(targets, contrast, ci) {
  seeds <- c(new_seed(), if (contrast$shape == "between") new_seed())
  intervals <- percentile_intervals(targets, contrast, ci, seeds, "bootstrap")
  # Where the resamples agree, a percentile interval has no width, and the analytic one stands in.
  agree <- lapply(intervals, \(interval) has_no_width(limits_of(interval)))
  chosen <- vapply(agree, any, NA)
  if (!any(chosen)) {
    return(intervals)
  }
  analytic <- analytic_intervals(targets[chosen], contrast, ci_analytic(ci$level))
  intervals[chosen] <- Map(function(interval, at, other) {
    why <- new_note(paste0("interval.resamples_agree", ifelse(is.na(other$method), "_only", "")))
    own <- drop_notes(other$note, "interval.use_bootstrap")
    other$note <- join_notes(join_notes(interval$note, why), own)
    replace_interval(interval, at, slice_interval(other, at))
  }, intervals[chosen], agree[chosen], analytic)
  intervals
}

percentile_intervals <- function(targets, contrast, ci, seeds, method) {
  batch <- new_batch("bootstrap", ci$times, seeds, ci$stratify, contrast$shape == "paired")
  smallest <- if (is_difference(contrast)) smallest_class(contrast)
  summarise_targets(targets, contrast, batch, function(replicates, target, rows) {
    limits <- replicate_limits(replicates, ci$times, ci$level)
    undefined <- ci$times - limits$defined
    note <- note_where(undefined > 0, new_note(
      "interval.undefined_resamples", format_count(undefined), format_count(ci$times)
    ))
    p_value <- if (is_difference(contrast)) {
      normal <- replicate_p_value(replicates, ci$times, target$estimate[rows])
      small_class_p_value(normal, smallest[rows])
    }
    new_interval(limits, method, note, p_value %||% NA_real_)
  })
}

smallest_class <- function(contrast) {
  sizes <- unlist(lapply(sides_of(contrast), \(side) class_sizes(side$cells)), recursive = FALSE)
  do.call(pmin, unname(lapply(sizes, effective_size)))
}

# Resamples of a few cases vary too little, as a normal test's errors do; Student's t allows for it.
small_class_p_value <- function(p_value, size) {
  size <- pmax(size, 2)
  2 * stats::pt(stats::qnorm(p_value / 2) * sqrt((size - 1) / size), size - 1)
}

# A best threshold has no usable influence. A bootstrap with its own fixed seed is still
# deterministic.
resampled_test <- function(target, contrast, ci) {
  ci <- ci_bootstrap(1000, ci$level)
  test <- percentile_intervals(list(target), contrast, ci, 1, "fixed-bootstrap")[[1]]
  agree <- has_no_width(limits_of(test))
  replace_interval(test, agree, no_interval(1, new_note("interval.no_test")))
}
