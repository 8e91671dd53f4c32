daily_tally <- function(days = 185) {
  withr::local_seed(1)
  size <- days * 40
  rows <- data.frame(day = as.Date("2024-01-01") + seq_len(days), p = stats::runif(size))
  rows$site <- rep(c("A", "B"), each = size / 2)
  rows$y <- stats::rbinom(size, 1, rows$p)
  tally_scores(rows, "y", "p", by = c("site", "day"))
}

test_that("a result over days is one trend with a band", {
  table <- assess(tally_pool(daily_tally(), site), auc)
  plot <- autoplot(table)
  expect_equal(panel_labels(plot), "AUC")
  expect_equal(drawn(plot, "Line")[[1]]$y, table$estimate)
  expect_equal(drawn(plot, "Line")[[1]]$x, as.double(table$day))
  expect_equal(drawn(plot, "Ribbon")[[1]]$ymax, table$conf.high)
  expect_match(plot$labels$caption, "Bands: 95% confidence")
  expect_draws(plot)
  table$day[[3]] <- NA
  table$estimate[[9]] <- table$conf.low[[9]] <- NA
  expect_match(autoplot(table)$labels$caption, "having no day: 1")
  expect_draws(autoplot(table))
})

test_that("other groups are the rows of a forest plot, and `x` picks the column", {
  table <- assess(daily_tally(3), auc, brier, ci = ci_analytic(0.9))
  expect_equal(panel_labels(autoplot(table))[1:2], c("site: A\nAUC", "site: A\nBrier score"))
  forest <- autoplot(table, x = site)
  expect_equal(axis_labels(forest, "y"), c("site: B", "site: A"))
  expect_length(panel_labels(forest), 6)
  expect_equal(forest$labels$caption, "Lines: 90% confidence intervals.")
  expect_equal(autoplot(table, x = "site")$data, forest$data)
  expect_error(autoplot(table, x = estimate), "site", class = "hitmiss_error")
  sweep <- autoplot(assess(at_threshold(diabetes_tally(), 1:4 / 5), recall), x = threshold)
  expect_equal(drawn(sweep, "Line")[[1]]$x, rep(1:4 / 5, 2))
})

test_that("ratios get a log axis, and a metric with an ideal its line", {
  table <- assess(tally_pool(daily_tally(3), day), auc, oe_ratio, calibration_slope)
  plot <- autoplot(table)
  points <- drawn(plot, "Pointrange")[[1]]
  ratios <- table$estimate[table$metric == "oe_ratio"]
  expect_setequal(points$x[points$PANEL == 2], log10(ratios))
  expect_setequal(points$x[points$PANEL == 1], table$estimate[table$metric == "auc"])
  axis <- ggplot2::ggplot_build(plot)$layout$panel_params[[2]]$x
  expect_equal(axis$get_labels(), short_numbers(10^axis$get_breaks()))
  lines <- drawn(plot, "Vline")[[1]]
  expect_equal(lines$xintercept, c(log10(1), 1))
  expect_equal(as.integer(lines$PANEL), 2:3)
  alone <- autoplot(table[table$metric == "oe_ratio", ])
  expect_setequal(drawn(alone, "Pointrange")[[1]]$x, log10(ratios))
  expect_draws(plot)
})

test_that("a curve can show its area's interval and its decision", {
  x <- diabetes_tally()
  plot <- autoplot(curve_roc(x), areas = assess(x, auc), decision = at_threshold(x, 0.5))
  expect_equal(legend_labels(plot)[[1]], "logistic\nAUC 0.84 (0.79-0.88)")
  withr::local_pdf(NULL)
  expect_silent(print(plot))
  rings <- drawn(plot, "Point")[[1]]
  expect_equal(c(rings$x, rings$y), c(c(19, 28) / 223, c(49, 51) / 109))
  expect_match(plot$labels$caption, "flag when score >= 0.5")
  expect_equal(drawn(autoplot(curve_pr(x), decision = at_threshold(x)), "Point")[[1]]$y[1], 49 / 68)
  expect_equal(drawn(autoplot(curve_gain(x), decision = at_top(x, 83)), "Point")[[1]]$x[1], 0.25)
  sites <- plotted_sites()
  labels <- drawn(autoplot(curve_roc(sites), areas = assess(sites, auc)), "Text")[[1]]$label
  expect_equal(substr(labels, 5, 8), sprintf("%.2f", assess(sites, auc)$estimate))
  refuses <- \(text, ...) expect_error(autoplot(curve_roc(x), ...), text, class = "hitmiss_error")
  refuses("same tally", areas = assess(sites, auc))
  refuses("has no `auc`", areas = assess_difference(x, auc))
  refuses("at_threshold", decision = 0.5)
})

test_that("an ordered score's thresholds are shown by their labels", {
  grade <- ordered(c("low", "mid", "high", "mid"), c("low", "mid", "high"))
  x <- tally_scores(truth = c(0, 0, 1, 1), score = grade)
  table <- assess(at_threshold(x, c("mid", "high")), recall)
  expect_equal(table$threshold, 2:3)
  expect_equal(axis_labels(autoplot(table), "y"), c("Threshold: high", "Threshold: mid"))
  expect_equal(format_metrics(table)$threshold, c("mid", "high"))
  stacked <- dplyr::bind_rows(table, assess(at_threshold(diabetes_tally(), 1), recall))
  expect_equal(format_metrics(stacked)$threshold, c(2, 3, 1, 1))
})

test_that("png() knows the Chinese font, which on Windows it must be told of", {
  named <- tally_scores(truth = 0:1, score = list("\u6a21\u578b" = 1:2))
  plots <- list(autoplot(curve_roc(named)), autoplot(curve_roc(diabetes_tally()), lang = "zh-TW"))
  file <- withr::local_tempfile(fileext = ".png")
  for (plot in plots) withr::with_png(file, expect_no_warning(print(plot)))
})

test_that("Chinese keeps its font under another theme, and pdf() gets a message", {
  family <- \(plot) ggplot2::ggplot_build(plot)$plot$theme$text$family
  withr::local_png(withr::local_tempfile())
  plot <- autoplot(curve_roc(diabetes_tally()), lang = "zh-TW")
  expect_equal(family(plot + ggplot2::theme_minimal()), language_font("zh-TW"))
  expect_equal(family(plot + ggplot2::theme_minimal(base_family = "serif")), "serif")
  named <- tally_scores(truth = 0:1, score = list("\u6a21\u578b" = 1:2))
  expect_equal(family(autoplot(curve_roc(named))), language_font("zh-TW"))
  expect_equal(family(autoplot(curve_roc(diabetes_tally()))), "")
  withr::local_pdf(NULL)
  expect_message(print(plot), "cairo_pdf", class = "hitmiss_message")
})
