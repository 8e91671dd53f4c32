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
  for_distinct_points(c(unlist(cells, recursive = FALSE), list(prevalence)), function(block) {
    values <- in_core(core_draw_cells(
      slice_cells(cells, block), prevalence[block], terms, thread_count()
    ))
    lapply(targets, function(target) {
      draws <- combine_sides(target, values)
      times <- length(draws) / length(block)
      p_value <- if (is_paired) replicate_p_value(draws, times, target$estimate[at][block])
      new_interval(replicate_limits(draws, times, level), method, p_value = p_value %||% NA_real_)
    })
  })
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
class_draw_count <- function(classes) if (classes <= 50) 2000L else 500L

class_posterior <- function(targets, contrast, level, method) {
  batch <- new_batch("posterior", class_draw_count(contrast$classes))
  summarise_targets(targets, contrast, batch, function(draws, target, rows) {
    limits <- replicate_limits(draws, batch$times, level)
    # The mean prevalence, for one, is the same in every draw.
    fixed <- has_no_width(limits)
    limits <- cover_bias(limits, target$estimate[rows], contrast$classes)
    limits$low[fixed] <- NA
    new_interval(limits, method, note_where(fixed, new_note("interval.no_spread")))
  })
}

# A metric that is curved in the counts is biased in small classes, and its replicates are biased
# again by as much. Averaging many classes removes the noise but not that, so the interval is
# stretched to cover the replicates shifted back by twice their offset.
cover_bias <- function(limits, estimate, classes) {
  offset <- (limits$middle - estimate) * (1 - 2 / max(classes, 2))
  offset[!is.finite(offset)] <- 0
  list(low = limits$low - 2 * pmax(offset, 0), high = limits$high - 2 * pmin(offset, 0))
}
