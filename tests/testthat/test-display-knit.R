write_awkward_report <- function(folder) {
  file <- file.path(folder, "names.Rmd")
  writeLines(con = file, c(
    "---", "title: Names", "---", "```{r, echo = FALSE}",
    "rows <- data.frame(y = awkward_names[1:2], g = rep(awkward_names, each = 4))",
    "rows[[awkward_names[[3]]]] <- c(0.9, 0.2, 0.4, 0.6)",
    "model <- awkward_names[[3]]",
    "tally <- tally_scores(rows, y, all_of(model), positive = awkward_names[[1]], by = g)",
    "summary(tally_pool(tally))",
    "confusion_matrix(at_threshold(tally_pool(tally)))",
    "format_metrics(assess(tally, auc))",
    "```"
  ))
  file
}

test_that("summaries, matrices and tables knit to HTML and Word with names as typed", {
  skip_if_not_installed("xml2")
  file <- write_awkward_report(withr::local_tempdir())
  for (format in c("html_document", "word_document")) {
    document <- read_document(render_quietly(file, format))
    expect_identical(document$tables, 4L)
    expect_identical(setdiff(c(awkward_names, "Truth \\ Predicted"), document$cells), character())
    expect_match(document$text, "Positive: <b>a|b</b> (12, 50%)", fixed = TRUE)
    expect_match(document$text, "always guessing 50% & up_ (0.50)", fixed = TRUE)
  }
})

test_that("a table in Word keeps the document's font, its page, and its footnote", {
  skip_if_not_installed("xml2")
  file <- withr::local_tempfile(fileext = ".Rmd")
  chunk <- "format_metrics(assess(report_tally(), auc))"
  writeLines(con = file, c(
    "`r knitr::opts_chunk$set(eval = FALSE)`", "",
    "```{r, eval = TRUE, echo = FALSE, tab.cap = 'Mine'}", chunk, "```"
  ))
  word <- render_quietly(file, "word_document")
  xml <- xml2::read_xml(unz(word, "word/document.xml"))
  count <- \(path) length(xml2::xml_find_all(xml, path))
  expect_identical(count("//w:rFonts[@w:eastAsia]"), 0L)
  expect_identical(count("//w:tr[position() < last()][not(.//w:keepNext)]"), 0L)
  expect_match(utils::tail(read_document(word)$cells, 1), "95%")
  expect_false(grepl("Mine", read_document(word)$text))
})

test_that("they knit to PDF with names as typed", {
  skip_if(any(Sys.which(c("pdflatex", "pdftotext")) == ""), "LaTeX or pdftotext is not installed")
  pdf <- render_quietly(write_awkward_report(withr::local_tempdir()), "pdf_document")
  text <- paste(system2("pdftotext", c("-layout", shQuote(pdf), "-"), stdout = TRUE), collapse = "")
  for (name in awkward_names[1:2]) expect_match(text, name, fixed = TRUE)
  expect_match(text, "Total +12 +12 +24")
})

test_that("a name that starts a sentence does not start a list", {
  skip_if_not_installed("xml2")
  starts <- c("1. a", "a) b", "(i) c", "- d", "+ e", "# f", "> g")
  file <- withr::local_tempfile(fileext = ".md")
  writeLines(markdown_lines(text_block("bullets", starts)), file)
  html <- withr::local_tempfile(fileext = ".html")
  rmarkdown::pandoc_convert(file, "html", output = html)
  expect_identical(xml2::xml_text(xml2::xml_find_all(xml2::read_html(html), "//li")), starts)
})

test_that("the template renders as it is", {
  skip_if_not_installed("ragg")
  document <- read_document(render_quietly(draft_report(withr::local_tempdir()), "html_document"))
  wanted <- c("0.84 (0.79–0.88)", "Brier score", "Recall, threshold 0.5")
  expect_true(all(wanted %in% document$cells))
})

test_that("the template reports on a user's own file, in Word and in Chinese", {
  skip_if_not_installed("ragg")
  folder <- withr::local_tempdir()
  rows <- data.frame(
    "is ill" = as.integer(diabetes_scores$diabetes == "Yes"), site = c("north", "south"),
    "risk points" = -100 * diabetes_scores$logistic, check.names = FALSE
  )
  utils::write.csv(rbind(rows, NA), file.path(folder, "own.csv"), row.names = FALSE)
  params <- list(
    data = "own.csv", truth = "is ill", positive = "1", scores = "risk points", by = "site",
    direction = "lower", threshold = -50, na_rm = TRUE, lang = "zh-TW"
  )
  document <- read_document(render_quietly(draft_report(folder), "word_document", params = params))
  expect_true(all(c("49", "204", "risk points", "south", "召回率") %in% document$cells))
  expect_match(document$text, "（1 列）未納入分析", fixed = TRUE)
  expect_false(grepl("Brier", document$text))
  expect_null(getOption("hitmiss.lang"))
})
