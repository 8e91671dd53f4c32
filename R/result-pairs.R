# Finds what a comparison compares: list(x, shape, first, second, reference). `first` and `second`
# are sets of the tally `x`, which may have gained groups to compare with. `reference` names it.
# Against the rest it is list(x, family, value), from which result-rest.R makes those in turn.

find_pairs <- function(x, between, reference, against) {
  if (outcome_of(x)$by_class) check_contents(x)
  is_paired <- rlang::quo_is_null(between)
  if (against == "rest" && (is_paired || !is.null(reference))) {
    abort_call(c(
      "{.code .against = \"rest\"} compares each group with all the others pooled.",
      i = if (is_paired) "Name the groups' column in {.arg between}.",
      i = if (!is_paired) "Leave {.arg reference} out."
    ))
  }
  if (is_paired) pair_classifiers(x, reference) else pair_groups(x, between, reference, against)
}

pair_classifiers <- function(x, reference) {
  if (length(x$classifiers) < 2) {
    abort_call(c(
      "A comparison needs two classifiers, and this tally has one.",
      i = "Tally several, as in {.code c(old, new)}. To compare groups, give
           {.fn assess_difference} their column as {.arg between}."
    ))
  }
  if (isTRUE(x$top_class)) {
    abort_call(c(
      "The classifiers of {.fn tally_top_class} are right on different cases, so they have no truth
       in common to be compared on.",
      i = "Compare {.code accuracy}, {.code brier} or {.code log_loss} on the tally that it
           came from."
    ))
  }
  if (!is_paired_tally(x)) {
    abort_call(c(
      "This tally does not pair its classifiers case by case, which a paired test needs.",
      if (outcome_of(x)$by_class) {
        c(i = "Tally them together from the same rows. For long data, name the cases in {.arg id}.")
      } else {
        c(
          i = "Tally them together from the same rows, with {.code paired = TRUE}.",
          i = "For long data, name the cases in {.arg id}.",
          i = "Counts from different cases are groups: give {.fn tally_counts} its {.arg by}."
        )
      }
    ))
  }
  reference <- match_choice(reference %||% x$classifiers[[1]], x$classifiers, "reference")
  steps <- match(reference, x$classifiers) - rep(seq_along(x$classifiers), nrow(x$groups))
  first <- which(steps != 0)
  paired_sets(x, first, first + steps[first], reference)
}

is_paired_tally <- function(x) {
  parts <- x$asked %||% x
  !is.null(parts$ledger %||% parts$pairing)
}

paired_sets <- function(x, first, second, reference) {
  if (!is_answered(x)) {
    return(list(x = x, shape = "paired", first = first, second = second, reference = reference))
  }
  list(
    x = answered_apart(with_unanswered(x)), shape = "between", first = sets_apart(first, x),
    second = sets_apart(second, x), reference = reference
  )
}

pair_groups <- function(x, between, reference, against) {
  columns <- select_groups(between, x$groups, "between")
  if (length(columns) == 0) abort_call("{.arg between} must pick at least one column.")
  if ("class" %in% columns) x <- cluster_by_case(x)
  compared <- index_groups(x$groups[columns])
  if (nrow(compared$keys) < 2) {
    abort_data(
      "A comparison needs two groups, and {.field {columns}} ha{?s/ve} one:
       {.val {name_groups(compared$keys)}}."
    )
  }
  # Groups are compared within each combination of the other columns.
  family <- vctrs::vec_group_id(x$groups[setdiff(names(x$groups), columns)])
  if (against == "rest") {
    return(list(x = x, family = family, value = compared$index))
  }
  chosen <- match_reference(reference, compared$keys)
  first <- which(compared$index != chosen)
  references <- which(compared$index == chosen)
  second <- references[match(family[first], family[references])]
  # A group whose reference has no rows is compared with an empty one.
  alone <- which(is.na(second))
  second[alone] <- nrow(x$groups) + seq_along(alone)
  paired_groups(
    with_empty_groups(x, first[alone]), first, second, name_groups(compared$keys)[[chosen]]
  )
}

paired_groups <- function(x, first, second, reference) {
  sets <- \(groups) members_of(groups, length(x$classifiers))
  list(x = x, shape = "between", first = sets(first), second = sets(second), reference = reference)
}

labelled_text <- function(key) to_value_labels(as.character(key), attr(key, "labels", exact = TRUE))

name_groups <- function(keys) {
  Reduce(\(left, right) paste(left, right, sep = " / "), lapply(keys, labelled_text))
}

# The row of `keys` that `reference` names, by its values or their labels.
match_reference <- function(reference, keys) {
  if (is.null(reference)) {
    return(1L)
  }
  values <- if (length(keys) > 1 || rlang::is_bare_list(reference)) as.list(reference)
  values <- values %||% list(reference)
  if (setequal(names(values), names(keys))) values <- values[names(keys)]
  is_named_rightly <- is.null(names(values)) || identical(names(values), names(keys))
  chosen <- if (length(values) == length(keys) && is_named_rightly) {
    which(Reduce(`&`, Map(holds_value, keys, values)))
  } else if (rlang::is_string(reference)) {
    which(name_groups(keys) == reference)
  }
  if (length(chosen) == 0) {
    known <- toString(first_few(name_groups(keys)))
    wanted <- paste0("a value of ", paste(names(keys), collapse = " / "), " (", known, ")")
    abort_argument("reference", wanted, reference)
  }
  chosen[[1]]
}

holds_value <- function(key, value) {
  if (!is.atomic(value) || length(value) != 1) {
    return(FALSE)
  }
  by_code <- as.character(key) %in% as.character(value)
  if (any(by_code)) by_code else labelled_text(key) %in% as.character(value)
}
