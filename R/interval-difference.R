# Tests of a difference. A comparison is list(first, second, paired, estimates): two sides, each
# list(plan, cells, described), whose points match one to one. A test is an interval with a p-value.

new_test <- function(interval, p_value) {
  p_value <- rep_len(as.double(p_value), length(interval$method))
  p_value[is.na(interval$method)] <- NA
  append(interval, list(p.value = nan_as_na(p_value)), after = 2)
}

no_test <- function(estimate, note = NA_character_) new_test(no_interval(estimate, note), NA)

# The p-value of a normal estimate whose 95% limit on the side of zero is the one given. It is under
# 0.05 just when that interval excludes zero.
limit_p_value <- function(centre, low, high) {
  reach <- ifelse(centre > 0, centre - low, high - centre)
  p_value <- 2 * stats::pnorm(-normal_quantile(0.95) * abs(centre) / reach)
  ifelse(centre == 0, 1, replace(p_value, which(!(reach > 0)), NA))
}

# A discrete or skewed estimate and the replicates' median can disagree; the one nearer zero counts.
replicate_p_value <- function(replicates, times, estimate) {
  found <- replicate_quantiles(replicates, times, c(0.025, 0.5, 0.975))
  centre <- pmin(pmax(found[[2]], pmin(estimate, 0)), pmax(estimate, 0))
  p_value <- limit_p_value(centre, pmin(found[[1]], centre), pmax(found[[3]], centre))
  if (!anyNA(p_value)) {
    return(p_value)
  }
  # Where the replicates have no finite spread, their signs are left to go by.
  count <- function(holds) .colSums(holds, times, length(centre), na.rm = TRUE)
  rarer <- pmin(count(replicates <= 0), count(replicates >= 0))
  ifelse(is.na(p_value), pmin(2 * (rarer + 1) / (found$defined + 1), 1), p_value)
}

# Resamples of a few cases vary too little, as a normal test's errors do; Student's t allows for it.
small_class_p_value <- function(p_value, size) {
  size <- pmax(size, 2)
  2 * stats::pt(stats::qnorm(p_value / 2) * sqrt((size - 1) / size), size - 1)
}

why_no_test <- function(output, comparison, stratify = FALSE) {
  plan <- comparison$first$plan
  why_no_interval(output, plan, plan$restated || stratify) %||%
    if (comparison$paired && all(needs_of(output$terms) == "truth")) NA_character_
}

analytic_tests <- function(comparison, outputs, ci) {
  exemptions <- lapply(outputs, why_no_test, comparison)
  method <- if (comparison$paired) paired_tests else independent_tests
  tests <- with_exemptions(comparison$estimates, exemptions, no_test, function(wanted) {
    method(pick_outputs(comparison, wanted), outputs[wanted], ci)
  })
  Map(\(test, estimate, output) {
    bound_interval(test, estimate, c(-1, 1) * diff(output_range(output)))
  }, tests, comparison$estimates, outputs)
}

pick_outputs <- function(comparison, chosen) {
  comparison$estimates <- comparison$estimates[chosen]
  comparison$first$described <- comparison$first$described[chosen]
  comparison$second$described <- comparison$second$described[chosen]
  comparison
}

# A difference's percentile intervals. Paired sides share a seed, and so their resampled cases.
resampled_tests <- function(comparison, outputs, ci, seeds, method) {
  terms <- terms_of(outputs)
  plan <- comparison$first$plan
  resample <- new_resampling(ci, 2 * unit_count(plan))
  sizes <- c(class_sizes(comparison$first$cells), class_sizes(comparison$second$cells))
  smallest <- do.call(pmin, unname(lapply(sizes, effective_size)))
  per_block <- units_per_block(
    ci$times, thresholds = plan$decisions, metrics = length(terms), sides = 2
  )
  in_blocks(seq_len(unit_count(plan)), per_block, function(units) {
    values <- Map(\(side, seed) {
      resample_terms(resample, with_any_threshold(slice_plan(side$plan, units)), terms, seed)
    }, comparison[c("first", "second")], seeds)
    Map(function(output, estimate) {
      gaps <- replicate_output(output, values$first) - replicate_output(output, values$second)
      at <- points_of_units(plan, units)
      p_value <- small_class_p_value(replicate_p_value(gaps, ci$times, estimate[at]), smallest[at])
      new_test(percentile_interval(gaps, ci, method), p_value)
    }, outputs, comparison$estimates)
  })
}

bootstrap_tests <- function(comparison, outputs, ci) {
  exemptions <- lapply(outputs, why_no_test, comparison, ci$stratify)
  with_exemptions(comparison$estimates, exemptions, no_test, function(wanted) {
    comparison <- pick_outputs(comparison, wanted)
    outputs <- outputs[wanted]
    seeds <- if (comparison$paired) new_seed() else c(new_seed(), new_seed())
    resampled <- resampled_tests(comparison, outputs, ci, seeds, "bootstrap")
    replace_agreeing(resampled, function(chosen) {
      analytic_tests(pick_outputs(comparison, chosen), outputs[chosen], ci_analytic(ci$level))
    })
  })
}

# A normal or t test from each point's variance. `sizes` lists the class sizes that it rests on.
variance_test <- function(estimate, variance, freedom, sizes, level, method) {
  lone <- Reduce(`|`, lapply(sizes, has_lone_case))
  flat <- variance == 0 & !lone
  error <- replace(sqrt(variance), which(flat | lone), NA)
  reach <- stats::qt((1 + level) / 2, freedom) * error
  note <- note_where(lone | flat, new_note(ifelse(lone, "interval.one_case", "interval.no_test")))
  new_test(
    new_interval(estimate - reach, estimate + reach, method, note),
    2 * stats::pt(-abs(estimate) / error, freedom)
  )
}

is_delong <- function(output) isTRUE(output_term(output)$interval %in% c("auc", "gini"))

independent_tests <- function(comparison, outputs, ci) {
  delong <- vapply(outputs, is_delong, NA)
  tests <- vector("list", length(outputs))
  tests[delong] <- Map(\(output, estimate) {
    unpaired_delong_test(output_term(output), estimate, comparison, ci$level)
  }, outputs[delong], comparison$estimates[delong])
  tests[!delong] <- mover_tests(pick_outputs(comparison, !delong), outputs[!delong], ci)
  tests
}

unpaired_delong_test <- function(term, estimate, comparison, level) {
  sides <- comparison[c("first", "second")]
  sizes <- lapply(sides, \(side) class_sizes(side$cells))
  variances <- lapply(sides, \(side) per_point(side$plan, term_variance(term, side$plan)$variance))
  unsteadiness <- Map(\(variance, size) {
    variance^2 / (effective_size(size$positive) + effective_size(size$negative) - 1)
  }, variances, sizes)
  variance <- Reduce(`+`, variances)
  variance_test(estimate, variance, variance^2 / Reduce(`+`, unsteadiness), sizes, level, "delong")
}

# Adds the two groups' own intervals in squares. For Wilson's intervals this is Newcombe's method.
mover_tests <- function(comparison, outputs, ci) {
  at_level <- function(level) {
    sides <- lapply(comparison[c("first", "second")], function(side) {
      estimates <- lapply(side$described, `[[`, "estimate")
      own <- analytic_intervals(
        side$plan, list(outputs = outputs), side, estimates, ci_analytic(level, ci$proportion)
      )
      Map(\(interval, value) {
        c(interval, list(value = value, low = interval$conf.low, high = interval$conf.high))
      }, own, estimates)
    })
    Map(function(first, second, output) {
      limits <- difference_limits(first, second)
      is_newcombe <- identical(output_term(output)$interval, "rate") & first$method %in% "wilson"
      note <- ifelse(is.na(first$note), second$note, first$note)
      infinite <- is.infinite(first$value - second$value)
      note <- join_notes(note, note_where(infinite, new_note("interval.infinite_side")))
      new_interval(limits$low, limits$high, ifelse(is_newcombe, "newcombe", "mover"), note)
    }, sides$first, sides$second, outputs)
  }
  intervals <- at_level(ci$level)
  Map(\(interval, usual, estimate) {
    new_test(interval, limit_p_value(estimate, usual$conf.low, usual$conf.high))
  }, intervals, if (ci$level == 0.95) intervals else at_level(0.95), comparison$estimates)
}
