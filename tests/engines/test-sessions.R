engine <- getOption("hitmiss.test_engine")

local_pool <- function(pool, frame = parent.frame()) {
  withr::defer(pool::poolClose(pool), frame)
  pool
}

if (engine$name == "duckdb") {
  test_that("a pool on SQLite reads no text as 0, and gets its only connection back", {
    pool <- local_pool(pool::dbPool(RSQLite::SQLite(), maxSize = 1))
    table <- scores_with_text(pool)
    expect_error(tally_scores(table, y, s, digits = 4), "holds text", class = "hitmiss_error_data")
    expect_as_collected(dplyr::filter(table, !s %in% c("NA", "")), \(d) {
      tally_scores(d, y, s, digits = 4)
    })
  })

  test_that("a pool on DuckDB keeps labels apart, and reads NaN as missing", {
    pool <- local_pool(pool::dbPool(duckdb::duckdb(), maxSize = 1))
    DBI::dbExecute(pool, "CREATE TABLE t (y TEXT COLLATE NOCASE, s DOUBLE)")
    DBI::dbExecute(pool, "INSERT INTO t VALUES ('Yes', 0.12344), ('yes', 'NaN'), ('No', 0.12341)")
    table <- dplyr::tbl(pool, "t")
    expect_error(tally_scores(table, y, 1 + 0 * nchar(y), positive = "Yes"), "letter case")
    expect_as_collected(table, \(d) tally_scores(d, s > 0.12342, s, digits = 5, na_rm = TRUE))
  })
}

if (engine$name == "postgres") {
  rows <- data.frame(y = c(0L, 1L, 1L), s = c(0.3, 0.1 + 0.2, 1 / 3), site = c("a", "a", "b"))
  engine$upload(rows, "pooled")

  test_that("a pool's sessions give exact scores, and keep their settings", {
    pool <- local_pool(engine$connect(
      open = pool::dbPool, minSize = 2, maxSize = 2,
      onCreate = \(connection) DBI::dbExecute(connection, "SET extra_float_digits = 0")
    ))
    table <- dplyr::tbl(pool, "pooled")
    expect_identical(
      tally_scores(dplyr::group_by(table, site), y, s), tally_scores(rows, y, s, by = site)
    )
    expect_error(tally_scores(table, y, site), "must be numbers", class = "hitmiss_error")
    for (session in 1:2) {
      connection <- pool::localCheckout(pool)
      expect_identical(DBI::dbGetQuery(connection, "SHOW extra_float_digits")[[1]], "0")
    }
  })

  # Redshift's driver, on a server that reports the setting instead of limiting it.
  test_that("Redshift is asked for no more digits than it allows", {
    connection <- withr::local_db_connection(engine$connect(driver = RPostgres::Redshift()))
    DBI::dbExecute(connection, "SET extra_float_digits = 0")
    table <- dplyr::tbl(connection, dbplyr::sql(
      "SELECT y, s, current_setting('extra_float_digits') AS setting FROM pooled"
    ))
    expect_identical(
      tally_scores(table, y, s, by = setting, digits = 15),
      tally_scores(cbind(rows, setting = "2"), y, s, by = setting, digits = 15)
    )
    expect_identical(tally_scores(table, y, s), tally_scores(rows, y, s))
  })
}
