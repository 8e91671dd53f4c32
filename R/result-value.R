#' One metric as a bare number
#'
#' Two vectors in, one number out: for a tuning loop or a quick look. It has no interval and no
#' note; [assess()] gives both.
#'
#' @param truth A vector of true classes.
#' @param score A vector of scores or of predicted labels, or a matrix or data frame with a
#'   probability for each class. [hitmiss()] says how they are told apart, except that logicals,
#'   and 0s and 1s, are scores for a metric of scores, or with a `threshold`, if `TRUE` or 1 is the
#'   positive class.
#' @param metric A string that names one metric, such as `"auc"` or `"fbeta(2)"`.
#' @param ... Arguments of the tally, such as `positive` or `weights`, but not `by`. Of many
#'   classes, `positive` picks the one that a metric such as `"f1"` sets against the rest.
#' @param threshold A number, or a rule such as [threshold_cost()] gives. A metric of counts needs
#'   one for scores.
#' @param average A string: `"macro"`, `"micro"` or `"weighted"`. A metric of one class against the
#'   rest, such as `"f1"`, needs it where there is no `positive` class.
#' @return A number, which is `NA` if the metric is undefined.
#' @export
#' @examples
#' metric_value(c(0, 0, 1, 1), c(0.1, 0.6, 0.4, 0.9))
#' with(diabetes_scores, metric_value(diabetes, tree, "f1", positive = "Yes", threshold = 0.5))
#' metric_value(c("a", "b", "c", "c"), c("a", "b", "b", "c"), "f1", average = "macro")
metric_value <- function(truth, score, metric = "auc", ..., threshold = NULL, average = NULL) {
  if (!missing(truth) && any(is.list(truth), is.object(truth))) {
    check_not_a_source(truth, rlang::maybe_missing(score, metric))
  }
  if (...length() > 0) check_passed_on(...names() %||% character(...length()))
  check_given(missing(truth), "truth", "the true classes")
  check_given(missing(score), "score", "the classifier's scores or labels")
  if (is.null(truth)) abort_null(substitute(truth), "truth")
  if (is.null(score)) abort_null(substitute(score), "score")
  if (is.language(substitute(metric))) force_metric(metric)
  if (!rlang::is_string(metric)) abort_argument("metric", "one metric's name, as a string", metric)
  request <- request_named(metric)
  term <- request$terms[[1]]
  # In a tuning loop, even a bare tally would cost many times as much as the metric.
  value <- if (...length() == 0 && is.null(c(threshold, average))) {
    switch(term$needs,
      scores = core_bare_value(truth, score, term, FALSE),
      probabilities = core_bare_value(truth, score, term, TRUE)
    )
  }
  if (!is.null(value)) {
    return(value)
  }
  given <- list(
    truth = held(truth, rlang::new_quosure(substitute(truth))),
    output = list(score = held(score, rlang::new_quosure(substitute(score)))),
    rest = rlang::enquos(...)
  )
  given_value(given, request, threshold, average, missing(metric))
}

given_value <- function(given, request, threshold, average, is_default) {
  truth <- rlang::eval_tidy(given$truth)
  score <- rlang::eval_tidy(given$output$score)
  positive <- rlang::eval_tidy(given$rest[["positive"]])
  as_scores <- !is.null(threshold) || request$terms[[1]]$needs %in% c("scores", "probabilities")
  is_one_score <- all(as_scores, NCOL(score) == 1)
  picked <- if (all(is.null(average), !is_one_score)) picked_class(truth, positive, request)
  given$rest$positive <- if (!is.null(positive) && is.null(picked)) held(positive)
  as_scores <- as_scores && !are_only_labels(truth, score, positive, threshold)
  x <- value_tally(given, as_scores, average)
  if (!is.null(threshold)) x <- at_threshold(x, threshold)
  # Only further arguments can give a tally rows to unpack, or weights to check.
  if (length(given$rest) > 0) {
    x <- check_tally(unpack_for(x, rlang::quos(!!request$outputs[[1]]$label), NULL))
  }
  value <- tally_value(x, request, average, picked, is_default)
  if (all(outcome_of(x)$by_class, !has_scores(x))) warn_of_strays(x)
  value
}

# Beside a tally, `metric` is whatever came second.
check_not_a_source <- function(truth, metric) {
  if (inherits(truth, "hitmiss_tally")) {
    abort_call(c(
      "{.fn metric_value} takes two vectors, and this is a tally. Use {.fn assess}.",
      if (rlang::is_string(metric)) assess_bullet(truth, metric)
    ))
  }
  if ((is.list(truth) && length(truth) > 1) || inherits(truth, "table")) {
    abort_argument("truth", "a vector of classes", truth, first_call_bullet(truth))
  }
}

assess_bullet <- function(x, metric) {
  typed <- if (!is.null(typed_call())) rlang::call_match(typed_call(), metric_value)
  is_undecided <- "decision" %in% needs_of(request_named(metric)$terms) && !has_decision(x)
  threshold <- typed[["threshold"]] %||% if (is_undecided && has_probabilities(x)) 0.5
  decide <- if (!is.null(threshold)) call("at_threshold", threshold)
  rlang::exec(suggest_call, typed[["truth"]], !!!c(decide, call("assess", metric)))
}

classes_in <- function(truth) {
  if (is.atomic(truth) && is.null(dim(truth))) setdiff(label_text(unique(truth)), NA)
}

# `positive`, if it is one of many classes and the metric has a value for each.
picked_class <- function(truth, positive, request) {
  is_by_class <- !is.null(positive) && length(classes_in(truth)) > 2
  if (is_by_class && !is_whole_output(request$outputs[[1]])) positive
}

# Whether `score` holds the truth's classes, and would mean something else if read as scores.
are_only_labels <- function(truth, score, positive, threshold) {
  is_few <- length(positive) == 1 && is.atomic(score) && length(unique(utils::head(score, 20))) < 4
  classes <- if (is_few) classes_in(truth)
  if (!length(classes) %in% 1:2 || !holds_only_classes(score, classes, levels(truth))) {
    return(FALSE)
  }
  positive <- label_text(positive)
  is_usual <- !is.null(usual_coding(classes)) && !is.null(usual_coding(positive))
  if (is_usual && !is.factor(score)) {
    return(!positive %in% c("1", "TRUE"))
  }
  # A ranking is right if the positive class is the highest.
  codes <- suppressWarnings(as.numeric(c(classes, positive, label_text(unique(score)))))
  highest <- utils::tail(levels(score) %||% label_text(sort(codes)), 1)
  !is.null(threshold) || !identical(positive, highest)
}

# A bare number has no note to say this in.
warn_of_strays <- function(x) {
  strays <- x$classes[stray_classes(x)]
  if (length(strays) > 0) {
    warn_hitmiss(c(
      "{.arg score} holds {.val {first_few(strays, 6)}}, which {.arg truth} never does.",
      i = "Check that both are coded alike. If they are, make {.arg truth} a factor with every
           class as a level."
    ))
  }
}

value_tally <- function(given, as_scores, average) {
  truth <- rlang::eval_tidy(given$truth)
  score <- rlang::eval_tidy(given$output$score)
  # Plain scores, as in a tuning loop, need no look at what they are.
  is_plain <- all(as_scores, is.null(average), is.numeric(score), is.null(dim(score)))
  x <- if (is_plain && length(given$rest) > 0) {
    make_tally(chosen_tally(given, "scores", given$output))
  } else if (is_plain) {
    tally_bare_rows(list(kind = "scores", truth = truth, predictions = list(score = score)))
  }
  x %||% make_tally(choose_tally(given, as_scores, by_class = !is.null(average)))
}

force_metric <- function(metric) {
  withCallingHandlers(metric, error = function(error) {
    abort_call("{.arg metric} must be a string, as in {.code metric = \"auc\"}.", parent = error)
  })
}

tally_value <- function(x, request, average, picked, is_default) {
  output <- request$outputs[[1]]
  needs <- request$terms[[1]]$needs
  if (needs == "decision" && !has_decision(x)) {
    abort_call(c(
      "{.code {output$label}} needs a decision about which scores are flagged.",
      undecided_bullets(x)
    ))
  }
  if (needs %in% c("scores", "probabilities") && !has_scores(x)) {
    abort_call(c(
      "{.code {output$label}} needs scores, and {.arg score} holds predicted labels.",
      i = "Give the probabilities, or a {.arg metric} of labels, such as {.val accuracy} or
           {.val f1}.",
      if (is_default) suggest_call(amended_call(metric = "accuracy"))
    ))
  }
  if (outcome_of(x)$by_class) {
    return(class_value(x, request, average, picked))
  }
  if (!is.null(average)) {
    abort_call("{.arg average} is over classes, so it needs labels or a probability for each class,
                and no {.arg positive}.")
  }
  check_request(x, request)
  plan <- new_plan(x)
  if (point_count(plan) != 1) abort_one_value()
  value <- estimate_output(output, estimate_points(plan, request$terms)$values)
  # `assess()` can see past a stratum that has no label.
  if (is.na(value)) assess_sets(x, request, NULL, NULL)$estimate else value
}

# A threshold of 0.5 suits only probabilities.
undecided_bullets <- function(x) {
  span <- score_range(x)
  if (is_within_unit(span)) {
    return(c(
      i = "Give {.arg threshold}, as in {.code threshold = 0.5}; {.fn at_threshold} explains it.",
      threshold_bullet()
    ))
  }
  c(
    i = sprintf("Give a {.arg threshold} among the scores, from %.4g to %.4g.", span[1], span[2]),
    i = if (length(unique(x$tables[[1]]$score)) <= 2) {
      "If these are predicted labels, code them as {.arg truth} is coded."
    }
  )
}

class_value <- function(x, request, average, picked) {
  output <- request$outputs[[1]]
  if (!is.null(picked)) {
    class <- match_positive(picked, x$classes, list(text = x$classes))
    each <- assess(x, !!output$label, ci = NULL, average = "none")
    value <- each$estimate[each$class == class]
    return(if (length(value) == 1) value else abort_one_value())
  }
  if (is.null(average) && !is_whole_output(output)) {
    is_two <- length(x$classes) == 2
    abort_call(c(
      "{.code {output$label}} has a value for each of the {length(x$classes)} classes.",
      if (is_two) suggest_call(amended_call(positive = x$classes[[2]]), lead = "For one, write"),
      suggest_call(amended_call(average = "macro"), lead = "For their mean, write") %||%
        c(i = "Give {.arg average}, or with two classes {.arg positive}.")
    ))
  }
  if (!is.null(average)) match_choice(average, c("macro", "micro", "weighted"))
  value <- assess(x, !!output$label, ci = NULL, average = average)$estimate
  if (length(value) != 1) abort_one_value()
  value
}

check_passed_on <- function(names) {
  if (any(names %in% c("", NA))) {
    abort_call("Name every argument after {.arg metric}, as in {.code threshold = 0.5}.")
  }
  if (any(c("by", "data") %in% names)) abort_one_value()
  passed <- tally_arguments(c(tally_scores, tally_labels, tally_classes))
  own <- setdiff(names(formals(metric_value)), "...")
  known <- union(own, setdiff(passed, c("data", "by", output_arguments)))
  unknown <- setdiff(names, known)
  if (length(unknown) > 0) abort_unknown_argument(unknown[[1]], known)
}

abort_one_value <- function() {
  abort_call(c(
    "{.fn metric_value} gives one number: it takes one score and threshold, and no {.arg by}.",
    i = "For more, use {.fn hitmiss} and {.fn assess}."
  ))
}
