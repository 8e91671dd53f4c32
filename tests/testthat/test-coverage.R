# With 400 samples a figure's standard error is about 1.1 points, so the limits are wider than those
# of the full study.

test_that("intervals cover the true values, and tests keep their level", {
  set.seed(10)
  data <- draw_samples(400, 200, 0.3)
  metrics <- c(
    "recall", "precision", "f1", "mcc", "cost", "lr_positive", "auc", "average_precision", "ks",
    "partial_auc", "recall_at", "specificity_at", "precision_at", "brier", "calibration_slope"
  )
  covered <- rbind(
    study_coverage(data, 0.3, metrics), study_coverage(data, 0.3, metrics, weighted = TRUE),
    study_restated(data, 0.3, c("precision", "f1")), study_top(data, 0.3, "precision"),
    study_coverage(data, 0.3, c("f1", "auc"), ci_bootstrap(300)), study_classes(400, 200, 3)
  )
  expect_gt(min(covered$percent), 90)
  expect_lt(max(covered$percent), 99.5)

  metrics <- c("auc", "recall", "f1", "average_precision", "brier")
  alarms <- rbind(
    study_paired(data, 0.3, metrics), study_paired(data, 0.3, metrics, weighted = TRUE),
    study_between(data, draw_samples(400, 200, 0.3), 0.3, metrics)
  )
  expect_lt(max(alarms$percent), 9)
  expect_gt(mean(alarms$percent), 2)
})

test_that("clustered intervals cover, where those for independent rows do not", {
  set.seed(12)
  data <- draw_clusters(400, 50, 0.3, equal = TRUE, mixed = FALSE)
  metrics <- c("recall", "precision", "mcc", "auc", "average_precision", "brier")
  covered <- rbind(study_coverage(data, 0.3, metrics), study_gap(data, 0.3, metrics))
  expect_gt(min(covered$percent), 90)
  expect_lt(median(covered$width), 1.25)
  expect_lt(max(study_coverage(data[names(data) != "cluster"], 0.3, metrics)$percent), 80)
})

test_that("a guaranteed threshold holds, where a tuned one often fails", {
  set.seed(11)
  data <- draw_samples(400, 1000, 0.3)
  guaranteed <- study_guarantee(data, 0.3, 0.95)
  expect_gt(min(guaranteed$percent), 92.5)
  expect_gt(min(guaranteed$answer), 85)
  expect_lt(max(study_guarantee(data, 0.3, NULL)$percent), 75)
})
