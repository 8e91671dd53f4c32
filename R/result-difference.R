#' Compare classifiers, or groups
#'
#' Compares each classifier with a reference on the same cases, or with `between`, each group with
#' a reference group. `vignette("uncertainty")` gives the methods and their measured error rates.
#'
#' | Metric | Same cases | Independent groups |
#' |---|---|---|
#' | `auc`, `gini` | DeLong's paired test | DeLong's unpaired test |
#' | `accuracy`, `recall`, `specificity` | McNemar's exact test | Newcombe's interval |
#' | Other metrics of counts | The joint posterior | MOVER, which is Newcombe's for a rate |
#' | Other metrics of scores | Influence of each case, or a fixed bootstrap | MOVER |
#'
#' With weights, and for accuracy after [at_prevalence()], the joint posterior replaces McNemar's
#' test.
#'
#' @param .x A tally of two classes. Without `between`, it needs several classifiers and their
#'   pairing, which `paired = FALSE`, [tally_counts()] and `c()` of different classifiers lack.
#' @inheritParams assess
#' @param reference A string: the classifier to compare with. With `between`, a single value of
#'   that column. By default, the first.
#' @param between One of the tally's `by` columns, bare or as a string, or `NULL`. Its groups must
#'   hold different cases.
#' @return The tibble of [assess()], whose `estimate` is the classifier's (or group's) value minus
#'   the reference's. It adds `reference` after `classifier`, `reference_threshold` after
#'   `threshold`, and the two-sided `p.value` after `conf.high`.
#' @export
#' @examples
#' test <- tally_scores(pima_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> assess_difference(auc)
#' test |> at_threshold(0.5) |> assess_difference(recall, f1, reference = "tree")
assess_difference <- function(.x, ..., reference = NULL, between = NULL, ci = ci_analytic()) {
  check_leading_tally(.x, ...names())
  check_two_classes(.x, "`assess_difference()`")
  check_ci(ci, .x)
  request <- request_for(.x, rlang::enquos(...))
  between <- rlang::enquo(between)
  paired <- rlang::quo_is_null(between)
  pairs <- if (paired) pair_classifiers(.x, reference) else pair_groups(.x, between, reference)

  points <- estimate_points(pairs$plan, request$terms)
  described <- lapply(request$outputs, describe_output, pairs$plan, points)
  sides <- lapply(pairs[c("first", "second")], comparison_side, pairs$plan, points, described)
  differences <- Map(describe_difference, sides$first$described, sides$second$described)
  comparison <- c(sides, list(paired = paired, estimates = lapply(differences, `[[`, "estimate")))
  tests <- if (is.null(ci)) {
    lapply(comparison$estimates, no_test)
  } else if (ci$method == "bootstrap") {
    bootstrap_tests(comparison, request$outputs, ci)
  } else {
    analytic_tests(comparison, request$outputs, ci)
  }

  keys <- point_keys(.x, sides$first$plan)
  keys <- append(keys, list(reference = rep(pairs$reference, point_count(sides$first$plan))),
                 after = match("classifier", names(keys)))
  if (!is.null(keys[["threshold"]])) {
    keys <- append(keys, list(reference_threshold = sides$second$plan$key),
                   after = match("threshold", names(keys)))
  }
  results <- Map(with_interval, differences, tests)
  stack_results(keys, point_order(.x, sides$first$plan), request, results, "hitmiss_assessment")
}

# Each of these gives a plan, its `first` and `second` units to compare, and the reference's name.
pair_classifiers <- function(x, reference) {
  if (length(x$classifiers) < 2) {
    abort_hitmiss(c(
      "A comparison needs two classifiers, and this tally has one.",
      i = "Tally several, as in {.code c(old, new)}, or compare groups with {.arg between}."
    ))
  }
  if (is.null(x$joint)) {
    abort_hitmiss(c(
      "This tally does not pair its classifiers case by case, which a paired test needs.",
      i = "Tally them together from the same rows, with {.code paired = TRUE}.",
      i = "For long data, name the cases in {.arg id}."
    ))
  }
  reference <- match_choice(reference %||% x$classifiers[[1]], x$classifiers, "reference")
  plan <- new_plan(x, joint = TRUE)
  is_reference <- x$classifiers[plan$table] == reference
  first <- which(!is_reference)
  steps <- match(reference, x$classifiers) - plan$table[first]
  second <- first + steps * max(1L, length(x$prevalence))
  list(plan = plan, first = first, second = second, reference = reference)
}

pair_groups <- function(x, between, reference) {
  column <- select_groups(between, x$groups, "between")
  if (length(column) != 1) abort_hitmiss("{.arg between} must be one column, not {length(column)}.")
  values <- x$groups[[column]]
  known <- index_groups(x$groups[column])$keys[[1]]
  if (length(known) < 2) {
    abort_hitmiss("A comparison needs two groups, and {.field {column}} has one: {.val {known}}.")
  }
  codes <- as.character(known)
  names <- to_value_labels(codes, attr(known, "labels", exact = TRUE))
  given <- reference %||% codes[[1]]
  chosen <- if (is.atomic(given)) match(as.character(given), c(codes, names))
  chosen <- (chosen - 1) %% length(codes) + 1
  if (length(chosen) != 1 || is.na(chosen)) {
    wanted <- paste0("a value of ", column, " (", toString(names, 80), ")")
    abort_argument("reference", wanted, reference)
  }
  wanted <- x$groups
  wanted[[column]] <- vctrs::vec_rep(vctrs::vec_slice(known, chosen), nrow(wanted))
  partner <- vctrs::vec_match(wanted, x$groups)

  plan <- new_plan(x)
  first <- which(vctrs::vec_match(values, known)[plan$group] != chosen)
  group <- plan$group[first]
  second <- first + (partner[group] - group) * (unit_count(plan) %/% plan$groups)
  # A group whose reference has no rows is compared with an empty one.
  alone <- is.na(second)
  units <- unit_count(plan)
  plan <- slice_plan(plan, c(seq_len(units), first[alone]))
  second[alone] <- units + seq_len(sum(alone))
  plan$groups <- plan$groups + 1L
  plan$group[second[alone]] <- plan$groups
  plan$tables <- lapply(plan$tables, function(table) {
    set_field(table, "starts", c(table$starts, max(table$starts)))
  })
  list(plan = plan, first = first, second = second, reference = names[[chosen]])
}

# The names of the grouping columns that an argument selects.
select_groups <- function(quo, groups, arg) {
  select <- function() names(tidyselect::eval_select(quo, groups, allow_rename = FALSE))
  rlang::try_fetch(select(), error = function(error) {
    abort_hitmiss(c(
      "{.arg {arg}} must name grouping columns, and {.code {rlang::as_label(quo)}} does not.",
      i = if (length(groups) > 0) "The groups are {.field {names(groups)}}.",
      i = "A column becomes a group through {.arg by}, as you tally."
    ))
  })
}

comparison_side <- function(units, plan, points, described) {
  at <- points_of_units(plan, units)
  list(
    plan = slice_plan(plan, units), cells = slice_cells(points$cells, at),
    described = lapply(described, slice_interval, at)
  )
}

describe_difference <- function(first, second) {
  estimate <- first$estimate - second$estimate
  other <- !is.na(second$note) & !vctrs::vec_equal(first$note, second$note, na_equal = TRUE)
  note <- join_notes(first$note, note_where(other, say("note.reference", second$note)))
  both_infinite <- is.infinite(first$estimate) & is.na(estimate) & !is.na(second$estimate)
  note <- join_notes(note, note_where(both_infinite, say("note.both_infinite")))
  list(estimate = replace(estimate, is.na(estimate), NA), note = note)
}
