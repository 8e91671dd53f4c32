# Turns the scores of a tally's entries into what its decisions make of them.

# Each score becomes its row in its table.
number_scores <- function(x) {
  check_contents(x)
  x$tables <- lapply(
    x$tables, \(table) set_field(table, "score", as.double(seq_along(table$score)))
  )
  x
}

# For a tally that is given new scores.
with_plain_scores <- function(x) {
  replace(x, c("direction", "digits", "levels"), list("higher", NULL, NULL))
}

# For each table, list(ends, run, flags, share). The rows between two of `ends` are a run, and that
# share of a run's cases is flagged by that many of the decisions. A run has several only if it is a
# row that a cut falls within. The plan has one prevalence.
flag_outcomes <- function(plan, places = seq_along(plan$tables)) {
  cells <- estimate_terms(with_any_threshold(plan), list())$cells
  flagged <- matrix(sum_cells(cells, c("tp", "fp"))$cases, plan$decisions)
  lapply(places, function(place) {
    table <- plan$tables[[place]]
    through <- in_core(core_running_sum(table$positive$cases, table$negative$cases))
    cases_to <- \(rows) replace(through[pmax(rows, 1)], rows == 0, 0)
    own <- flagged[, plan$table == place, drop = FALSE]
    own[] <- own[order(col(own), -own)]
    earlier <- cases_to(table$starts)
    whole <- findInterval(own + earlier[col(own)], through)
    ends <- sort(unique(c(table$starts, whole, pmin(whole + 1L, length(through)))))
    cases <- diff(cases_to(ends))
    group <- findInterval(ends[-length(ends)], table$starts)
    before <- cases_to(ends[-length(ends)]) - earlier[group]
    shares <- lapply(asplit(own, 1), \(most) pmin(pmax((most[group] - before) / cases, 0), 1))
    # At least as many decisions flag it as each of these says.
    shares <- do.call(rbind, Map(`-`, c(list(rep(1, length(cases))), shares), c(shares, list(0))))
    found <- which(shares > 1e-12, arr.ind = TRUE)
    list(ends = ends, run = found[, 2], flags = found[, 1] - 1L, share = shares[found])
  })
}

# `entries` have numbered scores, one for each of `outcomes`. Ties are broken apart for each.
split_entries <- function(entries, outcomes) {
  for (place in seq_along(outcomes)) {
    outcome <- outcomes[[place]]
    by_run <- function(values) {
      in_core(core_values_by_run(values, entries$scores[[place]], outcome$ends, thread_count()))
    }
    counts <- tabulate(outcome$run, length(outcome$ends) - 1)
    if (all(counts == 1)) {
      entries$scores[[place]] <- by_run(outcome$flags)
      next
    }
    copies <- by_run(counts)
    at <- sequence(copies, by_run(cumsum(counts) - counts + 1L))
    entries <- gather_rows(entries, rep(seq_along(copies), copies))
    entries <- share_entries(entries, outcome$share[at])
    entries$scores[[place]] <- outcome$flags[at]
  }
  entries
}

share_entries <- function(entries, share) {
  entries$sums$cases <- entries$sums$cases %||% 1
  parts <- intersect(c("sums", "extras"), names(entries))
  replace(entries, parts, share_parts(entries[parts], share))
}
