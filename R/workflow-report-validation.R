#' A validation report on a risk model
#'
#' What the TRIPOD+AI statement asks of a model's performance: the cases and events, discrimination,
#' calibration, net benefit, and results by subgroup and site. It ends with a paragraph on the
#' methods that these rows called for, and their references. Calibration and net benefit are for
#' predicted `risks`. It stops if an AUC is clearly under 0.5, which means that `direction` or
#' `positive` is wrong.
#'
#' @section Templates:
#' `rmarkdown::draft("report.Rmd", "validation", "hitmiss")` starts a document, as does
#' File > New File > R Markdown > From Template in RStudio. The templates are `"validation"`,
#' `"monitoring"` and `"evaluation"`. Each runs on example data as it comes: change its `params` to
#' point at your own file, and write between its sections.
#'
#' They knit to HTML, Word and PDF, and draw with the ragg package. A report also knits in Quarto. A
#' PDF needs XeLaTeX or LuaLaTeX. For Chinese it needs xeCJK or luatexja, and the font that
#' [plots][autoplot.hitmiss_roc] use, unless the header names a `CJKmainfont`.
#'
#' @param data A data frame, or the path of a file that [read_predictions()] reads. A row is a case.
#' @param truth A string: the column of outcomes. With `time`, that of how follow-up ended.
#' @param scores A character vector: a column of scores for each model. The others are compared with
#'   the first.
#' @param ... Must be empty.
#' @param risks A logical, or `NULL`: are the scores predicted risks? `TRUE` assesses their
#'   calibration and net benefit, however poor. `FALSE` leaves those out, as for a concentration or
#'   points. `NULL` takes scores from 0 to 1 as risks only if the outcomes agree with them. Where
#'   [summary()][summary.hitmiss_tally] would find their mean or slope off, the rows cannot tell a
#'   poor model from a marker, and you must say.
#' @param threshold A numeric vector, or `NULL`: the thresholds at which the model would be used.
#'   Choose them before you see these rows.
#' @param subgroups A character vector, or `NULL`: columns of up to 30 values, each reported apart.
#' @param site A string, or `NULL`: the column of hospitals or studies, whose results are also
#'   pooled by random effects.
#' @param cluster,weights Strings, or `NULL`: the columns for those arguments of [tally_scores()].
#' @param time A string, or `NULL`: the column of follow-up times. It needs `horizon`.
#' @param censored A single value: with `time`, the `truth` of a case that had no event.
#' @param competing A vector, or `NULL`: with `time`, the values of `truth` that are competing
#'   events. A value that is not one of these, `censored` or `positive` is an error.
#' @inheritParams tally_scores
#' @inheritParams read_predictions
#' @param lang,terms Strings, as in [format_metrics()].
#' @return A named list of sections, to print or knit whole or one by one: `cases`,
#'   `discrimination`, `calibration`, `benefit`, `subgroups`, `sites` and `methods`. One that does
#'   not apply is empty.
#' @seealso [report_monitoring()], and `vignette("validation")` for the calls behind each part.
#' @export
#' @examples
#' report <- report_validation(subset(wilms_scores, study == 4), "relapse", "logistic")
#' report$methods
report_validation <- function(data, truth, scores, ..., positive = NULL,
                              direction = c("higher", "lower"), threshold = NULL, subgroups = NULL,
                              site = NULL, cluster = NULL, weights = NULL, time = NULL,
                              horizon = NULL, censored = 0, na_rm = FALSE, encoding = "UTF-8",
                              lang = NULL, terms = "clinical", competing = NULL, risks = NULL,
                              sheet = NULL, censoring = c("by_score", "marginal")) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_given(missing(data), "data", "a data frame, or the path of a file")
  check_given(missing(truth), "truth", "the name of the column of outcomes")
  check_given(missing(scores), "scores", "the names of the columns of scores")
  check_column_names(truth = truth, site = site, cluster = cluster, weights = weights, time = time)
  check_column_names(scores = scores, subgroups = subgroups, .most = Inf)
  direction <- match_choice(direction, c("higher", "lower"))
  if (!is.null(risks)) check_flag(risks)
  check_timing(time, horizon, censored, competing)
  model <- if (!missing(censoring)) list(censoring = censoring)
  rows <- read_predictions(
    data, c(scores, weights, time), c(truth, subgroups, site, cluster), encoding, sheet
  )
  outcome <- rlang::sym(truth)
  if (!is.null(time)) {
    status <- status_text(rows[[truth]])
    levels <- status_levels(status, censored, positive, competing, truth)
    rlang::check_installed("survival", "for outcomes that take time.")
    rows[[truth]] <- survival::Surv(rows[[time]], factor(status, levels))
    positive <- levels[[2]]
  }
  # The groups go by one name, so that any column can be one.
  tally_by <- function(groups = NULL, clusters = cluster) {
    rows$.group <- groups
    x <- rlang::inject(tally_scores(
      rows, !!outcome, tidyselect::all_of(scores),
      positive = positive, direction = direction, by = tidyselect::any_of(".group"),
      weights = !!optional_column(weights), cluster = !!optional_column(clusters), na_rm = na_rm,
      horizon = horizon, !!!model
    ))
    with_flags(x, raw_scores = isFALSE(risks))
  }
  x <- tally_by()
  auc <- assess(x, "auc")
  check_not_reversed(auc, x)
  check_risks(risks, x, rows[scores])
  if (is.null(risks) && has_probabilities(x)) check_like_risks(x)
  parts <- list(
    cases = cases_part(x, truth),
    discrimination = discrimination_part(x, auc, threshold),
    calibration = calibration_part(x),
    benefit = if (has_probabilities(x)) benefit_part(x, threshold),
    subgroups = if (!is.null(subgroups)) {
      subgroups_part(lapply(subgroups, \(name) tally_by(subgroup_labels(rows[[name]], name))))
    },
    # Within a site, its cases are the units, also where the sites are the clusters.
    sites = if (!is.null(site)) {
      sites_part(tally_by(group_labels_of(rows[[site]]), if (!identical(cluster, site)) cluster))
    }
  )
  new_report(c(lapply(parts, `[[`, "section"), list(methods = validation_methods(x, parts))))
}

check_timing <- function(time, horizon, censored, competing) {
  if (is.null(time) != is.null(horizon)) abort_call("{.arg time} and {.arg horizon} go together.")
  if (length(censored) != 1 || is.na(censored)) abort_argument("censored", "one value", censored)
  if (anyNA(competing)) abort_argument("competing", "values of `truth`", competing)
  # The template always passes `censored`, so only another value than the default says anything.
  given <- c("censored"[status_text(censored) != "0"], "competing"[!is.null(competing)])
  if (is.null(time) && length(given) > 0) {
    abort_call(c(
      "{.arg {given}} {?is/are} for outcomes that take time, and there is no {.arg time}.",
      i = "Give {.arg time} and {.arg horizon}. Without them, censored cases would pass for
           negatives."
    ))
  }
}

# The status of censoring, of the event, and of any competing events. The caller must account for
# every value, since a stray one would pass for a competing event.
status_levels <- function(status, censored, positive, competing, name) {
  if (length(positive) > 1 || anyNA(positive)) abort_argument("positive", "one value", positive)
  found <- sort(unique(status))
  check_statuses(found)
  censored <- status_text(censored)
  competing <- unique(status_text(competing))
  others <- setdiff(found, c(censored, competing))
  is_plain <- length(others) == 1 && (censored %in% found || others == "1")
  levels <- c(censored, status_text(positive) %||% others[is_plain], competing)
  if (anyDuplicated(levels)) {
    abort_call(
      "{.val {levels[anyDuplicated(levels)]}} can be only one of {.arg censored}, {.arg positive}
       and {.arg competing}."
    )
  }
  stray <- first_few(setdiff(found, levels))
  if (length(stray) > 0 || (is.null(positive) && !is_plain)) {
    abort_data(c(
      "Each value of {.field {name}} must be {.arg positive}, {.arg censored} or {.arg competing}.",
      x = if (length(stray) > 0) "{.val {stray}} {?is/are} none of them.",
      x = if (!censored %in% found) "{.arg censored} is {.val {censored}}, which it never has.",
      i = "Name the event in {.arg positive}, the value for no event in {.arg censored}, and any
           competing events in {.arg competing}. Correct any other value."
    ))
  }
  levels
}

# Lying between 0 and 1 does not make a score a risk. Where the outcomes disagree with it, it is a
# marker or a poor model, and only the caller knows which.
check_like_risks <- function(x) {
  cautions <- summary(x)$cautions
  unlike <- cautions$classifier[cautions$caution %in% c("shifted", "too_extreme", "too_timid")]
  if (length(unlike) > 0) {
    abort_data(c(
      "The scores of {.field {unique(unlike)}} lie between 0 and 1, but as risks they do not match
       the outcomes. Say what they are in {.arg risks}.",
      i = "For predicted risks, {.code risks = TRUE} reports how far off they are.",
      i = "For a marker, such as a concentration, {.code risks = FALSE} leaves out calibration and
           net benefit."
    ))
  }
}

status_text <- function(values) {
  if (!is.null(values)) format_values(if (is.logical(values)) as.integer(values) else values)
}

format_values <- function(values) replace(format_key(values), is.na(values), NA)

# Each part is list(section, results, methods): what it shows, the tables whose intervals the
# methods paragraph describes, and its own sentences for that paragraph.

cases_part <- function(x, truth) {
  facts <- tally_facts(x)
  kept <- facts$names != say("fact.decision")
  facts <- facts_block(c(say("report.outcome"), facts$names[kept]), c(truth, facts$text[kept]))
  fewest <- min(class_totals(x)[, 1] - c(0, observation_of(x)$unknown_cases(x)))
  height <- 2.3 * ceiling(length(x$classifiers) / 3)
  list(section = new_section(
    "cases", facts,
    if (fewest < enough_events) say("report.few_events", format_count(fewest), enough_events),
    if (is.null(x$levels)) {
      figure_block(autoplot(curve_scores(x)), say("report.figure.scores"), height)
    }
  ))
}

discrimination_part <- function(x, auc, threshold) {
  gaps <- if (length(x$classifiers) > 1) assess_difference(x, "auc")
  compared <- auc
  if (!is.null(gaps)) {
    compared <- vctrs::vec_rbind(auc, pick_columns(gaps, setdiff(names(gaps), "reference")))
    compared$metric[-seq_len(nrow(auc))] <- say("plot.difference_from", x$classifiers[[1]])
  }
  marked <- if (!is.null(threshold)) at_threshold(x, threshold)
  roc <- autoplot(curve_roc(x), areas = auc, decision = marked)
  decisions <- lapply(threshold, \(one) decision_exhibit(at_threshold(x, one)))
  list(
    results = c(list(auc), lapply(decisions, `[[`, "result")), differences = list(gaps),
    section = new_section(
      "discrimination", say("report.about.discrimination"),
      report_table(compared[union(names(auc), names(compared))], say("report.table.auc")),
      figure_block(roc, say("report.figure.roc")),
      unlist(lapply(decisions, `[[`, "table"), recursive = FALSE)
    )
  )
}

decision_exhibit <- function(x) {
  result <- assess(
    x, "flag_rate", "recall", "specificity", "precision", "npv", "lr_positive", "lr_negative",
    .counts = !x$weighted
  )
  caption <- say("report.table.decision", describe_decision(x))
  list(result = result, table = report_table(result, caption, percent = TRUE, layout = "long"))
}

calibration_part <- function(x) {
  if (!has_probabilities(x)) {
    return(list(section = new_section("calibration", say("report.no_probabilities"))))
  }
  result <- assess(
    x, "prevalence", "mean_score", "oe_ratio", "calibration_intercept", "calibration_slope", "ici",
    "brier", "scaled_brier"
  )
  curve <- autoplot(curve_calibration(x, method = "spline"))
  digits <- c(
    rare_digits(result, c("prevalence", "mean_score"), percent = TRUE),
    rare_digits(result, "ici"), rare_digits(result, "brier", figures = 3)
  )
  caption <- say("report.table.calibration")
  list(
    results = list(result),
    methods = say(
      "report.methods.calibration", cite("van_calster", "van_calster_measures"), cite("austin"),
      cite("steyerberg")
    ),
    section = new_section(
      "calibration", say("report.about.calibration"),
      report_table(result, caption, digits = digits, percent = TRUE, layout = "long"),
      report_figure(curve, say("report.figure.calibration"), 3.8)
    )
  )
}

benefit_part <- function(x, threshold) {
  risks <- threshold[threshold > 0 & threshold < 1]
  prevalence <- assess(x, "prevalence", ci = NULL)$estimate[[1]]
  # Thresholds far above the risks that occur would flatten the curves.
  top <- max(min(max(4 * prevalence, 2 * risks, 0.01), 0.8), risks)
  curve <- curve_benefit(x, top * 1:50 / 50, ci = ci_analytic())
  result <- assess(at_threshold(x, if (length(risks) > 0) risks else top / 2), "net_benefit")
  table <- if (length(risks) > 0) {
    everyone <- curve_benefit(x, risks)
    everyone$metric <- say("plot.flag_all")
    everyone$estimate <- everyone$flag_all
    keys <- c("classifier", "threshold", "metric", "estimate")
    shown <- vctrs::vec_rbind(pick_columns(result), pick_columns(everyone, keys))
    digits <- 2 - floor(log10(max(prevalence, 1e-6)))
    table_page(format_metrics(shown, digits = digits), Inf, say("report.table.benefit"))
  }
  list(
    results = list(result), methods = say("report.methods.benefit", cite("vickers")),
    section = new_section(
      "benefit", say("report.about.benefit"),
      figure_block(autoplot(curve), say("report.figure.benefit"), 2.9), table
    )
  )
}

describe_censoring <- function(x) {
  c(
    say("report.methods.censored", format_key(x$censoring$horizon), cite("graf", "blanche")),
    switch(censoring_kind(x),
      by_score = say("report.methods.censored_by_score", cite("gerds", "prentice")),
      marginal = say("report.methods.censored_marginal")
    )
  )
}

validation_methods <- function(x, parts) {
  gather <- \(field) Filter(length, unlist(lapply(unname(parts), `[[`, field), recursive = FALSE))
  methods_section(c(
    say("report.methods.validation", cite("collins"), cite("hanley")),
    unlist(gather("methods")),
    if (!is.null(x$censoring)) describe_censoring(x),
    if (length(x$censoring$statuses$rivals) > 0) say("report.methods.competing"),
    if (x$dropped > 0) say("report.methods.dropped", format_count(x$dropped)),
    describe_sampling(x),
    describe_methods(gather("results"), "report.methods.intervals"),
    if (length(x$classifiers) > 1) describe_methods(gather("differences"), "report.methods.paired"),
    describe_prefixes(gather("results"))
  ))
}
