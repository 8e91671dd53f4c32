# What must hold for every metric in the catalog.

# Estimates and intervals of every metric, at a threshold and at the top of the list.
everything_of <- function(x, metrics = catalog_calls(), threshold = 0.4) {
  columns <- c("metric", "estimate", "conf.low", "conf.high")
  counted <- intersect(metrics, catalog_calls("decision"))
  result <- rbind(
    assess(at_threshold(x, threshold), !!!metrics)[columns],
    if (length(counted) > 0) assess(at_top(x, 9), !!!counted)[columns]
  )
  lapply(result[-1], stats::setNames, result$metric)
}

without_probabilities <- function() catalog_calls(c("truth", "decision", "scores"))

test_that("row order never matters", {
  rows <- draw_rows(1)
  tally <- \(rows, ...) tally_scores(rows, y, c(s, s2), by = g, ...)
  for (order in list(60:1, order(rows$y), order(rows$s))) {
    expect_identical(tally(rows[order, ], counts = k), tally(rows, counts = k))
    expect_close(
      everything_of(tally(rows[order, ], weights = w)), everything_of(tally(rows, weights = w)),
      1e-9
    )
  }
})

test_that("counts equal repeated rows", {
  rows <- draw_rows(2)
  rows$k[1:5] <- 0
  repeated <- rows[rep(seq_len(nrow(rows)), rows$k), ]
  tally <- \(rows, ...) tally_scores(rows, y, c(s, s2), by = g, ...)
  expect_identical(tally(rows, counts = k), tally(repeated))
  expect_equal(tally(rows, counts = k, weights = w), tally(repeated, weights = w))
  labels <- \(rows, ...) tally_labels(rows, y, s > 0.5, ...)
  expect_identical(labels(rows, counts = k), labels(repeated))
})

test_that("a zero weight equals a dropped row, whatever else the row holds", {
  rows <- draw_rows(3)
  extra <- data.frame(y = c(1, 7, NA), s = c(5, 0.5, NA), s2 = 0, w = 0, k = 1, g = "z")
  tally <- \(rows) tally_scores(rows, y, c(s, s2), by = g, weights = w)
  expect_identical(tally(rbind(extra, rows)), with_weightless(tally(rows), 3))
})

test_that("scaling the weights changes no rate and no rate's interval", {
  rows <- draw_rows(4)
  rates <- setdiff(catalog_calls(), c("tp", "fp", "fn", "tn", "positives", "negatives", "total"))
  scaled <- \(scale) everything_of(tally_scores(rows, y, s, weights = w * scale), rates)
  for (scale in c(1e-40, 0.3, 1e40)) expect_close(scaled(scale), scaled(1), 1e-9)
})

test_that("a monotone change of scores moves no ranking metric", {
  rows <- draw_rows(5)
  changed <- function(change) {
    everything_of(tally_scores(rows, y, change(s), weights = w), catalog_calls("scores"))
  }
  for (change in list(qlogis, rank, \(s) exp(700 * s), \(s) s * 1e-310)) {
    expect_close(changed(change), changed(identity))
  }
})

test_that("the lower direction equals negated scores", {
  rows <- draw_rows(6)
  lower <- tally_scores(rows, y, s, by = g, weights = w, direction = "lower")
  negated <- tally_scores(rows, y, -s, by = g, weights = w)
  expect_identical(
    everything_of(lower, without_probabilities(), rows$s[[1]]),
    everything_of(negated, without_probabilities(), -rows$s[[1]])
  )
})

test_that("groups and classifiers equal separate calls", {
  rows <- draw_rows(7, 90)
  together <- at_threshold(tally_scores(rows, y, c(s, s2), by = g, weights = w))
  together <- assess(together, all_of(catalog_calls()))
  for (group in c("a", "b", "c")) {
    for (name in c("s", "s2")) {
      alone <- tally_scores(rows[rows$g == group, ], y, all_of(name), weights = w)
      expect_identical(
        as.list(together[together$g == group & together$classifier == name, -1]),
        as.list(assess(at_threshold(alone), all_of(catalog_calls())))
      )
    }
  }
})

test_that("every estimate and interval stays in its range", {
  catalog <- metric_catalog()
  withr::local_seed(8)
  # Many tiny groups reach the perfect, the backwards and the one-sided.
  rows <- data.frame(g = sample(120, 600, TRUE), y = rbinom(600, 1, 0.4), w = rexp(600)^2)
  rows$s <- round(plogis(rnorm(600) + (rows$y - 0.5) * (rows$g %% 5 - 2) * 3), 1)
  for (weights in list(NULL, rows$w)) {
    x <- tally_scores(rows, y, s, by = g, weights = weights)
    for (decided in list(at_threshold(x), at_top(x, 2), at_prevalence(at_threshold(x), 0.02))) {
      result <- assess(decided, all_of(catalog_calls()))
      entry <- catalog[match(sub("[(].*", "", result$metric), catalog$metric), ]
      values <- as.matrix(result[c("conf.low", "estimate", "conf.high")])
      offenders <- \(holds) unique(result$metric[which(holds)])
      outside <- values < entry$lowest | values > entry$highest | is.nan(values)
      expect_equal(offenders(rowSums(outside, na.rm = TRUE) > 0), character())
      expect_equal(offenders(values[, 1] > values[, 2] | values[, 2] > values[, 3]), character())
      expect_equal(offenders(is.na(result$estimate) & is.na(result$note)), character())
    }
  }
})

test_that("inputs are never modified, and the random seed is left alone", {
  rows <- transform(draw_rows(9, 20000), s = rank(s2, ties.method = "first") / 20001)
  withr::local_seed(1)
  before <- serialize(list(rows, .Random.seed), NULL)
  tallies <- list(
    tally_scores(rows, y, s), tally_scores(rows, y, c(s, s2), by = g, weights = w, digits = 1)
  )
  for (x in tallies) {
    saved <- serialize(x, NULL)
    everything_of(at_prevalence(x, 0.1))
    predict(threshold_best(c(x, x), maximize = f1), rows, s)
    curve_roc(x)
    expect_true(identical(serialize(x, NULL), saved))
  }
  expect_true(identical(serialize(list(rows, .Random.seed), NULL), before))
})
