# Runs the coverage study, writes vignettes/coverage.csv and fails if a method misses its target.
# Usage: Rscript simulation/run.R [pattern of study names]. Other studies keep their figures.

library(hitmiss)
source("tests/testthat/helper-population.R")
source("tests/testthat/helper-coverage.R")
source("simulation/studies.R")

options(cli.progress_show_after = Inf)
pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1]]
path <- "vignettes/coverage.csv"

run_cells <- function(study, cells, run) {
  started <- Sys.time()
  found <- lapply(seq_len(nrow(cells)), function(place) {
    set.seed(place)
    cbind(study, cells[place, ], run(cells[place, ]), row.names = NULL)
  })
  message(study, ": ", format(round(Sys.time() - started)))
  do.call(rbind, found)
}

run_study <- function(study) {
  if (study %in% names(many_class_studies)) {
    chosen <- many_class_studies[[study]]
    return(run_cells(study, chosen$cells, \(cell) chosen$run(cell$rows, cell$classes)))
  }
  run_cells(study, two_class_cells, function(cell) {
    two_class_studies[[study]](draw_samples(samples, cell$rows, cell$prevalence), cell$prevalence)
  })
}

studies <- c(names(two_class_studies), names(many_class_studies))
fresh <- do.call(rbind, lapply(grep(pattern, studies, value = TRUE), run_study))
fresh[c("percent", "answer")] <- round(fresh[c("percent", "answer")], 2)
kept <- if (file.exists(path)) read.csv(path)
results <- rbind(kept[kept$study %in% setdiff(studies, fresh$study), ], fresh)
write.csv(results[order(match(results$study, studies)), ], path, row.names = FALSE, quote = FALSE)

for (study in unique(fresh$study)) {
  shown <- fresh[fresh$study == study, ]
  cell <- paste0(
    shown$rows,
    "/",
    ifelse(shown$classes == 2, shown$prevalence, paste0("K", shown$classes))
  )
  cat("\n", study, "\n", sep = "")
  print(round(
    tapply(shown$percent, lapply(list(shown$metric, cell), \(x) factor(x, unique(x))), c),
    1
  ))
}

judged <- merge(fresh, targets)
judged <- judged[judged$rows >= judged$from_rows, ]
missed <- judged$percent < judged$least | judged$percent > judged$most
if (any(missed)) {
  print(judged[missed, ], row.names = FALSE)
}
cat(sum(!missed), "figures met their targets and", sum(missed), "missed\n")
quit(status = as.integer(any(missed)))
