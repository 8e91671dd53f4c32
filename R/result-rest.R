# Compares each group with the rest of its family.

# How many numbers the rests of one turn may hold.
numbers_per_turn <- 5e6

# As `compare_sets()`. Together the rests may be as large as the tally times its groups, so they
# take turns.
compare_rests <- function(pairs, request, ci, average, claim) {
  family <- pairs$family
  x <- only_for_terms(pairs$x, request$terms)
  if (!is.null(x$decision) && !has_shared_decision(x, family)) {
    abort_call(c(
      "The rest cannot be pooled where each group has its own cut.",
      i = "Compare with one {.arg reference} group, or give all the groups one threshold."
    ))
  }
  brief <- abridge_for_rests(x, family, request, ci)
  compare <- function(groups, ci, claim) {
    both <- with_rest_areas(with_rests(x, brief$x, family, groups), brief$areas, groups)
    pairs <- paired_groups(both, groups, length(family) + seq_along(groups), "rest")
    compare_sets(pairs, request, ci, average, claim)
  }
  turns <- rest_turns(brief$x, family, pairs$value)
  if (length(turns) == 1) {
    return(compare(turns[[1]], ci, claim))
  }
  if (identical(ci$method, "bootstrap")) ci$seed <- new_seed()
  rows_at <- function(ci, some) {
    parts <- lapply(turns, compare, ci, set_field(claim, "adjust", "none"))
    rows <- vctrs::vec_rbind(!!!lapply(unname(parts), pick_columns))
    list(slice_columns(rows, members_of(order(unlist(turns)), nrow(rows) %/% length(family))))
  }
  rows <- adjust_results(rows_at, ci, claim, length(family) * length(x$classifiers))[[1]]
  with_ordinal(new_result(rows, class = "hitmiss_assessment"), request$ordinal)
}

# The groups of each turn. Those of one `value` go together, since `average_over()` sums over them.
rest_turns <- function(x, family, value) {
  # Each turn also reads the whole tally, which is no small part of a shorter one.
  values <- 4
  if (max(value) > values) {
    pool <- fields_of(add_keyed(list(x), family))
    numbers <- sum(rapply(pool[c("tables", "ledger", "matrices", "pairing")], length))
    values <- max(values, numbers_per_turn %/% numbers)
  }
  vctrs::vec_group_loc((value - 1) %/% values)$loc
}

# Groups are not compared case by case, and the metrics of a matrix need no scores.
only_for_terms <- function(x, terms) {
  if (!needs_ledger(x)) x["ledger"] <- list(NULL)
  if (outcome_of(x)$by_class && !is_multilabel(x) && !any(reads_scores(terms))) {
    x[c("tables", "ledger")] <- list(list(), NULL)
  }
  x
}

# list(x, areas): a tally with as few scores as give each rest the same results, and what
# `rest_areas()` keeps of the others. Resamples, weights, maps and searches all read the scores.
abridge_for_rests <- function(x, family, request, ci) {
  reads_all <- any(
    outcome_of(x)$by_class, !takes_decision(x), identical(ci$method, "bootstrap"), x$weighted,
    length(c(x$amounts, x$mapped, x$decision$searches)) > 0
  )
  ranked <- Filter(\(output) any(reads_scores(output$terms)), request$outputs)
  is_area <- vapply(ranked, \(output) any(output_term(output)$name == names(area_slopes)), NA)
  areas <- if (!reads_all && length(ranked) > 0 && all(is_area)) rest_areas(x, family)
  if (reads_all || (length(ranked) > 0 && is.null(areas))) {
    return(list(x = x))
  }
  list(x = with_scores_at_cuts(x), areas = areas)
}

# One score stands for all those that lie between the same two cuts.
with_scores_at_cuts <- function(x) {
  check_contents(x)
  cuts <- sort(unique(c(numeric(), x$decision$value, x$decision$cut)))
  recount_tally(x, into = x, function(entries, places) {
    entries$scores <- lapply(entries$scores, function(score) {
      stretch <- findInterval(score, cuts) + findInterval(score, cuts, left.open = TRUE) + 1L
      score[example_rows(stretch)[stretch]]
    })
    entries
  })
}
