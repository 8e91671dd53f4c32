# conda-forge has no RPostgres. Its odbc will not do: a lost connection makes that abort R.

if (!nzchar(system.file(package = "RPostgres"))) {
  if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)
  install.packages("RPostgres", lib = .Library)
  library(RPostgres)
}
