test_that("a cell holds an estimate and its interval", {
  result <- assess(at_threshold(pima_report_tally(c("logistic", "tree"))), tpr, tp, auc)
  table <- format_metrics(result)
  expect_named(table, c("classifier", "threshold", "tpr", "tp", "auc"))
  wilson <- stats::prop.test(66, 109, correct = FALSE)$conf.int
  expect_identical(table$tpr[[1]], sprintf("%.2f (%.2f–%.2f)", 66 / 109, wilson[[1]], wilson[[2]]))
  expect_identical(table$tp, c("66", "61"))
  expect_printed(table, "Classifier Threshold TPR True positives AUC logistic 0.5 0.61")
  bare <- format_metrics(assess(pima_report_tally(), auc, ci = NULL), digits = 4)
  expect_identical(bare$auc, "0.8659")
  chinese <- format_metrics(result, lang = "zh-TW")
  expect_named(chinese, names(table))
  expect_printed(dplyr::filter(chinese, classifier == "tree"), "分類器 閾值 真陽性率")
})

test_that("differences show p-values, and means over folds their spread", {
  difference <- assess_difference(pima_report_tally(c("logistic", "tree")), auc)
  expect_identical(format_metrics(difference)$auc, "-0.09 (-0.13 to -0.05), p < 0.001")
  rows <- data.frame(y = c(0, 1), s = c(1, 2, 1, 1), fold = c(1, 1, 2, 2))
  means <- tally_scores(rows, y, s, by = fold) |> assess(auc, ci = NULL) |> average_over(fold)
  table <- format_metrics(means)
  expect_identical(table$auc, "0.75 (SD 0.35)")
  expect_equal(table$folds, 2)
  own_thresholds <- dplyr::mutate(means, threshold = NA_real_, .after = classifier)
  expect_printed(format_metrics(own_thresholds), "Threshold Folds AUC s 2 0.75")
})

test_that("notes, classes and clashing names are all kept", {
  none <- tally_counts(tp = 0, fp = 0, fn = 5, tn = 95)
  table <- format_metrics(assess(none, precision, recall))
  expect_identical(table$precision, "NA")
  expect_printed(table, "counts. Precision: Undefined: no case is flagged.")
  restated <- format_metrics(assess(at_prevalence(none, 0.2), prevalence))
  expect_identical(as.list(restated[2:3]), list(prevalence = 0.2, prevalence.1 = "0.20"),
                   ignore_attr = "lang")
  classes <- tally_classes(truth = c("a", "a", "b", "c"), predicted = c("a", "a", "b", "b"))
  table <- format_metrics(assess(classes, accuracy, f1, ci = NULL))
  expect_identical(table$accuracy, c("0.75", "", "", "", ""))
  expect_identical(table$f1, c("", "1.00", "0.67", "0.00", "0.56"))
  expect_printed(table, "predicted c 0.00 predicted Macro 0.56")
})

test_that("a wide table fits the console, and a long one is cut short", {
  table <- format_metrics(assess(at_threshold(pima_report_tally(), 1:40 / 50)))
  expect_lte(max(nchar(printed_lines(table), "width")), 80)
  expect_printed(table, "And 10 more")
  expect_printed(table, table$gmean[[40]], n = Inf)
  expect_printed(table[0, ], "Classifier Threshold")
})

test_that("format_metrics() refuses what it cannot lay out", {
  result <- assess(pima_report_tally(c("logistic", "tree")), auc)
  refuses <- \(call, text) expect_error(call, text, class = "hitmiss_error")
  refuses(format_metrics(pima_report_tally()), "assess")
  refuses(format_metrics(result[-1]), "several values")
  refuses(format_metrics(result[names(result) != "conf.high"]), "conf.high")
  refuses(format_metrics(result, digits = -1), "digits")
  refuses(format_metrics(result, digit = 3), "digits")
})
