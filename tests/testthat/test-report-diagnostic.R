# Drum and Christacopoulos (1972), as analysed by Begg and Greenes (1983).
scans <- data.frame(
  scan = rep(c("abnormal", "normal"), each = 3), liver = c("diseased", "healthy", NA),
  n = c(231, 32, 166, 27, 54, 140)
)

report_scans <- function(..., rows = scans, test_positive = "abnormal") {
  report_diagnostic(
    rows, "liver", "scan", positive = "diseased", test_positive = test_positive, counts = "n", ...
  )
}

flow_of <- function(report) blocks_of(report$flow, "figure")[[1]]$plot$data$text

test_that("unverified patients are counted, and corrected for as by Begg and Greenes", {
  report <- report_scans(labelled_within = "scan", condition = "liver disease", prevalence = 0.1)
  expect_identical(flow_of(report)[1:3], c(
    "Patients\nn = 650", "Positive result\nn = 429", "Negative result\nn = 221"
  ))
  cross <- table_of(report$accuracy)
  expect_identical(cross$`With liver disease`, c("231", "27", "258"))
  expect_identical(cross$`Not verified`, c("166", "140", "306"))
  rates <- c(0.8364667, 0.7383980, 231 / 263, 54 / 81)
  expect_starts(
    cells_of(report$accuracy, 2)[-1],
    c(percent_of(rates), sprintf("%.2f", c(0.8364667 / 0.2616020, 0.1635333 / 0.7383980)))
  )
  ppv <- 0.1 * 0.8364667 / (0.1 * 0.8364667 + 0.9 * 0.2616020)
  expect_starts(table_of(report$accuracy, 3)$PPV, percent_of(ppv))
  expect_words(report$methods, "Begg CB")

  expect_refused(report_scans(), "labelled_within", "na_rm")
  dropped <- report_scans(na_rm = TRUE)
  expect_starts(cells_of(dropped$accuracy, 2)[2:3], c("231/258 = 89.5%", "54/86 = 62.8%"))
  expect_words(dropped$flow, "are biased if")
})

test_that("every result is accounted for, and none is read the wrong way round", {
  verified <- \(...) report_scans(..., na_rm = TRUE)
  expect_refused(verified(test_positive = NULL), "test_positive")
  expect_refused(verified(test_positive = "normal"), "more often without")
  stray <- transform(scans, scan = replace(scan, 1, "Abnormal"))
  expect_refused(verified(rows = stray), "\"Abnormal\"")
  expect_refused(verified(rows = transform(scans, liver = liver %|% "not done")), "blank")
  blank <- transform(scans, scan = replace(scan, 1, NA))
  expect_refused(report_scans(rows = blank, labelled_within = "scan"), "abstain")
  expect_refused(verified(threshold = 1), "`markers`")
  expect_refused(verified(reader = "scan"), "`cluster`")
  expect_refused(report_diagnostic(scans, "liver"), "`tests`")
})

lesions <- withr::with_seed(1, {
  ill <- stats::runif(200) < 0.4
  data.frame(
    patient = rep(1:100, 2), ill, level = round(stats::rnorm(200, 5 - 1.5 * ill), 1),
    mri = cut(stats::rnorm(200, 2 * ill), c(-Inf, 0.8, 1.2, Inf), c("0", "unclear", "1")),
    side = rep(c("left", "right"), each = 100)
  )
})

test_that("indeterminate results count as wrong, and a marker is a test at its threshold", {
  report <- report_diagnostic(
    lesions, "ill", "mri", markers = "level", threshold = 4.2, direction = "lower",
    abstain = "unclear", cluster = "patient", unit = "lesions", subgroups = "side"
  )
  expect_identical(flow_of(report)[[1]], "Patients\nn = 100\nLesions: 200")
  counts <- table(lesions$mri, lesions$ill)[c("1", "0", "unclear"), "TRUE"]
  expect_identical(table_of(report$accuracy)$`With the condition`[1:3], as.character(counts))
  ill <- lesions[lesions$ill, ]
  found <- c(counts[[1]], counts[[1]], sum(ill$level <= 4.2))
  expect_starts(
    c(
      cells_of(report$accuracy, 2, "mri")[[2]], cells_of(report$accuracy, 3, "mri")[[2]],
      cells_of(report$accuracy, 3, "level")[[2]]
    ),
    paste0(found, "/", c(nrow(ill), sum(counts[1:2]), nrow(ill)))
  )
  auc <- rank_auc(lesions$ill, -lesions$level)
  expect_starts(table_of(report$markers)$AUC, sprintf("%.2f", auc))
  gap <- 100 * diff(found[2:3]) / nrow(ill)
  expect_starts(cells_of(report$differences)[["Sensitivity"]], sprintf("%.1f pp", gap))
  expect_identical(table_of(report$subgroups)$Lesions, rep("100", 4))
  expect_words(report$methods, "“level” of 4.2 or less")
  expect_words(report$methods, "cluster-robust")
})

test_that("each marker keeps its own scale, and each difference names what it is from", {
  rows <- transform(lesions, grade = ordered(10 * findInterval(level, 3:6)), mri = mri == "1")
  diagnose <- function(threshold, ...) {
    report_diagnostic(
      rows, "ill", "mri", markers = c("level", "grade"), threshold = threshold,
      direction = "lower", ...
    )
  }
  report <- diagnose(list(grade = "10", level = 4.2))
  found <- with(rows, c(sum(ill & level <= 4.2), sum(ill & level < 4)))
  expect_starts(unlist(table_of(report$accuracy, 2)[2, 3:4]), paste0(found, "/"))
  expect_words(report$methods, "“grade” of 10 or less")
  captions <- vapply(blocks_of(report$differences, "table"), `[[`, "", "caption")
  expect_identical(sub(".* minus ", "", captions), c("“mri”.", "“level”."))
  expect_refused(diagnose(c(4.2, 10)), "not on the scale of grade")
  rows$level[[1]] <- 999
  expect_refused(diagnose(list(4.2, "10"), abstain = 999), "leave them blank")
})

test_that("a test with no indeterminate result is not certain to have none", {
  rows <- transform(lesions, ct = level < 4.2, ill = replace(ill, which(mri == "0")[1:40], NA))
  report <- report_diagnostic(
    rows, "ill", c("mri", "ct"), abstain = "unclear", labelled_within = "mri"
  )
  cell <- cells_of(report$accuracy, 2, "ct")[[1]]
  low <- as.double(sub(".*[(](.*)–.*", "\\1", cell))
  expect_lt(abs(low - 100 * stats::binom.test(200, 200)$conf.int[[1]]), 1)
})

test_that("a marker with no threshold has only its curve", {
  report <- report_diagnostic(lesions, "ill", markers = "level", direction = "lower")
  expect_named(Filter(length, report), c("flow", "markers", "methods"))
  expect_refused(report_diagnostic(lesions, "ill", markers = "level"), "wrong way")
})

test_that("readers are averaged as by Obuchowski and Rockette, and an algorithm is given once", {
  rows <- withr::with_seed(1, {
    cases <- data.frame(case = 1:80, ill = c(TRUE, FALSE), ease = stats::rnorm(80))
    cases$algorithm <- cases$ill == (cases$ease + stats::rnorm(80) > -1.5)
    rows <- merge(cases, data.frame(reader = 1:4))
    transform(rows, doctor = ill == (ease + stats::rnorm(320) > -reader / 2))
  })
  report <- report_diagnostic(
    rows, "ill", c("algorithm", "doctor"), reader = "reader", cluster = "case"
  )
  expect_identical(flow_of(report)[1:2], c(
    "Patients\nn = 80\n4 readers, 320 readings", "With the condition\nn = 40"
  ))
  readers <- table_of(report$readers)
  expect_identical(readers$Reader, c(1:4, "All"))
  ill <- rows[rows$ill, ]
  expect_starts(readers$Sensitivity[1:4], paste0(tapply(ill$doctor, ill$reader, sum), "/40"))
  gaps <- tapply(ill$doctor - ill$algorithm, ill[c("case", "reader")], sum)
  means <- colMeans(gaps)
  variance <- stats::var(means) / 4 + mean(stats::cov(gaps)[upper.tri(diag(4))]) / 40
  freedom <- min(3 * (variance / (stats::var(means) / 4))^2, 39)
  limits <- 100 * (mean(means) + c(0, -1, 1) * stats::qt(0.975, freedom) * sqrt(variance))
  cell <- cells_of(report$differences)[["Sensitivity"]]
  shown <- as.double(regmatches(cell, gregexpr("-?[0-9]+[.][0-9]", cell))[[1]][1:3])
  expect_lt(max(abs(shown - limits)), 0.5)
})

test_that("one very specific reader does not rule the ratios or the restated values", {
  rows <- expand.grid(case = 1:200, reader = 1:3)
  rows <- transform(rows, ill = case <= 100, doctor = case %in% 1:80 | case > 210 - 10 * reader)
  rows$algorithm <- rows$case %in% 11:105
  report <- report_diagnostic(
    rows, "ill", c("doctor", "algorithm"), reader = "reader", cluster = "case",
    prevalence = c(0.01, 0.1)
  )
  expect_identical(table_of(report$accuracy)[[1]], c("Sensitivity", "Specificity", "PPV", "NPV"))
  expect_starts(table_of(report$accuracy, 2)[[3]], c("∞", "8.00", "4.00", "18.00"))
  odds <- outer(c(1 / 99, 1 / 9), c(Inf, 8, 4, 18))
  expect_starts(table_of(report$accuracy, 3)$PPV, percent_of(1 - 1 / (1 + c(odds))))
})

test_that("the template renders as it comes, in Chinese", {
  for (package in c("ragg", "xml2")) skip_if_not_installed(package)
  file <- draft_report(withr::local_tempdir(), "diagnostic")
  document <- read_document(render_quietly(file, "html_document", params = list(lang = "zh-TW")))
  expect_true(all(c("未經驗證", "306") %in% document$cells))
  expect_match(document$cells, "^83.6%", all = FALSE)
  expect_match(document$text, "「Scan」")
})
