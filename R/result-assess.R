#' Compute metrics, with their intervals
#'
#' @section Expressions:
#' An expression combines metrics with your own variables and functions, element by element:
#' `cost = 5 * fn + fp`. A metric's name wins over a variable of yours; `.env$n` picks the variable.
#' With [amounts][hitmiss-amounts], `profit = tn(gain) - fn(loss)` sums money.
#'
#' With weights, `n` and `n_flagged` still count rows, so it is an error to mix them with weighted
#' sums, as in `tp / n`. Write `total` and `tp + fp`. Shares and conditions of either kind may mix.
#'
#' @param .x A tally.
#' @param ... Metrics: bare names, strings, `all_of(names)`, calls such as `fbeta(2)`, and named
#'   expressions of them. [metric_catalog()] lists them. With none: accuracy, recall, specificity,
#'   fpr, fnr, precision, npv, f1 and gmean if there is a decision, then auc if there are scores,
#'   then average_precision if there is no decision. For several labels at a threshold:
#'   exact_match, hamming_loss, recall, precision, f1 and auc. With `abstain`, also answer_rate.
#' @param ci [ci_analytic()], [ci_bootstrap()], or `NULL` for no intervals.
#' @param average A character vector, for many classes or labels: any of `"none"` (a row per
#'   class), `"macro"`, `"micro"`, `"weighted"` and, for [several labels][tally_multilabel],
#'   `"samples"` (the mean over cases). `NULL` means `c("none", "macro")`.
#' @param .counts A logical: add each rate's `numerator` and `denominator`, before `estimate`? They
#'   are weighted as the rate is, and `NA` for other metrics and for means over classes.
#' @return A tibble with a row per metric at each group, classifier and decision. Its columns are
#'   the groups; `classifier`; where they apply, `threshold`, `top` or `prop`, `prevalence`, `class`
#'   and `average`; then `metric` as you wrote it, `estimate`, `conf.low`, `conf.high`, the
#'   interval's `method`, and a `note`. An undefined estimate is `NA`, and the note says why.
#'   After it come the result's [facts][hitmiss-results], such as `conf.level`.
#' @seealso [hitmiss-limits], for very large results.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> assess(auc, partial_auc(fpr = c(0, 0.1)))
#' test |> at_threshold(0.5) |> assess()
#' test |> at_threshold(c(0.3, 0.5)) |> assess(gmean, fbeta(2), cost = 5 * fn + fp)
assess <- function(.x, ..., ci = ci_analytic(), average = NULL, .counts = FALSE) {
  x <- check_leading_tally(.x, ...names(), unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  check_ci(ci, x)
  x <- unpack_for(x, rlang::quos(...), ci)
  check_flag(.counts)
  if (.counts) check_group_names(names(x$groups), count_columns)
  request <- request_for(x, rlang::quos(...))
  if (is.null(fields_of(x)$averaging)) {
    return(with_facts(assess_sets(x, request, ci, average, .counts), ci, request$outputs))
  }
  if (.counts) abort_call("A mean over groups is no ratio of counts: leave {.arg .counts} out.")
  average_results(x, request, ci, !missing(ci), \(x, ci) assess_sets(x, request, ci, average))
}

assess_sets <- function(x, request, ci, average, counts = FALSE) {
  by_decision(x, ci, function(x) {
    found <- find_estimates(x, request, average)
    results_of <- function(x, found) {
      find <- \(targets, contrast) with_intervals(targets, contrast, ci)
      results <- route_targets(x, found, ci, find)
      if (counts) Map(with_counts, results, found$targets, list(x)) else results
    }
    results <- past_unknown(results_of(x, found), x, request, results_of)
    stack_estimates(x, found, found$keys, request, results)
  })
}

# Cases that no others stand for leave their group's `results` undefined. But what is of the flagged
# cases alone, or of the rest, stands if it is the same whichever class they have.
past_unknown <- function(results, x, request, results_of) {
  observation <- observation_of(x)
  if (!observation$estimates_weights || outcome_of(x)$by_class) {
    return(results)
  }
  is_one_sided <- vapply(request$outputs, function(output) {
    term <- output_term(output)
    cells <- if (is_rate(term) && term$kind == "rate") unlist(rate_cells(term$name)) else term$name
    !is.null(term) && (all(cells %in% c("tp", "fp")) || all(cells %in% c("fn", "tn")))
  }, NA)
  filled <- if (any(is_one_sided)) observation$either_way(x)
  if (is.null(filled)) {
    return(results)
  }
  found <- lapply(filled, find_estimates, request, NULL)
  Map(function(result, other, target, may_stand) {
    agrees <- abs(other$estimate - target$estimate) <= 1e-12 * abs(target$estimate)
    at <- which(may_stand & is.na(result$estimate) & agrees)
    replace_interval(result, at, slice_interval(other, at))
  }, results, results_of(filled[[2]], found[[2]]), found[[1]]$targets, is_one_sided)
}

# The tally with as much of its packed cases as these metrics can tell. Resamples draw every case.
unpack_for <- function(x, quos, ci) {
  if (!is_packed(x)) {
    return(x)
  }
  reads_each_score <- function(output) {
    families <- vapply(output$terms, `[[`, "", "interval")
    is_smooth <- all(families %in% smooth_families) &&
      !any(term_names(output) %in% c("mean_score", "oe_ratio"))
    any(reads_scores(output$terms)) && !is_smooth
  }
  outputs <- if (length(quos) > 0) new_request(quos, x$amounts)$outputs
  exact <- any(ci$method == "bootstrap", vapply(outputs, reads_each_score, NA))
  observation_of(x)$unpack(x, exact)
}

request_for <- function(x, quos) {
  x <- fields_of(x)
  request <- if (length(quos) > 0) new_request(quos, x$amounts) else request_of(default_metrics(x))
  check_request(x, request)
  check_result_size(x, thresholds = x$decision$size, metrics = length(request$outputs))
  request$caveats <- tally_caveats(x, request$outputs)
  request$ordinal <- ordinal_scale(x)
  request
}

# A result keeps this as `hitmiss_ordinal`, so that thresholds can be shown by their levels' labels.
ordinal_scale <- function(x) if (!is.null(x$levels)) unclass(x)[c("levels", "classifiers")]

with_ordinal <- function(result, scale) `attr<-`(result, "hitmiss_ordinal", scale)

default_metrics <- function(x) {
  if (!can(x, "truth")) {
    return(c("n", "flag_rate"[has_decision(x)], "mean_score"[has_probabilities(x)]))
  }
  c(
    if (has_decision(x)) outcome_of(x)$decision_metrics,
    if (abstains(x) || is_answered(x)) "answer_rate",
    if (has_scores(x)) "auc",
    if (!has_decision(x)) "average_precision"
  )
}
