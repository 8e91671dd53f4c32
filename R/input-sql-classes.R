# Has a database add up the rows of many classes or labels.

# The rows of `read_class_rows()`, from a database table.
read_class_totals <- function(data, quos, arg, na_rm, read_truth) {
  if (is_left_out(quos[[arg]], NULL) && !rlang::quo_is_null(quos$prediction)) {
    remote <- local_remote(data, quos, "classes")
    if (!is.null(remote$id)) remote <- widen_remote(remote, na_rm)
    return(read_totals(remote, na_rm))
  }
  if (!is_left_out(quos$id, NULL)) {
    abort_call(c(
      "Long data with a column for each class can be paired by {.arg id} only in memory.",
      i = "{.fn dplyr::collect} the rows, or leave out {.arg id} and the paired tests."
    ))
  }
  columns <- local_source(data, environment())$types
  unread <- \(quo, name) rlang::set_names(list(quo), name)
  sets <- read_column_sets(quos[[arg]], columns, arg, unread)
  if (is.null(sets)) {
    return(list())
  }
  if (!is.null(read_truth)) {
    quos$labels <- read_column_sets(quos$truth, columns, "truth", unread)[[1]]
    quos$truth <- quos$labels[[1]]
  } else if (!rlang::quo_is_null(quos$prediction)) {
    predicted <- expand_columns(quos$prediction, columns, "predicted")
    quos$labels <- name_classifiers(predicted, "predicted")
  }
  scores <- do.call(c, unname(sets))
  unique_names <- make.unique(names(scores))
  quos$prediction <- rlang::quo(c(!!!rlang::set_names(scores, unique_names)))
  remote <- local_remote(data, quos, "scores", by_class = TRUE)
  rows <- read_totals(remote, na_rm)

  totals <- rlang::set_names(rows$predictions, names(scores))
  rows[c("kind", "predictions")] <- list("classes", list())
  if (is.null(read_truth)) {
    rows$predictions <- rows$labels
  } else {
    rows[c("truth", "patterns")] <- read_truth(list(rows$labels))[c("pattern", "patterns")]
  }
  rows$labels <- NULL
  with_column_sets(rows, split(totals, factor(rep(names(sets), lengths(sets)), names(sets))), arg)
}
