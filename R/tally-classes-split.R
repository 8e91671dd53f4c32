#' Turn many classes into two
#'
#' These give tallies of two classes, so thresholds, guarantees, bands, calibration and everything
#' else for two classes reach many.
#'
#' * `tally_each_class()` sets each class, or label, against the rest. Its last group is `class`.
#'   Every case is in each of those groups, so [tally_pool()] over `class`, and comparisons
#'   `between` classes, take the case as the [cluster][hitmiss-clusters]. It holds the scores if
#'   there are any, and otherwise the predicted labels. A label that is only ever predicted
#'   [is no class][tally_classes], and has no group.
#' * `tally_top_class()` scores each case by its highest probability, and calls it positive if that
#'   class is the true one; a tie is shared. So `prevalence` is the accuracy, and
#'   [curve_calibration()] shows whether the confidence is deserved. At a threshold, `flag_rate` is
#'   the share of cases that are answered, and `precision` the accuracy on those. Classifiers are
#'   right on different cases, so they are not paired here.
#'
#' @param x A tally from [tally_classes()], [tally_matrix()] or [tally_multilabel()].
#'   `tally_top_class()` needs one from [tally_classes()] with `probs` or `scores`.
#' @return A tally of two classes, with the groups, weights and clusters of `x`.
#' @export
#' @examplesIf rlang::is_installed("MASS")
#' fit <- MASS::lda(type ~ ., MASS::fgl, CV = TRUE)
#' glass <- tally_classes(MASS::fgl, type, probs = fit$posterior)
#' glass |> tally_each_class() |> threshold_best(maximize = youden)
#' glass |> tally_top_class() |> at_threshold(c(0.5, 0.8)) |> assess(flag_rate, precision)
tally_each_class <- function(x) {
  x <- check_tally(x)
  check_able(x, "many_classes", "`tally_each_class()`")
  check_contents(x)
  split_classes(x, has_scores(x), !has_clusters(x$design), which(!stray_classes(x)))
}

#' @rdname tally_each_class
#' @export
tally_top_class <- function(x) {
  x <- check_tally(x)
  check_class_scores(x, "`tally_top_class()`")
  parts <- lapply(seq_along(x$classifiers), function(place) {
    own <- own_scores(x, place)
    ranks <- rank_classes(own)
    split <- split_by_shares(own$ledger, x$groups, list(top_share(ranks, 1)))
    list(scores = list(ranks$highest[split$row]), positive = split$hits[[1]], cases = split$cases)
  })
  top <- derive_tally(x, parts, "scores", c("right", "wrong"))
  with_flags(top, top_class = TRUE)
}

check_class_scores <- function(x, what) {
  check_able(x, "one_of_many", what)
  check_scores(x, what)
}

# A two-class tally of the cases of `x`. `parts` are all its classifiers together, or else each
# alone: list(scores, positive, cases), where `positive` has a 1 for each positive.
derive_tally <- function(x, parts, kind, classes = c("TRUE", "FALSE"), groups = x$groups) {
  observation <- observation_of(x)
  reduced <- lapply(parts, function(part) {
    is_known <- observation$is_known(part$cases$extras)
    if (!all(is_known)) part$positive <- part$positive * is_known
    part$cases$positive <- class_mask(part$positive, 1L)
    reduce_scores(part$scores, part$cases, "higher", paired = length(part$scores) > 1)
  })
  derived <- new_tally(
    kind, x$classifiers, groups, do.call(c, lapply(reduced, `[[`, "tables")), reduced[[1]]$ledger,
    positive = classes[[1]], negative = classes[[2]], weighted = x$weighted, dropped = x$dropped,
    weightless = x$weightless
  )
  derived$recurring <- x$recurring
  derived$design <- x$design
  replace(derived, observation$field, fields_of(x)[observation$field])
}

# Each class against the rest, from the scores or else the decisions. Without `by_case` the classes
# must never be pooled or compared, unless the tally has clusters. Only those `kept` get a group.
split_classes <- function(x, of_scores, by_case = FALSE, kept = seq_along(x$classes)) {
  classes <- length(kept)
  check_result_size(x)
  parts <- if (of_scores) {
    lapply(score_parts(x), score_entries)
  } else {
    lapply(decision_parts(x), place_entries, seq_len(nrow(x$groups)))
  }
  sizes <- vapply(parts, \(entries) length(entries$truth), 0)
  distinct <- if (of_scores || by_case) sizes else vapply(parts, \(own) max(0, lots_of(own)), 0)
  check_values(c("distinct cases" = sum(distinct), classes = classes), "Merge rare classes.")
  design <- x$design
  if (by_case) {
    sampling <- case_design(design, unlist(lapply(parts, `[[`, "cluster")), sum(sizes))
    design <- sampling$design
    clusters <- vctrs::vec_chop(sampling$index, group_rows(sizes))
    parts <- Map(set_field, parts, "cluster", clusters)
  }
  groups <- new_result(c(
    repeat_columns(x$groups, classes),
    list(class = vctrs::new_factor(rep(seq_len(classes), nrow(x$groups)), x$classes[kept]))
  ))
  parts <- lapply(parts, function(entries) {
    if (!of_scores) {
      return(flag_classes(entries, groups, kept))
    }
    without_unknown(stack_classes(entries, length(x$classes), groups, kept))
  })
  each <- derive_tally(x, parts, if (of_scores) "scores" else "labels", groups = groups)
  # Each class holds the same cases, so counting them again would multiply the strata's sizes.
  if (by_case) each <- with_design(each, design)
  each["decision"] <- list(swap_decision(x$decision, classes, length(x$classifiers), x$groups))
  is_awake <- by_case && !is.null(x$design) && !observation_of(x)$estimates_weights
  if (is_awake) cluster_by_case(each) else each
}

# A part for `derive_tally()` that holds the entries once for each of the `classes` that is `kept`,
# in `groups` that keep the classes apart or not. `positive` is NA for an unknown label.
stack_classes <- function(entries, classes, groups, kept, by_class = TRUE) {
  count <- length(kept)
  place <- rep(seq_len(count), each = length(entries$truth))
  sets <- split(entries$scores, (seq_along(entries$scores) - 1) %/% classes)
  scores <- lapply(sets, \(columns) bind_entries(columns[kept]))
  positive <- unlist(entries$labels[kept]) %||% as.integer(entries$truth == kept[place])
  group <- if (by_class) (entries$group - 1L) * count + place else rep(entries$group, count)
  stacked <- new_entries(
    group, place, NULL, lapply(entries$sums, rep, count), rep(entries$cluster, count),
    gather_rows(entries[["extras"]], rep(seq_along(entries$truth), count))
  )
  list(scores = unname(scores), positive = positive, cases = entry_cases(stacked, groups))
}

without_unknown <- function(part) {
  if (!anyNA(part$positive)) {
    return(part)
  }
  known <- which(!is.na(part$positive))
  list(
    scores = lapply(part$scores, `[`, known), positive = part$positive[known],
    cases = slice_cases(part$cases, known)
  )
}

# Within a group, a decision's values run through `inner` things for each of `outer`. This swaps the
# two: the tables of several labels go by classifier and then label, and their split the other way.
swap_decision <- function(decision, inner, outer, groups) {
  for (field in intersect(c("value", "cut", "strict", "note"), names(decision))) {
    if (length(decision[[field]]) > decision$size) {
      values <- array(decision[[field]], c(decision$size, inner, outer, nrow(groups)))
      decision[[field]] <- as.vector(aperm(values, c(1, 3, 2, 4)))
    }
  }
  decision
}

# A ledger's rows, where each is a hit with the chance in `shares`, a vector per classifier. Gives
# the `cases` of pieces that are hits or not, the `row` of each, and each classifier's `hits`.
split_by_shares <- function(ledger, groups, shares) {
  cases <- entry_cases(place_entries(ledger, seq_len(nrow(groups))), groups)
  all <- unlist(shares)
  partial <- which(all > 0 & all < 1)
  if (length(partial) == 0) {
    return(list(cases = cases, row = seq_len(cases$size), hits = lapply(shares, as.integer)))
  }
  pieces <- cut_rows(cases$size, (partial - 1L) %% cases$size + 1L, all[partial])
  hits <- lapply(shares, \(share) as.integer(pieces$middle < share[pieces$row]))
  list(cases = cases_in_pieces(cases, pieces), row = pieces$row, hits = hits)
}

# A tally in which every case is positive, and is flagged if it is a hit. `shares` has a vector for
# each classifier, over the rows of the one ledger that they share or else of its own. A row whose
# share is NA is left out.
tally_hits <- function(x, ledgers, shares) {
  parts <- Map(function(ledger, own) {
    split <- split_by_shares(ledger, x$groups, own)
    positive <- replace(rep(1L, length(split$row)), is.na(split$hits[[1]]), NA)
    without_unknown(list(scores = split$hits, positive = positive, cases = split$cases))
  }, ledgers, if (length(ledgers) == 1) list(shares) else lapply(shares, list))
  derive_tally(x, parts, "labels")
}
