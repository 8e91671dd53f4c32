test_that("each kind of error has a class of its own, under hitmiss_error", {
  x <- tally_scores(truth = c(0, 1), score = c(0.2, 0.7))
  expect_kind <- function(call, kind) {
    classes <- class(expect_error(call))
    expect_identical(classes[1:2], c(paste0("hitmiss_error_", kind), "hitmiss_error"))
  }
  expect_kind(assess(x, acu), "argument")
  expect_kind(at_top(x, -1), "argument")
  expect_kind(tally_scores(truth = c("a", "b"), score = 1:2), "argument")
  expect_kind(tally_scores(truth = c(0, NA), score = 1:2), "data")
  expect_kind(tally_scores(truth = 0:2, score = 1:3), "data")
  expect_kind(tally_scores(truth = 0:1, score = 1:2, weights = c(1, -1)), "data")
  expect_kind(assess(at_prevalence(at_top(x, 1:2e4), 1:2e4 / 3e4), tp), "limit")
  expect_kind(assess(replace(x, "tables", list(list())), auc), "damaged")
  expect_kind(assess(replace(x, "format", 99), auc), "damaged")
  expect_kind(at_threshold(x, transform(threshold_cost(fp = 1, fn = 1), strict = NA)), "damaged")

  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  connection <- DBI::dbConnect(RSQLite::SQLite())
  table <- dbi_engine("sqlite", connection)$upload(data.frame(y = 0:1, s = 1:2), "rows")
  DBI::dbDisconnect(connection)
  expect_kind(tally_scores(table, y, s), "engine")
})
