# Intervals for a mean over groups. Each method takes `values` and their `variances`, the `pile` of
# each and the piles' `sizes`, and gives list(centre, error, freedom) for each pile.

pile_sums <- function(values, pile) as.vector(rowsum(values, pile))

pile_variances <- function(values, pile, centre, sizes) {
  pile_sums((values - centre[pile])^2, pile) / (sizes - 1)
}

# Where folds share training cases, `overlap` is test over training size (Nadeau and Bengio).
student_pool <- function(values, pile, sizes, overlap = 0) {
  centre <- pile_means(values, pile)
  variance <- pile_variances(values, pile, centre, sizes) * (1 / sizes + overlap)
  list(centre = centre, error = sqrt(variance), freedom = sizes - 1)
}

# Taken about each pile's first value, so that the mean of equal values is exactly that value.
pile_means <- function(values, pile) {
  origin <- values[!duplicated(pile)]
  origin[!is.finite(origin)] <- 0
  nan_as_na(origin + pile_sums(values - origin[pile], pile) / tabulate(pile))
}

rubin_pool <- function(values, variances, pile, sizes) {
  centre <- pile_means(values, pile)
  within <- pile_sums(variances, pile) / sizes
  between <- pile_variances(values, pile, centre, sizes) * (1 + 1 / sizes)
  freedom <- (sizes - 1) * (1 + within / between)^2
  list(centre = centre, error = sqrt(within + between), freedom = freedom)
}

# With Hartung and Knapp's error, unless it `is_floored` at the `model_error`. Adds `tau`; the
# `noise`, which is the variance within a typical group; and for a new group the `new_error`, and
# the `wider_error` that it would have if tau were one standard error higher.
random_effects_pool <- function(values, variances, pile, sizes, is_coarse) {
  fit_at <- function(tau_squared) {
    weights <- 1 / (variances + tau_squared[pile])
    total <- pile_sums(weights, pile)
    centre <- pile_sums(weights * values, pile) / total
    squares <- weights * (values - centre[pile])^2
    list(
      weights = weights, total = total, centre = centre, squares = squares,
      height = pile_sums(log(weights) - squares, pile) - log(total)
    )
  }
  spread <- pile_variances(values, pile, pile_means(values, pile), sizes)
  tau_squared <- restricted_maximum(fit_at, pile, spread * sizes)
  fit <- fit_at(tau_squared)
  scatter <- pile_sums(fit$squares, pile) / (sizes - 1)
  # Values that rest on a few cases each often agree by chance.
  is_floored <- scatter < 1 & (spread == 0 | pile_sums(as.double(is_coarse), pile) >= sizes / 2)
  error <- sqrt(ifelse(is_floored, 1, scatter) / fit$total)
  is_likely <- \(tried) fit_at(tried)$height > fit$height - 1
  higher <- bisect(tau_squared, 10 * (spread * sizes + pile_sums(variances, pile)), is_likely)
  list(
    centre = fit$centre, error = error, freedom = sizes - 1, model_error = sqrt(1 / fit$total),
    tau = sqrt(tau_squared), noise = pile_sums(fit$weights * variances, pile) / fit$total,
    is_floored = is_floored, new_error = sqrt(error^2 + tau_squared),
    wider_error = sqrt(1 / fit_at(higher)$total + higher)
  )
}

# The REML estimate of the variance between groups, which is under `most`. The likelihood may have
# several peaks, so a grid finds the highest before bisection on its slope.
restricted_maximum <- function(fit_at, pile, most) {
  grid <- c(0, 2^seq(-24, 0, by = 0.5))
  heights <- vapply(grid, \(share) fit_at(share * most)$height, most)
  best <- max.col(matrix(heights, length(most)), "first")
  rises <- function(tried) {
    fit <- fit_at(tried)
    pile_sums(fit$weights * (fit$squares + fit$weights / fit$total[pile]), pile) > fit$total
  }
  bisect(grid[pmax(best - 1, 1)] * most, grid[pmin(best + 1, length(grid))] * most, rises)
}

# For each pile, the last value from `low` to `high` at which `holds()`.
bisect <- function(low, high, holds) {
  for (halving in 1:45) {
    middle <- (low + high) / 2
    is_under <- holds(middle)
    low <- ifelse(is_under, middle, low)
    high <- ifelse(is_under, high, middle)
  }
  low
}
