# Intervals of metrics of counts, from fixed draws of the confusion matrix's posterior.

# An interval for the `open` rows of each target. The targets share their draws.
drawn_intervals <- function(targets, contrast, level, open) {
  at <- which(Reduce(`|`, open))
  found <- cell_posterior(targets, contrast, level, at)
  # A budget of cases fixes neither the cut nor the weight that is flagged, but lies between them.
  if (contrast$plan$weighted && contrast$plan$decision %in% c("top", "prop")) {
    found <- Map(function(slid, fixed) {
      slid$p.value <- pmax(slid$p.value, fixed$p.value)
      replace(slid, c("conf.low", "conf.high"), hull(limits_of(slid), limits_of(fixed)))
    }, found, cell_posterior(targets, contrast, level, at, slide = FALSE))
  }
  Map(\(interval, rows) slice_interval(interval, rows[at]), found, open)
}

cell_posterior <- function(targets, contrast, level, at, slide = TRUE) {
  terms <- target_terms(targets)
  is_paired <- contrast$shape == "paired"
  cells <- with_unseen(if (is_paired) contrast$paired_cells else contrast$cells, contrast)
  cells <- slice_cells(cells, at)
  prevalence <- per_point(contrast$plan, contrast$plan$prevalence)[at]
  marginals <- lapply(sides_of(contrast), function(side) {
    if (slide) marginal_precision(side)[at] else rep(NA_real_, length(at))
  })
  thresholds <- lapply(sides_of(contrast), \(side) side$plan$key[at])
  reads_threshold <- any(vapply(terms, \(term) anyNA(term$parameters), NA))
  inputs <- c(
    unlist(cells, recursive = FALSE), list(prevalence), marginals, if (reads_threshold) thresholds
  )
  for_distinct_points(inputs, function(block) {
    values <- in_core(core_draw_cells(
      slice_cells(cells, block), prevalence[block], unlist(lapply(marginals, `[`, block)),
      unlist(lapply(thresholds, `[`, block)), terms, thread_count()
    ))
    lapply(targets, function(target) {
      draws <- combine_sides(target, values)
      times <- length(draws) / length(block)
      p_value <- if (is_paired) replicate_p_value(draws, times, target$estimate[at][block])
      limits <- drawn_limits(draws, times, level)
      new_interval(limits, "posterior", limits$note, p_value %||% NA_real_)
    })
  })
}

# After `at_top()` the number flagged is fixed, and the threshold varies between samples instead.
has_sliding_cut <- function(contrast) {
  if (!has_budget(contrast$plan)) {
    return(FALSE)
  }
  sum_cells(contrast$cells, c("tp", "fp"))$cases > 0 &
    sum_cells(contrast$cells, c("fn", "tn"))$cases > 0
}

has_budget <- function(plan) !plan$decision %in% c("none", "threshold")

# The terms' values with fewer and with more cases flagged, and how many `cases` lie between. The
# window grows as the number flagged to the power 2/3, which balances its noise and its bias.
around_cut <- function(plan, terms) {
  plan <- with_any_threshold(plan)
  counts <- estimate_terms(plan, catalog[c("n_flagged", "n")])$values
  reach <- pmin(counts$n_flagged, counts$n - counts$n_flagged)^(2 / 3)
  ends <- lapply(c(fewer = -1, more = 1), function(side) {
    plan[c("decision", "value")] <- list("top", nan_as_na(counts$n_flagged + side * reach) %|% 0)
    estimate_terms(plan, terms)$values
  })
  c(ends, list(cases = 2 * reach))
}

# The share of positives around a cut that slides, and otherwise NA.
marginal_precision <- function(contrast) {
  slides <- has_sliding_cut(contrast)
  if (!any(slides)) {
    return(rep(NA_real_, point_count(contrast$plan)))
  }
  near <- around_cut(contrast$plan, catalog[c("tp", "fp")])
  added <- Map(`-`, near$more, near$fewer)
  share <- added$tp / (added$tp + added$fp)
  ifelse(slides, (share * near$cases + 0.5) / (near$cases + 1), NA_real_)
}

# Past the last few draws, the limits go on at the pace that they have there on the normal scale.
drawn_limits <- function(draws, times, level) {
  farthest <- 1 - 5 / times
  if (level <= farthest) {
    return(c(replicate_limits(draws, times, level), note = NA_character_))
  }
  near <- replicate_limits(draws, times, 1 - 40 / times)
  far <- replicate_limits(draws, times, farthest)
  steps <- diff(normal_quantile(c(1 - 40 / times, farthest, level)))
  for (side in c("low", "high")) {
    beyond <- (far[[side]] - near[[side]]) * steps[[2]] / steps[[1]]
    far[[side]] <- far[[side]] + beyond %|% 0
  }
  c(far, note = new_note("interval.extrapolated"))
}

# Calls `summarise` on blocks of the points whose `inputs`, a list of vectors, are distinct, and
# spreads its results back over all points.
for_distinct_points <- function(inputs, summarise) {
  if (length(inputs[[1]]) == 1) {
    return(summarise(1L))
  }
  id <- vctrs::vec_group_id(vctrs::new_data_frame(rlang::set_names(inputs, seq_along(inputs))))
  found <- in_blocks(match(seq_len(attr(id, "n")), id), 256, summarise)
  lapply(found, slice_interval, id)
}
