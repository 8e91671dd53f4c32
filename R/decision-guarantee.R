# Which thresholds meet a constraint in the population, with a stated confidence.

# Each bound becomes "the share of `hits` among `hits` and `misses` is at least `level`".
guarantee_metrics <- c(
  "recall", "specificity", "fpr", "fnr", "precision", "npv", "fdr", "false_omission_rate",
  "flag_rate", "pass_rate"
)

# list(allowed, note): a flag for each threshold in the search's order, and for each unit what to
# say if none is allowed.
certify <- function(x, plan, constraint, confidence) {
  check_shares(confidence, single = TRUE)
  if (rlang::quo_is_null(constraint)) {
    abort_call(
      "{.arg confidence} guarantees a constraint: add {.code subject_to = recall >= 0.9}."
    )
  }
  check_able(x, "sampling", "The guarantee of `confidence`")
  check_simple_sample(
    x, "The guarantee of `confidence`",
    "Leave out {.arg confidence}, and judge the rule on other rows."
  )
  if (plan$restated) {
    abort_call(c(
      "{.arg confidence} rests on exact tests of counts, so it cannot follow {.fn at_prevalence}.",
      i = "Leave out one or the other."
    ))
  }
  bounds <- read_bounds(constraint)
  risk <- (1 - confidence) / length(bounds)
  terms <- request_of(c("tp", "fp", "fn", "tn"))$terms
  curve <- in_core(core_curve(plan, terms, TRUE, thread_count()))
  cells <- rlang::set_names(curve$values, names(terms))

  verdicts <- lapply(bounds, certify_bound, cells, curve$sizes, risk)
  note <- Reduce(join_notes, lapply(verdicts, `[[`, "note"))
  percent <- paste0(format(100 * confidence), "%")
  uncertified <- rep(new_note("uncertified", deparse_line(constraint), percent), length(note))
  uncertified <- Reduce(join_notes, unique(lapply(verdicts, `[[`, "untested")), uncertified)
  note <- ifelse(is.na(note), uncertified, note)
  list(allowed = Reduce(`&`, lapply(verdicts, `[[`, "allowed")), note = note)
}

read_bounds <- function(quo) {
  expr <- rlang::quo_get_expr(quo)
  env <- rlang::quo_get_env(quo)
  sides <- if (is.call(expr)) lapply(as.list(expr)[-1], rlang::as_quosure, env)
  if (rlang::is_call(expr, c("&", "("))) {
    return(unlist(lapply(sides, read_bounds), recursive = FALSE))
  }
  if (!rlang::is_call(expr, c(">=", ">", "<=", "<"))) abort_bound(quo)
  metrics <- vapply(sides, \(side) unname(metric_names[deparse_line(rlang::quo_squash(side))]), "")
  place <- which(metrics %in% guarantee_metrics)
  if (length(place) != 1 || sum(!is.na(metrics)) != 1) abort_bound(quo)
  level <- tryCatch(rlang::eval_tidy(sides[[3 - place]], list()), error = \(error) abort_bound(quo))
  if (!is_number(level) || level < 0 || level > 1) abort_bound(quo)

  rate <- rate_cells(metrics[[place]])
  is_floor <- rlang::is_call(expr, c(">=", ">")) == (place == 1)
  list(list(
    hits = rate[[2 - is_floor]], misses = rate[[1 + is_floor]],
    level = if (is_floor) level else 1 - level, text = deparse_line(expr)
  ))
}

abort_bound <- function(quo) {
  abort_call(c(
    "With {.arg confidence}, {.arg subject_to} must be bounds joined by {.code &}, such as
     {.code recall >= 0.9 & fpr <= 0.2}.",
    x = "{.code {deparse_line(quo)}} is not such a bound.",
    i = "A bound is a number from 0 to 1 on one of {.code {guarantee_metrics}}."
  ))
}

certify_bound <- function(bound, cells, sizes, risk) {
  hits <- Reduce(`+`, cells[bound$hits])
  trials <- hits + Reduce(`+`, cells[bound$misses])
  used <- sort(c(bound$hits, bound$misses))
  ends <- cumsum(sizes)
  among <- switch(paste(used, collapse = " "),
    "fn tp" = "positives", "fp tn" = "negatives", "fp tp" = "flagged", "fn tn" = "unflagged",
    "cases"
  )

  if (among %in% c("flagged", "unflagged")) {
    order <- if (among == "flagged") seq_along(hits) else rev(seq_along(hits))
    total <- trials[if (among == "flagged") ends else ends - sizes + 1]
    risk <- risk / start_count(total)
    allowed <- pass_in_sequence(hits[order], trials[order], bound$level, rep(risk, sizes)[order],
                                rep(total, sizes)[order])[order]
    untested <- new_note(paste0("untested_", among), format_count(pmin(first_start, total)))
    among <- "cases"
  } else {
    untested <- NA
    # The trials are fixed and the rate is monotone, so one exact test covers every threshold.
    total <- trials[ends]
    allowed <- hits > rep(stats::qbinom(risk, total, bound$level, lower.tail = FALSE), sizes)
  }
  needed <- ceiling(log(risk) / log(bound$level))
  too_few <- new_note(
    "too_few", bound$text, format_count(total), new_note(among), format_count(needed)
  )
  list(
    allowed = allowed | bound$level == 0, note = note_where(total < needed, too_few),
    untested = untested
  )
}

first_start <- 25

start_count <- function(total) pmax(floor(log2(total / first_start)) + 1, 1)

# Precision is not monotone. From each start, at 25, 50, 100, ... trials, thresholds are tested in
# turn until one fails, which spends the risk once per start. Each unit begins with no trials.
pass_in_sequence <- function(hits, trials, level, risk, total) {
  passes <- hits > level * trials
  at <- which(passes)
  passes[at] <- stats::pbinom(hits[at] - 1, trials[at], level, lower.tail = FALSE) <= risk[at]
  stage <- floor(log2(trials / pmin(first_start, total)))
  starts <- stage >= 0 & stage > c(-1, stage[-length(stage)])
  place <- seq_along(passes)
  cummax(place * (starts %in% TRUE)) > cummax(place * !passes)
}
