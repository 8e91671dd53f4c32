# The shape of a tally that may have been edited by hand, as far as R code relies on it. The core
# checks the lengths and values that it reads.

has_tally_parts <- function(x) {
  is_list_or_null <- function(part) is.null(part) || is.list(part)
  is_class <- function(name) is.character(name) && length(name) == 1
  all(
    x$kind == "classes" || (is_class(x$positive) && is_class(x$negative)),
    is.null(x$digits) || is_whole_number(x$digits),
    is.null(x$prevalence) || is.double(x$prevalence),
    is_list_or_null(x$decision),
    vapply(x$tables, is_table, NA, x$weighted),
    is.null(x$joint) || (is.list(x$joint) && is_amounts(x$joint$amounts, x$weighted))
  )
}

is_table <- function(table, weighted) {
  is.list(table) && is.integer(table$starts) && is.double(table$score) &&
    is_amounts(table$positive, weighted) && is_amounts(table$negative, weighted)
}

is_amounts <- function(amounts, weighted) {
  is.list(amounts) && identical(names(amounts), c("cases", if (weighted) c("weight", "square")))
}
