# Fails on any finding of R CMD check, but for notes that come from the machine, and counts
# the tests if it ran them. Usage: Rscript scripts/check-report.R hitmiss.Rcheck

source("scripts/test-report.R")
folder <- commandArgs(trailingOnly = TRUE)
findings <- tools::check_packages_in_dir_details(logs = file.path(folder, "00check.log"))
findings <- findings[findings$Status %in% c("NOTE", "WARNING", "ERROR"), ]
is_absent_suggestion <- findings$Check == "package dependencies" & findings$Status == "NOTE" &
  grepl("^Packages? suggested but not available for checking:[^:]*$", findings$Output)
findings <- findings[!is_absent_suggestion, ]
print(findings)
if (nrow(findings) > 0) quit(status = 1)
tests <- file.path(folder, "tests")
if (dir.exists(tests)) report_and_quit(judge_tests(readRDS(file.path(tests, "results.rds"))))
