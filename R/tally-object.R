# A tally is a plain list, so that saveRDS() keeps it whole. Format 3:
# * kind: "scores", "labels" or "classes". classifiers: their names.
# * positive, negative: the two classes as text; the negative is NA if no row showed it.
# * direction, digits, weighted, dropped; levels: the labels of ordered scores.
# * groups: a tibble of the sorted keys. With no `by` it has one row and no column.
# * tables: one per classifier, each list(starts, score, positive, negative). Group g has the rows
#   after starts[g] up to starts[g + 1], best score first. A predicted label is a score of 1 or 0.
#   `positive` and `negative` are sums: list(cases), or list(cases, weight, square) with the
#   summed weights and squared weights. Cases are integers while their total fits in one.
# * ledger: NULL, or list(starts, truth, places, sums, cluster): the cases that paired classifiers
#   share. It has a row per group, class (1 is positive), combination of scores and cluster, in that
#   order; `places` gives the scores as rows of the tables. With two classes and no design, `sums`
#   is empty if every row is one case. It may also have the extras of tally-extras.R.
# * design: absent, or as tally-design.R says; only then has a ledger a `cluster`. With a design or
#   amounts, each table of classifiers that are not paired has a `ledger` of its own.
# * amounts, censoring: absent, or as tally-extras.R and tally-observation-censored.R say.
# * labelling, packed: absent, or as tally-observation-labelled.R and tally-labelled-packed.R say.
# * missing_by_score: absent, or as input-labelling.R says.
# * assumed: absent, or TRUE for a population from `tally_assumed()`, whose cases are fractions.
# * unlabelled: absent, or TRUE if the cases have no truth. They are then counted as negatives.
# * abstain, asked: absent, or as tally-answers.R says.
# * recurring: absent, or as input-recurring.R says. mapped: absent, or as tally-marks.R says.
# * decision, prevalence: what the `at_*()` functions set, as decision-at.R says.
# * averaging: absent, or list(over, method, test_share, na_rm) from `average_over()`.
# * weightless: how many cases were left out for a weight of zero. It is absent if none was.
# A tally of many classes differs as tally-classes.R says. A change that an older release would
# misread needs a new format, and new files beside those in tests/testthat/fixtures.
tally_format <- 3L

# Format 1 called the ledger `joint`, and sums `amounts`. Format 2 only lacked some fields.
upgrade_tally <- function(x) {
  if (x$format > 1) {
    return(set_field(x, "format", tally_format))
  }
  rename <- function(part, old, new) {
    if (is.list(part)) rlang::set_names(part, replace(rlang::names2(part), names(part) == old, new))
  }
  x <- rename(x, "joint", "ledger")
  x["ledger"] <- list(rename(x$ledger, "amounts", "sums"))
  if (!identical(x$kind, "classes") && is.numeric(x$ledger$sums$cases)) {
    x$ledger$sums <- bare_sums(x$ledger$sums)
  }
  if (is.list(x$matrices)) x$matrices <- lapply(x$matrices, rename, "amounts", "sums")
  set_field(x, "format", tally_format)
}

new_tally <- function(kind, classifiers, groups, tables, ledger = NULL, positive = NULL,
                      negative = NULL, direction = "higher", digits = NULL, levels = NULL,
                      weighted = FALSE, dropped = 0, weightless = NULL, ...) {
  x <- list(
    format = tally_format, kind = kind, classifiers = classifiers, positive = positive,
    negative = negative, direction = direction, digits = digits, levels = levels,
    weighted = weighted, dropped = dropped, groups = groups, tables = tables, ledger = ledger,
    ..., decision = NULL, prevalence = NULL
  )
  class(x) <- "hitmiss_tally"
  with_weightless(x, weightless)
}

with_weightless <- function(x, cases) {
  if (sum(cases) > 0) x$weightless <- sum(cases)
  x
}

# For code that reads many fields: `$` first looks for a method of a tally, which takes far longer.
fields_of <- unclass

# Sets a field, to NULL too, without moving it.
set_field <- function(x, name, value) {
  x[name] <- list(value)
  x
}
