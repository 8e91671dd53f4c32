# Intervals from fixed draws of the confusion matrix's posterior.

posterior_draws <- 512L

# What the core needs to turn Halton points into gamma variates; made once, as the package builds.
gamma_table <- local({
  levels <- (seq_len(posterior_draws) - 0.5) / posterior_draws
  list(roots = outer(levels, 1:40 / 2, stats::qgamma)^(1 / 3), normal = stats::qnorm(levels))
})

# For each run of `times` replicates: a vector per ascending level, then how many were defined.
replicate_quantiles <- function(replicates, times, levels) {
  found <- in_core(core_quantiles(replicates, times, levels, thread_count()))
  rlang::set_names(found, c(character(length(levels)), "defined"))
}

# Joins what `summarise` gives, a list of vectors per output, over consecutive blocks of `items`.
in_blocks <- function(items, block_size, summarise) {
  firsts <- seq.int(1, length(items), by = max(1, floor(block_size)))
  lasts <- c(firsts[-1] - 1, length(items))
  parts <- Map(\(first, last) summarise(items[first:last]), firsts, lasts)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  lapply(seq_along(parts[[1]]), \(output) do.call(Map, c(c, lapply(parts, `[[`, output))))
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

# Replaces each output's interval at its `pending` points. `compute(drawn, at)` gives the intervals
# of the outputs that have any, at all such points.
fill_pending <- function(intervals, pending, compute) {
  drawn <- vapply(pending, any, NA)
  if (!any(drawn)) {
    return(intervals)
  }
  at <- which(Reduce(`|`, pending))
  intervals[drawn] <- Map(\(interval, wanted, found) {
    replace_interval(interval, wanted, slice_interval(found, wanted[at]))
  }, intervals[drawn], pending[drawn], compute(drawn, at))
  intervals
}

posterior_method <- function(plan) if (plan$weighted) "gamma" else "dirichlet"

# An interval per output, at the points `at`. The outputs share their draws.
posterior_intervals <- function(outputs, plan, cells, at, level) {
  terms <- terms_of(outputs)
  cells <- slice_cells(cells, at)
  prevalence <- per_point(plan, plan$prevalence)[at]
  for_distinct_points(c(unlist(cells, recursive = FALSE), list(prevalence)), function(block) {
    values <- in_core(core_draw_cells(
      slice_cells(cells, block), prevalence[block], terms, gamma_table, thread_count()
    ))
    names(values) <- names(terms)
    lapply(outputs, function(output) {
      draws <- replicate_output(output, values)
      limits <- replicate_quantiles(draws, posterior_draws, tail_levels(level))
      new_interval(limits[[1]], limits[[2]], posterior_method(plan))
    })
  })
}
