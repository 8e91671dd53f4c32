# Rewrites a user's expression where dbplyr's SQL would give other numbers or classes than R.
# `source` is from local_source().

comparisons <- c("<", "<=", ">", ">=", "==", "!=", "between")

# In R these treat NaN as missing, as does any function that is given `na.rm = TRUE`.
nan_readers <- c(
  comparisons, "is.na", "coalesce", "cut", "sign", "as.integer", "as.logical",
  "min_rank", "dense_rank", "percent_rank", "cume_dist", "row_number", "ntile"
)

faithful_expression <- function(quo, source) {
  # This leaves no symbols but columns, and puts R's values in place of the others.
  plain <- in_database(dbplyr::partial_eval(quo, source$table), untranslated)
  rewritten <- rewrite_call(plain, source)
  if (identical(rewritten, plain)) quo else rlang::quo_set_expr(quo, rewritten)
}

rewrite_call <- function(x, source) {
  # PostgreSQL has no remainder of a double.
  if (!rlang::is_call(x) || length(x) == 1 || rlang::is_call(x, c("$", "%%"))) {
    return(x)
  }
  name <- rlang::call_name(x) %||% ""
  reads_nan <- name %in% nan_readers || isTRUE(as.list(x)[["na.rm"]])
  x[-1] <- lapply(as.list(x)[-1], rewrite_operand, source, reads_nan, name %in% comparisons)
  if (name %in% c("as.numeric", "as.double") && length(x) == 2) as_double(x[[2]], source) else x
}

rewrite_operand <- function(x, source, reads_nan, is_compared) {
  if (rlang::is_missing(x)) {
    return(rlang::missing_arg())
  }
  x <- rewrite_call(x, source)
  if (reads_nan && may_be_nan(x, source)) x <- sql_nan_as_null(source, x)
  if (is_compared) with_all_digits(x, source) else x
}

as_double <- function(x, source) {
  if (is_column(x, source)) sql_numbers(source, as.character(x)) else sql_double(source, x)
}

is_column <- function(x, source) is.symbol(x) && as.character(x) %in% names(source$types)

may_be_nan <- function(x, source) {
  is_computed <- inherits(x, "sql") || (is.call(x) && any(all.vars(x) %in% names(source$types)))
  type <- if (is_column(x, source)) {
    source$types[[as.character(x)]]
  } else if (is_computed && source$engine != "sqlite") {
    query <- in_database(dplyr::transmute(source$table, hitmiss_operand = !!x), untranslated)
    fetch(utils::head(query, 0), untranslated)[[1]]
  }
  rlang::is_bare_double(type) && orders_nan(source)
}

# dbplyr writes 15 digits, which can move a threshold past the score that it came from.
with_all_digits <- function(x, source) {
  # Some versions of dbplyr leave `rule$threshold` until they write the query.
  is_element <- rlang::is_call(x, c("$", "[[", "[")) && !is.language(x[[2]])
  value <- if (is_element) in_database(eval(x, baseenv()), untranslated) else x
  is_cut_short <- rlang::is_bare_double(value, 1) && is.finite(value) &&
    as.double(sprintf("%.15g", value)) != value
  if (is_cut_short && source$is_exact) sql_literal(source, value) else x
}
