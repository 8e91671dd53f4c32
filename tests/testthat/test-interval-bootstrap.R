seeded <- function(expr, seed = 1) withr::with_seed(seed, expr)

test_that("the same seed gives the same bootstrap on any number of threads, and when forked", {
  set.seed(3)
  rows <- data.frame(
    y = rbinom(3000, 1, 0.3),
    a = runif(3000),
    b = runif(3000),
    g = 1:3,
    w = rexp(3000)
  )
  x <- at_threshold(tally_scores(rows, y, c(a, b), by = g, weights = w))
  ci <- ci_bootstrap(200)
  run <- function(threads, seed = 1) {
    local_threads(threads)
    seeded(
      list(assess(x, auc, f1, ci = ci), assess_difference(x, auc, ci = ci), curve_roc(x, ci = ci)),
      seed
    )
  }
  expected <- run(1)
  expect_identical(run(2), expected)
  expect_identical(run(8), expected)
  expect_false(identical(run(2, seed = 2)[[1]], expected[[1]]))
  skip_on_os("windows")
  skip_on_cran()
  expect_identical(parallel::mclapply(c(2, 8), run, mc.cores = 2), list(expected, expected))
})

test_that("a bootstrap does not depend on how it is cut into batches and blocks", {
  plan <- new_plan(diabetes_tally())
  draw <- \(units, batch) resample_terms(slice_plan(plan, units), catalog["auc"], batch)
  run <- function(rows, width) {
    summarise_replicates(new_batch("bootstrap", 100, 7), 2, rows, width, draw, \(x, units) list(x))
  }
  expect_identical(run(1e9, 1), run(1, 1))
  expect_identical(run(1, 1e6), run(1, 1))
})

test_that("an AUC has the same resamples alone as beside another metric", {
  set.seed(8)
  rows <- data.frame(y = rbinom(600, 1, 0.3), g = 1:3, n = rpois(600, 1), w = rexp(600))
  rows$s <- rnorm(600, 2 * rows$y)
  tallies <- list(
    tally_scores(rows, y, s), tally_scores(rows, y, round(s, 1), by = g, direction = "lower"),
    tally_scores(rows, y, s, counts = n), tally_scores(rows, y, s, weights = w),
    at_prevalence(tally_scores(rows, y, s), 0.1)
  )
  for (x in tallies) {
    limits <- function(...) {
      result <- withr::with_seed(1, assess(x, auc, gini, ..., ci = ci_bootstrap(100)))
      result[result$metric %in% c("auc", "gini"), c("conf.low", "conf.high")]
    }
    expect_equal(limits(), limits(average_precision), tolerance = 1e-12)
  }
})

test_that("percentile intervals agree with a plain bootstrap of the rows", {
  set.seed(5)
  y <- diabetes_scores$diabetes == "Yes"
  p <- diabetes_scores$tree
  for (w in list(rep(1, 332), rlnorm(332, sdlog = 0.5))) {
    plain <- replicate(3000, {
      at <- sample.int(332, replace = TRUE)
      c(weighted.mean(y[at], w[at] * (p[at] >= 0.5)), weighted.mean((y[at] - p[at])^2, w[at]))
    })
    x <- at_threshold(tally_scores(truth = y, score = p, weights = if (any(w != 1)) w))
    result <- assess(x, precision, brier, ci = ci_bootstrap(3000, level = 0.9))
    expected <- apply(plain, 1, quantile, c(0.05, 0.95))
    gaps <- rbind(result$conf.low, result$conf.high) - expected
    expect_lt(max(abs(t(gaps)) / diff(expected)[1, ]), 0.06)
  }
})

test_that("a sample too large for the cache is resampled with the binomial's spread", {
  withr::local_seed(5)
  size <- 40000
  x <- tally_scores(truth = stats::rbinom(size, 1, 0.3), score = round(stats::runif(size), 4))
  found <- assess(x, prevalence, ci = ci_bootstrap(1000))
  expected <- stats::qbinom(c(0.025, 0.975), size, found$estimate) / size
  reach <- \(limits) abs(limits - found$estimate) / abs(expected - found$estimate)
  expect_equal(reach(c(found$conf.low, found$conf.high)), c(1, 1), tolerance = 0.12)
})

test_that("large counts are resampled as binomials, past 2^31 too", {
  for (size in c(200, 1e5, 1e10)) {
    x <- tally_counts(tp = 0.3 * size, fn = 0.7 * size, fp = size, tn = size)
    result <- seeded(assess(x, recall, ci = ci_bootstrap(20000, stratify = TRUE)))
    expected <- qbinom(c(0.025, 0.975), size, 0.3) / size
    expect_lt(max(abs(c(result$conf.low, result$conf.high) - expected)), 0.045 * diff(expected))
  }
})

test_that("class sizes are fixed only on request or at a set prevalence", {
  x <- at_threshold(tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes"))
  width <- \(result) result$conf.high - result$conf.low
  free <- seeded(assess(x, prevalence, precision, ci = ci_bootstrap()))
  fixed <- seeded(assess(x, prevalence, precision, ci = ci_bootstrap(stratify = TRUE)))
  expect_equal(
    width(free)[[1]],
    diff(qbinom(c(0.025, 0.975), 332, 109 / 332)) / 332,
    tolerance = 0.1
  )
  expect_true(is.na(width(fixed)[[1]]))
  expect_lt(width(fixed)[[2]], width(free)[[2]])
  restated <- seeded(assess(at_prevalence(x, 109 / 332), precision, ci = ci_bootstrap()))
  expect_equal(width(restated), width(fixed)[[2]])
})

test_that("undefined resamples are counted, and agreeing ones give the analytic interval", {
  rare <- seeded(assess(
    tally_scores(truth = c(1, rep(0, 9)), score = 10:1),
    auc,
    ci = ci_bootstrap()
  ))
  undefined <- as.numeric(sub(" of 2,000 resamples were undefined.*", "", rare$note))
  expect_equal(undefined / 2000, 0.9^10, tolerance = 0.1)

  perfect <- tally_counts(tp = 24, fn = 0, fp = 6, tn = 10)
  result <- seeded(assess(perfect, recall, precision, ci = ci_bootstrap()))
  expect_equal(result$method, c("wilson", "bootstrap-analytic"))
  expect_equal(result$conf.low[[1]], 0.862024, tolerance = 1e-6)
  expect_match(result$note[[1]], "all resamples agree")

  top <- at_top(tally_scores(truth = rep(0:1, each = 20), score = 1:40), 12)
  expect_equal(seeded(assess(top, precision, ci = ci_bootstrap()))$method, "posterior")
})

test_that("an infinite gap is tested by its signs", {
  scores <- list(a = c(1, 0.2, 0.4, 0.7, 0.6), b = c(0.1, 0.5, 0.4, 0.7, 0.9))
  x <- tally_scores(truth = c(0, 0, 1, 1, 1), score = scores)
  result <- seeded(assess_difference(x, log_loss, ci = ci_bootstrap(200)))
  expect_gt(result$conf.high, 0)
  expect_gt(result$p.value, 0.05)
})

test_that("a ROC band agrees with pROC's, and holds its curve", {
  skip_if_not_installed("pROC")
  set.seed(6)
  x <- tally_scores(diabetes_scores, diabetes, tree, positive = "Yes")
  band <- curve_roc(x, ci = ci_bootstrap(stratify = TRUE))
  roc <- pROC::roc(diabetes_scores$diabetes, diabetes_scores$tree, direction = "<", quiet = TRUE)
  theirs <- suppressWarnings(pROC::ci.se(roc, 1 - band$fpr, boot.n = 1000, progress = "none"))
  gaps <- cbind(band$conf.low, band$conf.high) - theirs[, c(1, 3)]
  expect_lt(max(abs(gaps[theirs[, 1] < theirs[, 3], ])), 0.03)
})

test_that("a group with one class has no band, and the others keep theirs", {
  rows <- data.frame(y = c(rep(0, 5), rep(0:1, 20)), p = sin(1:45), g = rep(1:2, c(5, 40)))
  for (curve in c(curve_roc, curve_pr)) {
    both <- seeded(curve(tally_scores(rows, y, p, by = g), ci = ci_bootstrap(100)))
    alone <- seeded(curve(tally_scores(rows[-(1:5), ], y, p), ci = ci_bootstrap(100)))
    expect_true(all(is.na(both$conf.low[both$g == 1])))
    expect_equal(both$conf.high[both$g == 2], alone$conf.high)
  }
})

test_that("a progress bar ends just full, and changes no result", {
  rows <- saved_rows()
  classes <- make_afresh("class_probs", rows)
  paired <- make_afresh("paired", rows)
  ci <- ci_bootstrap(20)
  run <- \() withr::with_seed(1, list(
    assess(classes, kappa, brier, auc, average = c("micro", "weighted"), ci = ci),
    assess(paired, auc, ci = ci), assess_difference(paired, auc, ci = ci),
    curve_roc(paired, ci = ci)
  ))
  quiet <- run()
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  ends <- grep("terminated", capture.output(shown <- run()), value = TRUE)
  expect_gte(length(ends), 4)
  expect_match(ends, " ([0-9]+)/\\1 ")
  expect_identical(shown, quiet)
})
