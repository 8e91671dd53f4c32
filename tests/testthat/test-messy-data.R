# Data as people bring it: each result equals the clean one, or the error names the cause and fix.

clean_lines <- c("outcome,risk", "No,0.1", "No,0.6", "Yes,0.4", "Yes,0.9")

readers_of_files <- list(
  base = function(path) utils::read.csv(path),
  factors = function(path) utils::read.csv(path, stringsAsFactors = TRUE),
  readr = function(path) {
    testthat::skip_if_not_installed("readr")
    suppressWarnings(suppressMessages(readr::read_csv(path, lazy = FALSE, progress = FALSE)))
  }
)

for (reader in names(readers_of_files)) {
  test_that(paste("a predictions file is assessed or explained:", reader), {
    assessed <- function(lines, truth = "outcome", score = "risk", ...) {
      path <- withr::local_tempfile()
      writeLines(lines, path)
      rows <- readers_of_files[[reader]](path)
      estimate_of(tally_scores(rows, !!truth, !!score, positive = "Yes", ...), auc, brier)
    }
    clean <- c(0.75, 0.185)
    expect_equal(assessed(clean_lines), clean)
    expect_equal(assessed(c(paste0(clean_lines, "\r"), "")), clean)
    expect_refused(assessed(c(clean_lines, ",", ",")), "2 missing", "blank lines", "na_rm = TRUE")
    expect_equal(assessed(c(clean_lines, ",", ","), na_rm = TRUE), clean)
    expect_refused(assessed(sub("0[.](.)", '"0,\\1"', clean_lines)), '"0,1"', "read.csv2")
    expect_refused(assessed(sub("0[.](.)", "\\10%", clean_lines)), '"10%"', "parse_number")
    expect_refused(assessed(c(clean_lines, "No,#N/A")), '"#N/A"', "na.strings")
    failed_cell <- expect_error(assessed(c(clean_lines, "No,#DIV/0!")), "na.strings")
    expect_no_match(conditionMessage(failed_cell), "parse_number")
    expect_refused(assessed(c(clean_lines, "Total,2")), '"Total" (1)', "such as totals")
    expect_refused(assessed(sub("0[.]", "$", clean_lines)), '"$1"', "strip units")
    expect_refused(assessed(clean_lines[[1]]), "no rows")
    expect_refused(assessed(c(clean_lines, "yes ,0.5")), "letter case or spaces", "trimws")
    expect_refused(assessed(c("Model results,", clean_lines)), "not a column", "above its header")
    expect_refused(assessed(sub(",", ";", clean_lines)), "not a column", "separator")
    expect_refused(assessed(clean_lines, score = "Risk"), "Did you mean `risk`")
    expect_refused(assessed(clean_lines, "risk", "outcome"), "belongs in `truth`")
  })
}

test_that("truth and score swapped, both numbers, are noticed", {
  expect_refused(metric_value(c(0.1, 0.6, 0.4, 0.9), c(0, 0, 1, 1)), "swapped")
  expect_refused(metric_value(0:1, factor(c("0.2", "0.7"))), "as.numeric(as.character(x))")
})

test_that("groups that differ only by case or padding are kept apart, with a warning", {
  rows <- data.frame(y = 0:1, s = 1:6 / 7, site = rep(c("North", "north ", "South"), each = 2))
  expect_twins <- function(code) {
    expect_warning(code, '`site`.*"North", "north ".*trimws', class = "hitmiss_warning")
  }
  expect_twins(x <- tally_scores(rows, y, s, by = site))
  expect_equal(assess(x, n)$site, c("North", "South", "north "))
  expect_twins(tally_classes(transform(rows, site = factor(site)), y, y, by = site))
  clean <- expect_silent(tally_scores(rows[-(3:4), ], y, s, by = site))
  expect_twins(c(clean, tally_scores(rows[3:4, ], y, s, by = site)))
  expect_twins(flags <- predict(threshold_base_rate(clean), rows, s))
  expect_equal(flags, c(FALSE, FALSE, NA, NA, TRUE, TRUE))
  expect_silent(predict(threshold_base_rate(clean), data.frame(s = 1, site = "East"), s))
})

test_that("so are groups that differ only in the Unicode form of a letter", {
  for (site in list(c("Caf\u00e9", "Cafe\u0301"), c("A1", "\uff21\uff11"))) {
    expect_warning(tally_of(0:1, 1:2, by = list(site = site)), "utf8_normalize")
  }
  expect_silent(tally_of(0:1, 1:2, by = list(site = c("Caf\u00e9", "Cafe"))))
})

test_that("text that prints as codes is explained", {
  printed <- \(...) capture.output(print(tally_of(c(..., "ok"), 1:2, positive = "ok")))
  expect_silent(printed("plain"))
  expect_message(printed(rawToChar(as.raw(c(0x64, 0xe9)))), "name its encoding")
  withr::local_locale(c(LC_CTYPE = "C"))
  expect_message(printed("\u967d\u6027"), "UTF-8 locale")
})

test_that("a comma that may mark thousands or decimals gets both ways out", {
  expect_refused(metric_value(0:1, 1:2, weights = c("1,075", "980")), "read.csv2", "thousands")
  expect_refused(metric_value(0:1, 1:2, weights = c("a", "b")), "`weights`", "the column")
  expect_refused(tally_scores(data.frame(), y, s), "no columns")
})

test_that("SPSS and Stata columns are read by value or label, with their missing values", {
  skip_if_not_installed("haven")
  s <- c(0.1, 0.6, 0.4, 0.9)
  plain <- haven::labelled(c(0, 0, 1, 1), c(well = 0, ill = 1))
  expect_equal(estimate_of(tally_of(plain, s), auc, brier), c(0.75, 0.185))

  truth <- haven::labelled_spss(c(1, 1, 2, 2, 9, 1), c(well = 1, ill = 2, asked = 9), na_values = 9)
  score <- haven::labelled_spss(c(s, 0.5, -99), na_range = c(-Inf, -1))
  expect_refused(tally_of(truth, score, positive = 2), "`truth`: 1 missing", "`score`: 1 missing")
  expect_refused(tally_of(truth, score, na_rm = TRUE), "`positive`", '"ill"')
  x <- tally_of(truth, score, positive = "ill", na_rm = TRUE)
  expect_identical(tally_of(truth, score, positive = 2, na_rm = TRUE), x)
  expect_equal(estimate_of(x, auc, n), c(0.75, 4))
  expect_equal(levels(confusion_matrix(at_threshold(x))$truth), c("ill", "well"))
  for (predicted in list(c(1, 2, 2, 2), c("well", "ill", "ill", "ill"))) {
    labels <- tally_labels(NULL, truth[1:4], predicted, positive = "ill")
    expect_equal(estimate_of(labels, tp, fp), c(2, 1))
  }

  stata <- haven::labelled(c(0, 1, haven::tagged_na("a")), c(refused = haven::tagged_na("a")))
  expect_refused(tally_of(stata, 1:3), "`truth`: 1 missing")
  site <- haven::labelled(c(2, 1, 2, 1), c(north = 1, south = 2))
  expect_identical(assess(tally_of(plain, s, by = list(site = site)), auc)$site, site[2:1])
})

test_that("integer64 columns are numbers", {
  skip_if_not_installed("bit64")
  rows <- data.frame(y = c(0, 0, 1, 1), s = c(-5, 6e9, 4, 9e9), k = c(1, 2, 3e9, 4), g = c(7e9, -1))
  wide <- data.frame(lapply(rows, bit64::as.integer64))
  tally <- \(rows, ...) tally_scores(rows, y, s, counts = k, weights = k, ...)
  expect_identical(tally(wide, positive = wide$y[3]), tally(rows))
  expect_identical(assess(tally(wide, by = g), auc)$g, wide$g[2:1])
  wide$s[2] <- NA
  expect_refused(tally(wide), "missing")
})

test_that("a data.table is a data frame, and is left as it was", {
  skip_if_not_installed("data.table")
  rows <- draw_rows(1)
  table <- data.table::as.data.table(rows)
  x <- tally_scores(table, y, starts_with("s"), by = c(g, k), weights = w)
  expect_identical(x, tally_scores(rows, y, c(s, s2), by = c(g, k), weights = w))
  rule <- threshold_base_rate(x)
  expect_identical(predict(rule, table, s), predict(rule, rows, s))
  expect_equal(assess(at_threshold(x, data.table::as.data.table(rule)), tp),
               assess(at_threshold(x, rule), tp))
  expect_identical(as.list(table), as.list(rows))

  # data.table changes columns in place, which must not reach a tally made before.
  before <- serialize(x, NULL)
  data.table::set(table, 1:60, c("g", "s"), list("z", 0))
  expect_identical(serialize(x, NULL), before)
})

for (locale in c("the session's", "the C")) {
  test_that(paste("Chinese labels, and one label in two encodings, work in", locale, "locale"), {
    if (locale == "the C") withr::local_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"))
    ill <- "\u967d\u6027"
    well <- "\u9670\u6027"
    s <- c(0.1, 0.6, 0.4, 0.9)
    x <- tally_of(rep(c(well, ill), each = 2), s, positive = ill)
    expect_equal(estimate_of(x, auc), 0.75)
    expect_identical(levels(confusion_matrix(at_threshold(x))$truth), c(ill, well))
    expect_refused(tally_of(c(well, ill, paste0(ill, "\u3000")), 1:3), "letter case or spaces")

    utf8 <- "d\u00e9c\u00e8s"
    twice <- c(utf8, iconv(utf8, "UTF-8", "latin1"))
    expect_equal(metric_value(c("ok", "ok", twice), s, positive = twice[[2]]), 0.75)
    expect_equal(metric_value(twice, 1:2, "positives", positive = utf8), 2)
    labels <- tally_labels(NULL, c("ok", twice), c("ok", rev(twice)), positive = utf8)
    expect_equal(estimate_of(labels, accuracy), 1)
    grouped <- tally_of(c(0, 1, 0, 1), s, by = list(g = c(twice, ill, "Z")))
    result <- assess(c(grouped, grouped), n)
    expect_equal(result$g, c("Z", utf8, ill))
    expect_equal(result$estimate, c(2, 4, 2))
  })

  test_that(paste("text of unknown encoding, as read.csv() gives, works in", locale, "locale"), {
    if (locale == "the C") withr::local_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"))
    text <- c("\u9670\u6027", "\u967d\u6027")
    for (encoding in c("UTF-8", "BIG5")) {
      bytes <- vapply(iconv(text, "UTF-8", encoding, toRaw = TRUE), rawToChar, "")
      x <- tally_of(rep(bytes, 2), 1:4, positive = bytes[[2]], by = list(g = rep(bytes, each = 2)))
      expect_equal(estimate_of(x, auc), c(1, 1))
      expect_refused(tally_of(bytes, 1:2), "`positive`")
    }
  })
}

test_that("look-alike labels are noticed in any alphabet, and through invisible characters", {
  skip_if_not(l10n_info()$`UTF-8`)
  twins <- list(
    c("s\u00ed", "S\u00cd"), c("\u0414\u0430", "\u0434\u0430"), c("Yes", "Yes\u200b"),
    c("Yes", "\ufeffYes")
  )
  for (pair in twins) expect_refused(tally_of(pair, 1:2, positive = pair[[1]]), "look like one")
})

test_that("text read in the wrong encoding is kept apart, and shown by its bytes", {
  town <- c("a", "\xf7\xa1\xbd\xad")
  expect_identical(nrow(assess(tally_of(0:1, 1:2, by = list(town = town)), n)), 2L)
  x <- tally_classes(truth = town, predicted = town)
  expect_match(levels(confusion_matrix(x)$truth), "^a$|^<f7>")
})
