# What to offer for a name that is no metric.

# Other tools' and other fields' names, in lower case with no punctuation.
metric_synonyms <- c(
  cstatistic = "auc", cindex = "auc", concordance = "auc", auroc = "auc", aucroc = "auc",
  roc = "auc", rocaucscore = "auc", somersd = "gini", accuracyratio = "gini", auprc = "pr_auc",
  aucpr = "pr_auc", ap = "average_precision", pauc = "partial_auc", sens = "recall",
  hitrate = "recall", spec = "specificity", selectivity = "specificity", fallout = "fpr",
  missrate = "fnr", acc = "accuracy", misclassification = "error_rate", f1score = "f1",
  fscore = "f1", fmeasure = "f1", fmeas = "f1", dice = "f1", f2 = "fbeta(2)", f05 = "fbeta(0.5)",
  iou = "jaccard", informedness = "youden", jindex = "youden", youdensj = "youden", phi = "mcc",
  matthews = "mcc", matthewscorrcoef = "mcc", kap = "kappa", cohenkappa = "kappa",
  balaccuracy = "balanced_accuracy", dor = "odds_ratio", plr = "lr_positive", nlr = "lr_negative",
  crossentropy = "log_loss", mnlogloss = "log_loss", brierscore = "brier", brierclass = "brier",
  ipa = "scaled_brier", brierskill = "scaled_brier", oe = "oe_ratio", eavg = "ici",
  mae = "mean_absolute_error", mrr = "reciprocal_rank", tjur = "discrimination_slope",
  baserate = "prevalence", support = "positives", detectionprevalence = "flag_rate",
  approvalrate = "pass_rate", acceptancerate = "pass_rate", declinerate = "flag_rate",
  qwk = "kappa(\"quadratic\")", weightedkappa = "kappa(\"linear\")",
  subsetaccuracy = "exact_match", hamming = "hamming_loss", top5 = "top_k_accuracy(5)",
  coverage = "answer_rate", abstentionrate = "1 - answer_rate", refusalrate = "1 - answer_rate"
)

top_bullet <- c(
  i = "For the best-scored cases, use {.fn at_top}: {.code x |> at_top(100) |> assess(precision)}."
)

metric_bullet <- function(name) {
  key <- gsub("[^a-z0-9@]", "", tolower(name))
  if (grepl("^(precision|recall|lift|p|r)(at|@)([kn]|[0-9]+)$", key)) {
    return(top_bullet)
  }
  if (key %in% names(metric_synonyms)) {
    return(c(i = paste0("Did you mean `", metric_synonyms[[key]], "`?")))
  }
  # Two letters that changed places are two edits.
  did_you_mean(name, names(metric_names), within = max(nchar(name) / 3, if (nchar(name) > 4) 2))
}

abort_unknown_metric <- function(name, label = name, env = emptyenv()) {
  name <- valid_text(name)
  held <- if (!is.na(name) && nzchar(name)) get0(name, env)
  abort_call(c(
    "There is no metric called {.code {name}}.",
    i = if (is.character(held)) "To use the names in a variable, write {.code all_of({name})}.",
    if (!is.character(held) && !is.na(name)) metric_bullet(name),
    stray_argument_bullet(label),
    i = "{.fn metric_catalog} lists the metrics."
  ))
}

stray_argument_bullet <- function(label) {
  if (label %in% c("level", "conf.level", "conf_level", "proportion")) {
    c(i = "Set the interval with {.arg ci}, as in {.code ci = ci_analytic(level = 0.9)}.")
  } else if (label %in% c("threshold", "cutoff")) {
    c(i = "Set the threshold with {.fn at_threshold}.")
  } else if (label %in% c("average", ".average")) {
    c(i = "{.arg average} is for a tally from {.fn tally_classes} or {.fn tally_multilabel}.")
  } else if (label %in% c("scale", "against", "alternative", "margin", "adjust")) {
    c(i = paste0("In {.fn assess_difference}, write `.", label, "`, with a dot."))
  } else if (label %in% c("ci", "between", ".scale", ".against", ".adjust", ".margin")) {
    c(i = paste0("This function has no argument `", label, "`."))
  } else if (label %in% c("by", "positive", "weights", "counts", "direction", "na_rm")) {
    c(i = paste0("Give `", label, "` as you make the tally, as with {.fn tally_scores}."))
  }
}
