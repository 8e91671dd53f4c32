# A claim is what a comparison sets out to show: list(scale, margin, alternative, adjust), as
# `assess_difference()` takes them. Each target of a comparison carries it.

new_claim <- function(scale = "difference", margin = NULL, alternative = "two.sided",
                      adjust = "none") {
  if (!is.null(margin) && !(is_number(margin) && is.finite(margin))) {
    abort_argument(".margin", "one finite number", margin)
  }
  if (scale == "ratio" && isTRUE(margin <= 0)) {
    abort_argument(
      ".margin", "above 0 for a ratio", margin,
      i = "It is the ratio under the null: 0.95 for \"5% lower\"."
    )
  }
  list(scale = scale, margin = unname(margin), alternative = alternative, adjust = adjust)
}

is_ratio <- function(target) identical(target$claim$scale, "ratio")

null_value <- function(claim) claim$margin %||% as.double(identical(claim$scale, "ratio"))

# A margin of no difference is no margin.
has_margin <- function(claim) null_value(claim) != null_value(claim["scale"])

# The values that a target's rows can take.
target_range <- function(target, is_difference) {
  range <- target$term$range %||% c(-Inf, Inf)
  if (is_ratio(target)) c(0, Inf) else if (is_difference) c(-1, 1) * diff(range) else range
}

check_margin <- function(target, is_difference = TRUE) {
  margin <- target$claim$margin
  range <- target_range(target, is_difference)
  if (isTRUE(margin <= range[[1]] || margin >= range[[2]])) {
    abort_call(c(
      "{.arg .margin} is {margin}, and {if (is_difference) 'a difference in ' else ''}{.code
       {target$output$label}} lies between {range[[1]]} and {range[[2]]}.",
      i = "Write five points as 0.05.",
      i = if (is_difference) "For a ratio, give {.code .scale = \"ratio\"}."
    ))
  }
}

# How fast a target moves with each side's value, at each row. A sum over groups has its own.
side_factors <- function(target) {
  if (!is.null(target$factors)) {
    return(target$factors)
  }
  if (!is_ratio(target)) {
    return(if (is.null(target$sides)) list(1) else list(1, -1))
  }
  values <- lapply(target$sides, `[[`, "estimate")
  list(1 / values[[2]], -values[[1]] / values[[2]]^2)
}

# From a statistic that rises with the estimate, and is Student's t under the null.
claim_p_value <- function(statistic, target, freedom = Inf) {
  sided_p_value(statistic, target$claim$alternative %||% "two.sided", freedom)
}

sided_p_value <- function(statistic, alternative, freedom) {
  side <- match(alternative, c("less", "two.sided", "greater")) - 2
  is_two_sided <- rep_len(side == 0, length(statistic))
  stats::pt(-ifelse(is_two_sided, abs(statistic), side * statistic), freedom) * (1 + is_two_sided)
}

# Gives the claim's p-value to the rows whose method tested only for a difference of zero.
test_claim <- function(interval, target, level) {
  claim <- target$claim
  is_moved <- has_margin(claim)
  if (!is_moved && !any(claim$alternative == c("greater", "less"))) {
    return(interval)
  }
  two_sided <- if (is_moved) inverted_p_value(interval, target, level) else interval$p.value
  statistic <- -stats::qnorm(two_sided / 2) * sign(target$estimate - null_value(claim))
  at <- which(!interval$tested)
  interval$p.value[at] <- claim_p_value(statistic, target)[at]
  interval$note <- join_notes(interval$note, margin_notes(interval, target))
  interval
}

# A ratio's interval is read on the log scale, unless it or the limit that counts is zero.
inverted_p_value <- function(interval, target, level) {
  null <- null_value(target$claim)
  is_logged <- is_ratio(target) &
    ifelse(target$estimate < null, target$estimate, interval$conf.low) > 0
  from_null <- \(x) replace(x - null, which(is_logged), log(x[which(is_logged)] / null))
  limits <- lapply(limits_of(interval), from_null)
  p_value <- limit_p_value(from_null(target$estimate), limits, level)
  replace(p_value, is.na(interval$method), NA)
}

margin_notes <- function(interval, target) {
  claim <- target$claim
  is_tested <- !is.na(interval$p.value)
  # Such a margin is possible, but more often meant for the other scale.
  is_odd <- if (is_ratio(target)) {
    claim$margin <= 0.2
  } else {
    identical(target$term$range, c(0, 1)) & claim$margin > 0.5
  }
  note_where(is_tested & isTRUE(is_odd), new_note(paste0("interval.margin_of_", claim$scale)))
}

# `with_intervals()`, adjusted if the claim asks. Calls that must see the same resamples bring
# their `seed` in `ci`.
with_claim <- function(targets, contrast, ci, comparisons) {
  for (target in targets) check_margin(target)
  if (identical(ci$method, "bootstrap")) {
    ci$seeds <- bootstrap_seeds(contrast, ci[["seed"]] %||% new_seed())
  }
  results_at <- \(ci, some) comparison_intervals(targets[some], contrast, ci)
  adjust_results(results_at, ci, targets[[1]]$claim, comparisons)
}

# `results_at(ci, some)` gives some of a list of results. The rows of each are of `comparisons`
# groups or classifiers in turn, and a family takes the same row from each.
adjust_results <- function(results_at, ci, claim, comparisons) {
  results <- results_at(ci, TRUE)
  if (claim$adjust == "none") {
    return(results)
  }
  holm <- lapply(results, function(result) {
    size <- length(result$p.value)
    holm_p_values(result$p.value, rep_len(seq_len(size / comparisons), size))
  })
  for (tests in setdiff(unlist(lapply(holm, `[[`, "tests")), 0:1)) {
    rows <- lapply(holm, \(family) which(family$tests == tests))
    some <- lengths(rows) > 0
    stricter <- set_field(ci, "level", 1 - (1 - ci$level) / tests)
    wide <- results_at(stricter, some)
    results[some] <- Map(function(result, wide, family, at) {
      wide$p.value <- family$p.value
      wide$note <- join_notes(wide$note, new_note("interval.adjusted", format_count(tests)))
      replace_interval(result, at, slice_interval(wide, at))
    }, results[some], wide, holm[some], rows[some])
  }
  results
}

# list(p.value, tests): Holm's within each family, and the family's size. A missing one is no test.
holm_p_values <- function(p_value, family) {
  tests <- tabulate(family[!is.na(p_value)], max(family))[family]
  adjusted <- stats::ave(p_value, family, FUN = \(own) stats::p.adjust(own, "holm"))
  list(p.value = adjusted, tests = replace(tests, is.na(p_value), 0))
}
