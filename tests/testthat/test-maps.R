rows <- draw_rows(3, 300, digits = 3)
fresh <- draw_rows(5, 150, digits = 3)

fit_glm <- function(formula, data = rows) {
  do.call(glm, list(formula, quasibinomial, data, data$w * data$k, epsilon = 1e-14))
}

weighted <- \(...) tally_scores(rows, "y", ..., weights = "w", counts = "k")

test_that("maps are the fits of glm(), with weights and counts", {
  formulas <- list(
    logistic = y ~ qlogis(s), intercept = y ~ offset(qlogis(s)), beta = y ~ log(s) + I(-log1p(-s))
  )
  for (method in names(formulas)) {
    expected <- predict(fit_glm(formulas[[method]]), fresh, type = "response")
    expect_close(predict(calibration_map(weighted(s), method), fresh, s), expected, 1e-8)
  }
  points <- calibration_map(weighted(700 - 200 * s, direction = "lower"))
  expected <- predict(fit_glm(y ~ s), fresh, type = "response")
  expect_close(predict(points, fresh, 700 - 200 * s), expected, 1e-8)
  expect_close(
    predict(calibration_map(weighted(s), "isotonic"), rows, s),
    oracle_isotonic(transform(rows, weight = w * k))
  )
})

test_that("a beta map holds a negative slope at zero, and refits the other", {
  withr::local_seed(1)
  bent <- data.frame(s = runif(2000), w = 1, k = 1)
  bent$y <- rbinom(2000, 1, plogis(-3 - 0.5 * log(bent$s) - 2 * log1p(-bent$s)))
  map <- calibration_map(tally_scores(bent, y, s), "beta")
  expected <- coef(fit_glm(y ~ I(-log1p(-s)), bent))
  expect_close(map[c("intercept", "upper_slope", "slope")], c(expected, 0), 1e-8)
})

test_that("a mapped tally is the tally of the mapped rows, with all that it had", {
  data <- clustered_rows(4, 600)
  tally <- function(data) {
    tally_scores(data, y, c(s, s2), by = g, weights = w, cluster = unit, amounts = c(loss = k))
  }
  for (method in c("logistic", "intercept", "beta", "isotonic")) {
    map <- calibration_map(tally(data), method)
    mapped <- data
    for (name in c("s", "s2")) {
      mapped[[name]] <- predict(map[map$classifier == name, ], data, !!name)
    }
    compare <- \(x) assess_difference(at_threshold(x, 0.4), auc, brier, tp(loss))
    attr(map, "hitmiss_chosen_on") <- NULL
    expect_equal(compare(at_calibration(tally(data), map)), compare(tally(mapped)))
  }
})

test_that("a map for another prevalence gives it back as the mean score", {
  x <- tally_scores(rows, y, s)
  mapped <- at_calibration(x, calibration_map(at_prevalence(x, 0.05)))
  expect_close(estimate_of(at_prevalence(mapped, 0.05), mean_score), 0.05, 1e-8)
})

test_that("a wrong 0 or 1 is moved halfway to the nearest score", {
  adults <- transform(certain_tree(), y = as.integer(diabetes == "Yes"), w = 1, k = 1)
  inner <- range(setdiff(adults$tree, 0:1))
  adults$moved <- pmin(pmax(adults$tree, inner[[1]] / 2), (1 + inner[[2]]) / 2)
  map <- calibration_map(tally_scores(adults, y, tree))
  expect_close(predict(map, adults, tree), fitted(fit_glm(y ~ qlogis(moved), adults)), 1e-8)
  expect_match(map$note, "halfway")
})

test_that("a fit that fails is NA with the reason, and is not applied", {
  cases <- list(
    revers = tally_scores(rows, y, 1 - s), separat = tally_of(rep(0:1, each = 20), 1:40 / 41),
    score = tally_of(rep(0:1, 20), rep(0.3, 40)), positive = tally_of(rep(0, 9), 1:9 / 10)
  )
  for (reason in names(cases)) {
    map <- calibration_map(cases[[reason]])
    expect_true(is.na(map$slope) && is.na(map$intercept))
    expect_match(map$note, reason)
    expect_identical(predict(map, score = 0.5), NA_real_)
    expect_refused(at_calibration(cases[[reason]], map), "no fit", "subset")
  }
  expect_identical(calibration_map(cases$score, "isotonic")$probability, NA_real_)
})

test_that("scores of another scale are an error", {
  of_risks <- calibration_map(tally_scores(rows, y, s))
  of_points <- calibration_map(tally_scores(rows, y, 500 + 200 * s))
  expect_refused(predict(of_risks, fresh, qlogis(s)), "This map")
  expect_refused(at_calibration(tally_scores(fresh, y, 100 * s), of_risks), "This map")
  expect_refused(predict(of_points, fresh, s), "scale")
  expect_refused(
    at_calibration(tally_scores(fresh, y, s, direction = "lower"), of_risks), "direction"
  )
  expect_refused(calibration_map(tally_scores(rows, y, 100 * s), "beta"), "probabilities")
  expect_refused(at_calibration(at_threshold(tally_scores(fresh, y, s)), of_risks), "first")
})

test_that("a map survives a shuffle and a text file, and names a newer format", {
  path <- withr::local_tempfile()
  for (method in c("beta", "isotonic")) {
    map <- calibration_map(tally_scores(rows, y, s, by = g), method)
    utils::write.csv(map[rev(seq_len(nrow(map))), ], path, row.names = FALSE)
    mapped <- \(map) assess(at_calibration(tally_scores(fresh, y, s, by = g), map), brier)
    expect_equal(mapped(utils::read.csv(path)), mapped(map))
    expect_refused(predict(rbind(map, map), fresh, s), "more than one fit")
  }
  expect_refused(predict(structure(map, hitmiss_format = 2L), fresh, s), "Upgrade")
})

test_that("each of many classes gets its own map and bands", {
  each <- tally_each_class(plotted_classes())
  mapped <- at_calibration(each, calibration_map(each))
  expect_close(estimate_of(mapped, calibration_slope), rep(1, 3), 1e-7)
  bands <- score_bands(each, bins = 3)
  expect_equal(score_bands(each, breaks = bands)$n, bands$n)
})

test_that("an isotonic map whose edges were put out of order is refused", {
  map <- calibration_map(tally_scores(NULL, c(0, 0, 1, 0, 1, 1), 1:6 / 10), "isotonic")
  edited <- function(high) {
    map$score_high[[1]] <- high
    predict(map, score = 0.35)
  }
  expect_refused(edited(0.05), "runs from 0.1 to 0.05")
  expect_refused(edited(NA), "runs from 0.1 to NA")
  expect_refused(edited(0.35), "no two blocks may overlap")
})
