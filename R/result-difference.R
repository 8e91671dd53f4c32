#' Compare classifiers, or groups
#'
#' Compares each classifier with a reference on the same cases, or with `between`, each group with
#' a reference group or with the rest.
#' [hitmiss-methods] gives the formulas, and `vignette("uncertainty")` the measured error rates.
#'
#' | Metric | Same cases | Independent groups |
#' |---|---|---|
#' | `auc`, `gini`, from 40 cases in each class | DeLong's paired test | DeLong's unpaired test |
#' | `accuracy`, `recall`, `specificity` | McNemar's exact test | MOVER, which is then Newcombe's |
#' | Other metrics of counts | The joint posterior | MOVER |
#' | Other metrics of scores | Influence of each case, or a fixed bootstrap | MOVER |
#'
#' The first two rows are for independent cases of equal weight. With weights, or with
#' [clusters or strata][hitmiss-clusters], the last two take their place, and MOVER allows for what
#' two groups share. After [at_top()], the third takes the place of the second. The same null gets
#' the same test: a ratio of 1, a `.margin` of 0 and `1 - auc` all have the p-value of the plain
#' difference.
#'
#' @section Ratios:
#' A ratio is the classifier's (or group's) value over the reference's. A rate of plain counts gets
#' a score interval: Koopman's between groups, and Nam and Blackwelder's where McNemar's test
#' applies. Otherwise the method is that of the difference, on the log scale where it rests on a
#' variance. `std.error` is the ratio's own. A ratio over zero, or of a negative value, is `NA`.
#'
#' @section Margins and one-sided tests:
#' `.margin = -0.05, .alternative = "greater"` tests that a classifier is not worse by more than
#' five points. The interval stays two-sided, so a 95% interval clears the margin when that
#' one-sided p-value is under 0.025. With a margin or clusters, the p-value inverts the interval,
#' and McNemar's test is not used. The columns `.margin` and `.alternative` say what was tested.
#'
#' A symmetric interval errs too often on one side of a margin if a class has under 40 cases or
#' clusters, and for a PR area. On the same cases it is then widened to hold MOVER's. With few
#' positives the lower of two PR areas is the more biased, so at a margin their variances are also
#' multiplied by 1 + 8 / positives.
#'
#' @section Many comparisons:
#' `.adjust = "holm"` takes as one family all the groups and classifiers, for one metric at one
#' decision and prevalence. The intervals are then Bonferroni's, so one may hold the null although
#' Holm's test rejects it. The note gives the number of comparisons.
#'
#' The reference must be chosen before the results are seen. To compare with the winner, use
#' [assess_ranks()]: Holm's test against the best of ten equal classifiers finds a difference about
#' one time in six.
#'
#' @section Many classes and labels:
#' The rows are those of [assess()]: the whole matrix, each class, and the averages, among which
#' `average` picks as it does there. A class's own row,
#' `accuracy`, `top_k_accuracy` and `exact_match` have the tests of two classes. The others have a
#' t test of each case's influence, or between groups, MOVER. `.adjust` treats each class apart.
#'
#' @param .x A tally. Without `between`, it needs several classifiers and their
#'   pairing, which `paired = FALSE`, [tally_counts()] and `c()` of different classifiers lack.
#' @inheritParams assess
#' @param reference A string: the classifier to compare with. With `between`, a single value of
#'   that column, or a list with a value of each, as in `list(sex = "M", age = "old")`. By default,
#'   the first.
#' @param between Some of the tally's `by` columns, picked as in `dplyr::select()`, or `NULL`.
#'   Several are crossed. The groups must hold different cases, unless the tally's `cluster` says
#'   which are the same.
#' @param .scale A string: `"difference"` or `"ratio"`.
#' @param .against A string: `"reference"`, or `"rest"` to compare each group of `between` with all
#'   the others pooled.
#' @param .alternative A string: what the test sets out to show of the estimate. `"two.sided"`,
#'   `"greater"` or `"less"`.
#' @param .margin A number: the value under the null, on `.scale`. `NULL` means a difference of 0,
#'   or a ratio of 1.
#' @param .adjust A string: `"none"`, or `"holm"` to allow for the number of comparisons.
#' @param .average Another name for `average`.
#' @return The tibble of [assess()], whose `estimate` is the classifier's (or group's) value minus
#'   the reference's, or over it. It adds `reference` after `classifier`, and after that `scale` for
#'   a ratio; `reference_threshold` after `threshold`; and `p.value` after `conf.high`.
#' @seealso [assess_ranks()] for many classifiers, and `vignette("comparing")`.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> assess_difference(auc)
#' test |> at_threshold(0.5) |> assess_difference(recall, f1, reference = "tree")
#'
#' # Is the tree's AUC within 0.15 of the logistic model's?
#' test |> assess_difference(auc, .margin = -0.15, .alternative = "greater")
#'
#' # Is any stage flagged more often than the others?
#' tally_scores(wilms_scores, relapse, logistic, by = stage) |>
#'   at_threshold(0.15) |>
#'   assess_difference(
#'     flag_rate,
#'     between = stage, .scale = "ratio", .against = "rest", .adjust = "holm"
#'   )
assess_difference <- function(.x, ..., reference = NULL, between = NULL, ci = ci_analytic(),
                              .scale = c("difference", "ratio"), .against = c("reference", "rest"),
                              .alternative = c("two.sided", "greater", "less"), .margin = NULL,
                              .adjust = c("none", "holm"), average = .average, .average = NULL) {
  .x <- check_leading_tally(.x, ...names(), unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  check_ci(ci, .x)
  .x <- unpack_for(.x, rlang::enquos(...), ci)
  .scale <- match_choice(.scale, c("difference", "ratio"))
  .against <- match_choice(.against, c("reference", "rest"))
  .alternative <- match_choice(.alternative, c("two.sided", "greater", "less"))
  .adjust <- match_choice(.adjust, c("none", "holm"))
  claim <- c(new_claim(.scale, .margin, .alternative, .adjust), against = .against)
  check_claim(claim, ci, .x)
  between <- rlang::enquo(between)
  if (!missing(average) && !missing(.average)) abort_call("Give {.arg average} once.")
  request <- request_for(.x, rlang::enquos(...))
  compare <- function(x, ci, claim) {
    by_decision(x, ci, function(x) {
      pairs <- find_pairs(x, between, reference, .against)
      (if (.against == "rest") compare_rests else compare_sets)(pairs, request, ci, average, claim)
    })
  }
  if (is.null(.x$averaging)) {
    return(with_facts(compare(.x, ci, claim), ci, request$outputs, claim))
  }
  compared <- if (!rlang::quo_is_null(between)) select_groups(between, .x$groups, "between")
  check_kept_groups(compared, .x)
  each <- \(x, ci, own = claim) compare(x, ci, set_field(own, "adjust", "none"))
  average_results(.x, request, ci, !missing(ci), each, claim, compared)
}

check_kept_groups <- function(compared, x) {
  both <- intersect(compared, x$averaging$over)
  if (length(both) > 0) {
    abort_call(c(
      "{.field {both}} cannot be both averaged over and compared.",
      i = "Name it in {.fn average_over} or in {.arg between}, and not in both."
    ))
  }
}

check_claim <- function(claim, ci, x) {
  if (claim$scale == "ratio") check_group_names(names(x$groups), "scale")
  asked <- c(
    .margin = !is.null(claim$margin), .alternative = claim$alternative != "two.sided",
    .adjust = claim$adjust != "none"
  )
  if (identical(x$averaging$method, "none") && any(asked)) {
    abort_call(c(
      "{.arg {names(which(asked))}} {?is/are} for tests, and a plain mean has none.",
      i = pooling_method_hint
    ))
  }
  if (is.null(ci) && any(asked)) {
    abort_call(c(
      "{.arg {names(which(asked))}} {?is/are} for tests, and {.code ci = NULL} asks for none.",
      i = "Leave {.arg ci} out."
    ))
  }
}

compare_sets <- function(pairs, request, ci, average, claim) {
  x <- pairs$x
  found <- find_estimates(x, request, average, pairs$shape)
  sets <- list(pairs$first, pairs$second)
  sides <- \(whole, slice) lapply(sets, \(own) slice(whole, own, found$count))
  results <- route_targets(x, found, ci, function(targets, contrast) {
    targets <- lapply(targets, \(target) comparison_target(sides(target, slice_target), claim))
    contrast <- difference_contrast(pairs$shape, sides(contrast, slice_contrast))
    if (isTRUE(ci$std_error) && pairs$shape == "paired" && claim$scale == "difference") {
      # The test and the standard error would each find the spread. An expression may be tested
      # as another metric, whose spread differs.
      is_named <- !vapply(targets, \(target) is.null(target$term), NA)
      targets[is_named] <- lapply(targets[is_named], function(target) {
        set_field(target, "spread", find_spread(target, contrast))
      })
    }
    with_claim(targets, contrast, ci, length(pairs$first))
  })
  rows <- sides(seq_along(found$keys$classifier), slice_blocks)
  keys <- lapply(rows, slice_columns, columns = found$keys)
  stack_estimates(x, found, join_side_keys(keys, pairs$reference, claim), request, results, sets)
}

# The keys of a comparison, for each point of its two sides' plans.
comparison_keys <- function(x, plans, reference, claim) {
  join_side_keys(lapply(plans, point_keys, x = x), reference, claim)
}

join_side_keys <- function(sides, reference, claim) {
  keys <- with_reference(sides[[1]], reference, claim)
  if (is.null(keys[["threshold"]])) {
    return(keys)
  }
  append(keys, list(reference_threshold = sides[[2]]$threshold), match("threshold", names(keys)))
}

with_reference <- function(keys, reference, claim) {
  added <- c(list(reference = reference), if (claim$scale == "ratio") list(scale = "ratio"))
  # There is one reference, or one for each set.
  added <- lapply(added, \(own) rep(own, each = length(keys$classifier) / length(own)))
  append(keys, added, after = match("classifier", names(keys)))
}

# The difference or ratio of two targets, which it keeps as its `sides`.
comparison_target <- function(sides, claim) {
  first <- sides[[1]]
  second <- sides[[2]]
  other <- !is.na(second$note) & !vctrs::vec_equal(first$note, second$note, na_equal = TRUE)
  note <- join_notes(first$note, note_where(other, new_note("reference", second$note)))
  compare <- if (claim$scale == "ratio") describe_ratio else describe_difference
  described <- compare(first$estimate, second$estimate)
  described$note <- join_notes(note, described$note)
  c(new_target(first$output, described, kind = first$kind), list(sides = sides, claim = claim))
}

describe_difference <- function(first, second) {
  both_infinite <- is.infinite(first) & first == second
  note <- note_where(both_infinite, new_note("both_infinite"))
  list(estimate = nan_as_na(first - second), note = note)
}

describe_ratio <- function(first, second) {
  why <- rep(NA_character_, length(first))
  why[which(is.infinite(first) | is.infinite(second))] <- "ratio_infinite"
  why[which(second == 0)] <- "ratio_over_zero"
  why[which(first < 0 | second < 0)] <- "ratio_negative"
  why[is.na(first) | is.na(second)] <- NA
  note <- note_where(!is.na(why), new_note(why))
  list(estimate = nan_as_na(replace(first / second, !is.na(why), NA)), note = note)
}
