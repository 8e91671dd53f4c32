#' Oversample or undersample training rows
#'
#' Evens out two or more classes. Resample only the rows that train a model: a test set must keep
#' its real class ratio, and copies of a row must not fall on both sides of a split.
#'
#' A model fitted to rebalanced rows overstates the rare class's probability, which
#' [adjust_prior()] undoes. Draws follow [set.seed()].
#'
#' @param data A data frame, tibble or data.table; a dplyr grouping acts as `by`.
#' @param truth The classes: a column or an expression, as in [tally_scores()].
#' @param method A string. `"over"` keeps every row, and adds random copies of the smaller classes'
#'   rows. `"under"` draws from the larger classes without replacement.
#' @param ... Must be empty.
#' @param ratio A number above 0 and at most 1: the size wanted for the smallest class, as a share
#'   of the largest. Sizes are rounded to whole rows. A class that is near enough is left alone.
#' @param by Columns, picked as in `dplyr::select()`. Each of their groups is rebalanced by itself,
#'   among the classes that it has. A group of one class is kept as it is, with a warning.
#' @return Rows of `data`, of the same type. Those kept are in their order, and any copies follow,
#'   up to a [limit][hitmiss-limits].
#' @seealso [assess_remedies()], `vignette("imbalance")`
#' @export
#' @examples
#' train <- subset(wilms_scores, study == 3)
#' set.seed(1)
#' table(rebalance(train, relapse)$relapse)
#' table(rebalance(train, relapse, "under", ratio = 0.5)$relapse)
rebalance <- function(data, truth, method = c("over", "under"), ..., ratio = 1, by = NULL) {
  check_no_dots(...)
  check_rows_in_memory(data)
  check_given(missing(truth), "truth", "the column of classes")
  method <- match_choice(method, c("over", "under"))
  if (!is_number(ratio) || ratio <= 0 || ratio > 1) {
    abort_argument(
      "ratio", "a number above 0 and at most 1", ratio,
      i = "It is minority to majority: 0.5 gives one rare case for two common ones."
    )
  }
  class <- read_class_codes(rlang::enquo(truth), data)
  group <- vctrs::vec_group_id(new_result(read_groups(rlang::enquo(by), data), nrow(data)))
  take_rows(data, balanced_rows(class, method, ratio, group))
}

check_rows_in_memory <- function(data, arg = rlang::caller_arg(data)) {
  check_given(missing(data), arg, "a data frame")
  if (!is.data.frame(data)) {
    abort_argument(
      arg, "a data frame", data,
      i = if (inherits(data, "tbl_lazy")) "Bring the rows into memory with {.fn dplyr::collect}."
    )
  }
  if (nrow(data) == 0) abort_data("{.arg {arg}} has no rows. Check how it was filtered.")
}

# Each row's class, as an integer.
read_class_codes <- function(quo, data) {
  truth <- as_vector(read_column(quo, data, "truth"), "`truth`")
  check_lengths(list(kind = "labels", truth = truth, predictions = list(), size = nrow(data)))
  labels <- read_labels(truth)
  if (anyNA(labels$text)) {
    abort_data(c(
      "{.arg truth} is missing or blank in {sum(label_is_missing(labels))} row{?s}.",
      i = "A row needs a class to be resampled: fill it in, or drop the row."
    ))
  }
  classes <- unique(labels$text)
  if (is.double(truth) && length(classes) > 2 && looks_like_scores(classes)) {
    abort_data(c(
      "{.arg truth} must be classes, but it looks like scores or measurements.",
      i = "Name the outcome, or make classes of it, as in {.code truth = grade >= 3}."
    ))
  }
  warn_of_twins(classes)
  label_codes(labels, match(labels$text, classes))
}

# The row numbers of the resample. A cell is one class within one group.
balanced_rows <- function(class, method, ratio = 1, group = rep(1L, length(class))) {
  cells <- joint_id(group, class)
  sizes <- tabulate(cells)
  owner <- group[match(seq_along(sizes), cells)]
  check_mixed_groups(tabulate(owner))
  starts <- cumsum(sizes) - sizes

  if (method == "under") {
    wanted <- pmin(sizes, round(group_extreme(sizes, owner, largest = FALSE) / ratio))
    shuffled <- order(cells, sample.int(length(cells)))
    return(sort(shuffled[sequence(wanted, from = starts + 1L)]))
  }
  extra <- pmax(0, round(group_extreme(sizes, owner, largest = TRUE) * ratio) - sizes)
  check_copies(sum(extra), length(class), length(unique(class)))
  drawn <- rep(starts, extra) + ceiling(stats::runif(sum(extra)) * rep(sizes, extra))
  c(seq_along(cells), order(cells)[drawn])
}

check_copies <- function(copies, rows, classes) {
  limit <- max(most_copies, 10 * rows)
  if (copies > limit) {
    abort_limit(c(
      "Oversampling {format_count(classes)} classes would add {format_count(copies)} rows; the limit
       is {format_count(limit)}.",
      i = "Check that {.arg truth} holds classes, not identifiers.",
      i = "Lower {.arg ratio}, or use {.code method = \"under\"}."
    ))
  }
}

check_mixed_groups <- function(class_counts) {
  pure <- sum(class_counts == 1)
  if (pure == length(class_counts)) {
    abort_data(c(
      "Rebalancing needs two or more classes, and {if (pure > 1) 'each group has' else 'there is'}
       only one.",
      i = if (pure > 1) "Leave {.arg truth} out of {.arg by} and of any dplyr grouping.",
      i = if (pure == 1) "Check {.arg truth}, and how the rows were filtered."
    ))
  }
  if (pure > 0) warn_hitmiss("{pure} group{?s} ha{?s/ve} only one class, and {?is/are} kept whole.")
}

take_rows <- function(data, rows) {
  # vctrs would keep a data.table's key and indices, which no longer fit the rows.
  if (inherits(data, "data.table")) data[rows, , drop = FALSE] else vctrs::vec_slice(data, rows)
}
