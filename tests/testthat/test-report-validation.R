wilms <- wilms_scores[wilms_scores$study == 4, ]

test_that("a validation report has the numbers that the rows give", {
  report <- report_validation(wilms, "relapse", "logistic", threshold = 0.15, subgroups = "stage")
  auc <- sprintf("%.2f", rank_auc(wilms$relapse, wilms$logistic))
  expect_match(table_of(report$discrimination)$AUC, paste0("^", auc))
  flagged <- wilms$logistic >= 0.15
  found <- sum(flagged & wilms$relapse)
  decision <- table_of(report$discrimination, 2)
  expect_match(decision$logistic[decision$Measure == "Sensitivity"], paste0("^", found, "/289 = "))
  benefit <- \(at) (sum(at & wilms$relapse) - sum(at & !wilms$relapse) * 0.15 / 0.85) / nrow(wilms)
  expect_match(table_of(report$benefit)$`Net benefit`, sprintf("^%.3f", benefit(flagged)))
  expect_identical(table_of(report$benefit)$`Treat all`, sprintf("%.3f", benefit(TRUE)))
  expect_identical(
    table_of(report$subgroups)$Events, as.character(tapply(wilms$relapse, wilms$stage, sum))
  )
  by_stage <- table_of(report$subgroups, 2)
  recalls <- tapply(flagged[wilms$relapse], wilms$stage[wilms$relapse], mean)
  expect_starts(by_stage$Sensitivity, percent_of(recalls))
  gains <- flagged * ifelse(wilms$relapse, 1, -0.15 / 0.85)
  expect_starts(by_stage$`Net benefit`, sprintf("%.3f", tapply(gains, wilms$stage, mean)))
  expect_length(report$sites, 0)
  captions <- unlist(lapply(whole_report(report), `[[`, "caption"))
  expect_identical(substr(grep("^Table", captions, value = TRUE), 7, 7), as.character(1:8))
})

test_that("the methods are those that were used, and every citation has its reference", {
  rows <- transform(
    wilms, pair = seq_along(stage) %/% 2, points = 100 * logistic, other = round(logistic, 1)
  )
  methods <- \(...) report_validation(rows, "relapse", ...)$methods
  plain <- methods("points")
  expect_words(plain, "as independent")
  expect_no_match(words_of(plain), "Brier|Vickers|Stijnen|cluster|paired")
  expect_words(methods("points", site = "stage"), "Stijnen")
  full <- methods(c("logistic", "other"), site = "stage", cluster = "pair", risks = TRUE)
  for (text in c("Brier score", "Vickers", "Hillis", "“pair” form a cluster", "are paired")) {
    expect_words(full, text)
  }
  intervals <- utils::tail(blocks_of(full, "text"), 1)[[1]]$text
  expect_length(strsplit(intervals, ". ", fixed = TRUE)[[1]], 3)
  expect_refused(methods("logistic", threshold = 15), "not on the scale of logistic")
  for (section in list(plain, full)) {
    text <- words_of(blocks_of(section, "text"))
    marks <- unlist(regmatches(text, gregexpr("(?<=\\[)[0-9, –]+(?=])", text, perl = TRUE)))
    cited <- eval(str2lang(sprintf("c(%s)", chartr("–", ":", toString(marks)))))
    expect_identical(unique(as.integer(cited)), seq_along(blocks_of(section, "numbered")[[1]]$text))
  }
})

test_that("an outcome that takes time has the Kaplan-Meier risk, however its status is written", {
  skip_if_not_installed("survival")
  rows <- transform(
    survival::lung, risk = stats::plogis((age - 60) / 20), ended = c("alive", "dead")[status]
  )
  calibration <- function(...) {
    report <- report_validation(
      rows, ..., scores = "risk", time = "time", horizon = 365, risks = TRUE,
      censoring = "marginal"
    )
    expect_words(report$methods, "Kaplan-Meier estimate")
    table_of(report$calibration)
  }
  fit <- summary(survival::survfit(survival::Surv(time, status) ~ 1, rows), times = 365)
  by_score <- report_validation(
    rows, "status", "risk", time = "time", horizon = 365, censored = 1, risks = TRUE
  )
  expect_words(by_score$methods, "Cox model of censoring")
  found <- calibration("status", censored = 1)
  expect_match(found$risk[[1]], sprintf("^%.1f%%", 100 * (1 - fit$surv)))
  expect_identical(calibration("ended", censored = "alive"), found)
  expect_error(calibration("status"), "which it never has", class = "hitmiss_error")
})

test_that("sites that are the clusters still have intervals of their own", {
  rows <- transform(wilms, ward = seq_along(stage) %% 20)
  sites <- \(...) report_validation(rows, "relapse", "logistic", site = "ward", ...)$sites
  expect_identical(table_of(sites(cluster = "ward"), 2), table_of(sites(), 2))
})

test_that("few events, dropped rows and unnamed subgroups are told", {
  rows <- transform(
    diabetes_scores[1:150, ], arm = c("a", "b", NA), logistic = replace(logistic, 1, NA)
  )
  report <- report_validation(
    rows, "diabetes", "logistic", positive = "Yes", subgroups = "arm", na_rm = TRUE, risks = TRUE
  )
  expect_words(report$cases, paste("has", sum(rows$diabetes[-1] == "Yes"), "patients"))
  expect_words(report$cases, "missing values (n = 1)")
  expect_identical(table_of(report$subgroups)$Subgroup, c("arm: a", "arm: b", "arm: (missing)"))
  expect_error(report_validation(rows, "diabetes", "logistic", positive = "Yes"), "na_rm")
  expect_error(report_validation(wilms, "relapse", "logistic", horizon = 5), "go together")
})

test_that("a stray score does not pass risks off as ranks", {
  rows <- transform(wilms, logistic = replace(logistic, 1, 1.02))
  expect_refused(report_validation(rows, "relapse", "logistic"), "looks like a risk")
})

test_that("the outcome and the unit of time name the risks, and follow-up is told", {
  skip_if_not_installed("survival")
  rows <- transform(survival::gbsg, risk = stats::plogis(log(nodes) - 1))
  report <- report_validation(
    rows, "status", "risk", risks = TRUE, time = "rfstime", horizon = 1826, time_unit = "days",
    outcome = "100% relapse"
  )
  expect_named(table_of(report$discrimination), c("Model", "AUC at 5 years"))
  expect_identical(table_of(report$calibration)[[1]][[1]], "Observed 5-year risk of 100% relapse")
  axes <- blocks_of(report$calibration, "figure")[[1]]$plot$labels
  expect_identical(axes$x, "Predicted 5-year risk of 100% relapse")
  expect_no_match(unlist(lapply(whole_report(report), `[`, c("text", "columns"))), "Prevalence")
  cases <- cells_of(report$cases)
  censored <- sum(rows$status == 0 & rows$rfstime < 1826)
  expect_starts(cases[["Censored before 5 years"]], paste0(censored, " ("))
  # The published median follow-up of this trial is 4.5 years.
  expect_starts(cases[["Median follow-up (quartiles), years"]], "4.5 (")
  expect_identical(say_metric("auc"), "AUC")
  expect_refused(report_validation(rows, "status", "risk", time_unit = "days"), "`time_unit`")
})

test_that("risks that are off are recalibrated as by glm(), and others are left", {
  logits <- stats::qlogis(wilms$logistic)
  fit <- stats::glm(wilms$relapse ~ logits, family = "binomial")
  low <- stats::plogis(stats::predict(fit) - 1)
  rows <- data.frame(wilms, fitted = stats::fitted(fit), low)
  report <- report_validation(
    rows, "relapse", c("logistic", "fitted", "low"), risks = TRUE, threshold = 0.2
  )
  updates <- table_of(report$calibration, 2)
  expect_named(updates, c("Measure", "logistic", "low"))
  expect_identical(updates$logistic[1:2], sprintf("%.3f", stats::coef(fit)))
  expect_identical(updates$low[1:2], c("1.000", "1.000"))
  expect_identical(updates$low[[4]], sprintf("%.3f", mean((rows$fitted - rows$relapse)^2)))
  expect_words(report$calibration, "For “fitted”, the confidence intervals")
  gaps <- cells_of(report$differences, column = "low")
  expect_match(gaps[grep("AUC|statistic|Brier|benefit", names(gaps))], "^-?0[.][0-9]{3}")
  found <- \(risk) mean(risk[rows$relapse] >= 0.2)
  expect_starts(gaps[c("Brier score", "Sensitivity, threshold 0.2")], c(
    sprintf("%.3f", mean((low - rows$relapse)^2 - (rows$logistic - rows$relapse)^2)),
    sprintf("%.1f pp", 100 * (found(low) - found(rows$logistic)))
  ))
})

test_that("imputed copies count each patient once, and identical ones change nothing", {
  rows <- wilms[1:600, ]
  validate <- function(rows, ...) {
    report_validation(rows, "relapse", "logistic", risks = TRUE, site = "stage", ...)
  }
  tables <- \(report) lapply(blocks_of(whole_report(report), "table"), `[[`, "columns")
  copies <- vctrs::vec_rbind(
    transform(rows, .imp = 0, logistic = NA), transform(rows, .imp = 1), transform(rows, .imp = 2)
  )
  expect_identical(tables(validate(copies, copies = ".imp")), tables(validate(rows)))

  noise <- withr::with_seed(1, stats::rnorm(600))
  second <- copies$.imp == 2
  copies$logistic[second] <- stats::plogis(stats::qlogis(rows$logistic) + noise)
  report <- report_validation(copies, "relapse", "logistic", risks = TRUE, copies = ".imp")
  expect_identical(cells_of(report$cases)[["Patients"]], "600")
  aucs <- c(rank_auc(rows$relapse, rows$logistic), rank_auc(rows$relapse, copies$logistic[second]))
  auc <- stats::plogis(mean(stats::qlogis(aucs)))
  expect_starts(table_of(report$discrimination)$AUC, sprintf("%.2f", auc))
  expect_words(report$methods, "Each of 2 imputed data sets")
  expect_refused(validate(copies[-700, ], copies = ".imp"), "from 599 to")
  expect_refused(validate(copies[second, ], copies = ".imp"), "two or more values")
})

test_that("a column has one number of decimals, whatever a tiny site shows", {
  rows <- transform(wilms[1:400, ], ward = c("a", "b"))
  rows[1:4, c("ward", "relapse", "logistic")] <- list("c", c(TRUE, FALSE), c(0.5, 0.5, 0.2, 0.2))
  rows[5:7, c("ward", "relapse")] <- list("d", FALSE)
  sites <- report_validation(rows, "relapse", "logistic", site = "ward", risks = TRUE)$sites
  cells <- unlist(table_of(sites)[-(1:3)])
  expect_setequal(nchar(unlist(regmatches(cells, gregexpr("[.][0-9]+", cells)))), 3)
  expect_identical(table_of(sites)$AUC[[4]], "—")
  expect_identical(levels(blocks_of(sites, "figure")[[1]]$plot$data$.row), c("a", "b"))
})

test_that("the template renders as it comes", {
  skip_if_not_installed("ragg")
  skip_if_not_installed("xml2")
  file <- draft_report(withr::local_tempdir(), "validation")
  cells <- read_document(render_quietly(file, "html_document"))$cells
  expect_true(all(c("0.70 (0.67–0.73)", "stage: 4") %in% cells))
})

test_that("a user's file and names reach a Chinese report as typed", {
  for (package in c("ragg", "xml2", "data.table")) skip_if_not_installed(package)
  folder <- withr::local_tempdir()
  rows <- data.frame(diabetes_scores[c("diabetes", "logistic")], rep_len(awkward_names, 332))
  names(rows) <- awkward_names[c(2, 1, 3)]
  utils::write.csv2(rows, file.path(folder, "own.csv"), row.names = FALSE)
  params <- list(
    data = "own.csv", truth = names(rows)[[1]], positive = "Yes", scores = names(rows)[[2]],
    site = names(rows)[[3]], outcome = names(rows)[[1]], lang = "zh-TW"
  )
  file <- draft_report(folder, "validation")
  document <- read_document(render_quietly(file, "word_document", params = params))
  expect_identical(setdiff(c(awkward_names, "事件數"), document$cells), character())
  expect_match(document$text, "^預測模型驗證報告.*未發生50% & up_")
  expect_null(getOption("hitmiss.lang"))

  tex <- readLines(
    render_quietly(file, rmarkdown::latex_document(latex_engine = "xelatex"), params = params)
  )
  expect_true(any(grepl("\\setCJKmainfont{", tex, fixed = TRUE)))
  expect_true(any(grepl("50\\% \\& up\\_", tex, fixed = TRUE)))
})
