# A tally is a plain list, so that saveRDS() keeps it whole. Format 1:
# * kind: "scores", "labels" or "classes". classifiers: their names.
# * positive, negative: the two classes as text; the negative is NA if no row showed it.
# * direction, digits, weighted, dropped; levels: the labels of ordered scores.
# * groups: a tibble of the sorted keys. With no `by` it has one row and no column.
# * tables: one per classifier, each list(starts, score, positive, negative). Group g has the rows
#   after starts[g] up to starts[g + 1], best score first. A predicted label is a score of 1 or 0.
#   `positive` and `negative` are amounts: list(cases), or list(cases, weight, square) with the
#   summed weights and squared weights. Cases are integers while their total fits in one.
# * joint: NULL, or list(starts, truth, places, amounts): a row per group, class (1 is positive)
#   and combination of scores, which `places` gives as rows of the tables.
# * decision, prevalence: what the `at_*()` functions set, as decision-at.R says.
# A tally of many classes differs as tally-classes.R says. A change that an older release would
# misread needs a new format, and new files beside those in tests/testthat/fixtures.
tally_format <- 1L

new_tally <- function(kind, classifiers, groups, tables, joint = NULL, positive = NULL,
                      negative = NULL, direction = "higher", digits = NULL, levels = NULL,
                      weighted = FALSE, dropped = 0, ...) {
  structure(
    list(
      format = tally_format, kind = kind, classifiers = classifiers, positive = positive,
      negative = negative, direction = direction, digits = digits, levels = levels,
      weighted = weighted, dropped = dropped, groups = groups, tables = tables, joint = joint, ...,
      decision = NULL, prevalence = NULL
    ),
    class = "hitmiss_tally"
  )
}

# Sets a field, to NULL too, without moving it.
set_field <- function(x, name, value) {
  x[name] <- list(value)
  x
}

check_tally <- function(x, arg = rlang::caller_arg(x)) {
  if (missing(x)) abort_hitmiss(c("The tally is missing.", i = "Give it as the first argument."))
  if (!inherits(x, "hitmiss_tally")) {
    abort_argument(
      arg, "a tally", x,
      i = "Make one from your rows with {.fn tally_scores} or {.fn tally_labels}."
    )
  }
  if (!is.list(x) || !is_whole_number(x$format)) abort_damaged("it has no format version")
  if (x$format > tally_format) abort_newer_format("tally", x$format, tally_format)
  if (!has_tally_fields(x) || !has_tally_parts(x)) {
    abort_damaged("a part is missing or has the wrong type")
  }
}

# Where `...` takes named expressions, `x = tally` would pass for one. `named` are their names.
check_leading_tally <- function(.x, named) {
  if (!"x" %in% named) {
    return(check_tally(.x))
  }
  withCallingHandlers(check_tally(.x), error = function(error) {
    abort_hitmiss(
      c(
        "{.code x =} names a metric here, not the tally.",
        i = "Give the tally first and without a name, as in {.code assess(tally, auc)}."
      ),
      parent = error
    )
  })
}

has_tally_fields <- function(x) {
  all(
    rlang::is_string(x$kind, c("scores", "labels", "classes")), is.character(x$classifiers),
    rlang::is_string(x$direction, c("higher", "lower")), rlang::is_bool(x$weighted),
    is.data.frame(x$groups), is.list(x$tables), is_number(x$dropped),
    identical(x$kind, "classes") || length(x$tables) == length(x$classifiers)
  )
}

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
