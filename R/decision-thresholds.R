#' Find the best threshold
#'
#' Searches every observed score, and "flag nothing" (`Inf`, strict; `-Inf` for
#' `direction = "lower"`), in each group and classifier.
#'
#' Among thresholds that tie, it drops any that another beats on true or false positives at no
#' cost, and takes the one that flags fewest. It never averages them. Values tie if they agree to
#' 12 digits.
#'
#' @section A guarantee:
#' A threshold tuned to just reach a recall misses it on new cases about half the time. With
#' `confidence = 0.95`, the chance of returning a threshold that breaks `subject_to` in the
#' population is at most 5%, for each group and classifier.
#'
#' `subject_to` must then be bounds joined by `&`, which share the 5%, on `recall`, `specificity`,
#' `precision`, `npv`, their complements or `flag_rate`. Weights and [at_prevalence()] are errors.
#' `vignette("uncertainty")` gives the method.
#'
#' @param x A tally from [tally_scores()].
#' @param ... Must be empty.
#' @param maximize,minimize A metric of counts or an expression of them, as in [assess()]. Give one.
#' @param subject_to A logical expression of such metrics, such as `recall >= 0.9`, or `NULL`.
#' @param confidence A number above 0 and below 1, or `NULL` for no guarantee.
#' @return A rule, for [at_threshold()] and [predict()][predict.hitmiss_rule]: a tibble of the
#'   groups, `classifier`, `threshold`, `strict`, `direction`, `digits`, the `value` reached, the
#'   number of `ties`, and a `note`. The value is optimistic, since these rows chose the threshold:
#'   report it on others. Where nothing qualifies, the threshold is `NA` and the note says why.
#' @export
#' @examples
#' validation <- tally_scores(pima_scores[1:166, ], diabetes, logistic, positive = "Yes")
#' test <- tally_scores(pima_scores[-(1:166), ], diabetes, logistic, positive = "Yes")
#'
#' rule <- threshold_best(validation, minimize = 5 * fn + fp)
#' test |> at_threshold(rule) |> assess(cost = 5 * fn + fp)
#'
#' threshold_best(validation, maximize = precision, subject_to = recall >= 0.9, confidence = 0.95)
threshold_best <- function(x, ..., maximize = NULL, minimize = NULL, subject_to = NULL,
                           confidence = NULL) {
  check_no_dots(...)
  check_undecided_scores(x, "`threshold_best()`")
  goals <- list(rlang::enquo(maximize), rlang::enquo(minimize))
  given <- !vapply(goals, rlang::quo_is_null, NA)
  if (sum(given) != 1) {
    abort_hitmiss(c(
      "Give one of {.arg maximize} and {.arg minimize}.",
      i = "For example, {.code maximize = youden} or {.code minimize = 5 * fn + fp}."
    ))
  }
  constraint <- rlang::enquo(subject_to)
  constrained <- !rlang::quo_is_null(constraint)
  plan <- new_plan(x, decided = FALSE)
  guarantee <- if (!is.null(confidence)) certify(x, plan, constraint, confidence)
  quos <- c(goals[given], if (constrained && is.null(guarantee)) list(constraint))
  request <- threshold_request(quos, "`threshold_best()`")
  if (length(request$outputs) != length(quos)) {
    abort_hitmiss("Give one metric or expression each as the objective and the constraint.")
  }

  judge <- new_judge(request, guarantee$allowed)
  best <- in_core(core_best_threshold(plan, request$terms, judge, c(1, -1)[given], thread_count()))
  failure <- if (constrained) say("note.infeasible", deparse_line(constraint))
  new_rule(
    unit_keys(x, plan), best$threshold, best$rows == 0 & best$ties > 0, x,
    extra = list(value = best$value, ties = as.integer(best$ties)),
    note = choice_notes(best, plan, guarantee$note %||% failure)
  )
}

# A request for metrics that change with the threshold.
threshold_request <- function(quos, what) {
  request <- new_request(quos)
  fixed <- request$terms[reads_scores(request$terms)]
  if (length(fixed) > 0) {
    abort_hitmiss(c(
      "{what} needs metrics of counts, and {.code {fixed[[1]]$name}} is the same at every
       threshold.",
      i = "Use one such as {.code youden} or {.code f1}; {.fn assess} gives the other."
    ))
  }
  request
}

# The function that the search calls on each block of thresholds.
new_judge <- function(request, certified) {
  offered <- 0
  function(values) {
    names(values) <- names(request$terms)
    size <- length(values[[1]])
    allowed <- certified[offered + seq_len(if (is.null(certified)) 0 else size)]
    offered <<- offered + size
    if (length(request$outputs) > 1) {
      allowed <- evaluate_output(request$outputs[[2]], values)
      if (!is.logical(allowed)) {
        abort_hitmiss("{.arg subject_to} must be a condition, such as {.code recall >= 0.9}.")
      }
    }
    list(objective = as.double(evaluate_output(request$outputs[[1]], values)), allowed = allowed)
  }
}

choice_notes <- function(best, plan, failure) {
  found <- best$ties > 0
  note <- join_notes(
    note_where(found & best$rows == 0, say("note.flags_none")),
    note_where(found & best$rows > 0 & best$rows == best$size, say("note.flags_all"))
  )
  if (all(found)) {
    return(note)
  }
  cells <- estimate_terms(plan, list())$cells
  undefined <- explain_undefined(best$value, numeric(length(found)), cells, FALSE)
  one_class <- Reduce(`|`, lapply(class_sizes(cells), \(sums) sums$cases == 0))
  reason <- note_where(!found & (one_class | is.null(failure)), undefined)
  join_notes(note, join_notes(note_where(!found, failure %||% NA_character_), reason))
}

#' Move the threshold to the base rate, or by costs
#'
#' Two thresholds that need no search, for calibrated probabilities. Both are strict.
#' * `threshold_base_rate()` flags a case that is likelier than average to be positive. Give it the
#'   rows that the model was trained on.
#' * `threshold_cost()` flags a case when that is expected to cost less than passing it: above
#'   `fp / (fp + fn)`. Its rule fits every classifier.
#'
#' @param x A tally of probabilities, from [tally_scores()].
#' @param ... Must be empty.
#' @param fp,fn Single numbers: the cost of a false alarm, and of a miss.
#' @return A rule, for [at_threshold()] and [predict()][predict.hitmiss_rule]: a tibble of the
#'   groups, `classifier`, `threshold`, `strict`, `direction`, `digits` and `note`.
#' @seealso [threshold_best()], for scores that are not calibrated.
#' @export
#' @examples
#' test <- tally_scores(pima_scores, diabetes, logistic, positive = "Yes")
#' threshold_base_rate(test)
#' test |> at_threshold(threshold_cost(fp = 1, fn = 5)) |> assess(recall, cost = fp + 5 * fn)
threshold_base_rate <- function(x) {
  check_undecided_scores(x, "`threshold_base_rate()`")
  check_probabilities(x, "`threshold_base_rate()`")
  plan <- new_plan(x, decided = FALSE)
  request <- request_of("prevalence")
  rate <- describe_output(request$outputs[[1]], plan, estimate_terms(plan, request$terms))
  threshold <- ifelse(plan$restated & !is.na(rate$estimate), plan$prevalence, rate$estimate)

  plan[c("decision", "value", "strict")] <- list("threshold", threshold, rep(TRUE, length(threshold)))
  cells <- estimate_terms(plan, list())$cells
  extremes <- join_notes(
    note_where(sum_cells(cells, c("tp", "fp"))$cases == 0, say("note.flags_none")),
    note_where(sum_cells(cells, c("fn", "tn"))$cases == 0, say("note.flags_all"))
  )
  new_rule(unit_keys(x, plan), threshold, TRUE, x, note = join_notes(rate$note, extremes))
}

#' @rdname threshold_base_rate
#' @export
threshold_cost <- function(..., fp, fn) {
  check_no_dots(...)
  check_given(missing(fp), "fp", "the cost of a false alarm")
  check_given(missing(fn), "fn", "the cost of a miss")
  costs <- list(fp = fp, fn = fn)
  for (arg in names(costs)) {
    cost <- costs[[arg]]
    if (!is_number(cost) || cost < 0 || cost == Inf) {
      abort_argument(arg, "one finite cost of at least 0", cost)
    }
  }
  if (fp == 0 && fn == 0) abort_hitmiss("{.arg fp} and {.arg fn} cannot both be 0.")
  threshold <- unname(fp / (as.double(fp) + fn))
  note <- note_where(threshold == 1, say("note.flags_none"))
  new_rule(list(classifier = NA_character_), threshold, TRUE, note = note)
}
