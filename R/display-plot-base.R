#' Draw a tally or a result
#'
#' `plot()` draws whatever [autoplot()] draws: a [tally][autoplot.hitmiss_tally], a
#' [curve][autoplot.hitmiss_roc], a [table of metrics][autoplot.hitmiss_assessment], a
#' [confusion matrix][autoplot.hitmiss_confusion] and so on. To change the plot before it is drawn,
#' use `autoplot()`.
#'
#' @param x A tally or a result.
#' @param ... Arguments of its `autoplot()` method, such as `lang`.
#' @param main,xlab,ylab Strings, or `NULL` for the plot's own: the title and the axes' titles.
#' @return The ggplot, invisibly.
#' @family plots
#' @export
#' @examples
#' result <- hitmiss(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' plot(curve_roc(result), main = "Two models of diabetes")
plot.hitmiss_tally <- function(x, ..., main = NULL, xlab = NULL, ylab = NULL) {
  names <- rlang::names2(rlang::enexprs(...))
  if (inherits(x, "hitmiss_tally") && any(names %in% c("", "type", "which"))) {
    verbs <- c(
      if (has_scores(x)) c("curve_roc", "curve_pr"), if (has_probabilities(x)) "curve_calibration",
      if (has_decision(x)) "confusion_matrix"
    )
    abort_call(c(
      "A tally's plot has all its views.",
      i = sprintf("For one, draw its result: %s.", toString(sprintf("`plot(%s(x))`", verbs)))
    ))
  }
  titles <- Filter(Negate(is.null), list(title = main, x = xlab, y = ylab))
  drawn <- autoplot(x, ...) + ggplot2::labs(!!!titles)
  print(drawn)
  invisible(drawn)
}

#' @export
plot.hitmiss_assessment <- plot.hitmiss_tally

#' @export
plot.hitmiss_bands <- plot.hitmiss_tally

#' @export
plot.hitmiss_confusion <- plot.hitmiss_tally

#' @export
plot.hitmiss_curve <- plot.hitmiss_tally

#' @export
plot.hitmiss_swaps <- plot.hitmiss_tally

# Without these, R would draw a table's columns against each other.
no_plot <- function(hint) {
  force(hint)
  function(x, ...) abort_call(c("A {.cls {class(x)[[1]]}} has no plot.", i = hint))
}

#' @export
plot.hitmiss_rule <- no_plot("Apply it to a tally: {.code plot(at_threshold(tally, rule))}.")

#' @export
plot.hitmiss_map <- no_plot(
  "Apply it to a tally: {.code plot(curve_calibration(at_calibration(tally, map)))}."
)

#' @export
plot.hitmiss_table <- no_plot("Draw the result before {.fn format_metrics}.")

#' @export
plot.hitmiss_advice <- no_plot("Draw the tally itself.")

#' @export
plot.hitmiss_summary <- plot.hitmiss_advice
