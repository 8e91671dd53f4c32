# The caveats that depend on the scores, and so differ by group and classifier.

# A note per point, or NULL. `values` has a vector per term.
point_caveats <- function(output, values, plan) {
  notes <- list()
  for (id in names(output$terms)) {
    term <- output$terms[[id]]
    if (term$name == "partial_auc" && term$parameters[[4]] == 1) {
      notes$under <- note_where(values[[id]] < 0.5 - 1e-12, new_note("under_diagonal"))
    }
    if (all(plan$rounded, term$kind == "ranking")) {
      notes$ties <- notes$ties %||% per_point(plan, rounding_notes(plan))
    }
    if (all(plan$restated, term$kind == "probability", !term$prevalence_free)) {
      notes$prior <- notes$prior %||% per_point(plan, prior_notes(plan))
    }
  }
  if (!is.null(plan$mapped)) notes$mapped <- per_point(plan, map_notes(plan, output$terms))
  if (length(notes) > 0) Reduce(join_notes, notes)
}

# A note per unit, or NULL, where its own rows made the map that these terms judge.
map_notes <- function(plan, terms) {
  needs <- needs_of(Filter(\(term) term$outcome, terms))
  kind <- if ("probabilities" %in% needs) "probabilities" else if (any(needs != "truth")) "order"
  if (!is.null(plan$mapped) && !is.null(kind)) {
    sets <- (plan$group - 1L) * length(plan$tables) + plan$table
    note_where(plan$mapped[[kind]][sets], new_note("mapped_here"))
  }
}

# Ties that rounding may have made are at 0 or 1, or beside another score of the same grid. A tree's
# few scores are ties of its own, and so are those of a classifier that gives just 0 and 1.
may_be_rounded <- function(table, digits) {
  is_step <- abs(diff(table$score)) < 1.5 / 10^digits
  is_end <- table$score %in% 0:1
  is_binary <- all(is_end) && all(0:1 %in% table$score)
  (c(is_step, FALSE) | c(FALSE, is_step) | (is_end & !is_binary)) %in% TRUE
}

rounding_notes <- function(plan) {
  shares <- vapply(plan$tables, function(table) {
    weights <- lapply(table[c("positive", "negative")], \(side) side$weight %||% side$cases)
    by_group <- \(x) diff(c(0, cumsum(as.double(x)))[table$starts + 1])
    is_crowded <- may_be_rounded(table, plan$digits)
    tied <- by_group(as.double(weights$positive) * weights$negative * is_crowded)
    # A few chance ties in a small group are no sign of a coarse grid.
    is_large <- by_group(table$positive$cases) + by_group(table$negative$cases) >= 100
    is_large * tied / (by_group(weights$positive) * by_group(weights$negative))
  }, numeric(plan$groups))
  share <- matrix(shares, plan$groups)[cbind(plan$group, plan$table)]
  note_where(share > 0.05, new_note("rounded_ties", round(100 * share)))
}

# For each unit: the gap in log-odds from the share of positives to the mean score, and the gap's
# standard error.
calibration_gap <- function(plan) {
  found <- estimate_terms(without_decisions(plan), catalog[c("mean_score", "prevalence")])
  odds <- lapply(found$values, \(share) stats::qlogis(pmin(share, 1)))
  sizes <- lapply(class_sizes(found$cells), effective_size)
  list(size = abs(odds[[1]] - odds[[2]]), error = sqrt(1 / sizes[[1]] + 1 / sizes[[2]]))
}

# Plainly so: the odds are off by a factor of two, and by more than chance allows.
is_uncalibrated <- function(plan) {
  gap <- calibration_gap(plan)
  (gap$size > log(2) & gap$size > 3 * gap$error) %in% TRUE
}

# Scores that suit the sample's prevalence better than the new one were not adjusted to it.
prior_notes <- function(plan) {
  observed <- plan
  observed$prevalence[] <- NA
  gap <- calibration_gap(plan)$size
  note_where(gap > calibration_gap(observed)$size + log(1.25), new_note("unadjusted"))
}

# A cost rule is only as good as the calibration of the tally that it is applied to.
note_calibration <- function(x) {
  if (is.null(x$decision$by_cost) || !can(x, "truth")) {
    return(x)
  }
  check_result_size(x)
  prevalences <- max(1, length(x$prevalence))
  is_off <- colSums(!matrix(is_uncalibrated(new_plan(x)), prevalences)) == 0
  decided <- !is.na(x$decision$value)
  x$decision$note[decided] <- note_where(is_off, new_note("uncalibrated"))[decided]
  x
}
