# Finds the vectors that the arguments of a `tally_*()` function stand for.

selection_helpers <- c(
  "all_of", "any_of", "contains", "ends_with", "everything", "last_col", "matches", "num_range",
  "one_of", "starts_with", "where"
)

tally_makers <- c(score = "tally_scores", predicted = "tally_labels")

check_data <- function(data, arg, maker = tally_makers[[arg]]) {
  if (is.null(data) || is.data.frame(data)) {
    return(invisible())
  }
  abort_call(c(
    "{.arg data} must be a data frame, not {describe(data)}.",
    i = if (inherits(data, "RecordBatchReader")) {
      "Pass a stream through {.fn arrow::to_duckdb}."
    } else {
      "Name plain vectors: {.code {maker}(truth = y, {arg} = p)}."
    },
    if (maker != "tally_multilabel") first_call_bullet(data, lead = "Or write")
  ))
}

# Whether an expression selects columns, rather than computes with them.
is_selection <- function(expr) {
  if (rlang::is_quosure(expr)) {
    return(is_selection(rlang::quo_get_expr(expr)))
  }
  if (!is.call(expr)) {
    return(is.character(expr))
  }
  if (rlang::is_call(expr, c("&", "|", "!", "(", "-"))) {
    return(any(vapply(as.list(expr)[-1], \(part) is.call(part) && is_selection(part), NA)))
  }
  rlang::is_call(expr, selection_helpers) ||
    (rlang::is_call(expr, ":") && is.symbol(expr[[2]]) && is.symbol(expr[[3]]))
}

# The arguments of a call, as quosures. Those that are missing are left out.
call_parts <- function(quo) {
  parts <- Filter(Negate(rlang::is_missing), as.list(rlang::quo_get_expr(quo))[-1])
  Filter(Negate(rlang::quo_is_missing), lapply(parts, rlang::as_quosure, rlang::quo_get_env(quo)))
}

# The names of the selected columns, named as the selection renames them.
select_names <- function(quo, data, arg) {
  expr <- rlang::quo_get_expr(quo)
  plain <- if (is.symbol(expr) || rlang::is_string(expr)) as.character(expr)
  if (!is.null(plain) && sum(names(data) == plain) == 1) {
    return(rlang::set_names(plain))
  }
  if (holds_values(quo, data)) {
    abort_call(c(
      "{.arg {arg}} takes the names of columns of {.arg data}, not their values.",
      i = "Write the column's name alone, as in {.code {arg} = site}.",
      i = "For a computed value, make a column first."
    ))
  }
  places <- rlang::try_fetch(tidyselect::eval_select(quo, data), error = function(error) {
    if (!is.null(plain) && !plain %in% names(data)) abort_no_column(plain, data, arg)
    abort_call(
      c(
        "{.arg {arg}} must select columns of {.arg data}.",
        i = if (arg %in% c("by", "cluster", "strata")) "For a computed value, make a column first."
      ),
      parent = error
    )
  })
  rlang::set_names(names(data)[places], names(places))
}

# Whether a selection holds a column's values, as `d$site` does. Small codes would pass for the
# places of columns, and the NULL of a misspelt column for none.
holds_values <- function(quo, data) {
  expr <- rlang::quo_get_expr(quo)
  if (rlang::is_call(expr, c("c", "(", "-", "!", "&", "|", ":", "all_of", "any_of"))) {
    return(any(vapply(call_parts(quo), holds_values, NA, data)))
  }
  if (is_selection(expr) || !is.null(named_column(quo, data))) {
    return(FALSE)
  }
  # tidyselect explains what cannot be computed.
  value_of <- \(quo) tryCatch(rlang::eval_tidy(quo), error = \(error) NA)
  value <- value_of(quo)
  if (is.null(value) && rlang::is_call(expr, c("$", "[["))) {
    return(is.data.frame(value_of(call_parts(quo)[[1]])))
  }
  is.numeric(value) && anyDuplicated(value) > 0
}

abort_no_column <- function(name, data, arg) {
  name <- valid_text(name)
  names <- valid_text(as.character(names(data)))
  abort_call(c(
    "{.arg {arg}} names {.field {name}}, which is not a column of {.arg data}.",
    if (length(data) > 1) did_you_mean(name, names),
    i = if (length(data) == 0) "It has no columns at all.",
    i = if (length(data) > 0) "The columns are {.field {first_few(names, 20)}}.",
    i = if (length(data) == 1 || any(grepl("^(X|V|\\.\\.\\.)[.0-9]*$", names[-1]))) {
      "If the data came from a file, check its separator, and skip any lines above its header."
    }
  ))
}

# The column that an expression merely names, or NULL.
named_column <- function(quo, data) {
  expr <- rlang::quo_get_expr(quo)
  if (rlang::is_call(expr, c("$", "[[")) && identical(expr[[2]], quote(.data))) expr <- expr[[3]]
  name <- if (is.symbol(expr) || rlang::is_string(expr)) as.character(expr)
  if (!is.null(name) && name %in% names(data)) name
}

# Splits an argument into one quosure per column. They are named, except for an expression that the
# caller gave no name.
expand_columns <- function(quo, data, arg) {
  expr <- rlang::quo_get_expr(quo)
  if (rlang::is_call(expr, c("c", "list"))) {
    parts <- call_parts(quo)
    expanded <- Map(\(part, name) {
      columns <- expand_columns(part, data, arg)
      if (name != "") names(columns) <- paste0(name, if (length(columns) > 1) seq_along(columns))
      columns
    }, parts, rlang::names2(parts))
    return(do.call(c, unname(expanded)))
  }
  columns <- if (is_selection(expr)) select_names(quo, data, arg) else named_column(quo, data)
  if (is.null(columns)) {
    return(rlang::set_names(list(quo), ""))
  }
  quos <- lapply(columns, \(name) rlang::new_quosure(as.symbol(name), emptyenv()))
  rlang::set_names(quos, names(columns) %||% columns)
}

evaluate_column <- function(quo, data, arg) {
  expr <- rlang::quo_get_expr(quo)
  if (is.symbol(expr) && !is.null(data)) {
    name <- as.character(expr)
    if (name %in% names(data)) {
      if (sum(names(data) == name) > 1) abort_two_columns(name)
      return(.subset2(data, name))
    }
    check_outside(get0(name, rlang::quo_get_env(quo)), name, data, arg)
  }
  withCallingHandlers(rlang::eval_tidy(quo, data), error = function(error) {
    abort_call("Can't compute {.code {arg} = {rlang::as_label(quo)}}.", parent = error)
  })
}

# A bare name that is no column may be the caller's vector, but is more often a slip.
check_outside <- function(value, name, data, arg) {
  if (is.null(value) || is.function(value)) abort_no_column(name, data, arg)
  if (is.character(value) && length(value) != nrow(data) && all(value %in% names(data))) {
    abort_call(c(
      "{.arg {arg}} is the variable {.code {name}}, which holds column names.",
      i = "Write {.code {arg} = all_of({name})}."
    ))
  }
}

abort_two_columns <- function(name) {
  abort_data(c(
    "{.arg data} has two columns called {.field {valid_text(name)}}.",
    i = "Rename one."
  ))
}

# Whether an optional argument is NULL, or a variable that is, as a caller's own default may be.
is_left_out <- function(quo, data) {
  expr <- rlang::quo_get_expr(quo)
  if (!is.symbol(expr)) {
    return(is.null(expr))
  }
  name <- as.character(expr)
  nzchar(name) && !name %in% names(data) &&
    is.null(get0(name, rlang::quo_get_env(quo), ifnotfound = NA))
}

# The one quosure that a single-column argument stands for, or NULL.
single_column <- function(quo, data, arg) {
  if (is_left_out(quo, data)) {
    if (arg == "truth") abort_null(quo, arg)
    return(NULL)
  }
  if (is.null(data) || !is_selection(quo)) {
    return(quo)
  }
  columns <- expand_columns(quo, data, arg)
  if (length(columns) != 1) {
    abort_call("{.arg {arg}} must be one column, but it selects {length(columns)}.")
  }
  columns[[1]]
}

read_column <- function(quo, data, arg) {
  quo <- if (arg == "truth" || !rlang::quo_is_null(quo)) single_column(quo, data, arg)
  if (is.null(quo)) {
    return(NULL)
  }
  column <- evaluate_column(quo, data, arg)
  # A misspelt `d$weight` is NULL too, and must not pass for no weights.
  if (is.null(column) && (arg == "truth" || !rlang::quo_is_call(quo, "if"))) abort_null(quo, arg)
  column
}

abort_null <- function(quo, arg) {
  abort_call(c(
    "{.code {arg} = {rlang::as_label(quo)}} gives NULL.",
    i = "Check the spelling of the column's name."
  ))
}

# A named list with one vector per classifier.
read_classifiers <- function(quo, data, arg) {
  name <- if (rlang::quo_is_symbol(quo)) named_column(quo, data)
  if (!is.null(name)) {
    return(rlang::set_names(list(evaluate_column(quo, data, arg)), valid_text(name)))
  }
  quos <- rlang::set_names(list(name_listed(quo)), "")
  if (!is.null(data)) quos <- expand_columns(quo, data, arg)
  columns <- Map(\(part, name) {
    value <- evaluate_column(part, data, arg) %||% abort_null(part, arg)
    is_list <- is.data.frame(value) || rlang::is_bare_list(value)
    several <- is_list && (is.null(data) || (name == "" && length(value) != nrow(data)))
    if (several) as.list(value) else rlang::set_names(list(value), name)
  }, quos, names(quos))
  name_classifiers(do.call(c, unname(columns)), arg)
}

# The name that `p` or `d$p` gives a vector, or "".
vector_name <- function(expr) {
  if (rlang::is_call(expr, "$")) expr <- expr[[3]]
  if (is.symbol(expr)) as.character(expr) else ""
}

# Makes `list(p, q)` into `list(p = p, q = q)`.
name_listed <- function(quo) {
  expr <- rlang::quo_get_expr(quo)
  if (!rlang::is_call(expr, "list") || "..." %in% all.names(expr)) {
    return(quo)
  }
  parts <- rlang::call_args(expr)
  is_unnamed <- names(parts) == ""
  names(parts)[is_unnamed] <- vapply(parts[is_unnamed], vector_name, "")
  rlang::quo_set_expr(quo, as.call(c(expr[[1]], parts)))
}

name_classifiers <- function(columns, arg) {
  if (length(columns) == 0) abort_call("{.arg {arg}} selects no column.")
  names <- valid_text(rlang::names2(columns))
  names[names == ""] <- arg
  if (anyDuplicated(names)) {
    abort_call(c(
      "Two columns in {.arg {arg}} are both called {.val {names[anyDuplicated(names)]}}.",
      i = "Name each, as in {.code c(old = p1, new = p2)}; without {.arg data}, use {.fn list}.",
      i = "With {.arg data}, {.fn c} lists columns, not one column's values."
    ))
  }
  rlang::set_names(columns, names)
}
