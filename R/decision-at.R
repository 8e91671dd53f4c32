# A decision is list(kind, size, value) with, for thresholds, `strict`, and from a rule, `note` and
# perhaps `by_cost`. A budget may be `weighted`, and any may be `pooled`, as decision-pool.R says.
# `cut`, if there is one, is what `value` means on the tally's own scores. Each
# vector holds `size` values, recycled over classifiers and then groups.

#' Flag the scores that reach a threshold
#'
#' A case is flagged when `score >= threshold`, or `>` if `strict`. With `direction = "lower"` the
#' comparison is mirrored. A new decision replaces the old one.
#'
#' `seq(0.1, 0.9, by = 0.1)` holds 0.30000000000000004, which a score of 0.3 would not reach. So a
#' number that misses a short decimal only by such a rounding error means that decimal, except in a
#' group and classifier that has it as a score. Results show it as given. A rule's threshold is
#' exact, and a rule that seems to be for scores on another scale gives a warning.
#'
#' @param x A tally from [tally_scores()] or [tally_multilabel()].
#' @param threshold A numeric vector, whose names, if any, are matched to the classifiers; or a
#'   rule from [threshold_best()] or the like. For an ordered factor, level labels will do. The
#'   default is refused for scores outside \[0, 1\].
#' @param ... Must be empty.
#' @param strict A logical: leave a score that equals the threshold unflagged? A rule has its own.
#' @return The tally, with a decision.
#' @seealso [at_top()], [at_prevalence()]
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> at_threshold(c(0.3, 0.5)) |> assess(precision, recall)
#' test |> at_threshold(c(logistic = 0.4, tree = 0.6)) |> assess(precision, recall)
at_threshold <- function(x, threshold = 0.5, ..., strict = FALSE) {
  check_no_dots(...)
  x <- check_tally(x, unlabelled = TRUE, averaged = TRUE, packed = !is.data.frame(threshold))
  has_labels <- can(x, "several_labels")
  if (!has_labels) check_cuttable(x, "`at_threshold()`")
  check_flag(strict)
  if (is.data.frame(threshold)) {
    if (!missing(strict)) {
      abort_call("A rule has its own {.field strict} column; leave {.arg strict} out.")
    }
    decision <- (if (has_labels) label_rule_decision else rule_decision)(x, threshold)
    return(note_calibration(set_field(x, "decision", decision)))
  }
  if (missing(threshold) && !is_within_unit(score_range(x))) {
    abort_call(c(
      "The default threshold of 0.5 is for probabilities, and the scores run from
       {signif(score_range(x)[[1]], 4)} to {signif(score_range(x)[[2]], 4)}.",
      i = "Give a {.arg threshold} on their scale, or find one with {.fn threshold_best}."
    ))
  }
  value <- read_thresholds(threshold, x$levels)
  size <- length(value)
  if (!is.null(names(threshold))) {
    value <- if (has_labels) {
      label_thresholds(value, names(threshold), x)
    } else {
      match_thresholds(value, names(threshold), x$classifiers)
    }
    size <- nrow(value)
  }
  set_field(x, "decision", threshold_decision(x, c(value), size, strict))
}

# For the functions that cut scores.
check_undecided_scores <- function(x, what, ...) {
  x <- check_tally(x, ...)
  check_cuttable(x, what)
  x
}

check_cuttable <- function(x, what) {
  check_two_classes(x, what)
  check_one_ranking(x, what)
  if (!has_scores(x)) {
    abort_call(c(
      "{what} needs scores, and a tally of labels or counts carries its decision already.",
      i = "Call {.fn assess} on it as it is, or tally the scores with {.fn tally_scores}."
    ))
  }
}

read_thresholds <- function(threshold, levels) {
  if (!is.null(levels) && (is.character(threshold) || is.factor(threshold))) {
    positions <- match(valid_text(as.character(threshold)), valid_text(levels))
    if (anyNA(positions)) {
      abort_argument("threshold", paste("among the levels", toString(first_few(levels))), threshold)
    }
    threshold <- positions
  }
  if (!is_numbers(threshold)) {
    abort_argument("threshold", "numbers with none missing, or a rule", threshold)
  }
  as.double(threshold)
}

# A column of thresholds for each classifier.
match_thresholds <- function(value, names, classifiers) {
  owner <- match(valid_text(names), classifiers)
  if (anyNA(owner) || length(unique(tabulate(owner, length(classifiers)))) > 1) {
    abort_call(c(
      "Named thresholds must name every classifier, equally often, and nothing else.",
      x = "The names are {.val {first_few(names)}}; the classifiers are
           {.val {first_few(classifiers)}}.",
      i = "To use each threshold for every classifier, drop the names with {.fn unname}."
    ))
  }
  matrix(value[order(owner)], ncol = length(classifiers))
}

#' Flag the best-scored cases
#'
#' For a fixed budget: Precision@N and Recall@N. A tie across the boundary gives the mean counts
#' over all orders of the tied cases, so row order never matters. The default intervals and tests
#' allow for the cut moving from sample to sample.
#'
#' @param x A tally from [tally_scores()].
#' @param n A numeric vector of whole numbers: how many cases to flag in each group. A smaller
#'   group is flagged whole, with a note.
#' @param ... Must be empty.
#' @param prop A numeric vector, instead of `n`: the share of each group to flag, rounded down to
#'   whole cases.
#' @param weighted A logical: take `n` or `prop` of the tally's weight, if it has weights, and not
#'   of its rows? A case on the boundary is then flagged in part. With unequal weights and `FALSE`,
#'   results have a note.
#' @return The tally, with a decision. Results have a `top` or `prop` column.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
#' test |> at_top(c(10, 50)) |> assess(precision, recall)
#' test |> at_top(prop = 0.1) |> assess(lift)
at_top <- function(x, n = NULL, ..., prop = NULL, weighted = FALSE) {
  check_no_dots(...)
  x <- check_undecided_scores(x, "`at_top()`", unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  check_flag(weighted)
  if (is.null(n) == is.null(prop)) {
    abort_call("Give either {.arg n}, a number of cases, or {.arg prop}, a share of them.")
  }
  given <- n %||% prop
  cut <- if (is_numbers(given)) as_decimal(as.double(given)) else given
  if (is.null(n)) {
    check_shares(cut, ends = TRUE, arg = "prop")
  } else if (!is_numbers(n) || !all(is.finite(cut) & cut >= 0 & cut == round(cut))) {
    abort_argument(
      "n", "whole numbers of at least 0", n,
      i = "For a share of the cases, use {.arg prop}."
    )
  }
  value <- if (is.null(n)) as.double(prop) else cut
  decision <- list(kind = if (is.null(n)) "prop" else "top", size = length(value), value = value)
  if (any(cut != value)) decision$cut <- cut
  if (weighted && has_weights(x)) decision$weighted <- TRUE
  set_field(x, "decision", decision)
}

#' Restate results at another prevalence
#'
#' What does a test validated at 30% do at 1%? The classes are reweighted to that share of
#' positives, and the total is kept. Recall, specificity and the AUC stay as they are, with their
#' intervals; precision, NPV, F1, accuracy and the PR curve move.
#'
#' Intervals rest on the observed counts. Scores are not adjusted: [adjust_prior()] does that, and
#' a metric of probabilities has a note if they plainly need it. The reweighting applies before
#' [at_top()], whatever the order of the calls, so it cannot follow a [tally_pool()] of groups that
#' each had their own top.
#'
#' @param x A tally of two classes.
#' @param prevalence A numeric vector of shares above 0 and below 1.
#' @return The tally. Results have a `prevalence` column.
#' @export
#' @examples
#' tally_counts(tp = 90, fn = 10, fp = 20, tn = 180) |>
#'   at_prevalence(c(0.3, 0.01)) |>
#'   assess(ppv, npv)
at_prevalence <- function(x, prevalence) {
  x <- check_tally(x, averaged = TRUE, packed = TRUE)
  check_two_classes(x, "`at_prevalence()`")
  check_able(x, "restating", "`at_prevalence()`")
  check_given(missing(prevalence), "prevalence", "the share of positives, such as 0.01")
  check_shares(prevalence)
  if (is_pooled(x) && flags_top(x)) abort_restated_budgets()
  note_calibration(set_field(x, "prevalence", as.double(prevalence)))
}
