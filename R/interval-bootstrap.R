# Percentile intervals from resamples of a tally's counts.

# R's generator gives only the seed; each resample then has its own stream in the core.
new_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

# Replicates held at once, and rows resampled between two updates of the progress bar.
replicates_per_block <- 4e6
rows_per_stretch <- 1e8

plan_rows <- function(plan) {
  starts <- lapply(if (is.null(plan$joint)) plan$tables else list(plan$joint), `[[`, "starts")
  sum(vapply(starts, \(at) mean(diff(at)[plan$group]), 0)) / length(starts) * unit_count(plan)
}

# A function that runs `draw(stretch)` over all of a bootstrap's resamples and joins the columns.
# It moves a progress bar, which shows only on a long run, through `units` units.
new_resampling <- function(ci, units, env = parent.frame()) {
  total <- as.double(units) * ci$times
  bar <- cli::cli_progress_bar("Resampling", total = total, auto_terminate = FALSE, .envir = env)
  done <- 0
  function(plan, seed, draw, rows = plan_rows(plan)) {
    per_stretch <- max(8 * thread_count(), floor(rows_per_stretch / (rows + 1)))
    firsts <- seq(0, ci$times - 1, by = per_stretch)
    parts <- lapply(firsts, function(first) {
      times <- min(per_stretch, ci$times - first)
      stratify <- ci$stratify || isTRUE(plan$stratify)
      columns <- in_core(draw(list(seed = seed, first = first, times = times, stratify = stratify)))
      # cli fails to draw a bar that is past its end.
      done <<- min(done + as.double(times) * unit_count(plan), total)
      cli::cli_progress_update(set = done, id = bar, .envir = env)
      if (length(firsts) == 1) columns else lapply(columns, matrix, nrow = times)
    })
    if (length(parts) == 1) parts[[1]] else do.call(Map, c(\(...) as.vector(rbind(...)), parts))
  }
}

resample_terms <- function(resample, plan, terms, seed) {
  values <- resample(plan, seed, \(stretch) core_bootstrap(plan, terms, stretch, thread_count()))
  rlang::set_names(values, names(terms))
}

# How many units can be resampled together, if each takes `times` replicates of `...`.
units_per_block <- function(times, ...) {
  factors <- c(resamples = times, ...)
  check_product(
    factors, most_replicates, "resampled values at once",
    "Ask for fewer at a time, or for no intervals with {.code ci = NULL}."
  )
  replicates_per_block / prod(factors)
}

# Whether two limits differ only by rounding.
has_no_width <- function(low, high) {
  (low == high | high - low < 1e-12 * pmin(abs(low), abs(high)) + 1e-15) %in% TRUE
}

# A percentile interval, and whether the resamples `agree`, which leaves it no width.
percentile_interval <- function(replicates, ci, method = "bootstrap") {
  found <- replicate_quantiles(replicates, ci$times, tail_levels(ci$level))
  undefined <- ci$times - found$defined
  note <- note_where(
    undefined > 0,
    new_note("interval.undefined_resamples", format_count(undefined), format_count(ci$times))
  )
  interval <- new_interval(found[[1]], found[[2]], method, note)
  c(interval, list(agree = has_no_width(found[[1]], found[[2]])))
}

bootstrap_intervals <- function(plan, request, points, estimates, ci) {
  exemptions <- lapply(request$outputs, why_no_interval, plan, plan$restated || ci$stratify)
  with_exemptions(estimates, exemptions, no_interval, function(wanted) {
    outputs <- request$outputs[wanted]
    replace_agreeing(resample_outputs(plan, outputs, ci), function(chosen) {
      request <- list(outputs = outputs[chosen])
      analytic_intervals(plan, request, points, estimates[wanted][chosen], ci_analytic(ci$level))
    })
  })
}

resample_outputs <- function(plan, outputs, ci) {
  terms <- terms_of(outputs)
  seed <- new_seed()
  resample <- new_resampling(ci, unit_count(plan))
  per_block <- units_per_block(ci$times, thresholds = plan$decisions, metrics = length(terms))
  in_blocks(seq_len(unit_count(plan)), per_block, function(units) {
    values <- resample_terms(resample, with_any_threshold(slice_plan(plan, units)), terms, seed)
    lapply(outputs, \(output) percentile_interval(replicate_output(output, values), ci))
  })
}

# Where resamples agree, a percentile interval has no width. `analytic(chosen)` gives the analytic
# intervals of the chosen outputs, which stand in.
replace_agreeing <- function(intervals, analytic) {
  agree <- lapply(intervals, `[[`, "agree")
  intervals <- lapply(intervals, \(interval) interval[names(interval) != "agree"])
  chosen <- vapply(agree, any, NA)
  if (!any(chosen)) {
    return(intervals)
  }
  intervals[chosen] <- Map(function(interval, at, fallback) {
    fallback$note <- drop_notes(fallback$note, "interval.use_bootstrap")
    why <- new_note(paste0("interval.resamples_agree", ifelse(is.na(fallback$method), "_only", "")))
    fallback$note <- join_notes(join_notes(interval$note, why), fallback$note)
    replace_interval(interval, at, slice_interval(fallback, at))
  }, intervals[chosen], agree[chosen], analytic(chosen))
  intervals
}
