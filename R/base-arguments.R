# Checks of simple arguments.

is_numbers <- function(x) is.numeric(x) && length(x) > 0 && !anyNA(x)

is_number <- function(x) length(x) == 1 && is_numbers(x)

is_whole_number <- function(x) is_number(x) && is.finite(x) && x == round(x)

abort_argument <- function(arg, wanted, value, ...) {
  abort_call(c("{.arg {arg}} must be {wanted}, not {describe(value)}.", ...))
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) abort_argument(arg, "TRUE or FALSE", x)
}

check_whole_number <- function(x, least, most = Inf, arg = rlang::caller_arg(x)) {
  if (!is_whole_number(x) || x < least || x > most) {
    span <- if (is.finite(most)) paste("from", least, "to", format_count(most))
    abort_argument(arg, paste("a whole number", span %||% paste("of at least", least)), x)
  }
}

# Shares, such as a prevalence or a level. `ends` says whether 0 and 1 will do.
check_shares <- function(x, single = FALSE, ends = FALSE, arg = rlang::caller_arg(x)) {
  shaped <- if (single) is_number(x) else is_numbers(x)
  if (shaped && all(if (ends) x >= 0 & x <= 1 else x > 0 & x < 1)) {
    return(invisible())
  }
  span <- if (ends) "from 0 to 1" else "above 0 and below 1"
  abort_argument(
    arg, paste(if (single) "a number" else "numbers", span), x,
    i = if (shaped && any(x > 1)) "Write a percentage as a share: 0.05 for 5%."
  )
}

# Like `match.arg()`, without partial matching. All the choices at once mean the first only as a
# default: that of the calling function, or of a wrapper that passes its own on.
match_choice <- function(x, choices, arg = rlang::caller_arg(x), hint = NULL) {
  if (length(x) > 1 && identical(x, choices)) {
    if (is_default_choice(x, sys.parent())) {
      return(choices[[1]])
    }
    # A call that copies the usage keeps working.
    if (length(defaults_of(sys.function(sys.parent()), x)) > 0) {
      warn_hitmiss(c(
        "{.arg {arg}} takes one value, so only {.val {x[[1]]}} is used.",
        i = "For the other{cli::qty(x[-1])}{?s}, make another call."
      ))
      return(choices[[1]])
    }
  }
  if (rlang::is_string(x)) {
    if (x %in% choices) {
      return(x)
    }
    if (valid_text(x) %in% choices) {
      return(valid_text(x))
    }
  }
  wanted <- paste("one of", toString(encodeString(first_few(choices), quote = '"')))
  abort_argument(arg, wanted, x, if (rlang::is_string(x)) did_you_mean(x, choices) else hint)
}

# The arguments of a function whose default lists exactly these choices.
defaults_of <- function(fun, choices) {
  listing <- as.call(c(quote(c), choices))
  arguments <- formals(fun)
  names(arguments)[vapply(arguments, identical, NA, listing)]
}

# Whether some function among the callers was left to a default of these choices.
is_default_choice <- function(choices, innermost = sys.parent()) {
  for (frame in rev(seq_len(innermost))) {
    for (name in defaults_of(sys.function(frame), choices)) {
      if (eval(call("missing", as.symbol(name)), sys.frame(frame))) {
        return(TRUE)
      }
    }
  }
  FALSE
}

direction_hint <- c(
  i = "Classifiers share one direction. Negate a score that runs the other way:
       {.code c(a, b = -b)}."
)

# Both directions mean the first to one classifier. To several, they look like one each.
with_direction <- function(direction, make_tally) {
  directions <- c("higher", "lower")
  if (!identical(direction, directions)) {
    return(make_tally(match_choice(direction, directions, hint = direction_hint)))
  }
  x <- make_tally("higher")
  if (length(x$classifiers) > 1 && !is_default_choice(direction)) {
    abort_argument("direction", "one of \"higher\", \"lower\"", direction, direction_hint)
  }
  x
}

check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  dots <- rlang::enexprs(...)
  name <- rlang::names2(dots)[[1]]
  if (name == "") {
    abort_call(c(
      "The argument {.code {rlang::as_label(dots[[1]])}} has no name.",
      i = "Name it. The arguments are {.arg {known}}."
    ))
  }
  abort_unknown_argument(name, known)
}

# Names whose nearest argument in spelling is not the one that was meant.
argument_synonyms <- c(sensitivity = "recall")

abort_unknown_argument <- function(name, known) {
  meant <- intersect(argument_synonyms[name], known)
  abort_call(c(
    "There is no argument called {.arg {name}}.",
    did_you_mean(c(meant, name)[[1]], known) %||% c(i = "The arguments are {.arg {known}}.")
  ))
}

check_given <- function(is_missing, arg, meaning) {
  if (is_missing) abort_call(c("{.arg {arg}} is missing.", i = "Give {meaning}."))
}

thread_count <- function() {
  threads <- getOption("hitmiss.threads")
  if (is.null(threads)) {
    return(2L)
  }
  if (!is_whole_number(threads) || threads < 1) {
    abort_call(c(
      "The option {.code hitmiss.threads} must be a whole number of at least 1.",
      x = "It is {describe(threads)}.",
      i = "Set it with {.code options(hitmiss.threads = 2)}."
    ))
  }
  as.integer(min(threads, 256))
}
