skip_if_not_installed("dbplyr")
skip_if_not_installed("RSQLite")

# A driver that neither hitmiss nor dbplyr knows, in front of `inner`. `on_query` may change each
# query's text, and `on_double` each column of doubles in a result.
local_unknown_driver <- function(inner, on_query = identity, on_double = identity,
                                 frame = parent.frame()) {
  where <- new.env(parent = asNamespace("DBI"))
  where$.packageName <- ".GlobalEnv"
  make <- methods::setClass("Unknown", contains = "DBIConnection", where = where)
  withr::defer(methods::removeClass("Unknown", where), frame)
  run <- function(query) {
    result <- DBI::dbGetQuery(inner, on_query(as.character(query)))
    result[] <- lapply(result, \(x) if (rlang::is_bare_double(x)) on_double(x) else x)
    result
  }
  methods <- list(
    dbplyr_edition = \(con) 2L, db_collect = \(con, sql, ...) run(sql),
    sql_query_fields = \(con, sql, ...) dbplyr::sql_query_fields(inner, sql, ...)
  )
  for (name in names(methods)) {
    registerS3method(name, "Unknown", methods[[name]], asNamespace("dbplyr"))
  }
  methods::setMethod(
    "dbGetQuery", c("Unknown", "character"), \(conn, statement, ...) run(statement), where = where
  )
  withr::defer(methods::removeMethod("dbGetQuery", c("Unknown", "character"), where), frame)
  make()
}

inner <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
rows <- warehouse_rows()[c("y", "p", "grade", "w")]
DBI::dbWriteTable(inner, "predictions", rows)

test_that("SQLite is recognised behind any driver", {
  scores_with_text(inner)
  table <- dplyr::tbl(local_unknown_driver(inner), "imported")
  expect_error(tally_scores(table, y, s, digits = 4), "holds text", class = "hitmiss_error_data")
})

test_that("an unknown engine whose NUMERIC has no decimals is asked for a real double", {
  disguise <- function(query) {
    gsub("AS NUMERIC", "AS INTEGER", sub("SQLITE_VERSION", "NO_SUCH_FUNCTION", query))
  }
  table <- dplyr::tbl(local_unknown_driver(inner, on_query = disguise), "predictions")
  expect_equal(
    tally_scores(table, grade / 2 > 1, p, weights = w, positive = 1),
    tally_scores(rows, as.integer(grade / 2 > 1), p, weights = w),
    tolerance = 1e-12
  )
})

test_that("an engine that cuts doubles short is refused, unless the tally needs none", {
  connection <- local_unknown_driver(inner, on_double = \(x) signif(x, 15))
  table <- dplyr::tbl(connection, "predictions")
  expect_error(tally_scores(table, y, p), "double-precision", class = "hitmiss_error_engine")
  expect_error(tally_labels(table, y, y, weights = w), "collect", class = "hitmiss_error_engine")
  expect_identical(tally_labels(table, y, 1L - y), tally_labels(rows, y, 1L - y))
})
