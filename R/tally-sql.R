#' Tally a database table
#'
#' [tally_scores()], [tally_labels()], [tally_classes()] and [tally_multilabel()] take a dbplyr
#' table as `data`. The database adds up the rows with `GROUP BY`, and only the totals reach R. The
#' tally is that of the table's `collect()`: counts exactly, and weighted sums up to floating-point
#' error.
#' `vignette("large-data")` shows Parquet files, PostgreSQL, Spark and chunks.
#'
#' hitmiss only reads, and makes no table. A lost connection or an interrupt is an error, never a
#' partial tally. From a `pool::dbPool()` it borrows one connection for the whole call.
#'
#' @section Engines:
#' hitmiss is tested on SQLite, DuckDB, PostgreSQL, MariaDB and Spark, and on Arrow's data. **No
#' other engine is tested**, such as MySQL, Redshift, BigQuery, Snowflake, SQL Server or Oracle. On
#' those, compare the tally of a sample with that of its `collect()` first.
#'
#' Scores, counts and weights need an engine that returns double-precision numbers whole; hitmiss
#' refuses one that does not. Texts that differ in case, accents or final spaces stay apart, as in
#' R, whatever the column's collation. Where hitmiss knows no way to make an engine do so, it
#' refuses a column whose collation would merge them.
#'
#' @section What differs from a data frame:
#' * Expressions must translate to SQL, and follow the engine's rules. In SQLite and MariaDB, for
#'   one, a comparison gives 0 or 1. The engine also decides which of two texts comes first, and
#'   what `toupper()` gives beyond ASCII.
#' * In the arguments of a tally, as in R, a comparison with `NaN` is missing, `/` and
#'   `as.numeric()` give doubles, and a number that is compared keeps all its digits. Text, 4-byte
#'   floats and decimals have the values that `collect()` gives. An earlier `mutate()` or `filter()`
#'   has no such help: there DuckDB, PostgreSQL and Spark take `NaN >= 90` to be true, and MariaDB
#'   takes `"a" == "A"` to be.
#' * Identifiers beyond 2^53 stay apart, even where `collect()` would round them to doubles. Such
#'   groups are then text.
#' * `paired` is `FALSE` unless you set it. Each classifier's scores then get a query of their own,
#'   so the table must not change meanwhile. With `paired = TRUE`, and for predicted labels, one
#'   query returns every combination of the classifiers' outputs.
#' * `cluster` and `strata` are columns, and each cluster has totals of its own.
#' * With `id`, the database first matches each case's rows, which takes several more passes.
#'   `classifier` may then have up to 500 values.
#' * A stream, such as an Arrow `RecordBatchReader` given to DuckDB, can be read only once. A call
#'   that needs more passes is an error; store the rows first with [dplyr::compute()].
#' * With a column for each class or label, one query returns every combination of them all. Round
#'   them first to keep those few. Such columns cannot be paired by `id`.
#' * On Spark, a score that is infinite or too large for its `digits` costs a second pass.
#' * `amounts` are added up there too. Follow-up with a `horizon` needs rows in memory.
#' * An Arrow Dataset, or a dplyr query on one, is reduced by DuckDB through `arrow::to_duckdb()`.
#'   Factors keep their levels and order, which takes a pass over each one that is used. They lose
#'   both if you call `to_duckdb()` yourself.
#'
#' @section Too many distinct scores:
#' A query may return 5 million totals: one for each group, class and distinct score. More is an
#' error. Set `digits`, or raise the limit with `options(hitmiss.max_totals = 2e7)`.
#'
#' Rounding changes only the pairs of a positive and a negative that it ties, and each of those by
#' at most a half. So the AUC moves by at most half the share of such pairs that are tied after
#' rounding. For scores spread evenly over 0 to 1 that is `0.5 / 10^digits`. Scores that crowd near
#' 0 or 1 need more digits, or the log-odds scale.
#'
#' @name hitmiss-databases
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' connection <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(connection, "predictions", diabetes_scores)
#'
#' dplyr::tbl(connection, "predictions") |>
#'   tally_scores(diabetes, c(logistic, tree), positive = "Yes", digits = 4) |>
#'   assess(auc)
#'
#' DBI::dbDisconnect(connection)
NULL

tally_sql <- function(data, quos, kind, positive, direction, digits, paired, na_rm) {
  remote <- local_remote(data, quos, kind)
  if (!is.null(remote$id)) remote <- widen_remote(remote, na_rm)
  paired <- paired %||% FALSE
  tally_of <- function(wanted) {
    rows <- read_totals(remote, na_rm, digits, wanted)
    tally <- tally_rows(rows, positive, direction, paired = paired, na_rm = na_rm)
    set_field(tally, "digits", digits)
  }
  classifiers <- seq_along(remote$predictions)
  if (paired || kind == "labels" || length(classifiers) == 1) {
    return(tally_of(classifiers))
  }

  # Scores have far more combinations than values, so each classifier is grouped on its own.
  tally <- tally_of(1)
  remote$has_rows <- TRUE
  for (place in classifiers[-1]) {
    other <- tally_of(place)
    if (!identical(tally_outline(other), tally_outline(tally))) abort_changed()
    tally$tables[[place]] <- other$tables[[place]]
  }
  tally
}

# What two tallies of the same rows share, whatever their scores.
tally_outline <- function(x) {
  sizes <- lapply(x$tables[[1]][c("positive", "negative")], \(side) sum(as.double(side$cases)))
  c(x[c("groups", "positive", "negative", "dropped", "design", observation_of(x)$field)], sizes)
}

check_no_follow_up <- function(truth, horizon) {
  if (!is.null(horizon) || (!is.null(truth) && rlang::quo_is_call(truth, "Surv"))) {
    abort_call(c(
      "Follow-up needs rows in memory, and {.arg data} is a database table.",
      i = "{.fn dplyr::collect} the times, statuses and scores."
    ))
  }
}
