# Analytic tests of a difference, on the same cases or between groups.

# A normal or t test from each row's variance.
variance_test <- function(target, contrast, variance, freedom, level, method) {
  lone <- Reduce(`|`, lapply(contrast$sides, \(side) has_lone_case(class_sizes(side$cells))))
  none <- lone | variance == 0
  error <- replace(sqrt(variance), which(none), NA)
  reach <- stats::qt((1 + level) / 2, freedom) * error
  new_interval(
    list(low = target$estimate - reach, high = target$estimate + reach), method,
    note_where(none, new_note(ifelse(lone, "interval.one_case", "interval.no_test"))),
    2 * stats::pt(-abs(target$estimate) / error, freedom)
  )
}

influence_test <- function(target, contrast, ci) {
  term <- target$term
  spread <- find_spread(target, contrast)
  if (identical(term$interval, "auc") && !has_clusters(contrast$plan$design)) {
    return(variance_test(target, contrast, spread$variance, Inf, ci$level, "delong"))
  }
  variance <- spread$variance * few_cases_factor(term, contrast)
  if (contrast$plan$restated && identical(term$interval, "pr_area")) {
    # An unseen negative may top either ranking, or neither.
    for (side in 1:2) {
      cost <- target$parts[[side]] - area_below_alarm(term, contrast$sides[[side]]$plan)
      variance <- variance + (cost / 2)^2
    }
  }
  freedom <- pmax(spread$freedom, 1, na.rm = TRUE)
  variance_test(target, contrast, variance, freedom, ci$level, "influence")
}

# How each class divides between the two sides' flags, at each point.
pair_cells <- function(contrast) {
  cells <- unlist(in_core(core_pair_cells(interleave_sides(contrast), thread_count())), FALSE)
  parts <- c("both", "first", "second", "neither")
  rlang::set_names(cells, paste(rep(c("positive", "negative"), each = 4), parts, sep = "_"))
}

# McNemar's exact test, with Bonett and Price's interval, for a rate over whole classes.
mcnemar_test <- function(target, contrast, ci) {
  rate <- rate_cells(target$term$name)
  classes <- list(positive = c("tp", "fn"), negative = c("fp", "tn"))
  classes <- Filter(\(cells) any(cells %in% unlist(rate)), classes)
  is_whole <- vapply(classes, \(cells) all(cells %in% unlist(rate)), NA)
  if (contrast$plan$weighted || !all(is_whole) || target$term$kind != "rate") {
    return(NULL)
  }
  counts_flags <- vapply(classes, \(cells) cells[[1]] %in% rate$hits, NA)
  count <- \(parts) sum_cells(contrast$paired_cells, paste(names(classes), parts, sep = "_"))$cases
  wins <- count(ifelse(counts_flags, "first", "second"))
  losses <- count(ifelse(counts_flags, "second", "first"))
  size <- round(sum_cells(contrast$cells, unlist(rate))$cases) + 2
  # A tie across the top N leaves fractions of cases, which have no exact test.
  wins[wins != round(wins) | losses != round(losses)] <- NA
  centre <- (wins - losses) / size
  reach <- normal_quantile(ci$level) * sqrt(((wins + losses + 2) / size - centre^2) / size)
  p_value <- pmin(1, 2 * stats::pbinom(pmin(wins, losses), wins + losses, 0.5))
  new_interval(list(low = centre - reach, high = centre + reach), "mcnemar", p_value = p_value)
}

# DeLong's test of two independent AUCs, with Welch's t on the groups' sizes as in pROC. A small
# class holds most of the variance, and then sets the degrees of freedom itself.
unpaired_test <- function(target, contrast, ci) {
  spreads <- lapply(contrast$sides, \(side) find_spread(target, side))
  is_few <- smallest_class(contrast) < 15
  unsteadiness <- Map(function(spread, side) {
    cases <- Reduce(`+`, lapply(class_sizes(side$cells), effective_size))
    spread$variance^2 / ifelse(is_few & spread$variance > 0, spread$freedom, cases - 1)
  }, spreads, contrast$sides)
  variance <- spreads[[1]]$variance + spreads[[2]]$variance
  freedom <- variance^2 / Reduce(`+`, unsteadiness)
  variance_test(target, contrast, variance, freedom, ci$level, "delong")
}

# Adds the two groups' own intervals in squares. For Wilson's intervals this is Newcombe's method.
mover_test <- function(target, contrast, ci) {
  at_level <- function(level) {
    Map(function(side, value) {
      own <- analytic_interval(part_target(target, value), side, set_field(ci, "level", level))
      c(own, limits_of(own), list(value = value))
    }, contrast$sides, target$parts)
  }
  own <- at_level(ci$level)
  level <- if (has_design(contrast)) ci$level else 0.95
  usual <- if (ci$level == level) own else at_level(level)
  correlation <- side_correlation(target, contrast)
  limits <- \(own) difference_limits(own[[1]], own[[2]], correlation)
  is_newcombe <- identical(target$term$interval, "rate") & own[[1]]$method %in% "wilson"
  note <- join_notes(
    ifelse(is.na(own[[1]]$note), own[[2]]$note, own[[1]]$note),
    note_where(is.infinite(target$estimate), new_note("interval.infinite_side"))
  )
  new_interval(
    limits(own), ifelse(is_newcombe, "newcombe", "mover"), note,
    limit_p_value(target$estimate, limits(usual), level)
  )
}

# Groups are independent unless they share clusters or strata.
side_correlation <- function(target, contrast) {
  if (!has_design(contrast)) {
    return(0)
  }
  own <- lapply(contrast$sides, \(side) find_spread(target, side)$variance)
  correlation <- (own[[1]] + own[[2]] - contrast$spread$variance) / 2 / sqrt(own[[1]] * own[[2]])
  pmin(pmax(replace(correlation, !is.finite(correlation), 0), -1), 1)
}
