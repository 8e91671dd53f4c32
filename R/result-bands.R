#' Bands of scores: a gains table, rating grades or review zones
#'
#' Splits the scores into bands, from the most positive down, and says what each holds.
#'
#' * With `bins`, the bands are of about equal size: deciles by default. A tie is never split, so
#'   there may be fewer. Each band ends at its least positive score. But above a tie that holds
#'   more than a band's share of the cases, the edge is that tie's score, with `strict`, so that
#'   new scores are not taken for it.
#' * With numbers as `breaks`, they are grades. A score on a break goes to the more positive band,
#'   as with a threshold.
#' * With a list of rules, they are zones, such as decline, review and accept. List the rule that
#'   flags fewest first. Each keeps its own `strict`, and any guarantee from [threshold_best()].
#' * With earlier bands, their edges and labels are used again, as on a later month's cases.
#'
#' @param x A tally of scores. If it is [unlabelled][tally_unlabelled], what needs the truth is
#'   `NA`.
#' @param ... Must be empty.
#' @param bins A whole number: how many bands.
#' @param breaks Instead of `bins`: a numeric vector (or an ordered score's levels), a list of
#'   rules, or a result of `score_bands()`.
#' @param labels A character vector with a name for each band, from the most positive. Or, in any
#'   order, a named score within each band: `c(A = 700, B = 620, C = 500)`. By default the bands
#'   take the names of `predicted`, from the highest rate down, or else are numbered.
#' @param predicted What each band's share of positives is tested against, such as a grade's
#'   probability of default. A numeric vector with a rate for each band, named by its label or else
#'   from the most positive; or a [calibration_map()], whose mean over the band is taken. It is an
#'   error if the last band's rate is above the first's. `NULL` takes the mean score.
#' @param test A string. For `x` positives in `n` cases, `"binomial"` is the exact test,
#'   `pbeta(predicted, x, n - x + 1)`. `"jeffreys"`, which supervisors' templates ask for, is
#'   `pbeta(predicted, x + 0.5, n - x + 0.5)`; it can reject a band of tiny risk that has no
#'   positive. With weights, clusters or censoring the counts are effective ones: those that would
#'   give Wilson's interval the band's lower 95% limit.
#' @param ci [ci_analytic()], which sets the level of the limits, or `NULL` for none.
#' @return A tibble, which `autoplot()` draws and [format_metrics()] formats. An empty band keeps
#'   its row. After the groups and `classifier` come:
#' * `band`, a factor; `score_low` and `score_high`, as observed; and `n`, the number of cases.
#' * `positives`, their share `observed`, and its limits `conf.low` and `conf.high`.
#' * `predicted`, and `p.value`, from the one-sided `test` that the true share is no higher. Both
#'   are `NA` unless the scores are probabilities or you give `predicted`.
#' * `lift`, the share over the prevalence; `likelihood_ratio`, the band's share of the positives
#'   over its share of the negatives.
#' * `flag_rate`, `recall` and `ks`, if this band and all above it were flagged.
#' * The sums of each [amount][hitmiss-amounts]: `loss` over all the cases, then `loss_positives`
#'   and `loss_negatives`. With censoring or partial labels those two are estimates.
#' * `threshold`, `strict`, `direction` and `digits`: the rule that flags this band and all above
#'   it.
#' @section Beside other packages:
#' Given the same edges, the counts and rates are those of `scorecard::gains_table()`, except that
#' it puts points that lie on an edge in the safer band. Its own bins have rounded edges.
#' @seealso [assess_drift()], [swap_set()]
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
#' test |> score_bands(bins = 5) |> format_metrics()
#'
#' zones <- score_bands(test, breaks = c(0.7, 0.2), labels = c("treat", "retest", "discharge"))
#' predict(zones, score = c(0.05, 0.2, 0.9))
#'
#' # Grades cut on points, each with its probability of default.
#' loans <- transform(lending_scores, points = round(500 - 50 * qlogis(challenger)))
#' tally_scores(loans, bad, points, direction = "lower") |>
#'   score_bands(breaks = c(530, 580), predicted = c(A = 0.12, B = 0.25, C = 0.45)) |>
#'   format_metrics(percent = TRUE)
score_bands <- function(x, ..., bins = 10, breaks = NULL, labels = NULL, predicted = NULL,
                        test = c("binomial", "jeffreys"), ci = ci_analytic()) {
  check_no_dots(...)
  x <- check_undecided_scores(x, "`score_bands()`", unlabelled = TRUE)
  check_binning(bins, breaks, !missing(bins))
  test <- match_choice(test, c("binomial", "jeffreys"))
  check_band_names(x, band_columns)
  check_curve_size(x)
  check_plain_ci(ci, x, "`score_bands()`")
  plan <- new_plan(x, decided = FALSE)
  if (is.null(breaks)) check_band_count(x, min(bins, mean_rows(plan)))
  found <- bin_scores(x, plan, bins, breaks)
  edges <- slice_columns(found$edges[c("threshold", "strict", "digits")], edge_places(found))
  last <- cumsum(found$sizes)
  edges$threshold[last] <- if (x$direction == "lower") Inf else -Inf
  edges$digits[last] <- x$digits %||% NA_integer_
  ends <- found$values[if (x$direction == "lower") c("best", "worst") else c("worst", "best")]
  band <- band_factor(x, found, edges$threshold, labels, predicted)
  columns <- c(
    list(band = band, score_low = ends[[1]], score_high = ends[[2]]),
    band_rates(x, plan, found, band_predictions(x, plan, found, band, predicted), ci, test),
    band_amounts(x, plan, found)
  )
  keys <- c(repeat_columns(unit_keys(x, plan), found$sizes), columns)
  undefined <- ends_undefined(columns[c("recall", "ks")], found$sizes)
  notes <- unit_notes(x, plan, undefined, request_of("n")$outputs, ci)
  keys <- blank_limits(keys, withholds_limits(notes)[found$unit])
  is_own_map <- if (is.data.frame(predicted)) chose_rule(x, predicted) else FALSE
  is_own_map <- rep(is_own_map, each = unit_count(plan) / length(is_own_map))
  keys$p.value[is_own_map[found$unit]] <- NA
  notes <- join_notes(notes, note_where(is_own_map, new_note("map_untested")))
  bands <- new_rule(keys, edges$threshold, edges$strict, x, note = notes[found$unit])
  bands[c("digits", "conf.level")] <- list(edges$digits, ci$level %||% NA_real_)
  attr(bands, "hitmiss_ordinal") <- ordinal_scale(x)
  structure(bands, class = c("hitmiss_bands", "tbl_df", "tbl", "data.frame"))
}

band_columns <- c(
  "band", "score_low", "score_high", "positives", "likelihood_ratio", "flag_rate", "ks"
)

check_band_names <- function(x, own) {
  check_group_names(names(x$groups), own)
  check_group_names(names(x$groups), class_amount_names(names(x$amounts)))
  taken <- c(own, result_columns, names(x$groups), class_amount_names(names(x$amounts)))
  clash <- intersect(names(x$amounts), taken)
  if (length(clash) > 0) {
    abort_call(c(
      "The amount {.field {clash[[1]]}} has the name of another column in the result.",
      i = "Rename it as you tally: {.code amounts = c(my_{clash[[1]]} = {clash[[1]]})}."
    ))
  }
}

# The place of each bin's lower edge among the edges.
edge_places <- function(bins) (bins$unit - 1) * bins$edges$size + sequence(bins$sizes)

band_rates <- function(x, plan, bins, predicted, ci, test = "binomial") {
  values <- bins$values
  counts <- class_counts(bins)
  shares <- lapply(counts, \(count) count / unit_sum(count, bins))
  # Each ends at exactly 1.
  running_share <- function(count) {
    running <- running_sum(count, bins)
    running / rep(running[cumsum(bins$sizes)], bins$sizes[bins$sizes > 0])
  }
  running <- lapply(counts, running_share)
  usual <- bin_limits(plan, bins, ci_analytic())
  limits <- if (identical(ci, ci_analytic())) {
    usual
  } else if (is.null(ci)) {
    limits_of(no_interval(length(values$n)))
  } else {
    bin_limits(plan, bins, ci)
  }
  prevalence <- unit_sum(counts$positives, bins) / unit_sum(values$weight, bins)
  columns <- list(
    n = values$n, positives = counts$positives, observed = values$observed, conf.low = limits$low,
    conf.high = limits$high, predicted = predicted,
    p.value = band_p_value(values$observed, usual, predicted, test),
    lift = values$observed / prevalence,
    likelihood_ratio = shares$positives / shares$negatives,
    flag_rate = running_share(values$everyone), recall = running$positives,
    ks = abs(running$positives - running$negatives)
  )
  if (!can(x, "truth")) {
    for (name in setdiff(names(columns), c("n", "predicted", "flag_rate"))) columns[[name]][] <- NA
  }
  lapply(columns, nan_as_na)
}

# That the true share is no higher than predicted.
band_p_value <- function(observed, limits, predicted, test = "binomial") {
  unshift <- \(share) stats::plogis(stats::qlogis(pmin(pmax(share, 0), 1)) - limits$shift)
  counts <- effective_counts(unshift(observed), unshift(limits$low), unshift(limits$high))
  prior <- if (test == "jeffreys") 0.5 else 0
  positives <- counts$positives + prior
  p_value <- stats::pbeta(unshift(predicted), positives, counts$negatives + 1 - prior)
  replace(p_value, which(positives == 0 & !is.na(predicted)), 1)
}

# The counts that would give Wilson's interval the lower of these 95% limits or, with no positive,
# the upper.
effective_counts <- function(observed, low, high) {
  limit <- ifelse(observed > 0, low, high)
  size <- normal_quantile(0.95)^2 * limit * (1 - limit) / (observed - limit)^2
  list(positives = size * observed, negatives = size * (1 - observed))
}

class_amount_names <- function(amounts) {
  paste0(rep(amounts, each = 2), c("_positives", "_negatives"), recycle0 = TRUE)
}

band_amounts <- function(x, plan, bins) {
  edges <- bins$edges
  edges$cut[is.na(edges$cut)] <- if (x$direction == "lower") Inf else -Inf
  sums <- lapply(seq_along(x$amounts), function(amount) {
    # A class's own sum needs the outcome, so it takes the weights of censoring or labelling.
    terms <- Map(set_field, catalog[c("tp", "fp", "tp", "fp")], "measure",
                 lapply(c(1L, 1L, 0L, 0L), \(everyone) c(amount, everyone)))
    cells <- estimate_terms(with_edges(plan, edges), terms)$values
    if (!can(x, "truth")) cells[3:4] <- list(NA * cells[[3]])
    sums <- lapply(list(cells[[1]] + cells[[2]], cells[[3]], cells[[4]]), function(flagged) {
      flagged <- flagged[edge_places(bins)]
      nan_as_na(flagged - replace(c(0, flagged[-length(flagged)]), sequence(bins$sizes) == 1, 0))
    })
    name <- names(x$amounts)[[amount]]
    rlang::set_names(sums, c(name, class_amount_names(name)))
  })
  unlist(sums, recursive = FALSE)
}

#' @rdname score_bands
#' @param object A result of `score_bands()`. It is matched by its groups and classifiers, as a
#'   [rule][predict.hitmiss_rule] is.
#' @inheritParams predict.hitmiss_rule
#' @return `predict()` gives a factor with each row's band: `NA` where the score is missing or the
#'   bands lack the group.
#' @export
predict.hitmiss_bands <- function(object, newdata = NULL, score, ...) {
  check_no_dots(...)
  bands <- read_bands(object)
  rule <- bands$rule
  new <- read_new_scores(bands$first, newdata, rlang::enquo(score), "bands")
  check_rule_levels(rule, new$levels)
  check_new_scores(bands$first, new$rows, new$scores)
  direction <- rule$direction[[1]]
  exact <- exact_cuts(rule$threshold, rule$strict, rule$digits, list(direction = direction))
  # Bisects each row's own bands for the first whose rule flags it.
  high <- rep_len(cumsum(bands$sizes)[new$rows], length(new$scores))
  low <- high - bands$sizes[new$rows] + 1L
  for (step in seq_len(ceiling(log2(max(bands$sizes))))) {
    middle <- (low + high) %/% 2L
    flagged <- is_flagged(new$scores, exact$cut[middle], exact$strict[middle], direction)
    high <- high - flagged * (high - middle)
    low <- pmin(low + (!flagged) * (middle + 1L - low), high)
  }
  band <- if (is.factor(rule$band)) rule$band else factor(rule$band, unique(rule$band))
  band[replace(high, is.na(new$scores), NA)]
}
