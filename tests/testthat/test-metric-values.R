test_that("the slow versions cover the whole catalog", {
  rows <- oracle_groups(draw_rows(1), tally_settings()[[1]])[[1]]
  known <- c(
    oracle_counts(rows, 1), oracle_ranking(rows), oracle_probability(rows),
    oracle_calibration(rows), oracle_distances(transform(draw_rows(1), weight = 1, cases = 1))
  )
  expect_equal(setdiff(catalog_calls(), names(known)), character())
})

test_that("count metrics equal their formulas at every kind of threshold", {
  for (setting in tally_settings(c("higher", "lower"))) {
    rows <- draw_rows(setting$seed)
    x <- tally_setting(rows, setting)
    thresholds <- c(0.37, rows$s[1:2], -Inf, 2)
    sign <- if (setting$direction == "lower") -1 else 1
    for (strict in c(FALSE, TRUE)) {
      reaches <- if (strict) `>` else `>=`
      expected <- lapply(oracle_groups(rows, setting), function(group) {
        lapply(thresholds, \(cut) oracle_counts(group, reaches(group$rank, sign * cut)))
      })
      decided <- at_threshold(x, thresholds, strict = strict)
      expect_close(estimates_of(decided, all_of(names(expected[[1]][[1]]))), expected)
    }
  }
})

test_that("predicted labels give the same count metrics", {
  for (setting in tally_settings(prevalences = NA)) {
    rows <- transform(draw_rows(setting$seed), g = 1)
    x <- tally_labels(
      truth = rows$y, predicted = as.numeric(rows$s > 0.4),
      weights = if (setting$weighted) rows$w, counts = if (setting$counted) rows$k
    )
    expected <- oracle_counts(oracle_groups(rows, setting)[[1]], rows$s > 0.4)
    expect_close(estimates_of(x, all_of(names(expected))), expected)
  }
})

expect_like_oracle <- function(oracle, settings, size = 60, tolerance = 1e-12) {
  for (setting in settings) {
    rows <- draw_rows(setting$seed, size)
    expected <- lapply(oracle_groups(rows, setting), oracle)
    found <- estimates_of(tally_setting(rows, setting), !!!names(expected[[1]]))
    expect_close(found, expected, tolerance)
  }
}

test_that("ranking metrics equal their definitions", {
  expect_like_oracle(oracle_ranking, tally_settings(c("higher", "lower")))
})

test_that("probability metrics equal their definitions", {
  expect_like_oracle(oracle_probability, tally_settings(), size = 111)
})

test_that("the calibration intercept and slope agree with glm()", {
  expect_like_oracle(oracle_calibration, tally_settings(), size = 150, tolerance = 1e-9)
})

test_that("distances from the spline agree with glm()", {
  settings <- Filter(\(setting) !setting$weighted, tally_settings(prevalences = NA))
  expect_like_oracle(oracle_distances, settings, size = 300, tolerance = 1e-8)
})

test_that("calibration fits converge for scores that are far off", {
  rows <- transform(draw_rows(3, 200), weight = 1)
  usual <- oracle_calibration(rows)
  shifted <- tally_of(rows$y, plogis(qlogis(rows$s) - 25))
  expect_close(estimates_of(shifted, all_of(names(usual))), usual + c(25, 0), 1e-8)
  for (scale in c(1e-4, -1, 7)) {
    slope <- metric_value(rows$y, plogis(qlogis(rows$s) * scale), "calibration_slope")
    expect_close(slope, usual[[2]] / scale, 1e-6)
  }
})

test_that("AUC and partial AUC agree with pROC", {
  skip_if_not_installed("pROC")
  for (seed in 1:4) {
    rows <- draw_rows(seed, 150)
    roc <- pROC::roc(rows$y, rows$s, levels = 0:1, direction = "<")
    x <- tally_of(rows$y, rows$s)
    expect_close(estimates_of(x, auc), as.numeric(pROC::auc(roc)))
    for (correct in c(FALSE, TRUE)) {
      expected <- sapply(c("specificity", "sensitivity"), function(focus) {
        pROC::auc(
          roc,
          partial.auc = c(0.95, 0.6), partial.auc.focus = focus, partial.auc.correct = correct
        )
      })
      expect_close(estimates_of(
        x, partial_auc(fpr = c(0.05, 0.4), standardize = correct),
        partial_auc(tpr = c(0.6, 0.95), standardize = correct)
      ), expected)
    }
  }
})

test_that("an alias is its metric, under the name that was written", {
  aliases <- c(
    acr = "accuracy", tpr = "recall", sensitivity = "recall", tnr = "specificity",
    ppv = "precision", gm = "gmean", roc_auc = "auc"
  )
  x <- at_threshold(tally_of(draw_rows(1)$y, draw_rows(1)$s))
  expected <- stats::setNames(estimates_of(x, all_of(unname(aliases))), names(aliases))
  expect_identical(estimates_of(x, all_of(names(aliases))), expected)
})

test_that("the catalog says rightly which metrics the class ratio moves", {
  rows <- draw_rows(2, 200)
  values <- function(positives, negatives) {
    copies <- rows[rep(seq_len(nrow(rows)), ifelse(rows$y == 1, positives, negatives)), ]
    estimates_of(at_threshold(tally_of(copies$y, copies$s)), all_of(catalog_calls()))
  }
  moved <- abs(values(1, 7) - values(1, 1)) + abs(values(3, 1) - values(1, 1)) > 1e-12
  names(moved) <- sub("[(].*", "", names(moved))
  catalog <- metric_catalog()
  listed <- catalog$metric[catalog$prevalence_free & catalog$metric %in% names(moved)]
  expect_setequal(names(which(!moved)), listed)
})

test_that("the catalog's better direction favours the better classifier", {
  rows <- draw_rows(2, 400)
  values <- \(s) estimates_of(at_threshold(tally_of(rows$y, s)), all_of(catalog_calls()))
  gain <- sign(values((rows$s + 2 * rows$y) / 3) - values(rows$s2))
  catalog <- metric_catalog()
  better <- catalog$better[match(sub("[(].*", "", names(gain)), catalog$metric)]
  judged <- !is.na(better) & !names(gain) %in% c("ece", "miscalibration", spline_metrics)
  expect_close(gain[judged], ifelse(better == "higher", 1, -1)[judged])
})

test_that("0/0 is NA with a reason, and a positive number over zero is Inf", {
  for (y in list(c(0, 0), c(1, 1), c(0, 1))) {
    for (prevalence in list(identity, \(x) at_prevalence(x, 0.1))) {
      x <- prevalence(at_threshold(tally_of(y, c(0.2, 0.7)), c(0, 0.5, 1)))
      result <- expect_silent(assess(x, all_of(catalog_calls())))
      undefined <- result[is.na(result$estimate), ]
      expect_false(any(is.nan(result$estimate)))
      expect_match(undefined$note, "^Undefined: ")
      expect_equal(grep("expression", undefined$note, value = TRUE), character())
    }
  }
  perfect <- tally_counts(tp = 3, fp = 0, fn = 0, tn = 4)
  expect_identical(estimate_of(perfect, lr_positive, odds_ratio, lr_negative), c(Inf, Inf, 0))
})

test_that("with one class, only the metrics that need both are undefined", {
  ranking <- catalog_calls("scores")
  expect_true(all(is.na(estimates_of(tally_of(c(0, 0), 1:2), all_of(ranking)))))
  found <- estimates_of(tally_of(c(1, 1), 1:2), all_of(ranking))
  expect_equal(found[!is.na(found)], c(average_precision = 1, pr_auc = 1, precision_at = 1))
})

test_that("log loss is not clipped", {
  wrong <- assess(tally_of(c(1, 0), c(0, 0.5)), log_loss)
  expect_identical(wrong$estimate, Inf)
  expect_match(wrong$note, "exactly 0 or 1")
  expect_identical(metric_value(c(1, 0), c(1, 0), "log_loss"), 0)
  expect_close(metric_value(1, 1e-300, "log_loss"), 300 * log(10))
})

test_that("a fit that has no answer says why", {
  note_of <- \(y, s, ...) assess(tally_of(y, s, ...), calibration_slope)$note
  expect_match(note_of(c(0, 0, 1, 1), 1:4 / 5), "separate")
  expect_match(note_of(c(0, 1), c(0.3, 0.3)), "same score")
  expect_match(note_of(c(1, 0, 0, 1), 0:3 / 4), "exactly 0 or 1")
})

test_that("a 0 or 1 made by rounding leaves the logarithms undefined", {
  x <- tally_of(c(0, 1, 0, 1), c(0.004, 0.3, 0.6, 0.8), digits = 2)
  result <- assess(x, log_loss, calibration_intercept, calibration_slope, brier)
  expect_equal(is.na(result$estimate), c(TRUE, TRUE, TRUE, FALSE))
  expect_match(result$note[1:3], "digits")
})

test_that("right scores of exactly 0 or 1 leave the calibration of the others", {
  y <- c(0, 0, 1, 0, 1, 0, 1, 1)
  s <- c(0, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 1)
  fit_of <- function(y, s, ...) {
    assess(tally_of(y, s, ...), calibration_intercept, calibration_slope, ci = with_errors)
  }
  expect_close(fit_of(y, s)$estimate, c(0, 0.716020), 1e-6)

  w <- c(5, 1, 2, 1, 3, 1, 1, 9)
  logit <- qlogis(s[2:7])
  by_glm <- \(formula) coef(glm(formula, binomial, weights = w[2:7]))
  expected <- c(by_glm(y[2:7] ~ offset(logit)), by_glm(y[2:7] ~ logit)[[2]])
  expect_close(fit_of(y, s, weights = w)$estimate, expected, 1e-6)

  # Both the fit and its standard error are the limit of scores that approach certainty.
  nearly <- c(1e-300, s[2:7], 1 - 1e-16)
  for (weights in list(NULL, w)) {
    columns <- c("estimate", "std.error")
    found <- fit_of(y, s, weights = weights)[columns]
    expect_close(found, fit_of(y, nearly, weights = weights)[columns], 1e-5)
  }
  expect_identical(fit_of(c(0, 1 - y[2:7], 1), s)$estimate[[2]], 0)
  expect_identical(fit_of(c(0, 1, 0, 1), c(0, 0.2, 0.8, 1))$estimate[[2]], 0)
  expect_match(fit_of(0:1, 0:1)$note, "separate")
  expect_match(fit_of(c(y, 0), c(s, 1))$note, "exactly 0 or 1 is wrong")
})

test_that("metric_value() refuses what assess() does", {
  y <- c(0, 0, 1, 1)
  p <- c(0.1, 0.6, 0.4, 0.9)
  expect_refused(metric_value(y, p, "net_benefit", threshold = 0.8, direction = "lower"), "rate")
  expect_refused(metric_value(y, p, "ndcg", weights = 1:4), "weights")
  expect_refused(metric_value(y, p, "hamming_loss", threshold = 0.5), "tally_multilabel")
})

test_that("a perfect ranking has a weighted AUC of exactly 1", {
  y <- rep(0:1, c(4000, 1000))
  for (weights in list(rep(0.1, 5000), sqrt(1:5000))) {
    expect_identical(metric_value(y, seq_along(y), weights = weights), 1)
  }
})
