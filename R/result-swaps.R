#' Who is flagged by one classifier and not by the other
#'
#' Crosses each classifier's decision with the reference's, case by case. In lending, those that the
#' reference alone flags are swapped in, and those that the challenger alone flags are swapped out.
#' [assess_difference()] tests what the swap is worth.
#'
#' @param x A tally of several paired classifiers, with a decision.
#' @param ... Must be empty.
#' @param reference A string: the classifier to compare with. By default, the first.
#' @inheritParams score_bands
#' @return A tibble, which `autoplot()` draws and [format_metrics()] formats: the keys of
#'   [assess_difference()]; `flagged_by`, a factor of `both`, `classifier`, `reference` and
#'   `neither`; then `n`, `positives`, `observed`, `conf.low`, `conf.high` and each amount's sums,
#'   as in [score_bands()]. The cases of a tie that [at_top()] cuts are shared among the rows.
#' @export
#' @examples
#' tally_scores(diabetes_scores, diabetes, c(tree, logistic), positive = "Yes") |>
#'   at_threshold(0.5) |>
#'   swap_set()
swap_set <- function(x, ..., reference = NULL, ci = ci_analytic()) {
  check_no_dots(...)
  x <- check_tally(x, unlabelled = TRUE)
  check_two_classes(x, "`swap_set()`")
  check_decision(x, "`swap_set()`")
  check_plain_ci(ci, x, "`swap_set()`")
  check_band_names(x, c("flagged_by", "positives"))
  check_result_size(x, thresholds = x$decision$size, rows = 4)
  if (is_answered(x)) {
    abort_call(c(
      "{.fn swap_set} crosses decisions on the same cases, and each classifier answered its own.",
      i = "Leave {.fn at_answered} out. A case with no answer is then not flagged."
    ))
  }
  if (abstains(x)) x <- flag_answers(x, "yes")
  pairs <- pair_classifiers(x, reference)
  check_contents(x)
  plan <- new_plan(x)
  prevalences <- max(length(x$prevalence), 1L)
  sides <- lapply(
    pairs[c("first", "second")], \(sets) slice_plan(plan, members_of(sets, prevalences))
  )
  keys <- comparison_keys(x, sides, pairs$reference, new_claim())

  # Each round has one point of every group.
  points <- point_order(x, sides$first)
  rounds <- matrix(points, ncol = nrow(x$groups))
  found <- lapply(asplit(rounds, 1), \(round) swap_round(x, sides, round, ci))
  rows <- order(rep(seq_len(nrow(x$groups)), each = 4, times = nrow(rounds)))
  columns <- slice_columns(do.call(Map, c(c, unname(found))), rows)
  undecided <- rep(is.na(sides$first$value + sides$second$value)[points], each = 4)
  flagged_by <- vctrs::new_factor(rep(1:4, length(points)), swap_levels)
  is_unknown <- observation_of(x)$estimates_weights && anyNA(columns$positives)
  notes <- unit_notes(x, sides$first, is_unknown, request_of("n")$outputs, ci)
  notes <- join_notes(
    sides$first$note %|% sides$second$note, rep(notes, each = sides$first$decisions)
  )
  swaps <- new_result(
    c(
      repeat_columns(slice_columns(keys, points), 4), list(flagged_by = flagged_by),
      lapply(columns, replace, undecided, NA), list(note = rep(notes[points], each = 4))
    ),
    class = "hitmiss_swaps"
  )
  with_ordinal(with_facts(swaps, ci), ordinal_scale(x))
}

swap_levels <- c("both", "classifier", "reference", "neither")

# The four sets are the bands of a score that adds up the two flags.
swap_round <- function(x, sides, points, ci) {
  unit <- (points - 1L) %/% sides$first$decisions + 1L
  outcomes <- lapply(sides, function(side) {
    own <- slice_plan(side, unit)
    own[c("decisions", "value", "strict", "key")] <- c(
      list(1L), slice_columns(side[c("value", "strict", "key")], points)
    )
    flag_outcomes(own, own$table[[1]])[[1]]
  })
  tables <- vapply(sides, \(side) side$table[[unit[[1]]]], 0L)
  crossed <- replace(
    with_plain_scores(x), c("classifiers", "decision", "prevalence", "ledger"),
    list("swap", NULL, if (sides$first$restated) sides$first$prevalence[[unit[[1]]]], NULL)
  )
  ledger <- set_field(x$ledger, "places", x$ledger$places[tables])
  entries <- split_entries(place_entries(ledger, seq_len(nrow(x$groups))), outcomes)
  entries$scores <- list(2L * entries$scores[[1]] + entries$scores[[2]])
  crossed$tables <- count_entries(entries, crossed, paired = FALSE)$tables
  plan <- new_plan(crossed, decided = FALSE)
  bins <- bin_scores(crossed, plan, breaks = 3:1)
  rates <- band_rates(crossed, plan, bins, NA_real_, ci)
  c(
    rates[c("n", "positives", "observed", "conf.low", "conf.high")],
    band_amounts(crossed, plan, bins)
  )
}
