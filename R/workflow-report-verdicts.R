# The checks behind a monitoring report's headline. Each is a row that sets a `value` against a
# `benchmark`, and its verdict is on the score in use.

#' @rdname report_monitoring
#' @param x A result of `report_monitoring()`.
#' @export
as_tibble.hitmiss_monitoring <- function(x, ...) {
  check_no_dots(...)
  attr(x, "hitmiss_verdicts")
}

verdict_columns <- c(
  "measure", "group", "period", "value", "benchmark", "estimate", "conf.low", "conf.high",
  "p.value", "verdict", "conf.level"
)

# A segment's pass rate should be at least this share of the others'.
four_fifths <- 0.8

# list(checks, tests, level). Any test can raise the headline's alarm, so each has an equal part of
# the 5%. Unlike Holm's steps, that gives intervals which agree with the verdicts.
judge_book <- function(book) {
  tests <- count_tests(book)
  ci <- ci_analytic(1 - 0.05 / tests)
  checks <- vctrs::vec_rbind(
    check_changes(book, ci), check_predictions(book, ci), check_challenger(book, ci),
    !!!lapply(book$segments, check_segments, book, ci)
  )
  checks$p.value <- pmin(tests * checks$p.value, 1)
  # A measure is shown for the span where its change is clearest, or else for the longest.
  rank <- ifelse((checks$p.value < 0.05) %in% TRUE, checks$p.value, 1)
  id <- vctrs::vec_group_id(checks[c("measure", "group")])
  rows <- order(id, rank, -seq_along(rank))
  checks <- checks[rows[!duplicated(id[rows])], ]
  checks$verdict <- judge_checks(checks)
  is_beaten <- checks$measure == "challenger" & checks$verdict == "worse"
  if (any(is_beaten) && is_truncated(book)) checks$verdict[is_beaten] <- "unknown"
  checks$conf.level <- ci$level
  list(checks = checks, tests = tests, level = ci$level)
}

# The measures that are compared with the reference's, as they need outcomes or not.
followed_measures <- function(book) {
  has_risks <- !is.null(book$risks)
  list(
    known = c("gini", "ks", "prevalence", "oe_ratio"[has_risks]),
    scored = c("mean_score"[has_risks], "pass_rate"[!is.null(book$threshold)], "psi")
  )
}

count_tests <- function(book) {
  segments <- vapply(book$segments, \(own) nrow(in_recent(own, book, "scored")$groups), 0)
  sum(
    lengths(followed_measures(book)) * lengths(book$spans),
    if (!is.null(book$risks)) 1 + sum(book$graded$n > 0), !is.null(book$rivals),
    if (!is.null(book$threshold)) segments
  )
}

# `found` has the estimates, limits and two-sided p-values, or is NULL if there can be no test.
new_checks <- function(measure, span, value, benchmark, found = NULL, group = NA_character_) {
  numbers <- rlang::set_names(c("estimate", "conf.low", "conf.high", "p.value"))
  new_result(vctrs::vec_recycle_common(
    measure = measure, group = group, period = span_name(span), value = value,
    benchmark = benchmark, !!!lapply(numbers, \(name) found[[name]] %||% NA_real_),
    method = found[["method"]] %||% NA_character_
  ))
}

# The tally by period that a measure is read from.
measured_tally <- function(book, measure, part) {
  (if (measure %in% c("oe_ratio", "mean_score")) book$risks else book)[[part]]
}

decide_for <- function(x, measure, book) {
  if (measure == "pass_rate") at_threshold(x, book$threshold) else x
}

check_changes <- function(book, ci) {
  compare <- function(span, measure, part) {
    x <- measured_tally(book, measure, part)
    if (identical(span, book$reference)) {
      before <- assess(in_span(x, span), !!measure, ci = NULL)$estimate
      return(new_checks(measure, latest_period(book$scored), NA_real_, before))
    }
    x <- decide_for(beside_reference(x, span, book$reference), measure, book)
    if (measure == "psi") {
      drift <- assess_drift(x, ".period", reference = book$reference)
      psi <- drift[drift$metric == "psi", c("estimate", "p.value", "method")]
      return(new_checks(measure, span, psi$estimate, NA_real_, psi))
    }
    values <- assess(x, !!measure, ci = NULL)$estimate
    gap <- assess_difference(x, !!measure, between = ".period", reference = book$reference, ci = ci)
    new_checks(measure, span, values[[2]], values[[1]], gap)
  }
  measures <- followed_measures(book)
  checks <- Map(
    \(measure, part) lapply(book$spans[[part]], compare, measure, part),
    unlist(measures, use.names = FALSE), rep(names(measures), lengths(measures))
  )
  vctrs::vec_rbind(!!!unlist(unname(checks), recursive = FALSE))
}

# All the cases, and each grade that has any: the exact binomial test on effective counts, and the
# limits that invert it.
check_predictions <- function(book, ci) {
  if (is.null(book$risks)) {
    return(NULL)
  }
  graded <- book$graded[book$graded$n > 0, ]
  whole <- score_bands(in_recent(book$risks, book, "known"), bins = 1)
  columns <- c("observed", "conf.low", "conf.high", "predicted")
  fit <- vctrs::vec_rbind(!!!lapply(list(whole, graded), pick_columns, columns))
  # Too few bads are too many goods.
  sides <- list(
    above = effective_counts(fit$observed, fit$conf.low, fit$conf.high),
    below = effective_counts(1 - fit$observed, 1 - fit$conf.high, 1 - fit$conf.low)
  )
  tail <- function(counts, rate) {
    ifelse(counts$positives == 0, 1, stats::pbeta(rate, counts$positives, counts$negatives + 1))
  }
  least <- \(counts) stats::qbeta((1 - ci$level) / 2, counts$positives, counts$negatives + 1)
  found <- list(
    estimate = fit$observed - fit$predicted, conf.low = least(sides$above) - fit$predicted,
    conf.high = 1 - least(sides$below) - fit$predicted,
    p.value = 2 * pmin(tail(sides$above, fit$predicted), tail(sides$below, 1 - fit$predicted))
  )
  new_checks(
    "predicted", recent_span(book, "known"), fit$observed, fit$predicted, found,
    c(NA, as.character(graded$band))
  )
}

check_challenger <- function(book, ci) {
  if (!is.null(book$rivals)) {
    x <- recent_rivals(book)
    values <- assess(x, "gini", ci = NULL)$estimate
    gap <- assess_difference(x, "gini", reference = x$classifiers[[2]], ci = ci)
    new_checks(
      "challenger", recent_span(book, "known"), values[[1]], values[[2]], gap, x$classifiers[[2]]
    )
  }
}

# Do the cases that the score flags mostly lack an outcome? Losing its own worst cases lowers its
# Gini, and so an equal challenger leads.
is_truncated <- function(book) {
  rate <- function(x) {
    x <- at_threshold(in_span(x, recent_span(book, "known")), book$threshold)
    assess(x, "flag_rate", ci = NULL)$estimate
  }
  !is.null(book$threshold) && isTRUE(rate(book$known) <= rate(book$scored) / 2)
}

check_segments <- function(segments, book, ci) {
  if (is.null(book$threshold)) {
    return(NULL)
  }
  x <- at_threshold(in_recent(segments, book, "scored"), book$threshold)
  rates <- assess(x, "pass_rate", "total", ci = NULL)
  own <- matrix(rates$estimate, 2)
  others <- (sum(own[1, ] * own[2, ]) - own[1, ] * own[2, ]) / (sum(own[2, ]) - own[2, ])
  # If no one is declined, the rows are likely those of the approved alone.
  ratios <- if (ncol(own) > 1 && any(own[1, ] < 1, na.rm = TRUE)) {
    pass_ratios(x, ci = ci, .margin = four_fifths, .alternative = "less")
  }
  if (!is.null(ratios)) ratios$p.value <- 2 * ratios$p.value
  new_checks(
    "pass_ratio", recent_span(book, "scored"), own[1, ], nan_as_na(others), ratios,
    as.character(x$groups$.group)
  )
}

pass_ratios <- function(x, ...) {
  assess_difference(x, "pass_rate", between = ".group", .scale = "ratio", .against = "rest", ...)
}

judge_checks <- function(checks) {
  measure <- checks$measure
  is_up <- checks$estimate > 0
  verdict <- rep("changed", nrow(checks))
  is_ranking <- measure %in% c("gini", "ks", "challenger")
  verdict[is_ranking] <- ifelse(is_up, "better", "worse")[is_ranking]
  # KS is a gap either way, so it also grows as a score turns upside down.
  is_reversed <- any(measure == "gini" & checks$value < 0, na.rm = TRUE)
  verdict[which(measure == "ks" & is_reversed | measure == "predicted" & is_up)] <- "worse"
  verdict[measure == "pass_ratio"] <- "worse"
  is_noise <- checks$p.value >= 0.05
  verdict[which(is_noise)] <- "steady"
  # Noise is no pass if a ratio lies under its mark, or if the score may no longer rank at all.
  is_doubtful <- measure == "pass_ratio" & checks$estimate < four_fifths |
    measure %in% c("gini", "ks") & checks$conf.low <= -checks$benchmark
  replace(verdict, which(is.na(is_noise) | is_noise & is_doubtful), "unknown")
}
