# For DuckDB only.

engine <- getOption("hitmiss.test_engine")

rows <- warehouse_rows()[c("case", "y", "p", "q")]
stream <- function(rows) {
  batches <- lapply(unname(split(rows, rep_len(1:6, nrow(rows)))), arrow::record_batch)
  arrow::to_duckdb(arrow::RecordBatchReader$create(batches = batches), engine$connection)
}

test_that("a stream from Arrow is tallied whole where one pass will do", {
  expect_identical(tally_scores(stream(rows), y, p), tally_scores(rows, y, p))
  expect_identical(
    tally_scores(stream(rows), q * 2 > 1, c(p, q), paired = TRUE),
    tally_scores(rows, q * 2 > 1, c(p, q))
  )
  withr::local_options(hitmiss.max_totals = 22)
  expect_identical(tally_scores(stream(rows), y, q), tally_scores(rows, y, q))
  expect_error(tally_scores(stream(rows), y, p), "more than 22", class = "hitmiss_error_limit")
})

test_that("a stream is refused where more passes are needed, and an Arrow table is not", {
  long <- rbind(cbind(rows, model = "a"), cbind(rows, model = "b"))
  by_model <- \(d) tally_scores(d, y, p, classifier = model, id = case, paired = TRUE)
  expect_error(by_model(stream(long)), "only once", class = "hitmiss_error_engine")
  expect_identical(by_model(dplyr::compute(stream(long))), by_model(long))

  unpaired <- \(d) tally_scores(d, y, c(p, q), paired = FALSE)
  expect_error(unpaired(stream(rows)), "only once", class = "hitmiss_error_engine")
  table <- arrow::to_duckdb(arrow::arrow_table(rows), engine$connection)
  expect_identical(unpaired(table), unpaired(rows))
})
