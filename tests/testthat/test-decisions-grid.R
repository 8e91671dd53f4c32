test_that("a grid's rounding error moves no threshold, rising or falling", {
  y <- c(0, 1, 1, 1)
  s <- c(0.1, 0.3, 0.7, 0.9)
  grid <- seq(0.1, 0.9, by = 0.1)
  result <- assess(at_threshold(tally_of(y, s), grid), recall)
  expect_close(result$estimate[c(3, 7)], c(1, 2 / 3))
  expect_identical(result$threshold, grid)
  expect_close(curve_benefit(tally_of(y, s), grid)$net_benefit[c(3, 7)], c(0.75, 0.5))
  expect_identical(metric_value(y, s, "recall", threshold = grid[[3]]), 1)

  flagged <- function(scores, thresholds, ...) {
    estimate_of(at_threshold(tally_of(scores > 0, scores), thresholds, ...), n_flagged)
  }
  expect_equal(flagged(0:1000 / 1000, seq(1, 0, by = -0.001)), 1:1001)
  expect_equal(flagged(0:1000 / 1000, seq(0, 1, by = 0.001), strict = TRUE), 1000:0)
  expect_equal(flagged(-3:3 / 10, seq(-0.3, 0.3, by = 0.1)), 7:1)
  expect_equal(flagged(0:1000 / 10, seq(100, 0, by = -0.1)), 1:1001)
  expect_equal(flagged(0:1000 / 10, rev(seq(100, 0, by = -0.1))[[4]]), 998)
  expect_equal(flagged(as.numeric(paste0(1:9, "e-20")), 1:9 * 1e-20), 9:1)
  expect_equal(flagged(c(0, 0.3), c(1e-300, .Machine$double.eps, 0.3 + 1e-14)), c(1, 1, 0))
})

test_that("a threshold is exact where it is a score, and in a rule", {
  odd <- 0.1 + 0.2
  rows <- data.frame(y = 0:1, a = c(0.3, odd, 0.3, 0.9), b = 0.3, g = c(1, 1, 2, 2))
  x <- tally_scores(rows, y, c(a, b), by = g)
  expect_equal(estimate_of(at_threshold(x, odd), n_flagged), c(1, 2, 2, 2))
  expect_equal(estimate_of(tally_pool(at_threshold(x, odd)), n_flagged), c(2, 4))
  expect_close(curve_benefit(x, odd)$net_benefit, c(0.5, rep((1 - 3 / 7) / 2, 3)))
  rule <- threshold_best(tally_of(0:1, c(0.3, odd)), maximize = youden)
  expect_equal(estimate_of(at_threshold(tally_of(0:1, c(0.3, 0.9)), rule), n_flagged), 1)
})

test_that("budgets, prevalences and costs from a grid mean their decimals", {
  x <- tally_of(rep(0:1, 50), 1:100 / 100)
  expect_equal(estimate_of(at_top(x, prop = seq(1, 0, by = -0.01)), n_flagged), 100:0)
  expect_equal(estimate_of(at_top(x, 100 * seq(0.1, 0.9, by = 0.1)), n_flagged), 1:9 * 10)
  falling <- seq(0.9, 0.1, by = -0.1)
  expect_identical(threshold_base_rate(at_prevalence(x, falling))$threshold, 9:1 / 10)
  expect_identical(threshold_cost(fp = 0.1, fn = 0.7)$threshold, 1 / 8)
  for (level in 1:9) {
    expect_identical(
      estimate_of(x, recall_at(falling[[level]])), estimate_of(x, recall_at((10 - level) / 10))
    )
  }
})
