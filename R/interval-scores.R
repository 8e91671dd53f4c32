# Intervals of the smooth metrics of scores, from the influence of each case.

# Where a metric hangs on a handful of cases, or on the few clusters that hold them, their
# influences understate its variance. These factors bring the simulated error rates back to their
# nominal level, and vanish in a large sample.
few_cases_factor <- function(term, contrast) {
  own <- c(calibration_slope = "slope", discrimination_slope = "gap")
  family <- if (any(term$name %in% names(own))) own[[term$name]] else term$interval %||% "none"
  is_fragile <- family %in% c("pr_area", "partial_auc", "best_point", own)
  if (contrast$shape == "classes" || !is_fragile) {
    return(1)
  }
  sizes <- class_sizes(contrast$cells)
  of_cases <- switch(family,
    gap = 2 / pmin(effective_size(sizes$positive), effective_size(sizes$negative)),
    pr_area = 2 / effective_size(sizes$positive),
    partial_auc = {
      across <- if (term$parameters[[3]] == 1) sizes$positive else sizes$negative
      1 / (effective_size(across) * diff(term$parameters[1:2]))
    },
    slope = if (contrast$plan$restated) 1.5 * sqrt(reweighted_per_case(contrast$plan, sizes))
  )
  of_clusters <- if (has_clusters(contrast$plan$design) && family != "gap") {
    # The errors of an area are skewed, which fades more slowly than their noise.
    evenly <- contrast$spread$evenly
    pmax(3 / evenly, if (family %in% c("pr_area", "partial_auc")) 0.9 / sqrt(evenly) else 0)
  }
  1 + (of_cases %||% 0) + (of_clusters %||% 0)
}

# At another prevalence, how much more a case of the class that grows weighs than one of the other,
# for each such case.
reweighted_per_case <- function(plan, sizes) {
  odds <- sizes$positive$weight / sizes$negative$weight
  shift <- stats::qlogis(per_point(plan, plan$prevalence)) - log(odds)
  cases <- lapply(sizes, effective_size)
  expm1(abs(shift)) / ifelse(shift > 0, cases$positive, cases$negative)
}

own_reach <- function(target, contrast, ci, spread = find_spread(target, contrast)) {
  t_reach(spread, ci$level) * sqrt(few_cases_factor(target$term, contrast))
}

# The interval that `of_share(share, width)` gives for the estimate's place in its range.
over_range <- function(target, of_share) {
  least <- target$term$range[[1]]
  width <- target$term$range[[2]] - least
  share <- pmax.int((target$estimate - least) / width, 0)
  share[share > 1 - 1e-12] <- 1
  map_limits(of_share(share, width), \(limit) least + width * limit)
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

without_lone_cases <- function(interval, sizes) {
  lone <- which(has_lone_case(sizes))
  replace_interval(interval, lone, no_interval(1, new_note("interval.one_case")))
}

# The hull of the logit interval and of `score_limits(share)`, which stands alone at zero variance.
area_interval <- function(target, reach, sizes, score_limits, methods) {
  interval <- over_range(target, function(share, width) {
    logit <- logit_limits(share, reach / width)
    new_interval(hull(logit, score_limits(share)), methods[1 + is.na(logit$low)])
  })
  without_lone_cases(interval, sizes)
}

auc_interval <- function(target, contrast, ci) {
  sizes <- class_sizes(contrast$cells)
  newcombe <- function(auc) {
    core_newcombe_limits(
      auc, effective_size(sizes$positive), effective_size(sizes$negative), normal_quantile(ci$level)
    )
  }
  methods <- c("delong-newcombe", "newcombe")
  area_interval(target, own_reach(target, contrast, ci), sizes, newcombe, methods)
}

# The area over its range is a mean recall, or a mean specificity for a range of tpr.
partial_auc_interval <- function(target, contrast, ci) {
  sizes <- class_sizes(contrast$cells)
  size <- effective_size(if (target$term$parameters[[3]] == 1) sizes$negative else sizes$positive)
  wilson <- \(share) wilson_limits(share, size, ci$level)
  area_interval(
    target, own_reach(target, contrast, ci), sizes, wilson, c("influence-wilson", "wilson")
  )
}

pr_area_interval <- function(target, contrast, ci) {
  plan <- contrast$plan
  sizes <- class_sizes(contrast$cells)
  spread <- find_spread(target, contrast)
  if (!has_clusters(plan$design)) spread$freedom <- Inf
  reach <- own_reach(target, contrast, ci, spread)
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
  interval <- share_interval(target, own_reach(target, contrast, ci), size, ci$level)
  # A gap between the classes' means needs the spread of each.
  is_gap <- target$term$prevalence_free
  if (is_gap) without_lone_cases(interval, class_sizes(contrast$cells)) else interval
}

# On the log scale of the distance from the end of its range, if that has one.
wald_interval <- function(target, contrast, ci) {
  reach <- own_reach(target, contrast, ci)
  estimate <- target$estimate
  end <- Find(is.finite, target$term$range)
  limits <- lapply(c(low = -1, high = 1), function(side) {
    if (is.null(end)) {
      return(estimate + side * reach)
    }
    end + (estimate - end) * exp(side * reach / (estimate - end))
  })
  flat <- is.finite(estimate) & is.na(reach)
  new_interval(limits, "influence", note_where(flat, new_note("interval.no_spread")))
}

# With no positives, the limits of the prevalence over the mean score.
oe_ratio_interval <- function(target, contrast, ci) {
  interval <- wald_interval(target, contrast, ci)
  none <- which(target$estimate == 0)
  if (length(none) == 0) {
    return(interval)
  }
  expected <- estimate_terms(with_any_threshold(contrast$plan), catalog["mean_score"])$values[[1]]
  limits <- rate_limits("prevalence", slice_cells(contrast$cells, none), ci)
  replace_interval(interval, none, new_interval(lapply(limits, `/`, expected[none]), ci$proportion))
}
