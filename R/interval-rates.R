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

# The limits of hits / (hits + misses), where each is a set of sums.
proportion_limits <- function(hits, misses, ci) {
  if (ci$proportion == "exact") {
    tails <- tail_levels(ci$level)
    return(list(
      low = stats::qbeta(tails[[1]], hits$weight, misses$weight + 1),
      high = stats::qbeta(tails[[2]], hits$weight + 1, misses$weight)
    ))
  }
  total <- hits$weight + misses$weight
  share <- hits$weight / total
  # Without weights, both sizes are the number of cases.
  kish <- total^2 / (hits$square + misses$square)
  variance <- (hits$square * (1 - share)^2 + misses$square * share^2) / total^2
  wilson_limits(share, pmin.int(kish, share * (1 - share) / variance, na.rm = TRUE), ci$level)
}

rate_limits <- function(name, cells, ci) {
  rate <- catalog[[name]]$rate
  proportion_limits(sum_cells(cells, rate[[1]]), sum_cells(cells, rate[[2]]), ci)
}

rate_interval <- function(term, cells, ci) {
  limits <- rate_limits(term$name, cells, ci)
  new_interval(limits$low, limits$high, ci$proportion)
}

# F1 is a rising function of the Jaccard index, which is a proportion.
f1_interval <- function(term, cells, ci) {
  limits <- lapply(rate_limits("jaccard", cells, ci), \(jaccard) 2 * jaccard / (1 + jaccard))
  new_interval(limits$low, limits$high, ci$proportion)
}

# The textbook interval of a ratio. It is NA where a cell is empty.
log_interval <- function(term, cells, ci) {
  count <- lapply(cells, `[[`, "weight")
  ratio_of <- function(top, top_rest, bottom, bottom_rest) {
    list(
      ratio = top / (top + top_rest) / (bottom / (bottom + bottom_rest)),
      variance = 1 / top - 1 / (top + top_rest) + 1 / bottom - 1 / (bottom + bottom_rest)
    )
  }
  found <- switch(term$name,
    lr_positive = ratio_of(count$tp, count$fn, count$fp, count$tn),
    lr_negative = ratio_of(count$fn, count$tp, count$tn, count$fp),
    odds_ratio = list(
      ratio = count$tp * count$tn / (count$fp * count$fn),
      variance = Reduce(`+`, lapply(count, \(cell) 1 / cell))
    )
  )
  factor <- exp(normal_quantile(ci$level) * sqrt(found$variance))
  factor[do.call(pmin, unname(count)) == 0] <- NA
  new_interval(found$ratio / factor, found$ratio * factor, "log")
}
