cautions_of <- function(tally) summary(tally)$cautions$caution

test_that("one classifier's summary has the whole picture on one screen", {
  report <- summary(report_tally())
  expected <- assess(at_threshold(report_tally(), 0.5))
  expect_identical(as.data.frame(report)[1:10, ], as.data.frame(expected))
  for (text in c("Yes (109, 33%)", ">= 0.5 (assumed", "Yes 49 60 109", "84% of the time",
                 "Recall (TPR) 0.45 (0.36–0.54)", "(a tie counts half).")) {
    expect_printed(report, text)
  }
  balanced <- summary(at_threshold(report_tally(), 0.35))
  expect_lte(length(printed_lines(balanced)), 30)
  expect_identical(nrow(balanced$cautions), 0L)
  expect_false(grepl("assumed", printed_text(summary(at_threshold(report_tally())))))
  expect_error(summary(report_tally(), level = 0.9), "level", class = "hitmiss_error")
})

test_that("only probabilities get a threshold that nobody chose", {
  logits <- tally_scores(diabetes_scores, diabetes, qlogis(logistic), positive = "Yes")
  for (tally in list(logits, report_tally(direction = "lower"))) {
    expect_identical(as.data.frame(summary(tally))$metric, c("auc", "average_precision"))
    expect_printed(summary(tally), "none yet")
  }
})

test_that("cautions follow from the counts", {
  of_counts <- \(...) cautions_of(tally_counts(...))
  expect_identical(of_counts(tp = 0, fp = 0, fn = 50, tn = 950), "majority")
  expect_identical(of_counts(tp = 26, fp = 24, fn = 24, tn = 36), "near_majority")
  expect_identical(of_counts(tp = 200, fp = 5, fn = 300, tn = 495), "cautious")
  expect_identical(of_counts(tp = 495, fp = 300, fn = 5, tn = 200), "lenient")
  expect_identical(of_counts(tp = 29, fp = 0, fn = 0, tn = 30), "few_positives")
  expect_identical(of_counts(tp = 30, fp = 0, fn = 0, tn = 29), "few_negatives")
  trap <- summary(tally_counts(tp = 0, fp = 0, fn = 5, tn = 95))
  expect_printed(trap, "Accuracy (0.95) is no better than always guessing negative (0.95)")
  expect_printed(trap, "Precision: Undefined: no case is flagged.")
})

test_that("a good screening test is told that accuracy misleads, with its likelihood ratios", {
  report <- summary(tally_counts(tp = 90, fn = 10, fp = 597, tn = 19303))
  expect_identical(report$cautions$caution, "accuracy_misleads")
  expect_printed(report, "misleads at a prevalence of 0.5%")
  expect_match(report$cautions$text, "odds by 30.00 [(].*by 0.10 [(]")
  useless <- tally_counts(tp = 3, fn = 97, fp = 597, tn = 19303)
  expect_identical(cautions_of(useless), "majority")
})

test_that("cautions follow from the scores", {
  withr::local_seed(1)
  logit <- stats::rnorm(5000, sd = 1.5)
  y <- stats::rbinom(5000, 1, stats::plogis(logit))
  of_logits <- \(logit) cautions_of(tally_scores(truth = y, score = stats::plogis(logit)))
  expect_identical(of_logits(logit), character())
  expect_identical(of_logits(2 * logit), "too_extreme")
  expect_identical(of_logits(logit / 2), "too_timid")
  expect_identical(of_logits(logit + 0.5), "shifted")
  expect_identical(of_logits(-logit), c("majority", "reversed"))
  expect_true("certain" %in% cautions_of(tally_scores(certain_tree(), diabetes == "Yes", tree)))
  rare <- at_prevalence(report_tally(), 0.01)
  expect_identical(cautions_of(rare), c("accuracy_misleads", "false_alarms"))
})

test_that("few cases are counted as cases, for the right group and classifier", {
  rows <- data.frame(y = c(0, 1, 0, 1), g = c("a", "a", "b", "b"), k = c(50, 50, 50, 7), w = 100)
  tally <- tally_scores(rows, y, c(p = y * 2, q = y * 3), by = g, counts = k, weights = w)
  cautions <- summary(at_threshold(tally, c(1, 1.5)))$cautions
  few <- cautions[cautions$caution == "few_positives", ]
  expect_identical(few$g, rep("b", 4))
  expect_match(few$text, "(7)", fixed = TRUE)
})

test_that("the AUC is read plainly", {
  of_scores <- \(y, s) summary(tally_scores(truth = y, score = s))
  expect_printed(of_scores(c(0, 0, 1, 1), 1:4), "a perfect ranking")
  expect_printed(of_scores(c(1, 0, 0, 1), 1:4), "the same as a coin")
  expect_printed(of_scores(c(0, 1, 0, 1), 1:4), "75% of the time (a tie counts half): these cases")
  expect_printed(summary(report_tally(direction = "lower")), "worse than a coin")
  expect_printed(of_scores(c(0, 0), 1:2), "there are no positives")
})

test_that("many groups stay short, and lose no number", {
  withr::local_seed(1)
  rows <- data.frame(y = 0:1, s = stats::runif(4000), g = rep(1:200, each = 20))
  report <- summary(tally_scores(rows, y, s, by = g))
  expect_lte(length(printed_lines(report)), 56)
  expect_printed(report, "10 of 200 rows")
  expect_identical(nrow(as.data.frame(report)), 2600L)
  expect_identical(sum(report$cautions$caution == "few_positives"), 200L)
})

test_that("a Chinese summary has Chinese notes, fits the console and keeps its keys", {
  tally <- at_threshold(report_tally(), 2)
  report <- summary(tally, lang = "zh-TW")
  expect_printed(report, "精確率：無定義")
  expect_lte(max(nchar(printed_lines(report), "width")), 80)
  expect_identical(report$metrics[1:6], summary(tally)$metrics[1:6])
  expect_null(getOption("hitmiss.lang"))
})

test_that("many classes get their weakest class and commonest confusions", {
  rows <- data.frame(
    y = c("a", "a", "b", "b", "c", "c"), p = c("a", "b", "b", "a", "c", "b"),
    k = c(90, 10, 60, 20, 5, 15)
  )
  tally <- tally_classes(rows, y, p, counts = k)
  report <- summary(tally)
  expect_printed(report, "Weakest class: c, with 25%")
  expect_printed(report, "b taken for a (20); c taken for b (15); a taken for b (10).")
  expect_printed(report, "c 0 15 5 20")
  expect_identical(report$cautions$caution, "few_cases")
  expect_printed(summary(tally, lang = "zh-TW"), "最弱的類別：c")

  y <- rep(1:50, 4)
  many <- summary(tally_classes(truth = y, predicted = replace(y, y == 37, 2)))
  expect_printed(many, "Weakest class: 37")
  expect_printed(many, "37 NA 0.00")
  expect_lte(length(printed_lines(many)), 45)
  grouped <- tally_classes(truth = y, predicted = replace(y, 200, 2), by = list(g = gl(4, 50)))
  expect_printed(summary(grouped), "g = 4: Weakest class: 50")
})

test_that("an assumed population's values are exact, so nothing about them is unclear", {
  scored <- summary(tally_assumed(prevalence = 0.3, auc = 0.8))
  expect_printed(scored, "(a tie counts half).")
  test <- summary(tally_assumed(prevalence = 0.3, recall = 0.9, specificity = 0.9))
  expect_identical(c(scored$cautions$caution, test$cautions$caution), "cautious")
})

test_that("a small score is written out", {
  expect_printed(tally_scores(data.frame(y = 0:1, p = c(3e-5, 0.2)), y, p), "0.00003 to 0.2")
})

test_that("guessing's accuracy is shown closely enough to match the prevalence", {
  screen <- summary(tally_counts(tp = 90, fn = 10, fp = 597, tn = 19303))
  expect_printed(screen, "has an accuracy of 0.995.")
})

test_that("a score that seems to be something else is named, and the model is not blamed", {
  withr::local_seed(1)
  logit <- stats::rnorm(1000, -0.5, 1.8)
  risk <- stats::plogis(logit)
  y <- stats::rbinom(1000, 1, risk)
  cautions <- function(score, threshold = 0.5, ...) {
    found <- summary(at_threshold(tally_scores(truth = y, score = score, ...), threshold))$cautions
    expect_false(any(c("cautious", "lenient") %in% found$caution))
    rlang::set_names(found$text, found$caution)
  }
  expect_match(cautions(logit)[["log_odds"]], "a probability of 0.62")
  expect_match(cautions(logit, 0.2)[["log_odds"]], "a probability of 0.55")
  expect_match(cautions(100 * risk)[["percentages"]], "cut at 50")
  expect_match(cautions(risk, 50)[["off_scale"]], "outside the scores")
  expect_match(cautions(pmax(risk, 1 - risk))[["winning_class"]], "whichever class was predicted")
  expect_match(cautions(1 - risk)[["reversed"]], "probability of 0, and not of 1")
  expect_match(cautions(risk, direction = "lower")[["reversed"]], 'direction = "higher"')
  points <- cautions(600 - 40 * logit)
  expect_match(points[["reversed"]], 'direction = "lower"')
  expect_match(points[["off_scale"]], "threshold of 0.5")

  expect_length(c(cautions(logit, 0), cautions(100 * risk, 50), cautions(risk)), 0)
  both <- summary(at_threshold(tally_of(y, list(risk = risk, logit = logit)), 0.5), lang = "zh-TW")
  expect_identical(both$cautions$classifier, "logit")
  expect_match(both$cautions$text, "\\p{Han}", perl = TRUE)
})

test_that("scores that are rightly never under 0.5 are no slip", {
  withr::local_seed(1)
  risk <- stats::runif(1000, 0.6, 1)
  common <- tally_scores(truth = stats::rbinom(1000, 1, risk), score = risk)
  expect_false("winning_class" %in% cautions_of(common))
  risk <- stats::runif(1000)
  classes <- tally_classes(truth = rep(c("a", "b"), 500), probs = cbind(a = risk, b = 1 - risk))
  expect_false("winning_class" %in% cautions_of(tally_top_class(classes)))
})

test_that("ranked classifiers of many classes get the remarks on the winner", {
  y <- rep(c("a", "b", "c"), each = 20)
  models <- lapply(c(p = 9, q = 2, r = 15, s = 6), \(wrong) replace(y, seq_len(wrong), "b"))
  report <- summary(tally_classes(data.frame(y, models), y, p:s))
  expect_printed(report, "q: Weakest class: a, with 90%")
})

test_that("classifiers that stand side by side get the same decimals", {
  counts <- data.frame(y = c(1, 1, 0, 0), a = c(1, 0, 1, 0), b = c(1, 1, 1, 0), n = 1)
  counts$n <- c(999, 1, 300, 700)
  lines <- capture.output(summary(tally_labels(counts, y, c(a, b), counts = n)))
  expect_match(grep("^Recall", lines, value = TRUE), "0[.]9990 .* 1[.]0000 ")
})
