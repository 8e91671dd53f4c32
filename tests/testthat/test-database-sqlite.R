skip_if_not_installed("dbplyr")
skip_if_not_installed("RSQLite")

local_sqlite <- function(..., frame = parent.frame()) {
  withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite(), ...), .local_envir = frame)
}

test_that("a read-only file will do, and a closed connection is an error", {
  file <- withr::local_tempfile()
  dbi_engine("sqlite", local_sqlite(file))$upload(warehouse_rows(), "predictions")
  connection <- DBI::dbConnect(RSQLite::SQLite(), file, flags = RSQLite::SQLITE_RO)
  table <- dplyr::tbl(connection, "predictions")
  expect_as_collected(table, \(d) tally_scores(d, y, p, digits = 2))
  DBI::dbDisconnect(connection)
  expect_error(tally_scores(table, y, p), "no tally", class = "hitmiss_error")
})

test_that("text in a column of numbers is not read as 0", {
  connection <- local_sqlite()
  DBI::dbExecute(connection, "CREATE TABLE mixed (y INTEGER, s REAL)")
  DBI::dbExecute(connection, "INSERT INTO mixed VALUES (1, 0.9), (0, 0.2), (1, 'n/a')")
  table <- dplyr::tbl(connection, "mixed")
  expect_error(tally_scores(table, y, s, digits = 2), "n/a", class = "hitmiss_error")
  expect_error(tally_scores(table, y, s), "n/a", class = "hitmiss_error")
  expect_error(tally_scores(table, y, y, weights = s), "n/a", class = "hitmiss_error")
})

test_that("rows that change between the classifiers' queries are an error", {
  table <- dbi_engine("sqlite", local_sqlite())$upload(warehouse_rows(), "predictions")
  # With these counts, two samples all but never have the same totals.
  sampled <- dplyr::filter(table, !!dbplyr::sql("RANDOM() > 0"))
  expect_error(
    tally_scores(sampled, y, c(p, q), counts = case * case), "changed", class = "hitmiss_error"
  )
})

test_that("rounding moves the AUC by at most half the share of tied pairs", {
  rows <- warehouse_rows()
  table <- dbi_engine("sqlite", local_sqlite())$upload(rows, "predictions")
  for (digits in 0:3) {
    rounded <- floor(rows$p * 10^digits + 0.5)
    tied <- mean(outer(rounded[rows$y == 1], rounded[rows$y == 0], "=="))
    auc <- assess(tally_scores(table, y, p, digits = digits), auc, ci = NULL)$estimate
    expect_lte(abs(auc - metric_value(rows$y, rows$p)), tied / 2)
  }
})

test_that("a file read in chunks, and 1,000 saved tallies, add up to the whole", {
  skip_if_not_installed("readr")
  rows <- warehouse_rows(2000)[c("y", "q", "grade")]
  tally <- function(chunk, ...) tally_scores(chunk, y, q, by = grade)
  file <- withr::local_tempfile()
  readr::write_csv(rows, file)
  chunks <- readr::read_csv_chunked(
    file, readr::ListCallback$new(tally), chunk_size = 300, col_types = "idi", progress = FALSE
  )
  expect_identical(do.call(c, chunks), tally(rows))

  saveRDS(lapply(split(rows, rep(1:40, 50)), tally), file)
  expect_identical(do.call(c, rep(readRDS(file), 25)), tally(rows[rep(1:2000, 25), ]))
})
