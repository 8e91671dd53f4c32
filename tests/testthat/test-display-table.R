test_that("a cell holds an estimate and its interval", {
  result <- assess(at_threshold(report_tally(c("logistic", "tree"))), tpr, tp, auc)
  table <- format_metrics(result)
  expect_named(table, c("classifier", "threshold", "tpr", "tp", "auc"))
  wilson <- stats::prop.test(49, 109, correct = FALSE)$conf.int
  expect_identical(table$tpr[[1]], sprintf("%.2f (%.2f–%.2f)", 49 / 109, wilson[[1]], wilson[[2]]))
  expect_identical(table$tp, c("49", "51"))
  expect_printed(table, "Classifier Threshold TPR True positives AUC logistic 0.5 0.45")
  bare <- format_metrics(assess(report_tally(), auc, ci = NULL), digits = 4)
  expect_identical(bare$auc, "0.8356")
  chinese <- format_metrics(result, lang = "zh-TW")
  expect_named(chinese, names(table))
  expect_printed(dplyr::filter(chinese, classifier == "tree"), "分類器 閾值 真陽性率")
})

test_that("differences show p-values, and means over folds their spread", {
  difference <- assess_difference(report_tally(c("logistic", "tree")), auc)
  expect_identical(format_metrics(difference)$auc, "-0.10 (-0.14 to -0.05), p < 0.001")
  rows <- data.frame(y = c(0, 1), s = c(1, 2, 1, 1), fold = c(1, 1, 2, 2))
  means <- tally_scores(rows, y, s, by = fold) |> assess(auc, ci = NULL) |> average_over(fold)
  table <- format_metrics(means)
  expect_identical(table$auc, "0.75 (SD 0.35)")
  expect_equal(table$folds, 2)
  own_thresholds <- dplyr::mutate(means, threshold = NA_real_, .after = classifier)
  expect_printed(format_metrics(own_thresholds), "Classifier Folds AUC s 2 0.75")
})

test_that("notes, classes and clashing names are all kept", {
  none <- tally_counts(tp = 0, fp = 0, fn = 5, tn = 95)
  table <- format_metrics(assess(none, precision, recall))
  expect_identical(table$precision, "NA")
  expect_printed(table, "counts. Precision: Undefined: no case is flagged.")
  restated <- format_metrics(assess(at_prevalence(none, 0.2), prevalence))
  expect_identical(as.list(restated[2:3]), list(prevalence = 0.2, prevalence.1 = "0.20"),
                   ignore_attr = c("hitmiss_cells", "lang", "label"))
  classes <- tally_classes(truth = c("a", "a", "b", "c"), predicted = c("a", "a", "b", "b"))
  table <- format_metrics(assess(classes, accuracy, f1, ci = NULL))
  expect_identical(table$accuracy, c("0.75", "", "", "", ""))
  expect_identical(table$f1, c("", "1.00", "0.67", "0.00", "0.56"))
  expect_printed(table, "predicted c 0.00 predicted Macro 0.56")
})

test_that("a wide table fits the console, and a long one is cut short", {
  table <- format_metrics(assess(at_threshold(report_tally(), 1:40 / 50)))
  expect_lte(max(nchar(printed_lines(table), "width")), 80)
  expect_printed(table, "And 10 more")
  expect_printed(table, table$gmean[[40]], n = Inf)
  expect_printed(table[0, ], "Classifier Threshold")
})

test_that("format_metrics() refuses what it cannot lay out", {
  result <- assess(report_tally(c("logistic", "tree")), auc)
  refuses <- \(call, text) expect_error(call, text, class = "hitmiss_error")
  refuses(format_metrics(report_tally()), "assess")
  refuses(format_metrics(result[-1]), "several values")
  refuses(format_metrics(result[names(result) != "conf.high"]), "conf.high")
  refuses(format_metrics(result, digits = -1), "digits")
  refuses(format_metrics(result, digit = 3), "digits")
})

test_that("a rate's counts are those of its cells, however the cases are weighed", {
  counts_of <- function(x, ...) {
    result <- assess(x, ..., .counts = TRUE)
    paste0(result$numerator, "/", result$denominator)
  }
  decided <- at_threshold(report_tally(), c(0.5, 2))
  expect_identical(
    counts_of(decided, tpr, ppv, flag_rate, f1),
    c("49/109", "49/68", "68/332", "NA/NA", "0/109", "0/0", "0/332", "NA/NA")
  )
  rows <- data.frame(y = c(1, 1, 0, 0), s = c(4, 1, 3, 2), w = c(2, 3, 5, 7), cost = 10 * 1:4)
  x <- at_threshold(tally_scores(rows, y, s, weights = w, amounts = cost), 3)
  expect_identical(counts_of(x, recall, recall(cost), prevalence), c("2/5", "20/80", "5/17"))
  classes <- tally_classes(truth = c(1, 1, 1, 2, 2, 3), predicted = c(1, 1, 2, 2, 2, 2))
  expect_identical(
    counts_of(classes, accuracy, precision, average = c("none", "macro", "micro")),
    c("4/6", "2/2", "2/4", "0/0", "NA/NA", "4/6")
  )
  counted <- assess(decided, recall, .counts = TRUE)
  expect_identical(counted[-(4:5)], assess(decided, recall))
  expect_identical(format_metrics(counted)$recall[[1]], "49/109 = 0.45 (0.36–0.54)")
  expect_named(format_metrics(counted), c("classifier", "threshold", "recall"))
})

test_that("shares can be percentages, and their differences points", {
  decided <- at_threshold(report_tally(c("logistic", "tree")))
  result <- assess(decided, recall, auc, found = tp / positives)
  table <- format_metrics(result, percent = TRUE)
  expect_identical(
    c(table$recall[[1]], table$auc[[1]], table$found[[1]]),
    c("45.0% (35.9–54.3)", "0.84 (0.79–0.88)", "0.45 (0.36–0.54)")
  )
  expect_identical(format_metrics(result, percent = "found", digits = 0)$found[[1]], "45% (36–54)")
  expect_match(
    format_metrics(assess_difference(decided, recall), percent = TRUE)$recall, "^1.8 pp"
  )
  nearly <- assess(tally_counts(tp = 1, fp = 1, fn = 1, tn = 99999), specificity, ci = NULL)
  expect_identical(format_metrics(nearly, percent = TRUE)$specificity, "99.999%")
  expect_warning(format_metrics(assess(decided, auc), percent = TRUE), "changes nothing")
  expect_error(format_metrics(result, percent = "aux"), "aux", class = "hitmiss_error")
})

test_that("the long layout has a row per metric, and a column per classifier as named", {
  x <- tally_scores(certain_tree(), diabetes, c(auc = logistic, tree), positive = "Yes")
  result <- assess(x, auc, calibration_slope)
  long <- format_metrics(result, layout = "long")
  expect_identical(long$metric, c("AUC", "Calibration slope"))
  expect_identical(long$auc, unlist(format_metrics(result)[1, 2:3], use.names = FALSE))
  expect_printed(long, "Metric auc tree AUC 0.84")
  expect_printed(long, "Calibration slope. tree: Undefined")
})

test_that("a table states its level, also after binding and saving", {
  x <- report_tally()
  usual <- assess(x, auc, brier)
  other <- assess(x, auc, brier, ci = ci_analytic(0.9))
  expect_printed(format_metrics(usual), "In brackets: 95% confidence")
  expect_match(printed_text(format_metrics(other)), "In brackets: 90% confidence intervals.$")
  expect_printed(format_metrics(other, lang = "zh-TW"), "括號內為 90% 信賴區間")
  expect_no_match(printed_text(format_metrics(assess(x, auc, ci = NULL))), "confidence")
  table <- format_metrics(through_csv(dplyr::bind_rows(a = usual, b = other, .id = "set")))
  expect_printed(table, "In brackets: confidence intervals.")
  expect_printed(table, "set = a, logistic. AUC, Brier score: The confidence level is 95%.")
  expect_printed(table, "set = b, logistic. AUC, Brier score: The confidence level is 90%.")
  expect_printed(format_metrics(rbind(usual[1, ], other[2, ])), "level is 90%")
  bound <- dplyr::bind_rows(a = format_metrics(usual), b = format_metrics(other), .id = "set")
  expect_match(printed_text(bound), "In brackets: confidence intervals.$")
})

test_that("labels reach other packages' tables, and code keeps the names", {
  result <- assess(at_threshold(report_tally()), recall, tp, ci = ci_analytic(0.9))
  table <- format_metrics(result, terms = "clinical")
  labels <- c("Model", "Threshold", "Sensitivity (90% CI)", "True positives")
  header <- knitr::kable(table, col.names = labels(table))[[1]]
  expect_identical(trimws(strsplit(header, "|", fixed = TRUE)[[1]][-1]), labels)
  expect_identical(unname(vapply(dplyr::filter(table, tp != ""), attr, "", "label")), labels)
  expect_named(as.data.frame(table), names(table))
  expect_identical(table$tp, "49")
})

test_that("bands and swap sets take percentages and terms, and no interval has zero width", {
  rows <- data.frame(
    y = c(1, 0, 1, 0), old = c(1, 1, 0, 0), new = c(1, 1, 0, 0), k = c(4e4, 96e4, 2, 8)
  )
  test <- tally_scores(rows, y, c(old, new), counts = k)
  swaps <- format_metrics(swap_set(at_threshold(test, 0.5)))
  expect_identical(swaps$observed[[1]], "0.0400 (0.0396–0.0404)")
  bands <- format_metrics(score_bands(test, breaks = 0.5), percent = TRUE, terms = "credit")
  expect_identical(bands$observed[[1]], "4.00% (3.96–4.04)")
  expect_printed(bands, "Bad rate (95% interval)")
  bare <- score_bands(test, breaks = 0.5)[c("classifier", "band", "n", "observed")]
  expect_printed(format_metrics(bare), "Share of positives")
  small <- score_bands(tally_scores(truth = 0:1, score = c(3e-5, 0.2)), breaks = 0.1)
  expect_identical(format_metrics(small)$scores, c("0.2000", "0.00003"))
})

test_that("a note that a long table's whole row shares does not name each classifier", {
  result <- assess(report_tally(c("logistic", "tree")), auc, ndcg)
  expect_match(format_metrics(result, layout = "long")$note[[2]], "^No interval")
})

test_that("money has no cents, and an amount's metric has a label", {
  loans <- tally_scores(
    diabetes_scores, diabetes, logistic, positive = "Yes", amounts = c(loss = 1000 * tree)
  )
  result <- assess(at_threshold(loans, 0.5), v = tp(loss) - fp(loss), recall(loss), fbeta(2))
  table <- format_metrics(result)
  expect_match(table$v, "^[0-9,]+( [(][0-9,]+–[0-9,]+[)])?$")
  expect_printed(table, "Recall (loss) fbeta(2)", width = 200)
})

test_that("a long table gives each classifier's own threshold a row", {
  test <- report_tally(c("logistic", "tree"))
  rule <- threshold_best(test, maximize = youden)
  result <- assess(at_threshold(test, rule), recall, precision)
  table <- format_metrics(result, layout = "long")
  expect_identical(table$metric, c("Threshold", "Recall", "Precision"))
  expect_equal(as.double(c(table$logistic[[1]], table$tree[[1]])), rule$threshold, tolerance = 1e-6)
  expect_identical(table$tree[[2]], format_metrics(result)$recall[[2]])
})

test_that("a model's own rows show as calibrated, without the fit's last digits", {
  fitted <- tally_scores(wilms_scores[wilms_scores$study == 3, ], relapse, logistic)
  table <- format_metrics(assess(fitted, oe_ratio, calibration_intercept))
  expect_identical(table$oe_ratio, "1.00 (0.90–1.10)")
  expect_identical(table$calibration_intercept, "0.00 (-0.14 to 0.13)")
})

test_that("the aim of a study's size has a label", {
  size <- cases_needed(report_tally(), auc, width = 0.05)
  expect_printed(format_metrics(size, lang = "zh-TW"), "區間寬度")
})

test_that("comparisons, means and tuned thresholds state a level that is not the usual one", {
  rows <- transform(diabetes_scores, fold = 1:4)
  folds <- tally_scores(rows, diabetes, tree, positive = "Yes", by = fold)
  classes <- tally_classes(truth = rep(1:3, 8), predicted = list(a = rep(1:3, 8), b = rep(1:2, 12)))
  results <- list(
    assess_difference(diabetes_tally(), auc, ci = ci_analytic(0.8)),
    assess_difference(classes, accuracy, ci = ci_analytic(0.8)),
    assess(average_over(folds, fold, method = "t"), brier, ci = ci_analytic(0.8)),
    withr::with_seed(1, assess_threshold(diabetes_tally(), maximize = youden, level = 0.8))
  )
  for (result in results) expect_printed(format_metrics(result), "80% confidence")
})

test_that("every result names an ordered score's thresholds by their labels", {
  grades <- c("low", "mid", "top")
  grade <- \(p) cut(p, c(0, 0.2, 0.6, 1), grades, ordered_result = TRUE, include.lowest = TRUE)
  rows <- transform(diabetes_scores, a = grade(logistic), b = grade(tree), fold = 1:2)
  tally <- \(...) tally_scores(rows, diabetes, c(a, b), positive = "Yes", ...)
  results <- list(
    swap_set(at_threshold(tally(), "mid")),
    average_over(assess(at_threshold(tally(by = fold), "mid"), recall), fold),
    withr::with_seed(1, assess_threshold(tally(), maximize = youden))
  )
  for (result in results) expect_printed(format_metrics(result), "mid")
  built <- ggplot2::ggplot_build(autoplot(curve_metrics(tally())))
  expect_equal(built$layout$panel_params[[1]]$x$get_labels(), grades)
})

test_that("a metric with a key's name does not name a row", {
  x <- tally_counts(tp = 0, fp = 0, fn = 0, tn = 9, classifier = "m")
  expect_printed(format_metrics(assess(x, prevalence, recall)), "* m. Recall: Undefined")
})

test_that("a part of a wrapped table has only the rows that have cells in it", {
  x <- tally_classes(truth = rep(1:3, 9), predicted = c(2, rep(1:3, 9)[-1]))
  lines <- printed_lines(format_metrics(assess(x, accuracy, recall, precision, f1)), width = 60)
  expect_gt(sum(startsWith(lines, "Classifier")), 1)
  expect_length(grep("Overall", lines), 1)
})
