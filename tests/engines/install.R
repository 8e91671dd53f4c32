# Installs, once, what conda-packages.txt cannot list.

source("tests/engines/connect.R")

# conda-forge has no RPostgres. Its odbc will not do: a lost connection makes that abort R.
if (!nzchar(system.file(package = "RPostgres"))) {
  if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)
  install.packages("RPostgres", lib = .Library)
  library(RPostgres)
}

# An environment holds one version of a package, so this one gets a folder of its own.
if (!nzchar(system.file(package = "duckdb", lib.loc = old_duckdb$library))) {
  build <- paste0("r", R.version$major, sub("[.].*", "", R.version$minor), "*")
  invisible(processx::run("micromamba", c(
    "create", "--yes", "--no-deps", "--prefix", old_duckdb$prefix, "--override-channels",
    "-c", "conda-forge", paste("r-duckdb", old_duckdb$version, build, sep = "=")
  )))
}
