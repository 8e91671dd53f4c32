# Caveats: what the call and the rows show about a value that is defined, but may mislead. Ordinary
# use of clean data gives none.

term_names <- function(output) vapply(output$terms, `[[`, "", "name")

# A note per output, or NULL: the caveats that hold for all its values, with any number of classes.
tally_caveats <- function(x, outputs) {
  if (x$weighted) vapply(outputs, \(output) weight_caveats(x, output), "")
}

# One note for all the outputs.
shared_caveats <- function(x, outputs) {
  notes <- tally_caveats(x, outputs)
  Reduce(join_notes, unique(notes), NA_character_)
}

# A curve has no `note` column.
warn_of_caveats <- function(x, outputs) {
  note <- write_notes(shared_caveats(x, outputs))
  if (!is.na(note)) warn_hitmiss("{note}")
}

weight_caveats <- function(x, output) {
  names <- term_names(output)
  counts_rows <- any(names %in% c("n", "n_flagged"))
  is_weighed <- any(names %in% c("tp", "fp", "fn", "tn", "positives", "negatives", "total"))
  is_queue <- any(x$decision$kind %in% c("top", "prop")) && "decision" %in% needs_of(output$terms)
  misses_rows <- !is.null(x$weightless) && (counts_rows || is_queue || "ece" %in% names)
  join_notes(
    note_where(counts_rows && is_weighed, new_note("mixed_counts")),
    note_where(misses_rows, new_note("weightless", format_count(x$weightless)))
  )
}

# A note per point, or NULL: the caveats that depend on the terms' `values`.
point_caveats <- function(output, values) {
  under <- FALSE
  for (id in names(output$terms)) {
    term <- output$terms[[id]]
    if (term$name == "partial_auc" && term$parameters[[4]] == 1) {
      under <- under | values[[id]] < 0.5 - 1e-12
    }
  }
  if (any(under, na.rm = TRUE)) note_where(under, new_note("under_diagonal"))
}
