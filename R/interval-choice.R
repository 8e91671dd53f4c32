#' Choose how intervals are computed
#'
#' [hitmiss-methods] gives each procedure's formula, and `vignette("uncertainty")` its measured
#' coverage. No interval leaves its metric's range, or has zero width because a sample was perfect.
#' A raw count has none, nor has a quantity fixed by design, such as `flag_rate` after [at_top()],
#' nor a measure of a single list, such as `ndcg`.
#'
#' * `ci_analytic()` is deterministic and leaves the random seed alone. It covers every other
#'   metric and expression.
#' * `ci_bootstrap()` gives percentile intervals, also for curves. It follows [set.seed()], on any
#'   number of threads, and notes how many resamples were undefined. If so many agree that it has no
#'   width, it gives the analytic interval and a note. Under weights, and where a class has under 50
#'   cases or 100 clusters, it is widened to hold the analytic one.
#'
#' Both follow a tally's [clusters and strata][hitmiss-clusters].
#'
#' @param level A number above 0 and below 1: the confidence level.
#' @param proportion A string: `"wilson"`, or `"exact"` (Clopper and Pearson's) for the intervals
#'   of rates. Exact intervals cannot be used with weights, clusters or strata.
#' @param std_error A logical: add the column `std.error` after `estimate`? It is the first-order
#'   standard error on the metric's own scale, without the widening that intervals get: DeLong's
#'   for an AUC, Obuchowski's with clusters, and otherwise the survey package's for the design.
#'   After [at_top()] it lets the cut move, unless the budget counts rows that have weights.
#'   It is `NA` for what has no influence function, such as `ici`, or never has an interval.
#' @param times A whole number from 2 up to a [limit][hitmiss-limits]: how many resamples.
#' @param stratify A logical: keep the class sizes fixed? That is right for precision and the like
#'   only if the study fixed them too. After [at_prevalence()] they always are.
#' @return A value for the `ci` argument of [assess()] and [assess_difference()].
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes") |> at_threshold(0.5)
#' test |> assess(recall, ci = ci_analytic(level = 0.9, proportion = "exact"))
#'
#' set.seed(1)
#' test |> assess(auc, gap = auc - average_precision, ci = ci_bootstrap())
ci_analytic <- function(level = 0.95, proportion = c("wilson", "exact"), std_error = FALSE) {
  check_shares(level, single = TRUE)
  check_flag(std_error)
  if (!missing(proportion)) proportion <- match_choice(proportion, c("wilson", "exact"))
  settings <- list(method = "analytic", level = level, proportion = proportion[[1]])
  if (std_error) settings$std_error <- TRUE
  class(settings) <- "hitmiss_ci"
  settings
}

#' @rdname ci_analytic
#' @export
ci_bootstrap <- function(times = 2000, level = 0.95, stratify = FALSE) {
  check_whole_number(times, 2, most_resamples)
  check_shares(level, single = TRUE)
  check_flag(stratify)
  structure(
    list(method = "bootstrap", level = level, times = as.integer(times), stratify = stratify),
    class = "hitmiss_ci"
  )
}

#' @export
print.hitmiss_ci <- function(x, ...) {
  settings <- vapply(x[names(x) != "method"], describe, "")
  cat("ci_", x$method, "(", toString(paste(names(settings), "=", settings)), ")\n", sep = "")
  invisible(x)
}

check_ci <- function(ci, x) {
  if (is.null(ci)) {
    return(invisible())
  }
  if (!inherits(ci, "hitmiss_ci")) {
    abort_argument(
      "ci", "`ci_analytic()`, `ci_bootstrap()` or NULL", ci,
      i = "For another level, write {.code ci = ci_analytic(level = 0.9)}."
    )
  }
  ci <- unclass(ci)
  if (identical(ci$proportion, "exact")) {
    check_simple_sample(x, "An exact interval", "Use {.code proportion = \"wilson\"}.")
  }
  if (identical(ci$method, "bootstrap")) check_able(x, "sampling", "`ci_bootstrap()`")
  if (isTRUE(ci$stratify)) check_able(x, "every_class", "`stratify = TRUE`")
  if (isTRUE(ci$std_error)) check_group_names(names(x$groups), "std.error")
}
