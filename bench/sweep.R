# Runs every verb at a usual size and at ten times it, along each dimension, and fails if one grows
# faster than its job.
# Usage: Rscript bench/sweep.R [pattern of "data / dimension / verb"] [factor for all the sizes]

library(hitmiss)
for (name in c("timing", "jobs", "interrupts", "limits", "sweep-cases")) {
  source(sprintf("bench/%s.R", name))
}
invisible(compiler::enableJIT(0))
options(hitmiss.threads = 1, cli.progress_show_after = Inf)

# Ten times the job may cost this many times as much, since it sorts and outgrows the caches.
most_ratio <- 25
# Below these, noise could decide a ratio.
least <- c(seconds = 0.02, bytes = 1e7)

arguments <- commandArgs(trailingOnly = TRUE)
pattern <- c(arguments, "")[[1]]
usual <- as.double(c(arguments[-1], 1)[[1]])
most_seconds <- 20 * sqrt(usual)

# Each call has a process of its own, since memory that an earlier one freed would hide its peak.
cost_of <- function(case, scale) {
  job <- parallel::mcparallel(silent = TRUE, {
    set.seed(1)
    run <- case(scale)
    setTimeLimit(cpu = most_seconds)
    used <- NULL
    # One full collection of garbage can take longer than the job, so its time is left out.
    collected <- sum(gc.time()[1:2])
    bytes <- peak_bytes(\() used <<- system.time(run(), gcFirst = FALSE), collect = FALSE)
    c(seconds = sum(used[1:2]) - sum(gc.time()[1:2]) + collected, bytes = bytes)
  })
  cost <- parallel::mccollect(job)[[1]]
  if (!is.numeric(cost)) stop(if (is.null(cost)) "The process died." else cost)
  cost
}

# Prints a line, and says whether the case passed.
sweep_case <- function(case, name, is_first, squares) {
  # This loads the verb's code, so that no process is timed as it does so.
  if (is_first) utils::capture.output(invisible(case(0.5)()))
  costs <- lapply(c(1, 10) * usual, cost_of, case = case)
  ratios <- costs[[2]] / pmax(costs[[1]], least)
  excuses <- lapply(squares, \(reasons) reasons[vapply(names(reasons), grepl, NA, name)])
  is_square <- c(seconds = length(unlist(excuses)) > 0, bytes = length(excuses$memory) > 0)
  passed <- all(ratios <= most_ratio * ifelse(is_square, 10, 1))
  cat(sprintf(
    "%-58s %6.3f %6.3f %5.0f %5.0f  %s\n", name, costs[[1]][[1]], costs[[2]][[1]],
    costs[[1]][[2]] / 1e6, costs[[2]][[2]] / 1e6,
    if (passed) toString(unlist(excuses)) else "GROWS TOO FAST"
  ))
  passed
}

chosen <- sweep_cases[grepl(pattern, names(sweep_cases))]
cat(sprintf("%-58s %13s %11s\n", "At the usual size, and ten times it", "CPU seconds", "peak MB"))
passed <- mapply(function(case, name, is_first) {
  tryCatch(sweep_case(case, name, is_first, squares), error = function(error) {
    cat(name, "FAILED:", conditionMessage(error), "\n")
    FALSE
  })
}, chosen, names(chosen), !duplicated(sub("/.*/", "", names(chosen))))
cat(sum(passed), "of", length(passed), "passed.\n")
if (!all(passed)) quit(status = 1)
