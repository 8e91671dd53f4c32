compared <- rlang::exprs(
  accuracy, kappa, balanced_accuracy, top_k_accuracy(2), log_loss, auc_pairs, f1, auc,
  cost = (3 * fn + fp) / total
)

test_that("a difference is that of the two values, in every row", {
  x <- rival_tally(by = site, weights = w)
  values <- assess(x, !!!compared, average = all_averages, ci = NULL)
  gap <- \(key, first, second) values$estimate[key == first] - values$estimate[key == second]
  paired <- assess_difference(x, !!!compared, average = all_averages)
  expect_close(paired$estimate, gap(values$classifier, "new", "old"))
  expect_named(paired, c(
    "site", "classifier", "reference", "class", "average", "metric", "estimate", "conf.low",
    "conf.high", "p.value", "method", "note", "note_id", "conf.level", "metric_id"
  ))
  between <- assess_difference(x, !!!compared, between = site, .average = all_averages)
  expect_close(between$estimate, gap(values$site, "west", "east"))
  for (result in list(paired, between)) {
    expect_true(all(result$conf.low < result$estimate & result$estimate < result$conf.high))
    expect_false(anyNA(result$p.value))
  }
})

test_that("a class's row and the accuracy have the tests of two classes", {
  rows <- rival_rows()
  x <- rival_tally(rows, predicted = c(old = said_old, new = said_new))
  found <- assess_difference(x, accuracy, recall, f1, auc, average = "none")
  right <- table(rows$said_old == rows$y, rows$said_new == rows$y)
  expect_close(found$p.value[[1]], stats::binom.test(c(right[1, 2], right[2, 1]))$p.value)
  labels <- tally_labels(rows, y == "b", c(old = said_old == "b", new = said_new == "b"))
  expected <- rbind(
    assess_difference(labels, recall, f1),
    assess_difference(tally_scores(rows, y == "b", c(old = old.b, new = new.b)), auc)
  )
  expect_equal(found[found$class %in% "b", names(expected)], expected)
})

test_that("a difference has the standard error of its slopes in the clusters", {
  rows <- rival_rows(90)
  rows$unit <- rows$unit %% 12
  metrics <- rlang::exprs(accuracy, mcc, brier, f1, average_precision)
  ways <- list(list(), list(.scale = "ratio"), list(between = "site"))
  for (way in ways) {
    compare <- function(weight, ci) {
      x <- rival_tally(
        rows,
        predicted = c(old = said_old, new = said_new), weights = !!(weight * rows$w),
        cluster = unit, by = !!way$between
      )
      rlang::inject(assess_difference(x, !!!metrics, average = all_averages[-1], ci = ci, !!!way))
    }
    expected <- slow_errors(\(weight) compare(weight, NULL)$estimate, rows$unit)
    expect_close(compare(1, with_errors)$std.error, expected, 1e-6)
  }
})

test_that("the bootstrap resamples both classifiers alike, and bears the tests out", {
  x <- rival_tally(rival_rows(900))
  withr::local_seed(1)
  limits <- function(...) {
    result <- assess_difference(x, !!!compared[-c(1, 4)], average = "macro", ...)
    (result$conf.high - result$conf.low) / 2
  }
  expect_close(limits(ci = ci_bootstrap(1000)) / limits(), rep(1, 7), 0.25)
  rows <- rival_rows(900)
  rows$said_new <- replace(rows$said_old, 1:200, rows$y[1:200])
  x <- tally_classes(rows, y, c(said_old, said_new), by = site)
  for (between in list(NULL, "site")) {
    width <- function(...) {
      result <- assess_difference(x, kappa, f1, average = "macro", between = !!between, ...)
      result$conf.high - result$conf.low
    }
    expect_close(width(ci = ci_bootstrap()) / width(), rep(1, 4), 0.1)
  }
})

test_that("classifiers that are alike never disagree, even over their ties", {
  rows <- rival_rows()
  rows[c("new.a", "new.b", "new.c")] <- rows[c("old.a", "old.b", "old.c")]
  x <- rival_tally(rows)
  expect_true(any(x$pairing$sums$cases %% 1 != 0))
  expect_identical(x$pairing$places[[1]], x$pairing$places[[2]])
  result <- assess_difference(x, accuracy, f1, average = "macro")
  expect_close(result[c("estimate", "p.value")], c(0, 0, 1, 1))
  expect_true(all(result$conf.high > 0))
})

test_that("a few disagreements do not pass for a sure difference", {
  rows <- rival_rows(400)
  mended <- which(rows$said_old != rows$y & rows$y == "a")[1:4]
  rows$said_new <- replace(rows$said_old, mended, "a")
  result <- assess_difference(tally_classes(rows, y, c(said_old, said_new)), accuracy, kappa)
  expect_close(result$p.value[[1]], 0.125)
  expect_gt(result$p.value[[2]], 0.08)
})

test_that("margins, the rest and Holm's adjustment reach the averages", {
  rows <- transform(rival_rows(300), site = c("east", "north", "west"))
  tally <- \(rows) tally_classes(rows, y, said_new, by = site)
  macro <- \(x, ...) assess_difference(x, kappa, f1, average = "macro", between = site, ...)
  rest <- macro(tally(rows), .against = "rest")
  merged <- macro(tally(transform(rows, site = ifelse(site == "west", site, "rest"))))
  expect_equal(rest[rest$site == "west", names(merged)], merged)
  holm <- macro(tally(rows), .against = "rest", .adjust = "holm")
  expect_close(holm$p.value, stats::ave(rest$p.value, rest$metric, FUN = stats::p.adjust))

  x <- rival_tally()
  low <- assess_difference(x, f1, average = "macro")$conf.low
  at_limit <- assess_difference(x, f1, average = "macro", .margin = low, .alternative = "greater")
  expect_close(at_limit$p.value, 0.025, 1e-8)
})

test_that("a group with no reference is undefined, and classifiers must be paired", {
  rows <- subset(transform(rival_rows(), year = rep(1:2, each = 75)), year == 1 | site == "west")
  result <- assess_difference(rival_tally(rows, by = c(year, site)), !!!compared, between = site)
  expect_identical(is.na(result$estimate), result$year == 2)
  apart <- c(tally_classes(rows, y, said_old), tally_classes(rows, y, said_new))
  expect_refused(assess_difference(apart, kappa), "does not pair")
  expect_refused(assess_difference(tally_top_class(rival_tally()), auc), "no truth in common")
})

test_that("differences of macro averages cover, in a small study", {
  withr::local_seed(2)
  found <- study_class_gap(300, 100, 3, 2e5, c("kappa", "f1"))
  expect_true(all(found$percent >= 91 & found$width < 1.3))
})

test_that("an unseen disagreement weighs what one in the rarest class would", {
  truth <- rep(c("a", "b", "c"), c(500, 500, 4))
  said <- replace(truth, 1:100, "b")
  x <- tally_classes(truth = truth, predicted = list(old = said, new = replace(said, 1:10, "a")))
  found <- assess_difference(x, balanced_accuracy, recall, average = "macro")
  # A fifth case of "c" would be a fifteenth of either, and about three such may have gone unseen.
  expect_close(found$estimate - found$conf.low, c(3, 3) / 15, 0.02)
  expect_true(all(found$p.value > 0.5))
})
