# The jackknife of a metric of counts over many classes or labels: inst/methods/jackknife.md.

jackknife_interval <- function(target, contrast, ci) {
  if (isTRUE(target$term$is_ratio) && target$kind == "micro" && !is_difference(contrast)) {
    # A ratio r has no bound as a cell empties, and r / (1 + r) has.
    target$output$link <- \(ratio) 1 / (1 + 1 / ratio)
    target$estimate <- target$output$link(target$estimate)
    shares <- jackknife_interval(set_field(target, "term", NULL), contrast, ci)
    return(map_limits(shares, \(share) pmax(share, 0) / pmax(1 - share, 0)))
  }
  sides <- each_side(target, contrast, jackknife_side)
  design <- contrast$plan$design
  # The chords hold the curve of the metric, so clusters are read as for a plain mean.
  spread <- count_spread(lapply(sides, `[[`, "slopes"), target, contrast, catalog$recall)
  spread <- with_unseen_case(spread, sides, target, design)
  # Leaving a case out has allowed for the small classes already.
  if (!has_clusters(design)) spread$variance <- spread$plain
  interval <- cover_bias(target, contrast, ci, spread, lapply(sides, `[[`, "bias"))
  interval$method[!is.na(interval$method)] <- "jackknife"
  is_unbounded <- Reduce(`|`, lapply(sides, `[[`, "is_unbounded"))
  at <- which(is_unbounded & is.finite(target$estimate))
  if (length(at) == 0) {
    return(interval)
  }
  instead <- if (is_difference(contrast)) mover_test else fixed_bootstrap
  replace_interval(interval, at, slice_interval(instead(target, contrast, ci), at))
}

# For one side: the `slopes` of the chords from leaving one case out, the `bias` that they show,
# whether any `is_unbounded`, and how far one case could move the estimate `low` and `high`.
jackknife_side <- function(target, contrast) {
  by_set <- \(values) sum_classes(values, 1, contrast$classes)
  smoothing <- 0
  if (has_matrix(contrast) && "gmean" %in% names(target$output$terms)) {
    # Half a case takes the bias out of a recall's logarithm, and keeps it finite.
    contrast$extra_hits <- typical_weight(class_sizes(contrast$cells)$positive) / 2
    smoothed <- set_value(target, contrast, cell_weights(contrast))
    smoothing <- by_set(smoothed) / contrast$classes - target$estimate
  }
  # In a cell of billions, one case would be lost in rounding.
  removed <- lapply(contrast$cells, function(sums) {
    -pmin(pmax(or_zero(typical_weight(sums)), 1e-8 * sums$weight), sums$weight)
  })
  chords <- class_slopes(target, contrast, removed)
  pull <- Reduce(`+`, Map(`*`, chords, cell_weights(contrast)))
  if (anyNA(pull)) chords <- class_slopes(target, contrast, removed, is_dropped = TRUE)
  chords <- lapply(chords, or_zero)
  infinite <- by_set(Reduce(`|`, lapply(chords, is.infinite)))
  slopes <- lapply(chords, \(slope) replace(slope, is.infinite(slope), 0))
  if (has_matrix(contrast)) slopes <- matrix_slopes(slopes, target, contrast)
  gained <- (if (has_matrix(contrast)) unseen_in_matrix else unseen_in_labels)(target, contrast)
  lost <- removed$tp * (slopes$hit %||% slopes$tp)
  reaches <- lapply(c(low = -1, high = 1), function(side) {
    steps <- pmax(gained(side), side * lost, 0, na.rm = TRUE)
    set_maxima(replace(steps, is.infinite(steps), 0), contrast)
  })
  bias <- -by_set(or_zero(pull)) - smoothing
  c(reaches, list(slopes = slopes, bias = bias, is_unbounded = infinite > 0))
}

# These two give a function of a `side`, -1 or 1: how far one more case of each class can move the
# target that way.
unseen_in_labels <- function(target, contrast) {
  weights <- unseen_weights(contrast$cells, contrast$plan)
  steps <- Map(`*`, class_slopes(target, contrast, weights), weights)
  \(side) do.call(pmax, c(lapply(steps, `*`, side), na.rm = TRUE))
}

unseen_in_matrix <- function(target, contrast) {
  weights <- sampled_weights(contrast)
  amounts <- unseen_in_cells(contrast, weights)
  amounts$tn <- core_nudge() * contrast$cells$tn$weight
  chords <- lapply(class_slopes(target, contrast, amounts), or_zero)
  slopes <- matrix_slopes(chords, target, contrast)
  function(side) {
    own <- lapply(slopes, `*`, side)
    # On a scale, it may be as far from the truth as any.
    own$miss <- own$miss + pmax(own$linear + own$quadratic, 0)
    for (name in c("hit", "miss")) own[[name]][rep_len(contrast$strays, length(own$hit))] <- NA
    pmax(
      amounts$tp * own$hit, weights$truth * (own$miss + best_of_others(own$alarm, contrast)),
      weights$flag * (best_of_others(own$miss, contrast) + own$alarm),
      na.rm = TRUE
    )
  }
}

# What one more case would weigh, by its true class and by its predicted one. If the weights vary
# less within one of those, cases were sampled by it, and the other gives zero.
sampled_weights <- function(contrast) {
  if (!contrast$plan$weighted) {
    return(list(truth = 1 + 0 * contrast$sizes, flag = 0 * contrast$sizes))
  }
  known <- observation_of(contrast$plan)$unseen_in_classes(contrast$ledgers)
  if (!is.null(known)) {
    return(list(truth = 0 * contrast$sizes, flag = known))
  }
  margins <- list(truth = c("tp", "fn"), flag = c("tp", "fp"))
  margins <- lapply(margins, sum_cells, cells = contrast$cells)
  scatter <- lapply(margins, function(sums) {
    set_sums(or_zero(sums$square - sums$weight^2 / sums$cases), contrast)
  })
  rounding <- 1e-12 * set_sums(margins$truth$square, contrast)
  Map(function(sums, own, other) {
    typical <- nan_as_na(typical_weight(sums))
    (typical %|% best_of_others(typical, contrast)) * (own <= other + rounding)
  }, margins, scatter, rev(scatter))
}

# The same in each class's four cells, where it is at least the weight of those that were seen.
unseen_in_cells <- function(contrast, weights = sampled_weights(contrast)) {
  others <- lapply(weights, best_of_others, contrast)
  Map(
    \(sums, truth, flag) pmax(typical_weight(sums), truth, flag, na.rm = TRUE), contrast$cells,
    list(weights$truth, others$truth, weights$truth, others$truth),
    list(weights$flag, weights$flag, others$flag, others$flag)
  )
}
