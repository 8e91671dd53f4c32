#' Rank many classifiers
#'
#' The best of many classifiers was partly lucky. Its estimate is too high, its usual interval
#' misses too often, and tests against it find differences that are not there. `assess_ranks()`
#' gives limits that hold for all the classifiers at once, and so for whichever won, and the ranks
#' that each may truly have. Those with a `rank.low` of 1 cannot be told from the best.
#'
#' Each group, decision, prevalence and class has its own ranking. After [average_over()] the means
#' are ranked, and its `method` gives the limits.
#'
#' @section Method:
#' The standard errors of the estimates and of all their paired differences give the estimates'
#' joint covariance, under any weights, clusters or strata. From 8,192 fixed normal draws with that
#' covariance come two quantiles, at the `level` of `ci`: of the largest |z| over the classifiers,
#' and over their pairs. Each is rounded up to a multiple of 0.05, and turned into a stricter level.
#'
#' * `conf.low` and `conf.high` are those of [assess()] at the first level. For independent cases of
#'   equal weight, rates and F1 take Clopper and Pearson's interval, since Wilson's misses too often
#'   so far into its tails. Past a level of 0.99, limits from a posterior are extrapolated.
#' * Two classifiers are apart if the test of [assess_difference()] rejects at the second level.
#'   `rank.low` is one more than the number that are apart from a classifier and above it, and
#'   `rank.high` the number that are not apart and below.
#'
#' The stricter level is never above Sidak's, which is used for a metric with no standard error,
#' for classifiers that are not paired, after [average_over()], and above a `level` of 0.99. Two
#' classifiers that have no test are apart if their limits do not overlap.
#'
#' The estimates are not corrected: the winner's is still too high on average, so quote its limit.
#' After [average_over()] with `"t"`, a few groups of very few cases can have skewed values, and
#' then the winner's limit fails more often than it should. Nothing here allows for classifiers that
#' were tried on these cases and left out of the tally. The time grows with the number of pairs.
#'
#' @param .x A tally with several classifiers.
#' @param metric One metric, as [assess()] takes it.
#' @param ... In place of `metric`, one named expression, such as `cost = 5 * fn + fp`.
#' @param ci [ci_analytic()], or `NULL` for the ranks alone.
#' @param average A character vector, for many classes or labels, as in [assess()]. `NULL` means
#'   `"macro"`, and `"none"` gives a ranking for each class.
#' @param .direction A string: are `"higher"` or `"lower"` values better? `NULL` takes that from
#'   [metric_catalog()]. An expression needs it.
#' @return The tibble of [assess()], best first in each ranking, with the whole numbers `rank`,
#'   `rank.low` and `rank.high` after `conf.high`. `conf.level` is for all of a ranking's limits
#'   together, and again for all its ranks. Ties share the best of their ranks. A classifier whose
#'   estimate is undefined comes last, with no rank, and the others are ranked without it. An
#'   estimate that has no limits has none for its rank, and a plain mean has only `rank`.
#' @references Hothorn T, Bretz F, Westfall P (2008). Simultaneous inference in general parametric
#'   models. *Biometrical Journal* 50, 346-363.
#'
#'   Mogstad M, Romano JP, Shaikh AM, Wilhelm D (2023). Inference for ranks with applications to
#'   mobility across neighbourhoods and academic achievement across countries. *Review of Economic
#'   Studies*. \doi{10.1093/restud/rdad006}
#' @seealso [autoplot.hitmiss_ranks()], [format_metrics()], `vignette("comparing")`
#' @export
#' @examples
#' models <- transform(diabetes_scores, both = (logistic + tree) / 2, rounded = round(logistic))
#' test <- tally_scores(models, diabetes, c(logistic, tree, both, rounded), positive = "Yes")
#' test |> assess_ranks(auc)
#' test |> assess_ranks(brier) |> format_metrics()
#' test |> at_threshold(0.3) |> assess_ranks(cost = (5 * fn + fp) / n, .direction = "lower")
assess_ranks <- function(.x, metric, ..., ci = ci_analytic(), average = NULL, .direction = NULL) {
  x <- check_leading_tally(.x, ...names(), unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  check_rankable(x, ci)
  quos <- c(if (!missing(metric)) list(rlang::enquo(metric)), rlang::enquos(...))
  check_given(length(quos) == 0, "metric", "the metric to rank by, such as `auc`")
  x <- unpack_for(x, quos, ci)
  request <- request_for(x, quos)
  sign <- ranking_sign(request$outputs, .direction)
  if (outcome_of(x)$by_class) average <- average %||% "macro"
  if (missing(ci) && identical(x$averaging$method, "none")) ci <- NULL

  # `result_of(x, ci)` gives the rows of each group, which a tally may then average.
  find <- function(result_of, ci, claim = NULL) {
    if (is.null(x$averaging)) {
      return(with_facts(result_of(x, ci), ci, request$outputs))
    }
    average_results(x, request, ci, TRUE, result_of, claim)
  }
  own <- \(ci) find(\(x, ci) assess_sets(x, request, ci, average), ci)
  # A few groups make their means look more alike than they are, and each pair's variance errs on
  # its own. So means get no standard errors here, and their covariance is taken as unknown.
  detailed <- if (!is.null(ci)) set_field(ci, "std_error", is.null(x$averaging))
  rows <- own(detailed)
  check_group_names(group_columns(rows), rank_columns)
  places <- rank_places(rows, sign)
  ranks <- list(rank = places$rank)
  if (!is.null(ci)) {
    claim <- new_claim()
    pairs <- if (has_pairing(x)) {
      # Some p-values are read from an interval, and are right only near its level.
      detailed$level <- sidak_level(ci$level, choose(length(x$classifiers), 2))
      find(\(x, ci) compare_all_pairs(x, request, ci, average, claim), detailed, claim)
    }
    families <- rank_families(rows, places, pairs)
    levels <- stricter_levels(families, ci$level, of_pairs = FALSE)[places$family]
    rows <- at_own_levels(levels, \(level) own(stricter_ci(ci, level, x, request)))
    ranks <- c(ranks, rank_limits(rows, places, families, ci$level))
    rows$note <- join_notes(rows$note, ranking_notes(rows, places, has_pairing(x)))
  } else {
    rows$note <- notes_of(rows)
  }
  new_ranking(rows, ranks, places, ci, request)
}

rank_columns <- c("rank", "rank.low", "rank.high")

most_ranked_pairs <- 2e6

check_rankable <- function(x, ci) {
  check_ci(ci, x)
  count <- length(x$classifiers)
  if (count < 2) {
    abort_call(c(
      "A ranking needs two classifiers or more, and this tally has one.",
      i = "Tally several, as in {.code c(glm, forest, boost)}."
    ))
  }
  if (identical(ci$method, "bootstrap")) {
    abort_call(c(
      "Limits that hold for many classifiers at once lie too far out for a bootstrap.",
      i = "Give {.code ci = ci_analytic()}, or {.code ci = NULL} for the ranks alone."
    ))
  }
  if (!is.null(ci) && has_pairing(x)) {
    sizes <- c(
      pairs = choose(count, 2), groups = nrow(x$groups), decisions = x$decision$size,
      prevalences = max(length(x$prevalence), 1)
    )
    check_product(
      sizes, most_ranked_pairs, "comparisons",
      "Rank fewer groups or decisions at a time, or give {.code ci = NULL} for the ranks alone."
    )
  }
}

has_pairing <- function(x) is_paired_tally(x) && !isTRUE(x$top_class)

# 1 if higher values are better, and -1 if lower ones are.
ranking_sign <- function(outputs, direction) {
  if (length(outputs) > 1) {
    abort_call(c(
      "A ranking is by one metric, and this call has {length(outputs)}.",
      i = "Call {.fn assess_ranks} for each, or join them in one named expression."
    ))
  }
  term <- output_term(outputs[[1]])
  if (is.null(direction) && is.na(term$better %||% NA)) {
    abort_call(c(
      "It is not known whether higher or lower values of {.code {outputs[[1]]$label}} are better.",
      i = if (!is.na(term$ideal %||% NA)) {
        "Rank by the distance from its ideal, as in {.code off = abs({term$name} - {term$ideal})}."
      },
      i = "Give {.code .direction = \"higher\"} or {.code .direction = \"lower\"}."
    ))
  }
  direction <- match_choice(direction %||% term$better, c("higher", "lower"), ".direction")
  if (direction == "higher") 1 else -1
}

compare_all_pairs <- function(x, request, ci, average, claim) {
  count <- length(x$classifiers)
  pairs <- which(lower.tri(diag(count)), arr.ind = TRUE)
  starts <- rep((seq_len(nrow(x$groups)) - 1L) * count, each = nrow(pairs))
  by_decision(x, ci, function(x) {
    if (outcome_of(x)$by_class) check_contents(x)
    sets <- paired_sets(
      x, starts + pairs[, 1], starts + pairs[, 2], rep(x$classifiers[pairs[, 2]], nrow(x$groups))
    )
    compare_sets(sets, request, ci, average, claim)
  })
}

# What a row is ranked among: its group, and its place among the rows of its classifier or pair.
# Thresholds may differ from one classifier to the next, so they cannot say.
family_keys <- function(rows) {
  groups <- pick_columns(rows, group_columns(rows))
  sides <- intersect(c("classifier", "reference"), names(rows))
  set <- vctrs::vec_group_id(rows[c(names(groups), sides)])
  vctrs::data_frame(groups = groups, place = places_within(set))
}

places_within <- function(id) replace(id, order(id), sequence(tabulate(id)))

# For each row: its `family`, its `merit`, of which more is better, its `rank`, and how many are
# ranked with it. Its `place` is the same as its rank, but differs within a tie.
rank_places <- function(rows, sign) {
  family <- as.vector(vctrs::vec_group_id(family_keys(rows)))
  # Sums in another order must not break a tie.
  merit <- signif(sign * rows$estimate, 13)
  within <- function(ties) {
    as.integer(stats::ave(-merit, family, FUN = \(own) rank(own, "keep", ties)))
  }
  size <- tabulate(family[!is.na(merit)], max(family))[family]
  list(family = family, merit = merit, rank = within("min"), place = within("first"), size = size)
}

# For each family, of its defined estimates from the best down: their `rows`, the `errors` and
# `gaps` that `stricter_levels()` reads, and the matrix of their pairs' `p_values`.
rank_families <- function(rows, places, pairs) {
  ids <- seq_len(max(places$family))
  by_family <- \(values, family) unname(split(values, factor(family, ids)))
  ranked <- order(places$place, na.last = NA)
  sides <- matrix(0L, 0, 2)
  if (!is.null(pairs)) {
    keys <- vctrs::data_frame(family = family_keys(rows), name = rows$classifier)
    family <- family_keys(pairs)
    row_of <- \(name) vctrs::vec_match(vctrs::data_frame(family = family, name = name), keys)
    sides <- cbind(row_of(pairs$classifier), row_of(pairs$reference))
  }
  cells <- matrix(places$place[sides], ncol = 2)
  tested <- which(!is.na(rowSums(cells)))
  errors <- fact_of(rows, "std.error")
  gaps <- (pairs[["std.error"]] %||% NA)^2
  Map(function(own, at) {
    square <- function(values) {
      filled <- matrix(NA_real_, length(own), length(own))
      filled[rbind(cells[at, , drop = FALSE], cells[at, 2:1, drop = FALSE])] <- as.double(values)
      `diag<-`(filled, 0)
    }
    list(
      rows = own, errors = errors[own], gaps = square(gaps[at]),
      p_values = square(pairs$p.value[at])
    )
  }, by_family(ranked, places$family[ranked]), by_family(tested, places$family[sides[tested, 1]]))
}

# Wilson's interval misses several times too often in the far tail of a rate near 0 or 1.
stricter_ci <- function(ci, level, x, request) {
  is_simple <- all(
    !x$weighted, is.null(active_design(x)), is.null(x$averaging), can(x, "sampling"),
    !x$decision$kind %in% c("top", "prop"), !vapply(request$terms, has_amount, NA)
  )
  if (is_simple) ci$proportion <- "exact"
  set_field(ci, "level", level)
}

# Each row of `result_at(level)` at its own level. The notes are tokens again, less one that
# speaks of a level which the user never gave.
at_own_levels <- function(levels, result_at) {
  distinct <- unique(levels)
  places <- lapply(distinct, \(level) which(levels == level))
  parts <- Map(\(level, at) vctrs::vec_slice(pick_columns(result_at(level)), at), distinct, places)
  rows <- vctrs::vec_slice(vctrs::vec_rbind(!!!parts), order(unlist(places)))
  set_field(rows, "note", drop_notes(notes_of(rows), "interval[.]extrapolated"))
}

# list(rank.low, rank.high). An estimate that has no limits has none for its rank.
rank_limits <- function(rows, places, families, level) {
  low <- high <- rep(NA_integer_, nrow(rows))
  levels <- stricter_levels(families, level, of_pairs = TRUE)
  for (at in seq_along(families)) {
    own <- families[[at]]$rows
    is_clear <- outer(rows$conf.low[own], rows$conf.high[own], `>`)
    is_apart <- (families[[at]]$p_values < 1 - levels[[at]]) %|% (is_clear | t(is_clear))
    beats <- is_apart & outer(places$merit[own], places$merit[own], `>`)
    low[own] <- 1L + as.integer(colSums(beats, na.rm = TRUE))
    high[own] <- length(own) - as.integer(rowSums(beats, na.rm = TRUE))
  }
  lapply(list(rank.low = low, rank.high = high), replace, is.na(rows$conf.low), NA)
}

ranking_notes <- function(rows, places, is_paired) {
  is_joint <- !is.na(rows$conf.low) & places$size > 1
  join_notes(
    note_where(is_joint, new_note("interval.simultaneous", format_count(places$size))),
    note_where(is_joint & !is_paired, new_note("interval.ranks_unpaired"))
  )
}

new_ranking <- function(rows, ranks, places, ci, request) {
  columns <- as.list(rows)[setdiff(names(rows), fact_columns)]
  has_limits <- !is.null(columns[["conf.low"]])
  if (has_limits && is.null(ci)) ranks[rank_columns[-1]] <- list(rep(NA_integer_, nrow(rows)))
  last <- if (has_limits) "conf.high" else "folds"
  columns <- append(columns, ranks, match(last, names(columns)))
  ranking <- new_result(
    slice_columns(columns, order(places$family, places$place)),
    class = c("hitmiss_ranks", "hitmiss_assessment")
  )
  with_facts(with_ordinal(ranking, request$ordinal), ci, request$outputs)
}
