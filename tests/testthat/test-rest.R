# The rest of each group is pooled in blocks and in turns, from abridged tables where they will do.

many_groups <- function(groups, each) {
  set.seed(33)
  size <- groups * each
  rows <- data.frame(y = rbinom(size, 1, 0.4), g = sprintf("g%02d", seq_len(groups)))
  rows$s <- plogis(rnorm(size) + rows$y + seq_len(groups) / groups - 1)
  rows$tied <- round(plogis(rnorm(size) + rows$y), 1)
  transform(rows, w = rexp(size), n = rpois(size, 2) + 1)
}

# Checks some groups against a tally that has only that group and its rest. Limits may differ
# by `within` of the interval's width.
expect_as_merged <- function(rows, compare, groups = c("g01", "g10"), within = 1e-10) {
  result <- compare(rows, .against = "rest")
  for (own in groups) {
    merged <- transform(rows, g = ifelse(rows$g == own, own, "rest"))
    expected <- compare(merged, reference = "rest")
    found <- result[result$g == own, names(expected)]
    limits <- c("conf.low", "conf.high")
    errors <- abs(found[limits] - expected[limits]) / (expected$conf.high - expected$conf.low)
    expect_lt(max(errors, na.rm = TRUE), within)
    near <- c(limits, "p.value")
    expect_equal(found[near], expected[near], tolerance = 50 * within)
    exact <- setdiff(names(expected), near)
    expect_equal(found[exact], expected[exact], tolerance = 1e-10)
  }
}

# Whether each group's rest does without a table of its own.
are_spared <- function(x, ...) {
  request <- request_for(x, rlang::quos(...))
  abridge_for_rests(x, rep(1L, nrow(x$groups)), request, ci_analytic())$is_bare
}

test_that("the rest is right through several levels of blocks", {
  rows <- transform(many_groups(70, 6), unit = sample(60, 420, TRUE))
  for (design in list(list(), list(cluster = "unit"), list(weights = "w"))) {
    expect_as_merged(rows, groups = "g70", function(data, ...) {
      x <- rlang::inject(tally_scores(data, y, c(s, tied), by = g, !!!design))
      assess_difference(at_threshold(x, seq(0.3, 0.6, 0.3)), recall, flag_rate, between = g, ...)
    })
  }
})

test_that("a large rest's AUC needs no table of its own", {
  rows <- many_groups(10, 1500)
  tally <- \(data, ...) tally_scores(data, y, c(s, tied), by = g, counts = n, ...)
  expect_true(all(are_spared(tally(rows), auc)))
  expect_false(any(are_spared(tally(rows[1:300, ]), auc)))
  ci <- ci_analytic(std_error = TRUE)
  expect_as_merged(rows, function(data, ...) {
    assess_difference(at_threshold(tally(data)), auc, gini, recall, between = g, ci = ci, ...)
  })
  expect_as_merged(rows, function(data, ...) {
    x <- tally(data, direction = "lower")
    assess_difference(x, auc, between = g, ci = ci, .scale = "ratio", ...)
  })
})

test_that("a small group's rest is found from its family, whatever the design", {
  rows <- many_groups(200, 25)
  rows$nested <- paste(rows$g, sample(4, 5000, TRUE))
  rows$spanning <- sample(60, 5000, TRUE)
  rows$s <- plogis(qlogis(rows$s) + rows$y * rnorm(60, sd = 0.5)[rows$spanning])
  rows$stratum <- rows$spanning %% 3
  rows$g[rows$g %in% paste0("g", 150:200)] <- "large"
  designs <- list(
    list(weights = "w"), list(cluster = "nested"), list(cluster = "spanning", direction = "lower"),
    list(cluster = "spanning", strata = "stratum", weights = "w")
  )
  for (design in designs) {
    tally <- \(data) at_threshold(rlang::inject(tally_scores(data, y, s, by = g, !!!design)))
    x <- tally(rows)
    expect_equal(are_spared(x, auc, f1)[match(c("g01", "large"), x$groups$g)], c(TRUE, FALSE))
    scale <- if (is.null(design$strata)) "difference" else "ratio"
    expect_as_merged(rows, groups = c("g01", "large"), within = 3e-4, function(data, ...) {
      assess_difference(tally(data), auc, recall, f1, between = g, .scale = scale, ...)
    })
  }
})

compare_areas <- function(...) {
  options <- list(...)
  function(data, ...) {
    x <- rlang::inject(tally_scores(data, "y", "s", by = "g", !!!options))
    assess_difference(x, "auc", between = "g", ...)
  }
}

test_that("a rest's AUC is not lost beside a vast group", {
  rows <- many_groups(2, 400)
  rows$n <- ifelse(rows$g == "g01", 1e7 + 1, 1)
  expect_as_merged(rows, compare_areas(counts = "n"), groups = "g01")
})

test_that("a perfect rest keeps the width of its own interval", {
  rows <- transform(many_groups(3, 400), s = s + y)
  expect_as_merged(rows, compare_areas(), groups = "g01")
  expect_as_merged(transform(rows, s = s + 2 * (g == "g01")), compare_areas(), groups = "g01")
  # A small group holds the only case that is ranked wrongly.
  rows <- transform(many_groups(150, 20), s = s + y, unit = sample(40, 3000, TRUE))
  rows$s[which(rows$g == "g01" & rows$y == 1)[[1]]] <- 0
  expect_as_merged(rows, compare_areas(cluster = "unit"), groups = "g01")
  expect_as_merged(rows, compare_areas(weights = "w"), groups = "g01")
})

test_that("a rest's limits are not stretched by a variance that does not set them", {
  rows <- transform(many_groups(150, 30), unit = sample(40, 4500, TRUE))
  expect_as_merged(rows, groups = c("g06", "g32"), within = 3e-3, function(data, ...) {
    x <- at_threshold(tally_scores(data, y, s, by = g, cluster = unit, weights = w), 0)
    assess_difference(x, f1, between = g, ...)
  })
})

test_that("the rest can be restated at several prevalences", {
  expect_as_merged(many_groups(10, 20), function(data, ...) {
    x <- at_prevalence(at_threshold(tally_scores(data, y, s, by = g)), c(0.1, 0.2))
    assess_difference(x, precision, between = g, ...)
  })
})

test_that("the rests of a large tally take turns, which change no result", {
  rows <- transform(many_groups(50, 720), half = rep(1:2, each = 50))
  x <- tally_scores(rows, y, s, by = c(half, g))
  turns_of <- \(x) rest_turns(x, x$groups$half, rep(1:50, 2))
  expect_length(turns_of(x), 2)
  expect_length(turns_of(with_scores_at_cuts(at_threshold(x))), 1)
  # A metric of scores keeps the tables whole.
  compare <- \(...) assess_difference(at_threshold(x), ..., between = g, .against = "rest")
  result <- compare(recall, mean_score, .adjust = "holm")
  expect_equal(result[result$metric == "recall", ], compare(recall, .adjust = "holm"))
})

test_that("rests take turns where the groups are the strata", {
  rows <- transform(many_groups(130, 300), stratum = g)
  x <- tally_scores(rows, y, s, by = g, strata = stratum)
  expect_gt(length(rest_turns(x, rep(1L, 130), 1:130)), 1)
  expect_as_merged(rows, groups = "g130", function(data, ...) {
    x <- tally_scores(data, y, s, by = g, strata = stratum)
    assess_difference(x, mean_score, between = g, ...)
  })
})
