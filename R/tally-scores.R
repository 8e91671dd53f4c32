#' Tally a classifier's scores or labels
#'
#' A tally holds the positives and negatives at each distinct score, per classifier and group. It
#' is what [assess()], the `curve_*()` and the `threshold_*()` functions read. Use
#' `tally_scores()` for probabilities or any other score, and `tally_labels()` for predicted
#' classes. `tally_unlabelled()` is for scores whose outcomes are not known yet. It serves counts of
#' cases, `flag_rate`, `mean_score`, [score_bands()] and [assess_drift()].
#'
#' A tally is a plain R value: [saveRDS()] keeps it whole, and [c()][c.hitmiss_tally] adds tallies.
#'
#' @section Picking columns:
#' With `data`, the syntax of `score` and `predicted` decides. Strings and tidyselect helpers, such
#' as `starts_with("p_")` or `all_of(names)`, select columns. A top-level `c()` lists classifiers,
#' as in `c(glm = p1, forest = p2)`. Anything else is evaluated, so `-p` negates and a number is
#' never a column position. A classifier takes its column's name; an unnamed expression is called
#' `score` or `predicted`.
#'
#' @param data A data frame, tibble, data.table, Arrow Dataset or
#'   [database table][hitmiss-databases]; a dplyr
#'   grouping acts as `by`. Or `NULL`: the other arguments are then vectors, with a named list for
#'   several classifiers, for `by` and for `id`.
#' @param truth The true classes: a column (bare or as a string) or an expression such as
#'   `grade >= 3`. Logical, numeric, character, factor or haven-labelled. Unused factor levels are
#'   not classes. With `horizon`, a `survival::Surv()`.
#' @param score One numeric column or expression per classifier. `Inf` is a score. A logical or a
#'   one-column matrix will do, and so will an ordered factor, whose thresholds are its level
#'   positions.
#' @param predicted One column or expression of labels per classifier. They are matched to `truth`
#'   by value, never by level order.
#' @param ... Must be empty.
#' @param positive A single value: the class of interest. Needed unless the classes are
#'   `FALSE`/`TRUE`, 0/1 or -1/1. With competing risks, the cause.
#' @param direction A string: `"higher"` if a high score means positive, or `"lower"`. Thresholds
#'   stay on your scale either way. Classifiers share it: negate a score that runs the other way.
#' @param by Grouping columns, picked as in `dplyr::select()`. Groups come out sorted, and `NA` is
#'   a group. Names that differ only by letter case or spaces are kept apart, with a warning.
#' @param counts A column or expression of whole numbers: the row stands for that many cases.
#' @param weights A numeric column or expression of sampling weights: how many cases a row stands
#'   for. Money belongs in `amounts`. Counts and rates are weighted; `n`, `n_flagged`, [at_top()]
#'   and bins count cases. A row of weight zero is left out, also from those: printing the tally
#'   says how many were, and so does the note of a result that counts cases. Sums keep about 15
#'   digits, so a weight far below that share of its class's total is lost in it.
#' @param digits A whole number from 0 to 15, or `NULL`. Scores are first rounded, half up, to this
#'   many decimals, which keeps a huge tally small. Estimates describe the rounded scores.
#'   Intervals of the AUC and other metrics of ranks also reach as far as the ties allow.
#' @param paired A logical: should several classifiers keep what the paired tests of
#'   [assess_difference()] need? That can be as large as the rows. `NULL` means yes, in memory.
#' @param classifier For long data, with a row per model and case: the column or expression that
#'   names the model. The models come out sorted, or in a factor's order.
#' @param id For long data: the columns, picked as `by` is, that identify a case within its group.
#'   Paired tests need them. Every model must then have each case once, with the same truth.
#' @param na_rm A logical. If `FALSE`, a missing value or blank label is an error. If `TRUE`, its
#'   row is dropped for all classifiers, and the printed tally and the notes say how many were.
#'   If the truth was sought for only some rows, use `labelled_within` instead.
#' @param cluster Columns, picked as `by` is. Rows that share their values may be correlated, and
#'   intervals take these [clusters][hitmiss-clusters] as the independent units.
#' @param strata Columns, picked as `by` is: a survey's strata, within each of which the clusters,
#'   or else the rows, were sampled.
#' @param amounts Numeric columns or expressions, named as scores are: what each case is worth, as
#'   in `c(loss = 0.6 * balance, gain = interest)`. See [amounts][hitmiss-amounts].
#' @param horizon A number: the time by which an event counts, where `truth` is follow-up. See
#'   [outcomes that take time][hitmiss-censoring].
#' @param censoring A string, with `horizon`: `"by_score"` lets the chance of being censored depend
#'   on the classifiers' scores. `"marginal"` takes it to be the same for all the cases of a group,
#'   as most papers do, and is biased where it is not.
#' @param labelled_within Columns, picked as `by` is, where a missing `truth` means that the row has
#'   no label: the labelled cases are a random sample within each of their values. See
#'   [rows that are only partly labelled][hitmiss-labelling].
#' @param labelled_prob A numeric column or expression, instead of `labelled_within`: each case's
#'   known chance of being labelled, above 0 and at most 1.
#' @param abstain A vector of labels, or `NULL`: the predictions that mean "no answer", such as
#'   `"indeterminate"`, or `NA` for any missing or blank one. Such a case counts as wrong, until
#'   [at_answered()] leaves it out.
#' @return A tally, of class `hitmiss_tally`.
#' @seealso [tally_counts()] for a published table.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test
#' test |> assess(auc, average_precision)
#'
#' tally_labels(truth = c(1, 1, 1, 0, 0), predicted = c(1, 1, 0, 0, 0)) |> assess(recall)
tally_scores <- function(data = NULL, truth, score, ..., positive = NULL,
                         direction = c("higher", "lower"), by = NULL, counts = NULL,
                         weights = NULL, digits = NULL, paired = NULL, classifier = NULL,
                         id = NULL, na_rm = FALSE, cluster = NULL, strata = NULL, amounts = NULL,
                         horizon = NULL, censoring = c("by_score", "marginal"),
                         labelled_within = NULL, labelled_prob = NULL) {
  check_no_dots(...)
  quos <- column_quos(truth = rlang::enquo(truth), prediction = rlang::enquo(score))
  direction <- match_choice(direction, c("higher", "lower"), hint = direction_hint)
  tally_two_classes(
    data, quos, "scores", positive, direction, digits, paired, na_rm, horizon,
    if (!missing(censoring)) match_censoring(censoring, horizon)
  )
}

#' @rdname tally_scores
#' @export
tally_labels <- function(data = NULL, truth, predicted, ..., positive = NULL, by = NULL,
                         counts = NULL, weights = NULL, paired = NULL, classifier = NULL,
                         id = NULL, na_rm = FALSE, cluster = NULL, strata = NULL, amounts = NULL,
                         horizon = NULL, censoring = c("by_score", "marginal"),
                         labelled_within = NULL, labelled_prob = NULL, abstain = NULL) {
  check_no_dots(...)
  quos <- column_quos(truth = rlang::enquo(truth), prediction = rlang::enquo(predicted))
  quos$abstain <- read_abstain(abstain)
  tally_two_classes(
    data, quos, "labels", positive, "higher", NULL, paired, na_rm, horizon,
    if (!missing(censoring)) match_censoring(censoring, horizon)
  )
}

#' @rdname tally_scores
#' @export
tally_unlabelled <- function(data = NULL, score, ..., direction = c("higher", "lower"), by = NULL,
                             counts = NULL, weights = NULL, digits = NULL, paired = NULL,
                             classifier = NULL, id = NULL, na_rm = FALSE, cluster = NULL,
                             strata = NULL, amounts = NULL) {
  check_no_dots(...)
  if (!is.null(data) && is.atomic(data)) {
    abort_call(c(
      "{.arg data} must be a data frame, not {describe(data)}.",
      i = "Name a plain vector: {.code tally_unlabelled(score = p)}."
    ))
  }
  quos <- column_quos(prediction = rlang::enquo(score))
  direction <- match_choice(direction, c("higher", "lower"), hint = direction_hint)
  x <- tally_two_classes(data, quos, "scores", NULL, direction, digits, paired, na_rm)
  set_field(x, "unlabelled", TRUE)
}

tally_two_classes <- function(data, quos, kind, positive, direction, digits, paired, na_rm,
                              horizon = NULL, censoring = NULL) {
  if (!is.null(digits)) {
    check_whole_number(digits, 0, 15)
    digits <- as.integer(digits)
  }
  if (!is.null(paired)) check_flag(paired)
  check_flag(na_rm)
  if (!is.null(horizon)) check_horizon(horizon, quos)
  is_marginal <- identical(censoring, "marginal")
  check_long_arguments(quos, paired)
  data <- local_lazy_table(data)
  if (inherits(data, "tbl_lazy")) {
    check_no_follow_up(quos$truth, horizon)
    return(tally_sql(data, quos, kind, positive, direction, digits, paired, na_rm))
  }
  if (is_survey(data)) {
    survey <- read_survey(data, quos)
    data <- survey$data
    quos$survey <- survey$rows
  }
  codes <- if (!is.null(horizon)) status_codes(quos$truth, data)
  rows <- read_follow_up(read_rows(data, quos, kind), horizon, positive, codes, is_marginal)
  is_usual <- is.null(positive) && is.null(digits) && direction == "higher"
  (if (is_usual) tally_bare_rows(rows)) %||%
    tally_rows(rows, if (is.null(horizon)) positive, direction, digits, paired, na_rm)
}
