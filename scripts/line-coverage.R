# Measures the share of lines that the tests run, in R and in C++. Generated files are left out.
# covr cannot follow a function that is kept in a list, as in the catalog, so it counts as not run.

Sys.setenv(NOT_CRAN = "true")
# At covr's own -O0, the core is so slow that the tests take far longer.
options(covr.flags = c(CXX17FLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
# All the tests: tests/testthat.R would leave out the queries and the simulations.
tests <- sprintf(
  "testthat::test_dir(%s, package = 'hitmiss', load_package = 'installed')",
  deparse(normalizePath("tests/testthat"))
)
coverage <- covr::package_coverage(
  type = "none", code = tests, line_exclusions = list("R/RcppExports.R", "src/RcppExports.cpp")
)
lines <- covr::tally_coverage(coverage, by = "line")
missed <- lines[lines$value == 0, ]
by_file <- tapply(missed$line, missed$filename, toString)
writeLines(paste0(names(by_file), ": ", by_file))

shares <- 100 * tapply(lines$value > 0, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
writeLines(sprintf("%s: %.1f%% of lines", names(shares), shares))
quit(status = as.integer(length(shares) < 2 || any(shares < 95)))
