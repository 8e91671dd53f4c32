engine <- local_engine()
rows <- warehouse_rows()
long <- rbind(
  data.frame(rows[c("case", "y", "site", "k")], model = "it's \\ new", s = rows$gappy_p),
  data.frame(rows[c("case", "y", "site", "k")], model = "\u820a", s = rows$q)
)

test_that("long data is tallied with and without pairing", {
  strays <- long[1:3, ]
  strays$case[1] <- NA
  strays$model[2:3] <- c(NA, " ")
  strays$k <- 2L
  table <- engine$upload(rbind(long, strays), "long_rows")
  by_model <- function(d, ...) tally_scores(d, y, s, classifier = model, by = site, counts = k, ...)
  expect_as_collected(table, \(d) by_model(d, na_rm = TRUE))
  expect_as_collected(table, \(d) by_model(d, id = case, paired = TRUE, digits = 2, na_rm = TRUE))
  expect_error_as_collected(table, \(d) by_model(d, id = case))
  expect_as_collected(table, \(d) {
    tally_labels(d, y, k > 1, classifier = model, id = case, paired = TRUE, na_rm = TRUE)
  })
})

test_that("a case that is missing, repeated or of two classes is named", {
  row <- which(is.na(long$site))[[1]]
  two_truths <- long
  two_truths$y[row] <- 1L - long$y[row]
  for (faulty in list(long[-row, ], rbind(long, long[row, ]), two_truths)) {
    expect_error_as_collected(engine$upload(faulty, "faulty"), \(d) {
      tally_scores(d, y, s, classifier = model, id = case, by = site, na_rm = TRUE)
    })
  }
})

test_that("an identifier given as `classifier` is refused before a column is made for each", {
  expect_error(
    tally_scores(engine$upload(rows, "cases"), y, q, classifier = case, id = case),
    "has 600 values.*names the models", class = "hitmiss_error_limit"
  )
  few <- engine$upload(rows[1:2, ], "cases")
  expect_error(
    tally_scores(few, y, q, classifier = case, id = case), "is missing for",
    class = "hitmiss_error_data"
  )
})

if (engine$name == "duckdb") {
  test_that("an unsigned integer is an id, and can be compared", {
    unsigned <- dplyr::mutate(
      engine$upload(long, "unsigned"), case = !!dbplyr::sql("CAST(\"case\" AS UBIGINT)")
    )
    expect_as_collected(unsigned, \(d) {
      tally_scores(d, case > 300, s, classifier = model, id = case, paired = TRUE, na_rm = TRUE)
    })
  })
}
