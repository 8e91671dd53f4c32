engine <- local_engine()
rows <- warehouse_rows()
table <- engine$upload(rows, "predictions")
yes <- "\u967d\u6027"

test_that("scores give the tally of the rows in memory", {
  expect_identical(tally_scores(table, y, p), tally_scores(rows, y, p))
  expect_as_collected(table, \(d) {
    tally_scores(d, "label", corner, positive = yes, direction = "lower", by = c(site, g = grade))
  })
})

test_that("several classifiers are paired only on request", {
  expect_identical(tally_scores(table, y, c(p, q)), tally_scores(rows, y, c(p, q), paired = FALSE))
  expect_as_collected(table, \(d) tally_scores(d, y, c(q, grade), paired = TRUE, by = site))
})

test_that("expressions and selections mean what they do in memory", {
  least <- 3
  expect_as_collected(table, \(d) {
    tally_scores(d, ifelse(grade >= least, 1L, 0L), c(minus = -p, all_of("q")), paired = FALSE)
  })
  expect_as_collected(dplyr::select(table, y, q, site), \(d) {
    tally_scores(d, .data$y, where(is.double) & !y, by = where(is.character))
  })
  expect_identical(
    assess(tally_scores(table, grade >= 3, q > 0.5, positive = TRUE, digits = 1), auc),
    assess(tally_scores(rows, grade >= 3, q > 0.5, digits = 1), auc)
  )
})

test_that("a grouping acts as `by`, and an order is harmless", {
  by_site <- function(d) {
    tally_scores(dplyr::group_by(d, site), y, ifelse(grade >= mean(grade, na.rm = TRUE), 1L, 0L))
  }
  expect_identical(by_site(table), by_site(rows))
  expect_as_collected(dplyr::arrange(table, p), \(d) tally_scores(d, y, q))
  expect_as_collected(utils::head(dplyr::arrange(table, p), 50), \(d) tally_scores(d, y, q))
})

test_that("a row that weighs nothing is left out, whatever it lacks", {
  light <- engine$upload(data.frame(
    y = c(1L, 0L, NA, 2L, 1L, 0L, 1L), s = c(4, 3, 2, 1, NA, 1, 1),
    k = c(1L, 2L, 3L, NA, 5L, 0L, NA), w = c(10, 30, 0, 0, 0, 0, 1)
  ), "light")
  expect_as_collected(light, \(d) tally_scores(d, y, s, weights = w))
  expect_as_collected(light, \(d) tally_scores(d, y, s, counts = k, weights = w, na_rm = TRUE))
  expect_as_collected(light, \(d) tally_classes(d, y, y, counts = k, weights = w, na_rm = TRUE))
  expect_error_as_collected(light, \(d) tally_scores(d, y, s, counts = k, weights = w))
  expect_error_as_collected(dplyr::filter(light, w == 0), \(d) tally_scores(d, y, s, weights = w))
})

test_that("missing values are counted, or dropped for every classifier", {
  for (counts in list(NULL, quote(gappy_k))) {
    gappy <- function(d, ...) {
      tally_scores(
        d, gappy_label, c(q, gappy_p), positive = yes, counts = !!counts, weights = gappy_w,
        paired = FALSE, ...
      )
    }
    expect_error_as_collected(table, gappy)
    expect_as_collected(table, \(d) gappy(d, na_rm = TRUE, digits = 2), 1e-12)
  }
})

test_that("labels of two and of many classes give the tally of the rows", {
  expect_as_collected(table, \(d) tally_labels(d, label, guess, positive = yes))
  expect_as_collected(table, \(d) {
    tally_labels(d, label, c(guess, gappy_label), positive = yes, paired = TRUE, na_rm = TRUE)
  })
  expect_as_collected(table, \(d) tally_classes(d, grade, c(y, k), by = site, weights = w), 1e-12)
  expect_as_collected(table, \(d) {
    tally_classes(d, y, k %in% 1:2, probs = c(`0` = 1 - q, `1` = q), by = site, cluster = grade)
  })
  expect_as_collected(table, \(d) {
    tally_classes(d, y, scores = list(a = c(`0` = p, `1` = q), b = c(`0` = q, `1` = w)), counts = k)
  })
  expect_as_collected(table, \(d) {
    tally_multilabel(d, c(y, high = grade > 3), c(y = gappy_p, high = q), by = site, na_rm = TRUE)
  })
  expect_refused(
    tally_classes(table, y, probs = c(`0` = 1 - q, `1` = q), classifier = site, id = case),
    "only in memory"
  )
  expect_as_collected(table, \(d) {
    tally_classes(d, y, probs = c(`0` = 1 - q, `1` = q), classifier = grade)
  })
  expect_as_collected(table, \(d) {
    tally_multilabel(d, c(y, high = grade > 3), c(y = p, high = q), classifier = k)
  })
})

test_that("bad input gets the error that it gets in memory", {
  expect_error_as_collected(table, \(d) tally_scores(d, grade, q))
  expect_error_as_collected(table, \(d) tally_scores(d, label, q))
  expect_error_as_collected(table, \(d) tally_scores(d, y, corners))
  expect_error_as_collected(table, \(d) tally_scores(d, y, q, by = c(metric = site)))
  expect_error_as_collected(table, \(d) tally_scores(d, y, c(p, q), classifier = site))
  expect_error_as_collected(dplyr::filter(table, y > 1), \(d) tally_scores(d, y, q))
  expect_error(tally_scores(table, y, label), "must be numbers", class = "hitmiss_error")
  expect_error(tally_scores(table, y, yes), "which is in R", class = "hitmiss_error")
  expect_error(tally_scores(table, y, no_such_function(p)), "SQL", class = "hitmiss_error")
})

test_that("invalid counts and weights are errors, even where their sums are valid", {
  negative <- paste(sum(rows$grade == 1), "values are not, such as -1")
  expect_error(tally_scores(table, y, y, weights = grade - 2), negative, class = "hitmiss_error")
  expect_error(tally_scores(table, y, y, counts = q), "whole numbers", class = "hitmiss_error")
  expect_error(tally_scores(table, y, y, weights = abs(corner)), class = "hitmiss_error")
})

test_that("too many totals are refused, with the ways out", {
  withr::local_options(hitmiss.max_totals = 22)
  expect_error(tally_scores(table, y, p), "digits.*hitmiss.max_totals", class = "hitmiss_error")
  expect_error(tally_scores(table, y, p, digits = 3), "more than 22", class = "hitmiss_error")
  expect_as_collected(table, \(d) tally_scores(d, y, c(p, q), digits = 1, paired = FALSE))
  withr::local_options(hitmiss.max_totals = "many")
  expect_error(tally_scores(table, y, q), "whole number", class = "hitmiss_error")
})

test_that("names with quotes, spaces or Chinese stay names", {
  odd_names <- rlang::set_names(c("y", "q", "site"), c("the truth", "\u5206\u6578", "it's rows"))
  expect_as_collected(dplyr::select(table, dplyr::all_of(odd_names)), \(d) {
    tally_scores(d, "the truth", "\u5206\u6578", by = "it's rows")
  })
})

test_that("no table is left behind", {
  before <- DBI::dbListTables(engine$connection)
  tally_scores(table, y, c(p, q), digits = 2, weights = w)
  expect_identical(DBI::dbListTables(engine$connection), before)
})
