# Picks the `tally_*()` function that suits a call of `hitmiss()`, and calls it. `given` is as
# tally-any-call.R says.

tally_any <- function(args) {
  given <- read_first_call(args)
  given[["tally"]] %||%
    make_tally(if (is.null(given$table)) choose_tally(given) else choose_table_tally(given))
}

# The arguments are quosures, and this `~` gives the value of one that the maker does not quote.
# Under `eval_tidy()` the maker's errors could not be traced to the user's call.
make_tally <- function(chosen) {
  rlang::env_bind(environment(), "~" = function(...) rlang::eval_tidy(sys.call()))
  do.call(chosen$maker, chosen$args)
}

choose_table_tally <- function(given) {
  args <- c(list(counts = held(given$table)), given$rest)
  classes <- unique(unlist(dimnames(given$table)))
  if (length(classes) == 2 && !any(c("positive", "absent") %in% names(args))) {
    args$positive <- usual_coding(classes)[2]
  }
  list(maker = tally_matrix, args = args)
}

# list(maker, args), with the `kind` of tally. With `as_scores`, 0s and 1s are scores; with
# `by_class`, two classes are tallied as many are.
choose_tally <- function(given, as_scores = FALSE, by_class = FALSE) {
  if (length(given$output) > 1) {
    return(chosen_tally(given, "classes", given$output))
  }
  given <- look_at(given)
  rest <- names(given$rest)
  # An argument may ask for two classes, as `positive` does, or for many, as `absent` does.
  asks_for <- \(one, other) any(rest %in% setdiff(names(formals(one)), names(formals(other))))
  by_class <- by_class || "absent" %in% rest || is.null(usual_coding(given$classes))
  is_two <- asks_for(tally_scores, tally_classes) || !by_class
  check_classes_suit(given)
  has_class_columns <- any(c(names(given$output), rest) %in% c("probs", "scores", "prefix")) ||
    are_class_columns(given$columns, given$classes)
  if (has_class_columns) {
    return(choose_for_class_columns(given, is_two))
  }
  as_scores <- as_scores || asks_for(tally_scores, tally_labels)
  are_labels <- "abstain" %in% rest ||
    all(vapply(given$columns, holds_labels, NA, given$classes, given$labels$levels, as_scores))
  check_output_suits(given, are_labels)
  if (!are_labels) {
    return(chosen_tally(given, "scores", list(score = given$output[[1]])))
  }
  chosen_tally(given, if (is_two) "labels" else "classes", list(predicted = given$output[[1]]))
}

chosen_tally <- function(given, kind, output) {
  list(
    kind = kind,
    maker = switch(kind, scores = tally_scores, labels = tally_labels, classes = tally_classes),
    args = c(list(data = held(given$data), truth = given$truth), output, given$rest)
  )
}

# Adds `rows` in memory; the truth's `labels` and `classes` in them; the output's `columns`; and
# the `positive` class.
look_at <- function(given) {
  data <- given$data
  arg <- names(given$output)
  given$is_in_memory <- is.null(data) || is.data.frame(data)
  if (given$is_in_memory) {
    # The status codes of follow-up are read from its expression.
    if (!"horizon" %in% names(given$rest)) given$truth <- hold_values(given$truth, data, "truth")
    given$output[[1]] <- hold_values(given$output[[1]], data, arg)
  }
  rows <- if (given$is_in_memory) data else sample_rows(data, c(given$output, list(given$truth)))
  truth <- read_column(given$truth, rows, "truth")
  labels <- read_labels(if (inherits(truth, "Surv")) 0:1 else as_vector(truth, "`truth`"))
  positive <- rlang::eval_tidy(given$rest[["positive"]])
  given$rest$positive <- if (!is.null(positive)) held(positive)
  columns <- output_columns(given$output[[1]], rows, arg)
  # Rounding changes no logical, and must not make scores of them.
  if (all(vapply(columns, is.logical, NA))) given$rest$digits <- NULL
  c(given, list(
    rows = rows, labels = labels, classes = labels$text[!is.na(labels$text)],
    columns = columns, positive = positive
  ))
}

# Computes what is not simply a column, and leaves the shape of the argument as it is.
hold_values <- function(quo, data, arg) {
  expr <- rlang::quo_get_expr(quo)
  if (is.null(data)) {
    return(held(evaluate_column(name_listed(quo), NULL, arg) %||% abort_null(quo, arg), quo))
  }
  if (arg != "truth" && rlang::is_call(expr, c("c", "list"))) {
    parts <- lapply(call_parts(quo), hold_values, data, arg)
    return(rlang::new_quosure(as.call(c(expr[[1]], parts)), baseenv()))
  }
  if (is_selection(expr) || !is.null(named_column(quo, data))) {
    return(quo)
  }
  held(evaluate_column(quo, data, arg) %||% abort_null(quo, arg), quo)
}

# Rows in memory that show what the columns hold. A database's distinct rows are few where they are
# labels, so all are seen; where they are many, they are scores.
sample_rows <- function(data, quos) {
  if (is_survey(data)) {
    return(data$variables)
  }
  data <- dplyr::ungroup(local_lazy_table(data))
  columns <- in_database(dplyr::collect(utils::head(data, 0)))
  quos <- unlist(lapply(quos, expand_columns, columns, "score"))
  used <- intersect(unlist(lapply(quos, \(quo) all.vars(rlang::quo_squash(quo)))), names(columns))
  if (length(used) == 0) {
    return(columns)
  }
  distinct <- dplyr::distinct(dplyr::select(data, tidyselect::all_of(used)))
  in_database(dplyr::collect(utils::head(distinct, 1e4)))
}

# The output's vectors. A matrix or list among them stands for one classifier's classes.
output_columns <- function(quo, rows, arg) {
  columns_of <- function(quo) {
    quos <- if (is.null(rows)) list(quo) else expand_columns(quo, rows, arg)
    lapply(quos, evaluate_column, rows, arg)
  }
  if (!is.null(rows) && rlang::quo_is_call(quo, "list")) {
    parts <- lapply(rlang::call_args(quo), rlang::as_quosure, rlang::quo_get_env(quo))
    sets <- lapply(parts, columns_of)
    if (any(lengths(sets) > 1)) {
      return(sets)
    }
  }
  columns <- columns_of(quo)
  is_several <- length(columns) == 1 && is.list(columns[[1]]) &&
    (is.null(rows) || rlang::is_named(columns[[1]]))
  if (is_several) as.list(columns[[1]]) else columns
}

is_class_set <- function(column) NCOL(column) > 1 || rlang::is_bare_list(column)

are_class_columns <- function(columns, classes) {
  numbers <- Filter(is.numeric, columns)
  names <- rlang::names2(numbers)
  are_named <- all(classes %in% c(names, unwrap_classes(names, classes)))
  # Of many classes, fractions are neither labels nor one score.
  any(vapply(columns, is_class_set, NA)) ||
    length(numbers) > 1 && (are_named || length(classes) > 2 && has_fractions(numbers[[1]]))
}

# Of two classes with a positive one, its column is the score.
choose_for_class_columns <- function(given, is_two) {
  arg <- if (names(given$output) == "scores") "scores" else "probs"
  check_not_prediction_list(given)
  sets <- if (is_two) read_column_sets(given$output[[1]], given$rows, arg)
  if (!is_two || any(lengths(sets) != 2)) {
    if (!is.null(given$positive)) abort_many_classes(given, names(sets[[1]]), "positive")
    return(chosen_tally(given, "classes", rlang::set_names(given$output, arg)))
  }
  prefixes <- read_prefix(rlang::eval_tidy(given$rest[["prefix"]]), names(sets))
  value_labels <- given$labels$value_labels
  scores <- Map(function(columns, prefix) {
    classes <- column_classes(names(columns), prefix, given$classes, value_labels, arg)
    positive <- given$positive %||% usual_positive(classes, NULL, value_labels)
    place <- match(match_positive(positive, classes, given$labels), classes)
    if (given$is_in_memory) held(columns[[place]]) else as.symbol(names(columns)[[place]])
  }, sets, prefixes)
  names(scores)[names(scores) == arg] <- "score"
  given$rest$prefix <- NULL
  chosen_tally(given, "scores", list(score = listed(scores)))
}

listed <- function(quos) rlang::new_quosure(rlang::call2("list", !!!quos), baseenv())

holds_labels <- function(column, classes, levels, as_scores) {
  if (is.data.frame(column)) column <- column[[1]]
  if (any(is.character(column), is.factor(column)) && !is.ordered(column)) {
    # Scores that were read as text get the error that says how to convert them.
    strangers <- setdiff(label_text(utils::head(column, 100)), c(classes, levels, NA))
    return(!looks_like_scores(strangers))
  }
  if (length(classes) > 2) {
    return(!as_scores && !has_fractions(column))
  }
  !as_scores && (is.logical(column) || holds_only_classes(column, classes, levels))
}

holds_only_classes <- function(column, classes, levels) {
  classes <- c(classes, levels, usual_coding(classes))
  flags <- unlist(usual_codings[1:2])
  if (any(classes %in% c(FALSE, TRUE)) || is.logical(column) && all(classes %in% flags)) {
    classes <- c(classes, flags)
  }
  are_classes <- \(values) all(label_text(unique(values)) %in% c(classes, NA))
  # The first few rows of a score settle it.
  is.atomic(column) && are_classes(utils::head(column, 100)) && are_classes(column)
}
