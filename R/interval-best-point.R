# Intervals of the metrics that report the best of all thresholds. They are not smooth, so their
# sources of error are added by MOVER: each contributes its own distance to a limit, in squares.

mover_limits <- function(estimate, ...) {
  reach <- function(side) sqrt(Reduce(`+`, lapply(list(...), \(part) (part[[side]] - estimate)^2)))
  list(low = estimate - reach("low"), high = estimate + reach("high"))
}

best_point <- function(name, plan, levels) {
  levels <- rep_len(as.double(levels), unit_count(plan))
  in_core(core_best_point(plan, name, levels, thread_count()))
}

best_point_interval <- function(term, estimate, plan, sizes, level) {
  limits <- switch(term$name,
    ks = ks_limits(estimate, plan, level),
    recall_at = rate_at_limits("recall", term$parameters, plan, sizes$negative, level),
    specificity_at = rate_at_limits("specificity", term$parameters, plan, sizes$positive, level),
    precision_at = precision_at_limits(estimate, term$parameters, plan, sizes, level)
  )
  new_interval(limits$low, limits$high, "mover")
}

# The rate is uncertain at its threshold, and so is the threshold that reaches `target` in the other
# class.
rate_at_limits <- function(rate, target, plan, other_class, level) {
  name <- paste0(rate, "_at")
  found <- best_point(name, plan, target)
  size <- effective_size(other_class)
  targets <- wilson_limits(rep(target, unit_count(plan)), size, level)
  # In a small class the true threshold may lie beyond every case, with chance target^size. The rate
  # there is taken to be anywhere down to zero.
  within_sample <- pmin(1, tail_levels(level)[[1]] / target^size)
  moved <- list(
    low = best_point(name, plan, targets$high)$value * within_sample,
    high = best_point(name, plan, targets$low)$value
  )
  limits <- mover_limits(found$value, rate_limits(rate, found$cells, ci_analytic(level)), moved)
  list(low = pmax(limits$low, 0), high = pmin(limits$high, 1), value = found$value)
}

ks_limits <- function(estimate, plan, level) {
  cells <- best_point("ks", plan, 0)$cells
  shares <- lapply(c(recall = "recall", fpr = "fpr"), function(name) {
    rate <- lapply(catalog[[name]]$rate, \(cell) cells[[cell]]$weight)
    value <- rate[[1]] / (rate[[1]] + rate[[2]])
    c(rate_limits(name, cells, ci_analytic(level)), list(value = value))
  })
  gap <- difference_limits(shares$recall, shares$fpr)
  rising <- shares$recall$value >= shares$fpr$value
  list(low = ifelse(rising, gap$low, -gap$high), high = ifelse(rising, gap$high, -gap$low))
}

# The limits of first - second, for independent estimates, each list(value, low, high).
difference_limits <- function(first, second) {
  mover_limits(
    first$value - second$value,
    list(low = first$low - second$value, high = first$high - second$value),
    list(low = first$value - second$high, high = first$value - second$low)
  )
}

# Precision at a recall follows from the false positive rate there and from the prevalence.
precision_at_limits <- function(estimate, target, plan, sizes, level) {
  observed <- sizes$positive$weight / (sizes$positive$weight + sizes$negative$weight)
  prevalence <- if (plan$restated) plan$prevalence else observed
  precision <- function(fpr, prevalence) {
    hits <- max(target, 1e-9) * prevalence
    hits / (hits + fpr * (1 - prevalence))
  }
  specificity <- rate_at_limits("specificity", target, plan, sizes$positive, level)
  fpr <- 1 - specificity$value
  shares <- if (plan$restated) {
    list(low = prevalence, high = prevalence)
  } else {
    proportion_limits(sizes$positive, sizes$negative, ci_analytic(level))
  }
  limits <- mover_limits(
    precision(fpr, prevalence),
    lapply(specificity[c("low", "high")], \(limit) precision(1 - limit, prevalence)),
    lapply(shares, \(share) precision(fpr, share))
  )
  # With no negatives there is no false positive rate, only a perfect proportion.
  lone <- which(sizes$negative$cases == 0)
  limits$low[lone] <- wilson_limits(estimate, effective_size(sizes$positive), level)$low[lone]
  limits$high[lone] <- 1
  limits
}
