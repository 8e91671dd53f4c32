# Runs the database tests on real engines. An engine that does not start is an error.
# Usage: Rscript tests/engines/run.R [duckdb|postgres|spark]...

source("scripts/test-report.R")
source("tests/engines/connect.R")
source("tests/testthat/helper-database.R")

starters <- list(
  duckdb = \(frame) dbi_engine("duckdb", local_duckdb(frame)),
  postgres = function(frame) {
    connect <- local_postgres(frame)
    connection <- withr::local_db_connection(connect(), .local_envir = frame)
    c(dbi_engine("postgres", connection), connect = connect)
  },
  spark = function(frame) {
    connection <- local_spark(frame = frame)
    upload <- function(rows, name) {
      sparklyr::sdf_copy_to(connection, rows, name, overwrite = TRUE)
    }
    list(name = "spark", connection = connection, upload = upload)
  }
)

test_engine <- function(name) {
  cat("==", name, "\n")
  withr::local_options(hitmiss.test_engine = starters[[name]](environment()))
  rbind(run_tests("tests/testthat", "^database$"), run_tests("tests/engines"))
}

names <- commandArgs(trailingOnly = TRUE)
names <- if (length(names) > 0) match.arg(names, names(starters), TRUE) else names(starters)
report_and_quit(do.call(rbind, lapply(names, test_engine)))
