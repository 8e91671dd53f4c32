#' Limits
#'
#' A slip, such as grouping by an identifier, can ask for more memory than any machine has. So a
#' call that is past one of these limits is refused before it starts that work.
#'
#' | What | Limit |
#' |---|---|
#' | Rows in one `tally_*()` call, in memory | 2,147,483,647; [c()][c.hitmiss_tally] adds more |
#' | Cases in one tally, however they are counted or added | 2^53 - 1, about 9e15 |
#' | Totals from a [database query][hitmiss-databases] | 5 million, or `hitmiss.max_totals` |
#' | Values of `classifier`, with `id`, in a database | 500 |
#' | A text file, for [read_predictions()] | 2 GB |
#' | Classes | 100,000 |
#' | Classes, for each one's own counts with clusters, strata or `std_error` | 4,000 |
#' | Values of `classifier`, with many classes or labels and no `id` | 2,000 |
#' | Cases times classes, to pool or compare the groups of [tally_each_class()] | 100 million |
#' | Clusters times classes, to compare each class's counts | 100 million |
#' | Values in one result | 100 million |
#' | Rows that [rebalance()] adds | 50 million, or ten times those of `data` if that is more |
#' | One plot | 200 panels; 2,000 curves; 10,000 estimates; 1 million cells |
#' | Resamples | 1 million |
#' | Resampled values for one group and classifier | 1 billion |
#'
#' The values in a result are the product of its groups, classifiers, classes, prevalences and
#' thresholds, and of its metrics or the cells of its confusion matrices. A curve has one for each
#' distinct score and prevalence, and may always be as long as its tally. An
#' [averaged][average_over] curve has about 1,000 for each fold.
#'
#' Resampled values are the resamples times the thresholds, classes and metrics, or times the
#' points of a curve's band. Groups and classifiers take turns, so they add only time.
#'
#' With `.against = "rest"` in [assess_difference()], the time grows with the rows, and hardly with
#' the groups, for the AUC and metrics of counts of two classes. With strata but no clusters, that
#' of counts grows with the groups times the strata. A group may read all the others' rows if it
#' holds over a fiftieth of some cell of the confusion matrix or, for the AUC, a 25th of the pairs
#' that are ranked wrongly, or rightly. Every group does so for other metrics and expressions of
#' scores, several labels, the bootstrap, amounts, censored or partly labelled rows, calibration
#' maps, tuned thresholds, and the AUC with `digits` or with strata but no clusters. With clusters,
#' it does so too for many classes, abstentions, totals, `std_error = TRUE` and [average_over()], or
#' if a class is worth at most two clusters. A thousand groups of a hundred may then take half a
#' minute.
#'
#' Within the limits, a call can still run out of memory, which is an ordinary error. Allow about
#' 300 bytes for each value of [assess()], 10 for each resampled value, and 100 for each cluster
#' times each class whose counts are compared.
#'
#' If the system refuses more threads, the call runs on those it has. An interrupt stops every
#' thread; `vignette("speed")` says how soon.
#'
#' @name hitmiss-limits
NULL

most_cases <- 2^53 - 1
most_classes <- 1e5
most_class_pairs <- 4000^2
most_unpaired_models <- 2000
most_values <- 1e8
most_copies <- 5e7
most_resamples <- 1e6
most_replicates <- 1e9

# The sum of counts, which must be exact. A double among its terms keeps integers from overflowing.
total_cases <- function(...) {
  total <- sum(0, ...)
  if (total > most_cases) {
    abort_limit(c(
      "A tally holds at most 2^53 - 1 cases, and these counts come to {signif(total, 3)} or more.",
      x = "Past that, R's numbers cannot tell a count from the next.",
      i = "If they are not cases, tally rows with them as {.arg weights} or {.arg amounts}."
    ))
  }
  total
}

# `factors` are counts, named for what they count.
check_product <- function(factors, limit, what, advice) {
  if (prod(factors) <= limit) {
    return(invisible())
  }
  factors <- factors[factors > 1]
  abort_limit(c(
    "This needs {format_count(prod(factors))} {what}; the limit is {format_count(limit)}.",
    x = "That is {paste(format_count(factors), names(factors), collapse = ' x ')}.",
    i = advice,
    i = "See {.code help(\"hitmiss-limits\")}."
  ))
}

check_values <- function(factors, advice = "Ask for fewer at a time, or tally fewer groups.") {
  check_product(factors, most_values, "values", advice)
}

# A result with `...`, such as `metrics = 3`, for each group, classifier, class and prevalence.
check_result_size <- function(x, ...) {
  check_values(c(
    groups = row_count(x$groups), classifiers = length(x$classifiers),
    classes = max(length(x[["classes"]]), 1), prevalences = max(length(x$prevalence), 1), ...
  ))
}

check_curve_size <- function(x) {
  check_result_size(x)
  if (length(x$prevalence) > 1) {
    scores <- sum(vapply(x$tables, \(table) length(table$score), 0))
    check_values(
      c("distinct scores" = scores, prevalences = length(x$prevalence)),
      "Ask for fewer prevalences at a time, or round the scores with {.arg digits}."
    )
  }
}
