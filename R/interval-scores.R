# Intervals of the smooth metrics of scores, from the influence of each case. Each function takes a
# term, its estimate and the class sizes in each unit of a plan.

# list(variance, freedom). The class sizes are random unless the prevalence is set.
total_variance <- function(parts, plan) {
  variance <- parts$within + if (plan$restated) 0 else parts$between
  # Rounding leaves a trace where the true variance is zero.
  list(variance = ifelse(variance < 1e-26, 0, variance), freedom = parts$freedom)
}

term_variance <- function(term, plan) {
  total_variance(in_core(core_variance(plan, term, thread_count())), plan)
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

t_reach <- function(spread, level) {
  freedom <- ifelse(is.finite(spread$freedom), pmax(spread$freedom, 1), Inf)
  reach <- stats::qt((1 + level) / 2, freedom) * sqrt(spread$variance)
  replace(reach, which(reach == 0), NA)
}

# NA at 0, at 1 and where the variance is zero.
logit_limits <- function(share, reach) {
  centre <- stats::qlogis(share)
  reach <- replace(reach / (share * (1 - share)), is.infinite(centre), NA)
  list(low = stats::plogis(centre - reach), high = stats::plogis(centre + reach))
}

hull <- function(first, second) {
  list(
    low = pmin(first$low, second$low, na.rm = TRUE),
    high = pmax(first$high, second$high, na.rm = TRUE)
  )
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

has_lone_case <- function(sizes) sizes$positive$cases == 1 | sizes$negative$cases == 1

without_lone_cases <- function(interval, sizes) {
  lone <- which(has_lone_case(sizes))
  if (length(lone) == 0) {
    return(interval)
  }
  replace_interval(interval, lone, no_interval(lone, new_note("interval.one_case")))
}

auc_interval <- function(term, estimate, plan, sizes, level) {
  delong <- logit_limits(estimate, t_reach(term_variance(term, plan), level))
  newcombe <- newcombe_limits(
    estimate, effective_size(sizes$positive), effective_size(sizes$negative), level
  )
  limits <- hull(delong, newcombe)
  method <- ifelse(is.na(delong$low), "newcombe", "delong-newcombe")
  without_lone_cases(new_interval(limits$low, limits$high, method), sizes)
}

gini_interval <- function(term, estimate, plan, sizes, level) {
  interval <- auc_interval(catalog$auc, (estimate + 1) / 2, plan, sizes, level)
  interval$conf.low <- 2 * interval$conf.low - 1
  interval$conf.high <- 2 * interval$conf.high - 1
  interval
}

# The area over its range is a mean recall, or a mean specificity for a range of tpr.
partial_auc_interval <- function(term, estimate, plan, sizes, level) {
  width <- diff(term$range)
  share <- pmin(pmax((estimate - term$range[[1]]) / width, 0), 1)
  share[which(share > 1 - 1e-12)] <- 1
  size <- effective_size(if (term$parameters[[3]] == 1) sizes$negative else sizes$positive)
  reach <- t_reach(term_variance(term, plan), level) * sqrt(few_cases_factor(term, sizes))
  influence <- logit_limits(share, reach / width)
  limits <- hull(influence, wilson_limits(share, size, level))
  limits <- lapply(limits, \(limit) term$range[[1]] + width * limit)
  method <- ifelse(is.na(influence$low), "wilson", "influence-wilson")
  without_lone_cases(new_interval(limits$low, limits$high, method), sizes)
}

# On the logit scale; Wilson's on `size` cases where that fails.
share_interval <- function(estimate, reach, size, level) {
  limits <- logit_limits(estimate, reach)
  interval <- new_interval(limits$low, limits$high, "influence")
  failed <- which(is.na(interval$method))
  wilson <- wilson_limits(estimate[failed], size[failed], level)
  replace_interval(interval, failed, new_interval(wilson$low, wilson$high, "wilson"))
}

pr_area_interval <- function(term, estimate, plan, sizes, level) {
  variance <- term_variance(term, plan)$variance * few_cases_factor(term, sizes)
  reach <- normal_quantile(level) * sqrt(replace(variance, which(variance == 0), NA))
  interval <- share_interval(estimate, reach, effective_size(sizes$positive), level)
  if (!plan$restated) {
    return(interval)
  }
  wary <- wary_area(term, plan)[seq(1, point_count(plan), plan$decisions)]
  interval$conf.low <- interval$conf.low * wary / estimate
  interval
}

# At a low prevalence each negative stands for many, and a PR area hangs on there being none at the
# very top. This is the area, at each point, if one unseen negative were there.
wary_area <- function(term, plan) {
  term$parameters <- 1
  estimate_terms(plan, list(term))$values[[1]]
}

mean_interval <- function(term, estimate, plan, sizes, level) {
  size <- effective_size(Map(`+`, sizes$positive, sizes$negative))
  share_interval(estimate, t_reach(term_variance(term, plan), level), size, level)
}

# On the log scale for a metric that cannot be negative.
unbounded_interval <- function(estimate, reach, range) {
  note <- note_where(is.finite(estimate) & is.na(reach), new_note("interval.no_spread"))
  if (range[[1]] < 0) {
    return(new_interval(estimate - reach, estimate + reach, "influence", note))
  }
  factor <- exp(reach / estimate)
  new_interval(estimate / factor, estimate * factor, "influence", note)
}

wald_interval <- function(term, estimate, plan, sizes, level) {
  unbounded_interval(estimate, t_reach(term_variance(term, plan), level), term$range)
}
