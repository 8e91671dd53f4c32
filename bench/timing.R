# How the benchmark measures things.

seconds_of <- function(run) {
  gc()
  started <- Sys.time()
  value <- run()
  list(seconds = as.double(Sys.time() - started, units = "secs"), value = value)
}

# Interleaved runs, a column for each. A call's time depends on the memory that the one before it
# left, so each round has a new order. The first round's values go to `inspect(name, value)`.
# After three rounds, a run that has taken ten seconds in all sits out the rest, as NA.
time_runs <- function(runs, rounds, inspect = \(name, value) NULL) {
  times <- matrix(NA_real_, rounds, length(runs), dimnames = list(NULL, names(runs)))
  for (round in seq_len(rounds)) {
    is_due <- round <= 3 | colSums(times, na.rm = TRUE) < 10
    for (name in sample(names(runs)[is_due])) {
      timed <- seconds_of(runs[[name]])
      if (round == 1) inspect(name, timed$value)
      times[round, name] <- timed$seconds
      rm(timed)
    }
  }
  times
}

# Linux keeps a process's peak resident memory, and lets it be reset.
peak_bytes <- function(run, collect = TRUE) {
  read <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    1024 * as.double(gsub("[^0-9]", "", line))
  }
  if (collect) gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- read("^VmRSS")
  run()
  read("^VmHWM") - before
}

# Replaces the rows of `path` that have the same first column.
save_figures <- function(fresh, path) {
  kept <- if (file.exists(path)) read.csv(path)
  write.csv(rbind(kept[!kept[[1]] %in% fresh[[1]], ], fresh), path, row.names = FALSE)
}

# A way to do a job: the call that is timed, and how to read its answer, which is not.
way <- function(run, answer = as.double) list(run = run, answer = answer)

# For a call that gives one number, and is too quick to time alone.
looped_way <- function(run, calls) way(\() vapply(seq_len(calls), \(call) run(), 0))

with_threads <- function(threads, run) {
  function() {
    old <- options(hitmiss.threads = threads)
    on.exit(options(old))
    run()
  }
}

without_avx2 <- function(run) {
  set_wide_vectors <- utils::getFromNamespace("core_set_wide_vectors", "hitmiss")
  function() {
    old <- set_wide_vectors(FALSE)
    on.exit(set_wide_vectors(old))
    run()
  }
}

package_of <- function(name) sub(" .*", "", name)

installed_ways <- function(ways) {
  ways[vapply(package_of(names(ways)), requireNamespace, NA, quietly = TRUE)]
}

# Every peer runs at a tenth of the size; those within twice the fastest there go on to full size.
contenders <- function(job) {
  ways <- installed_ways(job$ways(job$size / job$screen))
  peers <- ways[package_of(names(ways)) != "hitmiss"]
  if (length(peers) < 2) {
    return(names(peers))
  }
  times <- time_runs(lapply(peers, `[[`, "run"), 1)[1, ]
  union(names(times)[times <= 2 * min(times)], intersect(job$always, names(peers)))
}

run_job <- function(job) {
  set.seed(1)
  peers <- contenders(job)
  set.seed(1)
  ways <- job$ways(job$size)
  ways <- ways[package_of(names(ways)) == "hitmiss" | names(ways) %in% peers]
  expected <- NULL
  check <- function(name, value) {
    if (is.null(ways[[name]]$answer)) {
      return()
    }
    answer <- unname(ways[[name]]$answer(value))
    if (is.null(expected)) {
      expected <<- answer
    }
    agreement <- all.equal(expected, answer, tolerance = job$tolerance)
    if (!isTRUE(agreement)) stop(job$name, ": ", name, " disagrees. ", agreement)
  }
  ms <- 1000 * time_runs(lapply(ways, `[[`, "run"), job$rounds, check) / job$calls
  over_rounds <- \(summarise) signif(unname(apply(ms, 2, summarise, na.rm = TRUE)), 4)
  data.frame(
    job = job$name,
    way = names(ways),
    ms = over_rounds(stats::median),
    fastest = over_rounds(min),
    slowest = over_rounds(max)
  )
}

# `ways(size)` gives the named ways, hitmiss's first. A name starts with its package.
new_job <- function(
  name,
  ways,
  size = 1e7,
  rounds = 9,
  tolerance = 1e-9,
  always = NULL,
  calls = 1,
  screen = 10
) {
  as.list(environment())
}
