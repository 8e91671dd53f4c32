# Runs the tests on the installed package. Usage: Rscript scripts/test.R [pattern of file names]

source("scripts/test-report.R")
pattern <- commandArgs(trailingOnly = TRUE)
report_and_quit(run_tests("tests/testthat", if (any(nzchar(pattern))) pattern))
