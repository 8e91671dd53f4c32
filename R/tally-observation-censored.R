#' Outcomes that take time
#'
#' Most clinical risks are for a horizon, and some patients are followed for less than that. Leaving
#' them out overstates the risk, and calling them negative understates it. So give
#' [tally_scores()] or [tally_labels()] the follow-up itself, as `truth = Surv(time, status)`, and a
#' `horizon`. Every metric, curve, threshold and map then allows for censoring.
#'
#' * A positive had the event by `horizon`, inclusive. A negative was followed beyond it, or up to
#'   it with no event.
#' * Each weighs the inverse of its chance of being uncensored just before its time or the horizon;
#'   at a tie, events come first. The weights are scaled to keep each group's total.
#' * Cases that were censored earlier keep their scores. What needs no outcome uses every case,
#'   without those weights: `n`, `n_flagged`, `flag_rate`, `mean_score`, the denominator of
#'   `oe_ratio`, [at_top()], bins, knots, and the mean or centile over cases in `ici`, `e50`, `e90`,
#'   `emax` and `eci`.
#' * `Surv()` takes a status of `TRUE` as the event, 1 among 0 and 1, and 2 among 1 and 2. For any
#'   other coding, write it out, as in `Surv(time, status == 1)`.
#' * `status` may be a factor whose first level means censored, and `positive` then names the event.
#'   Other levels are competing risks: they are negatives. `factor()` sorts the levels unless you
#'   give them, so print the tally: it names the level of censoring, and counts each competing
#'   cause.
#' * Times that differ only by rounding are tied, with each other and with the horizon, by
#'   `survival::aeqSurv()`.
#' * In a group where some cases were censored and none was followed to the horizon, what needs the
#'   outcome is `NA`. So it is in any pool that holds the group: leave the group out with
#'   [subset()][hitmiss-rows], or tally without `by`.
#' * Intervals allow for the weights being estimated, and `method` starts with `ipcw-`. A bootstrap
#'   estimates the weights afresh in each resample.
#' * [tally_pool()], [subset()][hitmiss-rows], [at_calibration()] and comparisons with the rest keep
#'   each case's weight. [c()][c.hitmiss_tally], database tables and [at_prevalence()] are errors.
#'   So is a horizon beyond the last follow-up of all.
#'
#' @section The model of censoring:
#' Patients at high risk often leave a study sooner or later than the rest. So with
#' `censoring = "by_score"`, each group has one Cox model of censoring, on the ranks of all the
#' tally's classifiers. From 64 censored cases it lets their effect curve, and change over time.
#'
#' * A case has one weight, so classifiers share their `prevalence`. Adding a classifier can move
#'   the others' estimates. Long data with several classifiers needs `id`.
#' * The ranks are of the scores after `digits`, or of the predicted labels. Labels say less of who
#'   is censored, so tally the scores and use [at_threshold()] if you have them.
#' * It supposes that, among cases with the same scores, censoring has nothing to do with the
#'   outcome, and that some cases at every score could have been followed to the horizon. If
#'   censoring depends on something else, such as the site, put that in `by`, and then pool.
#'
#' With `censoring = "marginal"`, the chance is Kaplan and Meier's, the same for all of a group's
#' cases. `prevalence` is then 1 minus the Kaplan-Meier survival, with Greenwood's standard error,
#' or with competing risks Aalen and Johansen's estimate. Most papers use these weights. They are
#' biased, and their intervals miss, if censoring depends on the risk.
#'
#' @section Beside other packages:
#' With `"marginal"`, the AUC and Brier score are those of `riskRegression::Score()` with
#' `cens.model = "km"`, unless a case is censored exactly at the horizon: it is a negative here, and
#' has no weight there. With `"by_score"` and under 64 censored cases, they are close to those with
#' `cens.model = "cox"` on the ranks, which does not scale its weights. Net benefit uses the same
#' weights. `dcurves::dca()` fits a Kaplan-Meier curve to the flagged cases at each threshold, and
#' so differs a little.
#'
#' @name hitmiss-censoring
#' @examplesIf rlang::is_installed("survival")
#' tally_scores(survival::gbsg, survival::Surv(rfstime, status), nodes, horizon = 5 * 365.25) |>
#'   assess(n, prevalence, auc)
NULL

# A tally's `censoring` is list(horizon, curve, weighted): the curve of censoring that each step of
# time belongs to, and whether the rows had weights of their own. Such a tally is `weighted` and has
# a design. A censored case is a negative of weight zero, and the ledger's `follow_up` is list(exit,
# sums), as src/core/tally/ledger.h says. `censoring` may also have:
# * degree, period: each step's, if the weights follow the scores. `follow_up` then has `ranks`.
# * unfollowed: the curves that end short of the horizon. In a group that has rows of one, every
#   case has weight zero, which nothing else brings about.
# * statuses: as input-follow-up.R says.
# * rivals: list(curve, rival, cases), the cases that had each competing event by the horizon.

censored_times <- list(
  lacks = list(
    adding = \(x) c(
      "Tallies with a {.arg horizon} cannot be added: their weights come from all the rows.",
      i = "Tally the rows together. With the chunks as {.arg by}, {.fn tally_pool} keeps each one's
           own."
    ),
    restating = \(x) c(
      "{need}, and a censored case has none.",
      i = "Take recall and specificity from {.fn assess}, and give them to {.fn tally_assumed}."
    ),
    rows = \(x) c(
      "A tally with a {.arg horizon} keeps no times, so it cannot give its rows back.",
      i = "Save the tally itself, with {.fn saveRDS}."
    )
  ),
  field = "censoring", row_field = "time", argument = \(x) "horizon",
  facts = \(x, sizes) follow_up_facts(x, sizes),
  estimates_weights = TRUE, method_prefix = "ipcw-", has_weights = \(x) x$censoring$weighted,
  weigh = \(cases, rows) follow_cases(cases, rows),
  record = function(x, cases, rows) {
    event <- rows$statuses$event %||% "event"
    replace(x, c("positive", "negative", "censoring"), list(event, NA_character_, cases$censoring))
  },
  reweigh = \(cases, x) without_unfollowed(cases, x$censoring),
  sampled_sums = \(x) list(ledgers_of(x)[[1]]$follow_up$sums),
  unknown_cases = \(x) round(censored_cases(x)),
  is_whole = function(x) {
    is.list(x$censoring) && all(
      is_number(x$censoring$horizon), is.integer(x$censoring$curve),
      rlang::is_bool(x$censoring$weighted), x$weighted, !is.null(x$design),
      each_ledger(x, \(ledger) !is.null(ledger$follow_up))
    )
  }
)

censoring_kind <- function(x) if (is.null(x$censoring$degree)) "marginal" else "by_score"

# `cases` with its censoring weights, and the tally's `censoring`.
follow_cases <- function(cases, rows) {
  check_reached(rows)
  check_one_model(rows)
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
  is_short <- is_last & moments$time < rows$horizon
  unfollowed <- intersect(moments$curve[is_short], moments$curve[moments$censored])
  is_first <- c(TRUE, utils::head(is_last | moments$censored, -1))

  sampled <- full_sums(cases)
  counts <- sampled$cases
  follow_up <- list(exit = (2L * cumsum(is_first) - !moments$censored)[rank], sums = sampled)
  cases$censoring <- list(
    horizon = rows$horizon, curve = as.integer(moments$curve[is_first]),
    weighted = !is.null(rows$weights), unfollowed = as.integer(unfollowed),
    statuses = rows$statuses, rivals = count_rivals(curve, rows$rival, counts)
  )
  if (!rows$is_marginal) {
    follow_up$ranks <- lapply(unname(rows$predictions), rank_within, curve)
    cases$censoring[c("degree", "period")] <- model_shape(follow_up, cases$censoring$curve)
  }
  weight <- in_core(core_censoring_weights(follow_up, cases$censoring))
  cases$sums <- list(
    cases = counts, weight = sampled$weight * weight, square = sampled$square * weight^2
  )
  cases$extras$follow_up <- follow_up
  without_unfollowed(cases, cases$censoring, curve)
}

# Labels are numbered in any order, since the model is the same in either direction. No answer lies
# between the two.
rank_within <- function(prediction, curve) {
  if (is.list(prediction)) {
    codes <- 2L * match(prediction$text, unique(answers_among(prediction$text)))
    prediction <- label_codes(prediction, codes %|% 3L)
  }
  vctrs::vec_rank(vctrs::data_frame(curve = curve, score = prediction), ties = "dense")
}

# More would take too long to fit.
most_degree <- 4L

# list(degree, period) of each step. The error in a smooth function of two things, here rank and
# time, falls fastest if the terms along each grow as the sixth root of the cases. The periods have
# equal shares of the censored cases.
model_shape <- function(follow_up, curve) {
  is_censored <- follow_up$exit %% 2L == 0L
  step <- follow_up$exit[is_censored] %/% 2L
  at_step <- numeric(length(curve))
  cases <- as.double(follow_up$sums$cases[is_censored])
  at_step[unique(step)] <- rowsum(cases, step, reorder = FALSE)
  so_far <- cumsum(at_step)
  before_curve <- (so_far - at_step)[match(curve, curve)]
  censored <- so_far[findInterval(curve, curve)] - before_curve
  degree <- pmax(findInterval(censored, seq_len(most_degree)^6), 1L)
  to_middle <- so_far - at_step / 2 - before_curve
  list(degree, as.integer(ceiling(degree * to_middle / pmax(censored, 1))))
}

# A model for each classifier would give the same cases several prevalences.
check_one_model <- function(rows) {
  if (!rows$is_marginal && length(unique(rows$classifier$text)) > 1) {
    abort_call(c(
      "A case's censoring weight comes from all its scores, so long data needs {.arg id}.",
      i = "Name the columns that identify a case, as in {.code id = patient}.",
      i = "If each model has its own cases, give its column as {.arg by}, not {.arg classifier}."
    ))
  }
}

check_reached <- function(rows) {
  if (max(rows$time) < rows$horizon) {
    abort_data(c(
      "{.arg horizon} is {rows$horizon}, and the last follow-up is at {signif(max(rows$time), 7)}.",
      i = "Give an earlier horizon, in the units of the times."
    ))
  }
}

count_rivals <- function(curve, rival, counts) {
  if (!is.null(rival)) {
    keys <- vctrs::vec_slice(vctrs::data_frame(curve = curve, rival = rival), rival > 0)
    cases <- rowsum(as.double(counts[rival > 0]), vctrs::vec_group_id(keys))
    c(vctrs::vec_unique(keys), list(cases = as.vector(cases)))
  }
}

curves_of <- function(follow_up, censoring) censoring$curve[(follow_up$exit + 1L) %/% 2L]

# The known outcomes cannot stand for the cases of a curve that ends early, so none counts in a
# `group` that holds such cases.
without_unfollowed <- function(cases, censoring, group = cases$group) {
  if (length(censoring$unfollowed) == 0) {
    return(cases)
  }
  is_short <- curves_of(cases$extras$follow_up, censoring) %in% censoring$unfollowed
  is_unknown <- group %in% group[is_short]
  cases$sums$weight[is_unknown] <- 0
  cases$sums$square[is_unknown] <- 0
  cases
}

# From the sums of all a unit's cases.
is_unfollowed <- function(sums) sums$cases > 0 & sums$weight == 0

# For each group and classifier.
unfollowed_sets <- function(x) {
  if (length(x$censoring$unfollowed) == 0) {
    return(FALSE)
  }
  is_unfollowed(lapply(c(cases = "cases", weight = "weight"), \(sum) colSums(class_totals(x, sum))))
}

# These two are of the first classifier.
censored_cases <- function(x) {
  follow_up <- ledgers_of(x)[[1]]$follow_up
  sum(0, follow_up$sums$cases[follow_up$exit %% 2L == 0L])
}

rival_cases <- function(x) {
  rivals <- x$censoring$rivals
  is_held <- rivals$curve %in% curves_of(ledgers_of(x)[[1]]$follow_up, x$censoring)
  names <- x$censoring$statuses$rivals
  vapply(seq_along(names), \(rival) sum(rivals$cases[is_held & rivals$rival == rival]), 0)
}

follow_up_facts <- function(x, sizes) {
  cases <- sizes$cases
  statuses <- x$censoring$statuses
  with_status <- function(text, status) {
    if (length(status) == 0) text else say("tally.status", text, valid_text(status))
  }
  censored <- round(censored_cases(x))
  events <- with_status(format_count(cases[[1]]), setdiff(x$positive, "event"))
  risk <- if (!any(unfollowed_sets(x))) format_percent(prop.table(sizes$weights)[[1]])
  rivals <- if (length(statuses$rivals) > 0) {
    rivals <- with_status(format_count(rival_cases(x)), statuses$rivals)
    say("tally.competing", paste(rivals, collapse = say("note.list")))
  }
  c(
    horizon = format_key(x$censoring$horizon),
    events = if (is.null(risk)) say("tally.no_risk", events) else say("tally.events", events, risk),
    negative = format_count(cases[[2]] - censored), competing = rivals,
    censored = with_status(say("tally.censored", format_count(censored)), statuses$censored),
    censoring = if (censored > 0) say(paste0("tally.censoring_", censoring_kind(x)))
  )
}
