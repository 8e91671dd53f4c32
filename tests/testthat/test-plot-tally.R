view_titles <- function(tally) sub("\n[^\n]*$", "", panel_labels(autoplot(tally)))

test_that("the views follow from what a tally holds", {
  curves <- c("ROC curve", "PR curve")
  expect_equal(view_titles(diabetes_tally()), c(curves, "Calibration", "Gain curve"))
  expect_equal(
    view_titles(at_threshold(diabetes_tally())),
    c(curves, "Calibration", "Confusion: logistic", "Confusion: tree")
  )
  margins <- tally_scores(truth = c(0, 1, 0, 1), score = 1:4)
  expect_equal(view_titles(at_top(margins, 2)), c(curves, "Gain curve", "Confusion"))
  expect_equal(view_titles(tally_counts(tp = 1, fp = 2, fn = 3, tn = 4)), c("Confusion", "Metrics"))
  expect_equal(view_titles(plotted_classes()), c(curves, "Calibration", "Confusion"))
  labels <- tally_classes(truth = c("a", "b", "c"), predicted = c("a", "b", "b"))
  expect_equal(view_titles(labels), c("Confusion", "Recall by class"))
  expect_equal(view_titles(plotted_sites())[c(1, 5)], paste0("site: ", c("A", "B"), "\nROC curve"))
})

test_that("where curves would crowd, each class's recall and AUC stand in for them", {
  truth <- rep(c("a", "b", "c"), 20)
  probs <- withr::with_seed(1, replicate(2, simplify = FALSE, {
    raw <- matrix(stats::rexp(180), 60, dimnames = list(NULL, c("a", "b", "c")))
    raw / rowSums(raw)
  }))
  both <- tally_classes(truth = truth, probs = list(p = probs[[1]], q = probs[[2]]))
  by_class <- c("Recall by class", "AUC by class")
  expect_equal(view_titles(both), c("Confusion: p", "Confusion: q", by_class))
  expect_equal(view_titles(plotted_classes(8)), c("Confusion", by_class))
  plot <- autoplot(both)
  expect_equal(legend_labels(plot), c("p", "q"))
  points <- drawn(plot, "Pointrange")[[1]]
  expected <- assess(both, auc, average = "none")
  aucs <- points[points$PANEL == 4, ]
  expect_equal(aucs$x[order(-aucs$y)], expected$estimate[order(expected$class)])
})

test_that("a decision is marked on both curves, beside its counts", {
  plot <- autoplot(at_threshold(diabetes_tally(), 0.5))
  marks <- drawn(plot, "Point")[[2]]
  expect_equal(as.integer(marks$PANEL), c(1, 1, 2, 2))
  expect_equal(marks$x, c(19 / 223, 28 / 223, 49 / 109, 51 / 109))
  expect_equal(marks$y, c(49 / 109, 51 / 109, 49 / 68, 51 / 79))
  expect_equal(drawn(plot, "Text")[[1]]$label[1:4], c("49", "60", "19", "204"))
  expect_equal(axis_labels(plot, "x", panel = 4), c("Yes", "No"))
  expect_equal(axis_labels(plot, "x", panel = 1), c("0", "0.5", "1"))
  expect_equal(legend_labels(plot)[[1]], "logistic\nAUC 0.836, AP 0.666")
  expect_length(drawn(autoplot(diabetes_tally()), "Point"), 1)
})

test_that("counts show the common metrics", {
  counts <- tally_counts(tp = 66, fp = 23, fn = 43, tn = 200)
  plot <- autoplot(counts)
  points <- drawn(plot, "Pointrange")[[1]]
  expect_equal(points$x[order(-points$y)], assess(counts)$estimate)
  expect_equal(axis_labels(plot, "y", panel = 2)[1:2], c("Accuracy", "Recall"))
})

test_that("every kind of tally draws", {
  tallies <- list(
    at_threshold(plotted_sites()), plotted_classes(40),
    at_threshold(at_prevalence(diabetes_tally(), c(0.01, 0.1)), c(0.3, 0.5)),
    at_top(diabetes_tally(weights = seq_len(332)), prop = 0.1),
    at_prevalence(tally_counts(tp = 1:4, fp = 1:4, fn = 1:4, tn = 1:4), c(0.1, 0.2)),
    tally_labels(truth = c(1, 0, 0), predicted = c(0, 0, 0), by = list(g = c("a", "a", NA)))
  )
  for (tally in tallies) expect_draws(autoplot(tally))
})
