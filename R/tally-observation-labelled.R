#' Rows that are only partly labelled
#'
#' A fraud team checks its queue and a few of the other claims. A test's negatives are seldom
#' verified. A language model's answers, or a map's pixels, get a few human labels. Dropping the
#' rest, with `na_rm = TRUE`, can turn a recall of 0.4 into 0.99. Keep every row instead, leave its
#' truth missing, and say how the labelled ones were chosen. Every metric, curve, threshold and
#' comparison then speaks of all the rows.
#'
#' * `labelled_within` picks columns, as `by` does. Their values are the strata, and the labelled
#'   cases are a random sample within each, at any rate. A labelled case weighs its stratum's cases
#'   over its labelled cases. Both are counted within each group, as sums of any `weights`.
#' * `labelled_prob` is each case's known chance of being labelled. A labelled case weighs the
#'   inverse, scaled to keep its group's total. For a simple random sample, give any one number.
#'   Chances that differ must agree with the labels. It is an error to ask for results if, among the
#'   low chances or the high ones, the number of labels is off by over a tenth and by over six
#'   standard errors. If you have only the labelled rows, give `weights = 1 / chance` instead.
#' * `counts` can carry the unlabelled cases, as one row for each stratum and prediction.
#' * `prevalence` is the share of positives in all the rows, and `positives` their number. They and
#'   the four cells have intervals, and strata that tell the classes apart make those narrower.
#' * What needs no truth uses every case: `n`, `n_flagged`, `flag_rate`, `mean_score`, [at_top()]
#'   and bins.
#' * In a group where a stratum has no label, what needs the truth is `NA`, and the note names the
#'   stratum. With two classes, [assess()] still gives what is of the flagged cases alone, such as
#'   precision, if the stratum has none of them; and likewise for the unflagged.
#' * [c()][c.hitmiss_tally] adds chunks, even those with no label, and finds the weights afresh.
#'   [tally_pool()] keeps each group's. A database returns totals for each stratum, or each
#'   distinct chance.
#' * [cases_needed()] says how many labels to buy in each stratum, for a `width` or a `power`.
#' * [at_prevalence()] reweights the classes, and a case with no label has none. So the labelled
#'   cases then stand for the rest in everything, [at_top()] and `n_flagged` too, by their weights.
#' * [as_tibble()][hitmiss-rows] gives the rows back, with their strata and a missing truth.
#'
#' @section Choosing the strata:
#' The strata must hold whatever drove the labelling. If reviewers also picked claims on a hunch
#' that no column records, no weights can mend that. Where the chance rose smoothly with the score,
#' five bands of it turned an AUC of 0.900 into 0.927, and twenty into 0.904. So give the chance
#' itself if you know it. To judge a new model on an old one's queue, the strata are the old one's
#' flags.
#'
#' @section Intervals:
#' Let z be a case's influence. A stratum has N cases, of which n are labelled, and among those z
#' has the mean m and the variance s^2, with the divisor n - 1. The variance of an estimate is the
#' sum over the strata of N^2 s^2 / n + N m^2. That is two-phase sampling, as in
#' `survey::twophase()`: the rows are themselves a sample of the cases to come. With
#' [clusters][hitmiss-clusters], the influences of the labelled and unlabelled rows are summed by
#' cluster. `method` starts with `twophase-`.
#'
#' A thinly labelled stratum may show no positive and yet hold most of them. So an interval allows
#' for one more labelled case of either class, which weighs what those of its stratum do. A
#' bootstrap finds the weights afresh in each resample.
#'
#' @section Many rows:
#' From 100,000 rows of scores, if under half have a label, the others are only sorted and counted,
#' about as fast as in a plain tally. That changes no result. Most metrics need just their number on
#' each side of the decision. What reads each of their scores must first weigh them all, which takes
#' about half a second per million rows, at each call: curves, bands, searches, summaries, [c()],
#' bootstraps, `mean_score`, `oe_ratio`, metrics at a best point, such as `ks`, and distances, such
#' as `ece`. `digits` makes that quick.
#'
#' @section What it cannot do:
#' These are errors:
#' * `Surv()`, whose weights would have to be estimated together with these.
#' * Exact intervals and guarantees, which are for plain counts.
#' * `ndcg` and `reciprocal_rank`, which need the class at every place in the list.
#' * `ci_bootstrap(stratify = TRUE)`, and a bootstrap of `auc_pairs`. They keep the classes' sizes,
#'   which are unknown.
#'
#' A survey's finite-population correction is not used.
#'
#' @seealso `vignette("partial-labels")`
#' @name hitmiss-labelling
#' @examples
#' # Drum and Christacopoulos's liver scans, of which 306 were not verified.
#' scans <- data.frame(
#'   abnormal = rep(c(TRUE, FALSE), each = 3), diseased = c(TRUE, FALSE, NA),
#'   patients = c(231, 32, 166, 27, 54, 140)
#' )
#' test <- tally_labels(scans, diseased, abnormal, counts = patients, labelled_within = abnormal)
#' test
#' test |> assess(recall, specificity, prevalence, positives)
NULL

# A tally's `labelling` has:
# * by, within: the names of the columns that the strata were found from.
# * keys: those columns' values, with a row for each stratum.
# * stratum, chance: for each step, its stratum and any chance of being labelled. The steps are
#   their distinct pairs, in order.
# * void: the strata with no label. In a group that has rows of one, every case has weight zero.
# * weighted: whether the rows had weights of their own.
# * supposed: TRUE if `relabel()` made up its labels, which then say nothing of the sampling.
# Such a tally is `weighted` and has a design. A case with no label has weight zero, and stands
# among the negatives or, of many classes, in the first. The ledger's `labelling` is list(exit,
# sums): twice the row's step, less one if it is labelled, and its sums as sampled. The core reads
# that as it does follow-up.
#
# Where most rows have no label, few of those are in the tables and ledgers. The rest are `packed`:
# they are the negatives of a plain tally of all the rows, which has a group for each `group`,
# `exit` and `cluster`. Its positives are the cases that were not packed.

partly_labelled <- list(
  lacks = list(
    every_class = \(x) c(
      "{need} to keep the classes' sizes, and this tally is partly labelled.",
      i = "Use {.fn ci_analytic}, or see {.topic hitmiss-labelling}."
    )
  ),
  field = "labelling", row_field = c("labelled_within", "labelled_prob"),
  argument = \(x) if (is.null(x$labelling$chance)) "labelled_within" else "labelled_prob",
  facts = \(x, sizes) labelling_facts(x, sizes),
  estimates_weights = TRUE, method_prefix = "twophase-", estimates_counts = TRUE,
  has_weights = \(x) x$labelling$weighted,
  condense = \(rows, na_rm, digits) condense_rows(rows, na_rm, digits),
  name_classes = \(rows, positive) with_some_class(rows, positive),
  unpack = \(x, exact) unpack_cases(x, exact),
  weigh = \(cases, rows) label_cases(cases, rows),
  record = \(x, cases, rows) pack_cases(with_labelling(x, cases$labelling), cases, rows$aside),
  outline = \(x) c(observation_of(x)$argument(x), sort(x$labelling$within), sort(x$labelling$by)),
  align = \(tallies) share_strata(tallies),
  reweigh = \(cases, x) weigh_labelled(cases, x$labelling),
  settle = \(x) with_labelling(x, x$labelling),
  check = \(x) check_labels_fit_chances(x),
  caveat = \(x) all_labelled_note(x),
  is_known = \(ledger) has_label(ledger$labelling),
  known_totals = \(x) labelled_totals(x),
  as_sampled = \(ledger) set_field(ledger, "sums", ledger$labelling$sums),
  weigh_parts = function(parted, ledger, row, x) {
    parted$labelling <- list(exit = ledger$labelling$exit[row], sums = parted$sums)
    reweigh_ledger(parted, x)
  },
  row_columns = \(ledger, x) labelling_columns(ledger$labelling, x),
  sampled_sums = \(x) list(ledgers_of(x)[[1]]$labelling$sums),
  unknown_cases = \(x) round(sum(stratum_sizes(ledgers_of(x)[[1]], x$labelling)$unlabelled)),
  unknown_note = function(x) {
    names <- unique(stratum_names(x$labelling, x$labelling$void))
    if (length(names) == 0) new_note("no_label") else new_note("void_stratum", toString(names, 200))
  },
  either_way = \(x) if (length(x$labelling$void) > 0) lapply(1:2, fill_void, x = x),
  unseen_in_cells = \(plans, flagged, unanswered) unseen_labels(plans, flagged, unanswered),
  unseen_in_classes = \(sets) unseen_class_labels(sets),
  # Strata whose labels are all alike seem to fix a cell. It would lose its twin's unseen case.
  cell_squares = \(squares, typical) pmax(squares, typical^2, na.rm = TRUE),
  label_plan = \(x) label_plan(x),
  is_whole = function(x) {
    own <- x$labelling
    is.list(own) && all(
      is.data.frame(own$keys), identical(ncol(own$keys), length(c(own$by, own$within))),
      is.integer(own$stratum), c(own$stratum, own$void) %in% seq_len(NROW(own$keys)),
      rlang::is_bool(own$weighted), x$weighted, !is.null(x$design),
      each_ledger(x, \(ledger) !is.null(ledger$labelling))
    )
  }
)

has_label <- function(labelling) labelling$exit %% 2L == 1L

# The stratum of each row of a ledger's `labelling`.
strata_of <- function(own, labelling) rep(labelling$stratum, each = 2)[own$exit]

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
    example = findInterval(examples, kept$rows)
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
    runs <- lapply(entries$scores, function(score) {
      1L + findInterval(score, cuts) + findInterval(score, cuts, left.open = TRUE)
    })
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

# A chunk with no label shows no class, so it is told of the positive one.
with_some_class <- function(rows, positive) {
  if (length(rows$truth$text) > 0) {
    return(rows)
  }
  predicted <- if (rows$kind == "labels") unlist(lapply(rows$predictions, `[[`, "text"))
  if (is.atomic(positive) && length(positive) == 1 && !is.na(positive)) {
    rows$truth$text <- label_text(positive)
  } else if (all(answers_among(predicted) %in% unlist(usual_codings))) {
    rows$truth$text <- if (rows$truth$is_logical) "TRUE" else "1"
  }
  rows
}

check_chances <- function(chance, is_labelled) {
  if (any(chance == 1 & !is_labelled)) {
    abort_data(c(
      "Some rows have no label, although their {.arg labelled_prob} is 1.",
      i = "Label them, or have their chances found from the rows, with {.arg labelled_within}."
    ))
  }
}

# `cases` with its weights, and the tally's `labelling`.
label_cases <- function(cases, rows) {
  is_labelled <- !is.na(rows$truth$index)
  if (!is.null(rows$labelled_prob)) check_chances(rows$labelled_prob, is_labelled)
  found <- index_steps(c(rows$groups, rows$labelled_within), rows$labelled_prob, cases$size)
  warn_of_twin_groups(found$keys[length(rows$groups) + seq_along(rows$labelled_within)], "strata")
  cases$labelling <- c(
    list(by = rlang::names2(rows$groups), within = rlang::names2(rows$labelled_within)),
    found[names(found) != "index"], list(weighted = !is.null(rows$weights))
  )
  cases$sums <- full_sums(cases)
  cases$extras$labelling <- list(exit = 2L * found$index - is_labelled, sums = cases$sums)
  if (is.null(rows$classifier)) {
    return(weigh_labelled(cases, cases$labelling))
  }
  # Each model of long data has its own cases.
  model <- label_codes(rows$classifier, match(rows$classifier$text, rows$classifier$text))
  for (own in split(seq_len(cases$size), model)) {
    part <- list(group = cases$group[own], extras = gather_rows(cases$extras["labelling"], own))
    sums <- weigh_labelled(part, cases$labelling)$sums
    for (name in c("weight", "square")) cases$sums[[name]][own] <- sums[[name]]
  }
  cases
}

# list(keys, stratum, chance, index), where `index` is the step of each of `size` rows.
index_steps <- function(columns, chance, size) {
  strata <- index_groups(rlang::set_names(as.list(columns), sprintf("key%d", seq_along(columns))))
  index <- strata$index %||% rep(1L, size)
  if (is.null(chance)) {
    return(list(keys = strata$keys, stratum = seq_len(nrow(strata$keys)), index = index))
  }
  steps <- index_groups(list(stratum = index, chance = as.double(chance)))
  c(list(keys = strata$keys), steps$keys, steps["index"])
}

weigh_labelled <- function(cases, labelling) {
  own <- cases$extras$labelling
  by_exit <- matrix(sum_by_index(own$sums$weight, own$exit, 2 * length(labelling$stratum)), 2)
  inverse <- 1 / (labelling$chance %||% 1)
  by_stratum <- \(values) sum_by_index(values, labelling$stratum, nrow(labelling$keys))
  scale <- by_stratum(colSums(by_exit)) / by_stratum(by_exit[1, ] * inverse)
  weight <- as.vector(rbind(scale[labelling$stratum] * inverse, 0))[own$exit]
  if (any(is.infinite(scale))) {
    group <- cases$group %||% rep(1L, length(weight))
    weight[group %in% group[is.infinite(scale)[strata_of(own, labelling)]]] <- 0
  }
  cases$sums[c("weight", "square")] <- list(own$sums$weight * weight, own$sums$square * weight^2)
  cases
}

sum_by_index <- function(values, index, size) {
  if (length(values) == 0 || all(core_range(values, 1L) == 1)) {
    return(as.double(tabulate(index, size)))
  }
  sums <- rowsum(as.double(values), index)
  replace(numeric(size), tabulate(index, size) > 0, sums)
}

# list(labelled, unlabelled): each stratum's cases in a ledger.
stratum_sizes <- function(ledger, labelling) {
  own <- ledger$labelling
  by_exit <- matrix(sum_by_index(own$sums$cases, own$exit, 2 * length(labelling$stratum)), 2)
  lapply(c(labelled = 1, unlabelled = 2), function(row) {
    sum_by_index(by_exit[row, ], labelling$stratum, nrow(labelling$keys))
  })
}

labelled_totals <- function(x) {
  classes <- length(outcome_of(x)$classes(x))
  by_ledger <- lapply(ledgers_of(x), function(ledger) {
    cell <- (group_of_rows(ledger$starts, seq_len(nrow(x$groups))) - 1L) * classes + ledger$truth
    cases <- ledger$sums$cases * has_label(ledger$labelling)
    matrix(round(sum_by_index(cases, cell, classes * nrow(x$groups))), classes)
  })
  matrix(do.call(rbind, by_ledger), classes)
}

with_labelling <- function(x, labelling) {
  ledgers <- if (is.null(x$ledger)) ledgers_of(x) else list(x$ledger)
  sizes <- lapply(ledgers, stratum_sizes, labelling)
  is_void <- Reduce(`|`, lapply(sizes, \(own) own$labelled == 0 & own$unlabelled > 0))
  set_field(x, "labelling", set_field(labelling, "void", which(is_void)))
}

# Tallies that are to be added, with the same numbers for the same strata.
share_strata <- function(tallies) {
  owns <- lapply(tallies, `[[`, "labelling")
  first <- owns[[1]]
  keys <- rlang::try_fetch(
    vctrs::vec_rbind(!!!lapply(owns, function(own) {
      places <- c(match(first$by, own$by), length(own$by) + match(first$within, own$within))
      vctrs::vec_slice(rlang::set_names(own$keys[places], names(first$keys)), own$stratum)
    })),
    vctrs_error = \(error) abort_data("The tallies' strata differ in type.", parent = error)
  )
  found <- index_steps(keys, unlist(lapply(owns, `[[`, "chance")), nrow(keys))
  shared <- replace(first, setdiff(names(found), "index"), found[names(found) != "index"])
  shared$void <- integer()
  steps <- vctrs::vec_chop(found$index, group_rows(lengths(lapply(owns, `[[`, "stratum"))))
  Map(function(x, step) {
    change_ledgers(set_field(x, "labelling", shared), function(ledger) {
      ledger$labelling$exit <- as.vector(rbind(2L * step - 1L, 2L * step))[ledger$labelling$exit]
      ledger
    })
  }, tallies, steps)
}

# The values of `labelled_within` in these strata, as a list of columns.
stratum_columns <- function(labelling, strata) {
  columns <- labelling$keys[length(labelling$by) + seq_along(labelling$within)]
  rlang::set_names(slice_columns(as.list(columns), strata), labelling$within)
}

# Pooled groups still have weights of their own, so their columns come too.
labelling_columns <- function(own, x) {
  labelling <- x$labelling
  keys <- rlang::set_names(as.list(labelling$keys), c(labelling$by, labelling$within))
  keys <- slice_columns(keys[!duplicated(names(keys))], strata_of(own, labelling))
  c(keys, list(labelled_prob = rep(labelling$chance, each = 2)[own$exit]))
}

stratum_names <- function(labelling, strata) {
  columns <- stratum_columns(labelling, strata)
  parts <- Map(sprintf, "%s = %s", names(columns), lapply(columns, format_key))
  valid_text(do.call(paste, c(unname(parts), sep = " / ")))
}

# The next two wait for a verb, since a chunk may hold only the labelled rows, or only the others.

all_labelled_note <- function(x) {
  is_stratified <- length(x$labelling$within) > 0 && is.null(x$labelling$supposed)
  if (is_stratified && all(has_label(ledgers_of(x)[[1]]$labelling))) {
    new_note("all_labelled")
  }
}

check_labels_fit_chances <- function(x) {
  # A group's only chance cancels out of its weights, so it may be any number.
  strata <- x$labelling$stratum
  if (any(is.null(x$labelling$chance), !anyDuplicated(strata), x$labelling$supposed, is_packed(x))) {
    return(invisible())
  }
  ledger <- ledgers_of(x)[[1]]
  own <- ledger$labelling
  chance <- rep(x$labelling$chance, each = 2)[own$exit]
  cases <- as.double(own$sums$cases) * strata_of(own, x$labelling) %in% strata[duplicated(strata)]
  is_high <- chance > stats::weighted.mean(chance, cases)
  for (at in split(which(cases > 0), is_high[cases > 0])) {
    size <- sum(cases[at])
    seen <- sum(cases[at] * has_label(own)[at])
    expected <- sum(cases[at] * chance[at])
    # At worst, a cluster is labelled whole or not at all.
    together <- size
    if (has_clusters(active_design(x))) together <- sum(rowsum(cases[at], ledger$cluster[at])^2)
    # The deviance is a squared z that holds for tiny chances too. Rounded chances are let by.
    cells <- c(seen, size - seen)
    deviance <- 2 * sum((cells * log(cells / c(expected, size - expected)))[cells > 0])
    if (deviance * size / together > 6^2 && abs(seen / expected - 1) > 0.1) {
      abort_data(c(
        "The labels contradict {.arg labelled_prob}.",
        x = "Of {format_count(size)} cases with a {if (is_high[[at[[1]]]]) 'high' else 'low'}
             chance, about {format_count(round(expected))} should have a label, and
             {format_count(seen)} do.",
        i = "Keep every row, with a missing {.arg truth} where it has no label, and add all the
             chunks with {.fn c}.",
        i = "If you have only the labelled rows, give {.code weights = 1 / chance} instead.",
        i = "Check that it is the chance of being labelled, and not of being left out."
      ))
    }
  }
}

most_printed_strata <- 10

labelling_facts <- function(x, sizes) {
  ledger <- ledgers_of(x)[[1]]
  classes <- outcome_of(x)$classes(x)
  seen <- rowSums(matrix(labelled_totals(x), length(classes) * length(x$classifiers)))
  strata <- stratum_sizes(ledger, x$labelling)
  is_held <- strata$labelled + strata$unlabelled > 0
  seen <- format_count(seen[seq_along(classes)])
  text <- if (any(is_held[x$labelling$void])) {
    say("tally.labelled_only", classes, seen)
  } else {
    say("tally.labelled_class", classes, seen, format_percent(prop.table(sizes$weights)))
  }
  both <- \(own) lapply(own, \(cases) format_count(round(cases)))
  all <- both(lapply(strata, sum))
  key <- paste0("tally.", observation_of(x)$argument(x))
  lines <- if (length(x$labelling$within) > 0) {
    names <- stratum_names(x$labelling, which(is_held))
    own <- both(lapply(strata, \(cases) rowsum(cases[is_held], names, reorder = FALSE)[, 1]))
    lines <- say("tally.stratum", unique(names), own$labelled, own$unlabelled)
    more <- length(lines) - most_printed_strata
    c(utils::head(lines, most_printed_strata), if (more > 0) say("tally.more_strata", more))
  }
  c(
    outcome_of(x)$class_facts(x, text),
    labelled = say(key, all$labelled, all$unlabelled),
    rlang::set_names(as.character(lines), rep("stratum", length(lines)))
  )
}

# The unseen case has no label yet, so its weight is known. A side flags its best cases, after any
# that its plan has `skipped`.
unseen_labels <- function(plans, flagged, unanswered) {
  sides <- length(plans)
  plan <- without_decisions(plans[[1]])
  unit <- per_point(plans[[1]], seq_len(unit_count(plan)))
  plan <- slice_plan(plan, rep(unit, each = 2 * sides))
  tables <- lapply(plans, \(own) rbind(own$table[unit], own$table[unit]))
  plan[c("decision", "table")] <- list("top", as.vector(do.call(rbind, tables)))
  heaviest <- function(spared) {
    ends <- Map(function(own, cases, first) {
      skipped <- own[["skipped"]] %||% 0
      rbind(cases + skipped, skipped + first)
    }, plans, flagged, spared)
    plan$value <- as.double(do.call(rbind, ends))
    in_core(core_heaviest_labels(plan, sides, thread_count()))
  }
  negatives <- heaviest(0)
  # A case with no label and no answer stands among the flagged, but as a positive it is a miss.
  positives <- if (abstains(plan)) heaviest(unanswered) else negatives
  c(positives, negatives)[if (sides == 1) c(1, 3, 2, 4) else 1:8]
}

unseen_class_labels <- function(sets) {
  labelling <- sets$labelling
  chance <- rep(labelling$chance %||% 1, each = 2, length.out = 2 * length(labelling$stratum))
  by_matrix <- vapply(sets$matrices, function(cells) {
    own <- cells$labelling
    stratum <- strata_of(own, labelling)
    of_stratum <- \(values) sum_by_index(values, stratum, nrow(labelling$keys))[stratum]
    inverse <- 1 / chance[own$exit]
    scale <- of_stratum(own$sums$weight) / of_stratum(own$sums$weight * has_label(own) * inverse)
    cell <- (group_of_rows(cells$starts, seq_len(sets$groups)) - 1) * sets$classes + cells$predicted
    part <- vctrs::vec_group_id(vctrs::data_frame(cell = cell, stratum = stratum))
    sums <- rowsum(cbind(own$sums$weight, own$sums$square * inverse * scale), part)
    weight <- pmin(sums[, 2] / sums[, 1], sums[, 1])
    rising <- order(weight)
    replace(numeric(sets$groups * sets$classes), cell[example_rows(part)][rising], weight[rising])
  }, numeric(sets$groups * sets$classes))
  by_matrix[members_of((sets$matrix - 1) * sets$groups + sets$group, sets$classes)]
}

# The rest is for tallies that might have been.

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
