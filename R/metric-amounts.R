#' Amounts: what each case is worth
#'
#' A weight says how many cases a row stands for. An amount says what a case is worth: a loan's
#' loss if it defaults, or its interest if it does not. Give them as you tally, as
#' `amounts = c(loss = 0.6 * balance, gain = interest)`. They may be zero or negative, are
#' multiplied by counts and weights, and change nothing until a metric asks for one.
#'
#' A metric of counts that is called with an amount's name sums that amount in its four cells:
#' `fn(loss)` is the loss on the defaults that were not flagged, and `recall(loss)` the share of all
#' the defaults' loss that was. One with parameters takes it as `of`: `fbeta(2, of = loss)`.
#' They work wherever expressions do, as in `profit = tn(gain) - fn(loss)`: in [assess()],
#' [assess_difference()], [curve_metrics()] and [threshold_best()]. [score_bands()] and [swap_set()]
#' give each amount's sum, in all and for each class.
#'
#' * With weights, charge for each flag as in `tp(loss) - 150 * (tp + fp)`. `n_flagged` and `n`
#'   count rows, so mixing them with weighted sums is an error.
#' * An amount that is ever negative has sums, but no rates.
#' * A missing or infinite amount is an error, even with `na_rm = TRUE`.
#' * A rate of an amount has the interval of a weighted rate. A sum or an expression has one for the
#'   same number of new cases, from each case's influence. Money is skewed, so it reaches further on
#'   the side where a few more large cases would take it, and has a note where a few dominate. With
#'   a tail as heavy as a log standard deviation of 1.5, a 95% interval for a sum covers only about
#'   91%.
#' * Where scores are few, as after `digits` or from a database, the tally keeps each score's sums
#'   of the amounts and of their products. Analytic intervals need no more. A bootstrap draws sums
#'   with those moments.
#'
#' @name hitmiss-amounts
#' @examples
#' rows <- data.frame(
#'   bad = c(1, 1, 1, 0, 0, 0, 0, 0), p = c(0.9, 0.6, 0.2, 0.7, 0.3, 0.2, 0.1, 0.1),
#'   balance = c(900, 400, 100, 300, 500, 800, 200, 600)
#' )
#' loans <- tally_scores(rows, bad, p, amounts = c(loss = 0.6 * balance, gain = 0.1 * balance))
#' loans |> at_threshold(0.5) |> assess(recall, recall(loss), profit = tn(gain) - fn(loss))
#' threshold_best(loans, maximize = tn(gain) - fn(loss))
NULL

# A metric of an amount is an ordinary term with a `measure`, c(amount, everyone), which tells the
# core what to add up in its cells. `amount` is the amount's place, or 0 for the weight. `everyone`
# is 1 if the metric needs no truth, so that censored cases count too.

# The place among a call's arguments of one that names an amount, or NULL. `amounts` is a tally's.
find_amount <- function(expr, amounts) {
  name <- if (length(amounts) > 0 && is.call(expr)) expr[[1]]
  entry <- if (is.symbol(name)) catalog[[metric_names[as.character(name)]]]
  if (is.null(entry) || reads_scores(list(entry))) {
    return(NULL)
  }
  names <- rlang::names2(expr)
  place <- if (identical(names[-1], "")) 2 else which(names == "of")
  if (length(place) == 1 && amount_name(expr[[place]]) %in% names(amounts)) place
}

amount_name <- function(expr) {
  if (rlang::is_quosure(expr)) expr <- rlang::quo_get_expr(expr)
  if (is.symbol(expr) || rlang::is_string(expr)) valid_text(as.character(expr)) else NA
}

# The term of a call that `find_amount()` accepts.
amount_term <- function(expr, env, amounts) {
  place <- find_amount(expr, amounts)
  name <- amount_name(expr[[place]])
  term <- new_term(as.character(expr[[1]]), expr[-place], env)[[1]]
  if (term$name %in% c("n", "n_flagged")) {
    abort_call(c(
      "{.code {term$name}} counts cases, and takes no amount.",
      i = "Write {.code total({name})}, or for the flagged cases {.code tp({name}) + fp({name})}."
    ))
  }
  if (term$interval == "none") {
    term[c("interval", "range")] <- list("sum", c(if (amounts[[name]]) -Inf else 0, Inf))
  } else if (amounts[[name]]) {
    abort_data(c(
      "{.code {deparse_line(expr)}} is a rate, and {.field {name}} has negative values.",
      i = "Use its sums, such as {.code tp({name})}, or tally gains and losses as two amounts."
    ))
  }
  term$written <- deparse_line(expr)
  term$measure <- c(amount = match(name, names(amounts)), everyone = as.integer(!term$outcome))
  rlang::set_names(list(term), paste(term_id(term), "of", term$measure[[1]]))
}

has_amount <- function(term) isTRUE(term$measure[1] > 0)

# For a call that looks as if it were meant for an amount.
amount_bullet <- function(expr, amounts) {
  entry <- catalog[[metric_names[as.character(expr[[1]])[[1]]]]]
  name <- if (length(expr) > 1) amount_name(expr$of %||% expr[[2]]) else NA
  if (is.null(entry) || is.na(name)) {
    return(NULL)
  }
  c(i = if (reads_scores(list(entry))) {
    "Only metrics of counts take an amount."
  } else if (length(amounts) == 0) {
    "To sum an amount, give `amounts` as you tally."
  } else {
    as_literal(paste0("The tally's amounts are ", toString(first_few(names(amounts))), "."))
  })
}
