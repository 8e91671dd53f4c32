skip_if_not_installed("survival")

surv <- survival::Surv
lung <- transform(survival::lung, risk = stats::plogis((age - 60) / 20))

risk_of <- function(x) assess(x, prevalence, ci = NULL)$estimate

km_risk <- function(time, event, horizon) {
  1 - summary(survival::survfit(surv(time, event) ~ 1), times = horizon)$surv
}

test_that("`positive` must agree with the status as it was written", {
  died <- km_risk(lung$time, lung$status == 2, 365)
  yearly <- function(truth, ...) {
    tally_scores(lung, {{ truth }}, age, horizon = 365, censoring = "marginal", ...)
  }
  expect_refused(yearly(survival::Surv(time, status), positive = 1), "status of 2 as")
  expect_refused(yearly(surv(event = status, time = time), positive = 1), "status of 2 as")
  expect_refused(yearly(surv(time, status - 1), positive = 0), "status of 1 as")
  made <- surv(lung$time, lung$status)
  expect_refused(yearly(made, positive = 1), "cannot be checked")
  agreeing <- list(
    yearly(made), yearly(surv(time, status), positive = 2),
    yearly(surv(time, status - 1), positive = 1), yearly(surv(time, status == 2), positive = TRUE)
  )
  expect_close(vapply(agreeing, risk_of, 0), rep(died, 4))
  expect_printed(agreeing[[2]], "before the horizon (status \"1\")")
})

test_that("a status of 0, 1 and 2 needs a factor, whatever `na_rm` says", {
  rows <- gammopathy_rows()
  for (na_rm in c(FALSE, TRUE)) {
    expect_refused(
      tally_scores(rows, surv(time, status), risk, horizon = 120, na_rm = na_rm), "factor(status"
    )
  }
  made <- suppressWarnings(surv(rows$time, rows$status))
  expect_refused(tally_scores(rows, made, risk, horizon = 120), "factor(status)")
})

ended_rows <- function() {
  rows <- gammopathy_rows()
  rows$ended <- c("lost", "relapse", "death")[rows$status + 1]
  transform(rows, arm = rep_len(1:2, nrow(rows)), copies = rep_len(1:3, nrow(rows)))
}

test_that("the level of censoring and the competing causes are named, with their counts", {
  rows <- ended_rows()
  tally <- function(...) {
    tally_scores(rows, surv(time, factor(ended)), risk, horizon = 120, by = arm, ...)
  }
  x <- tally(positive = "relapse", counts = copies)
  lost <- with(rows, tapply(copies * (ended == "lost" & time <= 120), arm, sum))
  expect_printed(x, "before the horizon (status \"death\")")
  expect_printed(summary(tally_pool(x)), paste("Competing:", sum(lost), "(status \"lost\")"))
  expect_printed(subset(x, arm == 2), paste("Competing:", lost[[2]], "(status \"lost\")"))
  expect_printed(x, "狀態為「death」", lang = "zh-TW")
  expect_refused(tally(positive = "death"), "That is \"death\"")
  rows$ended[[1]] <- "Death"
  expect_refused(tally(positive = "relapse"), "letter case")
  rows$ended[[1]] <- " "
  rows$ended <- factor(rows$ended, c("lost", "relapse", "death", " "))
  expect_refused(tally(positive = "relapse"), "1 missing")
})

test_that("times that differ in their last bits are tied, as in survfit()", {
  withr::local_seed(1)
  entry <- round(stats::runif(400, 40, 80), 1)
  exact <- sample(30, 400, replace = TRUE) / 10
  rows <- data.frame(time = entry + exact - entry, died = stats::rbinom(400, 1, 0.5), s = entry)
  expect_gt(length(unique(rows$time)), 30)
  at <- function(horizon) {
    risk_of(tally_scores(rows, surv(time, died), s, horizon = horizon, censoring = "marginal"))
  }
  expect_close(at(2.05), km_risk(rows$time, rows$died, 2.05))
  expect_close(at(2.1), km_risk(exact, rows$died, 2.1))
})

# Site c stops at day 900.
short_rows <- function() {
  rows <- transform(breast_rows(), site = rep_len(c("a", "b", "c"), 686))
  rows[rows$site == "c" & rows$time > 900, c("time", "status")] <- list(900, 0)
  rows
}

by_site <- function(rows = short_rows(), ...) {
  truth <- surv(rows$time, rows$status)
  tally_scores(rows, truth, c("risk", "rival"), horizon = 1500, by = "site", ...)
}

test_that("a group that was not followed to the horizon is NA, and the others are as without it", {
  x <- by_site()
  rest <- by_site(subset(short_rows(), site != "c"))
  verbs <- list(
    estimate = \(x) assess(at_threshold(x), tp, prevalence, f1, auc, brier, oe_ratio, ici),
    estimate = \(x) assess_difference(at_threshold(x), recall, auc),
    threshold = \(x) threshold_best(x, minimize = 5 * fn + fp, subject_to = flag_rate < 0.9),
    slope = calibration_map, probability = \(x) calibration_map(x, "isotonic"),
    estimate = \(x) summary(x)$metrics,
    tpr = curve_roc, precision = curve_pr, lift = curve_gain, expected_cost = curve_cost,
    observed = curve_calibration, tp = \(x) curve_metrics(x, tp), net_benefit = curve_benefit,
    positives = score_bands, positives = \(x) swap_set(at_threshold(x))
  )
  for (at in seq_along(verbs)) {
    result <- verbs[[at]](x)
    expect_match(result$note[result$site == "c"], "followed to the horizon")
    values <- split(result[[names(verbs)[[at]]]], result$site == "c")
    expect_identical(unique(values[["TRUE"]]), NA_real_)
    expect_equal(values[["FALSE"]], verbs[[at]](rest)[[names(verbs)[[at]]]])
  }
  expect_printed(x, "the risk is unknown")
})

test_that("what needs no outcome is kept in such a group", {
  x <- by_site()
  plain <- tally_unlabelled(short_rows(), c(risk, rival), by = site)
  for (change in c(identity, tally_pool)) {
    read <- \(x) assess(at_threshold(change(x)), n, n_flagged, flag_rate, mean_score)
    columns <- c("estimate", "conf.low", "conf.high")
    expect_equal(read(x)[columns], read(plain)[columns], tolerance = 0.01)
    expect_close(read(x)$estimate, read(plain)$estimate)
  }
  drift <- \(x) assess_drift(x, between = site)$p.value
  expect_equal(drift(x), drift(plain), tolerance = 0.05)
})

test_that("no pool that holds such a group has a risk", {
  rows <- short_rows()
  for (x in list(by_site(), by_site(paired = FALSE), at_top(by_site(), 10))) {
    expect_identical(risk_of(tally_pool(x)), c(NA_real_, NA_real_))
  }
  x <- by_site()
  against <- assess_difference(x, auc, between = site, .against = "rest")
  expect_match(against$note, "followed to the horizon")
  expect_match(average_over(assess(x, auc), site)$note, "followed to the horizon")
  each <- vapply(split(rows, rows$site)[1:2], \(own) risk_of(by_site(own))[[1]], 0)
  expect_close(risk_of(tally_pool(subset(x, site != "c"))), rep(mean(each), 2))
})

test_that("a last event does not make a short group's risk 100%, unless none was censored", {
  rows <- data.frame(
    time = c(1, 2, 3, 1, 2, 3, 1, 9), status = c(0, 0, 1, 1, 1, 1, 1, 0), s = 1:8,
    site = rep(1:3, c(3, 3, 2))
  )
  x <- tally_scores(rows, surv(time, status), s, horizon = 5, by = site)
  expect_identical(risk_of(x), c(NA, 1, 0.5))
})

test_that("a report accounts for every status", {
  skip_if_not_installed("ggplot2")
  rows <- ended_rows()
  report <- function(...) {
    report_validation(rows, "ended", "risk", positive = "relapse", risks = FALSE, ...)
  }
  timed <- \(...) report(time = "time", horizon = 120, censored = "lost", ...)
  expect_refused(timed(), "\"death\" is none")
  expect_refused(timed(competing = c("death", "lost")), "only one of")
  expect_refused(report(censored = "lost"), "no `time`")
  cases <- cells_of(timed(competing = "death")$cases)
  count <- \(ended) sum(rows$ended == ended & rows$time <= 120)
  expect_starts(
    cases[c("With the outcome by time 120", "With the competing event “death” by time 120")],
    paste0(c(count("relapse"), count("death")), " (")
  )
  rows$ended[1:9] <- toupper(rows$ended[1:9])
  expect_refused(timed(competing = "death"), "letter case")
})

test_that("a report asks what scores are if the outcomes contradict them as risks", {
  skip_if_not_installed("ggplot2")
  withr::local_seed(1)
  rows <- data.frame(y = stats::rbinom(300, 1, 0.35))
  rows$level <- pmin(stats::rlnorm(300, rows$y - 2.5, 0.7), 0.95)
  report <- \(...) report_validation(rows, "y", "level", ...)
  expect_refused(report(), "risks = TRUE", "risks = FALSE")
  marker <- report(risks = FALSE)
  expect_length(marker$benefit, 0)
  expect_match(marker$calibration[[2]]$text, "not probabilities")
  table <- Find(\(block) block$type == "table", report(risks = TRUE)$calibration)
  ratio <- sprintf("^%.2f ", sum(rows$y) / sum(rows$level))
  expect_match(unlist(table$columns), ratio, all = FALSE)
  expect_refused(report(direction = "lower"), "direction = \"higher\"")
  rows$level <- 100 * rows$level
  expect_refused(report(risks = TRUE), "needs probabilities")
})

test_that("a status of two words needs its event named, since the first may be the event", {
  rows <- transform(survival::lung, end = factor(c("lost", "dead")[status]), old = 1 + (age > 65))
  tally <- \(...) tally_scores(rows, survival::Surv(time, end), age, horizon = 365, ...)
  expect_refused(tally(), "That is \"dead\"")
  expect_refused(tally(positive = "dead"), "give `factor()` the `levels`")
  expect_refused(
    tally_labels(rows, survival::Surv(time, status), old, horizon = 365), "predicted = guess =="
  )
})
