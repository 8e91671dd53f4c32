# Runs tests on the installed package, and counts them. A test that warns has failed.

run_tests <- function(folder, filter = NULL) {
  Sys.setenv(NOT_CRAN = "true")
  judge_tests(as.data.frame(testthat::test_dir(
    folder,
    filter = filter, package = "hitmiss", load_package = "installed", reporter = "check",
    stop_on_failure = FALSE
  )))
}

judge_tests <- function(results) {
  failed <- results$failed > 0 | results$error | results$warning > 0
  data.frame(failed = failed, skipped = results$skipped & !failed)
}

report_and_quit <- function(tests) {
  passed <- sum(!tests$failed & !tests$skipped)
  cat(sprintf("%d passed, %d failed, %d skipped\n", passed, sum(tests$failed), sum(tests$skipped)))
  quit(status = as.integer(any(tests$failed)))
}
