# Reads the parts of a tally of many classes.

# The matrices as the core reads them. A set is a group and classifier.
matrix_sets <- function(x, matrices = x$matrices) {
  groups <- nrow(x$groups)
  c(fields_of(x)[observation_of(x)$field], list(
    matrices = matrices, groups = groups, classes = length(x$classes), design = x$design,
    drops_absent = isTRUE(x$drops_absent), strays = stray_classes(x),
    group = rep(seq_len(groups), each = length(x$classifiers)),
    matrix = rep(seq_along(x$classifiers), groups)
  ))
}

# Matrices that have the same rows.
paired_matrices <- function(x) lapply(seq_along(x$classifiers), as_matrix, ledger = x$pairing)

# The tally of one classifier's scores, whose tables share a ledger.
own_scores <- function(x, place) {
  at <- (place - 1) * length(x$classes) + seq_along(x$classes)
  ledger <- x$ledger
  if (is.null(ledger)) {
    ledgers <- lapply(x$tables[at], `[[`, "ledger")
    ledger <- ledgers[[1]]
    for (field in intersect(c("places", "labels"), names(ledger))) {
      ledger[[field]] <- lapply(ledgers, \(own) own[[field]][[1]])
    }
  } else {
    ledger$places <- ledger$places[at]
  }
  tables <- lapply(x$tables[at], \(table) table[names(table) != "ledger"])
  replace(x, c("classifiers", "tables", "ledger"), list(x$classifiers[place], tables, ledger))
}

# The reverse: tables that each carry their part of the ledger.
with_own_ledgers <- function(reduced) {
  Map(function(table, place) {
    ledger <- set_field(reduced$ledger, "places", reduced$ledger$places[place])
    ledger$labels <- ledger$labels[place]
    c(table, list(ledger = ledger))
  }, reduced$tables, seq_along(reduced$tables))
}

# A list of tallies whose tables share a ledger: the tally itself, or else each classifier's.
score_parts <- function(x) {
  if (is.null(x$ledger)) lapply(seq_along(x$classifiers), own_scores, x = x) else list(x)
}

# The same for decisions: ledgers whose places are the predicted classes.
decision_parts <- function(x) {
  if (!is.null(x$pairing)) {
    return(list(x$pairing))
  }
  lapply(x$matrices, \(cells) c(cells, list(places = list(cells$predicted))))
}

# A ledger's rows as entries, with its places for their scores.
place_entries <- function(ledger, groups, keys = seq_len(max(0L, ledger$cluster))) {
  new_entries(
    group_of_rows(ledger$starts, groups), ledger$truth, ledger$places, ledger$sums,
    renumber(ledger$cluster, keys), extras_of(ledger)
  )
}

# For each row of the ledger of `own_scores()`: how many classes are `above` its true one and
# `level` with it, its `highest` score, and the `winner` and how many `winners` have that.
rank_classes <- function(own) {
  ledger <- own$ledger
  if (length(ledger$truth) != utils::tail(ledger$starts, 1) || is.unsorted(ledger$starts)) {
    abort_damaged("its ledger is out of order")
  }
  in_core(core_rank_classes(own$tables, ledger$places, ledger$truth, thread_count()))
}

# The chance that each row's true class is among its `k` best, over all orders of a tie.
top_share <- function(ranks, k) pmin(pmax((k - ranks$above) / ranks$level, 0), 1)

# Whether every label of each row of a ledger is known.
has_known_labels <- function(ledger) !Reduce(`|`, lapply(ledger$labels, is.na))

# For each set, the summed `amount` of the rows that `pick(a classifier's place, its ledger)` marks.
sum_by_set <- function(x, pick, amount = "cases") {
  as.vector(do.call(rbind, lapply(seq_along(x$classifiers), function(place) {
    ledger <- x$ledger %||% own_scores(x, place)$ledger
    sum_by_group(ledger, pick(place, ledger), amount)
  })))
}

sum_by_group <- function(ledger, marked, amount = "cases") {
  amounts <- as.double(ledger$sums[[amount]]) * marked
  vapply(vctrs::vec_chop(amounts, group_rows(diff(ledger$starts))), sum, 0)
}

# How many cases have `value` (1, 0 or NA) for a label: a row per label, and a column per set.
label_totals <- function(x, value) {
  ledgers <- lapply(score_parts(x), `[[`, "ledger")
  by_ledger <- lapply(ledgers, function(ledger) {
    do.call(rbind, lapply(ledger$labels, \(own) sum_by_group(ledger, own %in% value)))
  })
  matrix(do.call(rbind, rep_len(by_ledger, length(x$classifiers))), length(x$classes))
}

has_unknown_labels <- function(x) {
  any(vapply(score_parts(x), \(part) anyNA(part$ledger$labels, recursive = TRUE), NA))
}

# Which of the ledger's rows each table flags, in a tally with one threshold for each.
flag_rows <- function(own, plan) {
  group <- group_of_rows(own$ledger$starts, seq_len(nrow(own$groups)))
  cut <- matrix(plan$value, length(own$tables))
  strict <- matrix(plan$strict, length(own$tables))
  lapply(seq_along(own$tables), function(place) {
    score <- own$tables[[place]]$score[own$ledger$places[[place]]]
    score > cut[place, group] | (score == cut[place, group] & !strict[place, group])
  })
}
