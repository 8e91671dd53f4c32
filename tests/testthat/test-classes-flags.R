test_that("each class against the rest is the tally of its own flags", {
  set.seed(34)
  rows <- data.frame(
    truth = sample(6, 90, TRUE), a = sample(7, 90, TRUE), b = sample(5, 90, TRUE), g = 1:2,
    w = rexp(90), unit = sample(25, 90, TRUE), stratum = 1:3
  )
  rows$far <- replace(rows$w, match(1, rows$truth), 1e9)
  designs <- list(
    list(), list(weights = "w"), list(weights = "far"), list(cluster = "unit"),
    list(strata = "stratum")
  )
  for (design in designs) {
    x <- rlang::inject(tally_classes(rows, truth, c(a, b), by = g, !!!design))
    result <- assess_difference(x, recall, specificity, f1, average = "none")
    for (class in c(1, 6)) {
      flags <- transform(rows, truth = truth == class, a = a == class, b = b == class)
      own <- rlang::inject(tally_labels(flags, truth, c(a, b), by = g, !!!design))
      columns <- c("estimate", "conf.low", "conf.high", "p.value", "method")
      expect_equal(
        as.list(result[result$class == class, columns]),
        as.list(assess_difference(own, recall, specificity, f1)[columns])
      )
    }
  }
})

test_that("a comparison of many classes does not hold each case for each class", {
  truth <- rep(1:12000, 2)
  x <- tally_classes(truth = truth, predicted = list(a = truth, b = rev(truth)))
  each <- split_classes(x, of_scores = FALSE)
  expect_equal(length(each$ledger$truth), 3 * 12000)
  expect_equal(sum(each$ledger$sums$cases), 24000 * 12000)
})
