# What each kind of outcome and observation answers for the rest of the package.

# One case is censored before the horizon of 4, so the four that outlast it weigh 5 / 4 each.
followed_rows <- data.frame(
  time = c(1, 2, 3, 3.5, 5, 6), status = c(1, 0, 1, 1, 0, 0), p = c(0.9, 0.5, 0.8, 0.3, 0.4, 0.1)
)

marginal_tally <- function(rows, ...) {
  tally_scores(
    rows, survival::Surv(rows$time, rows$status), "p", horizon = 4, censoring = "marginal", ...
  )
}

test_that("a censored tally's effective sizes come from its squared weights", {
  skip_if_not_installed("survival")
  x <- marginal_tally(followed_rows)
  expect_equal(sum(x$tables[[1]]$positive$weight), 1 + 2 * 5 / 4)
  expect_equal(sum(x$tables[[1]]$positive$square), 1 + 2 * (5 / 4)^2)
  expect_equal(sum(x$tables[[1]]$negative$square), 2 * (5 / 4)^2)
})

test_that("censoring weights are not taken for the user's, nor censored cases for negatives", {
  skip_if_not_installed("survival")
  note_with <- function(w) {
    x <- tally_scores(followed_rows, survival::Surv(time, status), p, horizon = 4, weights = w)
    assess(at_top(x, 2), recall, ci = NULL)$note
  }
  expect_equal(note_with(rep(2, 6)), NA_character_)
  expect_match(note_with(1:6), "rows")
  x <- tally_scores(followed_rows, survival::Surv(time, status), p, horizon = 4)
  expect_equal(observation_of(x)$unknown_cases(x), 1)
})

test_that("a pool that holds a group with no one followed to the horizon has no outcome", {
  skip_if_not_installed("survival")
  rows <- rbind(transform(followed_rows, g = 1), transform(followed_rows[1:2, ], g = 2))
  x <- marginal_tally(rows, by = g)
  expect_equal(estimate_of(x, prevalence), c(3.5 / 6, NA))
  expect_equal(estimate_of(tally_pool(x), n, prevalence), c(8, NA))
})

test_that("each kind has the abilities that it should, and refuses the others by name", {
  skip_if_not_installed("survival")
  rows <- transform(followed_rows, class = c("a", "b", "c"), other = 1 - status)
  tallies <- list(
    two = tally_scores(rows, status, p), classes = tally_classes(rows, class, class),
    labels = tally_multilabel(rows, c(a = status, b = other), c(a = p, b = time)),
    censored = tally_scores(rows, survival::Surv(time, status), p, horizon = 4),
    partial = tally_scores(rows, replace(status, 1, NA), p, labelled_within = class),
    unlabelled = tally_unlabelled(rows, p),
    assumed = tally_assumed(prevalence = 0.1, recall = 0.8, specificity = 0.9)
  )
  of_many <- c("many_classes", "one_of_many", "several_labels")
  expect_equal(lapply(tallies, \(x) Filter(\(ability) !can(x, ability), names(abilities))), list(
    two = of_many, classes = c("two_classes", "several_labels"),
    labels = c("two_classes", "one_of_many"), censored = c(of_many, "adding", "restating", "rows"),
    partial = c(of_many, "every_class"),
    unlabelled = c(of_many, "truth"), assumed = c(of_many, "sampling", "adding")
  ))
  expect_refused(tally_top_class(tallies$labels), "`tally_top_class()` is for cases that are")
  expect_refused(at_prevalence(tallies$censored, 0.1), "`at_prevalence()` reweights")
})
