# Finds what a difference compares.

# Each of these gives a plan, its `first` and `second` units to compare, and the reference's name.
pair_classifiers <- function(x, reference) {
  if (length(x$classifiers) < 2) {
    abort_call(c(
      "A comparison needs two classifiers, and this tally has one.",
      i = "Tally several, as in {.code c(old, new)}, or compare groups with {.arg between}."
    ))
  }
  if (is.null(x$ledger)) {
    abort_call(c(
      "This tally does not pair its classifiers case by case, which a paired test needs.",
      i = "Tally them together from the same rows, with {.code paired = TRUE}.",
      i = "For long data, name the cases in {.arg id}."
    ))
  }
  reference <- match_choice(reference %||% x$classifiers[[1]], x$classifiers, "reference")
  plan <- new_plan(x)
  is_reference <- x$classifiers[plan$table] == reference
  first <- which(!is_reference)
  steps <- match(reference, x$classifiers) - plan$table[first]
  second <- first + steps * max(1L, length(x$prevalence))
  list(plan = plan, first = first, second = second, reference = reference)
}

pair_groups <- function(x, between, reference) {
  column <- select_groups(between, x$groups, "between")
  if (length(column) != 1) abort_call("{.arg between} must be one column, not {length(column)}.")
  values <- x$groups[[column]]
  known <- index_groups(x$groups[column])$keys[[1]]
  if (length(known) < 2) {
    abort_data("A comparison needs two groups, and {.field {column}} has one: {.val {known}}.")
  }
  codes <- as.character(known)
  names <- to_value_labels(codes, attr(known, "labels", exact = TRUE))
  given <- reference %||% codes[[1]]
  chosen <- if (is.atomic(given)) match(as.character(given), c(codes, names))
  chosen <- (chosen - 1) %% length(codes) + 1
  if (length(chosen) != 1 || is.na(chosen)) {
    wanted <- paste0("a value of ", column, " (", toString(first_few(names)), ")")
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
  extend <- function(part) {
    if (!is.null(part$ledger)) part$ledger <- extend(part$ledger)
    if (!is.null(part)) set_field(part, "starts", c(part$starts, max(part$starts)))
  }
  plan[c("tables", "ledger")] <- list(lapply(plan$tables, extend), extend(plan$ledger))
  list(plan = plan, first = first, second = second, reference = names[[chosen]])
}
