# The catalog: one row per metric. Its formula is in src/core/.
# * interval: the analytic method, as interval-table.R reads it.
# * arguments: checks a metric's arguments, and gives list(parameters, range).
# * outcome: FALSE if it needs none, and so works on unlabelled and censored cases too.
# * check: refuses a tally that the term does not suit, beyond its `needs`.
# * ideal: the best value, if that is at neither end of the range.
# * is_share: whether it reads as a percentage of cases. is_ratio: whether it suits a log axis.
new_metric <- function(name, label, definition, kind, needs, interval, range = c(0, 1),
                       better = "higher", prevalence_free = FALSE, aliases = character(),
                       arguments = NULL, outcome = TRUE, check = NULL,
                       ideal = NA_real_, is_share = interval == "rate", is_ratio = FALSE) {
  as.list(environment())
}

count_metric <- function(..., needs = "decision", better = NA_character_) {
  new_metric(
    ..., kind = "count", needs = needs, interval = "none", range = c(0, Inf), better = better
  )
}

rate_metric <- function(..., kind = "rate", needs = "decision") {
  new_metric(..., kind = kind, needs = needs, interval = "rate")
}

combined_metric <- function(..., interval = "posterior") {
  new_metric(..., kind = "combined", needs = "decision", interval = interval)
}

benefit_metric <- function(...) {
  combined_metric(
    ..., range = c(-Inf, 1), arguments = benefit_arguments, check = check_benefit
  )
}

ranking_metric <- function(...) new_metric(..., kind = "ranking", needs = "scores")

probability_metric <- function(...) new_metric(..., kind = "probability", needs = "probabilities")

count_metrics <- list(
  count_metric("tp", "True positives", "Positives that are flagged.", better = "higher"),
  count_metric(
    "fp", "False positives", "Negatives that are flagged: false alarms, or type I errors.",
    better = "lower"
  ),
  count_metric(
    "fn", "False negatives", "Positives that are not flagged: misses, or type II errors.",
    better = "lower"
  ),
  count_metric("tn", "True negatives", "Negatives that are not flagged.", better = "higher"),
  count_metric(
    "n_flagged", "Cases flagged", "The number of cases flagged, unweighted.",
    outcome = FALSE
  ),
  rate_metric(
    "flag_rate", "Flag rate", "The share that is flagged: (tp + fp) / all.",
    kind = "count", better = NA_character_, outcome = FALSE
  ),
  rate_metric(
    "pass_rate", "Pass rate", "The share that is not flagged: (fn + tn) / all.",
    kind = "count", better = NA_character_, outcome = FALSE
  ),
  count_metric("n", "Cases", "The number of cases, unweighted.", needs = "truth", outcome = FALSE),
  count_metric("positives", "Positives", "The positive class's size: tp + fn.", needs = "truth"),
  count_metric("negatives", "Negatives", "The negative class's size: fp + tn.", needs = "truth"),
  count_metric(
    "total", "Total", "Both classes' size: tp + fp + fn + tn, which is n unless there are weights.",
    needs = "truth", outcome = FALSE
  ),
  rate_metric(
    "prevalence", "Prevalence", "The share that is positive: (tp + fn) / all.",
    kind = "count", needs = "truth",
    better = NA_character_
  )
)

rate_metrics <- list(
  rate_metric(
    "accuracy", "Accuracy", "The share of right decisions: (tp + tn) / all.",
    aliases = "acr"
  ),
  rate_metric(
    "error_rate", "Error rate", "The share of wrong decisions: (fp + fn) / all.",
    better = "lower"
  ),
  rate_metric(
    "recall", "Recall", "The share of positives that are flagged: tp / (tp + fn).",
    aliases = c("tpr", "sensitivity"), prevalence_free = TRUE
  ),
  rate_metric(
    "specificity", "Specificity", "The share of negatives that are not flagged: tn / (tn + fp).",
    aliases = "tnr", prevalence_free = TRUE
  ),
  rate_metric(
    "fpr", "False positive rate", "The share of negatives that are flagged: fp / (fp + tn).",
    better = "lower", prevalence_free = TRUE
  ),
  rate_metric(
    "fnr", "False negative rate", "The share of positives that are missed: fn / (fn + tp).",
    better = "lower", prevalence_free = TRUE
  ),
  rate_metric(
    "precision", "Precision", "The share of flagged cases that are positive: tp / (tp + fp).",
    aliases = "ppv"
  ),
  rate_metric(
    "npv", "Negative predictive value",
    "The share of unflagged cases that are negative: tn / (tn + fn)."
  ),
  rate_metric(
    "fdr", "False discovery rate", "The share of flagged cases that are negative: fp / (fp + tp).",
    better = "lower"
  ),
  rate_metric(
    "false_omission_rate", "False omission rate",
    "The share of unflagged cases that are positive: fn / (fn + tn).",
    better = "lower"
  ),
  rate_metric(
    "answer_rate", "Answer rate", "The share of cases on which the classifier did not abstain.",
    kind = "count", needs = "answers", outcome = FALSE, check = check_abstains
  )
)

combined_metrics <- list(
  combined_metric(
    "f1", "F1", "The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn).",
    interval = "f1"
  ),
  combined_metric(
    "fbeta", "F-beta",
    "F1 with recall beta times as important as precision: 0 gives precision, and Inf recall.",
    arguments = fbeta_arguments
  ),
  combined_metric(
    "gmean", "G-mean", "The geometric mean of recall and specificity.",
    aliases = "gm", prevalence_free = TRUE
  ),
  combined_metric(
    "balanced_accuracy", "Balanced accuracy", "The mean of recall and specificity.",
    prevalence_free = TRUE, is_share = TRUE
  ),
  combined_metric(
    "youden", "Youden's J", "Recall + specificity - 1.",
    range = c(-1, 1), prevalence_free = TRUE
  ),
  combined_metric("markedness", "Markedness", "Precision + NPV - 1.", range = c(-1, 1)),
  combined_metric(
    "mcc", "Matthews correlation", "The correlation between the truth and the decision.",
    range = c(-1, 1)
  ),
  combined_metric(
    "kappa", "Cohen's kappa",
    paste(
      "Accuracy beyond chance agreement, as a share of the most possible. With linear or quadratic",
      "weights, an error between ordered classes counts by its distance."
    ),
    range = c(-1, 1), arguments = kappa_arguments
  ),
  combined_metric(
    "jaccard", "Jaccard index", "The overlap of flagged and positive cases: tp / (tp + fp + fn).",
    interval = "rate"
  ),
  combined_metric("lift", "Lift", "Precision over prevalence.", range = c(0, Inf), is_ratio = TRUE),
  combined_metric(
    "lr_positive", "Positive likelihood ratio", "Recall over the false positive rate.",
    interval = "log", range = c(0, Inf), prevalence_free = TRUE, is_ratio = TRUE
  ),
  combined_metric(
    "lr_negative", "Negative likelihood ratio", "The false negative rate over specificity.",
    interval = "log", range = c(0, Inf), better = "lower", prevalence_free = TRUE, is_ratio = TRUE
  ),
  combined_metric(
    "odds_ratio", "Diagnostic odds ratio", "The two likelihood ratios' ratio: tp tn / (fp fn).",
    interval = "log", range = c(0, Inf), prevalence_free = TRUE, is_ratio = TRUE
  ),
  benefit_metric(
    "net_benefit", "Net benefit",
    "True positives less false ones at a threshold's odds, per case: (tp - fp t / (1 - t)) / all."
  ),
  benefit_metric(
    "standardized_benefit", "Standardised net benefit", "Net benefit over prevalence."
  )
)

ranking_metrics <- list(
  ranking_metric(
    "auc", "AUC", "The chance that a positive outscores a negative, a tie counting half.",
    interval = "auc", aliases = "roc_auc", prevalence_free = TRUE
  ),
  ranking_metric(
    "auc_pairs", "Pairwise AUC",
    "Hand and Till's mean AUC over all pairs of classes; with two classes, the AUC.",
    interval = "auc", prevalence_free = TRUE
  ),
  ranking_metric(
    "gini", "Gini coefficient", "2 AUC - 1.",
    interval = "auc", range = c(-1, 1), prevalence_free = TRUE
  ),
  ranking_metric(
    "ks", "Kolmogorov-Smirnov statistic", "The widest gap between recall and fpr, either way.",
    interval = "best_point", prevalence_free = TRUE
  ),
  ranking_metric(
    "partial_auc", "Partial AUC",
    "The ROC area over a range of fpr, or of tpr; McClish's standardising makes chance 0.5.",
    interval = "influence", arguments = partial_auc_arguments, prevalence_free = TRUE
  ),
  ranking_metric(
    "average_precision", "Average precision",
    "The sum, over distinct scores, of the rise in recall times the precision.",
    interval = "pr_area"
  ),
  ranking_metric(
    "pr_auc", "PR AUC", "The exact area under the PR curve that is linear in the counts.",
    interval = "pr_area"
  ),
  ranking_metric(
    "recall_at", "Recall at a specificity",
    "The best recall among thresholds that reach this specificity.",
    interval = "best_point", arguments = specificity_argument, prevalence_free = TRUE,
    is_share = TRUE
  ),
  ranking_metric(
    "specificity_at", "Specificity at a recall",
    "The best specificity among thresholds that reach this recall.",
    interval = "best_point", arguments = recall_argument, prevalence_free = TRUE, is_share = TRUE
  ),
  ranking_metric(
    "precision_at", "Precision at a recall",
    "The best precision among thresholds that reach this recall.",
    interval = "best_point", arguments = recall_argument, is_share = TRUE
  ),
  ranking_metric(
    "ndcg", "NDCG",
    "The sum of 1 / log2(1 + rank) over the positives in the first k, as a share of its most.",
    interval = "one_list", arguments = ndcg_arguments, check = check_list
  ),
  ranking_metric(
    "reciprocal_rank", "Reciprocal rank", "One over the rank of the first positive.",
    interval = "one_list", check = check_list
  )
)

probability_metrics <- list(
  probability_metric(
    "mean_score", "Mean score", "The mean probability, which should be near the prevalence.",
    interval = "mean", better = NA_character_, outcome = FALSE, is_share = TRUE
  ),
  probability_metric(
    "brier", "Brier score", "The mean squared gap between the probability and the truth.",
    interval = "mean", better = "lower"
  ),
  probability_metric(
    "log_loss", "Log loss",
    "The mean of minus the natural logarithm of the true class's probability, not clipped.",
    interval = "influence", range = c(0, Inf), better = "lower"
  ),
  probability_metric(
    "ece", "Expected calibration error",
    "The mean gap between predicted and observed shares, in bins of about equal size.",
    interval = "distance", arguments = ece_arguments, better = "lower"
  ),
  probability_metric(
    "calibration_intercept", "Calibration intercept",
    "The shift in log-odds that would fit best, with the slope held at 1. Ideally 0.",
    interval = "influence", range = c(-Inf, Inf), better = NA_character_, ideal = 0
  ),
  probability_metric(
    "calibration_slope", "Calibration slope",
    "The slope of the truth on the score's logit. Ideally 1; less means overconfidence.",
    interval = "influence", range = c(-Inf, Inf), better = NA_character_, ideal = 1
  )
)

skill_metric <- function(...) probability_metric(..., interval = "influence", range = c(-Inf, 1))

distance_metric <- function(...) probability_metric(..., interval = "distance", better = "lower")

validation_metrics <- list(
  probability_metric(
    "oe_ratio", "Observed / expected", "The positives over the summed probabilities. Ideally 1.",
    interval = "influence", range = c(0, Inf), better = NA_character_, ideal = 1, is_ratio = TRUE
  ),
  distance_metric(
    "ici", "Integrated calibration index",
    "The mean distance of the probabilities from the spline calibration curve."
  ),
  distance_metric("e50", "E50", "The median distance from the spline calibration curve."),
  distance_metric("e90", "E90", "The 90th centile of the distance from the spline curve."),
  distance_metric("emax", "Emax", "The greatest distance from the spline calibration curve."),
  distance_metric(
    "eci", "Estimated calibration index",
    "The mean squared distance from the spline curve, over that from the prevalence.",
    range = c(0, Inf)
  ),
  distance_metric(
    "miscalibration", "Miscalibration", "The Brier score less that of the isotonic fit."
  ),
  probability_metric(
    "discrimination", "Discrimination",
    "The Brier score of the prevalence less that of the isotonic fit.",
    interval = "distance", range = c(0, 0.25)
  ),
  skill_metric(
    "scaled_brier", "Scaled Brier score",
    "The share of the prevalence's Brier score that is saved: 1 - Brier / (p (1 - p))."
  ),
  skill_metric(
    "r2_mcfadden", "McFadden's R-squared", "The share of the prevalence's log loss that is saved."
  ),
  skill_metric(
    "r2_cox_snell", "Cox and Snell's R-squared",
    "1 - exp(-2 d), where d is the prevalence's log loss less that of the probabilities."
  ),
  skill_metric(
    "r2_nagelkerke", "Nagelkerke's R-squared", "Cox and Snell's R-squared, as a share of its most."
  ),
  probability_metric(
    "discrimination_slope", "Discrimination slope",
    "The positives' mean probability less the negatives'.",
    interval = "mean", range = c(-1, 1), prevalence_free = TRUE
  ),
  probability_metric(
    "mean_absolute_error", "Mean absolute error",
    "The mean gap between the probability and the truth. It rewards overconfidence.",
    interval = "mean", better = "lower"
  )
)

case_metric <- function(...) rate_metric(..., kind = "case")

case_metrics <- list(
  case_metric(
    "top_k_accuracy", "Top-k accuracy",
    "Of many classes, the share of cases whose true one is among the k best; a tie is shared.",
    needs = "classes", arguments = top_k_arguments
  ),
  case_metric(
    "exact_match", "Exact match", "With several labels, the share of cases that get all right.",
    needs = "labels"
  ),
  case_metric(
    "hamming_loss", "Hamming loss", "With several labels, the share of wrong decisions.",
    needs = "labels", better = "lower"
  )
)

catalog <- c(
  count_metrics, rate_metrics, combined_metrics, ranking_metrics, probability_metrics,
  validation_metrics, case_metrics
)
names(catalog) <- vapply(catalog, `[[`, "", "name")
catalog$answer_rate$measure <- catalog$flag_rate$measure <- catalog$pass_rate$measure <-
  c(amount = 0L, everyone = 1L)

# The metric that each name or alias stands for.
metric_names <- unlist(unname(lapply(catalog, function(entry) {
  rlang::rep_named(c(entry$name, entry$aliases), entry$name)
})))
