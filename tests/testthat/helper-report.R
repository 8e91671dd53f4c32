report_tally <- function(scores = "logistic", ...) {
  hitmiss::diabetes_scores |>
    tally_scores("diabetes", tidyselect::all_of(scores), positive = "Yes", ...)
}

printed_lines <- function(x, ...) cli::ansi_strip(utils::capture.output(print(x, ...)))

# As one line, so that a match does not depend on padding or on where lines break.
printed_text <- function(x, ...) gsub(" +", " ", paste(printed_lines(x, ...), collapse = " "))

expect_printed <- function(x, text, ...) {
  testthat::expect_match(printed_text(x, ...), text, fixed = TRUE)
}

awkward_names <- c(
  "<b>a|b</b>", "50% & up_", "$x$ *y* `z`", "\\(a\\) [b](c)", "it's \"q\" -- @r...", "1. #~^{}"
)

render_quietly <- function(file, format, ...) {
  testthat::skip_if_not_installed("rmarkdown")
  if (identical(format, "word_document")) testthat::skip_if_not_installed("flextable")
  rmarkdown::render(file, format, quiet = TRUE, envir = new.env(parent = parent.frame()), ...)
}

# The text of each table cell, and of the whole document.
read_document <- function(file) {
  is_word <- endsWith(file, ".docx")
  document <- if (is_word) xml2::read_xml(unz(file, "word/document.xml")) else xml2::read_html(file)
  text_at <- \(path) trimws(gsub("\\s+", " ", xml2::xml_text(xml2::xml_find_all(document, path))))
  list(
    cells = text_at(if (is_word) "//w:tc" else "//td | //th"),
    tables = length(text_at(if (is_word) "//w:tbl" else "//table")),
    text = text_at(if (is_word) "//w:body" else "//body")
  )
}

draft_report <- function(folder, template = "evaluation") {
  testthat::skip_if_not_installed("rmarkdown")
  rmarkdown::draft(file.path(folder, paste0(template, ".Rmd")), template, "hitmiss", edit = FALSE)
}

blocks_of <- function(section, type) Filter(\(block) block$type == type, section)

# A section's table, as a data frame of its cells under their headers.
table_of <- function(section, which = 1) {
  columns <- blocks_of(section, "table")[[which]]$columns
  vctrs::new_data_frame(rlang::set_names(lapply(columns, `[`, -1), vapply(columns, `[`, "", 1)))
}

words_of <- function(section) paste(unlist(lapply(section, `[[`, "text")), collapse = " ")

expect_words <- function(section, text) expect_match(words_of(section), text, fixed = TRUE)

rank_auc <- function(y, score) mean(rank(score)[y] - seq_len(sum(y))) / sum(!y)

# The cells of a table with a row per metric, by name.
cells_of <- function(section, which = 1, column = 2) {
  table <- table_of(section, which)
  rlang::set_names(table[[column]], table[[1]])
}

expect_starts <- function(cells, starts) {
  expect_identical(substr(unname(cells), 1, nchar(starts)), unname(starts))
}

percent_of <- function(share) sprintf("%.1f%%", 100 * share)
