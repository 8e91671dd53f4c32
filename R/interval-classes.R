# Analytic intervals of the rows of many classes. Those of counts are mostly the jackknife's.

# A class's own row. With two classes, the whole matrix is the second one's.
own_interval <- function(target, contrast, ci) {
  own <- single_contrast(contrast$plan, contrast$cells)
  if (has_matrix(contrast) && contrast$plan$weighted && !target$of_scores) {
    unseen <- unseen_in_cells(contrast$observed %||% contrast)
    own$cells <- Map(set_field, own$cells, "unseen", unseen)
  }
  if (target$kind == "whole") {
    own <- slice_contrast(own, 2 * seq_along(target$estimate), unit_count(own$plan))
  }
  own[c("spread", "effects")] <- list(contrast$spread, contrast$effects)
  analytic_interval(unit_target(target, target$estimate), own, ci)
}

# For each set, whether a row is the accuracy or its complement, under any name, and is a plain
# proportion. Every case is a positive of just one class, and is flagged as one unless as a stray.
is_share_of_hits <- function(target, contrast) {
  names <- switch(target$kind,
    whole = c("accuracy", "error_rate"), weighted = "recall", micro = c("recall", "precision", "f1")
  )
  plan <- contrast$plan
  is_plain <- has_matrix(contrast) && !plan$weighted && length(plan$design$strata) == 0
  if (!is_plain || !any(target$term$name == names)) {
    return(FALSE)
  }
  strays <- sum_classes(contrast$cells$fp$cases * contrast$strays, 1, contrast$classes)
  strays == 0 | !target$term$name %in% c("precision", "f1")
}

# A metric of counts over the classes.
counts_interval <- function(target, contrast, ci) {
  if (is_mean_over_cases(target)) {
    return(case_mean_interval(target, contrast, ci))
  }
  if (has_no_slopes(target, contrast)) {
    return(fixed_bootstrap(target, contrast, ci))
  }
  is_share <- !is_difference(contrast) & is_share_of_hits(target, contrast)
  interval <- if (!all(is_share)) jackknife_interval(target, contrast$observed %||% contrast, ci)
  if (!any(is_share)) {
    return(interval)
  }
  contrast$cells <- lapply(contrast$cells, lapply, sum_classes, 1, contrast$classes)
  name <- if (target$term$name == "error_rate") "fnr" else "recall"
  share <- rate_interval(target, contrast, ci, name)
  replace_interval(interval %||% share, is_share, slice_interval(share, is_share))
}

set_weights <- function(contrast) set_sums(contrast$sizes, contrast)

# What each class counts for in a kind of row.
class_factors <- function(kind, contrast) {
  switch(kind,
    weighted = contrast$sizes / set_weights(contrast),
    macro = macro_shares(contrast), 1
  )
}

# An average of values that are too skewed or biased for their influences, from the classes' own
# intervals. The formula is in inst/methods/mover-classes.md.
mover_of_classes <- function(target, contrast, ci) {
  joint <- t_reach(find_spread(target, contrast), ci$level)
  contrast <- contrast$observed %||% contrast
  by_class <- new_target(target$output, list(estimate = target$parts), kind = "none")
  own <- limits_of(analytic_interval(by_class, contrast, ci))
  factors <- class_factors(target$kind, contrast)
  average <- \(values, power = 1) weigh_classes(values^power, factors^power, 1, contrast$classes)
  noise <- pmax(sqrt(average((own$high - own$low) / 2, 2)), joint, na.rm = TRUE)
  # Where an interval leans, or reaches the end of the range, that may be a bias.
  leans <- Map(function(limit, side, end) {
    middle <- ifelse(limit == end, limit, (own$low + own$high) / 2)
    average(pmax(side * (middle - target$parts), 0, na.rm = TRUE))
  }, own, c(-1, 1), target$term$range)
  limits <- list(
    low = pmax(target$estimate - leans$low - noise, average(own$low), na.rm = TRUE),
    high = pmin(target$estimate + leans$high + noise, average(own$high), na.rm = TRUE)
  )
  lacks <- is.na(average(own$low))
  limits$low[lacks] <- NA
  new_interval(limits, "mover-classes", note_where(lacks, new_note("interval.one_case")))
}

# Averaging many classes removes their noise, but not their bias. An estimate of that, which each
# side has in `biases`, is itself rough, so the interval and test hold with it and without it.
cover_bias <- function(target, contrast, ci, spread, biases) {
  bias <- Reduce(`+`, Map(`*`, biases, side_factors(target)))
  if (has_clusters(contrast$plan$design)) bias <- bias * spread$positive
  bias[!is.finite(bias)] <- 0
  if (all(bias == 0)) {
    return(influence_interval(target, contrast, ci, spread))
  }
  centres <- list(target$estimate, target$estimate - bias)
  both <- lapply(centres, function(centre) {
    influence_interval(set_field(target, "estimate", centre), contrast, ci, spread)
  })
  interval <- both[[1]]
  given <- !is.na(interval$method)
  limits <- hull(limits_of(interval), limits_of(both[[2]]))
  interval$conf.low[given] <- limits$low[given]
  interval$conf.high[given] <- limits$high[given]
  interval$p.value <- pmax.int(interval$p.value, both[[2]]$p.value)
  if (identical(target$claim$alternative, "two.sided")) {
    gaps <- lapply(centres, `-`, null_value(target$claim))
    interval$p.value[which(given & gaps[[1]] * gaps[[2]] < 0)] <- 1
  }
  interval
}

# A target's `spread`, with an unseen case that could move each of its `sides` so far `low` and
# `high`. Where clusters make several cases worth one, it stands for as many.
with_unseen_case <- function(spread, sides, target, design) {
  for (end in c("low", "high")) {
    other <- if (end == "low") "high" else "low"
    steps <- Map(\(own, by) pmax(by * own[[end]], -by * own[[other]]), sides, side_factors(target))
    step <- Reduce(`+`, steps)
    name <- paste0("unseen_", end)
    if (has_clusters(design)) step <- pmax(step * pmax(spread$positive, 1), spread[[name]])
    spread[[name]] <- ifelse(is.finite(step), step, spread[[name]])
  }
  copy_clusters(spread, design)
}
