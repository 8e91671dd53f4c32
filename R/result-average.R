#' Average or pool results over folds, sites, readers or imputed copies
#'
#' A setting on a tally: [assess()], [assess_difference()], [curve_roc()] and [curve_pr()] then give
#' the mean across its groups, each counting equally. A `method` adds an interval, at the level of
#' their `ci`, and for comparisons a test. Margins, ratios and Holm's adjustment are of the means.
#' If any fold is undefined, the mean is `NA` and the note names the fold; [tally_pool()] still
#' gives a pooled value. A comparison `between` groups is over the folds that have the row's group,
#' and the note counts the others.
#'
#' Given a table from [assess()] or [assess_difference()], it gives the plain mean of its rows.
#'
#' A fold's notes on its value are passed on, with the number of folds that have them. In repeated
#' cross-validation, a fold is named by two columns, such as tidymodels' `id` and `id2`: put both in
#' `by` and in `over`.
#'
#' Thresholds that every fold has are averaged one by one. Those that a rule chose fold by fold are
#' taken as one decision: its `threshold` is `NA`, and the note gives their range.
#'
#' Curves are averaged vertically, in steps of 0.001. A ROC curve is read at each false positive
#' rate, at the top of any vertical step. A PR curve is read at the first threshold that reaches
#' each recall, as in average precision, so its points are never joined by straight lines. Its
#' `prevalence` is the folds' mean, unless [at_prevalence()] set it.
#'
#' @section Methods:
#' | `method` | For | Definition |
#' |---|---|---|
#' | `"t"` | Users, days; readers or runs on the same cases | The mean, with Student's interval |
#' | `"corrected_t"` | Folds, with or without repeats | Nadeau and Bengio's corrected variance |
#' | `"random_effects"` | Hospitals, studies | A mixed model, with a range for a new site |
#' | `"rubin"` | Imputed copies | Rubin's rules |
#'
#' [hitmiss-methods] has the formulas, and `vignette("comparing")` the measured coverage.
#'
#' Folds share training rows, so `"t"` is too narrow for them. For k results from v folds,
#' `"corrected_t"` takes the variance to be `sd^2 * (1 / k + 1 / (v - 1))`, on k - 1 degrees of
#' freedom. The fold is the last column of `over`, and the note states the share 1 / v that it used.
#' With both methods, the mean of ratios from [assess_difference()] is geometric.
#'
#' Each group's noise adds to a distance such as `ici` or `ece`, and no number of groups averages it
#' away. So its mean is `NA` by every method but `"rubin"`.
#'
#' Nor does averaging remove the bias of `ks`, `recall_at()` and its kin, a PR area,
#' `partial_auc()` or `calibration_slope`. The limits of their means allow for it. In groups so
#' small that it may exceed 0.25, there are no limits and no test: use [tally_pool()].
#'
#' With no `.margin`, a ratio has the test of the difference, and limits that agree with it. If a
#' group's ratio is 0 / 0, or but for `"rubin"` has no finite logarithm, the mean ratio is `NA`,
#' whatever `na_rm` is.
#'
#' @section Readers and runs:
#' Where the groups judge the same cases, tally with `cluster = case`. Then `"t"` is the
#' Obuchowski-Rockette-Hillis analysis, in which both the readers and the cases are samples. Not
#' every reader need see every case. An algorithm against a panel is two classifiers in each
#' reader's rows. An `id` that recurs across the groups, with no `cluster`, leaves no interval.
#'
#' A difference in `auc` is MRMCaov's with `cov = DeLong`, but that the degrees of freedom are no
#' more than the cases have. Other intervals are also widened, if need be, to hold the one for these
#' very readers. A value with no standard error, such as an expression that joins scores to counts,
#' has no interval.
#'
#' @section Sites:
#' `"random_effects"` takes the sites' true values to be normal: on the logit for a metric that runs
#' from 0 to 1, on the logarithm for a ratio, and otherwise on its own scale. Results are
#' transformed back, except `tau`. So the estimate is that of the middle site, and not of all the
#' cases together, which [tally_pool()] gives.
#'
#' * A rate takes the binomial likelihood, so small and perfect sites need no correction. Its
#'   estimate and `tau` are those of `lme4::glmer()`, but that `tau` stops at 5, with a note. Other
#'   metrics from 0 to 1, and weighted rates, take it on as many cases as they are worth.
#' * `oe_ratio` takes the Poisson likelihood, scaled to the variance that the cases show. That is
#'   less than Poisson's where risks are high, and would otherwise hide how the sites differ.
#' * The rest take the normal likelihood. A site's weight comes from its size, and not from its own
#'   standard error, which moves with its value and would bias the mean.
#' * Both intervals allow for the uncertainty in `tau`. For a metric that is biased in small
#'   samples, as `calibration_slope` is, they also allow for that bias.
#'
#' Sensitivity and specificity are pooled apart. For a bivariate model, see the mada package.
#'
#' @section Imputed copies:
#' `"rubin"` adds the variance between the copies to their own intervals, so identical copies give
#' one copy's result. It works on the same scales, with Barnard and Rubin's degrees of freedom.
#' [curve_calibration()] and [curve_benefit()] are pooled point by point, with one copy's counts.
#' For `mice::complete(imputed, "long")`, give `by = .imp`. With `include = TRUE`, tally with
#' `na_rm = TRUE`; the original rows, whose `.imp` is 0, are then left out.
#'
#' @param x A tally that has the folds in `by`, or a table from [assess()] or
#'   [assess_difference()] of one.
#' @param over The group columns that identify a fold, picked as in `dplyr::select()`.
#' @param ... Must be empty.
#' @param method A string: `"none"`, or for a tally one of the methods below.
#' @param test_share A number above 0 and below 1, or `NULL`: for `"corrected_t"`, the share of the
#'   cases in each test set. Give it for random splits, and where one column names both the repeat
#'   and the fold, as caret's `Resample` does.
#' @param na_rm A logical: leave out the undefined folds? The note counts them, and names
#'   up to 20 sites or other groups.
#' @return A tally, or for a table a tibble. A mean has the other keys of the result; then `metric`,
#'   `fpr` or `recall`; then the mean (`estimate`), the standard deviation across folds (`sd`), the
#'   number of `folds`, and a `note`. Before the note, a method adds `conf.low`, `conf.high`, for
#'   comparisons `p.value`, and `method`. `"random_effects"` also adds `tau`, the standard deviation
#'   of the sites' true values, and `pred.low` and `pred.high`, between which a new site's is
#'   expected.
#' @references Nadeau C, Bengio Y (2003). Inference for the generalization error. *Machine Learning*
#'   52, 239-281.
#'
#'   Hillis SL, Obuchowski NA, Schartz KM, Berbaum KS (2005). A comparison of the
#'   Dorfman-Berbaum-Metz and Obuchowski-Rockette methods for receiver operating characteristic
#'   (ROC) data. *Statistics in Medicine* 24, 1579-1607.
#'
#'   Stijnen T, Hamza TH, Ozdemir P (2010). Random effects meta-analysis of event outcome in the
#'   framework of the generalized linear mixed model with applications in sparse data. *Statistics
#'   in Medicine* 29, 3046-3067.
#'
#'   Barnard J, Rubin DB (1999). Small-sample degrees of freedom with multiple imputation.
#'   *Biometrika* 86, 948-955.
#' @seealso `vignette("comparing")`, and [hitmiss-results] for how the keys are found.
#' @export
#' @examples
#' scored <- transform(diabetes_scores, fold = rep_len(1:5, 332))
#' folds <- tally_scores(scored, diabetes, c(logistic, tree), positive = "Yes", by = fold)
#' folds |> average_over(fold) |> assess(auc, brier)
#' folds |> average_over(fold) |> curve_roc()
#' folds |> average_over(fold, method = "corrected_t") |> assess_difference(auc)
#'
#' tally_scores(wilms_scores, relapse, logistic, by = c(study, stage)) |>
#'   average_over(c(study, stage), method = "random_effects") |>
#'   assess(auc)
average_over <- function(x, over, ...,
                         method = c("none", "t", "corrected_t", "random_effects", "rubin"),
                         test_share = NULL, na_rm = FALSE) {
  check_given(missing(x), "x", "a tally, or a table from assess()")
  check_given(missing(over), "over", "the column of folds, as in `average_over(x, fold)`")
  method <- match_choice(method, c("none", "t", "corrected_t", "random_effects", "rubin"))
  over <- rlang::enquo(over)
  if (!inherits(x, "hitmiss_tally")) check_averaged_table(x, over, method)
  if ("level" %in% ...names()) {
    abort_call("Give the level to the verb after it: {.code assess(ci = ci_analytic(0.9))}.")
  }
  check_no_dots(...)
  check_pooling(method, test_share, na_rm)
  setting <- list(over = NULL, method = method, test_share = test_share, na_rm = na_rm)
  if (is.data.frame(x)) {
    pooling <- new_pooling(set_field(setting, "over", read_over(over, x)))
    return(with_facts(average_table(x, notes_of(x), pooling), outputs = table_outputs(x)))
  }
  x <- check_tally(x, unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  if (!is.null(x$averaging)) abort_averaged_twice()
  setting$over <- select_groups(over, x$groups, "over")
  if (length(setting$over) == 0) abort_call("{.arg over} must pick at least one column.")
  # mice's long data may begin with the rows as they were before imputation.
  if (method == "rubin" && ".imp" %in% setting$over && any(x$groups$.imp %in% 0)) {
    x <- subset(x, !.data$.imp %in% 0)
    setting$had_original <- TRUE
  }
  set_field(x, "averaging", setting)
}

abort_averaged_twice <- function() {
  abort_call(c(
    "{.arg x} is an average already.",
    i = "Average over several columns at once, as in {.code over = c(id, id2)}."
  ))
}

check_averaged_table <- function(x, over, method) {
  if (!is.data.frame(x)) abort_argument("x", "a tally, or a table from assess()", x)
  is_table <- any(c("metric", "estimate") %in% names(x)) && !inherits(x, "hitmiss_curve")
  if (method != "none" || !is_table) {
    verb <- if (is_table) paste0("assess", "_difference"["reference" %in% names(x)], "(...)")
    kind <- intersect(c("roc", "pr"), sub("^hitmiss_", "", class(x)))
    if (!is_table && length(kind) == 0) {
      abort_call(c(
        "A mean of this result needs the tally itself.",
        i = "Make it from all the groups together, after {.fn tally_pool}."
      ))
    }
    verb <- verb %||% sprintf("curve_%s()", kind)
    given <- c(deparse_line(over), sprintf("method = \"%s\"", method)[is_table])
    abort_call(c(
      "{if (is_table) 'A `method`' else 'A mean of anything but metrics'} needs the tally itself.",
      i = as_literal(
        sprintf("Average first: `tally |> average_over(%s) |> %s`.", toString(given), verb)
      )
    ))
  }
  if ("folds" %in% names(x)) abort_averaged_twice()
  check_columns(x, c("classifier", "metric", "estimate"), "`average_over()`")
  as_numbers(x$estimate, "`estimate`")
  if (nrow(x) == 0) abort_data("{.arg x} has no rows. Check how it was filtered.")
}

# As much of a table's outputs as `with_facts()` reads.
table_outputs <- function(x) {
  rows <- vctrs::vec_slice(x, !duplicated(x$metric))
  unname(Map(function(label, name) {
    if (is.na(name)) list(label = label) else term_output(catalog[name], label)
  }, as.character(rows$metric), row_metrics(rows)))
}

# The means of what `result_of(x, ci)` gives for each group, whose notes are tokens. A comparison
# has a `claim`, and may be `between` the groups of some columns. For a ratio, `result_of()` also
# takes another claim.
average_results <- function(x, request, ci, is_ci_given, result_of, claim = NULL, between = NULL) {
  pooling <- c(new_pooling(x$averaging), list(ci = ci, outputs = request$outputs, claim = claim))
  check_pooled_ci(ci, pooling$method, is_ci_given)
  x$averaging <- NULL
  if (pooling$method %in% c("t", "random_effects") && "class" %in% pooling$over) {
    x <- cluster_by_case(x)
  }
  pooling$is_shared <- is_shared_by_groups(x, pooling) && !is.null(ci)
  if (identical(claim$scale, "ratio") && pooling$method != "none") {
    plain <- new_claim(alternative = claim$alternative, adjust = claim$adjust)
    apart <- pool_results(x, \(x, ci) result_of(x, ci, plain), set_field(pooling, "claim", plain))
    pooling$differences <- apart$each
  }
  means <- pool_results(x, result_of, pooling)$means
  if (!is.null(pooling$differences) && !has_margin(claim)) {
    means <- with_difference_test(means, apart$means)
  }
  means$note <- join_notes(means$note, setting_notes(x, pooling))
  if (length(between) > 0) {
    means$note <- join_notes(means$note, absent_fold_notes(means, x$groups, between, pooling))
  }
  with_facts(means, ci, request$outputs, claim)
}

# list(means, each), where the last has the groups' own estimates.
pool_results <- function(x, result_of, pooling) {
  is_biased <- pooling$method != "none" && !is.null(pooling$ci) && has_lasting_bias(pooling$outputs)
  if (pooling$uses_errors || pooling$is_shared || is_biased) {
    # The level must not move a site's weight.
    level <- (if (pooling$method != "random_effects") pooling$ci$level) %||% 0.95
    found <- described_results(x, result_of, level, pooling$is_shared)
    result <- found$result
    pooling <- c(pooling, found[c("rows", "sources")], list(level = level, design = x$design))
  } else {
    result <- result_of(x, NULL)
  }
  list(means = average_table(result, result$note, pooling), each = result$estimate)
}

is_shared_by_groups <- function(x, pooling) {
  is_shared <- pooling$method %in% c("t", "random_effects") && shares_clusters(x, pooling$over)
  if (is_shared && pooling$method == "random_effects") {
    abort_call(c(
      "Random effects are for groups with different cases, and these share clusters.",
      i = "For readers or runs on the same cases, use {.code method = \"t\"}.",
      i = "If each group numbers its own clusters, put its column in {.arg cluster} too."
    ))
  }
  is_shared
}

# What holds of every mean. A recurring `id` withholds the limits.
setting_notes <- function(x, pooling) {
  x$recurring <- pool_recurring(list(x), setdiff(names(x$groups), pooling$over))
  join_notes(
    note_where(pooling$method == "t" && has_recurring_ids(x), new_note("recurring_id")),
    note_where(isTRUE(pooling$had_original), new_note("pool_original"))
  )
}

# A fold that lacks a compared group has no row for it, so the mean is over the others.
absent_fold_notes <- function(means, groups, between, pooling) {
  count_like_means <- function(rows) {
    keys <- setdiff(names(rows), pooling$over)
    counts <- vctrs::vec_count(pick_columns(rows, keys), sort = "none")
    counts$count[vctrs::vec_match(pick_columns(means, keys), counts$key)]
  }
  folds <- count_like_means(vctrs::vec_unique(groups[setdiff(names(groups), between)]))
  absent <- folds - count_like_means(groups)
  note_where(absent > 0, new_note(paste0(pooling$noun, "_absent"), absent, folds))
}

in_group_order <- function(averaged) {
  groups <- setdiff(group_columns(averaged), assessment_keys)
  if (length(groups) == 0) {
    return(averaged)
  }
  vctrs::vec_slice(averaged, order(vctrs::vec_rank(pick_columns(averaged, groups))))
}

read_over <- function(quo, result) {
  groups <- setdiff(names(result), c(result_columns, own_keys(result), assessment_values))
  groups <- union(setdiff(group_columns(result), c(assessment_keys, "metric")), groups)
  select <- \() names(tidyselect::eval_select(quo, result))
  # tidyselect picks a name in another encoding rightly, but R warns as it checks it.
  over <- rlang::try_fetch(
    if (all(validEnc(names(result)))) select() else suppressWarnings(select()),
    error = \(error) NULL
  )
  if (length(over) == 0 || !all(over %in% groups)) {
    abort_call(c(
      "{.arg over} must pick group columns of {.arg x}, and {.code {rlang::as_label(quo)}}
       does not.",
      i = if (length(groups) > 0) "The columns that may be are {.field {valid_text(groups)}}.",
      i = if (length(groups) == 0) "It has none. Tally the folds apart, as with {.code by = fold}."
    ))
  }
  over
}

# Numbers the distinct combinations of two vectors or data frames, in order of appearance.
joint_id <- function(first, second) {
  vctrs::vec_group_id(vctrs::data_frame(first = first, second = second))
}

# `notes` are the tokens of each row of `result`.
average_table <- function(result, notes, pooling) {
  over <- pooling$over
  keys <- pick_columns(result, c(setdiff(row_keys(result, over), over), "metric"))
  folds <- pick_columns(result, over)
  cuts <- intersect(c("threshold", "reference_threshold"), names(keys))
  is_late <- "prevalence" %in% setdiff(names(keys), columns_before(result, "metric"))
  if (is_late && describes_folds(keys, "prevalence", cuts, folds)) keys$prevalence <- NULL
  pile <- match_across_folds(keys, cuts, folds)
  repeated <- anyDuplicated(joint_id(pile, folds))
  if (repeated > 0) abort_repeated_fold(folds, repeated)

  if (pooling$method != "rubin" || is.null(pooling$ci)) notes <- value_notes(notes)
  averaged <- vctrs::vec_slice(keys, !duplicated(pile))
  means <- if (pooling$method == "none") {
    fold_means(result$estimate, pile, folds, notes, pooling)
  } else {
    pool_piles(result, averaged, pile, folds, notes, pooling)
  }
  check_group_names(names(averaged), names(means))
  averaged <- as.list(averaged)
  for (name in cuts) {
    span <- pile_ranges(keys[[name]], pile)
    varies <- (span$low != span$high) %in% TRUE
    averaged[[name]] <- replace(span$low, varies, NA)
    if (name == "threshold") {
      ends <- matrix(round_apart(c(span$low, span$high), 4), ncol = 2)
      told <- new_note("folds_thresholds", ends[, 1], ends[, 2])
      means$note <- join_notes(means$note, note_where(varies, told))
    }
  }
  averaged <- new_result(c(averaged, means), class = "hitmiss_assessment")
  with_ordinal(in_group_order(averaged), attr(result, "hitmiss_ordinal"))
}

# Numbers the piles of rows to average, in order of appearance. The `loose` keys, a threshold or a
# prevalence, are set by the caller or found fold by fold. A value that every fold has is the
# caller's. The rest are one pile, provided that no fold has two of them.
match_across_folds <- function(keys, loose, folds) {
  exact <- vctrs::vec_group_id(keys)
  if (length(loose) == 0) {
    return(exact)
  }
  family <- vctrs::vec_group_id(keys[setdiff(names(keys), loose)])
  slot <- joint_id(family, folds)
  fold_count <- \(pile) tabulate(pile[!duplicated(joint_id(pile, folds))])[pile]
  own <- fold_count(exact) < fold_count(family)
  crowded <- family[own][duplicated(slot[own])]
  joint_id(family, replace(exact, own & !family %in% crowded, 0L))
}

# Whether a column differs from fold to fold yet parts no fold's rows, like one from a join.
describes_folds <- function(keys, name, loose, folds) {
  pile <- match_across_folds(keys[names(keys) != name], loose, folds)
  !anyDuplicated(joint_id(pile, folds)) && max(joint_id(pile, keys[[name]])) > max(pile)
}

abort_repeated_fold <- function(folds, row) {
  abort_data(c(
    "{.arg x} holds the same result more than once for {describe_folds(folds, row)}.",
    i = "Keep every key column. If you stacked results, tell them apart by a column before
         {.field classifier}."
  ))
}

describe_folds <- function(folds, rows) {
  values <- lapply(slice_columns(folds, rows), format_key)
  parts <- Map(sprintf, "%s = %s", valid_text(names(folds)), values)
  do.call(paste, c(unname(parts), sep = ", "))
}

# For each value, the largest or smallest in its group.
group_extreme <- function(values, group, largest) {
  ranked <- order(values, decreasing = largest)
  values[ranked][match(group, group[ranked])]
}

pile_ranges <- function(values, pile) {
  firsts <- !duplicated(pile)
  list(
    low = group_extreme(values, pile, largest = FALSE)[firsts],
    high = group_extreme(values, pile, largest = TRUE)[firsts]
  )
}

# list(estimate, sd, folds, note) for each pile. `fold_of` gives each value's row of `folds`.
fold_means <- function(values, pile, folds, fold_notes, pooling, fold_of = seq_along(values)) {
  sizes <- tabulate(pile)
  is_out <- pooling$na_rm & is.na(values)
  counts <- tabulate(pile[!is_out], length(sizes))
  filled <- unique(pile[!is_out])
  own <- match(pile[!is_out], filled)
  kept <- as.double(values[!is_out])
  estimate <- sd <- rep(NA_real_, length(sizes))
  estimate[filled] <- pile_means(kept, own)
  sd[filled] <- nan_as_na(sqrt(pile_variances(kept, own, estimate[filled])))

  # The first fold of each `kind` in a pile speaks for the rest.
  blame <- function(marked, key, kind = \(notes) logical(length(notes))) {
    key <- paste0(pooling$noun, "_", key)
    rows <- which(marked)
    alike <- joint_id(pile[rows], kind(fold_notes[rows]))
    first <- rows[!duplicated(alike)]
    told <- for_distinct_rows(
      list(tabulate(alike, length(first)), sizes[pile[first]], fold_of[first]),
      \(count, size, fold) new_note(key, count, size, describe_folds(folds, fold))
    )
    join_within(join_notes(told, fold_notes[first]), pile[first], length(sizes))
  }
  notes <- list(
    if (pooling$na_rm && pooling$noun == "groups") {
      name_left_out(is_out, pile, folds, fold_of, fold_notes)
    } else {
      blame(is.na(values), if (pooling$na_rm) "left_out" else "undefined")
    },
    blame(is.infinite(values), "infinite"),
    blame(is.finite(values) & !is.na(fold_notes), "noted", note_kinds),
    note_where(counts == 1 & pooling$method == "none", new_note("folds_one_fold"))
  )
  list(estimate = estimate, sd = sd, folds = counts, note = Reduce(join_notes, notes))
}

most_named_groups <- 20

# For each pile, the groups that are left out, and the first one's reason.
name_left_out <- function(is_out, pile, folds, fold_of, fold_notes) {
  sizes <- tabulate(pile)
  rows <- split(which(is_out), factor(pile[is_out], seq_along(sizes)))
  notes <- rep(NA_character_, length(sizes))
  for (at in which(lengths(rows) > 0)) {
    own <- rows[[at]]
    named <- describe_folds(folds, fold_of[utils::head(own, most_named_groups)])
    key <- if (length(named) < length(own)) "groups_left_out" else "groups_left_out_named"
    told <- new_note(key, length(own), sizes[[at]], paste(named, collapse = "; "))
    notes[[at]] <- join_notes(told, fold_notes[[own[[1]]]])
  }
  notes
}

# `write(...)` of these vectors, once per combination: a curve repeats its notes at each point.
for_distinct_rows <- function(columns, write) {
  rows <- vctrs::new_data_frame(rlang::set_names(columns, seq_along(columns)))
  id <- vctrs::vec_group_id(rows)
  do.call(write, slice_columns(columns, !duplicated(id)))[id]
}

# Notes that differ only in their numbers and names are of one kind.
note_kinds <- function(notes) gsub("\037[^\002\003]*", "", notes)

# The notes of each of `count` piles, joined.
join_within <- function(notes, pile, count) {
  joined <- rep(NA_character_, count)
  while (length(pile) > 0) {
    first <- !duplicated(pile)
    joined[pile[first]] <- join_notes(joined[pile[first]], notes[first])
    notes <- notes[!first]
    pile <- pile[!first]
  }
  joined
}
