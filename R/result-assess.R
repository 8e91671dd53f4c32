#' Compute metrics, with their intervals
#'
#' @section Expressions:
#' An expression combines metrics with your own variables and functions, element by element:
#' `cost = 5 * fn + fp`. A metric's name wins over a variable of yours; `.env$n` picks the variable.
#'
#' @param .x A tally.
#' @param ... Metrics: bare names, strings, `all_of(names)`, calls such as `fbeta(2)`, and named
#'   expressions of them. [metric_catalog()] lists them. With none: accuracy, recall, specificity,
#'   fpr, fnr, precision, npv, f1 and gmean if there is a decision, then auc if there are scores,
#'   then average_precision if there is no decision.
#' @param ci [ci_analytic()], [ci_bootstrap()], or `NULL` for no intervals.
#' @param average A character vector, for a tally from [tally_classes()]: any of `"none"` (a row
#'   per class), `"macro"`, `"micro"` and `"weighted"`. `NULL` means `c("none", "macro")`.
#' @return A tibble with a row per metric at each group, classifier and decision. Its columns are
#'   the groups; `classifier`; where they apply, `threshold`, `top` or `prop`, `prevalence`, `class`
#'   and `average`; then `metric` as you wrote it, `estimate`, `conf.low`, `conf.high`, the
#'   interval's `method`, and a `note`. An undefined estimate is `NA`, and the note says why.
#' @seealso [hitmiss-limits], for very large results.
#' @export
#' @examples
#' test <- tally_scores(pima_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> assess(auc, partial_auc(fpr = c(0, 0.1)))
#' test |> at_threshold(0.5) |> assess()
#' test |> at_threshold(c(0.3, 0.5)) |> assess(gmean, fbeta(2), cost = 5 * fn + fp)
assess <- function(.x, ..., ci = ci_analytic(), average = NULL) {
  check_leading_tally(.x, ...names())
  check_ci(ci, .x)
  request <- request_for(.x, rlang::enquos(...))
  if (.x$kind == "classes") {
    return(assess_classes(.x, request, ci, average))
  }
  if (!is.null(average)) {
    abort_call(c(
      "{.arg average} is for averages over classes, and this tally has a positive class.",
      i = "Use {.fn tally_classes} to average over classes, or {.fn average_over} for folds."
    ))
  }
  plan <- new_plan(.x)
  results <- assess_points(plan, request, estimate_points(plan, request$terms), ci)
  stack_results(point_keys(.x, plan), point_order(.x, plan), request, results, "hitmiss_assessment")
}

request_for <- function(x, quos) {
  request <- if (length(quos) > 0) new_request(quos) else request_of(default_metrics(x))
  check_request(x, request)
  check_result_size(x, thresholds = x$decision$size, metrics = length(request$outputs))
  request$caveats <- tally_caveats(x, request$outputs)
  request
}

default_metrics <- function(x) {
  c(
    if (has_decision(x)) {
      c("accuracy", "recall", "specificity", "fpr", "fnr", "precision", "npv", "f1", "gmean")
    },
    if (has_scores(x)) "auc",
    if (!has_decision(x)) "average_precision"
  )
}

# For each output, list(estimate, conf.low, conf.high, method, note) with a value per point.
assess_points <- function(plan, request, points, ci) {
  described <- lapply(request$outputs, describe_output, plan, points)
  estimates <- lapply(described, `[[`, "estimate")
  intervals <- if (is.null(ci)) {
    lapply(estimates, no_interval)
  } else if (ci$method == "bootstrap") {
    bootstrap_intervals(plan, request, points, estimates, ci)
  } else {
    analytic_intervals(plan, request, points, estimates, ci)
  }
  Map(with_interval, described, intervals)
}

# An undefined estimate has no interval, and its note has said why.
with_interval <- function(described, interval) {
  undefined <- is.na(described$estimate)
  if (any(undefined)) interval <- lapply(interval, replace, undefined, NA)
  interval$note <- join_notes(described$note, interval$note)
  c(described["estimate"], interval)
}

# One row per output at each point, the points taken in `order`.
stack_results <- function(keys, order, request, results, class) {
  outputs <- length(results)
  interleave <- function(field) {
    as.vector(do.call(rbind, lapply(results, \(result) result[[field]][order])))
  }
  fields <- lapply(rlang::set_names(names(results[[1]])), interleave)
  fields$note <- write_notes(join_notes(fields$note, request$caveats))
  new_result(
    c(
      slice_columns(keys, rep(order, each = outputs)),
      list(metric = rep(vapply(request$outputs, `[[`, "", "label"), length(order))),
      fields
    ),
    class = class
  )
}
