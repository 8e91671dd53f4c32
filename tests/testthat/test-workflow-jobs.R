# Everyday jobs, each written as a user would, and then answered again in base R.

test_that("the cheapest threshold on validation rows is costed on test rows", {
  validation <- subset(wilms_scores, study == 3)
  test <- subset(wilms_scores, study == 4)

  rule <- tally_scores(validation, relapse, logistic) |> threshold_best(minimize = 5 * fn + fp)
  found <- tally_scores(test, relapse, logistic) |> at_threshold(rule) |> assess(cost = 5 * fn + fp)

  cost <- \(cut, rows) sum(ifelse(rows$relapse, 5 * (rows$logistic < cut), rows$logistic >= cut))
  cuts <- sort(unique(validation$logistic), decreasing = TRUE)
  cheapest <- cuts[[which.min(vapply(cuts, cost, 0, validation))]]
  expect_identical(found$threshold, cheapest)
  expect_equal(found$estimate, cost(cheapest, test))
})

test_that("a budget of 800 letters has its precision, recall and lift", {
  skip_if_not_installed("kernlab")
  utils::data("ticdata", package = "kernlab", envir = environment())
  test <- ticdata[-(1:5822), ]

  fit <- glm(CARAVAN ~ as.integer(PPERSAUT) + MKOOPKLA + APLEZIER, binomial, ticdata[1:5822, ])
  found <- tally_scores(test, CARAVAN, predict(fit, test), positive = "insurance") |>
    at_top(800) |>
    assess(precision, recall, lift)

  score <- predict(fit, test)
  buys <- test$CARAVAN == "insurance"
  last <- sort(score, decreasing = TRUE)[[800]]
  hits <- sum(buys[score > last]) + (800 - sum(score > last)) * mean(buys[score == last])
  expect_equal(found$estimate, c(hits / 800, hits / sum(buys), hits / 800 / mean(buys)))
})

test_that("a diagnostic test is restated at 1% prevalence", {
  found <- tally_counts(tp = 90, fn = 10, fp = 12, tn = 228) |>
    at_prevalence(0.01) |>
    assess(ppv, npv)

  # Bayes' rule, with sensitivity 0.9 and specificity 0.95.
  expect_equal(found$estimate, c(0.009 / (0.009 + 0.0495), 0.9405 / (0.9405 + 0.001)))
})

test_that("a face lock gets the best recall with at most 1 stranger in 1,000 let in", {
  withr::local_seed(1)
  attempts <- data.frame(owner = rep(c(TRUE, FALSE), c(500, 20000)))
  attempts$match <- rnorm(20500, 4 * attempts$owner)

  rule <- tally_scores(attempts, owner, match) |>
    threshold_best(maximize = recall, subject_to = fpr <= 0.001)
  opens <- predict(rule, attempts, match)

  first_refused <- sort(attempts$match[!attempts$owner], decreasing = TRUE)[[21]]
  owners <- attempts$match[attempts$owner]
  expect_identical(rule$threshold, min(owners[owners > first_refused]))
  expect_equal(rule$value, mean(owners > first_refused))
  expect_lte(sum(opens & !attempts$owner), 20)
})
