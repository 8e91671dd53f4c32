# Lints the R code that git tracks or would track. Usage: Rscript scripts/lint.R [file]...

files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  listing <- "ls-files --cached --others --exclude-standard '*.R' '*.Rmd'"
  files <- system2("git", listing, stdout = TRUE)
}
files <- setdiff(files, "R/RcppExports.R")
# So that the helpers of tests and scripts resolve.
library(testthat)
invisible(source_test_helpers("tests/testthat", env = globalenv()))
source("tests/engines/connect.R")
library(hitmiss)
for (file in c("scripts/test-report.R", "simulation/studies.R", "bench/timing.R", "bench/jobs.R")) {
  source(file)
}
found <- parallel::mclapply(files, lintr::lint, mc.cores = 2, mc.preschedule = FALSE)
for (lints in found) if (length(lints) > 0) print(lints)
quit(status = as.integer(sum(lengths(found)) > 0))
