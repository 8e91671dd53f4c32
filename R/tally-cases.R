# A tally that is grouped by `class` holds each case once in every class. Its design is then
# `of_cases`: unless the rows had clusters of their own, each case is one. While the classes are
# kept apart the cases in each are independent, and that design is `dormant`. A cluster then stands
# for all the cases that were alike.

active_design <- function(x) if (!isTRUE(x$design$dormant)) x$design

# Estimated weights need a design, even while that of the cases is dormant.
while_dormant <- function(x) {
  if (isTRUE(x$design$dormant) && observation_of(x)$estimates_weights) without_clusters(x) else x
}

# The tally as if its cases had been sampled one by one, within any strata.
without_clusters <- function(x) {
  design <- x$design
  x <- change_ledgers(x, \(ledger) set_field(ledger, "cluster", design$stratum[ledger$cluster]))
  firsts <- which(!duplicated(design$stratum))
  design[c("cluster", "keys", "stratum")] <- list(
    character(), vctrs::vec_slice(design$keys[seq_along(design$strata)], firsts), seq_along(firsts)
  )
  design[c("of_cases", "dormant")] <- NULL
  with_design(x, design)
}

# The tally with `change(ledger)` for each of its ledgers, of scores and of decisions.
change_ledgers <- function(x, change) {
  for (field in c("ledger", "pairing")) if (!is.null(x[[field]])) x[[field]] <- change(x[[field]])
  if (!is.null(x$matrices)) x$matrices <- lapply(x$matrices, change)
  x$tables <- lapply(x$tables, function(table) {
    if (is.null(table$ledger)) table else set_field(table, "ledger", change(table$ledger))
  })
  x
}

# list(design, index) for `size` rows of a ledger, whose `cluster` is in `design`, which has none
# but strata, or is NULL.
case_design <- function(design, cluster, size) {
  strata <- rlang::set_names(slice_columns(as.list(design$keys), cluster), design$strata)
  sampling <- index_design(list(
    size = as.integer(size), strata = strata, cluster = list(case = seq_len(size)),
    sampled = design$declared[design$stratum[cluster]], survey = list(unused = design$unused),
    fraction = design$fraction[design$stratum[cluster]]
  ))
  sampling$design[c("of_cases", "dormant")] <- TRUE
  sampling
}

# Tallies that are added share no case.
number_cases_apart <- function(tallies) {
  before <- 0
  for (place in which(vapply(tallies, \(x) isTRUE(x$design$of_cases), NA))) {
    keys <- tallies[[place]]$design$keys
    keys[[length(keys)]] <- before + seq_len(nrow(keys))
    tallies[[place]]$design$keys <- keys
    before <- before + nrow(keys)
  }
  tallies
}

# Wakes a dormant design, with a cluster for each single case.
cluster_by_case <- function(x) {
  design <- x$design
  if (!isTRUE(design$dormant)) {
    return(x)
  }
  check_contents(x)
  design$dormant <- NULL
  copies <- rep(1, length(design$stratum))
  for (ledger in ledgers_of(x)) copies[ledger$cluster] <- ceiling(ledger$sums$cases)
  if (all(copies == 1)) {
    return(set_field(x, "design", design))
  }
  check_values(
    c(cases = sum(copies), classes = vctrs::vec_unique_count(x$groups$class)),
    "To follow each case through its classes, they must fit in memory. For a micro average, ask
     {.fn assess} for it on the tally of many classes."
  )
  first <- as.integer(cumsum(copies) - copies)
  key <- rep(seq_along(copies), copies)
  design[c("keys", "stratum")] <- list(vctrs::vec_slice(design$keys, key), design$stratum[key])
  design$keys[[length(design$keys)]] <- as.double(seq_along(key))
  with_design(change_ledgers(x, \(ledger) part_cases(ledger, first, x)), design)
}

# A row for each case. Those of an old cluster are numbered on from its `first`.
part_cases <- function(ledger, first, x) {
  observation <- observation_of(x)
  ledger <- observation$as_sampled(ledger)
  copies <- ceiling(ledger$sums$cases)
  row <- rep(seq_along(copies), copies)
  copy <- sequence(copies)
  sums <- list(cases = rep(1L, length(row)))
  if (!is.null(ledger$sums$weight)) {
    # Only the sums of the weights and of their squares are known, and one heavier case keeps both.
    mean <- ledger$sums$weight / copies
    step <- sqrt(pmax(ledger$sums$square / copies - mean^2, 0) / pmax(copies - 1, 1))
    step[step < 1e-7 * mean] <- 0
    sums$weight <- pmax(mean[row] + step[row] * (copies[row] * (copy == 1) - 1), 0)
    sums$square <- sums$weight^2
  }
  parted <- list(
    starts = as.integer(c(0, cumsum(copies))[ledger$starts + 1]), truth = ledger$truth[row],
    places = lapply(ledger$places, `[`, row), sums = sums,
    cluster = first[ledger$cluster[row]] + copy
  )
  observation$weigh_parts(parted, ledger, row, x)
}
