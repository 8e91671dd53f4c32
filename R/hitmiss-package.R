#' @description
#' Rows are reduced once to a *tally*: the positives and negatives at each distinct score. Every
#' metric, curve, threshold and interval is read from it. Start with [hitmiss()].
#'
#' @section Ten functions for most jobs:
#' | To | Use |
#' |---|---|
#' | See the whole picture, from vectors, columns, a table or a model | [hitmiss()] |
#' | Draw it, or any result | [plot()][plot.hitmiss_tally] |
#' | List the cases that went most wrong | [worst_cases()] |
#' | Get the confusion matrix | [confusion_matrix()] |
#' | Get metrics, with their intervals | [assess()] |
#' | Decide at a threshold | [at_threshold()] |
#' | Choose a threshold | [threshold_best()] |
#' | Get the ROC curve | [curve_roc()] |
#' | Compare models or groups | [assess_difference()] |
#' | Lay a result out as a table | [format_metrics()] |
#'
#' @section Where to go next:
#' | To | Use | Vignette |
#' |---|---|---|
#' | Learn the metrics | [metric_catalog()] | `hitmiss`, `hitmiss-zh-tw` |
#' | Validate a risk model | [report_validation()] | `validation` |
#' | Monitor a credit score | [report_monitoring()] | `lending` |
#' | Carry a threshold to new rows | [assess_threshold()] | `thresholds` |
#' | Find rare positives | [assess_remedies()] | `imbalance` |
#' | Pool folds or sites, or size a study | [average_over()], [cases_needed()] | `comparing` |
#' | Judge many classes or labels | [tally_classes()], [tally_multilabel()] | `many-classes` |
#' | Allow for clusters or a survey | [hitmiss-clusters] | `uncertainty` |
#' | Judge rows that are only partly labelled | [hitmiss-labelling] | `partial-labels` |
#' | Work in chunks or in a database | [tally_scores()] | `large-data` |
#'
#' @section Four rules:
#' * **Never guess** the positive class, the direction of a score, or what a missing value meant.
#' * **Undefined is `NA` with a reason**, in the `note` column.
#' * **A number comes with its uncertainty**, unless you pass `ci = NULL`.
#' * **A caveat travels with its number**, in the `note` column, where the rows or the call show it.
#'
#' @section Options:
#' * `hitmiss.threads`: how many threads to use; 2 by default. Results are the same, to the last
#'   bit, for any number.
#' * `hitmiss.lang`: the language of labels and notes, `"en"` (the default) or `"zh-TW"`. Outside a
#'   UTF-8 locale, R prints a character that it lacks as a code; the results are not affected.
#' * `hitmiss.terms`: whose words to use, `"general"` (the default), `"clinical"` or `"credit"`.
#' * `hitmiss.plot_scale`: how many times the usual [limit][hitmiss-limits] a plot may draw.
#' * `hitmiss.max_totals`: how many totals a [database query][hitmiss-databases] may return.
#'
#' @section Saving:
#' Tallies, rules, maps and bands are plain values, with a format version. [saveRDS()] keeps them
#' whole, and later releases read them. One from a newer format is an error that says to upgrade.
#'
#' A threshold is often exactly a score, and a change in its last digit can unflag every case with
#' that score. [write.csv()] keeps 15 digits, and on some processors R reads even 17 back changed.
#' Hexadecimal numbers are exact everywhere, so save a rule as text in one of these ways:
#'
#' ```r
#' dput(rule, "rule.txt", control = "exact")
#' rule <- dget("rule.txt")  # The whole rule. This runs the file, so trust its source.
#'
#' write.csv(transform(rule, threshold = sprintf("%a", threshold)), "rule.csv", row.names = FALSE)
#' rule <- read.csv("rule.csv")  # A plain table, for at_threshold().
#' ```
#'
#' If a rule that was read back misses a score only in the digits that were lost, there is a
#' warning.
#'
#' @section Errors:
#' hitmiss's own errors have the class `hitmiss_error` and one of these; its warnings have the class
#' `hitmiss_warning`.
#'
#' | Class | Cause |
#' |---|---|
#' | `hitmiss_error_argument` | The call: an argument is wrong, or does not suit this tally. |
#' | `hitmiss_error_data` | The rows: a missing value, a third class, text for numbers. |
#' | `hitmiss_error_limit` | The size: see [hitmiss-limits]. |
#' | `hitmiss_error_damaged` | A saved value was edited, or has a newer format. |
#' | `hitmiss_error_engine` | A database failed, was interrupted, or cannot give exact results. |
#'
#' @aliases hitmiss-package NULL
#' @keywords internal
#' @useDynLib hitmiss, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang %||% %|% .data
"_PACKAGE"

# Results are built without tibble, so it is imported to load the methods that print them.
#' @importFrom tibble as_tibble
NULL
