# Analytic tests of a difference or a ratio, on the same cases or between groups.

# DeLong's normal or t test from each row's variance. A ratio's is on the log scale.
variance_test <- function(target, variance, freedom, level) {
  none <- variance == 0 | (is_ratio(target) & target$estimate == 0)
  error <- replace(sqrt(variance), which(none), NA)
  link <- if (is_ratio(target)) log else identity
  if (is_ratio(target)) error <- error / target$estimate
  centre <- link(target$estimate)
  reach <- stats::qt((1 + level) / 2, freedom) * error
  limits <- list(low = centre - reach, high = centre + reach)
  if (is_ratio(target)) limits <- lapply(limits, exp)
  new_interval(
    limits, "delong", note_where(none, new_note("interval.no_test")),
    claim_p_value((centre - link(null_value(target$claim))) / error, target, freedom),
    tested = TRUE
  )
}

# DeLong's test takes the errors to be normal, which needs this many cases in each class.
normal_cases <- 40

# Whether, at each point, every class is that large and its cases weigh the same.
has_normal_errors <- function(contrast) {
  sizes <- do.call(c, lapply(sides_of(contrast), \(side) unname(class_sizes(side$cells))))
  Reduce(`&`, lapply(sizes, function(sums) {
    sums$cases >= normal_cases & effective_size(sums) > sums$cases * (1 - 1e-9)
  }))
}

delong_test <- function(target, contrast, ci) {
  spread <- find_spread(target, contrast)
  test <- variance_test(target, spread$variance, Inf, ci$level)
  at <- which(!has_normal_errors(contrast) | is.na(test$method))
  if (length(at) == 0) {
    return(test)
  }
  replace_interval(test, at, slice_interval(influence_interval(target, contrast, ci, spread), at))
}

# How each class divides between the two sides' flags, at each point.
pair_cells <- function(contrast) {
  cells <- unlist(in_core(core_pair_cells(interleave_sides(contrast), thread_count())), FALSE)
  parts <- c("both", "first", "second", "neither")
  rlang::set_names(cells, paste(rep(c("positive", "negative"), each = 4), parts, sep = "_"))
}

# McNemar's exact test, for a rate over whole classes at fixed cuts. With a margin, its interval's
# own test.
mcnemar_test <- function(target, contrast, ci) {
  rate <- rate_cells(target$term$name)
  classes <- list(positive = c("tp", "fn"), negative = c("fp", "tn"))
  classes <- Filter(\(cells) any(cells %in% unlist(rate)), classes)
  is_whole <- vapply(classes, \(cells) all(cells %in% unlist(rate)), NA)
  is_counted <- !contrast$plan$weighted && !has_budget(contrast$plan)
  if (!is_counted || !all(is_whole) || target$term$kind != "rate") {
    return(NULL)
  }
  counts_flags <- vapply(classes, \(cells) cells[[1]] %in% rate$hits, NA)
  count <- \(parts) sum_cells(contrast$paired_cells, paste(names(classes), parts, sep = "_"))$cases
  pairs <- list(
    wins = count(ifelse(counts_flags, "first", "second")),
    losses = count(ifelse(counts_flags, "second", "first")),
    both = count(ifelse(counts_flags, "both", "neither")),
    size = sum_cells(contrast$cells, unlist(rate))$cases
  )
  test <- if (is_ratio(target)) {
    score_test(paired_ratio_score, pairs, target, ci$level)
  } else {
    bonett_price_test(pairs, target, ci$level)
  }
  if (has_margin(target$claim)) {
    return(test)
  }
  new_interval(limits_of(test), "mcnemar", p_value = sign_p_value(pairs, target), tested = TRUE)
}

bonett_price_test <- function(pairs, target, level) {
  size <- pairs$size + 2
  centre <- (pairs$wins - pairs$losses) / size
  error <- sqrt(((pairs$wins + pairs$losses + 2) / size - centre^2) / size)
  reach <- normal_quantile(level) * error
  new_interval(
    list(low = centre - reach, high = centre + reach), "bonett-price",
    p_value = claim_p_value((centre - null_value(target$claim)) / error, target), tested = TRUE
  )
}

# The binomial's tails, in the form that also takes the expected counts of a planned study.
sign_p_value <- function(pairs, target) {
  at_least <- \(own, other) ifelse(own == 0, 1, stats::pbeta(0.5, own, other + 1))
  greater <- at_least(pairs$wins, pairs$losses)
  less <- at_least(pairs$losses, pairs$wins)
  switch(target$claim$alternative,
    two.sided = pmin(1, 2 * greater, 2 * less), greater = greater, less = less
  )
}

# DeLong's test of two independent AUCs, with Welch's t on the groups' sizes as in pROC.
unpaired_test <- function(target, contrast, ci) {
  spreads <- side_spreads(target, contrast)
  unsteadiness <- Map(function(spread, side) {
    spread$variance^2 / (sum_cells(side$cells, names(side$cells))$cases - 1)
  }, spreads, contrast$sides)
  variance <- spreads[[1]]$variance + spreads[[2]]$variance
  freedom <- variance^2 / Reduce(`+`, unsteadiness)
  test <- variance_test(target, variance, freedom, ci$level)
  at <- which(!suits_delong(contrast) | is.na(test$method))
  if (length(at) == 0) {
    return(test)
  }
  replace_interval(test, at, slice_interval(mover_test(target, contrast, ci), at))
}

suits_delong <- function(contrast) has_normal_errors(contrast) & !is_lopsided(contrast)

# An AUC's errors are skewed. Between groups of like size the skews cancel; against a much larger
# group, a small one's makes a symmetric test err up to three times too often at 1%.
is_lopsided <- function(contrast) {
  sizes <- lapply(contrast$sides, smallest_class)
  fewest <- do.call(pmin, sizes)
  fewest < 100 & 2 * fewest < do.call(pmax, sizes)
}

# Each side's own spread, with the variance that it brings to the comparison.
side_spreads <- function(target, contrast) {
  Map(function(side, own, factor) {
    spread <- find_spread(own, side)
    set_field(spread, "variance", spread$variance * factor^2)
  }, contrast$sides, target$sides, side_factors(target))
}

# Adds the two groups' own intervals in squares. For Wilson's intervals this is Newcombe's method.
mover_test <- function(target, contrast, ci, correlation = side_correlation(target, contrast)) {
  if (!is.null(contrast$spread)) target$sides <- Map(keep_spread, target$sides, contrast$sides)
  at_level <- function(level) {
    Map(function(side, side_target) {
      own <- side_interval(side_target, side, set_field(ci, "level", level))
      c(own, limits_of(own), list(value = side_target$estimate))
    }, contrast$sides, target$sides)
  }
  own <- at_level(ci$level)
  level <- if (has_design(contrast)) ci$level else 0.95
  usual <- if (ci$level == level) own else at_level(level)
  combine <- if (is_ratio(target)) ratio_limits else difference_limits
  limits <- \(own) combine(own[[1]], own[[2]], correlation)
  note <- join_notes(
    ifelse(is.na(own[[1]]$note), own[[2]]$note, own[[1]]$note),
    note_where(is.infinite(target$estimate), new_note("interval.infinite_side"))
  )
  interval <- new_interval(
    limits(own), "mover", note, limit_p_value(target$estimate, limits(usual), level)
  )
  is_wilson <- own[[1]]$method == "wilson" & own[[2]]$method == "wilson"
  at <- which(is_ratio(target) & is_counted_rate(target, contrast) & is_wilson)
  if (length(at) == 0) {
    return(interval)
  }
  replace_interval(interval, at, slice_interval(koopman_test(target, contrast, ci), at))
}

# Whether a target is a rate of plain counts of independent cases.
is_counted_rate <- function(target, contrast) {
  is.null(target$kind) && !contrast$plan$weighted && !has_design(contrast) &&
    !has_amount(target$term) && identical(target$term$interval, "rate")
}

# Sides that share cases, clusters or strata come with the spread of their contrast.
side_correlation <- function(target, contrast) {
  if (is.null(contrast$spread)) {
    return(0)
  }
  own <- lapply(side_spreads(target, contrast), `[[`, "variance")
  correlation <- (own[[1]] + own[[2]] - contrast$spread$variance) / 2 / sqrt(own[[1]] * own[[2]])
  pmin(pmax(replace(correlation, !is.finite(correlation), 0), -1), 1)
}
