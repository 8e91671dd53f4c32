#' A monitoring report on a score in use
#'
#' For a manager. It opens with what has changed since a reference period, and whether that is more
#' than noise. Then come Gini and KS, the gains table, the grades, any challenger and segments, the
#' trends and the drift. `as_tibble()` gives its verdicts as data, for a scheduled job.
#'
#' Recent periods often have no outcomes yet. A period in which every `truth` is blank is used for
#' drift, the predicted risk and approval rates alone. Blank the outcomes of a period that has not
#' matured: its bad rate would look too low. Declined applications have no outcome either. Keep
#' them, with `na_rm = TRUE`, and they count in those same measures.
#'
#' The latest period may be too small to tell much, as a part month is. Those before it are then
#' joined to it, until together they hold 100 cases of each class, and half as many cases as the
#' largest period since the reference. Gains, grades, the challenger and segments are of that span.
#' Changes are sought in it and in the last 1, 2, 4, ... periods within it, so that a sudden one is
#' not diluted. With weights the sizes are Kish's, and a latest period whose few heavy cases would
#' swamp the others is judged apart from them.
#'
#' It is an error if the reference's AUC is clearly under 0.5: check `direction` and `positive`.
#' The report does not follow the model's inputs. For their drift, see `perf_psi()` in the scorecard
#' package.
#'
#' @section Verdicts:
#' `as_tibble()` has a row for each check. It sets a `value` in some `period` against a `benchmark`,
#' and its `verdict` is on the score in use, in these words whatever the language:
#'
#' | `measure` | `benchmark` | Beyond noise, it is |
#' |---|---|---|
#' | `gini`, `ks` | The reference's | `"worse"` or `"better"` |
#' | `prevalence`, `oe_ratio`, `mean_score`, `pass_rate` | The reference's | `"changed"` |
#' | `psi` | None | `"changed"` |
#' | `predicted`: the bad rate | Its prediction | `"worse"` if above, `"changed"` if below |
#' | `challenger`: Gini | The challenger's | `"worse"` if the challenger leads, or `"better"` |
#' | `pass_ratio`: the approval rate | The other segments' | `"worse"` if under 0.8 times that |
#'
#' `group` names the grade, challenger or segment. A check within noise is `"steady"`. But it is
#' `"unknown"` if there can be no test, as with no outcomes since the reference, or no declined
#' case for the ratios; if the cases are too few to rule out that Gini or KS has fallen to 0; or if
#' a ratio is under 0.8 by no more than noise. So is a challenger's lead, if the declined cases
#' mostly lack an outcome: among those that a score approved, an equal challenger ranks better. Give
#' the `threshold`, without which the report cannot see that.
#'
#' `estimate` is the value less the benchmark; for `pass_ratio`, over it; and for `psi`, the index,
#' which has no limits here. `p.value` is two-sided, and multiplied by the number of tests
#' (Bonferroni). `conf.low` and `conf.high` are widened to match, to `conf.level`. So where nothing
#' is amiss, at most one report in 20 has a finding. Over many reports, some will be chance.
#'
#' Four-fifths is a customary screen for adverse impact, and no legal test. It is usually taken
#' against the segment with the highest rate; the report takes all the others together, since a
#' winner that is picked from the data is flattered.
#'
#' @inheritSection report_validation Templates
#' @inheritParams report_validation
#' @param truth A string: the column of outcomes.
#' @param score A string: the column of scores.
#' @param period A string: the column that says when each case was scored. It holds dates, numbers,
#'   a factor, or text that starts with the year. Dates such as 01/02/2024 are read only if some
#'   day past the 12th shows which number is the month, and 24/01/31 is refused if either end could
#'   be the year. `31JAN2024`, `Jan 2024`, `20240131`, and Taiwan's `113/01/31` and `1130131` are
#'   read too; a program's day numbers are not. Dates in text or digits need the lubridate package.
#' @param unit A string: the period that dates are cut to, or that months are joined into.
#' @param reference A vector, or `NULL` for the first period: the periods to compare with, named as
#'   the report names them, such as `"2024-01"`. Several are pooled.
#' @param threshold A number, or `NULL`: the cut-off, whose approval rate is then followed. A score
#'   on it is declined. For an ordered factor, give the level as text.
#' @param breaks,labels The grades' edges and names, as in [score_bands()]. By default there are
#'   five grades, of equal size in the reference period.
#' @param predicted For a score that is not itself the risk, such as a scorecard's points: a numeric
#'   vector with each grade's probability of default, as in `c(A = 0.01, B = 0.03, C = 0.08)`; or a
#'   [calibration_map()]. See [score_bands()].
#' @param test A string: the test behind the p-values in the table of grades, as in [score_bands()].
#'   The verdicts always take the binomial one.
#' @param challenger A string, or `NULL`: the column of another model's scores, which may be blank
#'   in earlier periods. With a `threshold`, its swap set is at the same approval rate.
#' @param challenger_direction A string: the challenger's own `direction`.
#' @param segments A character vector, or `NULL`: columns such as the channel or sex, each with up
#'   to 30 values. With a `threshold`, each segment's approval rate is set against the others'.
#' @param risks A logical, or `NULL`: are the scores predicted risks? `FALSE`, for a score that only
#'   ranks, leaves out what compares them with the bad rate, and their mean. `NULL` takes them as
#'   risks if all lie from 0 to 1, and is an error if nearly all do.
#' @param appendix A logical: end with the methods and references?
#' @return A named list of sections, to print or knit whole or one by one: `changes`, `ranking`,
#'   `gains`, `grades`, `challenger`, `segments`, `trends`, `drift` and `methods`. Those that do not
#'   apply are empty.
#' @seealso [report_validation()], and `vignette("lending")` for the calls behind each part.
#' @export
#' @examples
#' report <- report_monitoring(
#'   lending_scores, "bad", "champion", "month", unit = "quarter", challenger = "challenger"
#' )
#' report$changes
#' tibble::as_tibble(report)
report_monitoring <- function(data, truth, score, period, ..., positive = NULL,
                              direction = c("higher", "lower"),
                              unit = c("month", "quarter", "year", "week", "day"), reference = NULL,
                              threshold = NULL, breaks = NULL, labels = NULL, predicted = NULL,
                              test = c("binomial", "jeffreys"), challenger = NULL,
                              challenger_direction = direction, segments = NULL, cluster = NULL,
                              weights = NULL, na_rm = FALSE, encoding = "UTF-8", lang = NULL,
                              terms = "credit", risks = NULL, sheet = NULL, appendix = TRUE) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_given(missing(data), "data", "a data frame, or the path of a file")
  check_given(missing(truth), "truth", "the name of the column of outcomes")
  check_given(missing(score), "score", "the name of the column of scores")
  check_given(missing(period), "period", "the name of the column of dates or periods")
  check_column_names(truth = truth, score = score, period = period, challenger = challenger)
  check_column_names(cluster = cluster, weights = weights)
  check_column_names(segments = segments, .most = Inf)
  direction <- match_choice(direction, c("higher", "lower"))
  challenger_direction <- match_choice(challenger_direction, c("higher", "lower"))
  unit <- match_choice(unit, period_units)
  test <- match_choice(test, c("binomial", "jeffreys"))
  check_flag(na_rm)
  check_flag(appendix)
  if (!is.null(risks)) check_flag(risks)
  if (!any(is.null(threshold), is_number(threshold), rlang::is_string(threshold))) {
    abort_argument("threshold", "a number", threshold)
  }
  if (identical(challenger, score)) abort_call("{.arg challenger} and {.arg score} are one column.")
  given <- list(
    truth = truth, score = score, positive = positive, direction = direction, threshold = threshold,
    breaks = from_yaml(breaks), labels = from_yaml(labels), predicted = from_yaml(predicted),
    test = test, challenger = challenger, challenger_direction = challenger_direction,
    segments = unique(segments), cluster = cluster, weights = weights, na_rm = na_rm, risks = risks
  )
  if (is.numeric(given$predicted) && is.null(breaks)) {
    abort_call("{.arg predicted} has a rate for each grade, so give the grades' {.arg breaks}.")
  }
  rows <- read_predictions(
    data, c(score, challenger, weights), c(truth, period, cluster, segments), encoding, sheet
  )
  undated <- count_undated(rows, period, na_rm)
  rows <- rows[!is.na(rows[[period]]), ]
  # A bare "3" would not read as a period.
  prefix <- if (is.numeric(rows[[period]]) && all(rows[[period]] < 1900)) paste0(period, " ")
  periods <- with_reference_period(as_periods(rows[[period]], unit, period), reference, prefix)
  rows$.period <- periods$period
  book <- new_book(rows, periods$reference, given)
  book$dropped <- book$dropped + undated
  monitoring_report(book, given, appendix)
}

count_undated <- function(rows, period, na_rm) {
  undated <- sum(is.na(rows[[period]]))
  if (undated > 0 && !na_rm) {
    abort_data(c(
      "{.field {period}} is missing in {undated} row{?s}.",
      i = "Fill {cli::qty(undated)}{?it/them} in, or leave such rows out with {.code na_rm = TRUE}."
    ))
  }
  undated
}

# A template's header gives a list for named values, and for a mix of whole numbers and fractions.
from_yaml <- function(values) {
  is_plain <- rlang::is_bare_list(values) && all(vapply(values, rlang::is_scalar_atomic, NA))
  if (is_plain) unlist(values) else values
}

# list(period, reference): the periods with those of the reference as one, and its name.
with_reference_period <- function(period, reference, prefix) {
  known <- levels(period)
  reference <- if (is.null(reference)) utils::head(known, 1) else format_key(unlist(reference))
  at <- sort(vapply(reference, \(one) match(match_choice(one, known, "reference"), known), 0L))
  if (length(known) == 0 || max(at) == length(known)) {
    abort_data(c(
      "Monitoring needs a period after the reference, and the data have {.val {first_few(known)}}.",
      i = "Check {.arg period} and {.arg reference}, or choose a shorter {.arg unit}."
    ))
  }
  known <- levels(period) <- paste0(prefix, known)
  is_run <- length(at) > 1 && all(diff(at) == 1)
  name <- if (is_run) span_name(known[at]) else list_some(known[at], Inf)
  levels(period)[at] <- name
  list(period = period, reference = name)
}

monitoring_report <- function(book, given, appendix) {
  short <- c("gini", "ks", "oe_ratio")
  local_phrases(rlang::set_names(say(paste0("report.measure.", short)), paste0("metric.", short)))
  verdicts <- judge_book(book)
  book$part_period <- part_period(book, verdicts$checks)
  trends <- assess_trends(book)
  parts <- list(
    changes = changes_part(book, verdicts), ranking = ranking_by_period(book, trends),
    gains = gains_part(book), grades = grades_part(book, verdicts$checks, given),
    challenger = if (!is.null(book$rivals)) challenger_part(book, verdicts),
    segments = if (length(book$segments) > 0) segments_part(book, verdicts),
    trends = trends_part(book, trends, verdicts$checks), drift = drift_part(book)
  )
  opening <- c(say("report.methods.measures", cite("siddiqi")), describe_sampling(book$known))
  report <- study_report(parts, opening, if (appendix) "appendix" else "none")
  structure(
    report, hitmiss_verdicts = verdicts$checks[verdict_columns],
    class = c("hitmiss_monitoring", class(report))
  )
}
