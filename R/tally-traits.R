# What a tally holds, and the errors for a function that needs something else.

has_scores <- function(x) outcome_of(x)$has_scores(x)

ledgers_of <- function(x) outcome_of(x)$ledgers(x)

stray_classes <- function(x) outcome_of(x)$strays(x)

is_pooled <- function(x) isTRUE(x$decision$pooled)

check_one_ranking <- function(x, what) {
  if (is_pooled(x)) {
    abort_call(c(
      "{what} needs one ranking, and each of the pooled groups had its own cut.",
      i = "Use the tally as it was before the decision."
    ))
  }
}

takes_decision <- function(x) outcome_of(x)$takes_decision(x)

has_decision <- function(x) !takes_decision(x) || !is.null(x$decision)

check_two_classes <- function(x, what) check_able(x, "two_classes", what)

check_scores <- function(x, what) {
  check_one_ranking(x, what)
  if (!has_scores(x)) {
    abort_call(c(
      "{what} needs scores, and this tally holds only predicted labels or counts.",
      i = outcome_of(x)$to_get_scores
    ))
  }
}

check_label_decision <- function(x, what) {
  check_able(x, "several_labels", what)
  check_decision(x, what)
}

check_decision <- function(x, what) {
  if (!has_decision(x)) {
    span <- signif(score_range(x), 4)
    abort_call(c(
      "{what} needs a decision about which scores are flagged.",
      i = paste0(
        "Add one with {.fn at_threshold}",
        if (is_within_unit(span)) ", as in {.code x |> at_threshold(0.5)}",
        if (can(x, "two_classes")) ", or {.fn at_top}." else "."
      ),
      i = if (!is_within_unit(span)) "The scores run from {span[[1]]} to {span[[2]]}.",
      if (is_within_unit(span)) threshold_bullet()
    ))
  }
}

# The least and greatest score, which are at the ends of each group.
score_range <- function(x) {
  tables <- c(x$tables, x$packed$tables)
  ends <- lapply(tables, \(table) table$score[c(table$starts, table$starts + 1L)])
  range(unlist(ends), na.rm = TRUE)
}

is_within_unit <- function(span) span[[1]] >= 0 && span[[2]] <= 1

# For each classifier.
are_probabilities <- function(x) {
  vapply(x$tables, \(table) has_probabilities(set_field(x, "tables", list(table))), NA)
}

has_probabilities <- function(x) {
  has_scores(x) && x$direction == "higher" && is.null(x$levels) && !isTRUE(x$raw_scores) &&
    is_within_unit(score_range(x))
}

check_probabilities <- function(x, what) {
  check_scores(x, what)
  if (x$direction == "lower") {
    abort_call(c(
      "{what} needs probabilities of the positive class, and the direction is {.val lower}.",
      i = "Tally {.code 1 - score} with the default direction."
    ))
  }
  if (isTRUE(x$raw_scores)) {
    abort_call(c(
      "{what} needs probabilities, and this tally was given {.arg scores}.",
      i = "If each row sums to 1, give them as {.arg probs}.",
      i = "If each is its own class's probability against the rest, use {.fn tally_each_class}."
    ))
  }
  check_unit_range(score_range(x), what)
}

check_unit_range <- function(span, what, way_out = NULL) {
  if (!is_within_unit(span)) {
    abort_data(c(
      "{what} needs probabilities, and the scores run from {signif(span[[1]], 4)} to
       {signif(span[[2]], 4)}.",
      i = "Bring them into [0, 1]: divide percentages by 100, or apply {.fn plogis} to log-odds.",
      i = way_out
    ))
  }
}
