# How many labels a study needs, and in which strata. Its rows stay as they are, and more of them
# are labelled.

plan_columns <- c("cases", "labelled", "n", "more")

# `study` is as result-size-search.R says, and `judge(tally, ci)` gives its results.
plan_labels <- function(x, study, judge) {
  check_contents(x)
  ci <- ci_analytic(study$level, std_error = TRUE)
  plans <- lapply(seq_len(nrow(x$groups)), function(group) {
    own <- keep_groups(x, group)
    if (!is.null(x$decision)) own <- take_decision(own, x, group)
    plan_group_labels(own, study, \(x) judge(x, ci))
  })
  new_result(as.list(vctrs::vec_rbind(!!!do.call(c, plans))))
}

# For a tally of one group: a data frame for each row of its results, and each value asked.
plan_group_labels <- function(x, study, run) {
  observation <- observation_of(x)
  pilot <- run(x)
  aim <- study$aim(pilot)
  is_clustered <- has_clusters(x$design)
  apart <- if (is_clustered) without_clusters(x) else x
  plan <- observation$label_plan(apart)
  check_group_names(union(names(x$groups), names(plan$strata)), c(names(study$asked), plan_columns))
  check_group_names(names(plan$strata))
  is_void <- any(plan$labelled == 0)
  run_at <- \(labels) run(plan$expect(labels))
  if (!is_void) shares <- label_shares(run_at, plan$labelled, plan$cases)
  # What clusters add to the squared error stays, however many cases are labelled.
  noise <- \(result) 1 / aim$strength(result)^2
  added <- pmax(noise(pilot) - noise(if (is_clustered) run(apart) else pilot), 0, na.rm = TRUE)
  notes <- notes_of(pilot)
  keys <- .subset(pilot, columns_before(pilot, "metric"))
  asked <- expand.grid(value = seq_along(study$asked[[1]]), row = seq_len(nrow(pilot)))
  Map(function(row, value) {
    most <- 1 / aim$goal[[(value - 1) * nrow(pilot) + row]]^2
    has_interval <- !is_void && !is.na(pilot$method[[row]])
    is_open <- has_interval && is.na(aim$note[[row]])
    would_do <- \(labels) isTRUE(noise(run_at(labels))[[row]] + added[[row]] <= most)
    labels <- if (is_open && isTRUE(noise(pilot)[[row]] <= most)) {
      plan$labelled
    } else if (is_open) {
      fewest_labels(would_do, shares[row, ], plan$labelled, plan$cases)
    }
    note <- if (is_void) {
      new_note("undefined", observation$unknown_note(x))
    } else if (!has_interval) {
      notes[[row]] %|% new_note("size_no_interval")
    } else {
      beyond <- new_note(paste0("size_all_labels_", names(study$asked)))
      join_notes(value_notes(notes[[row]]), aim$note[[row]] %|% note_where(is.null(labels), beyond))
    }
    counts <- lapply(list(plan$cases, plan$labelled, labels %||% (plan$cases * NA)), round)
    vctrs::data_frame(
      !!!slice_columns(keys, row), !!!slice_columns(study$asked, value),
      !!!slice_columns(.subset(pilot, c("metric", "estimate")), row),
      !!!plan$strata[setdiff(names(plan$strata), names(keys))],
      !!!rlang::set_names(c(counts, list(counts[[3]] - counts[[2]])), plan_columns), note = note
    )
  }, asked$row, asked$value)
}

# Neyman's N s, with a row for each result and a column for each stratum. Labelling the rest of a
# stratum takes its square, times 1 / n - 1 / N, off the variance.
label_shares <- function(run_at, labelled, cases) {
  variance <- run_at(labelled)$std.error^2
  shares <- matrix(0, length(variance), length(cases))
  for (stratum in which(cases > labelled)) {
    gain <- variance - run_at(replace(labelled, stratum, cases[[stratum]]))$std.error^2
    gain[which(gain < 1e-9 * variance)] <- 0
    shares[, stratum] <- sqrt(gain / (1 / labelled[[stratum]] - 1 / cases[[stratum]]))
  }
  # With no standard error to go by, the strata's sizes remain.
  ifelse(is.na(shares), rep(cases, each = length(variance)), shares)
}

# Each stratum's labels, in proportion to `shares` but between those that it has and its `cases`.
# NULL if none `would_do()`.
fewest_labels <- function(would_do, shares, labelled, cases) {
  used <- shares > 0
  labels_at <- \(scale) pmin(pmax(ceiling(exp(scale) * shares - 1e-6), labelled), cases)
  if (!any(used) || !would_do(ifelse(used, cases, labelled))) {
    return(NULL)
  }
  ends <- log(c(min((labelled / shares)[used]), max((cases / shares)[used])))
  while (diff(ends) > 0.005) {
    ends[[1 + would_do(labels_at(mean(ends)))]] <- mean(ends)
  }
  labels_at(ends[[2]])
}
