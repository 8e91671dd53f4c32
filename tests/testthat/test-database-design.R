engine <- local_engine()
rows <- transform(warehouse_rows(), unit = case %% 37L, area = letters[case %% 3 + 1])
table <- engine$upload(rows, "clustered")

test_that("clusters and strata give the tally of the rows in memory, for each kind", {
  expect_as_collected(table, \(d) tally_scores(d, y, p, cluster = unit, by = site, digits = 1))
  expect_as_collected(
    table, \(d) tally_labels(d, label, guess, positive = "\u967d\u6027", strata = area)
  )
  expect_as_collected(table, \(d) tally_classes(d, grade, k, cluster = c(unit, area)))
  for (paired in c(TRUE, FALSE)) {
    expect_as_collected(table, tolerance = 1e-12, function(d) {
      tally_scores(
        d, y, c(q, grade), weights = p, counts = k, cluster = unit, strata = area, paired = paired
      )
    })
  }
})

test_that("a missing cluster is an error, or a dropped row", {
  expect_error_as_collected(table, \(d) tally_scores(d, y, q, cluster = site))
  expect_error_as_collected(table, \(d) tally_scores(d, y, q, cluster = site, counts = gappy_k))
  expect_as_collected(table, \(d) tally_scores(d, y, q, cluster = site, na_rm = TRUE))
})

test_that("long data keeps its clusters, and knows of an id that recurs", {
  long <- expand.grid(id = 1:30, turn = 1:2, model = c("a", "b"), stringsAsFactors = FALSE)
  long <- transform(long, y = id %% 2L, s = rows$q[1:120], unit = id %/% 3L, stray = 1:120)
  long <- engine$upload(long, "repeated")
  tally <- function(d, ...) {
    tally_scores(d, y, s, classifier = model, id = id, by = turn, paired = TRUE, ...)
  }
  expect_as_collected(long, \(d) tally(d, cluster = unit))
  expect_as_collected(long, tally)
  expect_match(assess(tally_pool(tally(long)), auc)$note, "cluster")
  expect_error(tally(long, cluster = stray), "two values of `cluster`")
})

test_that("rows that are partly labelled give the tally of the rows in memory", {
  some <- transform(rows, y = replace(y, case %% 4 > 0, NA), chance = 0.2 + (q > 0.5) / 10)
  some <- engine$upload(transform(some, kind = y + y * (grade > 3)), "partly_labelled")
  expect_as_collected(some, tolerance = 1e-12, function(d) {
    tally_scores(d, y, q, labelled_within = area, by = site, cluster = unit)
  })
  expect_as_collected(some, tolerance = 1e-12, function(d) {
    tally_scores(d, y, c(q, grade), labelled_prob = chance, weights = p, paired = FALSE)
  })
  expect_as_collected(some, tolerance = 1e-12, function(d) {
    tally_labels(d, gappy_label, guess, positive = "\u967d\u6027", labelled_within = area)
  })
  expect_as_collected(some, \(d) tally_classes(d, kind, grade, labelled_within = c(area, guess)))
  expect_error_as_collected(some, \(d) tally_scores(d, y, q, labelled_within = site))
  expect_error_as_collected(some, \(d) tally_scores(d, y, q, labelled_prob = grade))
})
