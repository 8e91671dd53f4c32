#' A validation report on a risk model
#'
#' What the TRIPOD+AI statement asks of a model's performance: the cases, events and follow-up;
#' discrimination; calibration, with a recalibration where the risks are off; net benefit; the
#' differences between models; and results by subgroup and site. It ends with the methods that these
#' rows called for, and their references. Calibration and net benefit are for predicted `risks`. It
#' stops if an AUC is clearly under 0.5, which means that `direction` or `positive` is wrong.
#'
#' Risks are recalibrated by [calibration_map()] if the interval of their slope excludes 1, or in
#' the intercept alone if that of the intercept or of `oe_ratio` excludes its ideal. These rows both
#' make and judge that update, so it needs a validation of its own.
#'
#' @section TRIPOD+AI:
#' | Item | The report gives | Left to you |
#' |---|---|---|
#' | 8a | The outcome's name and horizon | How and when it was assessed |
#' | 11 | The rows left out; the pooling of imputed copies | The reasons; the imputation model |
#' | 12d, 23b | Results by `site`, and their heterogeneity | |
#' | 12e | The measures and plots, and how models were compared | Why these, and the thresholds |
#' | 12f, 24 | A recalibration, and its apparent performance | Any other updating |
#' | 14 | Results by `subgroups` | What they mean for fairness |
#' | 20a, 21 | Cases, events, competing events and follow-up | Who was screened and excluded |
#' | 23a | Performance with intervals and plots, also by subgroup | |
#'
#' The other items are yours, among them the study's size (10), how the predictions were calculated
#' (12g), and the participants' characteristics (20b, 20c). With a `horizon`, the AUC is that of
#' events by then. For a C-index over all the follow-up, see `survival::concordance()`.
#'
#' @section Templates:
#' `rmarkdown::draft("report.Rmd", "validation", "hitmiss")` starts a document, as does
#' File > New File > R Markdown > From Template in RStudio. The templates are `"validation"`,
#' `"diagnostic"`, `"monitoring"` and `"evaluation"`. Each runs on example data as it comes: change
#' its `params` to point at your own file, and write between its sections.
#'
#' They knit to HTML, Word and PDF, and draw with the ragg package. A report also knits in Quarto. A
#' PDF needs XeLaTeX or LuaLaTeX. For Chinese it needs xeCJK or luatexja, and the font that
#' [plots][autoplot.hitmiss_roc] use, unless the header names a `CJKmainfont`.
#'
#' @param data A data frame, or the path of a file that [read_predictions()] reads. A row is a case.
#' @param truth A string: the column of outcomes. With `time`, that of how follow-up ended.
#' @param scores A character vector: a column of scores for each model. The others are compared with
#'   the first.
#' @param ... Must be empty.
#' @param risks A logical, or `NULL`: are the scores predicted risks? `TRUE` assesses their
#'   calibration and net benefit, however poor. `FALSE` leaves those out, as for a concentration or
#'   points. `NULL` takes scores from 0 to 1 as risks only if the outcomes agree with them. Where
#'   [summary()][summary.hitmiss_tally] would find their mean or slope off, the rows cannot tell a
#'   poor model from a marker, and you must say.
#' @param threshold A numeric vector, or `NULL`: the thresholds at which the model would be used.
#'   Choose them before you see these rows.
#' @param subgroups A character vector, or `NULL`: columns of up to 30 values, each reported apart.
#' @param site A string, or `NULL`: the column of hospitals or studies, whose results are also
#'   pooled by random effects.
#' @param cluster,weights Strings, or `NULL`: the columns for those arguments of [tally_scores()].
#' @param time A string, or `NULL`: the column of follow-up times. It needs `horizon`.
#' @param censored A single value: with `time`, the `truth` of a case that had no event.
#' @param competing A vector, or `NULL`: with `time`, the values of `truth` that are competing
#'   events. A value that is not one of these, `censored` or `positive` is an error.
#' @param outcome A string, or `NULL`: the outcome's name inside a sentence, such as
#'   `"recurrence"`. Tables and axes then speak of the "5-year risk of recurrence".
#' @param time_unit A string, or `NULL`: the unit of `time` and `horizon`, which is `"days"`,
#'   `"weeks"`, `"months"` or `"years"`. Days that make whole years, such as 1826, show as years.
#' @param copies A string, or `NULL`: the column that numbers imputed copies of the same cases, such
#'   as mice's `".imp"`. Each case then counts once, and results are pooled by
#'   [Rubin's rules][average_over]. Copy 0 of mice's, SPSS's or Stata's own column is the rows
#'   before imputation, and is left out.
#' @inheritParams tally_scores
#' @inheritParams read_predictions
#' @param lang,terms Strings, as in [format_metrics()].
#' @return A named list of sections, to print or knit whole or one by one: `cases`,
#'   `discrimination`, `calibration`, `benefit`, `differences`, `subgroups`, `sites` and `methods`.
#'   One that does not apply is empty.
#' @seealso [report_diagnostic()], and `vignette("validation")` for the calls behind each part.
#' @export
#' @examples
#' report <- report_validation(
#'   subset(wilms_scores, study == 4), "relapse", "logistic",
#'   outcome = "relapse"
#' )
#' report$methods
report_validation <- function(data, truth, scores, ..., positive = NULL,
                              direction = c("higher", "lower"), threshold = NULL, subgroups = NULL,
                              site = NULL, cluster = NULL, weights = NULL, time = NULL,
                              horizon = NULL, censored = 0, na_rm = FALSE, encoding = "UTF-8",
                              lang = NULL, terms = "clinical", competing = NULL, risks = NULL,
                              sheet = NULL, censoring = c("by_score", "marginal"),
                              outcome = NULL, time_unit = NULL, copies = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_given(missing(data), "data", "a data frame, or the path of a file")
  check_given(missing(truth), "truth", "the name of the column of outcomes")
  check_given(missing(scores), "scores", "the names of the columns of scores")
  check_column_names(truth = truth, site = site, cluster = cluster, weights = weights, time = time)
  check_column_names(scores = scores, subgroups = subgroups, .most = Inf)
  check_column_names(copies = copies)
  check_words(outcome = outcome)
  direction <- match_choice(direction, c("higher", "lower"))
  if (!is.null(risks)) check_flag(risks)
  check_timing(time, horizon, censored, competing)
  clock <- read_clock(horizon, time_unit)
  model <- if (!missing(censoring)) list(censoring = censoring)
  rows <- read_predictions(
    data, c(scores, weights, time), c(truth, subgroups, site, cluster, copies), encoding, sheet
  )
  if (any(copies %in% imputation_columns)) rows <- rows[!rows[[copies]] %in% 0, ]
  groups <- rows[c(subgroups, site)]
  if (!is.null(time)) {
    status <- status_text(rows[[truth]])
    levels <- status_levels(status, censored, positive, competing, truth)
    rlang::check_installed("survival", "for outcomes that take time.")
    rows[[truth]] <- survival::Surv(rows[[time]], factor(status, levels))
    positive <- levels[[2]]
  }
  tally <- function(rows, by, clusters = cluster) {
    x <- rlang::inject(tally_scores(
      rows, !!rlang::sym(truth), tidyselect::all_of(!!scores),
      positive = positive, direction = direction, by = tidyselect::all_of(!!by),
      weights = !!optional_column(weights), cluster = !!optional_column(clusters), na_rm = na_rm,
      horizon = horizon, !!!model
    ))
    with_flags(x, raw_scores = isFALSE(risks))
  }
  study <- new_study(rows, tally, copies, "report.column.copy", "rubin")
  x <- study$x
  check_same_size(x, copies)
  auc <- assess_study(x, "auc")
  check_not_reversed(auc, x)
  check_risks(risks, x, rows[scores])
  check_scale(threshold, rows[scores])
  if (is.null(risks) && has_probabilities(x)) check_like_risks(keep_groups(each_repeat(x), 1))

  local_phrases(outcome_phrases(outcome, clock, has_probabilities(x)))
  is_counted <- stats::complete.cases(rows[c(truth, scores, weights, cluster)])
  if (!is.null(copies)) is_counted <- is_counted & rows[[copies]] == rows[[copies]][[1]]
  metrics <- c("auc", if (has_probabilities(x)) c("oe_ratio", "calibration_slope"))
  parts <- c(
    list(cases = cases_part(study, if (!is.null(time)) rows[[truth]][is_counted], clock)),
    performance_parts(x, auc, unique(threshold)),
    list(
      subgroups = if (!is.null(subgroups)) {
        tallies <- subgroup_tallies(study, groups[subgroups])
        decisions <- lapply(unique(threshold), subgroup_decision_part, tallies = tallies)
        rlang::inject(join_parts(groups_part(tallies, metrics, "subgroups"), !!!decisions))
      },
      # Within a site, its cases are the units, also where the sites are the clusters.
      sites = if (!is.null(site)) {
        within <- if (!identical(cluster, site)) cluster
        sites_part(study$by(group_labels_of(groups[[site]]), within), metrics)
      }
    )
  )
  study_report(parts, describe_validation(study, outcome, time_unit))
}

describe_validation <- function(study, outcome, time_unit) {
  x <- study$x
  c(
    say("report.methods.validation", cite("collins")),
    if (!is.null(x$censoring)) describe_censoring(x, outcome, time_unit),
    if (!is.null(x$averaging)) say("report.methods.copies", count_repeats(x), cite_method("rubin")),
    if (study$dropped > 0) say("report.methods.dropped"),
    describe_sampling(x)
  )
}

# The columns in which mice, SPSS and Stata number their copies, from 0 for the rows as they were.
imputation_columns <- c(".imp", "Imputation_", "_mi_m", "_mj")

check_same_size <- function(x, copies) {
  sizes <- range(colSums(class_totals(each_repeat(x))))
  if (!is.null(copies) && sizes[[1]] != sizes[[2]]) {
    abort_data(c(
      "The copies in {.field {copies}} must each hold the same cases, and have from {sizes[[1]]} to
       {sizes[[2]]} complete rows.",
      i = "Leave out the rows from before imputation. For hospitals or studies, use {.arg site}."
    ))
  }
}

# Lying between 0 and 1 does not make a score a risk. Where the outcomes disagree with it, it is a
# marker or a poor model, and only the caller knows which.
check_like_risks <- function(x) {
  cautions <- summary(x)$cautions
  unlike <- cautions$classifier[cautions$caution %in% c("shifted", "too_extreme", "too_timid")]
  if (length(unlike) > 0) {
    abort_data(c(
      "The scores of {.field {unique(unlike)}} lie between 0 and 1, but as risks they do not match
       the outcomes. Say what they are in {.arg risks}.",
      i = "For predicted risks, {.code risks = TRUE} reports how far off they are.",
      i = "For a marker, such as a concentration, {.code risks = FALSE} leaves out calibration and
           net benefit."
    ))
  }
}

# The parts on all the cases.
performance_parts <- function(x, auc, threshold) {
  are_risks <- has_probabilities(x)
  decided <- if (!is.null(threshold)) at_threshold(x, threshold)
  risks <- if (are_risks) threshold[threshold > 0 & threshold < 1]
  if (length(risks) == 0) risks <- NULL
  decisions <- lapply(threshold, function(one) {
    caption <- say("report.table.decision", describe_cut(x, one))
    accuracy_part(at_threshold(x, one), c("flag_rate", accuracy_metrics), caption)
  })
  list(
    discrimination = rlang::inject(
      join_parts(ranking_part(x, auc, "discrimination", decided), !!!decisions)
    ),
    calibration = if (are_risks) {
      calibration <- calibration_part(x)
      join_parts(calibration, recalibration_part(x, calibration$results[[1]]))
    } else {
      list(section = new_section("calibration", say("report.no_probabilities")))
    },
    benefit = if (are_risks) benefit_part(x, risks),
    differences = if (length(x$classifiers) > 1) {
      has_benefit <- length(risks) == length(threshold)
      differences_part(
        list(x, c("auc", if (are_risks) c("brier", "scaled_brier"))),
        list(decided, c("recall", "specificity", if (has_benefit) "net_benefit"))
      )
    }
  )
}
