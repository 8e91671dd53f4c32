# Lists or installs the R packages that are absent.
# Usage: Rscript scripts/packages.R missing|install [DESCRIPTION field or package]...

arguments <- commandArgs(trailingOnly = TRUE)
description <- read.dcf("DESCRIPTION")[1, ]

packages_in <- function(fields) {
  entries <- unlist(strsplit(description[intersect(fields, names(description))], ","))
  trimws(sub("[(].*", "", entries))
}

wanted <- c(packages_in(arguments), setdiff(arguments[-1], names(description)))
# Debian's R is too old for these; they are tested on conda-forge's R.
wanted <- setdiff(wanted, packages_in("Config/Needs/conda"))
absent <- function() wanted[!nzchar(vapply(wanted, \(name) system.file(package = name), ""))]

if (arguments[[1]] == "missing") {
  cat(absent())
} else {
  if (file.access(.libPaths()[[1]], mode = 2) != 0) {
    dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(Sys.getenv("R_LIBS_USER"), .libPaths()))
  }
  if (length(absent()) > 0) install.packages(absent(), Ncpus = 2)
  if (length(absent()) > 0) stop("Could not install: ", toString(absent()))
}
