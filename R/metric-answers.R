# A case with no answer stands in the wrong cell, so the metrics that count the answers themselves
# are read from another tally: the one of `flag_answers()`.

check_abstains <- function(x, term) {
  if (!abstains(x) && !is_answered(x)) {
    abort_call(c(
      "{.code {term$name}} needs to know which predictions mean no answer.",
      i = "List them as {.arg abstain} in {.fn tally_labels} or {.fn tally_classes}."
    ))
  }
}

# The answer of `answer_scores` that an output counts, or NA if the tally itself serves.
counted_answer <- function(output, x) {
  is_two <- !outcome_of(x)$by_class
  names <- term_names(output)
  answers <- rep(NA_character_, length(names))
  answers[names == "answer_rate"] <- "any"
  answers[names %in% c("flag_rate", "pass_rate", "n_flagged") & is_two & abstains(x)] <- "yes"
  # The classes' sizes are the same in both.
  is_shared <- needs_of(output$terms) == "truth" & is_two & abstains(x)
  if (length(unique(answers[!is_shared])) > 1) {
    counting <- names[!is.na(answers)][[1]]
    is_shared <- is_shared | answers %in% answers[names == counting]
    abort_call(c(
      "{.code {output$label}} joins {.code {counting}} to {.code {names[!is_shared][[1]]}},
       which treats the cases with no answer differently.",
      i = "Ask for each on its own.",
      i = if (abstains(x)) "For a metric of the answered cases alone, use {.fn at_answered}."
    ))
  }
  answers[!is_shared][1]
}

# The share that was answered is the flag rate of a tally that flags every answer. As a rate
# of each case's own result, it has McNemar's test.
as_flag_rate <- function(output) {
  for (id in names(which(term_names(output) == "answer_rate"))) {
    output$terms[[id]][c("name", "kind", "needs")] <- list("flag_rate", "rate", "decision")
  }
  output
}

# For each point of a plan, the cases that stand among the false positives for want of an answer.
unanswered_negatives <- function(plan) {
  plan <- with_thresholds(plan, plan$decisions, answer_scores$none[["of_negative"]])
  estimate_terms(plan, catalog["n_flagged"])$values[[1]]
}

# A note per output.
answered_caveats <- function(x, outputs) {
  is_of_all <- vapply(outputs, \(output) "answer_rate" %in% term_names(output), NA)
  note_where(is_answered(x) & !is_of_all, new_note("answered"))
}
