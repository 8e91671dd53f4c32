# Caveats: what the call and the rows show about a value that is defined, but may mislead. Ordinary
# use of clean data gives none.

term_names <- function(output) vapply(output$terms, `[[`, "", "name")

# A note per output, or NULL: the caveats that hold for all its values, with any number of classes.
tally_caveats <- function(x, outputs) {
  x <- fields_of(x)
  unmatched <- if (!takes_decision(x)) outcome_of(x)$unmatched(x)
  observed <- observation_of(x)$caveat(x)
  is_plain <- length(c(unmatched, observed, x$recurring, x$asked)) == 0
  if (is_plain && !has_weights(x) && x$dropped == 0) {
    return(NULL)
  }
  uses_labels <- vapply(outputs, \(output) "decision" %in% needs_of(output$terms), NA)
  Reduce(join_notes, list(
    note_where(uses_labels & length(unmatched) > 0, new_note("no_match", toString(unmatched, 60))),
    if (has_weights(x)) vapply(outputs, \(output) weight_caveats(x, output), ""),
    if (x$dropped > 0) new_note("dropped", format_count(x$dropped)),
    missing_truth_note(x),
    observed,
    answered_caveats(x, outputs),
    if (has_recurring_ids(x)) new_note("recurring_id")
  ))
}

# The shares plainly differ if one's odds are half as high again as the other's, beyond chance.
missing_truth_note <- function(x) {
  seen <- x$missing_by_score
  if (is.null(seen) || any(seen$cases == 0)) {
    return(NULL)
  }
  cells <- rbind(seen$missing, seen$cases - seen$missing) + 0.5
  gap <- abs(diff(log(cells[1, ] / cells[2, ])))
  if (gap > max(log(1.5), 3 * sqrt(sum(1 / cells)))) {
    shares <- format_percent(seen$missing / seen$cases)
    key <- if (x$kind == "labels") "missing_by_flag" else "missing_by_score"
    new_note(key, shares[[1]], shares[[2]])
  }
}

# One note for all the outputs.
shared_caveats <- function(x, outputs) {
  notes <- tally_caveats(x, outputs)
  if (is.null(notes)) {
    return(NA_character_)
  }
  sentences <- strsplit(notes, new_note("separator"), fixed = TRUE)
  Reduce(join_notes, unique(unlist(sentences)), NA_character_)
}

flags_top <- function(x) any(x$decision$kind %in% c("top", "prop"))

weight_caveats <- function(x, output) {
  is_queue <- flags_top(x) && "decision" %in% needs_of(output$terms)
  is_queue <- is_queue && !isTRUE(x$decision$weighted)
  counts_rows <- is_queue || any(term_names(output) %in% c("n", "n_flagged", "ece"))
  join_notes(
    note_where(is_queue && has_unequal_weights(x), new_note("top_of_rows")),
    note_where(
      counts_rows && !is.null(x$weightless), new_note("weightless", format_count(x$weightless))
    )
  )
}

has_unequal_weights <- function(x) {
  parts <- observation_of(x)$sampled_sums(x)
  sums <- Reduce(`+`, lapply(parts, \(part) vapply(part, \(column) sum(0, column), 0)))
  effective_size(as.list(sums)) < sums[["cases"]] * (1 - 1e-9)
}
