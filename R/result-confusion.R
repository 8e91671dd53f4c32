#' The confusion matrix
#'
#' Printed, or through `as.table()`, its rows are the truth and its columns the prediction, with
#' the positive class first.
#'
#' @param x A tally with a decision: from [tally_labels()], [tally_counts()] or [tally_classes()],
#'   or after [at_threshold()] or [at_top()]. Or the true classes, or anything else that
#'   [hitmiss()] starts from.
#' @param ... Where `x` is no tally, what follows it in [hitmiss()], such as the predicted classes.
#'   The truth comes first, as in scikit-learn; caret has it second.
#' @param threshold For scores, a number or anything else that [at_threshold()] takes.
#' @return A tibble with the keys of [assess()], then the factors `truth` and `predicted`, and `n`,
#'   which is a sum of weights if the tally has them; then a `note`. With `abstain`, `predicted`
#'   has a last level, `"(no answer)"`.
#' @export
#' @examples
#' confusion_matrix(c("cat", "cat", "dog", "dog"), c("cat", "dog", "dog", "dog"))
#'
#' tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes") |>
#'   at_threshold(0.5) |>
#'   confusion_matrix()
confusion_matrix <- function(x, ..., threshold = NULL) {
  x <- check_tally(tally_any(c(list(rlang::enquo(x)), rlang::enquos(...))), "x", packed = TRUE)
  if (!is.null(threshold)) x <- at_threshold(x, threshold)
  if (is_packed(x)) x <- check_tally(unpack_roughly(x))
  check_decision(x, "`confusion_matrix()`")
  if (abstains(x)) {
    return(answer_confusion(x))
  }
  if (outcome_of(x)$by_class) {
    return(class_confusion(x))
  }
  check_result_size(x, thresholds = x$decision$size, cells = 4)
  plan <- new_plan(x)
  order <- point_order(x, plan)
  request <- request_of(c("tp", "fn", "fp", "tn"))
  points <- estimate_points(plan, request$terms)
  n <- as.vector(do.call(rbind, lapply(points$values, `[`, order)))
  notes <- describe_output(request$outputs[[1]], plan, points)$note[order]
  new_confusion(x, slice_columns(point_keys(x, plan), order), class_labels(x), nan_as_na(n), notes)
}

# `n` runs through the predictions within each truth, matrix after matrix.
new_confusion <- function(x, keys, classes, n, notes = NA_character_) {
  notes <- rep_len(notes, length(keys$classifier))
  notes <- note_columns(join_notes(notes, shared_caveats(x, request_of("tp")$outputs)))
  size <- length(classes)
  as_class <- function(codes) vctrs::new_factor(rep_len(codes, length(n)), classes)
  new_result(
    c(repeat_columns(keys, size^2), list(
      truth = as_class(rep(seq_len(size), each = size)), predicted = as_class(seq_len(size)), n = n
    ), repeat_columns(notes, size^2)),
    class = "hitmiss_confusion"
  )
}
