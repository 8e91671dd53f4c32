#' The whole picture of a classifier
#'
#' Reports the classes and their balance, the confusion matrix, the ten common metrics with 95%
#' intervals, a plain reading of the AUC, and cautions that follow from these rows. In R Markdown it
#' knits as real tables in HTML, Word and PDF, with no chunk option.
#'
#' Probabilities also get the ratio of observed to expected positives, the calibration slope and the
#' scaled Brier score, unless they were restated at another prevalence.
#'
#' Probabilities with no decision are summarised at a threshold of 0.5, and the report says so.
#' Other scores with no decision get the ranking metrics alone. With more than three combinations
#' of group, classifier and decision, the report shows a line for each of the first ten; its
#' cautions and `as.data.frame()` still cover them all.
#'
#' With more than three groups, it leads with their mean and standard deviation. After
#' [average_over()] it gives the means alone, with the intervals of its `method`, and the cautions
#' that half the groups have, but for their size; `certain` and `reversed` need only one.
#'
#' More than three classifiers are ranked as by [assess_ranks()]: scores by the AUC, many classes
#' by accuracy, several labels by F1 or else the AUC, and predicted labels by accuracy, or by F1 if
#' under a quarter of the cases are positive. Over 50 get their ranks without limits.
#'
#' For many classes it gives the metrics of the whole matrix, the macro averages, the class with the
#' lowest recall and the commonest confusions. A lone classifier with no groups starts with a line
#' per class, for up to ten of them, and their macro and weighted averages. Two or three get each
#' class's F1. The matrices are shown if they have up to ten rows in all. Of ranked classifiers,
#' the weakest class and the confusions are the winner's.
#'
#' @section Cautions:
#' These are rules of thumb, and their absence is no guarantee.
#'
#' | `caution` | Given when |
#' |---|---|
#' | `log_odds` | The threshold is 0.5, and the scores run from below 0 to above it. |
#' | `percentages` | Scores look like percentages, and the threshold like a probability. |
#' | `off_scale` | The threshold is outside the scores, and they are not both probabilities. |
#' | `winning_class` | No probability is under 0.5, and they start just there or are too high. |
#' | `majority` | Accuracy is no higher than the largest class's share. |
#' | `near_majority` | It is higher, but its interval reaches that share. |
#' | `accuracy_misleads` | Either holds, the share is over 75%, and recall is clearly over `fpr`. |
#' | `reversed` | The AUC is under 0.5. If its interval is too, the likely slip is named. |
#' | `cautious` | Recall is 0.2 or more under precision, and under precision's interval. |
#' | `lenient` | Precision is 0.2 or more under recall, and under recall's interval. |
#' | `few_positives`, `few_negatives`, `few_cases` | A class has fewer than 30 cases. |
#' | `false_alarms` | The AUC is at least 0.8, and precision (or its average) is under 0.5. |
#' | `shifted` | The mean probability is outside the prevalence's interval, by odds of over 1.25. |
#' | `too_extreme`, `too_timid` | The calibration slope is under 0.8 or over 1.25, and not near 1. |
#' | `certain` | A probability of exactly 0 or 1 is wrong. |
#'
#' The first four name a likely slip in what the scores are. They, and a clearly reversed score,
#' stand in for `cautious` and `lenient`. `accuracy_misleads` gives the likelihood ratios, and
#' stands in for the two before it and for `lenient`. "Not near 1" means that the slope's interval
#' leaves out 1. Class sizes and calibration are judged on the observed rows, before any
#' [at_prevalence()].
#'
#' @section A full report:
#' `rmarkdown::draft("report.Rmd", "evaluation", "hitmiss")` starts a document that adds curves,
#' comparisons and subgroups. [report_validation()] lists the other templates and what a PDF needs.
#'
#' @param object A tally.
#' @param ... Must be empty.
#' @inheritParams metric_catalog
#' @return A list to print or knit. Its `metrics`, which `as.data.frame()` also gives, are an
#'   [assess()] table. Its `cautions` are a tibble of the keys, `caution` and `text`.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
#' summary(test)
#' test |> at_threshold(0.8) |> summary() |> as.data.frame()
summary.hitmiss_tally <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  x <- check_tally(object, averaged = TRUE)
  local_wording(lang, terms)
  each <- x
  each$averaging <- NULL
  report <- if (outcome_of(x)$by_class) summarise_classes(each) else summarise_two(each)
  structure(with_lead(report, x), class = "hitmiss_summary")
}

#' @export
print.hitmiss_summary <- function(x, ...) {
  local_print_options(...)
  print_page(x$page)
  invisible(x)
}

#' @rawNamespace S3method(knitr::knit_print, hitmiss_summary, knit_summary)
knit_summary <- function(x, ...) knit_page(x$page)

# `data.frame()` passes arguments of its own here.
#' @export
as.data.frame.hitmiss_summary <- function(x, ...) as.data.frame(x$metrics, ...)

# A point is one group, classifier, decision and prevalence. A few get a column each.
most_detailed_points <- 3

most_listed_rows <- 10

calibration_summary <- c("oe_ratio", "calibration_slope", "scaled_brier")

assumed_remark <- function(x) if (!has_decision(x) && has_probabilities(x)) say("summary.assumed")

with_assumed_decision <- function(x) {
  if (is.null(assumed_remark(x))) x else at_threshold(x, 0.5)
}

summarise_two <- function(x) {
  remark <- assumed_remark(x)
  x <- with_assumed_decision(x)
  is_calibrated <- has_probabilities(x) && is.null(x$prevalence)
  # Each call reads the whole tally, so this one also finds the prevalence for the cautions.
  shown <- c(default_metrics(x), if (is_calibrated) calibration_summary)
  found <- assess(x, !!!c(shown, "prevalence"))
  metrics <- vctrs::vec_slice(found, found$metric %in% shown)
  rows <- split_metrics(found)
  keys <- keys_of(rows[[1]])
  cautions <- two_class_cautions(x, rows)
  rows <- rows[shown]
  brief <- c(if (!has_scores(x)) c("accuracy", "f1"), "recall", "precision", "auc")
  brief <- intersect(c(brief, "average_precision"), names(rows))
  is_detailed <- nrow(keys) <= most_detailed_points
  reading <- if (has_scores(x)) read_auc(rows$auc, keys, is_exact = !can(x, "sampling"))
  page <- c(
    summary_head(x, remark),
    if (is_detailed && has_decision(x)) summary_matrices(x, keys),
    if (is_detailed) detailed_metrics(rows, keys) else brief_metrics(rows[brief], keys),
    summary_foot(metrics, keys, reading, cautions)
  )
  list(metrics = metrics, cautions = caution_table(cautions, keys), page = page)
}

keys_of <- function(rows) {
  of_classes <- inner_keys(rows, c("class", "average"))
  pick_columns(rows, setdiff(columns_before(rows, "metric"), of_classes))
}

# The keys that tell points apart, or else the classifier.
varying_keys <- function(keys) {
  varies <- vapply(keys, vctrs::vec_unique_count, 0L) > 1
  keys[if (any(varies)) varies else "classifier"]
}

point_names <- function(keys, points = seq_len(nrow(keys))) name_rows(varying_keys(keys)[points, ])

# Says which point each sentence is about, if there are several.
about_points <- function(text, keys, points) {
  if (nrow(keys) == 1) text else say("table.about", point_names(keys, points), text)
}

summary_head <- function(x, remark = NULL) {
  new_page(text_block("title", say("summary.title")), tally_facts(x, remark))
}

summary_matrices <- function(x, keys) {
  confusion <- confusion_matrix(x)
  classes <- levels(confusion$truth)
  answers <- levels(confusion$predicted)
  n <- array(confusion$n, c(length(answers), length(classes), nrow(keys)))
  unlist(recursive = FALSE, lapply(seq_len(nrow(keys)), function(point) {
    new_page(
      text_block("title", if (nrow(keys) > 1) point_names(keys, point)),
      matrix_block(t(matrix(n[, , point], length(answers))), classes, answers)
    )
  }))
}

detailed_metrics <- function(rows, keys, labels = say(paste0("summary.", names(rows)))) {
  cells <- do.call(rbind, lapply(rows, format_estimates, compared = TRUE))
  has_intervals <- !all(is.na(unlist(lapply(rows, .subset2, "conf.low"))))
  header <- c(say(if (has_intervals) "summary.metric" else "column.metric"), point_names(keys))
  new_page(table_block(header, c(list(labels), split(cells, col(cells)))))
}

# A ranking may take the place of blocks that say `is_listing`.
brief_metrics <- function(rows, keys, labels = column_labels(names(rows))) {
  count <- say("summary.brief", min(nrow(keys), most_listed_rows), format_count(nrow(keys)))
  page <- c(listed_metrics(rows, keys, labels), new_page(text_block("text", count)))
  lapply(page, c, is_listing = TRUE)
}

listed_metrics <- function(rows, keys, labels) {
  shown <- utils::head(varying_keys(keys), most_listed_rows)
  cells <- lapply(rows, \(metric) format_estimates(utils::head(metric, most_listed_rows)))
  columns <- c(lapply(shown, format_key), cells)
  new_page(table_block(c(key_labels(shown), labels), columns, left = length(shown)))
}

summary_foot <- function(metrics, keys, findings, cautions) {
  warnings <- unlist(lapply(cautions, caution_bullets, keys), use.names = FALSE)
  notes_and_cautions(metrics, findings, warnings)
}

notes_and_cautions <- function(metrics, findings = NULL, warnings = NULL) {
  notes <- describe_notes(metrics$metric, metrics$note)
  if (length(notes) > 5) notes <- c(notes[1:4], say("summary.more_notes", length(notes) - 4))
  new_page(
    text_block("bullets", c(findings, notes)),
    text_block("title", if (length(warnings) > 0) say("summary.cautions")),
    text_block("bullets", warnings)
  )
}

# The AUC does not depend on the decision or the prevalence, so it is read once for them all.
read_auc <- function(auc, keys, sentence = "reading.auc", is_exact = FALSE) {
  units <- keys[seq_len(match("classifier", names(keys)))]
  auc <- auc[vctrs::vec_unique_loc(units), ]
  units <- vctrs::vec_unique(units)
  known <- which(!is.na(auc$estimate))
  if (length(known) == 0) {
    return(NULL)
  }
  if (nrow(units) > most_detailed_points) {
    ends <- known[c(which.min(auc$estimate[known]), which.max(auc$estimate[known]))]
    values <- format_compared(auc$estimate[ends[[1]]], auc$estimate[ends[[2]]])
    names <- point_names(units, ends)
    return(say("reading.range", values[[1]], names[[1]], values[[2]], names[[2]]))
  }
  auc <- auc[known, ]
  verdict <- ifelse(auc$estimate > 0.5, "better", "worse")
  verdict[auc$estimate == 1] <- "perfect"
  verdict[which(auc$conf.low <= 0.5 & auc$conf.high >= 0.5 & auc$estimate < 1)] <- "unclear"
  # Where an interval could not be had, nothing says that the gap is more than chance.
  verdict[is.na(auc$conf.low) & !is.na(auc$note) & auc$estimate < 1 & !is_exact] <- "unclear"
  verdict[auc$estimate == 0.5] <- "coin"
  # That a clear ranking beats a coin goes without saying.
  remark <- character(nrow(auc))
  is_told <- verdict != "better"
  remark[is_told] <- say("reading.verdict", say(sprintf("reading.%s", verdict[is_told])))
  text <- say(sentence, format_percent(auc$estimate), remark)
  about_points(text, units, known)
}
