# Where most rows have no label, few of those are in the tables and ledgers. The rest are `packed`:
# they are the negatives of a plain tally of all the rows, which has a group for each `group`,
# `exit` and `cluster`. Its positives are the cases that were not packed.

# Below this, unpacking would cost each verb more than packing saves.
least_packed_rows <- 1e5

# In a ledger each row carries its weights, which takes far longer than counting it.
condense_rows <- function(rows, na_rm, digits) {
  # The correction is for the rows, and would shrink the error of their labels too.
  if (!is.null(rows$fraction)) {
    rows$fraction <- NULL
    rows$survey$unused <- union(rows$survey$unused, "fpc")
  }
  is_long_list <- rows$kind == "scores" && is.null(rows$counts) && is.null(rows$classifier) &&
    rows$size >= least_packed_rows
  (if (is_long_list) set_aside(rows, na_rm, digits)) %||% merge_alike_rows(rows, digits)
}

# As a database would. Scores are seldom alike unless they are rounded.
merge_alike_rows <- function(rows, digits) {
  is_plain <- length(c(rows$counts[1], rows$weights[1], rows$amounts, rows[["probs"]])) == 0
  if (!is_plain || (rows$kind == "scores" && is.null(digits))) {
    return(rows)
  }
  rows$predictions <- lapply(rows$predictions, round_scores, digits)
  columns <- c(checked_columns(rows, named = FALSE), key_columns(rows), rows$groups)
  if (rows$size == 0 || !all(vapply(columns, rlang::is_atomic, NA))) {
    return(rows)
  }
  names(columns) <- seq_along(columns)
  index <- interruptibly(vctrs::vec_group_id(vctrs::new_data_frame(columns, n = rows$size)))
  replace(slice_rows(rows, example_rows(index)), "counts", list(tabulate(index)))
}

# The rows with a label, and one of each kind, which keeps every group, stratum and cluster. They
# have all the rows `aside`, with the `kind` of each, a `mask` of themselves, and the place among
# them of each kind's `example`. NULL unless that leaves most rows out.
set_aside <- function(rows, na_rm, digits) {
  keys_of <- \(rows) c(rows$groups, key_columns(rows), Filter(length, rows["labelled_prob"]))
  if (!all(vapply(keys_of(rows), \(key) is.atomic(key) && is.null(dim(key)), NA))) {
    return(NULL)
  }
  rows <- drop_weightless(rows)
  truthless <- rows[names(rows) != "truth"]
  has_gaps <- \(x) if (is.logical(x) || is.numeric(x)) has_missing(x) else any(key_is_missing(x))
  if (any(vapply(c(checked_columns(truthless, named = FALSE), key_columns(rows)), has_gaps, NA))) {
    rows <- drop_missing(rows, missing_rows(truthless, truthless), na_rm)
  }
  if (rows$size == 0) {
    return(NULL)
  }
  codes <- lapply(unname(keys_of(rows)), function(key) {
    two <- in_core(core_split_in_two(key, thread_count()))
    if (is.null(two)) {
      return(rank_column(key))
    }
    in_core(core_mask_codes(two$mask, rows$size, 1L, 2L, thread_count()))
  })
  kind <- if (length(codes) == 1) codes[[1]] else in_core(core_rank_rows(codes, thread_count()))
  examples <- example_rows(kind)
  kept <- in_core(core_labelled_rows(rows$truth, examples, thread_count()))
  if (2 * length(kept$rows) > rows$size) {
    return(NULL)
  }
  aside <- list(
    rows = rows, digits = digits, kind = kind, mask = kept$mask,
    example = match(examples, kept$rows)
  )
  set_field(slice_rows(rows, kept$rows), "aside", aside)
}

# `x` and `cases` are of the rows that `set_aside()` kept.
pack_cases <- function(x, cases, aside) {
  if (is.null(aside)) {
    return(x)
  }
  rows <- aside$rows
  at <- aside$example
  step <- (cases$extras$labelling$exit[at] + 1L) %/% 2L
  group <- cases$group[at] %||% rep(1L, length(at))
  keys <- new_result(list(group = group, exit = 2L * step, cluster = cases$cluster[at]))
  all <- new_cases(rows$size, list(keys = keys, index = aside$kind), row_sums(rows), aside$mask)
  if (!is.null(rows$amounts)) x$amounts <- check_amounts(rows)
  all$extras <- row_extras(rows, all$sums)
  scores <- lapply(rows$predictions, round_scores, aside$digits)
  reduced <- reduce_scores(scores, all, x$direction, paired = !is.null(x$ledger))
  x$packed <- new_tally(
    "scores", x$classifiers, keys, reduced$tables, reduced$ledger,
    positive = "kept", negative = "packed", direction = x$direction,
    weighted = !is.null(rows$weights), amounts = x$amounts
  )
  if (!is.null(x$labelling$chance)) {
    is_whole <- class_totals(x$packed)[2, ] == 0
    check_chances(rep(x$labelling$chance[step], each = length(scores)), is_whole)
  }
  x
}

unpack_cases <- function(x, exact) {
  packed <- check_tally(x$packed)
  x$packed <- NULL
  check_contents(x)
  check_contents(packed)
  keys <- packed$groups
  sizes <- c(group = nrow(x$groups), exit = 2 * length(x$labelling$stratum))
  sizes[["cluster"]] <- length(x$design$stratum)
  fits <- \(name) is.integer(keys[[name]]) && all(keys[[name]] %in% seq_len(sizes[[name]]))
  is_alike <- identical(packed$classifiers, x$classifiers) &&
    is.null(packed$ledger) == is.null(x$ledger)
  if (!is_alike || !all(vapply(names(sizes), fits, NA))) {
    abort_damaged("its rows with no label do not match the others")
  }
  cuts <- if (!exact) deciding_scores(x, packed)
  whole <- recount_tally(x, into = x, function(entries, places) {
    own <- packed_entries(packed, places, cuts)
    sums <- full_sums(list(sums = own$sums))
    own$extras$labelling <- list(exit = keys$exit[own$group], sums = sums)
    bind_entries(list(entries, new_entries(
      keys$group[own$group], own$truth, own$scores, sums, keys$cluster[own$group], own$extras
    )))
  })
  with_design(with_labelling(whole, x$labelling), x$design)
}

# The packed cases of some classifiers. With `cuts`, those between two of them share one score.
packed_entries <- function(packed, places, cuts) {
  own <- pick_classifier(packed, places)
  if (!is.null(cuts) && is.null(own$ledger)) {
    runs <- in_core(core_negative_runs(own$tables[[1]], cuts))
    return(new_entries(runs$group, rep(2L, length(runs$group)), runs["score"], runs$sums))
  }
  entries <- entries_of(own)
  if (!is.null(cuts)) {
    runs <- lapply(entries$scores, stretch_of, cuts)
    merged <- count_ledger(entries$truth, runs, entry_cases(entries, packed$groups))
    merged$places <- Map(
      \(score, run, kept) score[example_rows(run)[kept]], entries$scores, runs, merged$places
    )
    entries <- place_entries(merged, seq_len(nrow(packed$groups)))
  }
  gather_rows(entries, which(entries$truth == 2L))
}

# The scores that must stay apart for the tally's decision and for its range. NULL if all must.
deciding_scores <- function(x, packed) {
  decision <- x$decision
  is_budget <- any(decision$kind == c("top", "prop"))
  if (!is.null(x$digits) || (is_budget && (isTRUE(decision$weighted) || !is.null(x$prevalence)))) {
    return(NULL)
  }
  cuts <- decision$cut %||% decision$value
  if (is_budget) {
    # An interval looks past a budget's cut, by less than as far again.
    depth <- 2 * max(cuts)
    if (decision$kind == "prop") depth <- depth * sum(class_totals(packed)) / length(packed$tables)
    cuts <- unlist(lapply(packed$tables, function(table) {
      sizes <- diff(table$starts)
      table$score[sequence(pmin(sizes, ceiling(depth) + 2), table$starts[seq_along(sizes)] + 1L)]
    }))
  }
  sort(unique(c(cuts, score_range(packed))))
}
