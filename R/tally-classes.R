# Beside a tally's usual fields, one of many classes has:
# * classes, and class_order: the factor levels that order them.
# * matrices: one per classifier, each a ledger with `predicted` for its places: a row per cell that
#   is not empty, and per cluster. A tie for the most probable class leaves fractions of cases.
# * tables, ledger: from probabilities, a table per class against the rest, and their ledger.

#' Tally a classifier of many classes
#'
#' From predicted labels, from a probability per class, or from both. [assess()] then gives the
#' metrics of the whole matrix, a row for each class against the rest, and their averages.
#' `vignette("many-classes")` explains them.
#'
#' The classes are those that occur in `truth` or `predicted` or have a column in `probs`. They come
#' out sorted, or in the order of the factor's levels. Their number has a [limit][hitmiss-limits].
#'
#' @inheritParams tally_scores
#' @param predicted One column or expression of labels per classifier, or `NULL`. Without it, the
#'   decision is the most probable class, and a tie is shared equally.
#' @param probs One classifier's probabilities, or `NULL`: columns picked as `score` is in
#'   [tally_scores()], or a matrix or data frame. They are matched to the classes by name, with or
#'   without a `.pred_` prefix. Each row must sum to 1, up to rounding.
#' @return A tally, of class `hitmiss_tally`.
#' @export
#' @examples
#' fit <- MASS::lda(Species ~ Sepal.Length + Sepal.Width, iris)
#' flowers <- tally_classes(iris, Species, probs = predict(fit)$posterior)
#' confusion_matrix(flowers)
#' flowers |> assess(accuracy, f1, auc)
tally_classes <- function(data = NULL, truth, predicted = NULL, ..., probs = NULL, by = NULL,
                          counts = NULL, weights = NULL, na_rm = FALSE, cluster = NULL,
                          strata = NULL) {
  check_no_dots(...)
  check_flag(na_rm)
  quos <- list(
    truth = rlang::enquo(truth), prediction = rlang::enquo(predicted), probs = rlang::enquo(probs),
    by = rlang::enquo(by), counts = rlang::enquo(counts), weights = rlang::enquo(weights),
    cluster = rlang::enquo(cluster), strata = rlang::enquo(strata)
  )
  if (is_survey(data)) {
    survey <- read_survey(data, quos)
    data <- survey$data
    quos$survey <- survey$rows
  }
  is_remote <- inherits(data, "tbl_lazy")
  if (!is_remote) check_data(data, "probs")
  check_given(rlang::quo_is_missing(quos$truth), "truth", "the true classes")
  has_labels <- !rlang::quo_is_null(quos$prediction)
  if (!has_labels && rlang::quo_is_null(quos$probs)) {
    abort_call(c(
      "Give {.arg predicted}, {.arg probs} or both.",
      i = "For a tidymodels result, write {.code probs = starts_with(\".pred_\")}."
    ))
  }
  if (is_remote) {
    return(tally_classes_sql(data, quos, na_rm))
  }
  rows <- read_cases(data, quos, "classes")
  rows$predictions <- list()
  if (has_labels) rows$predictions <- read_classifiers(quos$prediction, data, "predicted")
  rows$probs <- read_probs(quos$probs, data)
  if (length(rows$predictions) > 1 && !is.null(rows$probs)) {
    abort_call(c(
      "{.arg probs} belongs to one classifier, and {.arg predicted} has
       {length(rows$predictions)}.",
      i = "Probability columns go in {.arg probs} alone. Tally each classifier's separately."
    ))
  }
  tally_class_rows(rows, na_rm)
}

tally_class_rows <- function(rows, na_rm) {
  rows <- complete_rows(plain_rows(rows), na_rm)
  truth <- rows$truth
  predicted <- lapply(rows$predictions, align_labels, truth)
  seen <- seen_classes(truth, predicted)
  probs <- if (!is.null(rows$probs)) match_probs(rows$probs, seen, truth$value_labels)
  classes <- sort_labels(c(seen, names(probs)), truth$levels)
  codes_of <- function(labels) label_codes(labels, match(labels$text, classes))
  codes <- codes_of(truth)
  groups <- index_groups(rows$groups)
  warn_of_twin_groups(groups$keys)
  sampling <- index_design(rows)
  cases <- new_cases(rows$size, groups, row_sums(rows), cluster = sampling$index)
  matrices <- lapply(unname(predicted), \(labels) count_matrix(codes, codes_of(labels), cases))

  reduced <- list(tables = list())
  if (!is.null(probs)) {
    probs <- unname(probs[classes])
    reduced <- reduce_probs(probs, codes, cases)
    check_prob_range(reduced$tables, classes)
    best <- in_core(core_most_probable(probs, thread_count()))
    check_prob_sums(probs, best$sum)
    if (length(matrices) == 0) matrices <- list(most_probable_matrix(codes, probs, best, cases))
  }
  x <- new_tally(
    "classes", if (length(predicted) > 0) names(predicted) else "probs", groups$keys,
    reduced$tables, reduced$ledger,
    weighted = !is.null(rows$weights), dropped = rows$dropped, weightless = rows$weightless,
    classes = to_value_labels(classes, truth$value_labels), class_order = truth$levels,
    matrices = matrices
  )
  with_design(x, sampling$design)
}

seen_classes <- function(truth, predicted) {
  guesses <- unique(unlist(lapply(predicted, `[[`, "text"), use.names = FALSE))
  strangers <- setdiff(guesses, c(truth$text, truth$levels))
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

reduce_probs <- function(probs, truth, cases) {
  counted <- lapply(seq_along(probs), function(class) {
    cases$positive <- core_mask_equal(truth, class, thread_count())
    count_scores(probs[[class]], cases, keep = TRUE)
  })
  list(
    tables = lapply(counted, `[[`, "table"),
    ledger = count_ledger(truth, lapply(counted, `[[`, "places"), cases)
  )
}

count_matrix <- function(truth, predicted, cases) {
  shared <- is.double(cases$sums$cases) && any(cases$sums$cases %% 1 != 0)
  cases$whole <- cases$whole && !shared
  cells <- count_ledger(truth, list(predicted), cases)
  cells$places <- cells$places[[1]]
  rlang::set_names(cells, sub("places", "predicted", names(cells)))
}

most_probable_matrix <- function(truth, probs, best, cases) {
  tied <- which(best$ties > 1L)
  if (length(tied) == 0) {
    return(count_matrix(truth, best$first, cases))
  }
  highest <- do.call(pmax, lapply(probs, `[`, tied))
  winners <- lapply(probs, \(p) tied[p[tied] == highest])
  rows <- c(seq_along(truth)[-tied], unlist(winners))
  predicted <- c(best$first[-tied], rep(seq_along(probs), lengths(winners)))

  sums <- cases$sums
  sums$cases <- sums$cases %||% rep(1, length(truth))
  if (!is.null(sums$weight)) sums$square <- sums$square %||% sums$weight^2
  cases$sums <- lapply(Filter(length, sums), \(amount) amount[rows] / best$ties[rows])
  cases[c("group", "cluster")] <- list(cases$group[rows], cases$cluster[rows])
  count_matrix(truth[rows], predicted, cases)
}

# The matrices as the core reads them. A set is a group and classifier.
matrix_sets <- function(x) {
  groups <- nrow(x$groups)
  list(
    matrices = x$matrices, groups = groups, classes = length(x$classes), design = x$design,
    group = rep(seq_len(groups), each = length(x$classifiers)),
    matrix = rep(seq_along(x$classifiers), groups)
  )
}

check_prob_range <- function(tables, classes) {
  for (place in seq_along(tables)) {
    what <- describe_columns(classes[[place]], "probs")
    check_unit_range(score_range(list(tables = tables[place])), what)
  }
}
