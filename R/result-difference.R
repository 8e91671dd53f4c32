#' Compare classifiers, or groups
#'
#' Compares each classifier with a reference on the same cases, or with `between`, each group with
#' a reference group. `vignette("uncertainty")` gives the methods and their measured error rates.
#'
#' | Metric | Same cases | Independent groups |
#' |---|---|---|
#' | `auc`, `gini` | DeLong's paired test | DeLong's unpaired test |
#' | `accuracy`, `recall`, `specificity` | McNemar's exact test | Newcombe's interval |
#' | Other metrics of counts | The joint posterior | MOVER, which is Newcombe's for a rate |
#' | Other metrics of scores | Influence of each case, or a fixed bootstrap | MOVER |
#'
#' With weights, and for accuracy after [at_prevalence()], the joint posterior replaces McNemar's
#' test. With [clusters or strata][hitmiss-clusters], paired tests sum each case's influence, and
#' MOVER allows for what two groups share.
#'
#' @param .x A tally of two classes. Without `between`, it needs several classifiers and their
#'   pairing, which `paired = FALSE`, [tally_counts()] and `c()` of different classifiers lack.
#' @inheritParams assess
#' @param reference A string: the classifier to compare with. With `between`, a single value of
#'   that column. By default, the first.
#' @param between One of the tally's `by` columns, bare or as a string, or `NULL`. Its groups must
#'   hold different cases, unless the tally's `cluster` says which are the same.
#' @return The tibble of [assess()], whose `estimate` is the classifier's (or group's) value minus
#'   the reference's. It adds `reference` after `classifier`, `reference_threshold` after
#'   `threshold`, and the two-sided `p.value` after `conf.high`.
#' @export
#' @examples
#' test <- tally_scores(pima_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> assess_difference(auc)
#' test |> at_threshold(0.5) |> assess_difference(recall, f1, reference = "tree")
assess_difference <- function(.x, ..., reference = NULL, between = NULL, ci = ci_analytic()) {
  .x <- check_leading_tally(.x, ...names())
  check_two_classes(.x, "`assess_difference()`")
  check_ci(ci, .x)
  request <- request_for(.x, rlang::enquos(...))
  between <- rlang::enquo(between)
  paired <- rlang::quo_is_null(between)
  pairs <- if (paired) pair_classifiers(.x, reference) else pair_groups(.x, between, reference)

  points <- estimate_points(pairs$plan, request$terms)
  units <- unname(pairs[c("first", "second")])
  sides <- lapply(units, pick_units, contrast = single_contrast(pairs$plan, points$cells))
  contrast <- difference_contrast(if (paired) "paired" else "between", sides)
  targets <- lapply(request$outputs, function(output) {
    described <- describe_output(output, pairs$plan, points)
    parts <- lapply(units, \(side) slice_interval(described, points_of_units(pairs$plan, side)))
    new_target(output, do.call(describe_difference, parts), lapply(parts, `[[`, "estimate"))
  })

  keys <- point_keys(.x, contrast$plan)
  keys <- append(keys, list(reference = rep(pairs$reference, point_count(contrast$plan))),
                 after = match("classifier", names(keys)))
  if (!is.null(keys[["threshold"]])) {
    keys <- append(keys, list(reference_threshold = sides[[2]]$plan$key),
                   after = match("threshold", names(keys)))
  }
  results <- with_intervals(targets, contrast, ci)
  stack_results(keys, point_order(.x, contrast$plan), request, results, "hitmiss_assessment")
}

describe_difference <- function(first, second) {
  estimate <- first$estimate - second$estimate
  other <- !is.na(second$note) & !vctrs::vec_equal(first$note, second$note, na_equal = TRUE)
  note <- join_notes(first$note, note_where(other, new_note("reference", second$note)))
  both_infinite <- is.infinite(first$estimate) & is.na(estimate) & !is.na(second$estimate)
  note <- join_notes(note, note_where(both_infinite, new_note("both_infinite")))
  list(estimate = replace(estimate, is.na(estimate), NA), note = note)
}
