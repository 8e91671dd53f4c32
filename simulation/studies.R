# The studies that `make coverage` runs, and what each must reach.

samples <- 2000
rates <- c("accuracy", "recall", "specificity", "precision", "npv")
combined <- c("fbeta(2)", "gmean", "youden", "markedness", "mcc", "kappa", "lift", "cost")
ratios <- c("lr_positive", "lr_negative", "odds_ratio")
areas <- c("auc", "partial_auc", "average_precision", "pr_auc")
best_points <- c("ks", "recall_at", "specificity_at", "precision_at")
probability <- c("mean_score", "brier", "log_loss", "calibration_intercept", "calibration_slope")
compared <- c(
  "auc",
  "accuracy",
  "recall",
  "specificity",
  "precision",
  "f1",
  "gmean",
  "mcc",
  "lr_positive",
  "cost",
  areas[-1],
  probability
)
resampled <- c("recall", "precision", "f1", "mcc", "auc", "average_precision", "brier")
bootstrap <- ci_bootstrap(times = 1000)

# Each takes the samples and their prevalence.
two_class_studies <- list(
  analytic = \(...) {
    study_coverage(..., c(rates, "f1", combined, ratios, areas, best_points, probability))
  },
  exact = \(...) study_coverage(..., rates, ci_analytic(proportion = "exact")),
  weighted = \(...) {
    metrics <- c(rates, "f1", combined, "lr_positive", areas, best_points, "brier", "log_loss")
    study_coverage(..., metrics, weighted = TRUE)
  },
  restated = \(...) {
    study_restated(..., c("accuracy", "precision", "npv", "f1", "mcc", "average_precision"))
  },
  top = \(...) study_top(..., c("precision", "recall", "lift")),
  bootstrap = \(...) study_coverage(..., resampled, bootstrap),
  paired = \(...) study_paired(..., compared),
  paired_best_point = \(...) study_paired(..., best_points),
  paired_weighted = \(...) {
    study_paired(..., c("auc", "accuracy", "recall", "f1", "brier"), weighted = TRUE)
  },
  paired_restated = \(...) {
    metrics <- c("accuracy", "precision", "f1", "average_precision", "brier", "calibration_slope")
    study_paired(..., metrics, restated = 0.02)
  },
  paired_bootstrap = \(...) {
    study_paired(..., c("auc", "recall", "f1", "average_precision"), bootstrap)
  },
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

# Results that match `study` and `metric`, from `rows` rows up, must lie from `least` to `most`.
new_target <- function(study, metric, least, most = 100, rows = 0) {
  data.frame(study, metric, least, most, from_rows = rows)
}

paired_studies <- c("paired", "paired_best_point", "paired_weighted", "paired_bootstrap")
targets <- rbind(
  new_target("analytic", c(rates, "f1", combined), 92, 98),
  new_target("analytic", c("auc", "average_precision"), c(93, 90), c(100, 97)),
  new_target("restated", c(rates, "f1", combined), 92, 98),
  new_target("weighted", rates, 92),
  new_target("weighted", "auc", 92, rows = 2000),
  new_target("weighted", c("f1", combined), 91, rows = 2000),
  new_target("guarantee", rates, 95),
  new_target("classes", names(true_class_values(true_matrix(3))), 89),
  new_target(
    rep(paired_studies, each = length(c(compared, best_points))),
    c(compared, best_points),
    0,
    6.5
  ),
  new_target("paired_restated", setdiff(compared, "calibration_slope"), 0, 6.5),
  # The unpaired test of the AUC is DeLong's as published, so it is only reported.
  new_target("between", setdiff(c(compared, best_points), "auc"), 0, 6.5)
)
