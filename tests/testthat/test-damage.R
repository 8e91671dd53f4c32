# A tally is a plain value, which people can save, and also edit.

test_that("a saved tally and rule come back whole", {
  x <- tally_scores(draw_rows(1), y, c(s, s2), by = g, weights = w)
  saved <- list(x, at_threshold(x, threshold_best(x, maximize = f1)), threshold_base_rate(x))
  path <- withr::local_tempfile()
  saveRDS(saved, path)
  expect_identical(readRDS(path), saved)
})

readers_of_tallies <- list(
  \(x) assess(at_threshold(x), "recall", "auc", "brier"),
  \(x) assess_difference(x, "auc"),
  \(x) threshold_best(x, maximize = "f1"),
  curve_roc,
  \(x) assess(c(x, x), "auc")
)

test_that("a tally of a newer format says to upgrade", {
  x <- pima_tally()
  x$format <- 99L
  for (read in readers_of_tallies) expect_refused(read(x), "format 99", "Upgrade")
})

test_that("totals that cannot be right are an error", {
  whole <- tally_scores(draw_rows(1), y, c(s, s2), by = g)
  edits <- rlang::exprs(
    x$tables[[1]]$positive$cases[2] <- -1L,
    x$tables[[1]]$negative$cases[2] <- NA,
    x$tables[[1]]$score[2] <- NaN,
    x$tables[[1]]$score <- rev(x$tables[[1]]$score),
    x$tables[[1]]$starts[4] <- 1000000L,
    x$tables[[1]]$starts[2] <- -5L,
    x$tables[[2]] <- NULL,
    x$groups <- x$groups[1:2, ],
    x$direction <- "lower",
    x$format <- NULL
  )
  for (edit in edits) {
    x <- whole
    eval(edit)
    expect_refused(assess(x, auc), "damaged")
    expect_refused(curve_roc(x), "damaged")
  }
  for (place in c(0L, NA, 1000000L)) {
    x <- whole
    x$joint$places[[2]][1] <- place
    expect_refused(assess_difference(x, auc), "damaged")
  }
})
