# Compares each group with the rest of its family.

# How many numbers the rests of one turn may hold.
numbers_per_turn <- 5e6

# As `compare_sets()`. Together the rests may be as large as the tally times its groups, so they
# take turns.
compare_rests <- function(pairs, request, ci, average, claim) {
  family <- pairs$family
  x <- only_for_terms(pairs$x, request$terms)
  if (!is.null(x$decision) && !has_shared_decision(x, family)) {
    abort_call(c(
      "The rest cannot be pooled where each group has its own cut.",
      i = "Compare with one {.arg reference} group, or give all the groups one threshold."
    ))
  }
  brief <- abridge_for_rests(x, family, request, ci)
  is_bare <- rep_len(brief$is_bare, length(family))
  compare <- function(groups, ci, claim) {
    both <- if (is_bare[[groups[[1]]]]) {
      with_bare_rests(x, brief, family, groups)
    } else {
      with_rests(x, brief$x, family, groups)
    }
    pairs <- paired_groups(both, groups, length(family) + seq_along(groups), "rest")
    compare_sets(pairs, request, ci, average, claim)
  }
  turns <- c(
    rest_turns(brief$x, family, pairs$value, which(!is_bare)),
    rest_turns(brief$bare, family, pairs$value, which(is_bare))
  )
  if (length(turns) == 1) {
    return(compare(turns[[1]], ci, claim))
  }
  if (identical(ci$method, "bootstrap")) ci$seed <- new_seed()
  rows_at <- function(ci, some) {
    parts <- lapply(turns, compare, ci, set_field(claim, "adjust", "none"))
    rows <- vctrs::vec_rbind(!!!lapply(unname(parts), pick_columns))
    list(slice_columns(rows, members_of(order(unlist(turns)), nrow(rows) %/% length(family))))
  }
  rows <- adjust_results(rows_at, ci, claim, length(family) * length(x$classifiers))[[1]]
  with_ordinal(new_result(rows, class = "hitmiss_assessment"), request$ordinal)
}

# Deals `groups` into turns. Those of one `value` go together, since `average_over()` sums over them
# where they share clusters.
rest_turns <- function(x, family, value, groups = seq_along(value)) {
  value <- vctrs::vec_rank(value[groups], ties = "dense")
  # Each turn also reads the whole tally, which is no small part of a shorter one.
  values <- 4
  if (any(value > values)) {
    pool <- fields_of(add_keyed(list(x), family))
    numbers <- sum(rapply(pool[c("tables", "ledger", "matrices", "pairing")], length))
    values <- max(values, numbers_per_turn %/% numbers)
  }
  unname(split(groups, (value - 1) %/% values))
}

# Groups are not compared case by case, and the metrics of a matrix need no scores.
only_for_terms <- function(x, terms) {
  if (!needs_ledger(x)) x["ledger"] <- list(NULL)
  if (outcome_of(x)$by_class && !is_multilabel(x) && !any(reads_scores(terms))) {
    x[c("tables", "ledger")] <- list(list(), NULL)
  }
  x
}

# `x` is a tally with as few scores as give each rest the same results. The rests that are `is_bare`
# need only their cells, from the tally that is `bare`, with their `areas` and what their families
# lend them as `rests` (interval-rest.R). Resamples, maps and searches all read the scores.
abridge_for_rests <- function(x, family, request, ci) {
  ranked <- Filter(\(output) any(reads_scores(output$terms)), request$outputs)
  is_area <- vapply(ranked, \(output) any(output_term(output)$name == names(area_slopes)), NA)
  reads_all <- any(
    outcome_of(x)$by_class, identical(ci$method, "bootstrap"), observation_of(x)$estimates_weights,
    length(c(x$amounts, x$mapped, x$decision$searches)) > 0, !is_area, abstains(x), is_answered(x)
  )
  brief <- list(x = x, is_bare = FALSE)
  if (reads_all) {
    return(brief)
  }
  bare <- with_scores_at_cuts(x)
  is_clustered <- has_clusters(active_design(x))
  is_counted <- !x$weighted && length(ranked) == 0
  if (is_counted) brief$x <- bare
  if ((is_counted && !is_clustered) || !can_be_bare(x, ci, length(ranked) > 0)) {
    return(brief)
  }
  rests <- list(
    own = new_plan(brief$x), whole = new_plan(pool_families(brief$x, family)), family = family
  )
  if (is_clustered) {
    bare <- change_ledgers(bare, \(ledger) set_field(ledger, "cluster", pmin(ledger$cluster, 1L)))
  }
  areas <- if (length(ranked) > 0) lapply(x$tables, rest_areas, family, x$direction)
  is_bare <- are_bare(rests, areas, request)
  list(x = brief$x, bare = bare, rests = rests, areas = areas, is_bare = is_bare)
}

# What a family cannot lend: ties of rounding, an AUC's variance within strata of single cases, and
# a clustered comparison's plain standard error.
can_be_bare <- function(x, ci, has_areas) {
  design <- active_design(x)
  is_clustered <- has_clusters(design)
  !any(
    !is.null(design$copies), is_clustered && isTRUE(ci$std_error),
    has_areas && (!is.null(x$digits) || (!is.null(design) && !is_clustered))
  )
}

# A group is small if it holds at most this share of each of its family's cells and, for the AUC, no
# more of the pairs than goes with that share.
small_share <- 1 / 50

# For each group, whether it is small, or else its test reads only its rest's variance.
are_bare <- function(rests, areas, request) {
  plan <- rests$own
  found <- point_estimates(plan, request)
  if (any(vapply(found$targets, has_free_total, NA, found$contrast))) {
    return(FALSE)
  }
  own <- found$contrast$cells
  units <- family_units(plan, rests$family, rests$whole)
  whole <- slice_cells(estimate_points(rests$whole, list())$cells, points_of_units(plan, units))
  is_small <- Map(\(own, all) own <= small_share * all, do.call(c, own), do.call(c, whole))
  plan$tables <- lapply(areas, \(own) list(areas = own))
  area <- \(name) per_point(plan, rest_area_values(plan, name))
  is_bare <- Reduce(`&`, is_small)
  if (!is.null(areas)) is_bare <- is_bare & area("kept") >= (1 - small_share)^2
  if (has_clusters(plan$design)) {
    # Beside a cluster that holds most of a class, no group is small.
    evenly <- count_clusters(single_contrast(rests$whole, NULL))$evenly
    is_bare <- is_bare & per_point(plan, (evenly > 2)[units] %in% TRUE)
  } else if (!plan$weighted) {
    rest <- Map(\(all, own) Map(`-`, all, own), whole, own)
    sides <- lapply(list(own, rest), single_contrast, plan = plan)
    # A rest that is little of its family is lost in the subtraction, and DeLong needs a variance.
    is_known <- area("kept") > small_share & area("variance") > 0
    is_bare <- is_bare | (suits_delong(difference_contrast("between", sides)) & is_known %in% TRUE)
  }
  colSums(matrix(!is_bare, ncol = plan$groups)) == 0
}

with_bare_rests <- function(x, brief, family, groups) {
  both <- with_rests(x, brief$bare, family, groups)
  source <- c(rep(NA, length(family)), groups)
  for (place in seq_along(brief$areas)) {
    both$tables[[place]]$areas <- lapply(brief$areas[[place]], `[`, source)
  }
  set_field(both, "rests", c(brief$rests, list(source = source)))
}

# One score stands for all those that lie between the same two cuts.
with_scores_at_cuts <- function(x) {
  check_contents(x)
  cuts <- sort(unique(c(numeric(), tally_decision(x)$value, x$decision$cut)))
  recount_tally(x, into = x, function(entries, places) {
    entries$scores <- lapply(entries$scores, function(score) {
      stretch <- stretch_of(score, cuts)
      score[example_rows(stretch)[stretch]]
    })
    entries
  })
}
