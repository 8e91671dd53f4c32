library(testthat)
library(hitmiss)

# To keep CI short, the simulations and size limits are left to `make test`, and the queries to
# `make test-engines`. CRAN allows ten minutes, so it is also spared most drawing and knitting.
simulations <- "coverage|size|tuned|limits|damage|design-intervals"
queries <- "database(-amounts|-design|-keys|-long|-types)?$"
slow <- if (!identical(Sys.getenv("NOT_CRAN"), "true")) "plot-[^t]|knit|report-[mv]"
filter <- paste(c(simulations, queries, slow), collapse = "|")
results <- as.data.frame(test_check("hitmiss", filter = filter, invert = TRUE))
saveRDS(results[c("failed", "error", "warning", "skipped")], "results.rds")
