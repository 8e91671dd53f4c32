test_that("rows of weight zero are counted, added, printed and noted", {
  x <- tally_of(c(1, 0, 0, 1), 4:1, weights = c(10, 0, 0, 30))
  expect_output(print(x), "Weight 0: +2 rows left out")
  expect_match(assess(at_top(x, 2), recall, n, n_flagged)$note, "weight zero.*: 2 in")
  expect_identical(assess(at_top(x, 2), positives)$note, NA_character_)
  expect_identical(assess(at_threshold(x, 2), recall)$note, NA_character_)
  expect_match(threshold_best(x, maximize = tp, subject_to = n_flagged < 2)$note, "weight zero")
  expect_warning(curve_gain(x), "weight zero", class = "hitmiss_warning")

  clean <- tally_of(c(1, 0), 1:2, weights = 1:2, counts = 0:1)
  expect_false("weightless" %in% names(clean))
  counted <- tally_of(c(1, 0, 0), 1:3, weights = c(1, 0, 0), counts = c(1, 5, 0))
  expect_identical(c(clean, x, counted)$weightless, 7)
  classes <- tally_classes(truth = 1:3, predicted = 1:3, weights = 0:2, by = list(g = c(1, 1, 2)))
  expect_match(assess(tally_pool(classes), n)$note, "weight zero.*: 1 in")
})

test_that("`total` is the weighted count, and an expression that mixes counts says so", {
  x <- at_threshold(tally_of(c(1, 0, 0, 1), 4:1, weights = c(10, 2, 3, 30)), 3)
  result <- assess(x, total, right = (tp - fp) / total, mixed = (tp - fp) / n, rows = n_flagged / n)
  expect_close(result$estimate, c(45, 8 / 45, 2, 0.5))
  expect_identical(grepl("`total`", result$note), c(FALSE, FALSE, TRUE, FALSE))
  expect_match(threshold_best(x, maximize = (tp - fp) / n)$note, "mixes")
  expect_warning(curve_metrics(x, gain = (tp - fp) / n), "mixes")

  plain <- assess(at_threshold(tally_of(c(1, 0, 0, 1), 4:1), 3), a = tp / n, b = total / 2)
  expect_identical(plain$note, c(NA_character_, NA))
  expect_identical(is.na(plain$conf.low), c(FALSE, TRUE))
})

test_that("a standardised partial AUC under the diagonal has a note", {
  x <- tally_of(c(0, 0, 1, 1), list(reversed = 4:1, chance = rep(1, 4), right = 1:4))
  result <- assess(x, partial_auc(fpr = c(0.5, 1), standardize = TRUE), partial_auc, ci = NULL)
  expect_close(result$estimate[c(1, 3, 5)], c(-1, 0.5, 1))
  expect_identical(grepl("below chance", result$note), 1:6 == 1)
})
