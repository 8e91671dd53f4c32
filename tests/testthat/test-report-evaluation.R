evaluate_diabetes <- function(scores = "logistic", ..., data = diabetes_scores, threshold = 0.5) {
  report_evaluation(data, "diabetes", scores, threshold, positive = "Yes", ...)
}

test_that("an evaluation has the sections that its rows call for", {
  filled <- \(report) names(Filter(length, report))
  always <- c("summary", "ranking", "thresholds")
  rows <- transform(diabetes_scores, points = 100 * logistic, by = c("a", "b"))
  points <- evaluate_diabetes("points", data = rows, threshold = 50, appendix = FALSE)
  expect_identical(filled(points), always)
  expect_identical(filled(evaluate_diabetes(risks = FALSE)), c(always, "methods"))
  report <- evaluate_diabetes(c("logistic", "tree"), by = "by", data = rows)
  expect_identical(filled(report), c(always, "calibration", "differences", "subgroups", "methods"))
  expect_words(report$methods, "Appendix: methods")
  ill <- rows[rows$by == "b" & rows$diabetes == "Yes", ]
  expect_starts(table_of(report$subgroups)$Recall[[4]], percent_of(mean(ill$tree >= 0.5)))
})

test_that("an evaluation stops at a reversed score, or with no threshold", {
  expect_error(evaluate_diabetes(direction = "lower"), "wrong way", class = "hitmiss_error_data")
  expect_error(report_evaluation(diabetes_scores, "diabetes", "tree"), "`threshold` is missing")
})

test_that("a language gets the font that its folder names, or none", {
  family <- function(font) {
    facts <- startsWith(names(phrases("en", "general")), "language.font.")
    third <- replace(phrases("en", "general"), facts, font)
    rlang::local_bindings("xx general" = third, .env = phrase_cache)
    plot <- autoplot(curve_roc(report_tally()), lang = "en") + ggplot2::theme_bw()
    withr::local_pdf(NULL)
    suppressMessages(ggplot2::ggplot_build(plot + font_keeper("xx")))$plot$theme$text$family
  }
  expect_identical(family(""), "")
  expect_identical(family("Palatino"), "Palatino")
})
