# Intervals for metrics of counts whose cells add up something other than the usual weight: an
# amount or, where some outcomes are unknown, the weight of every case. metric-amounts.R calls that
# a measure.

weight_measure <- c(amount = 0L, everyone = 0L)

term_measure <- function(term, plan) {
  measure <- term$measure %||% weight_measure
  is_apart <- observation_of(plan)$estimates_weights && !plan$restated
  if (is_apart) measure else replace(measure, 2, 0L)
}

# A budget is spent in everyone's weight, so that comes last.
target_measures <- function(target, plan) {
  spent <- if (has_budget(plan)) list(catalog$flag_rate)
  unique(lapply(c(target$output$terms, spent), term_measure, plan))
}

is_measured <- function(target, contrast) {
  plan <- contrast$plan
  terms <- target$output$terms
  is_other <- \(term) !identical(term_measure(term, plan), weight_measure)
  !target$of_scores && (any(vapply(terms, is_other, NA)) || has_free_total(target, contrast))
}

# Whether the target grows with the cells, as `5 * fn + fp` does, while a design leaves their total
# to chance. It takes a pass over the ledger, so a target may keep the answer.
has_free_total <- function(target, contrast) {
  if (!is.null(target$free_total)) {
    return(target$free_total)
  }
  plan <- contrast$plan
  is_open <- !is_simple_design(plan$design) && !plan$restated && contrast$shape != "classes"
  if (!is_open || !any(is.null(target$term), target$term$interval == "sum")) {
    return(FALSE)
  }
  found <- measured_target(target, sides_of(contrast)[[1]])
  ratio <- found$value(lapply(found$sums, `*`, 2)) / found$value(found$sums)
  !any(term_names(target$output) == "n") && any(abs(ratio - 1) > 1e-6, na.rm = TRUE)
}

keep_free_total <- function(target, contrast) {
  if (!is.null(target$sides)) target$sides <- Map(keep_free_total, target$sides, contrast$sides)
  if (!target$of_scores) {
    target$free_total <- target$sides[[1]]$free_total %||% has_free_total(target, contrast)
  }
  target
}

# list(cases, sums, products), as observed: matrices with a row per cell and a column per point, for
# each measure and each two. A pair of sides has the eight cells of `pair_cells()`.
cell_moments <- function(contrast, measures) {
  sides <- length(sides_of(contrast))
  plan <- if (sides > 1) interleave_sides(contrast) else with_any_threshold(contrast$plan)
  found <- in_core(core_cell_moments(plan, measures, sides, thread_count()))
  found <- lapply(found, matrix, 4 * sides)
  count <- length(measures)
  list(cases = found[[1]], sums = found[1 + seq_len(count)], products = found[-(0:count + 1)])
}

# How much a unit of each cell's observed weight counts at the plan's prevalence.
cell_scales <- function(side) {
  weights <- lapply(class_sizes(side$cells), `[[`, "weight")
  share <- per_point(side$plan, side$plan$prevalence)
  total <- weights$positive + weights$negative
  scales <- rbind(share * total / weights$positive, (1 - share) * total / weights$negative)
  replace(scales, is.na(scales), 1)[c(1, 2, 1, 2), , drop = FALSE]
}

# list(sums, value): each measure's restated cells, and the target as a function of those.
measured_target <- function(target, side) {
  plan <- side$plan
  measures <- target_measures(target, plan)
  sums <- lapply(cell_moments(side, measures)$sums, `*`, cell_scales(side))
  cases <- estimate_terms(with_any_threshold(plan), catalog[c("n", "n_flagged")])$values
  flagged <- \(cells) cells[1, ] + cells[2, ]
  value <- function(moved) {
    replicate_output(target$output, lapply(target$output$terms, function(term) {
      at <- match(list(term_measure(term, plan)), measures)
      # The flagged cases grow with their weight.
      growth <- flagged(moved[[at]]) / flagged(sums[[at]])
      growth[!is.finite(growth)] <- 1
      cells <- c(asplit(moved[[at]], 1), list(cases$n, cases$n_flagged * growth, plan$key))
      core_count_metric(term, lapply(cells, as.double))
    }))
  }
  list(sums = sums, value = value)
}

# For each measure, the target's slopes in its observed cells. An empty cell has one too.
measure_slopes <- function(target, side) {
  found <- measured_target(target, side)
  slide <- slide_slopes(target, side)
  measures <- target_measures(target, side$plan)
  spent <- match(list(term_measure(catalog$flag_rate, side$plan)), measures)
  lapply(seq_along(found$sums), function(at) {
    cells <- found$sums[[at]]
    steps <- core_nudge() * pmax(abs(cells), rep(colSums(abs(cells)) / 1000, each = 4))
    slopes <- do.call(rbind, lapply(1:4, function(cell) {
      step <- steps[cell, ]
      back <- pmin(step, abs(cells[cell, ]))
      ends <- lapply(list(step, -back), function(move) {
        found$sums[[at]][cell, ] <- cells[cell, ] + move
        found$value(found$sums)
      })
      change <- ends[[1]] - ends[[2]]
      replace(change, which(abs(change) < 1e-13 * abs(ends[[1]])), 0) / (step + back)
    }))
    if (at %in% spent) slopes <- without_flat_slopes(slopes - slide, target, side)
    replace(slopes, !is.finite(slopes), 0) * cell_scales(side)
  })
}

# Equal slopes in all four cells move nothing, unless the total is free. Their variance would be
# rounding error, and so would the design effect that is found from it.
without_flat_slopes <- function(slopes, target, side) {
  gaps <- colSums(abs(slopes - rep(slopes[1, ], each = 4)))
  flat <- which(gaps < 1e-6 * abs(slopes[1, ]))
  if (length(flat) > 0 && !has_free_total(target, side)) slopes[, flat] <- 0
  slopes
}

# Under a budget, a case that is flagged pushes out another at the cut. This is what a unit of
# weight there adds to the target, for each cell.
slide_slopes <- function(target, side) {
  if (!has_budget(side$plan) || isFALSE(target$slides)) {
    return(0)
  }
  near <- around_cut(side$plan, c(target$output$terms, catalog[c("flag_rate", "total")]))
  ends <- lapply(near[c("fewer", "more")], \(values) replicate_output(target$output, values))
  weight <- (near$more$flag_rate - near$fewer$flag_rate) * near$more$total
  c(1, 1, 0, 0) %o% (nan_as_na((ends$more - ends$fewer) / weight) %|% 0)
}

# For each side, then each measure: the slopes of the contrast.
contrast_slopes <- function(target, contrast, factors) {
  Map(function(side, factor) {
    lapply(measure_slopes(target, side), `*`, rep(factor, each = 4))
  }, sides_of(contrast), factors)
}

measured_spread <- function(target, contrast, plan, factors,
                            slopes = contrast_slopes(target, contrast, factors)) {
  measures <- target_measures(target, plan)
  width <- 4 * length(measures) * plan$decisions
  by_unit <- lapply(slopes, \(side) matrix(do.call(rbind, side), width))
  is_free <- has_free_total(target, contrast)
  spread <- in_core(core_measure_spread(
    with_any_threshold(plan), measures, as.vector(do.call(rbind, by_unit)), length(slopes),
    rep(1, unit_count(plan)), convention(target$term, plan$restated, is_free), thread_count()
  ))
  if (is_free) set_field(spread, "variance", spread$plain) else spread
}

check_not_exact <- function(target, ci) {
  if (ci$proportion == "exact") {
    abort_call(c(
      "An exact interval is for counts of cases, and {.code {target$output$label}} has an amount.",
      i = "Use {.code proportion = \"wilson\"}."
    ))
  }
}

# A rate of one measure is the same rate with that measure as its weight.
measured_interval <- function(target, contrast, ci) {
  term <- target$term
  check_not_exact(target, ci)
  own <- contrast$observed %||% contrast
  moments <- cell_moments(own, list(term_measure(term, own$plan)))
  typical <- of_class(moments$products[[1]]) / of_class(moments$sums[[1]]) * unseen_excess(own)
  unseen <- pmax(moments$products[[1]] / moments$sums[[1]], typical, 0, na.rm = TRUE)
  own$cells[] <- lapply(1:4, function(cell) {
    list(
      cases = moments$cases[cell, ], weight = moments$sums[[1]][cell, ],
      square = moments$products[[1]][cell, ], unseen = unseen[cell, ]
    )
  })
  own$plan$weighted <- TRUE
  output <- term_output(list(term = set_field(term, "measure", NULL)), target$output$label)
  if (has_design(own)) own <- with_spread(own, contrast$spread, ci$level)
  table_intervals(list(new_target(output, target["estimate"])), own, ci)[[1]]
}
