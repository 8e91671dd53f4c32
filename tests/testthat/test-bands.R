rows <- draw_rows(3, 300, digits = 2)
rows$loss <- rows$k * 100

test_that("bands hold what plain R counts", {
  breaks <- c(0.2, rows$s[[1]], 0.8, 0.9999)
  bands <- score_bands(tally_scores(rows, y, s, amounts = loss), breaks = breaks)
  band <- factor(5 - findInterval(rows$s, sort(breaks)), 1:5)
  each <- \(values, summarise = sum, ...) as.vector(tapply(values, band, summarise, ...))
  n <- as.vector(table(band))
  hits <- each(rows$y, default = 0)
  shares <- cbind(hits / sum(hits), (n - hits) / sum(n - hits))
  wilson <- sapply(2:5, \(at) prop.test(hits[[at]], n[[at]], correct = FALSE)$conf.int)
  expected <- list(
    score_low = each(rows$s, min), score_high = each(rows$s, max), n = n, positives = hits,
    observed = hits / n, conf.low = c(NA, wilson[1, ]), conf.high = c(NA, wilson[2, ]),
    predicted = each(rows$s, mean), p.value = pbeta(each(rows$s, mean), hits, n - hits + 1),
    lift = hits / n / mean(rows$y), likelihood_ratio = shares[, 1] / shares[, 2],
    flag_rate = cumsum(n) / 300, recall = cumsum(shares[, 1]),
    ks = abs(cumsum(shares[, 1] - shares[, 2])), loss = each(rows$loss, default = 0)
  )
  expect_named(bands, c(
    "classifier", "band", names(expected), "loss_positives", "loss_negatives", "threshold",
    "strict", "direction", "digits", "note", "note_id", "conf.level"
  ))
  expect_close(bands[names(expected)], expected, 1e-9)
  expect_identical(predict(bands, rows, s), band)
})

test_that("a gains table and the stability index are scorecard's", {
  peer <- peer_values("scorecard", "diabetes")
  of <- \(name) peer[grep(paste0("^", name, "[0-9]*$"), names(peer))]
  adults <- transform(diabetes_scores, points = 100 * (1 - logistic), half = rep(1:2, each = 166))
  x <- tally_scores(adults, diabetes, points, positive = "Yes", direction = "lower", by = half)
  bands <- score_bands(tally_pool(x), breaks = c(20, 40, 60, 80, 90))
  columns <- c("n", "positives", "observed", "flag_rate")
  expect_close(bands[columns], lapply(columns, of), 5e-5)
  expect_close(assess_drift(x, half, breaks = unname(of("edge")))$estimate[[1]], of("psi"), 1e-9)
})

test_that("bins are calibration's, split no tie, and serve again in either direction", {
  for (sign in c(1, -1)) {
    x <- tally_scores(
      rows, y, c(s = sign * s), by = g, direction = if (sign < 0) "lower" else "higher"
    )
    bands <- score_bands(x, bins = 4)
    placed <- table(predict(bands, rows, sign * s), rows$g)
    expect_equal(bands$n, as.vector(placed))
    expect_true(all(abs(bands$n - 25) <= 3))
    expect_equal(score_bands(x, breaks = bands), bands)
  }
  x <- tally_scores(rows, y, s)
  expect_equal(rev(score_bands(x)$observed), curve_calibration(x)$observed)
  expect_equal(score_bands(tally_of(rep(0:1, 50), rep(1:2, c(90, 10))))$n, c(10, 90))
  expect_true(all(is.na(score_bands(tally_scores(rows, y, 9 * s))[c("predicted", "p.value")])))
})

test_that("rules as breaks keep their own strictness, and must not cross", {
  x <- tally_scores(rows, y, s)
  sure <- threshold_best(x, maximize = recall, subject_to = specificity >= 0.9, confidence = 0.95)
  by_cost <- threshold_cost(fp = 1, fn = 3)
  zones <- score_bands(x, breaks = list(sure, by_cost), labels = c("decline", "review", "accept"))
  scores <- c(sure$threshold, 0.26, 0.25, NA)
  expect_equal(as.character(predict(zones, score = scores)), c("decline", "review", "accept", NA))
  expect_equal(zones$n[[1]], sum(predict(sure, rows, s)))
  expect_refused(score_bands(x, breaks = list(by_cost, sure)), "cross")
  expect_refused(score_bands(x, breaks = 0.5, labels = letters[1:3]), "3 names, for 2 bands")
  expect_refused(score_bands(x, bins = 3, breaks = 0.5), "not both")
  expect_refused(predict(zones[-2, ], rows, s), "missing")
  expect_refused(predict(zones, rows), "score")
})

test_that("a swap set is the cross of two decisions", {
  swaps <- swap_set(at_threshold(tally_scores(rows, y, c(s, s2), by = g, amounts = loss), 0.5))
  set <- with(rows, list(factor(4 - 2 * (s2 >= 0.5) - (s >= 0.5), 1:4), g))
  expect_identical(levels(swaps$flagged_by), c("both", "classifier", "reference", "neither"))
  expect_close(
    swaps[c("n", "positives", "loss")],
    lapply(list(rep(1, 300), rows$y, rows$loss), tapply, set, sum)
  )
  expect_refused(swap_set(tally_scores(rows, y, c(s, s2))), "decision")
  expect_refused(swap_set(at_threshold(tally_scores(rows, y, c(s, s2), paired = FALSE))), "paired")
})

test_that("an unlabelled tally gives what needs no truth, and refuses the rest", {
  x <- tally_unlabelled(rows, s, by = g, weights = w)
  known <- tally_scores(rows, y, s, by = g, weights = w)
  free <- \(x) assess(at_threshold(x), n, n_flagged, flag_rate, mean_score)$estimate
  expect_close(free(x), free(known))
  columns <- c("n", "predicted", "flag_rate", "threshold")
  expect_close(score_bands(x)[columns], score_bands(known)[columns])
  expect_true(all(is.na(score_bands(x)$observed)))
  expect_equal(assess_drift(x, g), assess_drift(known, g))
  for (read in list(\(x) assess(x, auc), curve_roc, calibration_map, threshold_base_rate)) {
    expect_refused(read(x), "truth")
  }
  expect_refused(c(x, known), "truth")
})

test_that("drift is that of the formula, chisq.test() and ks.test()", {
  withr::local_seed(2)
  months <- data.frame(month = rep(1:2, c(400, 250)), s = c(rnorm(400), rnorm(250, 0.2)))
  drift <- assess_drift(tally_unlabelled(months, s, by = month), month)
  bands <- score_bands(tally_unlabelled(months[1:400, ], s))
  counts <- table(predict(bands, months, s), months$month)
  shares <- prop.table(counts, 2)
  gap <- ks.test(s ~ month, months, exact = FALSE)
  psi <- sum((shares[, 2] - shares[, 1]) * log(shares[, 2] / shares[, 1]))
  expect_close(drift$estimate, c(psi, gap$statistic))
  expect_close(drift$p.value, c(chisq.test(counts)$p.value, gap$p.value), 1e-5)
  expect_named(
    drift,
    names(assess_difference(tally_scores(rows, y, s, by = c(month = g)), auc, between = month))
  )
})

test_that("a band that is empty on one side counts half a case", {
  x <- tally_unlabelled(
    score = c(1, 2, 3, 1, 2), counts = c(10, 10, 20, 5, 15), by = list(m = c(1, 1, 1, 2, 2))
  )
  drift <- assess_drift(x, m, breaks = c(2, 3, 9))
  old <- c(10, 10, 20) / 40
  new <- c(5, 15, 0.5) / 20
  expect_close(drift$estimate[[1]], sum((new - old) * log(new / old)))
  expect_match(drift$note[[1]], "half a case")
})

test_that("copying rows within their clusters does not make drift surer", {
  once <- transform(rows, unit = seq_len(300))
  p_values <- \(data, ...) assess_drift(tally_unlabelled(data, s, by = g, ...), g, bins = 4)$p.value
  copied <- once[rep(1:300, 5), ]
  expect_close(p_values(copied, cluster = unit), p_values(once, cluster = unit), 1e-9)
  expect_close(p_values(copied, cluster = unit), p_values(once), 0.1)
})

test_that("bands, swap sets and drift plot and format in both languages", {
  x <- tally_scores(rows, y, c(s, s2), by = g, amounts = loss)
  results <- list(score_bands(x, bins = 3), swap_set(at_threshold(x)), assess_drift(x, g))
  for (result in results) {
    expect_draws(autoplot(result))
    expect_match(autoplot(result, lang = "zh-TW")$labels$y, "\\p{Han}", perl = TRUE)
    expect_output(print(format_metrics(result)), "95%")
    expect_match(
      capture.output(format_metrics(result, lang = "zh-TW")), "\\p{Han}", perl = TRUE, all = FALSE
    )
  }
  expect_close(
    sort(drawn(autoplot(results[[1]]), "Pointrange")[[1]]$y), sort(results[[1]]$observed)
  )
})

test_that("bands and swap sets sum each amount for each class", {
  loans <- lending_scores[1:500, ]
  x <- tally_scores(loans, bad, c(champion, challenger), amounts = c(lent = amount))
  sums <- \(part, is_bad) as.vector(tapply(loans$amount * (loans$bad == is_bad), part, sum))
  bands <- score_bands(x, breaks = 0.25)[1:2, ]
  expect_close(bands$lent_positives, sums(loans$champion < 0.25, TRUE))
  expect_close(bands$lent_negatives, sums(loans$champion < 0.25, FALSE))
  swaps <- swap_set(at_threshold(x, 0.25))
  set <- 2 * (loans$challenger < 0.25) + (loans$champion < 0.25)
  expect_close(swaps$lent_positives, sums(set, TRUE))
  expect_close(swaps$lent, swaps$lent_positives + swaps$lent_negatives)
  expect_printed(format_metrics(swaps, terms = "credit"), "lent (goods)")
  unknown <- score_bands(tally_unlabelled(loans, champion, amounts = c(lent = amount)), bins = 1)
  expect_identical(c(unknown$lent_positives, unknown$lent_negatives), c(NA_real_, NA_real_))
})

test_that("too many bands are refused before any work", {
  x <- tally_scores(truth = rep(0:1, 4e4), score = 1:8e4, by = list(g = rep(1:4e4, each = 2)))
  expect_error(score_bands(x, breaks = 1:3000), "3,001 bands", class = "hitmiss_error_limit")
})

test_that("the pass rate mirrors the flag rate, and the rest is named in each language", {
  rows <- transform(lending_scores[1:600, ], g = c("rest", "b", "c"))
  x <- at_threshold(tally_unlabelled(rows, champion, by = g, weights = amount), 0.3)
  passed <- assess(x, pass_rate)
  flagged <- assess(x, flag_rate)
  expect_close(c(passed$estimate, passed$conf.low), 1 - c(flagged$estimate, flagged$conf.high))
  expect_true(all(is.na(assess(at_top(tally_unlabelled(rows, champion), 60), pass_rate)$conf.low)))
  named <- \(...) format_metrics(assess_difference(x, pass_rate, between = g, ...), lang = "zh-TW")
  expect_identical(unique(named(.against = "rest")$reference), "其餘各組")
  expect_identical(unique(named(reference = "rest")$reference), "rest")
})
