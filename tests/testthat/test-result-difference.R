model_pair <- function(data = diabetes_scores, ...) {
  tally_scores(data, "diabetes", c("logistic", "tree"), positive = "Yes", ...)
}

quiet_roc <- function(truth, score) pROC::roc(truth, score, direction = "<", quiet = TRUE)

test_that("DeLong's paired test agrees with pROC", {
  result <- assess_difference(model_pair(), auc, gini)
  expect_equal(names_before_note(result), c(
    "classifier", "reference", "metric", "estimate", "conf.low", "conf.high", "p.value", "method"
  ))
  expect_equal(result$p.value / 1.26656e-05, c(1, 1), tolerance = 1e-6)
  expect_equal(result$estimate, c(1, 2) * (0.74023944 - 0.83560291), tolerance = 1e-6)

  skip_if_not_installed("pROC")
  set.seed(8)
  rows <- data.frame(y = rbinom(300, 1, 0.3), g = 1:2)
  rows[c("a", "b", "c")] <- round(rnorm(900) + rows$y, 1)
  ours <- assess_difference(tally_scores(rows, y, c(a, b, c), by = g), auc, reference = "b")
  expect_equal(ours$classifier, c("a", "c", "a", "c"))
  for (row in 1:4) {
    part <- rows[rows$g == ours$g[[row]], ]
    theirs <- pROC::roc.test(
      quiet_roc(part$y, part[[ours$classifier[[row]]]]),
      quiet_roc(part$y, part$b)
    )
    expect_equal(ours$p.value[[row]], theirs$p.value, tolerance = 1e-9)
    expect_equal(
      c(ours$conf.low[[row]], ours$conf.high[[row]]),
      c(theirs$conf.int),
      tolerance = 1e-9
    )
  }
})

test_that("McNemar's exact test is the binomial test of the disagreements", {
  y <- diabetes_scores$diabetes == "Yes"
  right <- cbind(diabetes_scores$logistic >= 0.4, diabetes_scores$tree >= 0.6) == y
  expected <- vapply(
    list(TRUE, y, !y),
    function(among) {
      differ <- among & right[, 1] != right[, 2]
      binom.test(sum(right[differ, 1]), sum(differ))$p.value
    },
    0
  )
  scores <- at_threshold(model_pair(), c(tree = 0.6, logistic = 0.4))
  result <- assess_difference(scores, accuracy, recall, specificity)
  expect_equal(result$p.value, expected, tolerance = 1e-9)
  expect_equal(c(result$threshold[[1]], result$reference_threshold[[1]]), c(0.6, 0.4))
  expect_equal(result$estimate[[1]], diff(colMeans(right)))

  labels <- diabetes_scores |>
    tally_labels(diabetes == "Yes", c(a = logistic >= 0.4, b = tree >= 0.6))
  expect_equal(assess_difference(labels, accuracy, recall, specificity)$p.value, expected)
})

test_that("a paired mean is about the paired t-test", {
  loss <- (diabetes_scores[c("tree", "logistic")] - (diabetes_scores$diabetes == "Yes"))^2
  theirs <- t.test(loss$tree, loss$logistic, paired = TRUE)
  ours <- assess_difference(model_pair(), brier)
  expect_close(c(ours$conf.low, ours$conf.high), c(theirs$conf.int), 0.02 * diff(theirs$conf.int))
})

test_that("every metric has a paired test, which the bootstrap bears out", {
  set.seed(9)
  y <- rbinom(1500, 1, 0.4)
  rows <- data.frame(y, a = plogis(rnorm(1500) + 2 * y - 1), w = rlnorm(1500, sdlog = 0.4))
  rows$b <- plogis(qlogis(rows$a) + rnorm(1500))
  untested <- names(Filter(\(term) term$interval %in% c("distance", "one_list"), catalog))
  metrics <- subset(metric_catalog(), !kind %in% c("count", "case"))$metric
  metrics <- c(setdiff(metrics, c("fbeta", untested)), "fbeta(2)")
  tallies <- list(
    at_threshold(tally_scores(rows, y, c(a, b))),
    at_threshold(tally_scores(rows, y, c(a, b), weights = w)),
    at_prevalence(at_threshold(tally_scores(rows, y, c(a, b))), 0.2)
  )
  for (x in tallies) {
    analytic <- assess_difference(x, all_of(metrics), cost = 5 * fn + fp)
    resampled <- assess_difference(x, all_of(metrics), cost = 5 * fn + fp, ci = ci_bootstrap(1000))
    ratio <- (analytic$conf.high - analytic$conf.low) / (resampled$conf.high - resampled$conf.low)
    # At another prevalence, the PR areas allow for an unseen negative that no resample holds.
    wary <- "prevalence" %in%
      names(analytic) &
      analytic$metric %in% c("average_precision", "pr_auc")
    expect_lt(max(abs(log(ratio[!wary]))), log(1.3))
    expect_true(all(ratio[wary] > 1))
    clear <- resampled$p.value < 1e-4
    expect_gt(sum(clear), 15)
    expect_true(all(analytic$p.value[clear] < 0.01))
  }
  expect_equal(assess_difference(tallies[[2]], recall)$method, "posterior")
  expect_equal(assess_difference(tallies[[3]], recall, accuracy)$method, c("mcnemar", "posterior"))
})

test_that("a difference that does not vary has no p-value", {
  x <- tally_scores(truth = c(0, 0, 1, 1), score = list(a = 1:4, b = 2:5))
  result <- assess_difference(x, auc)
  expect_equal(c(result$estimate, result$p.value), c(0, NA))
  expect_match(result$note, "No test")
  expect_true(is.na(assess_difference(model_pair(), auc, ci = NULL)$p.value))

  twins <- at_threshold(tally_scores(diabetes_scores, diabetes == "Yes", c(tree, copy = tree)))
  for (ci in list(ci_analytic(), ci_bootstrap(50))) {
    expect_equal(assess_difference(twins, auc, ks, recall, f1, ci = ci)$p.value, c(NA, NA, 1, 1))
  }
})

test_that("the top N are compared without an exact test, even if they are all the cases", {
  result <- assess_difference(at_top(model_pair(), c(50, 332)), recall)
  expect_equal(result$method, c("posterior", "posterior"))
  expect_equal(result$estimate[[2]], 0)
  expect_equal(result$p.value[[2]], 1)
})

test_that("a tally that lacks the pairing is an error", {
  unpaired <- list(
    model_pair(paired = FALSE),
    tally_counts(tp = 1:2, fp = 1, fn = 1, tn = 1),
    c(
      tally_scores(diabetes_scores, diabetes, tree, positive = "Yes"),
      tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
    )
  )
  for (x in unpaired) {
    expect_error(assess_difference(x), "paired = TRUE", class = "hitmiss_error")
  }
  expect_error(
    assess_difference(model_pair(), reference = "forest"),
    "logistic",
    class = "hitmiss_error"
  )
  expect_error(
    assess_difference(tally_scores(truth = 0:1, score = 1:2)),
    "between",
    class = "hitmiss_error"
  )
})

test_that("the unpaired comparison of AUCs agrees with pROC on aSAH, three times over", {
  skip_if_not_installed("pROC")
  patients <- pROC::aSAH[rep(1:113, 3), ]
  x <- tally_scores(patients, outcome, c(s100b, ndka), positive = "Poor", by = gender)
  ours <- assess_difference(x, auc, between = gender)
  expect_equal(as.character(c(ours$gender[[1]])), "Female")
  expect_equal(ours$reference, c("Male", "Male"))
  for (row in 1:2) {
    rocs <- lapply(split(patients, patients$gender), \(d) {
      quiet_roc(d$outcome, d[[ours$classifier[[row]]]])
    })
    theirs <- pROC::roc.test(rocs$Female, rocs$Male, paired = FALSE)
    expect_equal(ours$p.value[[row]], theirs$p.value, tolerance = 1e-9)
    expect_equal(ours$estimate[[row]], unname(-diff(theirs$estimate)))
  }
})

test_that("groups' rates are compared by Newcombe's interval", {
  # Newcombe (1998), Statistics in Medicine 17, 873-890: 56/70 against 48/80.
  rows <- data.frame(site = c("b", "b", "a", "a"), y = 1, p = c(1, 0), cases = c(56, 14, 48, 32))
  x <- tally_labels(rows, y, p, by = site, counts = cases)
  result <- assess_difference(x, recall, between = site)
  expect_equal(c(result$conf.low, result$conf.high), c(0.0524, 0.3339), tolerance = 1e-3)
  expect_equal(result$method, "mover")
  expect_equal(
    result$p.value,
    prop.test(c(56, 48), c(70, 80), correct = FALSE)$p.value,
    tolerance = 0.01
  )
  other_level <- assess_difference(
    x,
    recall,
    between = "site",
    reference = "b",
    ci = ci_analytic(0.8)
  )
  expect_equal(c(other_level$estimate, other_level$p.value), c(-0.2, result$p.value))
  resampled <- withr::with_seed(
    1,
    assess_difference(x, recall, between = site, ci = ci_bootstrap())
  )
  expect_lt(max(abs(c(resampled$conf.low, resampled$conf.high) - c(0.0524, 0.3339))), 0.02)
})

test_that("groups are compared within the other groups, and a missing reference is noted", {
  rows <- transform(diabetes_scores, sex = c("f", "m"), site = rep(1:2, each = 166))
  rows <- rows[!(rows$site == 2 & rows$sex == "f"), ]
  x <- at_prevalence(at_threshold(model_pair(rows, by = c(sex, site)), c(0.3, 0.5)), c(0.1, 0.2))
  result <- assess_difference(x, precision, between = sex)
  own <- assess(x, precision)
  expect_equal(result$estimate[1:8], own$estimate[9:16] - own$estimate[1:8])
  expect_true(all(is.na(result$estimate[9:16])))
  expect_match(result$note[9:16], "Reference: Undefined: there are no cases")

  expect_error(assess_difference(x, between = age), "sex and site", class = "hitmiss_error")
  expect_error(
    assess_difference(x, between = sex, reference = "x"),
    "f, m",
    class = "hitmiss_error"
  )
})

test_that("a labelled group's reference is given and shown by its label", {
  skip_if_not_installed("haven")
  rows <- diabetes_scores
  rows$sex <- haven::labelled(rep(1:2, 166), c(m = 1L, f = 2L))
  x <- model_pair(rows, by = sex)
  expect_equal(assess_difference(x, auc, between = sex)$reference, c("m", "m"))
  expect_identical(
    assess_difference(x, auc, between = sex, reference = "f"),
    assess_difference(x, auc, between = sex, reference = 2)
  )
})
