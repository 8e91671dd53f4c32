# CRAN allows two threads at most, and may lack any suggested package.
on_cran <- !identical(Sys.getenv("NOT_CRAN"), "true")

local_threads <- function(threads, frame = parent.frame()) {
  if (on_cran) threads <- min(threads, 2)
  withr::local_options(hitmiss.threads = threads, .local_envir = frame)
}

# There, and under `make windows`, a test is skipped where it first reaches for an absent package.
if (on_cran || identical(Sys.getenv("_R_CHECK_FORCE_SUGGESTS_"), "false")) {
  `::` <- function(package, name) {
    package <- as.character(substitute(package))
    skip_if_not_installed(package)
    getExportedValue(package, as.character(substitute(name)))
  }
}
