pima_report_tally <- function(scores = "logistic", ...) {
  tally_scores(hitmiss::pima_scores, "diabetes", tidyselect::all_of(scores), positive = "Yes", ...)
}

printed_lines <- function(x, ...) cli::ansi_strip(utils::capture.output(print(x, ...)))

# As one line, so that a match does not depend on padding or on where lines break.
printed_text <- function(x, ...) gsub(" +", " ", paste(printed_lines(x, ...), collapse = " "))

expect_printed <- function(x, text, ...) {
  testthat::expect_match(printed_text(x, ...), text, fixed = TRUE)
}
