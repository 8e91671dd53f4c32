#' How many cases does a study need?
#'
#' Finds the size at which a study like `.x` would on average give an interval of some `width`, or
#' would pass a test with some `power`. It scales the tally up or down and asks [assess()] or
#' [assess_difference()], so it plans for the very intervals and tests that you will report.
#'
#' A study like `.x` has the same scores, share of positives and weights, and clusters of the same
#' sizes. For a `width`, a pilot's values are taken as true, so a small pilot gives a rough size.
#' Each group gets a size of its own.
#' With a `horizon`, the follow-up is the same too, and `positives` counts the
#' events that will be seen. Where a few giant clusters hold much of a pilot, the size is rough,
#' and a note says so.
#'
#' Where an interval rests on resamples or on a cut that moves, as for `recall_at()`, [at_top()] or
#' a threshold that the pilot chose, a pilot's own interval is taken to narrow with the root of the
#' size. So is that of a pilot with no errors, which leaves room for those it has not seen.
#' The result does not depend on the random seed.
#'
#' @section Power:
#' With several classifiers, the test is of each one's difference from `reference`. With one, it is
#' of whether its interval clears `.margin`. The test's level is `1 - level`, also if it is
#' one-sided: for the customary one-sided 2.5%, give `level = 0.975`.
#'
#' A pilot's gap may be luck, so the study is planned for its lower one-sided 80% limit (Perugini,
#' Gallucci and Costantini's safeguard power). About four plans in five then have at least the power
#' asked. If the pilot's own test has the normal deviate `z`, that multiplies the size by
#' `1 / (1 - 0.84 / z)^2`, and where `z` is under 0.84 there is no size. To plan for a gap that you
#' choose, use [tally_assumed()], whose values are exact.
#'
#' @section Labels to buy:
#' For a tally that is [partly labelled][hitmiss-labelling], the rows stay as they are and more of
#' them are labelled. The result has a row for each stratum: its `cases`, how many are `labelled`,
#' the `n` labels that it needs in all, and how many `more` that is. They are shared by Neyman's
#' rule, as the stratum's size times its standard deviation for that metric, and no stratum gets
#' fewer than it has. One that has shown no positive is taken to have shown half of one. The new
#' labels are to be picked at random in each stratum, whatever their cluster, so they do nothing for
#' what clusters add to the variance. Where labelling every row would not do, `n` is `NA`.
#'
#' @section Other tools:
#' For the calibration slope of an assumed population, sizes are within 5% of those of the
#' pmvalsampsize package, and for the AUC within 10%. For `oe_ratio` they are smaller: at a
#' prevalence of 0.1, by 5% at an AUC of 0.7, 15% at 0.8 and 33% at 0.9.
#' pmvalsampsize takes the expected number as fixed, while in a sample it rises and falls with the
#' observed one.
#'
#' Sizes also differ from those of `pROC::power.roc.test()`:
#' * For one AUC against 0.5, they are about 10% larger at an AUC of 0.6, and nearly twice as large
#'   at 0.9. pROC plans for a normal test. The interval of [assess()] is wider where a class has
#'   only a few cases, as it has in such a study.
#' * For two AUCs, pROC takes the first curve's variance for both under the null, so its answer
#'   depends on their order: 80 or 189 for `diabetes_scores`. DeLong's test, which uses both, needs
#'   about 130 for that gap, before the safeguard.
#'
#' @param .x A tally: of a pilot study, or from [tally_assumed()].
#' @inheritParams assess
#' @param width A numeric vector: the whole interval's width, on the metric's own scale. For plus or
#'   minus five points, it is 0.1. Names give each metric its own, as in
#'   `c(auc = 0.1, oe_ratio = 0.2)`; the metrics then need not be listed again.
#' @param power A numeric vector of shares, instead of `width`: the chance of passing the test.
#' @param level A number above 0 and below 1: the confidence level.
#' @param reference A string, for `power`: the classifier to compare with. By default, the first.
#' @param .margin A number, for `power`: the difference under the null, or with one classifier the
#'   value to beat.
#' @param .alternative A string, for `power`: `"two.sided"`, `"greater"` or `"less"`.
#' @return A tibble with the keys of [assess()] or [assess_difference()]; `width` or `power`;
#'   `metric`; the tally's own `estimate`; the cases needed (`n`), the `positives` to
#'   expect among them and, if the tally has any, the `clusters`; and a `note`. Where no size will
#'   do, they are `NA` and the note says why.
#' @seealso `vignette("comparing")`
#' @export
#' @examples
#' tally_assumed(prevalence = 0.1, recall = 0.85, specificity = 0.9) |>
#'   cases_needed(recall, precision, width = 0.1)
#'
#' pilot <- tally_scores(diabetes_scores, diabetes, c(tree, logistic), positive = "Yes")
#' pilot |> cases_needed(auc, brier, width = 0.05)
#' pilot |> cases_needed(auc, power = c(0.8, 0.9))
cases_needed <- function(.x, ..., width = NULL, power = NULL, level = 0.95, reference = NULL,
                         average = NULL, .margin = NULL,
                         .alternative = c("two.sided", "greater", "less")) {
  x <- check_leading_tally(.x, ...names(), unlabelled = TRUE, packed = TRUE)
  .alternative <- match_choice(.alternative, c("two.sided", "greater", "less"))
  claim <- new_claim(margin = .margin, alternative = .alternative)
  check_planned(x, width, power, level, claim, reference)
  metrics <- rlang::enquos(...)
  if (length(metrics) == 0) metrics <- as.list(setdiff(names(width), ""))
  metrics <- rlang::as_quosures(metrics, emptyenv())
  x <- unpack_for(x, metrics, NULL)
  outputs <- request_for(x, metrics)$outputs
  study <- if (is.null(power)) {
    width_study(outputs, width, level)
  } else {
    power_study(outputs, power, level, claim, is_paired = length(x$classifiers) > 1)
  }
  options <- c(study$options, list(reference = reference, average = average))
  options <- Filter(Negate(is.null), options)
  judge <- \(x, ci) rlang::inject(study$assess(x, !!!metrics, ci = ci, !!!options))
  plan <- if (is.null(observation_of(x)$label_plan)) plan_cases else plan_labels
  with_facts(own_widths(plan(x, study, judge), width), outputs = outputs, claim = claim)
}

plan_cases <- function(x, study, judge) {
  if (identical(x$decision$kind, "top")) {
    abort_call(c(
      "The top {.arg n} cases of a larger study are not like those of this one.",
      i = "Flag a share instead, as in {.code at_top(prop = 0.1)}."
    ))
  }
  run <- function(factor, ci) {
    if (!is.null(ci)) ci$planned <- TRUE
    judge(grow_tally(x, factor), ci)
  }
  pilot <- run_pilot(run, study, x)
  sizes <- study_sizes(with_unanswered(x), pilot$result)
  found <- study$solve(pilot, \(factor, ...) run(factor, ci_analytic(study$level, ...)), sizes)
  size_table(pilot, sizes, found, study$asked)
}

check_planned <- function(x, width, power, level, claim, reference) {
  if (is.null(width) == is.null(power)) {
    abort_call("Give either {.arg width}, of an interval, or {.arg power}, of a test.")
  }
  check_shares(level, single = TRUE)
  given <- c(
    reference = !is.null(reference), .margin = !is.null(claim$margin),
    .alternative = claim$alternative != "two.sided"
  )
  if (!is.null(width) && any(given)) {
    abort_call("{.arg {names(which(given))}} {?is/are} for {.arg power}, not for {.arg width}.")
  }
  if (!is.null(power) && length(x$classifiers) == 1 && (given[[1]] || !given[[2]])) {
    abort_call(c(
      "{.arg power} needs something to compare with, and this tally has one classifier.",
      i = "Tally two, or give the value to beat as {.arg .margin}, with no {.arg reference}."
    ))
  }
  asked <- if (is.null(power)) "width" else "power"
  check_group_names(names(x$groups), c(asked, "positives", "clusters", "std.error"))
}

# The result at the tally's own size. The interval of a rough row cannot be found on a scaled tally.
run_pilot <- function(run, study, x) {
  result <- run(1, ci_analytic(study$level, std_error = TRUE))
  is_by <- \(methods) result$method %in% c(methods, design_methods(methods, new_plan(x)))
  is_rough <- can(x, "sampling") & (
    is_by(c("mover", "fixed-bootstrap", "tuned")) | identical(x$decision$kind, "prop") |
      result$std.error %in% 0 | (is_answered(x) && "reference" %in% names(result))
  )
  list(
    result = result, note = notes_of(result), is_rough = is_rough, is_assumed = !can(x, "sampling"),
    cluster_sizes = if (has_clusters(x$design)) cluster_sizes(x)
  )
}

# For each row of a result, the tally's own `n`, `positives`, `clusters` and `fewest` in a class.
study_sizes <- function(x, result) {
  totals <- class_totals(x)
  sets <- c(
    repeat_columns(x$groups, length(x$classifiers)),
    list(classifier = rep(x$classifiers, nrow(x$groups)))
  )
  set <- vctrs::vec_match(pick_columns(result, names(sets)), new_result(sets))
  class <- if (outcome_of(x)$by_class) match(result$class, x$classes) else 1
  if (!can(x, "truth")) class <- NA
  n <- colSums(totals)
  if (is_multilabel(x)) totals <- rbind(label_totals(x, 1L), label_totals(x, 0L))
  list(
    n = n[set], positives = totals[cbind(class, set)],
    clusters = if (has_clusters(new_plan(x)$design)) clusters_by_set(x)[set],
    fewest = do.call(pmin, asplit(replace(totals, totals == 0, Inf), 1))[set]
  )
}

clusters_by_set <- function(x) {
  groups <- seq_len(nrow(x$groups))
  as.vector(do.call(rbind, lapply(ledgers_of(x), function(ledger) {
    rows <- vctrs::data_frame(group = group_of_rows(ledger$starts, groups), id = ledger$cluster)
    tabulate(vctrs::vec_unique(rows)$group, length(groups))
  })))
}

# Whether studies of these sizes would seldom hold the largest of the pilot's clusters.
lacks_giants <- function(sizes, factors) {
  lacks <- \(factor) !is.null(sizes) && !is.na(factor) && relative_unevenness(sizes, factor) < 0.9
  vapply(factors, lacks, NA)
}

# `found` has the `factor` and `note` of each row, for each of the values `asked` in turn.
size_table <- function(pilot, sizes, found, asked) {
  result <- pilot$result
  row <- rep(seq_len(nrow(result)), length(asked[[1]]))
  sizes <- lapply(Filter(length, sizes), `[`, row)
  # Under two cases in a class, or two clusters, there is no interval.
  factor <- pmax(found$factor, 2 / sizes$fewest, 2 / (sizes$clusters %||% Inf))
  n <- ceiling(factor * sizes$n - 1e-6)
  counts <- list(
    n = n, positives = round(n * sizes$positives / sizes$n),
    clusters = if (!is.null(sizes$clusters)) ceiling(factor * sizes$clusters - 1e-6)
  )
  has_interval <- !is.na(result$method)
  own <- ifelse(has_interval, value_notes(pilot$note), pilot$note)
  own <- join_notes(own, note_where(!has_interval & is.na(own), new_note("size_no_interval")))
  is_small <- factor * sizes$fewest < 10 | (counts$clusters %||% Inf) < few_clusters
  is_thin <- sizes$fewest < 30 | (sizes$clusters %||% Inf) < few_clusters
  note <- Reduce(join_notes, list(
    own[row], found$note,
    note_where(!is.na(n) & is_thin & !pilot$is_assumed, new_note("size_small_pilot")),
    note_where(lacks_giants(pilot$cluster_sizes, factor), new_note("size_giant_clusters")),
    note_where(!is.na(n) & is_small, new_note("size_small_study"))
  ))
  columns <- c(
    slice_columns(.subset(result, columns_before(result, "metric")), row),
    lapply(asked, rep, each = nrow(result)),
    slice_columns(.subset(result, c("metric", "estimate")), row), counts,
    list(note = note)
  )
  table <- new_result(columns, class = c("hitmiss_size", "hitmiss_assessment"))
  setting <- vctrs::vec_group_id(table[columns_before(result, "metric")])
  vctrs::vec_slice(table, order(setting))
}
