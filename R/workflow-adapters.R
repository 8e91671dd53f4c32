# What the adapters for yardstick and caret share.

# A tally of one model's labels or scores, with a positive class or over all the classes.
tally_predictions <- function(truth, predicted, kind, binary, positive, ...) {
  if (binary) {
    tally <- if (kind == "labels") tally_labels else tally_scores
    tally(NULL, truth, predicted, positive = positive, ...)
  } else if (kind == "labels") {
    tally_classes(NULL, truth, predicted, ...)
  } else {
    tally_classes(NULL, truth, probs = predicted, ...)
  }
}

# One number for one output of a request.
single_value <- function(output, x, average) {
  request <- list(outputs = list(output), terms = output$terms)
  check_request(x, request)
  if (x$kind == "classes") {
    return(assess_classes(x, request, NULL, average)$estimate)
  }
  estimate_output(output, estimate_points(new_plan(x), request$terms)$values)
}
