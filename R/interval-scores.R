# Intervals of the smooth metrics of scores, from the influence of each case.

# list(variance, freedom) at each point, for the sum of a term over each run of `size` units. Each
# unit has a factor, and its positives move the sum by its shift more. The class sizes are random
# unless they are `fixed`.
term_variance <- function(term, plan, size = 1L, factors = 1, shifts = 0, fixed = plan$restated) {
  each <- \(values) rep_len(as.double(values), unit_count(plan))
  parts <- in_core(core_variance(plan, term, size, each(factors), each(shifts), thread_count()))
  variance <- parts$within + if (fixed) 0 else parts$between
  # Rounding leaves a trace where the true variance is zero.
  variance[variance < 1e-26] <- 0
  list(variance = per_point(plan, variance), freedom = per_point(plan, parts$freedom))
}

# Where an area rests on a handful of cases, their influences understate its variance. These factors
# bring the simulated error rates back to their nominal level, and vanish in a large sample.
few_cases_factor <- function(term, sizes) {
  switch(term$interval,
    pr_area = 1 + 2 / effective_size(sizes$positive),
    partial_auc = {
      across <- if (term$parameters[[3]] == 1) sizes$positive else sizes$negative
      1 + 1 / (effective_size(across) * diff(term$parameters[1:2]))
    },
    1
  )
}

# Half the width of a t interval, or NA where there is no variance.
t_reach <- function(spread, level) {
  freedom <- ifelse(is.finite(spread$freedom), pmax(spread$freedom, 1), Inf)
  reach <- stats::qt((1 + level) / 2, freedom) * sqrt(spread$variance)
  replace(reach, which(reach == 0), NA)
}

own_reach <- function(target, contrast, ci) {
  t_reach(term_variance(target$term, contrast$plan), ci$level)
}

# The interval that `of_share(share, width)` gives for the estimate's place in its range.
over_range <- function(target, of_share) {
  range <- target$term$range
  share <- pmin(pmax((target$estimate - range[[1]]) / diff(range), 0), 1)
  share[which(share > 1 - 1e-12)] <- 1
  map_limits(of_share(share, diff(range)), \(limit) range[[1]] + diff(range) * limit)
}

# NA at 0, at 1 and where the variance is zero.
logit_limits <- function(share, reach) {
  centre <- stats::qlogis(share)
  reach <- replace(reach / (share * (1 - share)), is.infinite(centre), NA)
  list(low = stats::plogis(centre - reach), high = stats::plogis(centre + reach))
}

# On the logit scale; Wilson's on `size` cases where that fails.
share_interval <- function(target, reach, size, level) {
  over_range(target, function(share, width) {
    interval <- new_interval(logit_limits(share, reach / width), "influence")
    failed <- which(is.na(interval$method))
    wilson <- new_interval(wilson_limits(share[failed], size[failed], level), "wilson")
    replace_interval(interval, failed, wilson)
  })
}

has_lone_case <- function(sizes) sizes$positive$cases == 1 | sizes$negative$cases == 1

# The hull of the logit interval and of `score_limits(share)`, which stands alone at zero variance.
area_interval <- function(target, reach, sizes, score_limits, methods) {
  interval <- over_range(target, function(share, width) {
    logit <- logit_limits(share, reach / width)
    new_interval(hull(logit, score_limits(share)), methods[1 + is.na(logit$low)])
  })
  lone <- which(has_lone_case(sizes))
  replace_interval(interval, lone, no_interval(1, new_note("interval.one_case")))
}

# Newcombe's score interval is Wilson's with a size that depends gently on the limit itself.
newcombe_limits <- function(auc, positives, negatives, level) {
  extra <- (positives + negatives) / 2 - 1
  limit <- rep(auc, 2)
  side <- rep(c(-1, 1), each = length(auc))
  for (step in 1:16) {
    inflation <- 1 + extra * ((1 - limit) / (2 - limit) + limit / (1 + limit))
    pull <- normal_quantile(level)^2 * inflation / (positives * negatives)
    limit <- (auc + pull / 2 + side * sqrt(pull * (auc * (1 - auc) + pull / 4))) / (1 + pull)
  }
  list(low = limit[side < 0], high = limit[side > 0])
}

auc_interval <- function(target, contrast, ci) {
  sizes <- class_sizes(contrast$cells)
  newcombe <- function(auc) {
    newcombe_limits(auc, effective_size(sizes$positive), effective_size(sizes$negative), ci$level)
  }
  methods <- c("delong-newcombe", "newcombe")
  area_interval(target, own_reach(target, contrast, ci), sizes, newcombe, methods)
}

# The area over its range is a mean recall, or a mean specificity for a range of tpr.
partial_auc_interval <- function(target, contrast, ci) {
  sizes <- class_sizes(contrast$cells)
  size <- effective_size(if (target$term$parameters[[3]] == 1) sizes$negative else sizes$positive)
  reach <- own_reach(target, contrast, ci) * sqrt(few_cases_factor(target$term, sizes))
  wilson <- \(share) wilson_limits(share, size, ci$level)
  area_interval(target, reach, sizes, wilson, c("influence-wilson", "wilson"))
}

pr_area_interval <- function(target, contrast, ci) {
  plan <- contrast$plan
  sizes <- class_sizes(contrast$cells)
  variance <- term_variance(target$term, plan)$variance * few_cases_factor(target$term, sizes)
  reach <- t_reach(list(variance = variance, freedom = Inf), ci$level)
  interval <- share_interval(target, reach, effective_size(sizes$positive), ci$level)
  if (plan$restated) {
    interval$conf.low <- interval$conf.low * area_below_alarm(target$term, plan) / target$estimate
  }
  interval
}

# At a low prevalence each negative stands for many, and a PR area hangs on there being none at the
# very top. This is the area, at each point, if one unseen negative were there.
area_below_alarm <- function(term, plan) {
  estimate_terms(plan, list(list(name = paste0(term$name, "_below_alarm"))))$values[[1]]
}

mean_interval <- function(target, contrast, ci) {
  size <- effective_size(sum_cells(contrast$cells, names(contrast$cells)))
  share_interval(target, own_reach(target, contrast, ci), size, ci$level)
}

# On the log scale for a metric that cannot be negative.
wald_interval <- function(target, contrast, ci, reach = own_reach(target, contrast, ci)) {
  estimate <- target$estimate
  limits <- if (target$term$range[[1]] < 0) {
    list(low = estimate - reach, high = estimate + reach)
  } else {
    list(low = estimate / exp(reach / estimate), high = estimate * exp(reach / estimate))
  }
  flat <- is.finite(estimate) & is.na(reach)
  new_interval(limits, "influence", note_where(flat, new_note("interval.no_spread")))
}
