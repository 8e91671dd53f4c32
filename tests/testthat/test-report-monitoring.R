# Each month has the same scores and outcomes.
steady_loans <- function(months = 3, size = 2000) {
  pd <- stats::plogis(stats::qnorm(stats::ppoints(size), -2))
  bad <- withr::with_seed(1, stats::rbinom(size, 1, pd))
  data.frame(month = rep(seq_len(months), each = size), pd, bad)
}

test_that("a monitoring report tells change from noise", {
  loans <- steady_loans()
  changes <- report_monitoring(loans, "bad", "pd", "month", threshold = 0.3)$changes
  expect_words(changes, "none of 7 measures")
  expect_setequal(table_of(changes)$Verdict, "Within noise")

  latest <- loans$month == 3
  loans$bad[latest] <- withr::with_seed(2, sample(loans$bad[latest]))
  report <- report_monitoring(loans, "bad", "pd", "month", reference = 1:2)
  expect_words(report$changes, "Compared with month 1 to month 2, 2 of 6 measures")
  expect_identical(table_of(report$changes)$Verdict[1:3], c("Worse", "Worse", "Within noise"))
  gini <- 2 * rank_auc(loans$bad[latest] == 1, loans$pd[latest]) - 1
  expect_equal(as.double(table_of(report$changes)[[1, 3]]), gini, tolerance = 0.005 / abs(gini))
  tenth <- ceiling(rank(-loans$pd[latest]) / 200)
  expect_identical(table_of(report$gains)$Bads, as.character(tapply(loans$bad[latest], tenth, sum)))
  expect_words(report$grades, "by more than noise in these grades")
})

first_verdict <- \(report) unlist(as_tibble(report)[1, c("period", "verdict")], use.names = FALSE)

headline_of <- \(report) blocks_of(report$changes, "title")[[1]]$text

test_that("a score that ranks the wrong way round stops the report", {
  loans <- transform(steady_loans(), points = round(600 - 40 * stats::qlogis(pd)))
  latest <- loans$month == 3
  loans$bad[latest] <- withr::with_seed(2, sample(loans$bad[latest]))
  monitor <- \(rows, ...) report_monitoring(rows, "bad", ..., period = "month")
  expect_refused(monitor(loans, "points"), 'direction = "lower"')
  expect_refused(monitor(loans, "pd", direction = "lower"), 'direction = "higher"')
  expect_refused(monitor(loans[-(4:2000), ], "points"), "all the periods together")
  changes <- table_of(monitor(loans, "points", direction = "lower")$changes)
  expect_identical(changes$Verdict[1:2], c("Worse", "Worse"))
  # KS is larger than ever when the latest period is sorted exactly the wrong way.
  loans$bad[latest] <- sort(loans$bad[latest], decreasing = TRUE)
  expect_identical(table_of(monitor(loans, "pd")$changes)$Verdict[1:2], c("Worse", "Worse"))
})

test_that("predictions that have always failed their tests are in the headline", {
  loans <- transform(steady_loans(), pd = pd / 2)
  report <- report_monitoring(loans, "bad", "pd", "month")
  expect_match(headline_of(report), "^In month 3, the predicted risk failed its test in . of 5")
  expect_words(
    report$changes,
    sprintf("is %.1f%%, above the predicted %.1f%%", 100 * mean(loans$bad), 100 * mean(loans$pd))
  )
  ranks <- report_monitoring(loans, "bad", "pd", "month", risks = FALSE)
  expect_match(headline_of(ranks), "^Compared with month 1, none of 4 measures")
  expect_no_match(names(table_of(ranks$grades)), "Predicted")
  loans$pd[loans$bad == 0 & loans$pd < 0.02] <- 1e-12
  spared <- report_monitoring(loans, "bad", "pd", "month", breaks = 1e-6)
  expect_match(headline_of(spared), "in 1 of 2 grades")
})

test_that("a period too small to tell does not hide those before it", {
  loans <- steady_loans(6)
  late <- loans$month > 2
  loans$bad[late] <- withr::with_seed(2, sample(loans$bad[late]))
  loans <- loans[loans$month < 6 | seq_along(late) %% 33 == 0, ]
  report <- report_monitoring(loans, "bad", "pd", "month")
  expect_identical(first_verdict(report), c("month 5 to month 6", "worse"))
  expect_match(headline_of(report), "^The score ranks risk worse than it did in month 1")
  expect_words(report$trends, "leave out month 6")
  last <- loans[loans$month >= 5, ]
  expect_close(as_tibble(report)$value[[1]], 2 * rank_auc(last$bad == 1, last$pd) - 1)
  expect_equal(sum(as.double(table_of(report$gains)$Bads)), sum(last$bad))
  expect_identical(utils::tail(table_of(report$ranking)$Period, 2), paste("month", 5:6))
})

test_that("nor does a period of a few heavy cases", {
  loans <- transform(steady_loans(5), w = 1)
  late <- loans$month > 1
  loans$bad[late] <- withr::with_seed(2, sample(loans$bad[late]))
  loans$w[which(loans$month == 5)[1:8]] <- 500
  report <- report_monitoring(loans, "bad", "pd", "month", weights = "w")
  expect_identical(first_verdict(report), c("month 4", "worse"))
})

test_that("a stray score does not pass risks off as ranks, and untested scores are called so", {
  loans <- steady_loans()
  loans$pd[[1]] <- 1.02
  monitor <- \(...) report_monitoring(loans, "bad", "pd", "month", ...)
  expect_refused(monitor(), "outside 0 to 1, such as 1.02")
  expect_refused(report_validation(loans, "bad", "pd"), "looks like a risk")
  expect_refused(monitor(risks = TRUE), "needs probabilities")
  expect_words(monitor(risks = FALSE)$changes, "not tested against the bad rate")
})

test_that("a sudden change in a small period is not diluted by those before it", {
  loans <- steady_loans(8, 150)
  loans$pd[loans$month == 8] <- 1 - loans$pd[loans$month == 8]
  report <- report_monitoring(loans, "bad", "pd", "month")
  expect_identical(first_verdict(report), c("month 8", "worse"))
})

test_that("periods with no outcomes yet count for drift alone", {
  loans <- steady_loans()
  latest <- loans$month == 3
  loans$bad[latest] <- NA
  loans$pd[latest] <- sqrt(loans$pd[latest])
  report <- report_monitoring(loans, "bad", "pd", "month")
  expect_words(report$changes, "Outcomes are known up to month 2")
  expect_words(report$changes, "is a large shift")
  expect_identical(table_of(report$changes)$Period, paste("month", rep(2:3, c(4, 2))))
  expect_identical(table_of(report$ranking)$Period, paste("month", 1:2))
  expect_identical(table_of(report$drift)$Period, paste("month", 2:3))
  only <- report_monitoring(loans[loans$month != 2, ], "bad", "pd", "month")
  expect_identical(as_tibble(only)$verdict[1:6], rep(c("unknown", "changed"), c(4, 2)))
  loans$bad[[1]] <- NA
  expect_error(report_monitoring(loans, "bad", "pd", "month"), "na_rm", class = "hitmiss_error")
  expect_words(report_monitoring(loans, "bad", "pd", "month", na_rm = TRUE)$changes, "value (1)")
  expect_error(report_monitoring(loans, "bad", "pd", "month", reference = 3), "a period after")
})

test_that("a fall in the bad rate comes with a word on young accounts", {
  loans <- steady_loans()
  loans$bad[loans$month == 3 & seq_along(loans$bad) %% 4 > 0] <- 0
  report <- report_monitoring(loans, "bad", "pd", "month")
  expect_words(report$changes, "less time to show their outcome")
  expect_words(report$grades, "below the prediction by more than noise in these grades: “1”, “2”")
})

test_that("an ordered score's grades show its labels", {
  loans <- steady_loans()
  loans$pd <- cut(loans$pd, c(0, 0.1, 0.2, 1), c("low", "mid", "high"), ordered_result = TRUE)
  grades <- report_monitoring(loans, "bad", "pd", "month")$grades
  expect_identical(table_of(grades)$Scores, c("high", "mid", "low"))
})

test_that("many periods stay in one plot and a short table", {
  report <- report_monitoring(steady_loans(30, 200), "bad", "pd", "month")
  expect_identical(table_of(report$ranking)$Period, paste("month", c(1, 19:30)))
  expect_words(report$ranking, "Earlier periods (17)")
  drawn <- ggplot2::ggplot_build(blocks_of(report$trends, "figure")[[1]]$plot)
  expect_identical(nrow(drawn$layout$layout), 5L)
})

test_that("a period's name stays text in the captions of tables and figures", {
  skip_if_not_installed("ragg")
  loans <- steady_loans(2, 300)
  names <- c("<b>a|b</b> $x$ `r 1`", "\\(a\\) [b](c) *y* 50% &")
  loans$month <- factor(loans$month, labels = names)
  params <- list(data = loans, truth = "bad", score = "pd", period = "month")
  file <- draft_report(withr::local_tempdir(), "monitoring")
  text <- read_document(render_quietly(file, "html_document", params = params))$text
  expect_match(text, paste("Changes since", names[[1]]), fixed = TRUE)
  expect_match(text, paste("The bad rate of each grade in", names[[2]]), fixed = TRUE)
})

scorecard_loans <- function() {
  loans <- steady_loans()
  loans$points <- round(600 - 40 * stats::qlogis(loans$pd))
  loans$channel <- rep_len(c("web", "web", "shop"), nrow(loans))
  loans$channel[loans$pd > 0.2 & seq_len(nrow(loans)) %% 2 == 0] <- "dealer"
  loans$channel[seq_len(nrow(loans)) %% 2000 %in% c(5, 1990, 1991)] <- "staff"
  set_field(loans, "noisy", withr::with_seed(3, loans$points + stats::rnorm(nrow(loans), 0, 40)))
}

test_that("points are tested against each grade's stated risk, as binom.test() does", {
  loans <- scorecard_loans()
  stated <- c(A = 0.04, C = 0.2, B = 0.2 - 1e-3)
  report <- report_monitoring(
    loans, "bad", "points", "month", direction = "lower", breaks = c(650, 700),
    predicted = as.list(stated), test = "jeffreys", appendix = FALSE
  )
  verdicts <- as_tibble(report)
  last <- loans[loans$month == 3, ]
  grade <- cut(last$points, c(0, 650, 700, Inf), c("C", "B", "A"))
  fit <- verdicts[verdicts$measure == "predicted", ]
  expect_identical(fit$group, c(NA, "C", "B", "A"))
  expect_identical(fit$verdict[-1], c("worse", "changed", "steady"))
  expect_close(fit$benchmark[[1]], mean(stated[as.character(grade)]))
  expect_close(verdicts$value[verdicts$measure == "oe_ratio"], fit$value[[1]] / fit$benchmark[[1]])
  tests <- 6 + 4
  expect_close(verdicts$conf.level, rep(1 - 0.05 / tests, tests))
  for (row in 2:4) {
    bad <- last$bad[grade == fit$group[[row]]]
    exact <- \(...) binom.test(sum(bad), length(bad), stated[[fit$group[[row]]]], ...)
    limits <- exact(conf.level = 1 - 0.05 / tests)$conf.int - fit$benchmark[[row]]
    expect_close(c(fit$conf.low[[row]], fit$conf.high[[row]]), as.vector(limits))
    tail <- min(exact("less")$p.value, exact("greater")$p.value)
    expect_close(fit$p.value[[row]], min(2 * tests * tail, 1))
  }
  bad <- last$bad[grade == "A"]
  jeffreys <- pbeta(0.04, sum(bad) + 0.5, sum(1 - bad) + 0.5)
  expect_identical(table_of(report$grades)$p[[3]], sprintf("%.3f", jeffreys))
  expect_length(blocks_of(report$trends, "figure"), 2)
  expect_length(report$methods, 0)
  expect_refused(report_monitoring(loans, "bad", "points", "month", predicted = stated), "breaks")
})

test_that("an equal challenger does not win on the cases that the score in use approved", {
  loans <- withr::with_seed(1, {
    rows <- data.frame(month = 1:2, old = stats::rnorm(12000), new = stats::rnorm(12000))
    transform(rows, bad = stats::runif(12000) < stats::plogis(old + new - 1))
  })
  judge <- function(rows) {
    report <- report_monitoring(
      rows, "bad", "old", "month", threshold = 0, challenger = "new", na_rm = TRUE
    )
    as.list(subset(as_tibble(report), measure == "challenger"))
  }
  booked <- judge(loans[loans$old < 0, ])
  expect_lt(booked$conf.high, 0)
  expect_identical(booked$verdict, "unknown")
  # A few were approved against the score.
  loans$bad[which(loans$old >= 0)[-(1:100)]] <- NA
  expect_identical(judge(loans)$verdict, "unknown")
})

test_that("a challenger and segments are judged on the recent cases", {
  loans <- scorecard_loans()
  loans$pd[loans$month == 1] <- NA
  monitor <- function(...) {
    report_monitoring(loans, "bad", "noisy", "month", direction = "lower", challenger = "pd", ...)
  }
  expect_refused(monitor(), "challenger_direction")
  report <- monitor(
    challenger_direction = "higher", threshold = 640, segments = "channel", lang = "zh-TW"
  )
  verdicts <- as_tibble(report)
  last <- loans[loans$month == 3, ]
  gini <- \(score) 2 * rank_auc(last$bad == 1, score) - 1
  rival <- verdicts[verdicts$measure == "challenger", ]
  expect_close(rival$estimate, gini(-last$noisy) - gini(last$pd))
  expect_identical(rival$verdict, "worse")

  approved <- last$noisy > 640
  swapped_in <- sum(!approved & rank(-last$pd) > sum(!approved))
  swaps <- table_of(report$challenger, 2)
  expect_identical(swaps[[1]], c("皆婉拒", "換出（僅「pd」婉拒）", "換入（僅「noisy」婉拒）", "皆核准"))
  expect_identical(swaps[[2]][2:3], rep(as.character(swapped_in), 2))

  ratios <- verdicts[verdicts$measure == "pass_ratio", ]
  plain <- vapply(sort(unique(last$channel)), function(channel) {
    mean(approved[last$channel == channel]) / mean(approved[last$channel != channel])
  }, 0, USE.NAMES = FALSE)
  expect_close(ratios$estimate, plain)
  expect_close(ratios$value / ratios$benchmark, plain)
  expect_identical(ratios$verdict, c("worse", "steady", "unknown", "steady"))
  expect_identical(ratios$verdict == "worse", ratios$conf.high < 0.8)
  expect_match(headline_of(report), "挑戰模型.*4 個客群中，有 1 個.*無法判斷：「channel：staff」")
  expect_no_match(words_of(whole_report(report)), "筆|吉尼")
})

test_that("segments do not pass for want of declines", {
  loans <- transform(steady_loans(2, 400), points = 600 - 100 * pd, channel = c("a", "b"))
  monitor <- function(threshold) {
    report_monitoring(
      loans, "bad", "points", "month", direction = "lower", threshold = threshold,
      segments = "channel"
    )
  }
  expect_refused(monitor(0.1), "not on the scale of points")
  verdicts <- as_tibble(monitor(450))
  expect_identical(verdicts$verdict[verdicts$measure == "pass_ratio"], rep("unknown", 2))
})

test_that("the first table's intervals agree with its verdicts, and its columns name periods", {
  loans <- steady_loans(2)
  # The usual 95% interval of this rise leaves out 0.
  loans$bad[which(loans$month == 2 & loans$bad == 0)[seq(1, by = 30, length.out = 52)]] <- 1
  report <- report_monitoring(loans, "bad", "pd", "month")
  rows <- as_tibble(report)[as_tibble(report)$measure != "psi", ]
  expect_lt(prop.test(table(loans$month, loans$bad))$p.value, 0.05)
  expect_identical(rows$verdict[rows$measure == "prevalence"], "steady")
  expect_identical(rows$verdict != "steady", rows$conf.low > 0 | rows$conf.high < 0)
  expect_identical(names(table_of(report$changes))[2:3], paste("month", 1:2))
})

test_that("a book too small to show a collapse does not pass", {
  verdicts <- as_tibble(report_monitoring(steady_loans(2, 60), "bad", "pd", "month"))
  expect_identical(verdicts$verdict[verdicts$measure == "gini"], "unknown")
})

test_that("the template renders as it comes", {
  for (package in c("ragg", "xml2")) skip_if_not_installed(package)
  file <- draft_report(withr::local_tempdir(), "monitoring")
  document <- read_document(render_quietly(file, "word_document"))
  expect_match(document$text, "Table 6. The swap set.*Table 7. Drift.*Appendix.*References")
  expect_true(all(c("Within noise", "2018-12") %in% document$cells))
})
