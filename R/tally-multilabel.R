#' Tally a tagger: several labels per case
#'
#' Each case may have any number of labels, and has a score for each. [assess()] gives a row for
#' each label, in the column `class`, and the same averages as for [many classes][tally_classes].
#' After [at_threshold()] there are also `exact_match`, the share of cases whose every label is
#' right, and `hamming_loss`, the share of wrong decisions. Intervals and [assess_difference()] take
#' the case as the unit, so they allow for labels that go together.
#'
#' [at_threshold()] takes numbers for all labels, a vector named by the labels or by the
#' classifiers, or a rule for each label, such as `threshold_best(tally_each_class(x), ...)` gives.
#' Where the labels' thresholds differ, `threshold` is `NA` in the rows that span them.
#'
#' @section The mean over cases:
#' `average = "samples"` computes a metric from each case's own labels, and takes the mean over the
#' cases. A case for which it is undefined, as `f1` is with no label either true or flagged, is left
#' out, and the note counts those. To give them a value, write an expression:
#' `f1_or_1 = ifelse(tp + fp + fn == 0, 1, f1)`.
#'
#' @section Unknown labels:
#' With `na_rm = TRUE`, a label whose truth is missing, or whose score is for any classifier, is
#' left out for that case alone. Each label's row, the averages over labels and `hamming_loss` use
#' all the known labels. `exact_match` and the mean over cases use the cases whose every label is
#' known. The notes count what was left out.
#'
#' @section Labels joined in one cell:
#' With `sep`, `truth` may be one column of cells such as `"sport,travel"`, and `score` such a
#' column for each classifier: `c(old = said_old, new = said_new)`. Spaces around a label are
#' ignored. Predicted labels become scores of 1 and 0, so add `at_threshold(0.5)`.
#'
#' @inheritParams tally_classes
#' @param truth A column for each label, picked as `score` is in [tally_scores()], or a matrix or
#'   data frame. Each says whether the case has that label.
#' @param score The same, of numbers; predicted labels will do as 0 and 1, or as logicals. They are
#'   matched to `truth` by name. For several classifiers, a named list of such sets.
#' @param prefix A string, or one for each classifier: what to remove from the names of the `score`
#'   columns. An element named `truth` is removed from those of `truth`: `c(truth = "is_", "p_")`.
#' @param positive A single value: the one in `truth` that means having the label. Needed unless the
#'   values are `FALSE`/`TRUE`, 0/1 or -1/1. All the columns need the same other value.
#' @param absent A string. `"drop"` leaves a label that no case of a group has out of that group's
#'   macro averages, and names it in the note.
#' @param na_rm A logical: leave out unknown labels, and the rows with another missing value?
#' @param sep A string that parts the labels in a cell, such as `","`, or `NULL`.
#' @param none A vector of the cells that mean no label. A blank does by default, and `NA` is a
#'   missing value. If a file's blanks were read as `NA`, give `none = NA`.
#'   [read_predictions()] keeps them as blanks in its `verbatim` columns.
#' @param labels A vector of all the labels, for a joined `truth`. `NULL` means those that `score`
#'   has columns for, or else those that occur in `truth`. A cell with any other is an error. Chunks
#'   that are to be added need the same labels.
#' @return A tally, of class `hitmiss_tally`.
#' @export
#' @examples
#' posts <- data.frame(
#'   sport = c(1, 0, 1, 0, 1), travel = c(0, 1, 1, 0, 0),
#'   p_sport = c(0.9, 0.2, 0.6, 0.4, 0.3), p_travel = c(0.1, 0.8, 0.7, 0.6, 0.2)
#' )
#' tally_multilabel(posts, c(sport, travel), starts_with("p_"), prefix = "p_") |>
#'   at_threshold(0.5) |>
#'   assess(exact_match, hamming_loss, f1, average = c("none", "micro"))
#'
#' tagged <- data.frame(tags = c("sport", "sport,travel", ""), said = c("sport", "travel", "sport"))
#' tally_multilabel(tagged, tags, said, sep = ",") |>
#'   at_threshold(0.5) |>
#'   assess(f1, average = "samples")
tally_multilabel <- function(data = NULL, truth, score, ..., prefix = NULL, positive = NULL,
                             by = NULL, counts = NULL, weights = NULL, classifier = NULL,
                             id = NULL, na_rm = FALSE, cluster = NULL, strata = NULL,
                             absent = c("keep", "drop"), sep = NULL, none = "", labels = NULL) {
  refuse_two_class_arguments(...names())
  check_no_dots(...)
  absent <- match_choice(absent, c("keep", "drop"))
  quos <- column_quos(
    truth = rlang::enquo(truth), prediction = rlang::quo(NULL), score = rlang::enquo(score)
  )
  if (is.matrix(data)) check_data(data, "score", "tally_multilabel")
  for (arg in c("truth", "score")) {
    is_missing <- rlang::quo_is_missing(quos[[arg]]) || rlang::quo_is_null(quos[[arg]])
    check_given(is_missing, arg, "a column for each label")
  }
  check_flag(na_rm)
  joining <- read_joining(sep, none, labels, na_rm)
  data <- local_lazy_table(data)
  joined <- find_joined(data, quos, joining)
  is_truths <- rlang::names2(prefix) == "truth"
  check_joined_arguments(joined, is_truths, positive, labels)
  truth_prefix <- read_prefix(if (any(is_truths)) prefix[is_truths], "truth")
  if (joined[["score"]]) quos[c("prediction", "score")] <- quos[c("score", "prediction")]
  read_truth <- if (!joined[["truth"]]) \(sets) read_patterns(sets, truth_prefix, positive)
  rows <- read_class_rows(data, quos, "score", na_rm, read_truth)
  if (is.null(rows$probs) && !joined[["score"]]) abort_null(quos$score, "score")
  prefix <- read_prefix(if (!all(is_truths)) prefix[!is_truths], unique(rows$owner))
  if (joined[["truth"]]) rows <- with_joined_truth(rows, joining, prefix)
  if (joined[["score"]]) {
    rows <- with_joined_scores(rows, joining, joined[["truth"]])
    prefix <- read_prefix(NULL, unique(rows$owner))
  }
  x <- tally_by_classifier(rows, na_rm, \(rows) tally_label_rows(rows, prefix, na_rm))
  with_flags(x, drops_absent = absent == "drop")
}

# The labels are those that were named, or else the scores' columns, or else those of the truth.
with_joined_truth <- function(rows, joining, prefix) {
  cells <- split_cells(rows$truth, "`truth`", joining, rows$counts)
  labels <- joining$labels %||% labels_in(cells)
  if (is.null(joining$labels) && !is.null(rows$probs)) {
    labels <- names(label_columns(rows, prefix, labels)[[1]])
  }
  if (length(labels) == 0) {
    abort_data(c("No case has a label in {.arg truth}.", i = "Name the labels in {.arg labels}."))
  }
  warn_of_twins(labels)
  found <- as_patterns(cell_flags(cells, labels, "Add what is missing to {.arg labels}."))
  replace(rows, c("truth", "patterns"), found[c("pattern", "patterns")])
}

# For each classifier, the places of its columns in `rows$probs`, named after their labels.
label_columns <- function(rows, prefix, labels) {
  rows$probs[] <- seq_along(rows$probs)
  lapply(match_column_sets(set_field(rows, "truth", NULL), prefix, labels), unlist)
}

tally_label_rows <- function(rows, prefix, na_rm) {
  names <- names(rows$patterns)
  if (rows$size == 0) complete_rows(rows, na_rm)
  columns <- label_columns(rows, prefix, names)
  strangers <- setdiff(names(columns[[1]]), names)
  if (length(strangers) > 0) {
    abort_data(c(
      "{.arg truth} has no column for the label{cli::qty(strangers)}{?s}
       {.val {first_few(strangers, 8)}}.",
      i = "Select the same labels in {.arg truth} and {.arg score}."
    ))
  }
  columns <- lapply(columns, `[`, names)
  rows <- complete_rows(with_known_labels(rows, columns, na_rm), na_rm)
  sample <- index_class_rows(rows)
  ones <- rep(1L, rows$size)
  sets <- lapply(columns, \(places) unname(rows$probs[places]))
  reduced <- reduce_class_scores(sets, ones, sample$cases, rows$labels)
  matrices <- rep(list(count_matrix(ones, ones, sample$cases)), length(sets))
  x <- new_class_tally(rows, sample, names(sets), reduced, names, matrices)
  with_flags(set_field(x, "class_order", names), multilabel = TRUE)
}

# Gives the rows their `labels`. With `na_rm`, a label that lacks a score is unknown too, and a
# row's truth is missing only if all its labels are.
with_known_labels <- function(rows, columns, na_rm) {
  rows$labels <- lapply(unname(rows$patterns), `[`, rows$truth)
  for (places in if (na_rm) columns) {
    for (label in which(vapply(rows$probs[places], anyNA, NA))) {
      gaps <- is.na(rows$probs[[places[[label]]]])
      rows$labels[[label]][gaps] <- NA
      rows$probs[[places[[label]]]][gaps] <- 0
    }
  }
  is_missing <- Reduce(if (na_rm) `&` else `|`, lapply(rows$labels, is.na))
  set_field(rows, "truth", replace(rep(1L, rows$size), is_missing, NA))
}
