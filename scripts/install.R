# Installs the package in this folder into the first library that can be written.

library_path <- .libPaths()[[1]]
if (file.access(library_path, mode = 2) != 0) {
  library_path <- Sys.getenv("R_LIBS_USER")
  dir.create(library_path, recursive = TRUE, showWarnings = FALSE)
}
status <- system2(file.path(R.home("bin"), "R"), c("CMD INSTALL -l", shQuote(library_path), "."))
quit(status = status)
