# Some caveats leave no honest interval, whatever the verb and the method. The rows that have one
# keep their estimates, and lose their limits and tests.

limit_columns <- c(
  "std.error", "conf.low", "conf.high", "threshold.low", "threshold.high", "pred.low", "pred.high",
  "p.value", "method"
)

# Only a group's keys come before `classifier`.
blank_limits <- function(columns, rows) {
  names <- setdiff(names(columns), names(columns)[seq_len(match("classifier", names(columns), 0))])
  for (name in intersect(limit_columns, names)) columns[[name]][rows] <- NA
  columns
}

withholds_limits <- function(notes) has_note(notes, "(recurring_id|mapped_here)")

# For a result whose notes are tokens.
withhold_limits <- function(result) {
  notes <- result$note
  has_limits <- !is.na(result$conf.low)
  is_unallowed <- has_note(notes, "tuned_here") & !has_note(notes, "interval.tuned")
  rows <- which(has_limits & (is_unallowed | withholds_limits(notes)))
  if (length(rows) == 0) {
    return(result)
  }
  reason <- note_where(is_unallowed[rows], new_note("interval.tuned_unknown"))
  result$note[rows] <- join_notes(value_notes(notes[rows]), reason)
  blank_limits(result, rows)
}
