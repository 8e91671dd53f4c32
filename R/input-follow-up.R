# Outcomes that take time. A `Surv` truth becomes whether the event came by the horizon, with each
# row's `time`, whether it was `censored` before the horizon, and which `rival` cause came by then,
# or 0. `statuses` is list(event, censored, rivals): their names, where those are known.
# `is_marginal` says that censoring is taken to have nothing to do with the scores.

check_horizon <- function(horizon, quos) {
  given <- names(Filter(Negate(rlang::quo_is_null), quos[c("labelled_within", "labelled_prob")]))
  if (length(given) > 0) {
    abort_call(c(
      "{.arg {given}} cannot be used with {.fn Surv} and a {.arg horizon}.",
      i = "Tally the rows that were followed up, with the inverse of their chance of that as
           {.arg weights}."
    ))
  }
  if (!(is_number(horizon) && is.finite(horizon) && horizon > 0)) {
    abort_argument("horizon", "one time above 0, in the units of `Surv()`", horizon)
  }
}

match_censoring <- function(censoring, horizon) {
  if (is.null(horizon)) {
    abort_call(c(
      "{.arg censoring} is for outcomes that take time, and there is no {.arg horizon}.",
      i = "Give {.code truth = survival::Surv(time, status)} and a {.arg horizon}, or leave
           {.arg censoring} out."
    ))
  }
  match_choice(censoring, c("by_score", "marginal"))
}

# The values of the status, that of censoring first, where `truth` is a call of `Surv()`. They must
# be read in the call, since `Surv()` recodes them.
status_codes <- function(truth, data) {
  call <- surv_call(truth)
  status <- call[intersect(c("time2", "event"), names(call))]
  if (length(status) != 1 || !(is.null(data) || is.data.frame(data))) {
    return(NULL)
  }
  status <- rlang::as_quosure(status[[1]], rlang::quo_get_env(truth))
  status <- evaluate_column(status, data, "truth")
  if (is.factor(status) || identical(call$type, "mstate")) {
    return(levels(as.factor(status)))
  }
  if (is.null(call$type) || identical(call$type, "right")) plain_codes(status)
}

plain_codes <- function(status) {
  values <- sort(unique(as_vector(status, "The status in `truth`")))
  codings <- switch(mode(values), logical = list(c(FALSE, TRUE)), numeric = list(0:1, 1:2))
  Find(\(codes) all(values %in% codes), codings) %||% abort_data(c(
    "The status in {.arg truth} has {toString(first_few(values))}, and {.fn Surv} reads only 0/1,
     1/2 or a factor.",
    i = "Write {.code Surv(time, factor(status, levels))}, with the level that means censored
         first, and name the cause of interest in {.arg positive}."
  ))
}

# The call with its arguments named, or NULL if it is not one of `Surv()`.
surv_call <- function(quo) {
  call <- rlang::quo_get_expr(quo)
  if (!is.call(call) || !rlang::is_installed("survival")) {
    return(NULL)
  }
  env <- rlang::quo_get_env(quo)
  is_surv <- rlang::is_call(call, "Surv", ns = "survival") || is.symbol(call[[1]]) &&
    identical(get0(as.character(call[[1]]), env, mode = "function"), survival::Surv)
  if (is_surv) as.list(match.call(survival::Surv, call, envir = env))
}

read_follow_up <- function(rows, horizon, positive, codes, is_marginal) {
  if (!inherits(rows$truth, "Surv")) {
    if (is.null(horizon)) {
      return(rows)
    }
    abort_call(c(
      "{.arg horizon} is for outcomes that take time, and {.arg truth} has no times.",
      i = "Write {.code truth = survival::Surv(time, status)}, or leave {.arg horizon} out."
    ))
  }
  check_surv(rows$truth, horizon)
  causes <- attr(rows$truth, "states", exact = TRUE)
  levels <- attr(rows$truth, "inputAttributes", exact = TRUE)$event$levels
  # That 0 or FALSE means censored goes without saying.
  censored <- levels[1] %||% if (is.character(codes) || isTRUE(codes[1] == 1)) paste(codes[[1]])
  if (is.null(causes)) check_event_code(positive, codes) else check_statuses(c(censored, causes))
  cause <- if (is.null(causes)) 1 else match_cause(positive, causes, censored)
  time <- tie_times(as.double(unclass(rows$truth)[, 1]), horizon)
  status <- as.vector(unclass(rows$truth)[, 2])
  is_blank <- trimws(valid_text(as.character(causes))) == ""
  if (any(is_blank)) status[status %in% which(is_blank)] <- NA
  if (min(time, 0, na.rm = TRUE) < 0) {
    abort_data(c(
      "Follow-up times cannot be negative, and row {which(time < 0)[[1]]} has
       {time[time < 0 & !is.na(time)][[1]]}.",
      i = "Count them from when the prediction was made."
    ))
  }
  rows$truth <- status == cause & time <= horizon
  if (anyNA(time) || anyNA(status)) rows$truth[is.na(time + status)] <- NA
  rows$time <- time
  rows$censored <- status == 0 & time < horizon
  rivals <- setdiff(which(!is_blank), cause)
  if (length(rivals) > 0) rows$rival <- match(status, rivals, 0L) * (time <= horizon)
  rows[c("horizon", "is_marginal")] <- list(horizon, is_marginal)
  rows$statuses <- list(event = causes[cause], censored = censored, rivals = causes[rivals])
  rows
}

# Times that come from arithmetic may differ in their last bits, from each other or from the ends
# of follow-up. They are tied within the tolerance of `survfit()`, whose `aeqSurv()` would take
# longer than the rest of the tally.
tie_times <- function(time, horizon) {
  ends <- c(0, horizon)
  time <- c(ends, time)
  rows <- order(replace(time, is.infinite(time), NA), na.last = NA)
  sorted <- time[rows]
  gaps <- c(Inf, diff(sorted))
  is_new <- gaps > sqrt(.Machine$double.eps) * max(1, mean(abs(sorted[gaps > 0])))
  time[rows] <- sorted[is_new][cumsum(is_new)]
  for (end in 1:2) time[which(time == time[[end]])] <- ends[[end]]
  time[-(1:2)]
}

check_surv <- function(truth, horizon) {
  type <- attr(truth, "type", exact = TRUE)
  if (!any(type %in% c("right", "mright"))) {
    abort_data(c(
      "{.arg truth} is a {.cls Surv} of type {.val {type}}, and hitmiss reads only right
       censoring.",
      i = "Write {.code Surv(time, status)}, with the time counted from the prediction."
    ))
  }
  if (is.null(horizon)) {
    abort_call(c(
      "{.arg truth} has follow-up times, so {.arg horizon} must say by when the event counts.",
      i = "Give the time that the scores are for, as in {.code horizon = 5}."
    ))
  }
}

# With one kind of event `Surv()` has chosen it, and `positive` can only agree.
check_event_code <- function(positive, codes) {
  if (is.null(positive) || isTRUE(positive) || isTRUE(positive == codes[2])) {
    return(invisible())
  }
  abort_call(c(
    if (is.null(codes)) {
      "{.arg positive} cannot be checked: a {.cls Surv} does not keep the values of its status."
    } else {
      "{.arg positive} is {describe(positive)}, but {.fn Surv} takes a status of {codes[[2]]} as
       the event and {codes[[1]]} as censored."
    },
    i = "Leave {.arg positive} out, and say which value is the event, as in
         {.code Surv(time, status == 1)}.",
    i = "For competing risks, make the status a factor whose first level means censored."
  ))
}

# "alive" beside "Alive" would pass for a competing event.
check_statuses <- function(statuses) {
  if (length(near_twins(statuses)) > 0) {
    abort_data(c("Some values of the status look alike.", twins_bullets(statuses)))
  }
}

# The place among `causes` of the one that counts as the event.
match_cause <- function(positive, causes, censored) {
  # Words may be in the order of the alphabet, with the event first.
  if (is.null(positive) && length(causes) == 1 && causes %in% c("1", "2", "TRUE")) {
    return(1)
  }
  cause <- if (is.atomic(positive)) match(label_text(positive), label_text(causes))
  if (length(cause) != 1 || is.na(cause)) {
    abort_call(c(
      "{.arg positive} must name the cause of interest: {.or {.val {first_few(causes)}}}.",
      i = "The other causes compete with it. The status's first level means censored.",
      i = if (!is.null(censored)) {
        "That is {.val {first_few(censored)}}. To change it, give {.fn factor} the {.arg levels}."
      }
    ))
  }
  cause
}
