# Estimates at the points of a plan, and the notes that explain an undefined one.

# list(values, reasons, cells): a vector per term, and the observed sums in each cell.
estimate_terms <- function(plan, terms) {
  found <- in_core(core_estimate(plan, terms, thread_count()))
  names(found$values) <- names(found$reasons) <- names(terms)
  if (has_rest_areas(plan)) found$values <- Map(with_rest_area, found$values, terms, list(plan))
  found
}

estimate_points <- function(plan, terms) {
  if (!anyNA(plan$value) || plan$decision == "none") {
    return(estimate_terms(plan, terms))
  }
  # Where a rule has no threshold, the metrics that need none still have their values.
  undecided <- is.na(plan$value)
  points <- estimate_terms(with_any_threshold(plan), terms)
  for (id in names(terms)[needs_of(terms) == "decision"]) points$values[[id]][undecided] <- NA
  points
}

# The sums of some cells, as list(cases, weight, square).
sum_cells <- function(cells, names) {
  sums <- cells[[names[[1]]]]
  for (cell in cells[names[-1]]) {
    for (part in names(sums)) sums[[part]] <- sums[[part]] + cell[[part]]
  }
  sums
}

# list(hits, misses): the cells in a rate's numerator, and the others in its denominator. They are
# found by computing the rate on one case in each cell.
rate_cells <- local({
  known <- list()
  function(name) {
    if (is.null(known[[name]])) {
      alone <- tally_counts(tp = 1:4 == 1, fp = 1:4 == 2, fn = 1:4 == 3, tn = 1:4 == 4)
      value <- estimate_terms(new_plan(alone), catalog[name])$values[[1]]
      cells <- c("tp", "fp", "fn", "tn")
      known[[name]] <<- list(hits = cells[value %in% 1], misses = cells[value %in% 0])
    }
    known[[name]]
  }
})

slice_cells <- function(cells, at) lapply(cells, \(sums) lapply(sums, `[`, at))

effective_size <- function(sums) replace(sums$weight^2 / sums$square, sums$weight <= 0, 0)

class_sizes <- function(cells) {
  list(positive = sum_cells(cells, c("tp", "fn")), negative = sum_cells(cells, c("fp", "tn")))
}

# The core's reasons that say how a value was reached, and not why there is none.
remark_keys <- c("moved", "fewer_knots", "moved_fewer_knots")

# The note for each of the core's reasons, for a fit with these cells.
explain_fit <- function(is_defined, reasons, cells, plan) {
  undefined <- explain_undefined(rep(NA, length(reasons)), reasons, cells, plan, FALSE)
  ifelse(is_defined, note_where(reasons > 0, new_note(core_reason_keys(reasons))), undefined)
}

# list(estimate, note) for one output.
describe_output <- function(output, plan, points,
                            estimate = estimate_output(output, points$values)) {
  uses_decision <- "decision" %in% needs_of(output$terms)
  note <- if (uses_decision) decision_notes(plan, points$cells) else NA_character_
  note <- rep_len(note, length(estimate))
  worst <- numeric(length(estimate))
  for (reason in points$reasons[names(output$terms)]) {
    if (!any(reason > 0)) next
    is_remark <- reason > 0 & core_reason_keys(reason) %in% remark_keys
    worst <- pmax(worst, reason * !is_remark)
    is_new <- is_remark & !has_note(note, paste0("(", paste(remark_keys, collapse = "|"), ")"))
    note <- join_notes(note, note_where(is_new, new_note(core_reason_keys(reason))))
  }
  odd <- which(!is.finite(estimate) & !(uses_decision & is.na(plan$value)))
  if (length(odd) > 0) {
    cells <- slice_cells(points$cells, odd)
    otherwise <- if (has_amount(output_term(output))) "no_amount" else "no_value"
    explained <- explain_undefined(estimate[odd], worst[odd], cells, plan, uses_decision, otherwise)
    note[odd] <- join_notes(note[odd], explained)
  }
  list(estimate = estimate, note = join_notes(note, point_caveats(output, points$values, plan)))
}

decision_notes <- function(plan, cells) {
  if (plan$decision != "top") {
    return(plan$note)
  }
  cases <- round(sum_cells(cells, names(cells))$cases)
  note_where(cases < plan$value, new_note("small_group", format_count(cases)))
}

explain_undefined <- function(estimate, reasons, cells, plan, uses_decision,
                              otherwise = "no_value") {
  is_empty <- function(...) sum_cells(cells, c(...))$weight == 0
  no_cases <- is_empty(names(cells))
  causes <- list(
    no_cases = no_cases,
    no_positives = is_empty("tp", "fn") & !no_cases,
    no_negatives = is_empty("fp", "tn") & !no_cases,
    none_flagged = uses_decision & is_empty("tp", "fp") & !no_cases,
    all_flagged = uses_decision & is_empty("fn", "tn") & !no_cases
  )
  clauses <- Map(\(holds, key) note_where(holds, new_note(key)), causes, names(causes))
  cause <- Reduce(\(left, right) join_notes(left, right, new_note("and")), clauses)
  reason <- new_note(ifelse(reasons > 0, core_reason_keys(reasons), otherwise))
  cause <- ifelse(reasons > 0 | is.na(cause), reason, cause)
  unknown <- which(is_unfollowed(sum_cells(cells, names(cells))))
  if (length(unknown) > 0) cause[unknown] <- observation_of(plan)$unknown_note(plan)
  ifelse(is.na(estimate), new_note("undefined", cause), note_where(reasons > 0, cause))
}
