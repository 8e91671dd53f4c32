library(testthat)
library(hitmiss)

results <- as.data.frame(test_check("hitmiss"))
saveRDS(results[c("failed", "error", "warning", "skipped")], "results.rds")
