# Calls that someone who knows another tool would guess. Each works, or its error shows a call that
# does, in the user's own names.

guesser <- local({
  patients <- diabetes_scores
  names(patients)[match(c("diabetes", "logistic", "tree"), names(patients))] <-
    c("outcome", "risk", "rival")
  patients$outcome <- factor(patients$outcome)
  patients$guess <- factor(ifelse(patients$risk >= 0.5, "Yes", "No"))
  patients$ill <- as.integer(patients$outcome == "Yes")
  patients$clinic <- rep(c("north", "south"), length.out = nrow(patients))
  patients[c(".pred_No", ".pred_Yes")] <- list(1 - patients$risk, patients$risk)
  kind <- iris$Species
  nearness <- exp(-outer(iris$Petal.Length, c(tapply(iris$Petal.Length, kind, mean)), "-")^2)
  list2env(parent = environment(), c(patients, list(
    patients = patients, kind = kind, chances = nearness / rowSums(nearness),
    named = levels(kind)[max.col(nearness, "first")],
    crossed = table(outcome = patients$outcome, guess = patients$guess),
    model = glm(outcome ~ rival, binomial, patients)
  )))
})

# The calls in an error's hints that use the user's variables.
hinted_calls <- function(error) {
  text <- gsub("\\s+", " ", conditionMessage(error))
  spans <- gsub("`", "", regmatches(text, gregexpr("`[^`]+`", text))[[1]])
  calls <- lapply(spans, \(span) tryCatch(str2lang(span), error = \(error) NULL))
  Filter(function(call) {
    rlang::is_call(call, getNamespaceExports("hitmiss")) && any(all.vars(call) %in% ls(guesser))
  }, calls)
}

# `hint` is the call that the error must show, or NULL for a guess that works.
expect_guess <- function(guess, hint = NULL) {
  guess <- substitute(guess)
  hint <- substitute(hint)
  if (!is.null(hint)) {
    error <- expect_error(eval(guess, guesser), class = "hitmiss_error", label = deparse1(guess))
    expect_identical(hinted_calls(error)[1], list(hint), label = deparse1(guess))
  }
  result <- eval(hint %||% guess, guesser)
  expect_true(is.numeric(result) || inherits(result, c("hitmiss_tally", "data.frame", "ggplot")))
}

test_that("guesses from caret lead somewhere", {
  expect_guess(confusion_matrix(outcome, guess))
  expect_guess(confusion_matrix(outcome, guess, positive = "Yes"))
  expect_guess(
    confusion_matrix(data = guess, reference = outcome),
    confusion_matrix(data = guess, truth = outcome)
  )
  expect_guess(hitmiss(pred = guess, obs = outcome), hitmiss(score = guess, truth = outcome))
  expect_guess(confusion_matrix(crossed), confusion_matrix(crossed, truth = "rows"))
  expect_guess(assess(crossed), hitmiss(crossed, truth = "rows", positive = "Yes") |> assess())
  expect_guess(tally_counts(crossed), hitmiss(crossed, truth = "rows", positive = "Yes"))
  expect_guess(
    confusion_matrix(outcome, risk > 0.5), confusion_matrix(outcome == "Yes", risk > 0.5)
  )
  expect_guess(hitmiss(model, newdata = patients))
  expect_guess(hitmiss(model), hitmiss(model, newdata = patients))
  expect_guess(assess(model, patients, auc), hitmiss(model, patients) |> assess(auc))
  expect_guess(hitmiss(kind, named, positive = "setosa"), hitmiss(kind, named))
})

test_that("guesses from pROC lead somewhere", {
  withr::local_pdf(NULL)
  expect_guess(hitmiss(outcome, risk), hitmiss(outcome, risk, positive = "Yes"))
  expect_guess(curve_roc(outcome, risk), hitmiss(outcome, risk, positive = "Yes") |> curve_roc())
  expect_guess(curve_gain(risk, ill), hitmiss(ill, risk) |> curve_gain())
  expect_guess(plot(curve_roc(hitmiss(ill, risk)), main = "ROC"))
  expect_guess(hitmiss(ill ~ risk, data = patients), hitmiss(patients, ill, risk))
  expect_guess(
    curve_roc(outcome ~ risk + rival, patients),
    hitmiss(patients, outcome, list(risk, rival), positive = "Yes") |> curve_roc()
  )
  expect_guess(hitmiss(response = ill, predictor = risk), hitmiss(truth = ill, score = risk))
  expect_guess(hitmiss(ill, risk, na.rm = TRUE), hitmiss(ill, risk, na_rm = TRUE))
  expect_guess(
    threshold_best(ill, risk, maximize = youden),
    hitmiss(ill, risk) |> threshold_best(maximize = youden)
  )
  expect_guess(
    assess_difference(ill, list(risk, rival), auc),
    hitmiss(ill, list(risk, rival)) |> assess_difference(auc)
  )
  expect_guess(hitmiss(ill, risk, rival), hitmiss(ill, list(risk, rival)))
  expect_guess(hitmiss(ill, c(risk, rival)), hitmiss(ill, list(risk, rival)))
  expect_guess(hitmiss(risk, ill), hitmiss(ill, risk))
  expect_guess(hitmiss(risk, outcome), hitmiss(outcome, risk, positive = "Yes"))
})

test_that("guesses from yardstick lead somewhere", {
  expect_guess(confusion_matrix(patients, outcome, guess))
  expect_guess(
    hitmiss(patients, truth = outcome, estimate = guess),
    hitmiss(patients, truth = outcome, score = guess)
  )
  expect_guess(hitmiss(patients, outcome, starts_with(".pred_"), positive = "Yes"))
  expect_guess(
    assess(patients, outcome, risk, auc),
    hitmiss(patients, outcome, risk, positive = "Yes") |> assess(auc)
  )
  expect_guess(
    curve_pr(patients, truth = ill, risk), hitmiss(patients, truth = ill, risk) |> curve_pr()
  )
  expect_guess(
    hitmiss(patients, outcome, .pred_No, .pred_Yes),
    hitmiss(patients, outcome, c(.pred_No, .pred_Yes))
  )
  expect_guess(tally_scores(patients, ill, list(risk, rival)))
  expect_guess(hitmiss(ill, risk, by = clinic))
  expect_guess(hitmiss(model, new_data = patients), hitmiss(model, newdata = patients))
  expect_guess(hitmiss(ill, risk, data = patients))
})

test_that("guesses from scikit-learn lead somewhere", {
  expect_guess(confusion_matrix(kind, named))
  expect_guess(hitmiss(kind, chances))
  expect_guess(hitmiss(y_true = kind, y_pred = named), hitmiss(truth = kind, score = named))
  expect_guess(metric_value(kind, named, "accuracy"))
  expect_guess(metric_value(kind, named), metric_value(kind, named, metric = "accuracy"))
  expect_guess(metric_value(kind, named, "f1"), metric_value(kind, named, "f1", average = "macro"))
  expect_guess(metric_value(kind, chances, "log_loss"))
  expect_guess(metric_value(ill, risk > 0.5, "f1"))
  expect_guess(
    metric_value(outcome, guess, "f1", pos_label = "Yes"),
    metric_value(outcome, guess, "f1", positive = "Yes")
  )
  expect_guess(
    metric_value(outcome, guess, "f1"), metric_value(outcome, guess, "f1", positive = "Yes")
  )
  expect_guess(metric_value(ill, risk, "f1"), metric_value(ill, risk, "f1", threshold = 0.5))
  expect_guess(confusion_matrix(ill, risk), confusion_matrix(ill, risk, threshold = 0.5))
  expect_guess(hitmiss(kind, chances[, 3]), hitmiss(kind == "virginica", chances[, 3]))
})

test_that("guesses from the README lead somewhere", {
  expect_guess(hitmiss(outcome, risk, "Yes"), hitmiss(outcome, risk, positive = "Yes"))
  expect_guess(worst_cases(ill, risk, 3), worst_cases(ill, risk, n = 3))
  expect_guess(hitmiss(kind, chances, positive = "setosa"), hitmiss(kind, chances))
  expect_guess(metric_value(model, patients, "auc"), hitmiss(model, patients) |> assess("auc"))
  expect_guess(as.data.frame(hitmiss(ill, risk)))
  expect_guess(hitmiss(ill, risk, 0.3), hitmiss(ill, risk, threshold = 0.3))
  expect_guess(tally_scores(ill, risk), hitmiss(ill, risk))
  expect_guess(
    assess(hitmiss(ill, risk), f1), hitmiss(ill, risk) |> at_threshold(0.5) |> assess(f1)
  )
  expect_guess(worst_cases(hitmiss(ill, risk)), worst_cases(ill, risk))
  expect_guess(tally_unlabelled(patients, guess), tally_unlabelled(patients, guess == "Yes"))
})

test_that("the tables and models of other packages are sent on", {
  # Loading caret asks the system for its time zone, which warns in a container.
  withr::local_envvar(TZ = "UTC")
  guesser$theirs <- caret::confusionMatrix(guesser$guess, guesser$outcome)
  expect_guess(hitmiss(theirs), hitmiss(theirs$table, truth = "columns"))
  guesser$listed <- predict(MASS::lda(Species ~ ., iris))
  expect_guess(hitmiss(kind, listed), hitmiss(kind, listed$posterior))
  guesser$grown <- rpart::rpart(outcome ~ risk, guesser$patients)
  expect_guess(hitmiss(grown, patients), hitmiss(patients, outcome, predict(grown, patients)))
  guesser$grown <- rpart::rpart(ill ~ risk, guesser$patients)
  expect_guess(hitmiss(grown, patients), hitmiss(patients, ill, predict(grown, patients)))
})

test_that("a hint offers only what will then work", {
  expect_error(hitmiss(lm(mpg ~ wt, mtcars), mtcars), "predicts a number")
  expect_error(with(guesser, tally_classes(NULL, kind, chances)), "as `probs`")
  stream <- structure(new.env(), class = "RecordBatchReader")
  expect_error(tally_scores(stream, y, p), "to_duckdb")
  scored <- with(guesser, hitmiss(ill, list(p = risk, q = rival)))
  rule <- threshold_best(subset(scored, select = p), maximize = youden)
  expect_error(at_threshold(scored, rule), "Keep only that")
  offered <- \(x) conditionMessage(expect_error(plot(x, "roc"), "has all its views"))
  expect_no_match(offered(scored), "confusion_matrix")
  expect_no_match(offered(with(guesser, hitmiss(kind, named))), "curve_")
})

test_that("predicted classes are never read as a score of the other class", {
  truth <- c(0, 0, 0, 0, 1, 1, 1)
  said <- c(0, 0, 0, 1, 1, 1, 0)
  for (y in list(truth, truth == 1, factor(truth))) {
    for (guess in list(said, said == 1)) {
      expect_error(metric_value(y, guess, "auc", positive = 0), "holds predicted labels")
      expect_error(metric_value(y, guess, "recall", positive = 0, threshold = 0.5), "needs scores")
      expect_equal(metric_value(y, guess, "recall", positive = 0), 3 / 4)
      expect_equal(metric_value(y, guess, "auc", positive = 1), (3 / 4 + 2 / 3) / 2)
    }
  }
})

test_that("shares are refused as counts, and not sent to an argument that a table lacks", {
  error <- expect_error(tally_matrix(prop.table(guesser$crossed), truth = "rows"), "Shares do not")
  expect_no_match(conditionMessage(error), "`weights`")
})

test_that("a hint never shows the data, nor a call that the user did not write", {
  for (error in list(
    expect_error(do.call(hitmiss, list(guesser$outcome, guesser$risk))),
    expect_error(Map(hitmiss, list(guesser$outcome), list(guesser$risk))),
    expect_error((\(...) hitmiss(...))(guesser$outcome, guesser$risk))
  )) {
    expect_match(conditionMessage(error), "`positive = \"Yes\"`", fixed = TRUE)
  }
  expect_error(hitmiss(c("{a}", "{b}"), 1:2), "positive = \"{b}\")", fixed = TRUE)
})
