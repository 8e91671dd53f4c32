#' A report on diagnostic accuracy
#'
#' What the STARD 2015 statement asks of a study's results: the flow of patients, the table of test
#' results against the reference standard, and sensitivity, specificity, predictive values and
#' likelihood ratios. Markers also get their ROC curves, several tests their differences, and
#' readers and subgroups their own results. It ends with the methods and their references. It stops
#' if a test is clearly worse than chance, which means that its results were read the wrong way.
#'
#' * **Indeterminate results.** List them in `abstain`. They count as wrong, which is the intention
#'   to diagnose, and a second table is of the [determinate results][at_answered] alone. Predictive
#'   values and likelihood ratios are of those.
#' * **Unverified patients.** Leave their `truth` missing, and name in `labelled_within` the columns
#'   that decided who was verified, usually the tests. Every estimate is then
#'   [corrected][hitmiss-labelling] for that, as by Begg and Greenes.
#' * **Several lesions a patient.** Give a row to each, and the patient as `cluster`. Results are
#'   per lesion. For results per patient, give a row to each patient in a second report.
#' * **Readers.** Give a row to each reading, with its `reader`, and the patient as `cluster`.
#'   Results are [means over the readers][average_over], who are a sample too. An algorithm is
#'   another of `tests` or `markers`, whose results repeat in each reader's rows. Likelihood
#'   ratios, and predictive values at a `prevalence`, are given for each reader and not averaged.
#'
#' @section STARD 2015:
#' | Item | The report gives | Left to you |
#' |---|---|---|
#' | 12a | The markers' thresholds | Their rationale, and whether they were set in advance |
#' | 14 | The methods of estimating and comparing accuracy | |
#' | 15 | How indeterminate test results were handled | Indeterminate reference results |
#' | 16 | How missing results were handled | Why they are missing |
#' | 17 | Results by `subgroups` and `reader` | Which of these were planned |
#' | 19 | The first test's flow diagram, from the rows on | Who was screened and excluded before |
#' | 23 | The cross tabulation, or the markers' distribution | |
#' | 24 | Accuracy, with 95% intervals | |
#'
#' The other items are yours, among them the study's size (18), the participants' characteristics
#' (20, 21), the time between the tests (22) and adverse events (25).
#'
#' @inheritSection report_validation Templates
#' @inheritParams report_validation
#' @param truth A string: the column of the reference standard's results.
#' @param tests A character vector, or `NULL`: a column of results for each test that is positive or
#'   negative. The other tests and markers are compared with the first.
#' @param positive A single value, or `NULL`: the `truth` that means that the condition is present.
#'   It is needed unless that is 1 or `TRUE`.
#' @param test_positive A vector, or `NULL`: the values of `tests` that mean a positive result. It
#'   is needed unless they are coded as `truth` is, or as 1 or `TRUE`. A test may have one other
#'   value, besides those of `abstain`.
#' @param markers A character vector, or `NULL`: columns of measurements, scores or ratings.
#' @param threshold A vector or list, or `NULL`: a threshold for each of `markers`, in their order
#'   or by name, or one for all. For an ordered factor it is a level, as text. A value that reaches
#'   it is a positive result. Without one, markers have only their ROC curves. Choose it before you
#'   see these rows.
#' @param direction A string: does a `"higher"` or a `"lower"` marker mean the condition?
#' @param abstain A vector, or `NULL`: the results of `tests` that are indeterminate. `NA` stands
#'   for a missing result or marker.
#' @param labelled_within A character vector, or `NULL`: columns within whose values the verified
#'   cases are a random sample. A marker stands for its result at `threshold`.
#' @param prevalence A numeric vector, or `NULL`: prevalences at which to restate the predictive
#'   values. Give it if the study's own is not that of practice, as with cases and controls.
#' @param reader A string, or `NULL`: the column of readers. It needs `cluster`.
#' @param cluster A string, or `NULL`: the column of patients, if they have several rows.
#' @param counts,weights Strings, or `NULL`: the columns for those arguments of [tally_labels()].
#' @param condition A string, or `NULL`: the target condition's name inside a sentence, such as
#'   `"liver disease"`.
#' @param unit A string, or `NULL`: with `cluster`, what the rows are, such as `"lesions"`.
#' @return A named list of sections, to print or knit whole or one by one: `flow`, `accuracy`,
#'   `markers`, `differences`, `readers`, `subgroups` and `methods`. One that does not apply is
#'   empty.
#' @seealso [report_validation()], for predicted risks.
#' @export
#' @examples
#' # Drum and Christacopoulos's liver scans, of which 306 were not verified.
#' scans <- data.frame(
#'   scan = rep(c(TRUE, FALSE), each = 3), diseased = c(TRUE, FALSE, NA),
#'   patients = c(231, 32, 166, 27, 54, 140)
#' )
#' report <- report_diagnostic(
#'   scans, "diseased", "scan",
#'   counts = "patients", labelled_within = "scan", condition = "liver disease"
#' )
#' report$accuracy
report_diagnostic <- function(data, truth, tests = NULL, ..., positive = NULL, test_positive = NULL,
                              markers = NULL, threshold = NULL, direction = c("higher", "lower"),
                              abstain = NULL, labelled_within = NULL, prevalence = NULL,
                              subgroups = NULL, reader = NULL, cluster = NULL, counts = NULL,
                              weights = NULL, condition = NULL, unit = NULL, na_rm = FALSE,
                              encoding = "UTF-8", sheet = NULL, lang = NULL, terms = "clinical") {
  check_no_dots(...)
  local_wording(lang, terms)
  check_given(missing(data), "data", "a data frame, or the path of a file")
  check_given(missing(truth), "truth", "the name of the reference standard's column")
  check_given(is.null(c(tests, markers)), "tests", "the columns of results, or give `markers`")
  design <- list(reader = reader, cluster = cluster, counts = counts, weights = weights)
  rlang::inject(check_column_names(truth = truth, !!!design))
  check_column_names(
    tests = tests, markers = markers, labelled_within = labelled_within, subgroups = subgroups,
    .most = Inf
  )
  check_words(condition = condition, unit = unit)
  check_flag(na_rm)
  check_diagnostic(tests, markers, threshold, prevalence, design)
  rows <- read_predictions(
    data, c(markers, counts, weights),
    c(truth, tests, labelled_within, subgroups, reader, cluster), encoding, sheet
  )
  found <- read_diagnoses(rows, truth, positive, design, labelled_within, na_rm, list(
    tests = tests, positive = test_positive, abstain = read_abstain(abstain), markers = markers,
    threshold = threshold, direction = match_choice(direction, c("higher", "lower"))
  ))
  local_phrases(diagnostic_phrases(condition, unit, found))
  diagnostic_report(found, prevalence, rows[found$is_kept, subgroups, drop = FALSE])
}

check_diagnostic <- function(tests, markers, threshold, prevalence, design) {
  if (anyDuplicated(c(tests, markers))) {
    abort_call("Name each column once, in {.arg tests} or in {.arg markers}.")
  }
  if (!is.null(threshold) && is.null(markers)) {
    abort_call("{.arg threshold} is for {.arg markers}: name the columns of measurements there.")
  }
  if (!is.null(prevalence)) check_shares(prevalence)
  if (!is.null(prevalence) && is.null(c(tests, threshold))) {
    abort_call("{.arg prevalence} restates predictive values, which need a {.arg threshold}.")
  }
  if (!is.null(design$reader) && is.null(design$cluster)) {
    abort_call("{.arg reader} needs {.arg cluster}: the column that says which patient was read.")
  }
}

diagnostic_phrases <- function(condition, unit, found) {
  condition <- condition %||% say("report.the_condition")
  classes <- say(c("report.with", "report.without", "report.verified_with"), condition)
  if (found$has_lesions) unit <- unit %||% say("report.observations")
  markers <- found$markers$x$classifiers
  own <- c(
    column.classifier = "test", plot.key.classifier = "test", column.metric = "column.metric",
    note.void_stratum = "none_verified", plot.tpr = "sensitivity", plot.fpr = "false_positives",
    metric.answer_rate = "determinate", report.clustered = "one_patient",
    report.table.subgroups = "table.accuracy_by", report.figure.subgroups = "figure.accuracy_by",
    report.figure.scores = "figure.markers", report.heading.differences = "heading.tests",
    report.table.differences = "table.tests", note.no_positives = "none_with",
    note.no_negatives = "none_without"
  )
  c(
    rlang::set_names(say(paste0("report.", own)), names(own)),
    plot.positives = classes[[1]], plot.negatives = classes[[2]],
    report.column.events = classes[[if (found$is_partial) 3 else 1]],
    plot.score = if (length(markers) == 1) markers else say("report.value"),
    metric.n = if (!is.null(unit)) capitalise(unit), report.observations = unit
  )
}

# `found` is from `read_diagnoses()`, and `subgroups` are columns of its rows.
diagnostic_report <- function(found, prevalence, subgroups) {
  x <- found$results$x
  marked <- found$markers$x
  if (!is.null(x)) check_not_inverted(x)
  auc <- if (!is.null(marked)) assess_study(marked, "auc")
  if (!is.null(marked)) check_not_reversed(auc, marked)
  rates <- c("recall", "specificity")
  remark <- say(c("report.counted_wrong"[found$has_unsure], "report.corrected"[found$is_partial]))
  several <- \(tally) if (length(tally$classifiers) > 1) tally
  parts <- list(
    flow = flow_part(found),
    accuracy = if (!is.null(x)) diagnosis_part(found, prevalence),
    markers = if (!is.null(marked)) {
      decided <- if (!is.null(found$threshold)) at_threshold(marked, found$threshold)
      ranking_part(marked, auc, "markers", decided, scores_figure(marked))
    },
    differences = if (!is.null(several(x) %||% several(marked))) {
      differences_part(
        list(several(x), c(rates, if (!found$has_unsure) c("precision", "npv"))),
        list(several(marked), "auc"),
        remark = remark
      )
    },
    readers = if (found$has_readers) readers_part(x, marked, remark),
    subgroups = if (ncol(subgroups) > 0) diagnostic_subgroups(found, subgroups, remark)
  )
  study_report(parts, describe_diagnoses(found))
}

check_not_inverted <- function(x) {
  youden <- assess(if (abstains(x)) at_answered(x) else x, "youden")
  wrong <- youden$classifier[which(youden$conf.high < 0)]
  if (length(wrong) > 0) {
    abort_data(c(
      "{.field {wrong}} {?is/are} positive more often without the condition than with it.",
      i = "Check {.arg positive} and {.arg test_positive}, or for a marker {.arg direction}."
    ))
  }
}

diagnosis_part <- function(found, prevalence) {
  x <- found$results$x
  # The captions say that the others are left out, so no note need.
  answered <- if (abstains(x)) set_field(at_answered(x), "asked", NULL) else x
  caption <- function(name, ...) {
    join_sentences(
      say(paste0("report.table.", name)), ..., if (found$is_partial) say("report.corrected")
    )
  }
  means <- if (found$has_readers) say("report.reader_means")
  determinate <- if (abstains(x)) say("report.determinate_only")
  # One very specific reader would rule a mean of likelihood ratios, or of predictive values at a
  # low prevalence. So each reader has their own.
  ratios <- c("lr_positive", "lr_negative")
  main <- setdiff(c("prevalence", accuracy_metrics), if (found$has_readers) c("prevalence", ratios))
  own_part <- function(tally, metrics, name) {
    result <- (if (found$has_readers) reader_rows else assess_study)(tally, metrics)
    if (name == "restated") result$prevalence <- format_percent(result$prevalence)
    text <- caption(name, determinate)
    list(results = list(result), section = if (found$has_readers) {
      group_table(shared_once(result), "readers", text)
    } else {
      report_table(result, text, percent = TRUE)
    })
  }
  join_parts(
    list(section = new_section("accuracy", if (!found$has_readers) cross_table(found))),
    if (abstains(x)) {
      accuracy_part(x, c("answer_rate", "recall", "specificity"), caption("intention", means))
    },
    accuracy_part(answered, main, caption(if (abstains(x)) "determinate" else "accuracy", means)),
    if (found$has_readers) own_part(answered, ratios, "reader_ratios"),
    if (!is.null(prevalence)) {
      own_part(at_prevalence(answered, unique(prevalence)), c("precision", "npv"), "restated")
    },
    if (!is.null(prevalence)) list(methods = say("report.methods.restated", cite("altman")))
  )
}

diagnostic_subgroups <- function(found, columns, remark) {
  marked <- if (!is.null(found$markers)) subgroup_tallies(found$markers, columns)
  if (is.null(found$results)) {
    return(groups_part(marked, "auc", "subgroups"))
  }
  groups_part(
    subgroup_tallies(found$results, columns), c("recall", "specificity"), "subgroups", remark,
    more = if (!is.null(marked)) stack_rows(marked, assess_study, "auc")
  )
}

reader_rows <- function(x, metrics, counts = FALSE) {
  x <- each_repeat(x)
  names(x$groups) <- ".group"
  pick_columns(assess_study(x, metrics, counts))
}

# Results that are the same for all the readers, as an algorithm's are, are given once.
shared_once <- function(result) {
  keys <- intersect(names(result), c("classifier", "prevalence", "metric"))
  values <- vctrs::vec_unique(result[intersect(names(result), c(keys, "estimate", count_columns))])
  is_shared <- !result$classifier %in% values$classifier[duplicated(values[keys])]
  labels <- make.unique(c(levels(result$.group), say("report.all_readers")))
  result$.group <- factor(replace(as.integer(result$.group), is_shared, length(labels)))
  levels(result$.group) <- labels[as.integer(levels(result$.group))]
  result <- result[order(result$.group), ]
  result[!duplicated(result[c(".group", keys)]), ]
}

readers_part <- function(x, marked, remark) {
  result <- shared_once(vctrs::vec_rbind(
    if (!is.null(x)) reader_rows(x, c("recall", "specificity", "answer_rate"[abstains(x)]), TRUE),
    if (!is.null(marked)) reader_rows(marked, "auc")
  ))
  caption <- join_sentences(say("report.table.readers"), remark)
  list(results = list(result), section = new_section(
    "readers", group_table(result, "readers", caption),
    group_figure(result[result$metric != "answer_rate", ], "readers")
  ))
}

describe_diagnoses <- function(found) {
  x <- found$results$x %||% found$markers$x
  cuts <- if (!is.null(found$threshold)) {
    cuts <- describe_cut(found$markers$x, found$cuts, quoted(names(found$cuts)))
    say("report.methods.cuts", paste(cuts, collapse = say("table.clauses")))
  }
  c(
    say("report.methods.diagnostic", cite("bossuyt")), cuts,
    if (found$has_unsure) say("report.methods.indeterminate", cite("schuetz")),
    if (found$is_partial) say("report.methods.verified", list_names(found$within), cite("begg")),
    if (!found$is_partial && anyNA(found$truth)) say("report.methods.unverified"),
    if (!all(found$is_kept)) say("report.methods.dropped"),
    if (found$has_readers) say("report.methods.readers", count_repeats(x), cite("hillis")),
    describe_sampling(x)
  )
}
