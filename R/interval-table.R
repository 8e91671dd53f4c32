# Which method gives each row its interval.

# What the choice of an analytic method depends on.
interval_facts <- list(
  outcome = c("two", "classes", "labels"),
  sides = c("single", "paired", "between"),
  # Complex is with clusters, strata or censoring.
  design = c("simple", "complex"),
  # A unit is a row of two classes. A mixed row is a class's, of an expression that also reads the
  # whole matrix. Two by two is the whole matrix of just two classes.
  row = c(
    "unit", "class", "mixed", "whole", "two_by_two", "macro", "weighted", "micro", "samples"
  ),
  # The catalog's `interval`. An expression is "posterior" if of counts, "influence" if of smooth
  # metrics of scores, and else "of_scores". Where amounts, censoring weights or a design's cases
  # are added up, sums and expressions are "sum", and the rest "measured".
  family = c(
    "rate", "f1", "log", "posterior", "measured", "sum", "influence", "auc", "pr_area", "mean",
    "best_point", "of_scores", "distance"
  )
)

smooth_families <- c("influence", "auc", "pr_area", "mean")

# The first rule that fits gives the method, which takes a target, its contrast and `ci`. Rows of
# counts for which it gives NULL, or no interval and no note, go on to `drawn_intervals()`.
interval_rules <- local({
  rule <- \(method, ...) list(method = method, when = list(...))
  two <- \(method, ...) rule(method, outcome = "two", ...)
  drawn <- \(target, contrast, ci) NULL
  averages <- c("macro", "weighted")
  list(
    # A distance from a fitted curve
    rule(inversion_interval,  family = "distance", sides = "single"),
    rule(inversion_test,      family = "distance"),

    # One class of many
    rule(own_interval,        row = "class"),
    rule(fixed_bootstrap,     row = "mixed"),
    rule(fixed_bootstrap,     family = "of_scores"),

    # Two groups
    two(unpaired_test,        sides = "between", design = "simple", family = "auc"),
    rule(mover_test,          sides = "between"),

    # Two classifiers on the same cases
    two(delong_test,          sides = "paired", design = "simple", family = "auc"),
    two(mcnemar_test,         sides = "paired", design = "simple", family = "rate"),
    two(amount_interval,      sides = "paired", family = "measured"),
    two(best_point_test,      sides = "paired", family = "best_point"),
    rule(fixed_bootstrap,     sides = "paired", family = "best_point"),

    # Two classes
    two(influence_interval,   family = smooth_families),
    two(amount_interval,      family = "sum"),
    two(drawn,                sides = "paired"),
    two(rate_interval,        family = "rate"),
    two(f1_interval,          family = "f1"),
    two(ratio_interval,       family = "log"),
    two(measured_interval,    family = "measured"),
    two(best_point_interval,  family = "best_point"),
    two(drawn),

    # One value over many classes or labels, or two on the same cases
    rule(case_mean_interval,  row = "samples"),
    rule(own_interval,        sides = "single", outcome = "classes", row = "two_by_two"),
    rule(mover_of_classes,    sides = "single", row = averages, family = c("log", "best_point")),
    rule(fixed_bootstrap,     family = "best_point"),
    rule(summed_interval,     family = smooth_families),
    rule(counts_interval)
  )
})

# For every combination of the facts, the number of the first rule that fits.
first_rules <- local({
  grid <- expand.grid(interval_facts, stringsAsFactors = FALSE)
  first <- array(NA_integer_, lengths(interval_facts), interval_facts)
  for (at in rev(seq_along(interval_rules))) {
    when <- interval_rules[[at]]$when
    stopifnot(all(unlist(Map(`%in%`, when, interval_facts[names(when)]))))
    first[Reduce(`&`, Map(`%in%`, grid[names(when)], when), TRUE)] <- at
  }
  first
})

analytic_method <- function(target, contrast) {
  outcome <- if (has_matrix(contrast)) "classes" else if (is.null(target$kind)) "two" else "labels"
  sides <- if (!is_difference(contrast)) "single" else if (contrast$paired) "paired" else "between"
  design <- if (has_design(contrast)) "complex" else "simple"
  row <- row_fact(target, contrast)
  interval_rules[[first_rules[outcome, sides, design, row, family_fact(target, contrast)]]]$method
}

row_fact <- function(target, contrast) {
  switch(target$kind %||% "unit",
    unit = "unit",
    none = if (any(is_whole_term(target$output$terms))) "mixed" else "class",
    whole = {
      is_binary <- contrast$classes == 2 && all(is_averaged(contrast$sizes, 1, contrast))
      if (is_binary) "two_by_two" else "whole"
    },
    target$kind
  )
}

family_fact <- function(target, contrast) {
  term <- target$term
  if (target$of_scores) {
    return(term$interval %||% if (is_smooth(target, contrast)) "influence" else "of_scores")
  }
  # At another prevalence, most metrics of counts are expressions of two rates.
  is_expression <- is.null(term) || (contrast$plan$restated && !term$prevalence_free)
  if (is_measured(target, contrast)) {
    if (is_expression || term$interval == "sum") "sum" else "measured"
  } else {
    if (is_expression) "posterior" else term$interval
  }
}

# Whether an expression has the influence of its terms of scores.
is_smooth <- function(target, contrast) {
  families <- vapply(target$output$terms, `[[`, "", "interval")
  contrast$shape != "classes" && all(families %in% smooth_families)
}

analytic_intervals <- function(targets, contrast, ci) {
  if (contrast$shape == "paired" && !all(reads_scores(target_terms(targets)))) {
    contrast$paired_cells <- pair_cells(contrast)
  }
  if (has_design(contrast) && is.null(contrast$spread)) {
    return(lapply(targets, design_interval, contrast, ci))
  }
  table_intervals(targets, contrast, ci)
}

# Each target's interval by the rules above, with draws from the posterior for the rows left open.
table_intervals <- function(targets, contrast, ci) {
  intervals <- lapply(targets, function(target) {
    analytic_method(target, contrast)(target, contrast, ci) %||%
      no_interval(length(target$estimate))
  })
  open <- Map(function(interval, target) {
    open <- is.na(interval$method) & is.na(interval$note) & !is.na(target$estimate)
    is_drawn <- contrast$shape %in% c("single", "paired")
    open & (any(open) && is_drawn && !target$of_scores)
  }, intervals, targets)
  drawn <- vapply(open, any, NA)
  if (any(drawn)) {
    found <- drawn_intervals(targets[drawn], contrast, ci$level, open[drawn])
    intervals[drawn] <- Map(replace_interval, intervals[drawn], open[drawn], found)
  }
  Map(bound_interval, intervals, targets, is_difference(contrast))
}

analytic_interval <- function(target, contrast, ci) {
  analytic_intervals(list(target), contrast, ci)[[1]]
}

# Widens an interval to hold its estimate, and keeps it within the range of its metric.
bound_interval <- function(interval, target, is_difference) {
  range <- target_range(target, is_difference)
  interval$conf.low <- pmin.int(pmax.int(interval$conf.low, range[[1]]), target$estimate)
  interval$conf.high <- pmax.int(pmin.int(interval$conf.high, range[[2]]), target$estimate)
  interval
}

# NULL if a target can have an interval, and otherwise the note to give: NA where none is needed.
why_no_interval <- function(target, contrast, ci, fixed) {
  terms <- target$output$terms
  if (is.null(ci) || identical(target$term$interval, "none")) {
    return(NA_character_)
  }
  if (isTRUE(contrast$plan$assumed)) {
    return(new_note("interval.assumed"))
  }
  families <- vapply(terms, `[[`, "", "interval")
  unoffered <- families[families %in% c("one_list", if (is.null(target$term)) "distance")]
  if (length(unoffered) > 0) {
    return(new_note(paste0("interval.", unoffered[[1]])))
  }
  if (all(names(terms) %in% fixed)) {
    return(NA_character_)
  }
  if (ci$method == "bootstrap" && is_resampled_apart(terms, contrast)) new_note("interval.mixed")
}

# The metrics that would be the same in every sample.
fixed_metrics <- function(contrast, stratify) {
  plan <- contrast$plan
  has_fixed_classes <- contrast$shape == "paired" || plan$restated || (stratify && !plan$weighted)
  c(
    "n", "total", if (has_fixed_classes) c("prevalence", "positives", "negatives"),
    plan$fixed
  )
}

# Where counts are estimates, one that needs the truth is as any expression of the cells.
as_estimated_count <- function(target, observation) {
  is_count <- identical(target$term$interval, "none") && target$term$outcome
  if (is_count && observation$estimates_counts) {
    target$term$interval <- target$output$terms[[1]]$interval <- "posterior"
  }
  target
}

find_intervals <- function(targets, contrast, ci) {
  find <- if (ci$method == "bootstrap") resampled_intervals else analytic_intervals
  found <- with_allowances(find(targets, contrast, ci), targets, contrast, ci)
  if (ci$method == "bootstrap" || has_design(contrast)) {
    found <- with_caveats(found, targets, contrast, ci)
  }
  if (is_difference(contrast)) Map(test_claim, found, targets, ci$level) else found
}

# For each target, the columns of a result from `estimate` on.
with_intervals <- function(targets, contrast, ci) {
  targets <- lapply(targets, as_estimated_count, observation_of(contrast$plan))
  fixed <- fixed_metrics(contrast, isTRUE(ci$stratify))
  intervals <- lapply(targets, function(target) {
    note <- why_no_interval(target, contrast, ci, fixed)
    if (!is.null(note)) no_interval(length(target$estimate), note)
  })
  wanted <- vapply(intervals, is.null, NA)
  if (any(wanted) && has_design(contrast)) {
    targets[wanted] <- lapply(targets[wanted], keep_free_total, contrast)
    if (ci$method == "analytic") targets[wanted] <- lapply(targets[wanted], keep_spread, contrast)
    has_spread <- vapply(targets[wanted], \(target) !is.null(target$spread), NA)
    if (!all(has_spread)) contrast$counted <- count_clusters(contrast)
  }
  if (any(wanted)) intervals[wanted] <- find_intervals(targets[wanted], contrast, ci)
  Map(function(target, interval, has_one) {
    # An undefined estimate has no interval, and its note has said why.
    if (anyNA(target$estimate)) interval <- lapply(interval, replace, is.na(target$estimate), NA)
    interval$note <- join_notes(target$note, interval$note)
    interval[c("tested", if (!is_difference(contrast)) "p.value")] <- NULL
    error <- if (isTRUE(ci$std_error)) {
      found <- if (has_one) standard_error(target, contrast) else interval$conf.low
      list(std.error = replace(found, has_note(interval$note, "interval.one_cluster"), NA))
    }
    # `average_over()` asks for what it needs of each group.
    more <- if (!is.null(ci$more_columns)) ci$more_columns(target, contrast, has_one)
    c(target["estimate"], error, interval, more)
  }, targets, intervals, wanted)
}
