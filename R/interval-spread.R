# A spread is a variance with its degrees of freedom: the columns of `Spread` in
# src/core/intervals/variance.h. It is summed from each case's influence, by the delta method.
# Metrics of scores have their influence in the core. Those of counts, and their expressions, get it
# from their slopes: their numerical derivatives in the four cells.

# NULL for a distance, or an expression of scores that is not smooth.
find_spread <- function(target, contrast) {
  known <- contrast$spread %||% target$spread
  if (!is.null(known) || is_distance(target) ||
        (is.null(target$term) && target$of_scores && !is_smooth(target, contrast))) {
    return(known)
  }
  find <- if (contrast$shape == "classes") class_spread else sides_spread
  copy_clusters(find(target, contrast), contrast$plan$design)
}

# The spread in a planned study, whose design is that of `grow_tally()`.
copy_clusters <- function(spread, design) {
  copies <- design$copies
  if (is.null(copies) || is.null(spread)) {
    return(spread)
  }
  divided <- c("variance", "plain", "growth", "unseen_low", "unseen_high", "positive", "negative")
  spread[divided] <- lapply(spread[divided], `/`, copies)
  spread$clusters <- spread$clusters * copies
  spread$evenly <- pmin(spread$evenly * copies / design$uneven, spread$clusters)
  set_field(spread, "freedom", (spread$freedom + 1) * copies / design$uneven - 1)
}

sides_spread <- function(target, contrast) {
  if (has_clusters(contrast$plan$design) && has_bare_rests(contrast)) {
    return(clustered_rest_spread(target, contrast))
  }
  sides <- sides_of(contrast)
  plan <- if (is_difference(contrast)) interleave_sides(contrast) else contrast$plan
  factors <- side_factors(target)
  if (target$of_scores) {
    # A metric of scores is the same at each of a unit's decisions.
    by_unit <- lapply(factors, \(factor) factor[seq.int(1, length(factor), by = plan$decisions)])
    return(scores_spread(target, plan, length(sides), as.vector(do.call(rbind, by_unit))))
  }
  if (is_measured(target, contrast) || (has_budget(plan) && has_design(contrast))) {
    return(measured_spread(target, contrast, plan, factors))
  }
  slopes_of <- if (isTRUE(target$slides)) sliding_slopes else cell_slopes
  slopes <- Map(function(side, factor) {
    matrix(slopes_of(target, side) * rep(factor, each = 4), 4 * plan$decisions)
  }, sides, factors)
  unit_spread(as.vector(do.call(rbind, slopes)), plan, length(sides), term = target$term)
}

scores_spread <- function(target, plan, size, factors) {
  if (has_rest_areas(plan)) {
    return(rest_area_spread(target$term, plan, size, factors))
  }
  if (!is.null(target$term)) {
    return(unit_spread(target$term, plan, size, factors))
  }
  spread <- in_core(core_blend_spread(
    with_any_threshold(plan), target$output$terms, term_slopes(target, plan), size,
    rep_len(factors, unit_count(plan)), convention(NULL, plan$restated), thread_count()
  ))
  lapply(spread, per_point, plan = plan)
}

# A rest's own variance is known (metric-rest.R), and it shares no case with another unit.
rest_area_spread <- function(term, plan, size, factors) {
  known <- rest_area_values(plan, "variance") * (factors * area_slopes[[term$name]])^2
  spread <- unit_spread(term, plan, size, factors * is.na(rest_area_values(plan, "variance")))
  added <- per_point(plan, colSums(matrix(known, size), na.rm = TRUE))
  spread[c("variance", "plain")] <- lapply(spread[c("variance", "plain")], `+`, added)
  spread
}

# For each unit, a target's slope in each of its terms of scores.
term_slopes <- function(target, plan) {
  if (!is.null(target$term)) {
    return(rep(1, unit_count(plan)))
  }
  values <- estimate_terms(without_decisions(plan), target$output$terms)$values
  slopes <- lapply(names(values), function(id) {
    step <- core_nudge() * pmax(abs(values[[id]]), core_nudge())
    at <- \(move) replicate_output(target$output, set_field(values, id, values[[id]] + move))
    (at(step) - at(-step)) / (2 * step)
  })
  as.vector(do.call(rbind, slopes))
}

# Finds a single target's spread once, for its interval, its notes and its standard error.
keep_spread <- function(target, contrast) {
  if (contrast$shape == "single") target$spread <- find_spread(target, contrast)
  target
}

# The spread of a weighted sum over each run of `size` units, such as the two sides of a difference
# or the classes of an average. `summand` is a term of scores, or slopes. `factors` are the units'
# weights, and `shifts` is added to the influence of each unit's positives. The class sizes are
# random unless they are `fixed`.
unit_spread <- function(summand, plan, size = 1L, factors = 1, shifts = 0, fixed = plan$restated,
                        term = summand) {
  each <- \(values) rep_len(as.double(values), unit_count(plan))
  spread <- in_core(core_spread(
    with_any_threshold(plan), summand, size, each(factors), each(shifts),
    convention(term, fixed), thread_count()
  ))
  is_repeated <- is.list(summand) && plan$decisions > 1
  if (is_repeated) lapply(spread, \(column) per_point(plan, column)) else spread
}

# The core's `Convention`. The AUC, recall and specificity are means over each class.
convention <- function(term, fixed = FALSE, free_total = FALSE) {
  family <- if (is.list(term)) term$interval
  is_mean <- any(family %in% c("auc", "rate")) && term$prevalence_free
  c(fixed, identical(family, "auc"), !is_mean, free_total)
}

# Central differences, from values whose weights were nudged up and down in turn. A change within
# rounding is none.
nudged_slopes <- function(values, weights) {
  values <- matrix(values, 2)
  change <- values[1, ] - values[2, ]
  change[which(abs(change) < 1e-13 * abs(values[1, ]))] <- 0
  ifelse(weights > 0, change / (2 * core_nudge() * weights), 0)
}

nudged_values <- function(target, contrast) {
  terms <- target$output$terms
  prevalence <- per_point(contrast$plan, contrast$plan$prevalence)
  values <- core_nudge_cells(contrast$cells, prevalence, contrast$plan$key, terms)
  replicate_output(target$output, rlang::set_names(values, names(terms)))
}

# For each point, the slopes in tp, fp, fn and tn.
cell_slopes <- function(target, contrast) {
  weights <- do.call(rbind, lapply(contrast$cells, `[[`, "weight"))
  nudged_slopes(nudged_values(target, contrast), as.vector(weights))
}

# The same where the cut slides. They are about their mean, since the total weight is fixed.
sliding_slopes <- function(target, side) {
  weights <- do.call(rbind, lapply(side$cells, `[[`, "weight"))
  slopes <- cell_slopes(target, side) - slide_slopes(target, side) * cell_scales(side)
  slopes <- without_flat_slopes(slopes, target, side)
  slopes - rep(colSums(slopes * weights) / colSums(weights), each = 4)
}

standard_error <- function(target, contrast) {
  if (has_budget(contrast$plan)) {
    # A cut slides so as to keep the flagged weight, which a budget of rows leaves to chance.
    is_loose <- contrast$plan$decision %in% c("top", "prop") && has_weights(contrast$plan)
    target[c("spread", "slides")] <- list(NULL, !is_loose)
  }
  plain <- find_spread(target, contrast)$plain
  nan_as_na(replace(sqrt(plain %||% (target$estimate * NA)), !is.finite(target$estimate), NA))
}

# Half the width of a t interval, or NA where there is no variance.
t_reach <- function(spread, level) {
  reach <- t_quantile(level, spread$freedom) * sqrt(spread$variance)
  replace(reach, which(reach == 0), NA)
}

t_quantile <- function(level, freedom) stats::qt((1 + level) / 2, usable_freedom(freedom))

usable_freedom <- function(freedom) pmax.int(replace(freedom, is.na(freedom), Inf), 1)
