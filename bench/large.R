# Times hitmiss beside the bare GROUP BY, on rows that each engine generates as it reads them.
# Usage: Rscript bench/large.R [share of the full size] [duckdb|spark|merge]...

library(hitmiss)
source("tests/engines/connect.R")

arguments <- commandArgs(trailingOnly = TRUE)
share <- as.numeric(c(arguments, 1)[[1]])
jobs <- if (length(arguments) > 1) arguments[-1] else c("merge", "duckdb", "spark")

# 30% are positive. The scores are a function of the row number, so every pass sees the same rows.
generated_rows <- function(numbers) {
  paste(
    "SELECT y, (id * 7919 % 1000003 + 400000 * y) / CAST(1400003 AS DOUBLE) AS score",
    "FROM (SELECT id, CASE WHEN id % 10 < 3 THEN 1 ELSE 0 END AS y FROM", numbers, ") AS cases"
  )
}

bare_auc <- function(connection, rows) {
  totals <- DBI::dbGetQuery(connection, paste(
    "SELECT y, FLOOR(score * 10000 + 0.5) AS bin, CAST(COUNT(*) AS DOUBLE) AS n",
    "FROM (", rows, ") AS scored GROUP BY 1, 2"
  ))
  cells <- stats::xtabs(n ~ bin + y, totals)
  below <- cumsum(cells[, "0"]) - cells[, "0"] / 2
  sum(cells[, "1"] * below) / prod(colSums(cells))
}

hitmiss_auc <- function(connection, rows) {
  tally <- tally_scores(dplyr::tbl(connection, dbplyr::sql(rows)), "y", "score", digits = 4)
  assess(tally, "auc")$estimate
}

peak_megabytes <- function() {
  line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

# The two take turns, so that a change in the machine's load falls on both.
compare <- function(engine, connection, numbers, size, rounds = 2) {
  ways <- list(bare = bare_auc, hitmiss = hitmiss_auc)
  for (way in ways) way(connection, generated_rows(sprintf(numbers, 1e5)))
  rows <- generated_rows(sprintf(numbers, size))
  cat(sprintf("\n%s, %s rows\n", engine, format(size, big.mark = ",", scientific = FALSE)))
  runs <- do.call(rbind, lapply(rep(names(ways), rounds), function(way) {
    time <- system.time(auc <- ways[[way]](connection, rows))
    data.frame(way, auc, seconds = time[[3]], cpu_seconds_in_r = time[[1]] + time[[2]])
  }))
  print(runs, digits = 10, row.names = FALSE)
  stopifnot("The AUCs differ" = diff(range(runs$auc)) < 1e-9)
  seconds <- tapply(runs$seconds, runs$way, min)
  ratio <- seconds[["hitmiss"]] / seconds[["bare"]]
  cat(sprintf("hitmiss / bare: %.2f. R's peak memory: %.0f MB\n", ratio, peak_megabytes()))
  ratio
}

bench_merge <- function() {
  set.seed(1)
  tallies <- replicate(2000, simplify = FALSE, {
    tally_scores(truth = stats::rbinom(1000, 1, 0.3), score = stats::runif(1000))
  })
  cat("\nc() of tallies with 1,000 distinct scores each\n")
  for (count in c(250, 500, 1000, 2000)) {
    time <- system.time(do.call(c, tallies[seq_len(count)]))
    cat(sprintf("%5d tallies: %.2f s, %.2f s of CPU\n", count, time[[3]], time[[1]] + time[[2]]))
  }
}

bench_duckdb <- function() {
  connection <- local_duckdb()
  ratio <- compare("DuckDB", connection, "range(%.0f) AS numbers(id)", 1e9 * share)
  stopifnot("R took 1 GB" = peak_megabytes() < 1024, "Too slow" = share < 1 || ratio <= 1.2)
}

bench_spark <- function() {
  connection <- local_spark()
  compare("Spark with two executors", connection, "range(%.0f)", 1e8 * share)
}

for (job in jobs) switch(job, merge = bench_merge(), duckdb = bench_duckdb(), spark = bench_spark())
