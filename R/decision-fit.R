# Warnings for a rule that meets scores which it may not fit.

# The least and greatest score; a classifier that has none gives an empty range within [0, 1].
table_range <- function(table) {
  if (length(table$score) == 0) c(0, 0) else score_range(list(tables = list(table)))
}

# TRUE if a tally's scores are all in [0, 1], FALSE if no classifier's are, and otherwise NULL.
has_unit_scale <- function(x) {
  within <- unique(vapply(x$tables, \(table) is_within_unit(table_range(table)), NA))
  if (length(within) == 1) within
}

# A message, or NULL. `scores` will meet these `rows` of the rule, and `span` is their range.
scale_problem <- function(rule, rows, scores, span) {
  thresholds <- rule$threshold[rows]
  thresholds <- thresholds[is.finite(thresholds)]
  if (length(thresholds) == 0) {
    return(NULL)
  }
  is_foreign <- if (is_within_unit(range(thresholds))) {
    are_no_probabilities(span, attr(rule, "hitmiss_unit_scale", exact = TRUE))
  } else {
    # One low score proves little; many do, and so does a threshold that is far away.
    is_within_unit(span) && all(thresholds < 0 | thresholds > 1) &&
      length(scores) * max(abs(thresholds)) >= 30 && any(scores %% 1 != 0, na.rm = TRUE)
  }
  if (is_foreign) {
    c(
      sprintf(
        "The rule seems to be for another scale: it cuts at %.4g, and the scores run from %.4g to
         %.4g.", thresholds[[1]], span[[1]], span[[2]]
      ),
      i = "Give scores on the scale that made the rule. For the probabilities of a {.fn glm},
           predict with {.code type = \"response\"}."
    )
  }
}

# `unit_scale` is what the rule remembers, which is nothing after a trip through a table.
are_no_probabilities <- function(span, unit_scale) {
  if (is.null(unit_scale)) {
    return(span[[1]] > 1 && span[[2]] > 10)
  }
  # A linear model's probabilities may stray a little.
  unit_scale && (span[[1]] < -0.5 || span[[2]] > 1.5)
}

# A rule that lacks its format has been through a file or a database, which may keep 15 digits.
is_reread <- function(rule) is.null(attr(rule, "hitmiss_format", exact = TRUE))

# Thresholds as numbers, from hexadecimal text too. One among rounded scores is put back on them.
exact_thresholds <- function(rule) {
  threshold <- rule$threshold
  if (!is.numeric(threshold)) threshold <- sub("^NA$", NA, threshold)
  threshold <- as.double(threshold)
  for (digits in setdiff(if (is_reread(rule)) rule$digits, NA)) {
    rounded <- round_scores(threshold, digits)
    at <- which(rule$digits == digits & abs(rounded - threshold) <= 4e-16 * abs(threshold))
    threshold[at] <- rounded[at]
  }
  threshold
}

# A message, or NULL. `rows` gives the rule's row for each of `scores`, or for all.
tie_problem <- function(rule, rows, scores) {
  threshold <- rule$threshold[rows]
  near <- which(abs(scores - threshold) <= 1e-14 * abs(threshold) & is.finite(threshold))
  rows <- rep_len(rows, length(scores))[near]
  scores <- scores[near]
  threshold <- rule$threshold[rows]
  strict <- rule$strict[rows]
  is_lost <- is_flagged(scores, threshold, strict, rule$direction[rows]) == strict &
    !rows %in% rows[scores == threshold]
  if (any(is_lost)) {
    c(
      sprintf(
        "A score misses the threshold %.15g only in digits that a text file drops, so cases that
         tied with it may now fall on the other side.", threshold[is_lost][[1]]
      ),
      i = "Save the rule exactly: with {.fn saveRDS}, with {.code dput(rule, file, \"exact\")}, or
           with its threshold as {.code sprintf(\"%a\", threshold)}."
    )
  }
}

# Both warnings for a tally, for the first classifier that has one. `rows` is the rule's row for
# each group and classifier.
warn_of_misfit <- function(x, rule, rows) {
  rows <- matrix(rows, length(x$tables))
  checks_scale <- is.null(x$levels) && !is_cost_rule(rule)
  for (place in seq_along(x$tables)) {
    table <- x$tables[[place]]
    own <- rows[place, ]
    problem <- c(
      if (checks_scale) scale_problem(rule, own, table$score, table_range(table)),
      if (is_reread(rule)) tie_problem(rule, group_of_rows(table$starts, own), table$score)
    )
    if (!is.null(problem)) {
      return(warn_hitmiss(problem))
    }
  }
}

# The same for `predict()`, where `rows` has the rule's row for each score, or for all.
check_new_scores <- function(rule, rows, scores) {
  if (all(is.na(scores))) {
    return(invisible())
  }
  span <- c(min(scores, na.rm = TRUE), max(scores, na.rm = TRUE))
  if (is_cost_rule(rule)) check_unit_range(span, "A rule from `threshold_cost()`")
  problem <- c(
    if (is.null(rule[["threshold_label"]])) scale_problem(rule, unique(rows), scores, span),
    if (is_reread(rule)) tie_problem(rule, rows, scores)
  )
  if (!is.null(problem)) warn_hitmiss(problem)
}
