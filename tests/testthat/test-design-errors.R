# Standard errors under clusters and strata, against independent answers.

survey_data <- function(name) {
  skip_if_not_installed("survey")
  found <- new.env()
  utils::data(list = name, package = "survey", envir = found)
  found
}

# survey's errors of recall, precision, accuracy, the Brier score and Youden's index.
survey_errors <- function(design) {
  ratio <- \(top, bottom) survey::SE(survey::svyratio(top, bottom, design))
  means <- survey::svymean(~ I(y * flag) + y + I((1 - y) * flag), design)
  means <- structure(means, names = c("tp", "pos", "fp"))
  dimnames(attr(means, "var")) <- list(names(means), names(means))
  unname(c(
    ratio(~ I(y * flag), ~y), ratio(~ I(y * flag), ~flag),
    survey::SE(survey::svymean(~ I(1 * (y == flag)) + I((y - p)^2), design)),
    survey::SE(survey::svycontrast(means, quote(tp / pos - fp / (1 - pos))))
  ))
}

surveyed <- c("recall", "precision", "accuracy", "brier", "youden")

test_that("standard errors are the survey package's on nhanes, for domains and their difference", {
  rows <- subset(survey_data("nhanes")$nhanes, !is.na(HI_CHOL))
  rows$y <- rows$HI_CHOL
  rows$p <- fitted(glm(y ~ agecat + factor(race), binomial, rows))
  rows$flag <- as.numeric(rows$p >= 0.12)
  design <- survey::svydesign(
    ~SDMVPSU, strata = ~SDMVSTRA, weights = ~WTMEC2YR, nest = TRUE, data = rows
  )
  decide <- \(...) at_threshold(tally_scores(..., truth = y, score = p), 0.12)
  expected <- survey_errors(design)
  expect_close(errors_of(decide(design), all_of(surveyed)), expected, 1e-8)
  by_hand <- decide(rows, weights = WTMEC2YR, cluster = SDMVPSU, strata = SDMVSTRA)
  expect_close(errors_of(by_hand, all_of(surveyed)), expected, 1e-8)

  # Some clusters have no one of this race.
  expected <- survey_errors(subset(design, race == 4))
  expect_close(errors_of(decide(subset(design, race == 4)), all_of(surveyed)), expected, 1e-8)
  expect_close(tail(errors_of(decide(design, by = race), all_of(surveyed)), 5), expected, 1e-8)

  means <- survey::svyby(~ I((y - p)^2), ~RIAGENDR, design, survey::svymean, covmat = TRUE)
  gap <- assess_difference(
    decide(design, by = RIAGENDR), brier, between = RIAGENDR, ci = with_errors
  )
  expect_close(gap$std.error, survey::SE(survey::svycontrast(means, c(-1, 1))), 1e-8)
})

test_that("standard errors are the survey package's on api's clusters, strata and simple sample", {
  api <- eapply(survey_data("api"), function(rows) {
    transform(
      rows, y = as.numeric(api00 > 650), p = plogis((45 - meals) / 12),
      flag = as.numeric(meals <= 45)
    )
  })
  designs <- list(
    survey::svydesign(~dnum, weights = ~pw, data = api$apiclus1),
    survey::svydesign(~ dnum + snum, weights = ~pw, data = api$apiclus2),
    survey::svydesign(~1, strata = ~stype, weights = ~pw, data = api$apistrat),
    survey::svydesign(~1, weights = ~pw, data = api$apisrs)
  )
  for (design in c(designs, list(subset(designs[[3]], yr.rnd == "No")))) {
    x <- at_threshold(tally_scores(design, y, p))
    expect_close(errors_of(x, all_of(surveyed)), survey_errors(design), 1e-8)
  }
  labels <- tally_classes(
    designs[[3]], stype, ifelse(enroll > 900, "H", ifelse(enroll > 600, "M", "E"))
  )
  right <- ~ I(1 * (stype == ifelse(enroll > 900, "H", ifelse(enroll > 600, "M", "E"))))
  expect_close(errors_of(labels, accuracy), survey::SE(survey::svymean(right, designs[[3]])), 1e-8)
})

# Three strata of 20 clusters, sampled at 60%, at 25%, and whole.
finite_rows <- function() {
  withr::local_seed(4)
  rows <- data.frame(h = rep(1:3, each = 100), unit = rep(1:60, each = 5), y = rbinom(300, 1, 0.4))
  rows$p <- plogis(2 * rows$y - 1 + rnorm(300))
  rows$flag <- as.numeric(rows$p >= 0.5)
  rows$share <- c(0.6, 0.25, 1)[rows$h]
  transform(rows, g = sample(1:2, 300, TRUE), even = 0.6, w = 1 / 0.6)
}

test_that("a finite-population correction gives the survey package's standard errors", {
  skip_if_not_installed("survey")
  rows <- transform(finite_rows(), cases = 100 / share, units = 20 / share)
  # One cluster that was certain to be drawn is a stratum of its own.
  certain <- transform(rows, h = ifelse(unit == 60, 4, h))
  designs <- list(
    survey::svydesign(~1, fpc = ~even, data = rows),
    survey::svydesign(~unit, fpc = ~even, data = rows),
    survey::svydesign(~1, strata = ~h, fpc = ~cases, data = rows),
    survey::svydesign(~unit, strata = ~h, fpc = ~units, data = rows),
    survey::svydesign(~unit, strata = ~h, fpc = ~share, data = certain)
  )
  decide <- \(...) at_threshold(tally_scores(..., truth = y, score = p))
  for (design in designs) {
    expect_close(errors_of(decide(design), all_of(surveyed)), survey_errors(design), 1e-8)
    expect_equal(assess(decide(design), recall)$note, NA_character_)
    expected <- survey_errors(subset(design, g == 2))
    expect_close(errors_of(decide(subset(design, g == 2)), all_of(surveyed)), expected, 1e-8)
    expect_close(tail(errors_of(decide(design, by = g), all_of(surveyed)), 5), expected, 1e-8)
    chunks <- lapply(1:2, \(one) tally_scores(subset(design, g == one), y, p))
    expect_close(errors_of(do.call(c, chunks), brier), survey_errors(design)[[4]], 1e-8)
    each <- tally_pool(tally_each_class(tally_classes(design, y, flag)))
    expect_close(errors_of(each, recall), survey_errors(design)[[3]], 1e-8)
  }
  census <- assess(decide(subset(designs[[4]], h == 3)), recall, ci = with_errors)
  expect_equal(census$std.error, 0)
  expect_match(census$note, "finite-population correction is not used")
})

test_that("intervals, tests and resamples follow a finite-population correction", {
  skip_if_not_installed("survey")
  rows <- finite_rows()
  widths <- function(design) {
    withr::local_seed(1)
    x <- at_threshold(tally_scores(design, y, p, by = g))
    results <- list(
      assess(x, recall, auc), assess(tally_pool(x), brier, ci = ci_bootstrap(300)),
      assess_difference(x, auc, between = g)
    )
    unlist(lapply(results, \(result) result$conf.high - result$conf.low))
  }
  for (id in c(~1, ~unit)) {
    finite <- survey::svydesign(id, fpc = ~even, data = rows)
    unlimited <- survey::svydesign(id, weights = ~w, data = rows)
    expect_lt(max(abs(widths(finite) / widths(unlimited) - sqrt(0.4))), 0.05)
    tallies <- lapply(list(finite, unlimited), \(design) tally_scores(design, y, p))
    expect_close(errors_of(tallies[[1]], auc), sqrt(0.4) * errors_of(tallies[[2]], auc), 1e-8)
    needed <- lapply(tallies, \(x) cases_needed(x, auc, width = 0.05)$n)
    expect_equal(needed[[1]], needed[[2]])
    # Rows with no correction take it from the sum.
    expect_equal(errors_of(do.call(c, tallies), auc), errors_of(do.call(c, tallies[c(2, 2)]), auc))
  }
})

test_that("what a survey design has and hitmiss does not use is named, or refused", {
  rows <- transform(survey_data("api")$apiclus2, y = api00 > 650)
  note_of <- \(design) assess(tally_scores(design, y, -meals), auc)$note
  design <- survey::svydesign(~ dnum + snum, fpc = ~ fpc1 + fpc2, data = rows)
  expect_match(note_of(design), "finite-population correction.*first stage")
  population <- data.frame(stype = c("E", "H", "M"), Freq = c(4421, 755, 1018))
  calibrated <- survey::postStratify(design, ~stype, population)
  expect_match(note_of(calibrated), "post-stratification")
  part <- tally_scores(subset(calibrated, stype == "E"), y, -meals)
  expect_equal(estimate_of(part, n, total), c(sum(rows$stype == "E"), 4421))
  plain <- survey::svydesign(~dnum, weights = ~pw, data = rows)
  expect_refused(note_of(survey::as.svrepdesign(plain)), "Replicate weights")
  expect_refused(tally_scores(plain, y, -meals, weights = pw), "its own weights")
})

test_that("an AUC's standard error is Obuchowski's, and so is that of a paired difference", {
  rows <- clustered_rows()
  placements <- function(s) {
    wins <- outer(s[rows$y == 1], s[rows$y == 0], \(a, b) (a > b) + (a == b) / 2)
    sums <- function(values, class) {
      sapply(1:40, \(one) sum((values - mean(wins))[rows$unit[rows$y == class] == one]))
    }
    cbind(sums(rowMeans(wins), 1), sums(colMeans(wins), 0))
  }
  obuchowski <- function(v) {
    cases <- c(sum(rows$y == 1), sum(rows$y == 0))
    holding <- c(length(unique(rows$unit[rows$y == 1])), length(unique(rows$unit[rows$y == 0])))
    own <- holding / (holding - 1) / cases * colSums(v^2)
    sqrt(sum(own / cases) + 2 * 40 / 39 * sum(v[, 1] * v[, 2]) / prod(cases))
  }
  x <- tally_scores(rows, y, c(s, s2), cluster = unit)
  expect_close(
    errors_of(x, auc), c(obuchowski(placements(rows$s)), obuchowski(placements(rows$s2)))
  )
  gap <- assess_difference(x, auc, ci = with_errors)
  expect_close(gap$std.error, obuchowski(placements(rows$s2) - placements(rows$s)))
})

test_that("every smooth metric's error is that of its derivatives in the clusters' weights", {
  rows <- clustered_rows(size = 150, clusters = 15)
  metrics <- c(
    "f1", "mcc", "lr_negative", "npv", "average_precision", "partial_auc(fpr = c(0.11, 0.63))",
    "log_loss", "calibration_slope", "ks"
  )
  tally <- function(w, ...) {
    at_threshold(tally_scores(rows, y, c(s, s2), weights = !!(rows$w * w), by = g, ...), 0.4)
  }
  readers <- list(
    \(x, ci) assess(x, all_of(metrics[-9]), cost = (5 * fn + fp) / total, ci = ci),
    \(x, ci) assess_difference(x, all_of(metrics[1:5]), ci = ci),
    \(x, ci) assess_difference(x, all_of(metrics[1:5]), between = g, ci = ci),
    \(x, ci) assess(tally_pool(x), "ks", ci = ci)
  )
  for (read in readers) {
    expected <- slow_errors(\(w) read(tally(w), NULL)$estimate, rows$unit)
    expect_close(read(tally(1, cluster = unit), with_errors)$std.error, expected, 1e-6)
  }
})

test_that("so is every row's of many classes", {
  rows <- clustered_rows(size = 150, clusters = 15)
  read <- function(w, ci, ...) {
    x <- tally_classes(rows, kind, probs = c(x, .pred_y, z), weights = !!(rows$w * w), ...)
    averages <- c("none", "macro", "micro", "weighted")
    assess(x, kappa, gmean, brier, f1, npv, average_precision, average = averages, ci = ci)
  }
  expected <- slow_errors(\(w) read(w, NULL)$estimate, rows$unit)
  expect_close(read(1, with_errors, cluster = unit)$std.error, expected, 1e-6)
})

test_that("independent cases have the textbook's errors", {
  x <- at_threshold(diabetes_tally())
  result <- assess(x, recall, odds_ratio, tp, gap = auc - ks, ci = with_errors)
  expect_identical(names(result)[4:6], c("estimate", "std.error", "conf.low"))
  odds <- 49 * 204 / (19 * 60)
  expected <- c(sqrt(49 * 60 / 109^3), odds * sqrt(sum(1 / c(49, 19, 60, 204))), NA, NA)
  expect_close(result$std.error[1:4], expected, 1e-8)
  expect_identical(result[-5], assess(x, recall, odds_ratio, tp, gap = auc - ks))
  expect_identical(format_metrics(result), format_metrics(result[-5]))

  flags <- diabetes_scores[diabetes_scores$diabetes == "Yes", c("logistic", "tree")] >= 0.5
  gaps <- flags[, 2] - flags[, 1]
  paired <- assess_difference(x, recall, ci = with_errors)
  expect_close(paired$std.error, sqrt(mean((gaps - mean(gaps))^2) / 109), 1e-8)
  rows <- clustered_rows()
  right <- mean(rows$kind == rows$named)
  expect_close(
    errors_of(tally_classes(rows, kind, named), accuracy), sqrt(right * (1 - right) / 240), 1e-8
  )
  named <- tally_scores(transform(rows, std.error = g), y, s, by = std.error)
  expect_refused(errors_of(named, auc), "name of another column")
})

test_that("copying every row within its cluster changes no rate and no standard error", {
  rows <- clustered_rows()
  metrics <- setdiff(
    catalog_calls(),
    c("tp", "fp", "fn", "tn", "n", "n_flagged", "positives", "negatives", "total", spline_metrics)
  )
  read <- function(data) {
    assess(
      at_threshold(tally_scores(data, y, s, cluster = unit)), all_of(metrics), ci = with_errors
    )
  }
  both <- list(read(rows[rep(1:240, 3), ]), read(rows))
  expect_close(both[[1]][c("estimate", "std.error")], both[[2]][c("estimate", "std.error")], 1e-6)
  # An unseen case is never less than one row, so it may grow a little.
  expect_close(both[[1]][c("conf.low", "conf.high")], both[[2]][c("conf.low", "conf.high")], 0.01)
})

test_that("the weighted share that a budget of rows flags has the error of a fixed cut", {
  rows <- transform(clustered_rows(), s = s + seq_along(s) * 1e-9, w = 1 + unit %% 5)
  x <- tally_scores(rows, y, s, weights = w, cluster = unit)
  is_flagged <- rank(-rows$s) <= 60
  expected <- slow_errors(\(by) weighted.mean(is_flagged, by * rows$w), rows$unit)
  expect_close(errors_of(at_top(x, 60), flag_rate), expected, 1e-6)
})

test_that("after at_top() the error is that of samples which each find their own cut", {
  set.seed(33)
  draw <- function(size) {
    y <- rbinom(size, 1, 0.3)
    data.frame(y, s = rnorm(size, y), w = ifelse(y == 1, 1, 3))
  }
  rates <- function(rows, w) {
    rows <- cbind(rows, own = w)[order(-rows$s), ]
    is_flagged <- cumsum(rows$own) <= 0.2 * sum(rows$own)
    c(mean(is_flagged[rows$y == 1]), mean(is_flagged[rows$y == 0]))
  }
  seen <- replicate(1000, with(list(rows = draw(1000)), c(rates(rows, 1), rates(rows, rows$w))))
  rows <- draw(16000)
  errors <- \(x) errors_of(at_top(x, prop = 0.2, weighted = TRUE), recall, fpr)
  found <- c(errors(tally_scores(rows, y, s)), errors(tally_scores(rows, y, s, weights = w)))
  expect_lt(max(abs(4 * found / apply(seen, 1, sd) - 1)), 0.1)
})

test_that("a paired difference after at_top() has the spread of such samples, in any metric", {
  set.seed(34)
  draw <- function(size) {
    risk <- rnorm(size)
    y <- rbinom(size, 1, plogis(1.5 * risk - 1))
    data.frame(y, a = rnorm(size, risk, 0.3), b = rnorm(size, risk, 0.8))
  }
  gaps <- replicate(1000, with(draw(1000), {
    hits <- \(score) sum(y[rank(-score) <= 200])
    (hits(b) - hits(a)) / c(sum(y), 200)
  }))
  x <- at_top(tally_scores(draw(16000), y, c(a, b)), prop = 0.2)
  found <- assess_difference(x, recall, precision)
  expect_lt(max(abs(4 * (found$conf.high - found$conf.low) / 3.92 / apply(gaps, 1, sd) - 1)), 0.1)

  x <- at_top(tally_scores(draw(400), y, c(a, b)), prop = 0.2)
  p <- assess_difference(x, recall, precision, specificity, accuracy)$p.value
  expect_lt(max(p) / min(p), 1.5)
})
