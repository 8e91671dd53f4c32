# Intervals in closed form, from the cells of the confusion matrix.

wilson_limits <- function(share, size, level) {
  pull <- normal_quantile(level)^2 / size
  centre <- share + pull / 2
  reach <- sqrt(pull * (share * (1 - share) + pull / 4))
  low <- (centre - reach) / (1 + pull)
  high <- (centre + reach) / (1 + pull)
  low[share == 0] <- 0
  high[share == 1] <- 1
  list(low = low, high = high)
}

# The `value` and limits of hits / (hits + misses), where each is a set of sums.
proportion_limits <- function(hits, misses, ci) {
  total <- hits$weight + misses$weight
  share <- hits$weight / total
  if (ci$proportion == "exact") {
    tails <- tail_levels(ci$level)
    return(list(
      low = stats::qbeta(tails[[1]], hits$weight, misses$weight + 1),
      high = stats::qbeta(tails[[2]], hits$weight + 1, misses$weight), value = share
    ))
  }
  # Without weights, both sizes are the number of cases.
  kish <- total^2 / (hits$square + misses$square)
  variance <- (hits$square * (1 - share)^2 + misses$square * share^2) / total^2
  size <- pmin.int(kish, share * (1 - share) / variance, na.rm = TRUE)
  c(wilson_limits(share, size, ci$level), list(value = share))
}

rate_limits <- function(name, cells, ci) {
  rate <- rate_cells(name)
  proportion_limits(sum_cells(cells, rate$hits), sum_cells(cells, rate$misses), ci)
}

rate_interval <- function(target, contrast, ci, name = target$term$name) {
  new_interval(rate_limits(name, contrast$cells, ci), ci$proportion)
}

# F1 is a rising function of the Jaccard index, which is a proportion.
f1_interval <- function(target, contrast, ci) {
  map_limits(rate_interval(target, contrast, ci, "jaccard"), \(share) 2 * share / (1 + share))
}

# The textbook interval of a ratio. It is NA where a cell is empty.
ratio_interval <- function(target, contrast, ci) {
  if (contrast$plan$weighted) {
    return(NULL)
  }
  count <- lapply(contrast$cells, `[[`, "weight")
  of_share <- function(part, rest) 1 / part - 1 / (part + rest)
  variance <- switch(target$term$name,
    lr_positive = of_share(count$tp, count$fn) + of_share(count$fp, count$tn),
    lr_negative = of_share(count$fn, count$tp) + of_share(count$tn, count$fp),
    odds_ratio = Reduce(`+`, lapply(count, \(cell) 1 / cell))
  )
  factor <- exp(normal_quantile(ci$level) * sqrt(variance))
  factor[do.call(pmin, unname(count)) == 0] <- NA
  new_interval(list(low = target$estimate / factor, high = target$estimate * factor), "log")
}
