# Slips in a call of `hitmiss()`, whose way out is a call in the user's own names. `given` is as
# `look_at()` leaves it.

check_classes_suit <- function(given) {
  classes <- given$classes
  if (length(classes) <= 2 || !looks_like_scores(classes)) {
    return(invisible())
  }
  typed <- list(typed_as(given$truth), typed_as(given$output[[1]]))
  way_out <- if (length(given$columns) == 1 && !has_fractions(given$columns[[1]])) {
    swapped <- with_example_positive(rewritten_call(typed, rev(typed)), given$columns[[1]])
    suggest_call(swapped, lead = "Are the two swapped? Write") %||%
      c(i = "It comes first: are the two arguments swapped?")
  } else {
    c(i = "hitmiss has no metrics for regression. Make classes, as in {.code y > 5}.")
  }
  abort_data(c("{.arg truth} looks like scores: it holds {classes[[1]]}.", way_out))
}

check_output_suits <- function(given, are_labels) {
  classes <- given$classes
  culprit <- if (!are_labels) "score" else if (!is.null(given$positive)) "positive"
  if (length(classes) > 2 && !is.null(culprit)) abort_many_classes(given, classes, culprit)
  are_flags <- are_labels && all(vapply(given$columns, is.logical, NA))
  if (are_flags && is.null(usual_coding(classes))) {
    abort_data(c(
      "The predictions are `TRUE` and `FALSE`, and {.arg truth} holds
       {.val {first_few(sort_labels(classes), 8)}}.",
      against_rest_bullet(given, "Make both logical, as in")
    ))
  }
  check_not_end_to_end(given)
}

# `culprit` is the argument that suits only two classes.
abort_many_classes <- function(given, classes, culprit) {
  for_all <- if (culprit == "positive") {
    c(i = "For a row per class, leave it out.", suggest_call(amended_call(positive = rlang::zap())))
  } else {
    c(
      against_rest_bullet(given, "For one class against the rest, write"),
      i = "For them all, give predicted labels, or a probability for each class."
    )
  }
  abort_data(c(
    "One {.arg {culprit}} is for two classes, and there are {format_count(length(classes))}.",
    x = "They are {.val {first_few(sort_labels(classes), 8)}}.", twins_bullets(classes), for_all
  ))
}

against_rest_bullet <- function(given, lead) {
  truth <- typed_as(given$truth)
  class <- given$positive %||% utils::tail(sort_labels(given$classes), 1)
  column <- if (rlang::is_string(truth)) as.symbol(truth) else truth
  call <- rewritten_call(list(truth), list(call("==", column, class)))
  suggest_call(amended_call(positive = rlang::zap(), .call = call), lead = lead) %||%
    suggest_call(call("==", quote(truth), class), lead = lead)
}

check_not_end_to_end <- function(given) {
  output <- typed_as(given$output[[1]])
  is_joined <- is.null(given$data) && rlang::is_call(output, "c") &&
    NROW(given$columns[[1]]) == given$labels$size * max(length(output) - 1, 2)
  if (is_joined && all(vapply(rlang::call_args(output), is.language, NA))) {
    listing <- rlang::call2("list", !!!rlang::call_args(output))
    abort_data(c(
      "{.fn c} joins vectors end to end, and several classifiers need {.fn list}.",
      suggest_call(rewritten_call(list(output), list(listing)))
    ))
  }
}

# Some `predict()` methods give a list, of which one part has the classes' probabilities.
check_not_prediction_list <- function(given) {
  has_classes <- vapply(given$columns, \(part) all(given$classes %in% colnames(part)), NA)
  is_mixed <- !all(vapply(given$columns, is_class_set, NA))
  if (is_mixed && any(has_classes) && rlang::is_named(given$columns)) {
    output <- typed_as(given$output[[1]])
    part <- names(which(has_classes))[[1]]
    abort_data(c(
      "The predictions are a list, and only its part {.field {part}} has the probabilities.",
      suggest_call(rewritten_call(list(output), list(call("$", output, as.symbol(part)))))
    ))
  }
}
