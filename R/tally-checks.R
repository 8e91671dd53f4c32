# Refuses what is not a tally, or is a damaged one. `check_tally()` gives it in today's format.
# A caller that can do without the truth says so with `unlabelled`, and one that reads or keeps
# the setting of `average_over()` with `averaged`. One that reads no cases, or will unpack them
# itself, says `packed`.

check_tally <- function(x, arg = rlang::caller_arg(x), unlabelled = FALSE, averaged = FALSE,
                        packed = FALSE) {
  if (missing(x)) abort_call(c("The tally is missing.", i = "Give it as the first argument."))
  if (!inherits(x, "hitmiss_tally")) abort_not_tally(arg, x)
  fields <- fields_of(x)
  if (!is.list(fields) || !identical(fields$format, tally_format)) {
    check_tally_format(x)
    x <- upgrade_tally(x)
    fields <- fields_of(x)
  }
  if (!has_tally_fields(fields) || !has_tally_parts(fields)) {
    abort_damaged("a part is missing or has the wrong type")
  }
  if (!packed && is_packed(fields)) {
    x <- observation_of(x)$unpack(x, exact = TRUE)
    fields <- fields_of(x)
  }
  if (!unlabelled) {
    check_able(fields, "truth", "This")
    observation_of(fields)$check(fields)
  }
  if (!averaged && !is.null(fields$averaging)) {
    abort_call(c(
      "This has no mean over groups, and the tally comes from {.fn average_over}.",
      i = "{.fn assess}, {.fn assess_difference}, {.fn curve_roc} and {.fn curve_pr} have one.",
      i = "So have {.fn curve_calibration} and {.fn curve_benefit}, over imputed copies.",
      i = "For anything else, use the tally as it was before {.fn average_over}."
    ))
  }
  x
}

is_packed <- function(x) !is.null(.subset2(x, "packed"))

# For what reads no more of the packed cases than their range, and which of them are flagged.
unpack_roughly <- function(x) if (is_packed(x)) observation_of(x)$unpack(x, exact = FALSE) else x

check_tally_format <- function(x) {
  if (!is.list(x) || !is_whole_number(x$format) || x$format < 1) {
    abort_damaged("it has no format version")
  }
  if (x$format > tally_format) abort_newer_format("tally", x$format, tally_format)
}

# Where `...` takes named expressions, `x = tally` would pass for one. `named` are their names.
check_leading_tally <- function(.x, named, ...) {
  if (!"x" %in% named) {
    return(check_tally(.x, ...))
  }
  withCallingHandlers(check_tally(.x, ...), error = function(error) {
    abort_call(
      c(
        "{.code x =} names a metric here, not the tally.",
        i = "Give the tally first and without a name, as in {.code assess(tally, auc)}."
      ),
      parent = error
    )
  })
}

has_tally_fields <- function(x) {
  is_among <- \(value, choices) is.character(value) && length(value) == 1 && value %in% choices
  all(
    is_among(x$kind, c("scores", "labels", "classes")), is.character(x$classifiers),
    is_among(x$direction, c("higher", "lower")), rlang::is_bool(x$weighted),
    is.data.frame(x$groups), is.list(x$tables), is_number(x$dropped),
    is.null(x$weightless) || is_number(x$weightless)
  )
}

# The shape of a tally that may have been edited by hand, as far as R code relies on it. The core
# checks the lengths and values that it reads.
has_tally_parts <- function(x) {
  all(
    outcome_of(x)$is_whole(x), observation_of(x)$is_whole(x),
    is.null(x$digits) || is_whole_number(x$digits),
    is.null(x$prevalence) || (is.double(x$prevalence) && is_numbers(x$prevalence)),
    is.null(x$decision) || is_decision(x$decision),
    is.null(x$averaging) || (is.list(x$averaging) && all(x$averaging$over %in% names(x$groups))),
    is_design(x), is.null(x$amounts) || has_amount_parts(x),
    vapply(x$tables, is_table, NA, x$weighted, x$levels),
    is.null(x$ledger) || (is.list(x$ledger) && has_ledger_sums(x))
  )
}

has_ledger_sums <- function(x) {
  may_be_bare <- !x$weighted && is.null(x$design) && !outcome_of(x)$by_class
  is_sums(x$ledger$sums, x$weighted) || (may_be_bare && identical(x$ledger$sums, list()))
}

has_amount_parts <- function(x) {
  rlang::is_named(x$amounts) && each_ledger(x, \(own) length(own$amounts) == length(x$amounts))
}

# Whether every table has a ledger of which this `holds`.
each_ledger <- function(x, holds) {
  all(vapply(x$tables, function(table) {
    ledger <- if (is.list(table)) table$ledger %||% x$ledger
    is.list(ledger) && holds(ledger)
  }, NA))
}

is_design <- function(x) {
  design <- x$design
  has_own <- vapply(x$tables, \(table) is.list(table) && !is.null(table$ledger), NA)
  if (is.null(design)) {
    needs_own <- needs_ledger(x) && is.null(x$ledger)
    return(all(has_own == needs_own) && is.null(if (is.list(x$ledger)) x$ledger$cluster))
  }
  is.list(design) && all(
    is.character(design$strata), is.character(design$cluster), is.data.frame(design$keys),
    identical(dim(design$keys), lengths(list(design$stratum, c(design$strata, design$cluster)))),
    is.double(design$declared), length(design$declared) == length(design$sampled),
    design$unused %in% c("fpc", "stages", "calibration"), has_own == is.null(x$ledger)
  )
}

is_decision <- function(decision) {
  is.list(decision) && is.double(decision$value) && is_whole_number(decision$size) &&
    decision$size %in% seq_along(decision$value)
}

is_table <- function(table, weighted, levels) {
  is.list(table) && all(
    is.integer(table$starts), is.double(table$score),
    is_sums(table$positive, weighted), is_sums(table$negative, weighted),
    is.null(levels) || all(table$score %in% seq_along(levels))
  )
}

is_sums <- function(sums, weighted) {
  is.list(sums) && identical(names(sums), c("cases", if (weighted) c("weight", "square")))
}

# For R code that reads a tally's values itself: has the core check every one.
check_contents <- function(x) {
  if (!is.null(x$matrices)) in_core(core_check_matrices(matrix_sets(x)))
  if (!is.null(x$pairing)) in_core(core_check_matrices(matrix_sets(x, paired_matrices(x))))
  if (length(x$tables) > 0) in_core(core_check_plan(new_plan(x, decided = FALSE), thread_count()))
}
