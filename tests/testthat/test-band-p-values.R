grades <- data.frame(
  y = rep(1:0, each = 3), s = c(0.5, 0.02, 1e-6), cases = c(9, 7, 0, 1, 193, 500)
)

test_that("a band's p-value is binom.test()'s, or Jeffreys' if asked", {
  x <- tally_scores(grades, y, s, counts = cases)
  hits <- grades$cases[1:3]
  n <- hits + grades$cases[4:6]
  risk <- grades$s[1:3]
  exact <- mapply(\(...) binom.test(..., alternative = "greater")$p.value, hits, n, risk)
  expect_close(score_bands(x, breaks = c(0.3, 0.01))$p.value, exact)
  expect_close(
    score_bands(x, breaks = c(0.3, 0.01), test = "jeffreys")$p.value,
    pbeta(risk, hits + 0.5, n - hits + 0.5)
  )
  expect_refused(score_bands(x, test = "wald"), "binomial")
})

test_that("a band's test counts a cluster of copies once", {
  rows <- transform(grades[rep(1:6, grades$cases), ], case = 1:710)
  p_values <- \(data, ...) score_bands(tally_scores(data, y, s, ...), breaks = c(0.3, 0.01))$p.value
  expect_close(p_values(rbind(rows, rows), cluster = case), p_values(rows, cluster = case))
  expect_lt(abs(p_values(rbind(rows, rows), cluster = case)[[2]] - p_values(rows)[[2]]), 0.02)
})

points <- transform(grades, s = c(500, 600, 700))
by_points <- function(...) {
  x <- tally_scores(points, "y", "s", counts = "cases", direction = "lower")
  score_bands(x, breaks = c(550, 650), ...)
}

test_that("grades cut on points are tested against their stated rates", {
  rates <- c(0.6, 0.02, 0.001)
  exact <- mapply(
    \(...) binom.test(..., alternative = "greater")$p.value, c(9, 7, 0), c(10, 200, 500), rates
  )
  expect_close(by_points(predicted = rates)$p.value, exact)
  expect_close(
    by_points(predicted = rates, test = "jeffreys")$p.value,
    pbeta(rates, c(9, 7, 0) + 0.5, c(1, 193, 500) + 0.5)
  )
  expect_refused(by_points(predicted = rates[-1]), "2 rates, for 3 bands")
  expect_refused(by_points(predicted = 100 * rates), "Write 2% as 0.02")
})

test_that("names are not matched to the wrong end", {
  rates <- c(A = 0.001, B = 0.02, C = 0.6)
  named <- by_points(predicted = rates)
  expect_identical(as.character(named$band), c("C", "B", "A"))
  expect_identical(named$predicted, c(0.6, 0.02, 0.001))
  expect_identical(by_points(predicted = rates, labels = c(B = 650, A = Inf, C = 550)), named)
  expect_refused(by_points(predicted = rates, labels = names(rates)), "the riskiest")
  expect_refused(by_points(predicted = unname(rates)), "the riskiest")
  expect_refused(by_points(labels = c(A = 1, B = 2, C = 3)), "one score in each band")
  expect_refused(by_points(predicted = rates, labels = c("x", "y", "z")), "no rate for the band")
})

test_that("a map gives each band its cases' mean probability, even where the map is flat", {
  loans <- transform(lending_scores[1:3000, ], points = round(500 - 50 * qlogis(champion)), g = 1:2)
  earlier <- tally_scores(loans[1:500, ], bad, points, direction = "lower")
  later <- loans[-(1:500), ]
  x <- tally_scores(later, bad, points, direction = "lower", by = g, weights = amount)
  for (method in c("logistic", "isotonic")) {
    map <- calibration_map(earlier, method)
    bands <- score_bands(x, breaks = 54:57 * 10, predicted = map)
    cell <- list(predict(bands, later, points), later$g)
    sums <- \(values) as.vector(tapply(values * later$amount, cell, sum))
    expect_close(bands$predicted, sums(predict(map, later, points)) / sums(1))
    expect_false(anyNA(bands$p.value))
  }
  own <- score_bands(earlier, predicted = map)
  expect_true(all(is.na(own$p.value) & grepl("not tested", own$note)))
})
