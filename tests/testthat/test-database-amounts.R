engine <- local_engine()
rows <- transform(
  warehouse_rows(), unit = case %% 37L, balance = 100 + case * 7.5, month = case %% 3L
)
table <- engine$upload(rows, "loans")

# A database sums the amounts that memory keeps apart, so their results are compared.
expect_same_result <- function(read) expect_as_collected(table, read, tolerance = 1e-9)

test_that("amounts give the sums, errors, thresholds and bands of the rows in memory", {
  loans <- function(d, ...) {
    tally_scores(
      d, y, c(p, q), ..., digits = 2, amounts = c(loss = 0.6 * balance, gain = grade - 2)
    )
  }
  settings <- list(list(), list(by = "month", counts = "k", weights = "p"), list(cluster = "unit"))
  for (more in settings) {
    expect_same_result(function(d) {
      x <- rlang::inject(loans(d, !!!more, paired = TRUE))
      decided <- at_threshold(x, 0.5)
      list(
        assess(decided, recall(loss), profit = tn(gain) - fn(loss), ci = with_errors),
        assess_difference(decided, profit = tn(gain) - fn(loss)), swap_set(decided),
        threshold_best(x, maximize = tn(gain) - fn(loss)), score_bands(x)
      )
    })
  }
  expect_refused(tally_scores(table, y, p, amounts = gappy_w), "gappy_w", "finite")
})

test_that("fits, bands and drift work on a database's rounded scores", {
  expect_same_result(function(d) {
    x <- tally_scores(d, y, p, digits = 2)
    list(
      assess(x, ici, miscalibration), calibration_map(x, "beta"),
      curve_calibration(x, method = "spline")
    )
  })
  expect_same_result(function(d) {
    x <- tally_unlabelled(d, p, by = month, digits = 2)
    list(score_bands(x), assess_drift(x, month))
  })
})

test_that("follow-up in a database is an error that says to collect it", {
  expect_refused(tally_scores(table, survival::Surv(case, y), p, horizon = 9), "collect")
})

test_that("an Arrow dataset is reduced where it lies", {
  skip_on_cran() # Both engines use every core.
  skip_if_not_installed("arrow")
  skip_if_not_installed("duckdb")
  path <- withr::local_tempdir()
  arrow::write_dataset(rows[c("y", "p", "balance", "month")], path, partitioning = "month")
  monthly <- \(d) score_bands(tally_scores(d, y, p, by = month, digits = 2, amounts = balance))
  expect_equal(monthly(arrow::open_dataset(path)), monthly(rows))
  by_month <- \(d) confusion_matrix(tally_classes(d, month, c(same = month)))
  expect_equal(by_month(arrow::open_dataset(path)), by_month(rows))
})
