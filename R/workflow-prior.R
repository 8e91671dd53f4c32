#' Move probabilities from one prevalence to another
#'
#' A model trained where positives were common, as after [rebalance()], overstates their probability
#' where they are rare. By Bayes' rule, this multiplies each case's odds by the odds of `to` over
#' the odds of `from`. It assumes that only the class ratio differs. The cases keep their order, so
#' the AUC does not change.
#'
#' @param score A numeric vector of the positive class's probabilities. `NA` stays `NA`.
#' @param ... Must be empty.
#' @param from,to Numbers above 0 and below 1, one in all or one per score: the share of positives
#'   in the training rows, and where the model is to be used.
#' @return A numeric vector of probabilities.
#' @seealso [at_prevalence()], which reweights the cases and leaves their scores alone.
#' @export
#' @examples
#' adjust_prior(c(0.2, 0.5, 0.9), from = 0.5, to = 0.1)
adjust_prior <- function(score, ..., from, to) {
  check_no_dots(...)
  check_given(missing(score), "score", "the probabilities to adjust")
  check_given(missing(from), "from", "the share of positives in the training rows")
  check_given(missing(to), "to", "the share of positives where the model is to be used")
  score <- as_numbers(score, "`score`")
  if (!all(is.na(score))) check_unit_range(range(score, na.rm = TRUE), "`adjust_prior()`")
  shares <- list(from = from, to = to)
  for (arg in names(shares)) {
    check_shares(shares[[arg]], arg = arg)
    if (!length(shares[[arg]]) %in% c(1, length(score))) {
      abort_argument(arg, "one number, or one per score", shares[[arg]])
    }
  }
  positive <- score * as.vector(to / from)
  positive / (positive + (1 - score) * as.vector((1 - to) / (1 - from)))
}
