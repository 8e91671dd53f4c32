# How a metric of counts over many classes or labels moves with each class's four cells. It is a
# function of sums over the classes, so one pass moves every class, each on its own.

# For each cell, the target's change per unit of weight as a class gains the `amounts` there, which
# may be negative. The total weight stays fixed. If that leaves a class with no value, so is the
# slope, unless the class `is_dropped` from the average.
class_slopes <- function(target, contrast, amounts, is_dropped = FALSE) {
  cells <- cell_weights(contrast)
  total <- add_cells(cells)
  # The four moves come one after another in each vector.
  amount <- unlist(amounts[names(cells)], use.names = FALSE)
  turn <- rep(1:4, each = length(total))
  turns <- c(tp = 1, fp = 2, fn = 3, tn = 4)
  shrink <- total / (total + amount)
  moved <- lapply(turns, \(own) cells[[own]] + amount * (turn == own))
  # A matrix's classes share their total. Each label has its own, of the cases where it is known.
  if (has_matrix(contrast)) moved <- lapply(moved, `*`, shrink)
  slopes <- class_change(target, contrast, moved, is_dropped) / (amount * shrink)
  slopes[which(amount == 0)] <- 0
  lapply(turns, \(own) slopes[turn == own])
}

# The derivatives, by central differences.
class_tangents <- function(target, contrast) {
  sides <- lapply(c(-1, 1) * core_nudge(), function(step) {
    class_slopes(target, contrast, lapply(contrast$cells, \(sums) step * sums$weight))
  })
  Map(\(down, up) (down + up) / 2, sides[[1]], sides[[2]])
}

cell_weights <- function(contrast) lapply(contrast$cells, `[[`, "weight")

add_cells <- function(cells) cells$tp + cells$fp + cells$fn + cells$tn

# For each class, the target's change if it alone had its `moved` cells.
class_change <- function(target, contrast, moved, is_dropped) {
  both <- list(cell_weights(contrast), moved)
  if (!target$kind %in% c("macro", "weighted")) {
    return(set_value(target, contrast, moved, is_dropped) - set_value(target, contrast, both[[1]]))
  }
  shares <- if (target$kind == "macro") {
    rep(list(macro_shares(contrast)), 2)
  } else {
    lapply(both, \(cells) cells$tp + cells$fn)
  }
  values <- value_at(target$output, contrast, Map(c, both[[1]], moved))
  before <- seq_along(both[[1]]$tp)
  average_change(list(values[before], values[-before]), shares, contrast, is_dropped)
}

# A row of the whole matrix or of the pooled cells, as each class in turn takes its `moved` ones.
# `shifts` are added to the terms that they name.
set_value <- function(target, contrast, moved, is_dropped = FALSE, shifts = list()) {
  # Hamming's loss is the error rate in the labels' pooled cells.
  is_hamming <- identical(target$term$name, "hamming_loss")
  output <- if (is_hamming) term_target(catalog$error_rate)$output else target$output
  is_real <- !contrast$strays
  swap <- \(own, other) swap_in_sum(own * is_real, other * is_real, contrast)
  whole <- if (has_matrix(contrast)) matrix_terms(output$terms, contrast, moved, is_dropped)
  whole[names(shifts)] <- Map(`+`, whole[names(shifts)], shifts)
  pool <- \(values) set_sums(values * is_real, contrast)
  value_at(output, contrast, Map(swap, cell_weights(contrast), moved), pool, whole)
}

# An output in these `cells`, scaled to the observed total after any `pool()`. Its terms of the
# whole matrix have the values in `whole`. It may have a `link` to another scale.
value_at <- function(output, contrast, cells, pool = identity, whole = list()) {
  observed <- \(part) pool(add_cells(lapply(contrast$cells, `[[`, part)))
  cases <- observed("cases")
  total <- add_cells(cells)
  flagged <- cases * (cells$tp + cells$fp) / total
  cells <- lapply(cells, `*`, observed("weight") / total)
  columns <- c(cells, list(cases, flagged, contrast$plan$key))
  columns <- lapply(columns, \(column) rep_len(as.double(column), length(flagged)))
  own <- output$terms[!names(output$terms) %in% names(whole)]
  link <- output$link %||% identity
  link(replicate_output(output, c(whole, lapply(own, core_count_metric, columns))))
}

# Each set's sum, for each of its classes.
set_sums <- function(values, contrast) {
  rep(sum_classes(values, 1, contrast$classes), each = contrast$classes)
}

# Where each set's greatest value is.
places_of_maxima <- function(values, contrast) {
  values[is.na(values)] <- -Inf
  if (length(values) == contrast$classes) {
    return(which.max(values))
  }
  by_set <- matrix(values, ncol = contrast$classes, byrow = TRUE)
  (seq_len(nrow(by_set)) - 1) * contrast$classes + max.col(by_set, "first")
}

set_maxima <- function(values, contrast) values[places_of_maxima(values, contrast)]

# For each class, the greatest value among the rest of its set.
best_of_others <- function(values, contrast) {
  best <- places_of_maxima(values, contrast)
  seconds <- set_maxima(replace(values, best, NA), contrast)
  replace(rep(values[best], each = contrast$classes), best, seconds)
}

or_zero <- function(values) replace(values, is.na(values), 0)

swap_in_sum <- function(own, moved, contrast) set_sums(own, contrast) + (moved - own)

# `values` and `shares` each list those before the move and those after it.
average_change <- function(values, shares, contrast, is_dropped) {
  weigh <- \(values, shares) replace(values * shares, (shares == 0) %in% TRUE, 0)
  average <- set_sums(weigh(values[[1]], shares[[1]]), contrast) / set_sums(shares[[1]], contrast)
  gaps <- lapply(values, `-`, average)
  if (is_dropped) gaps[[2]] <- or_zero(gaps[[2]])
  (weigh(gaps[[2]], shares[[2]]) - weigh(gaps[[1]], shares[[1]])) /
    swap_in_sum(shares[[1]], shares[[2]], contrast)
}

# Those `terms` that are of the whole matrix, as each class in turn takes its `moved` cells. The
# formulas are those of src/core/metrics/class_metrics.cpp. The G-mean's classes also get any
# `extra_hits` that the contrast has.
matrix_terms <- function(terms, contrast, moved, is_dropped = FALSE) {
  both <- list(cell_weights(contrast), moved)
  sum_of <- \(part) swap_in_sum(part(both[[1]]), part(both[[2]]), contrast)
  mean_of <- function(part) {
    values <- lapply(both, part)
    shares <- macro_shares(contrast)
    rep(weigh_classes(values[[1]], shares, 1, contrast$classes), each = contrast$classes) +
      average_change(values, list(shares, shares), contrast, is_dropped)
  }
  truths <- \(x) x$tp + x$fn
  flags <- \(x) x$tp + x$fp
  total <- add_cells(both[[1]])
  covariance <- \() sum_of(\(x) x$tp * x$tn - x$fp * x$fn)
  apart <- \(first, second) sum_of(\(x) first(x) * (total - second(x)))
  extra <- contrast$extra_hits %||% 0
  lapply(rlang::set_names(names(terms)[is_whole_term(terms)]), function(id) {
    switch(id,
      accuracy = sum_of(\(x) x$tp) / total,
      error_rate = sum_of(\(x) x$fn) / total,
      kappa = 2 * covariance() / (apart(truths, flags) + apart(flags, truths)),
      mcc = covariance() / sqrt(pmax(apart(truths, truths) * apart(flags, flags), 0)),
      balanced_accuracy = mean_of(\(x) x$tp / truths(x)),
      gmean = exp(mean_of(\(x) log((x$tp + extra) / (truths(x) + extra)))),
      {
        far <- kappa_distances(terms[id], contrast)
        chance <- sum_of(\(x) truths(x) * far$flags + flags(x) * far$truths) - far$chance
        1 - (1 - far$kappa) * far$chance / chance
      }
    )
  })
}

# For a weighted kappa, which is the one of `terms`: its value; each class's summed distances from
# all `truths` and from all `flags`; and the `chance` distances between those two.
kappa_distances <- function(terms, contrast) {
  scale <- contrast$sets$scale
  at <- scale$position
  from <- function(weights) {
    if (terms[[1]]$parameters == 2) {
      moment <- \(power) set_sums(weights * at^power, contrast)
      return(at^2 * moment(0) - 2 * at * moment(1) + moment(2))
    }
    below_less_above <- function(values) {
      below <- apply(matrix(values, contrast$classes)[scale$order, , drop = FALSE], 2, cumsum)
      2 * matrix(below, contrast$classes)[order(scale$order), ] - set_sums(values, contrast)
    }
    as.vector(at * below_less_above(weights) - below_less_above(weights * at))
  }
  flags <- from(sum_cells(contrast$cells, c("tp", "fp"))$weight)
  kappa <- matrix_values(contrast, terms, new_batch("observed", 1), character())$whole[[1]]
  list(
    kappa = rep(kappa, each = contrast$classes), truths = from(contrast$sizes), flags = flags,
    chance = set_sums(contrast$sizes * flags, contrast)
  )
}

# From the `slopes` in each class's cells, those in a matrix's. A case adds its class's `hit`, or
# else its class's `miss`, the predicted class's `alarm`, and on a scale the slopes in its `linear`
# and `quadratic` distance.
matrix_slopes <- function(slopes, target, contrast) {
  shared <- set_sums(slopes$tn, contrast)
  distances <- list(linear = 0 * shared, quadratic = 0 * shared)
  terms <- target$output$terms
  for (id in names(terms)[names(terms) %in% c("kappa 1", "kappa 2")]) {
    nudged <- lapply(c(-1, 1) * core_nudge(), function(step) {
      set_value(target, contrast, cell_weights(contrast), shifts = rlang::set_names(list(step), id))
    })
    slope <- (nudged[[2]] - nudged[[1]]) / (2 * core_nudge())
    far <- kappa_distances(terms[id], contrast)
    distances[[terms[[id]]$parameters]] <- -slope * set_weights(contrast) / far$chance
    shared <- shared + slope * (1 - far$kappa) / set_weights(contrast)
  }
  own <- lapply(slopes, `-`, slopes$tn)
  c(list(hit = shared + own$tp, miss = shared + own$fn, alarm = own$fp), distances)
}
