# Installs the newest CRAN version of each peer into a library of its own.
# Usage: Rscript bench/install-peers.R LIBRARY

library_path <- commandArgs(trailingOnly = TRUE)[[1]]
peers <- c(
  "ModelMetrics", "precrec", "pROC", "yardstick", "ROCR", "bigstatsr", "lightAUC", "SLmetrics",
  "fbroc", "cutpointr", "data.table"
)

dir.create(library_path, recursive = TRUE, showWarnings = FALSE)
.libPaths(c(library_path, .libPaths()))
absent <- function() setdiff(peers, dir(library_path))
if (length(absent()) > 0) install.packages(absent(), lib = library_path, Ncpus = 2)
if (length(absent()) > 0) message("These peers do not install on this R: ", toString(absent()))
