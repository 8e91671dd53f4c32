# Intervals of the likelihood ratios and the odds ratio, which compare a share of the positives with
# the same share of the negatives.

# The textbook log method for counts, and the score method where a cell is empty. Weighted cells
# that are all filled are left to the posterior.
ratio_interval <- function(target, contrast, ci) {
  cells <- contrast$cells
  if (target$term$name == "lr_negative") cells[] <- cells[c("fn", "tn", "tp", "fp")]
  typical <- lapply(class_sizes(cells), \(sums) sums$square / sums$weight)
  count <- Map(\(sums, weight) sums$weight / weight, cells, typical[c(1, 2, 1, 2)])
  is_odds <- target$term$name == "odds_ratio"
  variance <- 1 / count$tp + 1 / count$fp + if (is_odds) {
    1 / count$fn + 1 / count$tn
  } else {
    -1 / (count$tp + count$fn) - 1 / (count$fp + count$tn)
  }
  factor <- exp(normal_quantile(ci$level) * sqrt(variance))
  if (contrast$plan$weighted || has_design(contrast)) factor[] <- NA
  estimate <- target$estimate
  interval <- new_interval(list(low = estimate / factor, high = estimate * factor), "log")

  empty <- which(do.call(pmin, unname(count)) == 0 & !is.na(estimate))
  if (length(empty) == 0) {
    return(interval)
  }
  statistic <- if (is_odds) odds_ratio_score else risk_ratio_score
  limits <- score_limits(statistic, slice_interval(count, empty), ci$level)
  replace_interval(interval, empty, new_interval(limits, "score"))
}

# The ratios at which a statistic, which falls as the ratio rises, reaches the normal quantiles. One
# that it never reaches ends at the estimate, 0 or Inf.
score_limits <- function(statistic, count, level) {
  lapply(c(low = 1, high = -1) * normal_quantile(level), function(goal) {
    place <- numeric(length(count$tp))
    for (step in 32 / 2^(0:45)) {
      place <- place + ifelse((statistic(exp(place), count) %|% 0) > goal, step, -step)
    }
    exp(place)
  })
}

# Koopman's statistic. `share` is the negatives' that fits best with this ratio.
risk_ratio_score <- function(ratio, count) {
  positives <- count$tp + count$fn
  negatives <- count$fp + count$tn
  flagged <- count$tp + count$fp
  linear <- ratio * (positives + count$fp) + count$tp + negatives
  root <- sqrt(pmax(linear^2 - 4 * ratio * (positives + negatives) * flagged, 0))
  share <- 2 * flagged / (linear + root)
  variance <- ratio * share * (1 - ratio * share) / positives +
    ratio^2 * share * (1 - share) / negatives
  (count$tp / positives - ratio * count$fp / negatives) / sqrt(pmax(variance, 0))
}

# Miettinen and Nurminen's statistic. `shift` moves the cells to this ratio, at fixed margins.
odds_ratio_score <- function(ratio, count) {
  excess <- count$tp * count$tn - ratio * count$fp * count$fn
  linear <- count$tp + count$tn + ratio * (count$fp + count$fn)
  shift <- 2 * excess / (linear + sqrt(pmax(linear^2 - 4 * (1 - ratio) * excess, 0)))
  fitted <- Map(\(cell, sign) pmax(cell + sign * shift, 0), count, c(-1, 1, 1, -1))
  shift * sqrt(Reduce(`+`, lapply(fitted, \(cell) 1 / cell)) * (1 - 1 / Reduce(`+`, count)))
}
