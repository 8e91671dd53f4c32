# Measures the share of lines that the tests run, in R and in C++. Generated files are left out.

Sys.setenv(NOT_CRAN = "true")
coverage <- covr::package_coverage(
  line_exclusions = list("R/RcppExports.R", "src/RcppExports.cpp")
)
lines <- covr::tally_coverage(coverage, by = "line")
missed <- lines[lines$value == 0, ]
by_file <- tapply(missed$line, missed$filename, toString)
writeLines(paste0(names(by_file), ": ", by_file))

shares <- 100 * tapply(lines$value > 0, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
writeLines(sprintf("%s: %.1f%% of lines", names(shares), shares))
quit(status = as.integer(length(shares) < 2 || any(shares < 95)))
