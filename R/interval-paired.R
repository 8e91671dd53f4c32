# Analytic tests of two classifiers on the same cases.

paired_tests <- function(comparison, outputs, ci) {
  family <- vapply(outputs, function(output) {
    if (!any(reads_scores(output$terms))) {
      return("counts")
    }
    switch(output_term(output)$interval %||% "none", none = "none", best_point = "rough", "smooth")
  }, "")
  methods <- list(
    counts = paired_count_tests, smooth = influence_tests, rough = fixed_bootstrap_tests,
    none = function(comparison, ...) {
      lapply(comparison$estimates, no_test, new_note("interval.use_bootstrap"))
    }
  )
  tests <- vector("list", length(outputs))
  for (name in unique(family)) {
    chosen <- family == name
    tests[chosen] <- methods[[name]](pick_outputs(comparison, chosen), outputs[chosen], ci)
  }
  tests
}

# One plan whose units alternate between the two sides.
interleave_sides <- function(comparison) {
  plan <- comparison$first$plan
  weave <- function(name, size) {
    as.vector(rbind(matrix(plan[[name]], size), matrix(comparison$second$plan[[name]], size)))
  }
  for (name in c("group", "table", "prevalence")) plan[[name]] <- weave(name, 1)
  for (name in c("value", "strict")) plan[[name]] <- weave(name, plan$decisions)
  plan
}

influence_tests <- function(comparison, outputs, ci) {
  plan <- interleave_sides(comparison)
  signs <- rep_len(c(1, -1), unit_count(plan))
  sizes <- list(class_sizes(comparison$first$cells))
  Map(function(output, estimate, place) {
    term <- output_term(output)
    parts <- in_core(core_joint_variance(plan, term, 2L, signs, 0 * signs, thread_count()))
    spread <- lapply(total_variance(parts, plan), \(field) per_point(plan, field))
    variance <- spread$variance * few_cases_factor(term, sizes[[1]])
    if (plan$restated && term$interval == "pr_area") {
      # An unseen negative may top either ranking, or neither.
      for (side in comparison[c("first", "second")]) {
        cost <- side$described[[place]]$estimate - wary_area(term, side$plan)
        variance <- variance + (cost / 2)^2
      }
    }
    if (is_delong(output)) {
      return(variance_test(estimate, variance, Inf, sizes, ci$level, "delong"))
    }
    freedom <- pmax(spread$freedom, 1, na.rm = TRUE)
    variance_test(estimate, variance, freedom, sizes, ci$level, "influence")
  }, outputs, comparison$estimates, seq_along(outputs))
}

# A best threshold has no usable influence. A bootstrap with its own fixed seed is still
# deterministic.
fixed_bootstrap_tests <- function(comparison, outputs, ci) {
  tests <- resampled_tests(comparison, outputs, ci_bootstrap(1000, ci$level), 1, "fixed-bootstrap")
  lapply(tests, function(test) {
    agree <- which(test$agree)
    test$agree <- NULL
    replace_interval(test, agree, no_test(agree, new_note("interval.no_test")))
  })
}

paired_count_tests <- function(comparison, outputs, ci) {
  plan <- comparison$first$plan
  both <- with_any_threshold(interleave_sides(comparison))
  cells <- in_core(core_pair_cells(both, thread_count()))
  tests <- Map(\(output, estimate) {
    mcnemar_test(output_term(output), cells, plan, ci$level) %||% no_test(estimate)
  }, outputs, comparison$estimates)

  pending <- Map(\(test, gap) is.na(test$method) & !is.na(gap), tests, comparison$estimates)
  fill_pending(tests, pending, function(drawn, at) {
    estimates <- comparison$estimates[drawn]
    found <- paired_posterior_tests(outputs[drawn], plan, cells, estimates, ci$level)
    lapply(found, slice_interval, at)
  })
}

# For each class that a metric counts, 1 if it counts the flagged cases and -1 if the others.
mcnemar_signs <- list(
  accuracy = c(positive = 1, negative = -1), error_rate = c(positive = -1, negative = 1),
  recall = c(positive = 1), fnr = c(positive = -1),
  specificity = c(negative = -1), fpr = c(negative = 1)
)

# McNemar's exact test, with Bonett and Price's interval. NULL where it does not apply.
mcnemar_test <- function(term, cells, plan, level) {
  signs <- if (!is.null(term)) mcnemar_signs[[term$name]]
  if (is.null(signs) || plan$weighted || (plan$restated && !term$prevalence_free)) {
    return(NULL)
  }
  count <- function(pick) {
    Reduce(`+`, Map(\(class, sign) sum_cells(class, pick(sign))$cases, cells[names(signs)], signs))
  }
  wins <- count(\(sign) if (sign > 0) "first_only" else "second_only")
  losses <- count(\(sign) if (sign > 0) "second_only" else "first_only")
  size <- count(\(sign) names(cells$positive)) + 2
  # A tie across the top N leaves fractions of cases, which have no exact test.
  wins[wins != round(wins) | losses != round(losses)] <- NA
  centre <- (wins - losses) / size
  reach <- normal_quantile(level) * sqrt(((wins + losses + 2) / size - centre^2) / size)
  p_value <- pmin(1, 2 * stats::pbinom(pmin(wins, losses), wins + losses, 0.5))
  new_test(new_interval(centre - reach, centre + reach, "mcnemar"), p_value)
}

paired_posterior_tests <- function(outputs, plan, cells, estimates, level) {
  terms <- terms_of(outputs)
  prevalence <- per_point(plan, plan$prevalence)
  columns <- unlist(unlist(cells, recursive = FALSE), recursive = FALSE)
  for_distinct_points(c(columns, list(prevalence), estimates), function(block) {
    values <- in_core(core_draw_paired_cells(
      lapply(cells, slice_cells, block), prevalence[block], terms, gamma_table, thread_count()
    ))
    values <- lapply(values, rlang::set_names, names(terms))
    Map(function(output, estimate) {
      gaps <- replicate_output(output, values$first) - replicate_output(output, values$second)
      limits <- replicate_quantiles(gaps, posterior_draws, tail_levels(level))
      new_test(
        new_interval(limits[[1]], limits[[2]], posterior_method(plan)),
        replicate_p_value(gaps, posterior_draws, estimate[block])
      )
    }, outputs, estimates)
  })
}
