#' Tally a confusion matrix from its four counts
#'
#' For a table in a paper or a textbook. The counts go by name, so their order cannot be mistaken.
#'
#' @param ... Must be empty.
#' @param tp,fp,fn,tn Numeric vectors of whole numbers: the true positives, false positives, false
#'   negatives and true negatives. Each element is a classifier; a single value is recycled.
#' @param classifier A character vector of the classifiers' names. By default, the names of `tp`,
#'   or else `"counts"`, numbered if there are several.
#' @return A tally that carries its decision, as from [tally_labels()].
#' @export
#' @examples
#' tally_counts(tp = 5, fp = 5, fn = 5, tn = 85) |> assess()
#'
#' tally_counts(tp = c(1, 5), fp = c(0, 5), fn = c(9, 5), tn = c(90, 85),
#'              classifier = c("cautious", "even")) |>
#'   assess(precision, recall, f1)
tally_counts <- function(..., tp, fp, fn, tn, classifier = NULL) {
  check_no_dots(...)
  absent <- c(tp = missing(tp), fp = missing(fp), fn = missing(fn), tn = missing(tn))
  check_given(any(absent), names(which(absent)), "all of `tp`, `fp`, `fn` and `tn`, by name")
  cells <- Map(check_cell, list(tp = tp, fp = fp, fn = fn, tn = tn), names(absent))
  size <- max(lengths(cells))
  if (!all(lengths(cells) %in% c(1, size))) {
    abort_call(c(
      "{.arg tp}, {.arg fp}, {.arg fn} and {.arg tn} must have one value per classifier.",
      x = "Their lengths are {lengths(cells)}."
    ))
  }
  if (is.null(classifier) && length(tp) == size) classifier <- names(tp)
  classifier <- classifier %||% paste0("counts", if (size > 1) seq_len(size))
  names <- if (is.atomic(classifier)) label_text(classifier)
  if (length(names) != size || anyNA(names) || anyDuplicated(names)) {
    abort_argument("classifier", cli::pluralize("{size} distinct name{?s}"), classifier)
  }
  new_tally(
    "labels", names, no_groups, unname(do.call(Map, c(cell_table, cells))),
    positive = "positive", negative = "negative"
  )
}

check_cell <- function(x, arg) {
  x <- as_numbers(x, paste0("`", arg, "`"))
  if (length(x) == 0 || !all(is.finite(x) & x >= 0 & x == round(x))) {
    abort_argument(arg, "whole numbers of at least 0", x)
  }
  x
}
