#' Add tallies
#'
#' The result is the tally of all their rows, so data can be tallied in chunks. Classifiers and
#' groups are matched by name, and clusters and strata by value.
#' To add many, pass them all at once: `do.call(c, tallies)`.
#'
#' Pairing survives only if every tally has it, for the same classifiers.
#'
#' @param ... Tallies that agree in `positive`, `direction`, `digits`, weighting, amounts, labelling
#'   and grouping columns, have no `horizon`, and have not been through an `at_*()` function.
#' @return A tally.
#' @export
#' @examples
#' first <- tally_scores(diabetes_scores[1:100, ], diabetes, logistic, positive = "Yes")
#' rest <- tally_scores(diabetes_scores[-(1:100), ], diabetes, logistic, positive = "Yes")
#' c(first, rest) |> assess(n, auc)
c.hitmiss_tally <- function(...) {
  tallies <- Filter(Negate(is.null), unname(list(...)))
  tallies <- lapply(tallies, check_tally, "Everything in c()", unlabelled = TRUE)
  check_addable(tallies)
  columns <- names(tallies[[1]]$groups)
  keys <- rlang::try_fetch(
    vctrs::vec_rbind(!!!lapply(tallies, \(tally) tally$groups[columns])),
    vctrs_error = \(error) abort_data("The tallies' groups differ in type.", parent = error)
  )
  warn_of_twin_groups(keys)
  add_tallies(number_cases_apart(tallies), keys)
}

check_addable <- function(tallies) {
  for (tally in tallies) {
    check_undecided(tally, "added")
    check_able(tally, "adding", "Adding tallies")
  }
  traits <- list(
    "what they hold" = \(x) outcome_of(x)$holds(x),
    "`absent`" = \(x) if (isTRUE(x$drops_absent)) "drop" else "keep",
    "having been through `at_answered()`" = is_answered,
    "having a truth" = \(x) can(x, "truth"),
    "`positive`" = \(x) x$positive,
    "`direction`" = \(x) x$direction,
    "`digits`" = \(x) x$digits,
    "how their rows were labelled" = \(x) observation_of(x)$outline(x),
    "having `weights`" = has_weights,
    "their `amounts`" = \(x) names(x$amounts),
    "their `cluster` columns" = \(x) if (has_clusters(x$design)) x$design$cluster,
    "their `strata` columns" = \(x) if (length(x$design$strata) > 0) x$design$strata,
    "the levels of their scores" = \(x) x$levels,
    "their `by` columns" = \(x) sort(names(x$groups))
  )
  for (trait in names(traits)) {
    found <- unique(lapply(tallies, traits[[trait]]))
    if (length(found) > 1) {
      abort_call(c(
        "Tallies can be added only if they agree in {trait}.",
        x = "One has {describe(found[[1]])} and another {describe(found[[2]])}.",
        i = "Make them all with the same arguments."
      ))
    }
  }
}

check_undecided <- function(x, action) {
  if (!is.null(x$decision) || !is.null(x$prevalence)) {
    abort_call(c(
      "A tally cannot be {action} after {.fn at_threshold}, {.fn at_top} or {.fn at_prevalence}.",
      i = "Call that function afterwards instead."
    ))
  }
}

# `keys` has the new group of each old one, tally after tally.
add_tallies <- function(tallies, keys) {
  if (is_answered(tallies[[1]])) {
    return(keep_answered(add_tallies(lapply(tallies, with_unanswered), keys)))
  }
  for (x in tallies) if (!is.null(x$ledger) || needs_ledger(x)) check_contents(x)
  observation <- observation_of(tallies[[1]])
  if (length(tallies) > 1) tallies <- observation$align(tallies)
  groups <- index_groups(as.list(keys))
  owner <- rep(seq_along(tallies), vapply(tallies, \(x) nrow(x$groups), 0L))
  new_groups <- unname(split(groups$index %||% rep(1L, length(owner)), owner))
  sum <- with_flags(tallies[[1]], abstain = any(vapply(tallies, abstains, NA)))
  sum$groups <- groups$keys
  sum$dropped <- sum(vapply(tallies, `[[`, 0, "dropped"))
  sum <- with_weightless(sum, unlist(lapply(tallies, `[[`, "weightless")))
  sum$missing_by_score <- Reduce(
    \(first, second) Map(`+`, first, second),
    Filter(length, lapply(tallies, `[[`, "missing_by_score"))
  )
  sum$recurring <- pool_recurring(tallies, names(keys))
  sum$classifiers <- unique(unlist(lapply(tallies, `[[`, "classifiers")))
  sampling <- add_designs(tallies)
  sum <- observation$settle(outcome_of(sum)$add(sum, tallies, new_groups, sampling$new_keys))
  with_design(add_mapped_sets(sum, tallies, new_groups), sampling$design)
}

# `sum` is the first tally with the new groups. `new_groups` and `new_keys` map each tally's groups
# and clusters to the sum's.
add_two_class_tallies <- function(sum, tallies, new_groups, new_keys) {
  sum$negative <- shared_negative(tallies)
  places <- lapply(tallies, \(x) match(sum$classifiers, x$classifiers))
  if (!is.null(sum$amounts)) sum$amounts <- Reduce(`|`, lapply(tallies, `[[`, "amounts"))
  recount <- \(entries, paired) count_entries(bind_entries(entries), sum, paired)
  if (!anyNA(unlist(places)) && all(vapply(tallies, \(x) !is.null(x$ledger), NA))) {
    entries <- Map(ledger_entries, tallies, new_groups, places, new_keys)
    return(replace(sum, c("tables", "ledger"), recount(entries, paired = TRUE)))
  }
  sum$tables <- lapply(asplit(do.call(cbind, places), 1), function(own) {
    if (!needs_ledger(sum) && !is_pooled(sum)) {
      return(add_tables(own, tallies, new_groups, nrow(sum$groups)))
    }
    entries <- Map(function(x, groups, place, keys) {
      if (!is.na(place)) entries_of(pick_classifier(x, place), groups, keys)
    }, tallies, new_groups, own, new_keys)
    recount(entries, paired = FALSE)$tables[[1]]
  })
  set_field(sum, "ledger", NULL)
}

# `places` says which table is the classifier's in each tally, or is NA.
add_tables <- function(places, tallies, new_groups, groups) {
  has <- !is.na(places)
  plans <- Map(function(x, place) {
    new_plan(pick_classifier(x, place), decided = FALSE)
  }, tallies[has], places[has])
  weighted <- tallies[[1]]$weighted
  table <- in_core(core_add_tables(plans, new_groups[has], groups, weighted, thread_count())) %||%
    abort_limit(c(
      "A tally holds at most {format_count(.Machine$integer.max)} distinct scores.",
      i = "Round them with {.arg digits}."
    ))
  if (is.double(table$positive$cases)) total_cases(table$positive$cases, table$negative$cases)
  table
}

shared_negative <- function(tallies) {
  negatives <- stats::na.omit(unique(vapply(tallies, `[[`, "", "negative")))
  if (length(negatives) > 1) {
    abort_data(c(
      "There must be two classes, but the tallies' negative classes are {.val {negatives}}.",
      twins_bullets(negatives) %||% c(i = "Code the truth alike in every chunk.")
    ))
  }
  negatives[1]
}
