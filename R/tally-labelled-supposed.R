# Partly labelled tallies that might have been: with more labels, or with others.

# A ledger with these of its `rows`, in order, each for a `share` of its cases.
share_ledger <- function(ledger, rows, share) {
  group <- group_of_rows(ledger$starts, seq_len(length(ledger$starts) - 1))[rows]
  columns <- setdiff(names(ledger), "starts")
  ledger[columns] <- gather_rows(ledger[columns], rows)
  ledger$starts <- c(0L, cumsum(tabulate(group, length(ledger$starts) - 1)))
  parts <- c("sums", names(extras_of(ledger)))
  replace(ledger, parts, share_parts(ledger[parts], share))
}

# The tally that its ledgers would give after `change()`. They may then be out of order.
relabel <- function(x, change) {
  x <- change_ledgers(x, change)
  groups <- list(seq_len(nrow(x$groups)))
  x <- outcome_of(x)$add(x, list(x), groups, list(seq_along(x$design$stratum)))
  with_labelling(x, set_field(x$labelling, "supposed", TRUE))
}

# As if every case of the void strata had been labelled as the class `truth`.
fill_void <- function(x, truth) {
  relabel(x, function(ledger) {
    at <- which(strata_of(ledger$labelling, x$labelling) %in% x$labelling$void)
    at <- at[!has_label(ledger$labelling)[at]]
    ledger$truth[at] <- truth
    ledger$labelling$exit[at] <- ledger$labelling$exit[at] - 1L
    ledger
  })
}

label_plan <- function(x) {
  sizes <- stratum_sizes(ledgers_of(x)[[1]], x$labelling)
  cases <- sizes$labelled + sizes$unlabelled
  held <- which(cases > 0)
  delayedAssign("likely", with_unseen_labels(x))
  list(
    strata = stratum_columns(x$labelling, held), cases = cases[held],
    labelled = sizes$labelled[held],
    expect = \(labels) with_more_labels(likely, replace(cases, held, labels))
  )
}

# Where a stratum's labels lack some classes, half a case of them is shared among those. Otherwise
# the stratum that has shown no positive would seem to need no more labels.
with_unseen_labels <- function(x) {
  classes <- length(outcome_of(x)$classes(x))
  relabel(x, function(ledger) {
    sizes <- stratum_sizes(ledger, x$labelling)
    stratum <- strata_of(ledger$labelling, x$labelling)
    at <- which(has_label(ledger$labelling))
    is_lacking <- matrix(sizes$unlabelled > 0, length(sizes$labelled), classes)
    is_lacking[cbind(stratum[at], ledger$truth[at])] <- FALSE
    lacking <- rowSums(is_lacking)
    moved <- (lacking > 0) / 2 / sizes$labelled
    added <- which(is_lacking[stratum[at], , drop = FALSE], arr.ind = TRUE)
    copies <- at[added[, 1]]
    kept <- replace(rep(1, length(stratum)), at, 1 - moved[stratum[at]])
    found <- share_ledger(
      ledger, c(seq_along(stratum), copies), c(kept, (moved / lacking)[stratum[copies]])
    )
    set_field(found, "truth", c(ledger$truth, unname(added[, 2])))
  })
}

# The tally that so many `labels` in each stratum would be expected to give.
with_more_labels <- function(x, labels) {
  relabel(x, function(ledger) {
    sizes <- stratum_sizes(ledger, x$labelling)
    stratum <- strata_of(ledger$labelling, x$labelling)
    left <- (sizes$labelled + sizes$unlabelled - labels) / sizes$unlabelled
    share <- ifelse(has_label(ledger$labelling), (labels / sizes$labelled)[stratum], left[stratum])
    rows <- which(share > 1e-9)
    share_ledger(ledger, rows, share[rows])
  })
}
