#' A report on any classifier
#'
#' The [summary][summary.hitmiss_tally] at a threshold, the ranking metrics with their curves, and
#' the metrics at other thresholds. Probabilities also get their calibration, several classifiers
#' their differences, and groups their own results. It stops if an AUC is clearly under 0.5, which
#' means that `direction` or `positive` is wrong.
#'
#' @inheritSection report_validation Templates
#' @inheritParams report_validation
#' @param truth A string: the column of true classes.
#' @param threshold A numeric vector: the thresholds at which the classifiers would be used. Choose
#'   them before you see these rows.
#' @param by A character vector, or `NULL`: columns whose combinations are the subgroups.
#' @param risks A logical, or `NULL`: are the scores probabilities? `FALSE` leaves out their
#'   calibration. `NULL` takes scores from 0 to 1 to be so.
#' @param appendix A logical: end with the methods and their references?
#' @return A named list of sections, to print or knit whole or one by one: `summary`, `ranking`,
#'   `thresholds`, `calibration`, `differences`, `subgroups` and `methods`. One that does not apply
#'   is empty.
#' @seealso [report_monitoring()]. This report follows no guideline: for a medical journal, use
#'   [report_validation()] or [report_diagnostic()].
#' @export
#' @examples
#' report <- report_evaluation(diabetes_scores, "diabetes", "tree", 0.5, positive = "Yes")
#' report$summary
report_evaluation <- function(data, truth, scores, threshold, ..., positive = NULL,
                              direction = c("higher", "lower"), by = NULL, na_rm = FALSE,
                              encoding = "UTF-8", sheet = NULL, lang = NULL, terms = NULL,
                              risks = NULL, appendix = TRUE) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_given(missing(data), "data", "a data frame, or the path of a file")
  check_given(missing(truth), "truth", "the name of the column of true classes")
  check_given(missing(scores), "scores", "the names of the columns of scores")
  check_given(missing(threshold), "threshold", "the score at which a case is flagged, such as 0.5")
  check_column_names(truth = truth)
  check_column_names(scores = scores, by = by, .most = Inf)
  direction <- match_choice(direction, c("higher", "lower"))
  if (!is.null(risks)) check_flag(risks)
  check_flag(appendix)
  rows <- read_predictions(data, scores, c(truth, by), encoding, sheet)
  grouped <- rlang::inject(tally_scores(
    rows, !!rlang::sym(truth), tidyselect::all_of(!!scores),
    positive = positive, direction = direction, by = tidyselect::all_of(!!as.character(by)),
    na_rm = na_rm
  ))
  grouped <- with_flags(grouped, raw_scores = isFALSE(risks))
  whole <- if (is.null(by)) grouped else tally_pool(grouped)
  x <- without_dropped(whole)
  decided <- at_threshold(x, threshold)
  check_scale(threshold, rows[scores])
  areas <- assess(x, "auc", "gini", "ks", "average_precision")
  check_not_reversed(areas[areas$metric == "auc", ], x)
  if (isTRUE(risks)) check_risks(risks, x, rows[scores])
  pr <- curve_plot(curve_pr(x), areas = areas, decision = decided)
  gains <- curve_plot(curve_gain(x), decision = decided)
  with_rings <- \(name) join_sentences(say(paste0("report.figure.", c(name, "roc_rings"))))
  by_threshold <- autoplot(curve_metrics(x, "precision", "recall", "specificity"))
  parts <- list(
    # The heading stands for the summary's own title.
    summary = list(
      section = new_section(
        "summary", describe_dropped(whole$dropped, missing_truth_note(grouped)),
        summary(decided)$page[-1]
      ),
      results = list(assess(decided, "recall", "specificity", "precision"))
    ),
    ranking = ranking_part(
      x, areas, "ranking_ability", decided,
      figure_block(pr, with_rings("pr")), report_figure(gains, with_rings("gain_curve"))
    ),
    thresholds = list(section = new_section(
      "thresholds", figure_block(by_threshold, say("report.figure.thresholds"))
    )),
    calibration = if (has_probabilities(x)) calibration_part(x),
    differences = if (length(scores) > 1) {
      differences_part(
        list(x, c("auc", "average_precision", if (has_probabilities(x)) "brier")),
        list(decided, c("recall", "specificity", "precision"))
      )
    },
    subgroups = if (!is.null(by)) by_part(without_dropped(grouped), threshold)
  )
  opening <- c(if (whole$dropped > 0) say("report.methods.dropped"), describe_sampling(x))
  study_report(parts, opening, if (appendix) "appendix" else "none")
}

# The groups keep their own columns, so that dates or numbers give a trend.
by_part <- function(x, threshold) {
  result <- assess(at_threshold(x, threshold), "n", "positives", "recall", "precision", "auc")
  plot <- autoplot(without_notes(result[!result$metric %in% c("n", "positives"), ]))
  height <- min(2.6 + 0.2 * sum(result$metric == "n"), 7)
  caption <- say("report.table.subgroups")
  if (length(threshold) == 1) {
    caption <- say("report.table.subgroup_decision", describe_cut(x, threshold))
  }
  list(results = list(result), section = new_section(
    "subgroups", report_table(result, caption, percent = TRUE),
    report_figure(plot, say("report.figure.by"), height)
  ))
}
