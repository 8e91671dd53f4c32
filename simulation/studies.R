# The studies that `make coverage` runs, and what each must reach.

samples <- 2000
rates <- c("accuracy", "recall", "specificity", "precision", "npv")
combined <- c("fbeta(2)", "gmean", "youden", "markedness", "mcc", "kappa", "lift", "cost")
ratios <- c("lr_positive", "lr_negative", "odds_ratio")
areas <- c("auc", "partial_auc", "average_precision", "pr_auc")
best_points <- c("ks", "recall_at", "specificity_at", "precision_at")
probability <- c("mean_score", "brier", "log_loss", "calibration_intercept", "calibration_slope")
compared <- c(
  "auc", "accuracy", "recall", "specificity", "precision", "f1", "gmean", "mcc", "lr_positive",
  "cost", areas[-1], probability
)
resampled <- c("recall", "precision", "f1", "mcc", "auc", "average_precision", "brier")
bootstrap <- ci_bootstrap(times = 1000)

# Each takes the samples and their prevalence.
two_class_studies <- list(
  analytic = \(...) study_coverage(..., c(rates, "f1", combined, ratios, areas, best_points, probability)),
  exact = \(...) study_coverage(..., rates, ci_analytic(proportion = "exact")),
  weighted = \(...) {
    metrics <- c(rates, "f1", combined, "lr_positive", areas, best_points, "brier", "log_loss")
    study_coverage(..., metrics, weighted = TRUE)
  },
  restated = \(...) study_restated(..., c("accuracy", "precision", "npv", "f1", "mcc", "average_precision")),
  top = \(...) study_top(..., c("precision", "recall", "lift")),
  bootstrap = \(...) study_coverage(..., resampled, bootstrap),
  paired = \(...) study_paired(..., compared),
  paired_best_point = \(...) study_paired(..., best_points),
  paired_weighted = \(...) study_paired(..., c("auc", "accuracy", "recall", "f1", "brier"), weighted = TRUE),
  paired_bootstrap = \(...) study_paired(..., c("auc", "recall", "f1", "average_precision"), bootstrap),
  between = function(data, prevalence) {
    other <- draw_samples(samples, nrow(data) / samples, prevalence)
    study_between(data, other, prevalence, c(compared, best_points))
  },
  guarantee = \(...) study_guarantee(..., confidence = 0.95),
  no_guarantee = \(...) study_guarantee(..., confidence = NULL)
)

two_class_cells <- expand.grid(prevalence = c(0.5, 0.1), rows = c(50, 200, 2000), classes = 2)

class_cells <- function(classes, rows) data.frame(prevalence = NA, rows, classes)

# Each takes the number of rows and of classes.
many_class_studies <- list(
  classes = list(
    run = \(...) study_classes(samples, ...),
    cells = class_cells(c(3, 3, 3, 20, 20, 1000), c(50, 200, 2000, 200, 2000, 20000))
  ),
  classes_bootstrap = list(
    run = \(...) study_classes(samples, ..., bootstrap),
    cells = class_cells(c(3, 3, 3, 20, 20), c(50, 200, 2000, 200, 2000))
  ),
  class_scores = list(
    run = \(rows, classes) {
      study_class_scores(samples, rows, classes, true_probability_values(classes, 3e7 / classes))
    },
    cells = class_cells(c(3, 3, 3, 20), c(50, 200, 2000, 200))
  ),
  class_scores_bootstrap = list(
    run = \(rows, classes) {
      truth <- true_probability_values(classes, 3e7 / classes)
      study_class_scores(samples, rows, classes, truth, bootstrap)
    },
    cells = class_cells(3, c(50, 200))
  )
)

# The least and the most percent that a result may have; NA where it is only reported.
target <- function(study, metric, rows, classes) {
  # The unpaired test of the AUC is DeLong's as published, so it is only reported.
  if (startsWith(study, "paired") || (study == "between" && metric != "auc")) {
    return(c(0, 6.5))
  }
  counts <- c("f1", combined)
  switch(study,
    analytic = switch(metric,
      auc = c(93, 100), average_precision = c(90, 97), if (metric %in% c(rates, counts)) c(92, 98)
    ),
    restated = if (metric != "average_precision") c(92, 98),
    weighted = if (metric %in% rates || (metric == "auc" && rows == 2000)) {
      c(92, 100)
    } else if (metric %in% counts && rows == 2000) {
      c(91, 100)
    },
    guarantee = c(95, 100),
    classes = c(89, 100)
  ) %||% c(NA, NA)
}
