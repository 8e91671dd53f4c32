#' Outcomes that take time
#'
#' Most clinical risks are for a horizon, and some patients are followed for less than that. Leaving
#' them out overstates the risk, and calling them negative understates it. So give
#' [tally_scores()] or [tally_labels()] the follow-up itself, as `truth = Surv(time, status)`, and a
#' `horizon`. Every metric, curve, threshold and map then allows for censoring.
#'
#' * A positive had the event by `horizon`, inclusive. A negative was followed beyond it, or up to
#'   it with no event.
#' * Each weighs the inverse of the Kaplan-Meier chance of being uncensored just before its time or
#'   the horizon, within its group; at a tie, events come first. So `prevalence` is 1 minus the
#'   Kaplan-Meier survival. This supposes that, within a group, censoring has nothing to do with
#'   risk.
#' * Cases that were censored earlier keep their scores. What needs no outcome uses every case,
#'   without those weights: `n`, `n_flagged`, `flag_rate`, `mean_score`, the denominator of
#'   `oe_ratio`, [at_top()], bins, knots, and the mean or centile over cases in `ici`, `e50`, `e90`,
#'   `emax` and `eci`.
#' * For competing risks, `status` is a factor whose first level means censored. `positive` names
#'   the cause, other events are negatives, and `prevalence` is the Aalen-Johansen incidence.
#' * Intervals allow for the weights being estimated, and `method` starts with `ipcw-`. The standard
#'   error of `prevalence` is Greenwood's. A bootstrap estimates the weights afresh in each
#'   resample.
#' * [tally_pool()] and comparisons with the rest keep each group's weights.
#'   [c()][c.hitmiss_tally], database tables and [at_prevalence()] are errors. So is a horizon that
#'   no case of a group was followed to.
#'
#' @section Beside other packages:
#' The AUC and Brier score are those of `riskRegression::Score()` with `cens.model = "km"`, unless a
#' case is censored exactly at the horizon: it is a negative here, and has no weight there. Net
#' benefit uses the same weights. `dcurves::dca()` fits a Kaplan-Meier curve to the flagged cases at
#' each threshold, and so differs a little.
#'
#' @name hitmiss-censoring
#' @examplesIf rlang::is_installed("survival")
#' tally_scores(survival::gbsg, survival::Surv(rfstime, status), nodes, horizon = 5 * 365.25) |>
#'   assess(n, prevalence, auc)
NULL

# A tally's `censoring` is list(horizon, curve, weighted): the Kaplan-Meier curve that each step of
# time belongs to, and whether the rows had weights of their own. Such a tally is `weighted` and has
# a design. A censored case is a negative of weight zero, and the ledger's `follow_up` is list(exit,
# sums), as src/core/tally/ledger.h says.

is_censored <- function(x) !is.null(x$censoring)

# Whether the rows came with weights.
has_weights <- function(x) x$censoring$weighted %||% x$weighted

# `cases` with its censoring weights, and the tally's `censoring`.
follow_cases <- function(cases, rows, keys) {
  curve <- cases$group %||% rep(1L, cases$size)
  if (!is.null(rows$classifier)) {
    model <- label_codes(rows$classifier, seq_along(rows$classifier$text))
    curve <- curve + (model - 1) * cases$groups
  }
  moments <- vctrs::new_data_frame(
    list(curve = curve, time = pmin.int(rows$time, rows$horizon), censored = rows$censored)
  )
  rank <- vctrs::vec_rank(moments, ties = "dense")
  moments <- vctrs::vec_slice(moments, example_rows(rank))
  is_last <- c(diff(moments$curve) != 0, TRUE)
  check_reached(rows, vctrs::vec_slice(moments, is_last & moments$censored), keys)
  is_first <- c(TRUE, utils::head(is_last | moments$censored, -1))

  counts <- cases$sums$cases %||% rep(1L, cases$size)
  sampled <- list(cases = counts, weight = cases$sums$weight %||% as.double(counts))
  sampled$square <- cases$sums$square %||%
    if (is.null(rows$weights)) sampled$weight else sampled$weight^2
  follow_up <- list(exit = (2L * cumsum(is_first) - !moments$censored)[rank], sums = sampled)
  curve <- as.integer(moments$curve[is_first])
  weight <- in_core(core_censoring_weights(follow_up, curve))
  cases$sums <- list(
    cases = counts, weight = sampled$weight * weight, square = sampled$square * weight^2
  )
  cases$extras$follow_up <- follow_up
  cases$censoring <- list(horizon = rows$horizon, curve = curve, weighted = !is.null(rows$weights))
  cases
}

# `cut_short` has the curves whose last case is censored.
check_reached <- function(rows, cut_short, keys) {
  if (max(rows$time) < rows$horizon) {
    abort_data(c(
      "{.arg horizon} is {rows$horizon}, and the last follow-up is at {signif(max(rows$time), 7)}.",
      i = "Give an earlier horizon, in the units of the times."
    ))
  }
  if (nrow(cut_short) > 0) {
    keys <- slice_columns(keys, (cut_short$curve[[1]] - 1) %% nrow(keys) + 1)
    abort_data(c(
      "No case is followed to the horizon of {rows$horizon} in
       {if (length(keys) > 0) describe_case(keys, 1) else 'the rows of one classifier'}, so its
       risk is unknown.",
      x = "The last one there is censored at {signif(cut_short$time[[1]], 7)}.",
      i = "Give an earlier horizon, or merge or leave out that group."
    ))
  }
}

censored_cases <- function(x) {
  follow_up <- ledgers_of(x)[[1]]$follow_up
  sum(0, follow_up$sums$cases[follow_up$exit %% 2L == 0L])
}

check_uncensored <- function(x, problem, way_out) {
  if (is_censored(x)) abort_call(c(problem, i = way_out))
}
