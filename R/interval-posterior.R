# Intervals of metrics of counts, from fixed draws of the confusion matrix's posterior.

# An interval for the `open` rows of each target. The targets share their draws.
drawn_intervals <- function(targets, contrast, level, open) {
  method <- if (contrast$plan$weighted) "gamma" else "dirichlet"
  if (contrast$shape == "classes") {
    return(Map(slice_interval, class_posterior(targets, contrast, level, method), open))
  }
  at <- which(Reduce(`|`, open))
  found <- cell_posterior(targets, contrast, level, method, at)
  Map(\(interval, rows) slice_interval(interval, rows[at]), found, open)
}

cell_posterior <- function(targets, contrast, level, method, at) {
  terms <- target_terms(targets)
  is_paired <- contrast$shape == "paired"
  cells <- slice_cells(if (is_paired) contrast$paired_cells else contrast$cells, at)
  prevalence <- per_point(contrast$plan, contrast$plan$prevalence)[at]
  marginal <- marginal_precision(contrast)[at]
  inputs <- c(unlist(cells, recursive = FALSE), list(prevalence, marginal))
  for_distinct_points(inputs, function(block) {
    values <- in_core(core_draw_cells(
      slice_cells(cells, block), prevalence[block], marginal[block], terms, thread_count()
    ))
    lapply(targets, function(target) {
      draws <- combine_sides(target, values)
      times <- length(draws) / length(block)
      p_value <- if (is_paired) replicate_p_value(draws, times, target$estimate[at][block])
      limits <- drawn_limits(draws, times, level)
      new_interval(limits, method, limits$note, p_value %||% NA_real_)
    })
  })
}

# Where a budget fixes how many plain cases are flagged, the cut moves between samples instead.
has_sliding_cut <- function(contrast) {
  plan <- contrast$plan
  is_plain <- !plan$weighted && !plan$restated && !has_design(contrast)
  if (!has_budget(plan) || contrast$shape != "single" || !is_plain) {
    return(FALSE)
  }
  flagged <- sum_cells(contrast$cells, c("tp", "fp"))$cases
  flagged > 0 & sum_cells(contrast$cells, c("fn", "tn"))$cases > 0
}

has_budget <- function(plan) plan$decision %in% c("top", "prop")

# The share of positives around a cut that slides, and otherwise NA.
marginal_precision <- function(contrast) {
  plan <- contrast$plan
  slides <- has_sliding_cut(contrast)
  if (!any(slides)) {
    return(rep(NA_real_, point_count(plan)))
  }
  flagged <- sum_cells(contrast$cells, c("tp", "fp"))$cases
  reach <- pmin(flagged, sum_cells(contrast$cells, c("fn", "tn"))$cases)^(2 / 3)
  hits_at <- function(cases) {
    estimate_terms(replace(plan, c("decision", "value"), list("top", cases)), list())$cells$tp$cases
  }
  hits <- hits_at(flagged + reach) - hits_at(flagged - reach)
  ifelse(slides, (hits + 0.5) / (2 * reach + 1), NA_real_)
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

# Draws cost more with every class, and an average of many is nearly normal, so it needs fewer.
class_draw_count <- function(classes) {
  if (classes <= 50) 2000 else min(max(round(2.5e6 / classes), 101), 500)
}

class_posterior <- function(targets, contrast, level, method) {
  batch <- new_batch("posterior", class_draw_count(contrast$classes))
  summarise_targets(targets, contrast, batch, function(draws, target, rows) {
    limits <- drawn_limits(draws, batch$times, level)
    # The mean prevalence, for one, is the same in every draw.
    fixed <- has_no_width(limits)
    note <- ifelse(fixed, new_note("interval.no_spread"), limits$note)
    width <- limits$high - limits$low
    limits <- cover_bias(limits, target$estimate[rows], contrast$classes)
    is_biased <- !fixed & limits$high - limits$low > 1.25 * width
    note <- join_notes(note, note_where(is_biased %in% TRUE, new_note("interval.small_classes")))
    limits$low[fixed] <- NA
    new_interval(limits, method, note)
  })
}

# A metric that is curved in the counts is biased in small classes, and its replicates are biased
# again by as much. Averaging many classes removes the noise but not that, so the interval is
# widened to cover the replicates shifted back by twice their offset.
cover_bias <- function(limits, estimate, classes) {
  offset <- (limits$middle - estimate) * (1 - 2 / max(classes, 2))
  offset[!is.finite(offset)] <- 0
  list(low = limits$low - 2 * pmax(offset, 0), high = limits$high - 2 * pmin(offset, 0))
}
