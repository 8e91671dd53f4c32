two_groups <- function(hits, sizes) {
  tally_counts(tp = rev(hits), fn = rev(sizes - hits), fp = 5, tn = 5, by = list(g = 1:2))
}

group_ratio <- function(hits, sizes, ...) {
  assess_difference(two_groups(hits, sizes), "recall", between = "g", .scale = "ratio", ...)
}

# Positives that both, only `new`, only `old` and neither flag.
paired_flags <- function(counts) {
  tally_labels(
    truth = c(1, 1, 1, 1, 0), predicted = list(old = c(1, 0, 1, 0, 0), new = c(1, 1, 0, 0, 0)),
    counts = c(counts, 10)
  )
}

test_that("a ratio of rates has Koopman's interval and its test", {
  # Koopman (1984), Biometrics 40: 513-517.
  expect_equal(round(limits_in(group_ratio(c(36, 16), c(40, 80))), 2), c(2.94, 7.15))
  peers <- read.csv(test_path("peers", "ratios.csv"))
  for (row in split(peers, seq_len(nrow(peers)))) {
    result <- group_ratio(c(row$hits, row$other_hits), c(row$size, row$other_size))
    expect_close(limits_in(result), c(row$low, row$high), 1e-6)
  }
  result <- group_ratio(c(25, 12), c(30, 30))
  expect_equal(result$method, "score")
  pearson <- prop.test(c(25, 12), c(30, 30), correct = FALSE)$p.value
  expect_close(log(result$p.value), log(pearson), 0.02)
  expect_equal(names(result)[2:5], c("classifier", "reference", "scale", "metric"))

  perfect <- group_ratio(c(20, 30), c(20, 30))
  expect_equal(limits_in(perfect), c(20 / (20 + qnorm(0.975)^2), 1 + qnorm(0.975)^2 / 30))
  expect_equal(perfect$p.value, 1)
})

test_that("a ratio of rates on the same cases has a score interval and McNemar's test", {
  # Fagerland, Lydersen and Laake (2014), Statistics in Medicine 33: 2850-2875.
  result <- assess_difference(paired_flags(c(1, 1, 7, 12)), recall, .scale = "ratio")
  expect_equal(round(c(result$estimate, limits_in(result)), 3), c(0.25, 0.065, 0.907))
  expect_equal(result$p.value, binom.test(1, 8)$p.value)
  agreed <- assess_difference(paired_flags(c(20, 0, 0, 5)), recall, .scale = "ratio")
  expect_true(agreed$conf.low < 0.9 && agreed$conf.high > 1.1)
})

test_that("a ratio's standard error is its own, and its interval is on the log scale", {
  rows <- clustered_rows()
  slow <- function(weights) {
    x <- at_threshold(tally_scores(rows, y, c(s, s2), weights = weights), c(0.4, 0.6))
    values <- matrix(estimate_of(x, f1, brier), ncol = 2)
    values[, 2] / values[, 1]
  }
  x <- at_threshold(tally_scores(rows, y, c(s, s2), cluster = unit), c(0.4, 0.6))
  result <- assess_difference(x, f1, brier, .scale = "ratio", ci = with_errors)
  expect_close(result$estimate, slow(rep(1, nrow(rows))))
  expect_close(result$std.error, slow_errors(slow, rows$unit), 1e-6)

  result <- assess_difference(diabetes_tally(), auc, .scale = "ratio", ci = with_errors)
  reach <- qnorm(0.975) * result$std.error / result$estimate
  expect_equal(limits_in(result), result$estimate * exp(c(-reach, reach)))

  x <- tally_scores(draw_rows(1, 600), y, s, by = g)
  own <- assess(x, auc, ci = with_errors)
  result <- assess_difference(x, auc, between = g, .scale = "ratio", ci = with_errors)
  relative <- (own$std.error / own$estimate)^2
  error <- sqrt(relative[-1] + relative[[1]])
  expect_equal(log(result$conf.high / result$estimate), qnorm(0.975) * error, tolerance = 0.02)
  expect_equal(sqrt(result$conf.low * result$conf.high), result$estimate)
})

test_that("MOVER's limits for a ratio are where those of a scaled difference reach zero", {
  x <- at_threshold(tally_scores(draw_rows(1, 200), y, s, by = g, weights = w))
  own <- assess(x, f1)[1:2, ]
  result <- assess_difference(x, f1, between = g, .scale = "ratio")[1, ]
  gap <- \(ratio) abs(own$estimate[[2]] - ratio * own$estimate[[1]])
  reach <- function(ratio, first, second) {
    sqrt((first[[2]] - own$estimate[[2]])^2 + ratio^2 * (second[[1]] - own$estimate[[1]])^2)
  }
  expect_equal(gap(result$conf.low), reach(result$conf.low, own$conf.low, own$conf.high))
  expect_equal(gap(result$conf.high), reach(result$conf.high, own$conf.high, own$conf.low))
})

test_that("a ratio that has no meaning is NA with a reason, and one of zero has an interval", {
  expect_match(group_ratio(c(3, 0), c(9, 9))$note, "reference's value is zero")
  expect_identical(group_ratio(c(3, 0), c(9, 9))$estimate, NA_real_)
  backward <- tally_scores(diabetes_scores, diabetes, c(logistic, back = -tree), positive = "Yes")
  expect_match(assess_difference(backward, gini, .scale = "ratio")$note, "a value is negative")
  odds <- assess_difference(two_groups(c(9, 4), c(9, 9)), odds_ratio, between = g, .scale = "ratio")
  expect_match(odds$note, "a value is infinite")

  rows <- clustered_rows()
  x <- at_threshold(tally_scores(rows, y, c(s, none = 0 * s), cluster = unit))
  zero <- rbind(
    assess_difference(x, recall, .scale = "ratio", .margin = 0.8, .alternative = "less"),
    assess_difference(
      two_groups(c(0, 30), c(40, 40)), f1,
      between = g, .scale = "ratio", .margin = 0.8, .alternative = "less"
    ) |>
      transform(threshold = 0.5, reference_threshold = 0.5, g = NULL)
  )
  expect_equal(c(zero$estimate, zero$conf.low), numeric(4))
  expect_true(all(zero$conf.high > 0.01 & zero$conf.high < 0.5 & zero$p.value < 0.001))
})

test_that("a margin at a limit gives that limit's p-value, whatever the method", {
  rows <- clustered_rows()
  tallies <- list(
    tally_scores(rows, y, c(s, s2), by = g), tally_scores(rows, y, c(s, s2), by = g, weights = w),
    tally_scores(rows, y, c(s, s2), by = g, cluster = unit)
  )
  settings <- expand.grid(
    tally = 1:3, metric = c("recall", "f1", "auc", "brier", "ks"), between = c("g", NA),
    scale = c("difference", "ratio"), stringsAsFactors = FALSE
  )
  for (setting in split(settings, seq_len(nrow(settings)))) {
    compare <- function(...) {
      assess_difference(
        at_threshold(tallies[[setting$tally]]), !!setting$metric,
        between = !!(if (!is.na(setting$between)) "g"), .scale = setting$scale, ...
      )[1, ]
    }
    plain <- compare(.margin = 0.5)
    below <- compare(.margin = plain$conf.high, .alternative = "less")
    expect_equal(below$p.value, 0.025)
    expect_equal(limits_in(below), limits_in(plain))
    # A ratio's interval may reach zero, which is no margin.
    if (plain$conf.low != 0) expect_equal(compare(.margin = plain$conf.low)$p.value, 0.05)
  }
  resampled <- \(...) withr::with_seed(1, assess_difference(diabetes_tally(), auc, ...))
  high <- resampled(ci = ci_bootstrap(300, 0.9))$conf.high
  result <- resampled(ci = ci_bootstrap(300, 0.9), .margin = high, .alternative = "less")
  expect_equal(result$p.value, 0.05)
})

test_that("one-sided tests are DeLong's and McNemar's, and say what they test", {
  result <- assess_difference(
    diabetes_tally(), auc,
    .margin = -0.15, .alternative = "greater", ci = with_errors
  )
  expect_equal(result$p.value, pnorm(-(result$estimate + 0.15) / result$std.error))
  expect_match(format_metrics(result)$note, "The test is one-sided, of a value above -0.15.")
  x <- paired_flags(c(10, 9, 3, 5))
  for (side in c("greater", "less")) {
    result <- assess_difference(x, recall, .alternative = side)
    expect_equal(result$p.value, binom.test(9, 12, alternative = side)$p.value)
  }
  expect_equal(assess_difference(x, recall, .margin = -0.1)$method, "bonett-price")
  both <- assess_difference(x, f1)$p.value
  expect_equal(assess_difference(x, f1, .alternative = "greater")$p.value, both / 2)
  expect_equal(assess_difference(x, f1, .alternative = "less")$p.value, 1 - both / 2)
})

test_that("a margin on the wrong scale, or one that nothing would read, is refused or noted", {
  x <- at_threshold(diabetes_tally())
  expect_refused(assess_difference(x, recall, .margin = -5), "between -1 and 1", "0.05")
  expect_refused(assess_difference(x, recall, .margin = -0.05, .scale = "ratio"), "above 0")
  expect_refused(assess_difference(x, recall, .margin = c(0, 1)), "one finite number")
  expect_refused(assess_difference(x, recall, .margin = 0.1, ci = NULL), "`.margin` is for tests")
  expect_refused(assess_difference(x, recall, .adjust = "holm", ci = NULL), "`.adjust`")
  expect_refused(assess_difference(x, recall, .scale = "ratios"), "Did you mean `ratio`")
  expect_match(assess_difference(x, recall, .margin = 0.8)$note, "read as a difference")
  expect_match(assess_difference(x, f1, .margin = 0.05, .scale = "ratio")$note, "read as a ratio")
  expect_equal(assess_difference(x, margin = tp - fp)$metric, "margin")
})

test_that("Holm's adjustment is p.adjust()'s for each metric and threshold", {
  rows <- transform(draw_rows(2, 400), site = rep_len(1:5, 400))
  rows$y[rows$site == 5] <- 0
  x <- at_threshold(tally_scores(rows, y, c(s, s2), by = site), c(0.4, 0.6))
  for (ci in list(ci_analytic, \(level = 0.95) ci_bootstrap(400, level))) {
    compare <- function(...) {
      withr::with_seed(1, assess_difference(x, recall, fpr, between = site, .margin = -0.1, ...))
    }
    plain <- compare(ci = ci())
    adjusted <- compare(ci = ci(), .adjust = "holm")
    holm <- ave(plain$p.value, plain$metric, plain$threshold, FUN = \(p) p.adjust(p, "holm"))
    expect_equal(adjusted$p.value, holm)
    for (metric in c("recall", "fpr")) {
      tests <- if (metric == "recall") 6 else 8
      at <- plain$metric == metric & !is.na(plain$p.value)
      expect_equal(limits_in(adjusted[at, ]), limits_in(compare(ci = ci(1 - 0.05 / tests))[at, ]))
      expect_match(adjusted$note[at], paste("Adjusted for", tests))
    }
  }
})

test_that("the rest is the other groups pooled, within the other columns", {
  rows <- transform(clustered_rows(), half = rep_len(1:2, 240))
  rows <- rows[!(rows$half == 2 & rows$g == "c"), ]
  rows$half[rows$g == "c" & rows$unit > 30] <- 3
  for (design in list(list(), list(cluster = "unit"), list(strata = "area", weights = "w"))) {
    compare <- function(data, ...) {
      x <- rlang::inject(tally_scores(data, y, c(s, s2), by = c(half, g), !!!design))
      assess_difference(at_threshold(x, c(0.3, 0.6)), recall, auc, between = g, ...)
    }
    result <- compare(rows, .against = "rest")
    for (own in c("a", "b", "c")) {
      expected <- compare(transform(rows, g = ifelse(g == own, g, "rest")), reference = "rest")
      expect_equal(result[result$g == own, names(expected)], expected)
    }
  }
  expect_match(result$note[result$half == 3], "no cases")

  x <- tally_scores(rows, y, s, by = g)
  rule <- threshold_cost(fp = 1, fn = 2)
  rest <- \(x) assess_difference(x, recall, between = g, .against = "rest")$estimate
  expect_equal(rest(at_threshold(x, rule)), rest(at_threshold(x, 1 / 3, strict = TRUE)))
  expect_refused(assess_difference(diabetes_tally(), .against = "rest"), "`between`")
  expect_refused(assess_difference(x, between = g, reference = "a", .against = "rest"), "Leave")
})

test_that("groups can be crossed", {
  rows <- transform(draw_rows(3, 200), sex = rep_len(c("f", "m"), 200))
  rows$both <- paste(rows$g, rows$sex, sep = " / ")
  compare <- function(x, ...) {
    result <- assess_difference(at_threshold(x), flag_rate, .scale = "ratio", ...)
    result[-seq_len(match("classifier", names(result)))]
  }
  crossed <- tally_scores(rows, y, s, by = c(g, sex))
  joined <- tally_scores(rows, y, s, by = both)
  expected <- compare(joined, between = both, reference = "b / m")
  for (reference in list(list(sex = "m", g = "b"), c("b", "m"), "b / m")) {
    expect_equal(compare(crossed, between = c(g, sex), reference = reference), expected)
  }
  expect_equal(
    compare(crossed, between = c(g, sex), .against = "rest"),
    compare(joined, between = both, .against = "rest")
  )
  expect_refused(compare(crossed, between = c(g, sex), reference = "b"), "g / sex", "a / f")
  expect_refused(compare(crossed, between = c(g, sex), reference = c(g = "b", age = "m")), "a / f")
})

test_that("counts by group are the tally of their rows", {
  x <- tally_counts(
    tp = c(3, 0, 5, 1), fp = c(2, 0, 1, 1), fn = 4, tn = c(6, 7, 8, 9),
    by = list(site = c("b", "c", "a", "b")), classifier = "test"
  )
  expect_equal(estimate_of(x, tp, fp, fn, tn), c(5, 1, 4, 8, 4, 3, 8, 15, 0, 0, 4, 7))
  expect_equal(assess(x, tp)[1:2], assess(x, fp)[1:2])
  expect_equal(assess(x, tp)$site, c("a", "b", "c"))
  expect_equal(estimate_of(tally_pool(c(x, x)), tp), 18)
  counts <- \(...) tally_counts(tp = 1:2, fp = 1, fn = 1, tn = 1, ...)
  expect_refused(counts(by = c("a", "b")), "a named list")
  expect_refused(counts(by = list(site = 1:3)), "each of the 2 groups")
  expect_refused(counts(by = list(site = 1:2), classifier = c("a", "b")), "1 distinct name")
})

test_that("a ratio never passes for a difference in a table or a plot", {
  x <- at_threshold(diabetes_tally())
  ratio <- assess_difference(x, auc, tp, .scale = "ratio")
  both <- vctrs::vec_rbind(assess_difference(x, recall), ratio)
  table <- format_metrics(both)
  expect_equal(table$scale, c(NA, "ratio"))
  expect_equal(table$tp, c("", sprintf("%.2f", 51 / 49)))
  expect_equal(drawn(autoplot(ratio), "Pointrange")[[1]]$x, log10(ratio$estimate))
  expect_equal(drawn(autoplot(ratio), "Vline")[[1]]$xintercept, 0)
  expect_equal(autoplot(ratio)$labels$x, "Ratio to logistic")
  expect_equal(drawn(autoplot(both), "Vline")[[1]]$xintercept, c(0, log10(1), log10(1)))
  expect_draws(autoplot(group_ratio(c(0, 5), c(9, 9))))

  scales <- tally_scores(transform(draw_rows(1), scale = "ratio"), y, c(s, s2), by = scale)
  expect_equal(autoplot(assess_difference(scales, auc))$labels$x, "Difference from s")
  expect_refused(assess_difference(scales, auc, .scale = "ratio"), "Rename it")
})

test_that("a note that every row of a table has is printed once", {
  result <- assess_difference(plotted_sites(), auc, .adjust = "holm")
  expect_length(grep("Adjusted", capture.output(print(format_metrics(result)))), 1)
})

test_that("a small group's AUC against a large one's raises no more alarms than it should", {
  withr::local_seed(1)
  rows <- rbind(
    cbind(draw_samples(1000, 800, 0.1), side = 1), cbind(draw_samples(1000, 200, 0.1), side = 2)
  )
  x <- tally_scores(rows, truth, score, by = c(sample, side))
  result <- assess_difference(x, auc, between = side)
  expect_lt(mean(result$p.value < 0.01), 0.015)
  expect_gt(mean(result$method == "mover"), 0.95)
})

test_that("a ratio of two groups' AUCs has the standard error of the delta method", {
  rows <- clustered_rows()
  delong <- function(own) {
    wins <- with(own, outer(s[y == 1], s[y == 0], \(a, b) (a > b) + (a == b) / 2))
    c(mean(wins), var(rowMeans(wins)) / nrow(wins) + var(colMeans(wins)) / ncol(wins))
  }
  ratio_of <- function(...) {
    x <- tally_scores(rows, y, s, by = g, ...)
    assess_difference(x, auc, between = g, .scale = "ratio", ci = with_errors)
  }
  own <- unname(sapply(split(rows, rows$g), delong))
  ratio <- own[1, -1] / own[1, 1]
  squares <- own[2, ] / own[1, ]^2
  expect_close(ratio_of()$estimate, ratio)
  expect_close(ratio_of()$std.error, ratio * sqrt(squares[-1] + squares[[1]]))

  # Clusters that span the groups tie their errors together.
  slow <- function(weights) {
    values <- estimate_of(tally_scores(rows, y, s, by = g, weights = weights), auc)
    values[-1] / values[[1]]
  }
  expect_equal(ratio_of(cluster = unit)$std.error, slow_errors(slow, rows$unit), tolerance = 0.02)
})

test_that("crossed groups of an unlabelled tally have the ratio of their flag rates", {
  x <- tally_unlabelled(wilms_scores, logistic, by = c(study, stage)) |> at_threshold(0.15)
  result <- assess_difference(
    x, flag_rate,
    between = c(study, stage), .scale = "ratio", .against = "rest"
  )
  is_own <- with(wilms_scores, study == 4 & stage == 2)
  flagged <- split(wilms_scores$logistic >= 0.15, !is_own)
  columns <- c("estimate", "conf.low", "conf.high", "p.value")
  expect_equal(
    subset(result, study == 4 & stage == 2)[columns],
    group_ratio(sapply(flagged, sum), lengths(flagged))[columns]
  )
})

test_that("an argument without its dot is pointed out", {
  expect_refused(assess_difference(diabetes_tally(), auc, scale = "ratio"), "`.scale`, with a dot")
  expect_refused(assess_difference(diabetes_tally(), auc, margin = -0.05), "`.margin`, with a dot")
})
