# A validation report's outcome: how it is read, named, counted and described.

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

status_text <- function(values) {
  if (!is.null(values)) format_values(if (is.logical(values)) as.integer(values) else values)
}

time_units <- c("days", "weeks", "months", "years")

# list(horizon, unit, size): the horizon as it is shown, and how many of the rows' units make one
# `unit`. Days that make whole years are shown as years.
read_clock <- function(horizon, time_unit) {
  if (is.null(time_unit)) {
    return(list(horizon = horizon, size = 1))
  }
  if (is.null(horizon)) abort_call("{.arg time_unit} is that of {.arg time} and {.arg horizon}.")
  unit <- match_choice(time_unit, time_units)
  years <- if (is_number(horizon) && unit == "days") round(horizon / 365.25) else 0
  if (years > 0 && abs(horizon - 365.25 * years) <= max(years / 4, 1)) {
    return(list(horizon = years, unit = "years", size = 365.25))
  }
  list(horizon = horizon, unit = unit, size = 1)
}

# "5 years", or with no unit "time 5".
describe_time <- function(time, unit) {
  form <- if (is.null(unit)) "bare" else paste0(unit, if (time == 1) "_one")
  say(paste0("report.time.", form), format_count(signif(time, 7)))
}

# For `local_phrases()`: the labels of a report on the risk of `outcome`.
outcome_phrases <- function(outcome, clock, are_risks) {
  risk <- if (is.null(outcome)) say("report.risk") else say("report.risk_of", outcome)
  classes <- say(c("report.had", "report.had_not"), outcome %||% say("report.the_outcome"))
  auc <- NULL
  if (!is.null(clock$horizon)) {
    time <- describe_time(clock$horizon, clock$unit)
    risk <- if (is.null(clock$unit)) {
      say("report.by_time", risk, time)
    } else {
      say(paste0("report.risk_in.", clock$unit), format_count(clock$horizon), risk)
    }
    classes <- say("report.by_time", classes, time)
    auc <- say("report.auc_at", time)
  }
  observed <- say("report.observed", risk)
  predicted <- say("report.predicted", risk)
  c(
    metric.auc = auc, metric.prevalence = observed, plot.observed = observed,
    metric.mean_score = say("report.mean_predicted", risk), plot.probability = predicted,
    plot.risk_threshold = trimws(say("report.risk_threshold", risk)),
    plot.positives = classes[[1]], plot.negatives = classes[[2]],
    plot.histograms = say("report.histograms"), column.metric = say("report.column.metric"),
    note.no_positives = say("report.no_events"), note.no_negatives = say("report.all_events"),
    if (are_risks) c(plot.score = predicted, report.score = say("report.predicted_risk"))
  )
}

# `times` are those of one copy's rows, as a `Surv()`.
cases_part <- function(study, times, clock) {
  x <- each_repeat(study$x)
  copies <- count_repeats(study$x)
  cases <- rowMeans(class_totals(keep_classifiers(x, 1)))
  censored <- observation_of(x)$unknown_cases(x) / copies
  rivals <- if (!is.null(times)) rival_cases(x) / copies
  counts <- rlang::set_names(cases, say(c("plot.positives", "plot.negatives")))
  if (!is.null(times)) {
    time <- describe_time(clock$horizon, clock$unit)
    competing <- say("report.competing", quoted(x$censoring$statuses$rivals))
    counts <- rlang::set_names(
      c(cases[[1]], rivals, cases[[2]] - censored - sum(rivals), censored),
      c(
        names(counts)[[1]], say("report.by_time", competing, time),
        say(c("report.event_free", "report.censored_before"), time)
      )
    )
  }
  shares <- as_percent(counts / sum(cases))
  counts[] <- say("table.with_interval", format_count(round(counts)), shares)
  clusters <- active_design(x)
  facts <- c(
    rlang::set_names(format_count(round(sum(cases))), say_metric("n")),
    counts,
    if (length(clusters$cluster) > 0) {
      name <- say("report.clusters", list_names(clusters$cluster))
      rlang::set_names(format_count(length(clusters$stratum)), name)
    },
    if (!is.null(times)) follow_up_rows(times, clock)
  )
  fewest <- round(min(cases - c(0, censored)))
  header <- say(c("report.column.characteristic", "report.column.value"))
  list(section = new_section(
    "cases",
    c(
      describe_dropped(study$dropped / copies, study$caveat),
      if (fewest < enough_events) say("report.few_events", format_count(fewest), enough_events)
    ),
    table_block(header, list(names(facts), facts), caption = say("report.table.cases")),
    scores_figure(study$x)
  ))
}

# The reverse Kaplan-Meier quartiles: how long cases would have been followed, had none an event.
follow_up_rows <- function(times, clock) {
  time <- times[, "time"] / clock$size
  fit <- survival::survfit(survival::Surv(time, times[, "status"] == 0) ~ 1)
  found <- c(stats::quantile(fit, c(0.5, 0.25, 0.75), conf.int = FALSE), max(time))
  text <- format_fixed(found, if (max(time) >= 100) 0 else 1 + (max(time) < 1))
  text[is.na(found)] <- say("report.not_reached")
  range <- say(if (anyNA(found)) "table.signed_interval" else "table.interval", text[2], text[3])
  names <- say(c("report.follow_up", "report.longest"))
  if (!is.null(clock$unit)) {
    names <- say("report.in_unit", names, say(paste0("report.", clock$unit)))
  }
  rlang::set_names(c(say("table.with_interval", text[[1]], range), text[[4]]), names)
}

# `time_unit` is the rows' own.
describe_censoring <- function(x, outcome, time_unit) {
  horizon <- describe_time(x$censoring$horizon, time_unit)
  c(
    say("report.methods.horizon", outcome %||% say("report.an_event"), horizon, cite("schemper")),
    if (censored_cases(x) > 0) say("report.methods.censored", cite("graf", "blanche")),
    switch(if (censored_cases(x) > 0) censoring_kind(x) else "none",
      none = say("report.methods.uncensored"),
      by_score = say("report.methods.censored_by_score", cite("gerds", "prentice")),
      marginal = say("report.methods.censored_marginal")
    ),
    if (length(x$censoring$statuses$rivals) > 0) say("report.methods.competing")
  )
}
