# Whole weights are exact, so they show what decimal ones give on paper.

test_that("values that are equal on paper tie, at zero too", {
  withr::local_seed(1)
  rows <- data.frame(
    y = rbinom(1200, 1, 0.4), s = sample(6, 1200, TRUE), w = sample(3, 1200, TRUE), g = 1:150
  )
  goals <- rlang::exprs(
    youden, mcc, kappa, markedness, f1, tp - fp, -(2 * fn + fp), recall + specificity - 1,
    (tp - 2 * fp) / total
  )
  for (goal in goals) {
    rule_at <- function(scale) {
      x <- tally_scores(rows, y, s, weights = w * scale, by = g)
      threshold_best(x, maximize = !!goal)[c("threshold", "ties")]
    }
    expect_identical(rule_at(0.1), rule_at(1), label = deparse(goal))
  }
  level <- tally_of(rep(0:1, 5), rep(1:5, each = 2), weights = c(0.1, 0.7) * rep(1:5, each = 2))
  expect_identical(threshold_best(level, maximize = youden)$ties, 6L)
  expect_identical(threshold_best(level, minimize = tp - 7 * fp)$ties, 6L)
  expect_identical(estimate_of(level, ks), 0)
  bounds <- rlang::exprs(youden >= 0, tp - 7 * fp <= 0, tp == 7 * fp)
  for (bound in bounds) {
    expect_identical(threshold_best(level, maximize = n, subject_to = !!bound)$ties, 6L)
  }
  expect_identical(threshold_best(level, maximize = n, subject_to = youden > 0)$ties, 0L)
})

test_that("ties survive the sum of many weights, and small real gaps are no ties", {
  y <- c(rep(1, 5e4), rep(0:1, 20), rep(0, 10))
  x <- tally_of(y, -seq_along(y), weights = rep(0.1, length(y)))
  expect_identical(threshold_best(x, minimize = fn + fp)$ties, 21L)
  rule <- threshold_best(tally_of(c(1, 0, 1, 0, 0), 5:1), minimize = 1e15 * fn + fp)
  expect_equal(c(rule$threshold, rule$ties), c(3, 1))
})

test_that("the interval of a best point does not depend on the weights' scale", {
  y <- rep(c(1, 0), 12)
  at_scale <- function(scale) {
    x <- tally_of(y, -seq_along(y), weights = rep(scale, 24))
    assess(x, ks)[c("estimate", "conf.low", "conf.high")]
  }
  expect_close(at_scale(0.1), at_scale(1))
})
