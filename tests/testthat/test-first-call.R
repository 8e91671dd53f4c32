as_plain <- function(x) structure(x, class = "hitmiss_tally")

patients <- transform(
  diabetes_scores,
  ill = as.integer(diabetes == "Yes"), guess = ifelse(logistic >= 0.5, "Yes", "No"),
  site = c("north", "south"), weight = 1:4, person = rep(1:83, 4),
  .pred_No = 1 - logistic, .pred_Yes = logistic
)

flowers <- local({
  centres <- c(tapply(iris$Sepal.Length, iris$Species, mean))
  nearness <- exp(-outer(iris$Sepal.Length, centres, "-")^2)
  data.frame(
    kind = iris$Species, named = colnames(nearness)[max.col(nearness, "first")],
    nearness / rowSums(nearness)
  )
})

test_that("hitmiss() makes the very tally that the tally_*() function would", {
  expect_tally <- \(x, tally) expect_identical(as_plain(x), tally)
  with(patients, {
    scores <- tally_scores(NULL, diabetes, logistic, positive = "Yes")
    expect_tally(hitmiss(diabetes, logistic, positive = "Yes"), scores)
    expect_tally(hitmiss(logistic, truth = diabetes, positive = "Yes"), scores)
    expect_tally(hitmiss(diabetes, cbind(Yes = logistic, No = .pred_No), positive = "Yes"), scores)
    expect_tally(hitmiss(scores, threshold = 0.3), at_threshold(scores, 0.3))
    expect_tally(hitmiss(diabetes, guess), tally_classes(NULL, diabetes, guess))
    expect_tally(hitmiss(diabetes, guess, positive = NULL), tally_classes(NULL, diabetes, guess))
    expect_tally(
      hitmiss(diabetes, guess, positive = "No"),
      tally_labels(NULL, diabetes, guess, positive = "No")
    )
    expect_tally(hitmiss(ill, tree > 0.5), tally_labels(NULL, ill, tree > 0.5))
    expect_tally(hitmiss(ill, tree > 0.5, digits = 2), tally_labels(NULL, ill, tree > 0.5))
    expect_tally(hitmiss(ill == 1, round(tree)), tally_labels(NULL, ill == 1, round(tree)))
    expect_tally(hitmiss(ill, round(tree * 9)), tally_scores(NULL, ill, round(tree * 9)))
    expect_tally(hitmiss(ill, ordered(weight)), tally_scores(NULL, ill, ordered(weight)))
    expect_tally(hitmiss(weight, rev(weight) + 1), tally_classes(NULL, weight, rev(weight) + 1))
    expect_tally(
      hitmiss(ill, list(logistic, tree), by = site),
      tally_scores(NULL, ill, list(logistic = logistic, tree = tree), by = list(site = site))
    )
  })
  expect_tally(
    hitmiss(patients, ill, c(tree, low = -tree), by = site, weights = weight, cluster = person),
    tally_scores(patients, ill, c(tree, low = -tree), by = site, weights = weight, cluster = person)
  )
  expect_tally(hitmiss(patients, "ill", "tree"), tally_scores(patients, ill, tree))
  expect_tally(hitmiss(patients, ill, 1 - tree), tally_scores(patients, ill, 1 - tree))
  expect_tally(
    hitmiss(patients, diabetes, starts_with(".pred_"), positive = "No"),
    tally_scores(patients, diabetes, c(score = .pred_No), positive = "No")
  )
  classes <- tally_classes(flowers, kind, probs = setosa:virginica)
  expect_tally(hitmiss(flowers, kind, setosa:virginica), classes)
  expect_tally(hitmiss(flowers$kind, flowers[5:3]), classes)
  expect_tally(hitmiss(flowers, kind, as.matrix(flowers[3:5])), classes)
  expect_tally(
    hitmiss(flowers, kind, list(a = setosa:virginica, b = flowers[3:5])),
    tally_classes(flowers, kind, probs = list(a = setosa:virginica, b = flowers[3:5]))
  )
  expect_tally(
    hitmiss(flowers, kind, predicted = named, scores = setosa:virginica),
    tally_classes(flowers, kind, named, scores = setosa:virginica)
  )
  counts <- table(flowers$kind, flowers$named)
  expect_tally(hitmiss(counts, truth = "columns"), tally_matrix(counts, truth = "columns"))
  counts <- table(patients$ill, round(patients$tree))
  expect_tally(hitmiss(counts, truth = "rows"), tally_matrix(counts, truth = "rows", positive = 1))
})

test_that("hitmiss() takes follow-up, surveys and databases", {
  timed <- transform(patients, time = person)
  expect_identical(
    as_plain(hitmiss(timed, survival::Surv(time, ill), tree, horizon = 40)),
    tally_scores(timed, survival::Surv(time, ill), tree, horizon = 40)
  )
  design <- survey::svydesign(~person, weights = ~weight, data = patients)
  expect_identical(as_plain(hitmiss(design, ill, tree)), tally_scores(design, ill, tree))

  connection <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  skip_if_not_installed("dbplyr")
  remote <- dplyr::copy_to(connection, patients)
  expect_same <- function(...) {
    expect_equal(assess(hitmiss(remote, ...)), assess(hitmiss(patients, ...)))
  }
  expect_same(ill, tree, by = site)
  expect_same(diabetes, guess)
  expect_same(ill, tree > 0.5)
  expect_same(diabetes, starts_with(".pred_"), positive = "Yes")
})

test_that("the user's expressions run once", {
  runs <- 0
  counted <- function(x) {
    runs <<- runs + 1
    x
  }
  hitmiss(counted(patients$ill), counted(patients$tree))
  hitmiss(counted(patients), counted(ill), c(a = counted(tree), logistic))
  confusion_matrix(counted(patients$diabetes), counted(patients$guess))
  worst_cases(counted(patients$ill), counted(patients$tree))
  expect_equal(runs, 9)
})

test_that("it prints and knits as its summary, and stays a tally", {
  x <- hitmiss(patients, ill, logistic, by = site)
  printed <- \(x, ...) capture.output(print(x, ...))
  expect_identical(printed(x, lang = "zh-TW"), printed(summary(x, lang = "zh-TW")))
  expect_identical(printed(at_threshold(x, 0.2)), printed(summary(at_threshold(x, 0.2))))
  knitted <- function(shown) knitr::knit(text = "```{r}\nshown\n```", quiet = TRUE)
  expect_identical(knitted(x), knitted(summary(x)))
  expect_identical(printed(average_over(x, site)), printed(average_over(as_plain(x), site)))
  halves <- lapply(split(patients, patients$site), \(half) hitmiss(half$ill, half$logistic))
  expect_equal(assess(do.call(c, halves))$estimate, assess(tally_pool(x))$estimate)
})

test_that("confusion_matrix() and metric_value() of vectors match table()", {
  counts <- table(flowers$kind, flowers$named)
  expect_equal(as.vector(as.table(confusion_matrix(flowers$kind, flowers$named))), c(counts))
  f1 <- 2 * diag(counts) / (rowSums(counts) + colSums(counts))
  value <- \(...) metric_value(flowers$kind, flowers$named, ...)
  expect_equal(value("accuracy"), sum(diag(counts)) / 150)
  expect_equal(value("f1", average = "macro"), mean(f1))
  expect_error(value("f1", average = "none"), "must be one of")
  own <- as.matrix(flowers[3:5])[cbind(1:150, flowers$kind)]
  expect_equal(metric_value(flowers$kind, flowers[3:5], "log_loss"), mean(-log(own)))

  flag <- as.integer(patients$tree >= 0.5)
  recalls <- diag(prop.table(table(patients$ill, flag), 1))
  expect_equal(metric_value(patients$ill, flag, "recall"), recalls[[2]])
  expect_equal(metric_value(patients$ill, flag, "recall", average = "macro"), mean(recalls))
  expect_equal(metric_value(patients$ill, flag, "auc", na_rm = TRUE), mean(recalls))
  expect_equal(
    confusion_matrix(patients$ill, patients$tree, threshold = 0.5)$n,
    confusion_matrix(patients$ill, flag)$n
  )
})

test_that("plot() draws what autoplot() draws, and refuses the rest", {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  x <- hitmiss(patients, ill, c(logistic, tree), threshold = 0.5)
  drawn <- expect_invisible(plot(assess(x, auc), main = "Title"))
  expect_gt(length(grDevices::recordPlot()[[1]]), 0)
  expect_identical(drawn$data, autoplot(assess(x, auc))$data)
  expect_identical(drawn$labels$title, "Title")

  methods <- getNamespaceInfo("hitmiss", "S3methods")
  classes_of <- \(generic) sub("hitmiss_", "", methods[methods[, 1] == generic, 2])
  curves <- sub("curve_", "", grep("^curve_", getNamespaceExports("hitmiss"), value = TRUE))
  # These inherit from a curve or an assessment.
  heirs <- c(curves, "drift", "size", "ranks")
  expect_equal(setdiff(classes_of("autoplot"), c(classes_of("plot"), heirs)), character())
  expect_error(plot(threshold_cost(fp = 1, fn = 2)), "has no plot")
})

test_that("a glm gives its own outcome, its probabilities and the class that it models", {
  rows <- transform(patients, diabetes = factor(diabetes, c("Yes", "No")))
  fit <- glm(diabetes ~ tree, binomial, rows)
  chance <- unname(predict(fit, patients, type = "response"))
  expect_identical(
    as_plain(hitmiss(fit, patients, by = site)),
    tally_scores(patients, diabetes, c(score = chance), positive = "No", by = site)
  )
  expect_equal(
    assess(hitmiss(fit, patients, positive = "Yes"), brier)$estimate,
    mean((1 - chance - patients$ill)^2)
  )
  other <- glm(diabetes ~ logistic, binomial, rows)
  expect_identical(hitmiss(list(fit, other), patients)$classifiers, c("fit", "other"))

  limit <- 2
  computed <- glm(weight > limit ~ tree, binomial, patients)
  expect_equal(assess(hitmiss(computed, patients), prevalence)$estimate, 0.5)
  grouped <- glm(cbind(ncases, ncontrols) ~ agegp, binomial, esoph)
  expect_equal(
    assess(hitmiss(grouped, esoph), positives, oe_ratio)$estimate, c(sum(esoph$ncases), 1),
    tolerance = 1e-6
  )
  expect_error(worst_cases(grouped, esoph), "these are counts")
})

test_that("a model never borrows an outcome, drops a row, or passes for a classifier", {
  fit <- glm(ill ~ tree, binomial, patients)
  ill <- patients$ill
  expect_error(hitmiss(fit, patients["tree"]), "not a column of the new rows")
  expect_error(hitmiss(glm(patients$ill ~ patients$tree, binomial), patients), "not a column")
  gappy <- transform(patients, tree = replace(tree, 1:3, NA))
  expect_error(hitmiss(fit, gappy), "3 missing")
  expect_equal(hitmiss(fit, gappy, na_rm = TRUE)$dropped, 3)
  expect_error(hitmiss(glm(ill ~ tree, data = patients), patients), "predicts a number")
  expect_error(hitmiss(glm(Species ~ Sepal.Width, binomial, iris), iris), "has 3 classes")
  expect_error(hitmiss(fit, patients["ill"]), "could not predict")
})

modelled <- transform(patients, diabetes = factor(diabetes))

expect_like_glm <- function(fit, ...) {
  expect_error(hitmiss(fit, modelled, ...), "`positive` must say")
  plain <- hitmiss(glm(diabetes ~ tree, binomial, modelled), modelled)
  expect_equal(
    assess(hitmiss(fit, modelled, positive = "Yes", ...), "auc", "brier"),
    assess(plain, "auc", "brier")
  )
}

test_that("a model that reads its training columns is refused, however many the new rows", {
  old <- patients[1:166, ]
  new <- patients[167:332, ]
  refused <- \(fit, rows = new) expect_refused(hitmiss(fit, rows), "not come from the new rows")
  refused(glm(ill ~ old$tree, binomial, old))
  refused(glm(ill ~ old$tree + logistic, binomial, old))
  shifted <- rlang::inject(glm(ill ~ tree, binomial, old, offset = !!old$logistic))
  refused(shifted)
  refused(shifted, patients)
  fit <- glm(ill ~ tree + relevel(factor(site), "south"), binomial, old, offset = logistic)
  expect_equal(estimate_of(hitmiss(fit, new), auc), metric_value(new$ill, predict(fit, new)))
})

test_that("caret's models go in", {
  # Loading caret asks the system for its time zone, which warns in a container.
  withr::local_envvar(TZ = "UTC")
  once <- caret::trainControl("none")
  suppressPackageStartupMessages(
    fit <- caret::train(diabetes ~ tree, modelled, method = "glm", trControl = once)
  )
  expect_like_glm(fit)
  gappy <- transform(modelled, tree = replace(tree, 1:3, NA))
  expect_equal(hitmiss(fit, gappy, positive = "Yes", na_rm = TRUE)$dropped, 3)
  fit <- caret::train(modelled["tree"], modelled$diabetes, method = "glm", trControl = once)
  expect_error(hitmiss(fit, modelled), "Give it as `truth`")
  expect_like_glm(fit, truth = diabetes)

  fit <- caret::train(Species ~ Sepal.Width, iris, method = "lda", trControl = once)
  expect_identical(
    assess(hitmiss(fit, iris), log_loss)$estimate,
    metric_value(iris$Species, predict(fit, iris, type = "prob"), "log_loss")
  )
  fit <- caret::train(Species ~ ., iris, method = "svmLinear", trControl = once)
  is_right <- predict(fit, iris) == iris$Species
  expect_equal(assess(hitmiss(fit, iris), accuracy)$estimate, mean(is_right))
})

test_that("parsnip's fits and workflows go in", {
  skip_if_not_installed("workflows")
  spec <- parsnip::logistic_reg()
  expect_like_glm(parsnip::fit(spec, diabetes ~ tree, modelled))
  expect_like_glm(parsnip::fit_xy(spec, modelled["tree"], modelled$diabetes), truth = diabetes)
  flow <- workflows::workflow(diabetes ~ tree, spec)
  expect_like_glm(parsnip::fit(flow, modelled))
  expect_error(hitmiss(flow, modelled), class = "hitmiss_error")

  computed <- workflows::workflow(factor(ill, labels = c("No", "Yes")) ~ tree, spec)
  expect_like_glm(parsnip::fit(computed, modelled))

  spec <- parsnip::decision_tree("classification")
  fit <- parsnip::fit(workflows::workflow(Species ~ ., spec), iris)
  expect_equal(
    assess(hitmiss(fit, iris), accuracy)$estimate,
    mean(predict(fit, iris)$.pred_class == iris$Species)
  )
  expect_error(hitmiss(parsnip::fit(parsnip::linear_reg(), mpg ~ wt, mtcars), mtcars), "a number")
})

test_that("worst_cases() gives the user's rows, by their log loss", {
  loss_of <- \(chance) -dbinom(patients$ill, 1, chance, log = TRUE)
  loss <- (loss_of(patients$logistic) + loss_of(patients$tree)) / 2
  worst <- worst_cases(patients, diabetes, c(logistic, tree), positive = "Yes")
  expect_identical(worst$.row, order(-loss)[1:10])
  expect_equal(worst$.loss, loss[worst$.row])
  expect_equal(worst[-(1:2)], patients[worst$.row, ], ignore_attr = TRUE)

  worst <- worst_cases(patients$ill, patients$tree, n = Inf)
  expect_named(worst, c(".row", ".loss", "truth", "score"))
  expect_identical(worst$.row, order(-round(loss_of(patients$tree), 12)))
  expect_identical(worst_cases(patients$tree, truth = patients$ill, n = Inf), worst)

  worst <- worst_cases(flowers, kind, setosa:virginica, n = Inf)
  expect_equal(mean(worst$.loss), metric_value(flowers$kind, flowers[3:5], "log_loss"))
  fit <- glm(am ~ wt, binomial, mtcars)
  worst <- worst_cases(fit, mtcars, n = 3)
  expect_equal(worst$.loss, unname(sort(residuals(fit)^2 / 2, TRUE)[1:3]))
  expect_equal(rownames(worst), names(sort(-abs(residuals(fit))))[1:3])
  expect_equal(worst$score, unname(fitted(fit)[worst$.row]))
})

test_that("other scores lose by the pairs that they get wrong, within groups", {
  rows <- transform(patients, points = round(-10 * tree), weight = weight - 1)
  rows$points[[2]] <- NA
  worst <- worst_cases(
    rows, ill, points, direction = "lower", by = site, weights = weight, na_rm = TRUE, n = Inf
  )
  kept <- which(rows$weight > 0 & !is.na(rows$points))
  expect_setequal(worst$.row, kept)
  expect_equal(worst$.loss, vapply(worst$.row, function(row) {
    others <- subset(rows[kept, ], site == rows$site[[row]] & ill != rows$ill[[row]])
    gap <- (rows$points[[row]] - others$points) * (2 * rows$ill[[row]] - 1)
    weighted.mean((gap > 0) + (gap == 0) / 2, others$weight)
  }, 0))
  worst <- worst_cases(patients, ill, tree, by = site, n = 2)
  expect_equal(worst$site, rep(c("north", "south"), each = 2))

  votes <- rbind(c(a = 5, b = 1, c = 1), c(5, 1, 1), c(1, 5, 3))
  expect_equal(worst_cases(c("a", "b", "c"), scores = votes)$.loss, c(0.75, 0.5, 0))
})

test_that("labels lose 1, and the cases that all classifiers miss come first", {
  rows <- data.frame(y = c("a", "b", "c", "a"), p = c("a", "a", "?", "b"), q = c("a", "b"))
  worst <- worst_cases(rows, y, c(p, q))
  expect_equal(as.list(worst[1:2]), list(.row = c(3L, 4L, 2L, 1L), .loss = c(1, 1, 0.5, 0)))
  long <- data.frame(y = rows$y, guess = c(rows$p, rows$q), model = rep(1:2, each = 4), .row = 1:4)
  worst <- worst_cases(long, y, guess, classifier = model, id = .row, n = 3)
  expect_equal(worst$.row.1, c(3, 3, 4, 4, 2, 2))
  expect_equal(worst$.loss, c(1, 1, 1, 1, 0.5, 0.5))
  expect_error(worst_cases(rows, y, p, n = 0), "whole number")
  expect_error(worst_cases(table(rows$y, rows$q), truth = "rows"), "these are counts")
})

test_that("worst_cases() offers no way out that it would refuse", {
  error <- expect_error(worst_cases(c(NA, 0, 1), 1:3 / 4), "na_rm", class = "hitmiss_error_data")
  expect_no_match(conditionMessage(error), "labelled_within|horizon")
})
