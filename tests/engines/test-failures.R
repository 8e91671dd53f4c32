# What only a real engine can show.

engine <- getOption("hitmiss.test_engine")

# A table that takes far longer to read than the tests wait.
endless <- function(connection) {
  numbers <- switch(engine$name,
    postgres = "(SELECT generate_series(1, 1000000000000) AS id) AS numbers",
    duckdb = "range(1000000000000) AS numbers(id)",
    spark = "range(1000000000000)"
  )
  dplyr::tbl(connection, dbplyr::sql(paste("SELECT id % 2 AS y, id % 7 AS s FROM", numbers)))
}

# Signals a process of this test run while `table` is being tallied. The wait starts when the long
# query is sent, since writing it can take any time on a busy machine.
expect_stopped <- function(table, signal, process, message) {
  force(table)
  frame <- environment()
  send_soon <- function(query) {
    if (grepl("GROUP BY", query, fixed = TRUE)) {
      sender <- processx::process$new("sh", c("-c", paste("sleep 3; kill", signal, process)))
      withr::defer(sender$kill(), frame)
    }
  }
  fetch <- hitmiss:::fetch
  testthat::local_mocked_bindings(.package = "hitmiss", fetch = function(query, ...) {
    send_soon(dbplyr::sql_render(query))
    fetch(query, ...)
  })
  expect_error(tally_scores(table, "y", "s", digits = 1), message, class = "hitmiss_error")
}

if (engine$name == "postgres") {
  test_that("a user who may only read gets exact scores, and keeps their settings", {
    rows <- data.frame(y = c(0L, 1L, 1L), s = c(0.3, 0.1 + 0.2, 1 / 3))
    engine$upload(rows, "readable")
    DBI::dbExecute(engine$connection, "CREATE ROLE reader LOGIN")
    DBI::dbExecute(engine$connection, "GRANT SELECT ON readable TO reader")
    DBI::dbExecute(engine$connection, "ALTER ROLE reader SET default_transaction_read_only = on")
    reader <- withr::local_db_connection(engine$connect("reader"))
    DBI::dbExecute(reader, "SET extra_float_digits = 0")
    expect_error(DBI::dbExecute(reader, "CREATE TEMPORARY TABLE t (x INTEGER)"), "read-only")
    expect_identical(tally_scores(dplyr::tbl(reader, "readable"), y, s), tally_scores(rows, y, s))
    expect_identical(DBI::dbGetQuery(reader, "SHOW extra_float_digits")[[1]], "0")
  })

  test_that("a connection lost in mid-query is an error", {
    connection <- engine$connect()
    withr::defer(DBI::dbDisconnect(connection))
    backend <- DBI::dbGetQuery(connection, "SELECT pg_backend_pid()")[[1]]
    expect_stopped(endless(connection), "-TERM", backend, "did not finish")
  })
}

test_that("an interrupt is an error", {
  expect_stopped(endless(engine$connection), "-INT", Sys.getpid(), "[Ii]nterrupt|cancel")
})

if (engine$name != "spark") {
  test_that("the connection works after an interrupt", {
    rows <- data.frame(y = 0:1, s = c(0.2, 0.7))
    expect_identical(tally_scores(engine$upload(rows, "after"), y, s), tally_scores(rows, y, s))
  })
}
