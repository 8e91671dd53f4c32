# Calls that could grow faster than their job, each beside the plainer call that shows its size.

rest_ways <- function(y, p, class) {
  by <- list(site = (seq_along(y) - 1) %/% 100)
  tally <- \(unit) at_threshold(tally_scores(truth = y, score = p, by = by, cluster = unit))
  plain <- tally(NULL)
  clustered <- tally((seq_along(y) - 1) %/% 10)
  spanning <- tally(seq_along(y) %% 40)
  compare <- function(x, metric, against = "rest") {
    way(\() assess_difference(x, !!metric, between = "site", .against = against), NULL)
  }
  list(
    hitmiss = compare(plain, "recall"),
    `hitmiss against one group` = compare(plain, "recall", "reference"),
    `hitmiss AUC` = compare(plain, "auc"),
    `hitmiss with clusters` = compare(clustered, "recall"),
    `hitmiss AUC with clusters` = compare(clustered, "auc"),
    `hitmiss with clusters across groups` = compare(spanning, "recall")
  )
}

paired_class_ways <- function(size) {
  truth <- sample(rep_len(1:1000, size))
  guess <- \() ifelse(stats::runif(size) < 0.7, truth, sample(truth))
  x <- tally_classes(truth = truth, predicted = list(a = guess(), b = guess()))
  list(
    hitmiss = way(\() assess_difference(x, "f1"), NULL),
    `hitmiss assess()` = way(\() assess(x, "f1"), NULL)
  )
}

tiny_group_ways <- function(y, p, class) {
  x <- at_threshold(tally_scores(truth = y, score = p, by = list(g = (seq_along(y) - 1) %/% 10)))
  list(
    hitmiss = way(\() assess(x), NULL),
    `hitmiss without an interval` = way(\() assess(x, ci = NULL), NULL)
  )
}

look_alike_ways <- function(y, p, class) {
  by <- list(branch = sprintf("Branch %d", sample(length(y))))
  check <- utils::getFromNamespace("warn_of_twin_groups", "hitmiss")
  list(
    hitmiss = way(\() tally_scores(truth = y, score = p, by = by), NULL),
    `hitmiss check alone` = way(\() check(by), NULL)
  )
}

jobs <- c(jobs, list(
  rows_job("growth_rest", rest_ways, size = 1e5, rounds = 3),
  new_job("growth_classes", paired_class_ways, size = 5e4, rounds = 5),
  rows_job("growth_groups", tiny_group_ways, size = 1e6, rounds = 5),
  rows_job("growth_names", look_alike_ways, size = 1e6, rounds = 3)
))
