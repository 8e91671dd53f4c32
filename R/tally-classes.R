# Beside a tally's usual fields, one of many classes has:
# * classes, with any that `stray_classes()` marks, and class_order: the truth's factor levels.
# * class_scale: absent, or the named positions of an ordered factor's levels or of value labels.
# * matrices: one per classifier, each a ledger with `predicted` for its places: a row per cell that
#   is not empty, and per cluster. A tie for the most probable class leaves fractions of cases.
# * pairing: absent, or the ledger whose `places` are the classes that paired classifiers predict.
# * tables, ledger: from scores, each classifier's table of each class against the rest, and their
#   ledger. The tables of classifiers that are not paired each have their own.
# * raw_scores, drops_absent: absent, or TRUE after `scores` and `absent = "drop"`.
# * multilabel: absent, or as tally-multilabel.R says.

#' Tally classifiers of many classes
#'
#' From predicted labels, from a probability or score per class, or from both. [assess()] then gives
#' the metrics of the whole matrix, a row for each class against the rest, and their averages;
#' [assess_difference()] compares classifiers or groups on any of them. `vignette("many-classes")`
#' explains them.
#'
#' The classes are those that occur in `truth` or `predicted` or have a column in `probs`. They come
#' out sorted, or in the order of the factor's levels. Their number has a [limit][hitmiss-limits].
#'
#' A label that no case of the whole tally has, and that is no level of `truth`, is not a class: an
#' answer of `"refused"`, say. A case that is given it is a miss of its true class. It has no row of
#' its own and is in no average, the note names it, and [confusion_matrix()] still shows it. To make
#' it a class, make it a level of `truth`. List it in `abstain` to get `answer_rate` and
#' [at_answered()].
#'
#' @inheritParams tally_scores
#' @param predicted One column or expression of labels per classifier, or `NULL`. Without it, the
#'   decision is the most probable class, and a tie is shared equally.
#' @param probs A probability for each class, or `NULL`: columns picked as `score` is in
#'   [tally_scores()], or a matrix or data frame. They are matched to the classes by name. Each row
#'   must sum to 1, up to rounding to two or more decimals. For several classifiers, a named list:
#'   `list(a = starts_with("a_"), b = starts_with("b_"))`.
#' @param scores As `probs`, for numbers that need not be probabilities: margins, logits or votes.
#'   The largest decides. Metrics of probabilities are then errors. Either may be one column that
#'   holds a list of numbers in each row, whose places are the classes 0, 1, 2 and so on.
#' @param prefix A string, or one for each classifier: what to remove from the columns' names before
#'   they are matched to the classes. Without it, `.pred_` is removed where there is one, and
#'   columns such as `confidence(a)` are those of the class in brackets.
#' @param absent A string. With `"keep"`, a class that has no true case in a group makes the macro
#'   averages that it is undefined for `NA`. `"drop"` leaves it out of macro averages,
#'   `balanced_accuracy`, `gmean` and `auc_pairs`, and names it in the note. Cases that are wrongly
#'   given that class still count as errors. Micro and weighted averages never need this.
#' @return A tally, of class `hitmiss_tally`.
#' @seealso [tally_matrix()] for a table of counts; [tally_each_class()] for thresholds and
#'   calibration; [tally_multilabel()] for several labels per case.
#' @export
#' @examplesIf rlang::is_installed("MASS")
#' sepals <- predict(MASS::lda(Species ~ Sepal.Length + Sepal.Width, iris))$posterior
#' flowers <- tally_classes(iris, Species, probs = sepals)
#' confusion_matrix(flowers)
#' flowers |> assess(accuracy, top_k_accuracy(2), f1, auc)
#'
#' petals <- predict(MASS::lda(Species ~ Petal.Length + Petal.Width, iris))$posterior
#' tally_classes(iris, Species, probs = list(sepals = sepals, petals = petals)) |>
#'   assess_difference(accuracy, log_loss, f1)
tally_classes <- function(data = NULL, truth, predicted = NULL, ..., probs = NULL, by = NULL,
                          counts = NULL, weights = NULL, na_rm = FALSE, cluster = NULL,
                          strata = NULL, scores = NULL, prefix = NULL, classifier = NULL,
                          id = NULL, absent = c("keep", "drop"), labelled_within = NULL,
                          labelled_prob = NULL, abstain = NULL) {
  refuse_two_class_arguments(...names())
  check_no_dots(...)
  absent <- match_choice(absent, c("keep", "drop"))
  quos <- column_quos(
    truth = rlang::enquo(truth), prediction = rlang::enquo(predicted), probs = rlang::enquo(probs),
    scores = rlang::enquo(scores)
  )
  quos$abstain <- read_abstain(abstain)
  given <- !vapply(quos[c("prediction", "probs", "scores")], rlang::quo_is_null, NA)
  if (all(given[-1])) abort_call("Give {.arg probs} or {.arg scores}, not both.")
  check_given(rlang::quo_is_missing(quos$truth), "truth", "the true classes")
  rows <- read_class_rows(data, quos, if (given[["scores"]]) "scores" else "probs", na_rm)
  if (length(rows$predictions) == 0 && is.null(rows$probs)) {
    abort_call(c(
      "Give {.arg predicted}, {.arg probs} or both.",
      i = "For a tidymodels result, write {.code probs = starts_with(\".pred_\")}."
    ))
  }
  rows <- match_outputs(rows)
  prefix <- read_prefix(prefix, unique(rows$owner))
  x <- tally_by_classifier(rows, na_rm, \(rows) tally_class_rows(rows, prefix, na_rm))
  with_flags(x, raw_scores = given[["scores"]] && has_scores(x), drops_absent = absent == "drop")
}

# Sets the fields that are TRUE, and leaves the others out.
with_flags <- function(x, ...) {
  flags <- Filter(isTRUE, list(...))
  replace(x, names(flags), flags)
}

# `arg` names the quosure of the classes' columns.
read_class_rows <- function(data, quos, arg, na_rm, read_truth = NULL) {
  check_flag(na_rm)
  check_long_arguments(quos, NULL)
  data <- local_lazy_table(data)
  if (inherits(data, "tbl_lazy")) {
    return(read_class_totals(data, quos, arg, na_rm, read_truth))
  }
  if (is_survey(data)) {
    survey <- read_survey(data, quos)
    data <- survey$data
    quos$survey <- survey$rows
  }
  check_data(data, arg, if (is.null(read_truth)) "tally_classes" else "tally_multilabel")
  if (!is.null(read_truth)) {
    truth <- read_truth(read_column_sets(quos$truth, data, "truth"))
    quos$truth <- rlang::quo(!!truth$pattern)
  }
  rows <- read_cases(data, quos, "classes")
  if (!is.null(read_truth)) rows$patterns <- truth$patterns
  rows$predictions <- list()
  if (!rlang::quo_is_null(quos$prediction)) {
    rows$predictions <- read_classifiers(quos$prediction, data, "predicted")
  }
  rows$classifier <- read_column(quos$classifier, data, "classifier")
  rows$id <- read_keys(quos$id, data, "id")
  with_column_sets(rows, read_column_sets(quos[[arg]], data, arg), arg)
}

# Gives each classifier's labels and columns one name, and one order.
match_outputs <- function(rows) {
  labelled <- names(rows$predictions)
  scored <- unique(rows$owner)
  if (length(labelled) == 0 || length(scored) == 0) {
    return(rows)
  }
  if (length(labelled) == 1 && length(scored) == 1) {
    name <- if (scored == rows$probs_arg) labelled else scored
    rows$owner[] <- names(rows$predictions) <- name
  } else if (setequal(labelled, scored)) {
    rows$predictions <- rows$predictions[scored]
  } else {
    abort_call(c(
      "{.arg predicted} and {.arg {rows$probs_arg}} must be of the same classifiers.",
      x = "{.arg predicted} has {.val {first_few(labelled)}}, and {.arg {rows$probs_arg}} has
           {if (length(scored) == 1) 'one classifier' else toString(scored, 60)}.",
      i = "Name them alike: {.code predicted = c(a = , b = ), {rows$probs_arg} = list(a = , b = )}."
    ))
  }
  rows
}

# `prefix` is as `read_prefix()` gives it.
tally_class_rows <- function(rows, prefix, na_rm) {
  rows <- complete_rows(observation_of(rows, "row_field")$condense(rows, na_rm, NULL), na_rm)
  truth <- rows$truth
  predicted <- lapply(rows$predictions, align_labels, truth)
  seen <- seen_classes(truth, predicted)
  sets <- if (!is.null(rows$probs)) match_column_sets(rows, prefix, seen)
  classes <- sort_labels(c(seen, names(sets[[1]])), truth$levels)
  codes_of <- function(labels) label_codes(labels, match(labels$text, classes))
  codes <- codes_of(truth)
  if (anyNA(codes)) codes[is.na(codes)] <- 1L
  sample <- index_class_rows(rows)
  cases <- sample$cases

  sets <- lapply(sets, \(columns) unname(columns[classes]))
  reduced <- reduce_class_scores(sets, codes, cases)
  best <- lapply(sets, \(columns) in_core(core_most_probable(columns, thread_count())))
  if (identical(rows$probs_arg, "probs")) {
    check_prob_range(reduced$tables, classes)
    Map(\(columns, found) check_prob_sums(columns, found$sum), sets, best)
  }
  decisions <- if (length(predicted) > 0) {
    lapply(predicted, \(labels) list(first = codes_of(labels)))
  } else {
    Map(list_winners, sets, best)
  }
  x <- new_class_tally(
    rows, sample, names(decisions), reduced, to_value_labels(classes, truth$value_labels),
    lapply(unname(decisions), \(own) as_matrix(count_decisions(codes, list(own), cases)))
  )
  if (length(decisions) > 1) x$pairing <- count_decisions(codes, unname(decisions), cases)
  x$class_scale <- class_scale(truth)
  x <- with_flags(x, abstain = !is.null(rows$abstain))
  x
}

# list(groups, design, cases) of complete rows.
index_class_rows <- function(rows) {
  groups <- index_groups(rows$groups)
  warn_of_twin_groups(groups$keys)
  sampling <- index_design(rows)
  cases <- new_cases(rows$size, groups, row_sums(rows), cluster = sampling$index)
  cases <- observation_of(rows, "row_field")$weigh(cases, rows)
  list(groups = groups$keys, design = sampling$design, cases = cases)
}

new_class_tally <- function(rows, sample, classifiers, reduced, classes, matrices) {
  x <- new_tally(
    "classes", classifiers, sample$groups, reduced$tables, reduced$ledger,
    weighted = !is.null(sample$cases$sums$weight), dropped = rows$dropped,
    weightless = rows$weightless, classes = classes, class_order = rows$truth$levels,
    matrices = matrices
  )
  x$recurring <- rows$recurring
  with_design(observation_of(rows, "row_field")$record(x, sample$cases, rows), sample$design)
}

class_scale <- function(truth) {
  if (truth$is_ordered) {
    rlang::set_names(as.double(seq_along(truth$levels)), truth$levels)
  } else if (is.numeric(truth$value_labels)) {
    rlang::set_names(as.double(truth$value_labels), enc2utf8(names(truth$value_labels)))
  }
}

# Each classifier's columns, named after their classes, which must be the same for all.
match_column_sets <- function(rows, prefix, seen) {
  sets <- column_sets(rows)
  classes <- Map(function(columns, own) {
    column_classes(names(columns), own, seen, rows$truth$value_labels, rows$probs_arg)
  }, sets, prefix)
  every <- unique(unlist(classes))
  Map(function(columns, own, prefix) {
    check_has_columns(every, own, names(columns), prefix, rows$probs_arg)
    rlang::set_names(columns, own)
  }, sets, classes, prefix)
}

seen_classes <- function(truth, predicted) {
  guesses <- unique(unlist(lapply(predicted, `[[`, "text"), use.names = FALSE))
  strangers <- setdiff(guesses, c(truth$text, truth$levels, no_answer))
  if (length(strangers) > 0 && looks_like_scores(strangers)) {
    abort_data(c(
      "{.arg predicted} must be labels, but it looks like scores: it holds {strangers[[1]]}.",
      i = "Give a probability per class in {.arg probs}, or one score to {.fn tally_scores}."
    ))
  }
  if (is.null(truth$levels) && !any(truth$text %in% guesses) && length(guesses) > 0 &&
        looks_like_scores(truth$text)) {
    abort_data("{.arg truth} looks like scores. It comes first: are the two arguments swapped?")
  }
  seen <- union(truth$text, guesses)
  if (length(seen) > most_classes) {
    abort_limit(c(
      "There are {format_count(length(seen))} classes; the limit is {format_count(most_classes)}.",
      i = "Check that {.arg truth} and {.arg predicted} are classes, not scores or identifiers."
    ))
  }
  check_comparable(predicted, truth)
  warn_of_twins(seen)
  seen
}

check_prob_range <- function(tables, classes) {
  what <- rep_len(describe_columns(classes, "probs"), length(tables))
  for (place in seq_along(tables)) {
    span <- score_range(list(tables = tables[place]))
    check_unit_range(span, what[[place]], "Or give them as {.arg scores}.")
  }
}

# The nearest argument to `amounts` is `counts`, which is no place for money.
refuse_two_class_arguments <- function(names) {
  given <- intersect(names, c("amounts", "horizon"))
  if (length(given) > 0) {
    abort_call(c(
      "{.arg {given}} need{?s/} a positive and a negative class.",
      i = "Tally one class against the rest, with {.fn tally_scores} or {.fn tally_labels}."
    ))
  }
}
