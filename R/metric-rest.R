# The AUC of each group's rest, and DeLong's variance of it, without the rest's own table. An
# abridged table carries these as `areas`: list(auc, variance, kept), which are NA for a group that
# is no rest. The variance is that of independent cases. `kept` is the rest's share of its family's
# pairs that are ranked rightly, or of those ranked wrongly if that is less.

# The metrics that are a line in the AUC, through (1, 1).
area_slopes <- c(auc = 1, gini = 2)

rest_areas <- function(table, family, direction) {
  in_family <- group_of_rows(table$starts, family)
  score <- if (direction == "lower") table$score else -table$score
  place <- vctrs::vec_rank(vctrs::data_frame(family = in_family, score = score), ties = "dense")
  rows <- list(
    place = place, family = family, starts = table$starts,
    pooled_starts = c(0L, cumsum(tabulate(in_family[example_rows(place)], max(family))))
  )
  sorted <- order(place)
  last <- cumsum(tabulate(place))
  # A power of two brings the families to one scale, so that their running sums lose no digits.
  scale_of <- \(sums) 2^floor(log2(sum_runs(sums[sorted], c(0, last)[rows$pooled_starts + 1])))
  pool <- \(own) list(own = own, pooled = diff(c(0, cumsum(own[sorted])[last])))
  classes <- lapply(table[c("positive", "negative")], function(sums) {
    weight <- as.double(sums$weight %||% sums$cases)
    scale <- scale_of(weight)
    scale <- replace(scale, scale == 0, 1)[in_family]
    list(weight = pool(weight / scale), square = pool((sums$square %||% weight) / scale^2))
  })
  sides <- Map(function(own, other) {
    found <- lapply(own, rest_placements, other$weight, rows)
    mean <- found$weight$sum / found$weight$cases
    squares <- found$square$squares - mean * (2 * found$square$sum - mean * found$square$cases)
    gaps <- squares / (1 - found$square$cases / found$weight$cases^2)
    c(found$weight[c("sum", "kept")], list(gaps = gaps, rounding = found$square$rounding))
  }, classes, rev(classes))
  both <- Map(`+`, sides$positive, sides$negative)
  list(
    auc = nan_as_na(sides$negative$sum / both$sum),
    variance = both$gaps * (both$gaps > both$rounding) / both$sum^2,
    kept = pmin(sides$positive$kept, sides$negative$kept)
  )
}

# For each rest: the `cases` of a class, and the `sum` and `squares` of how many of the `other` lie
# above each. That number is the whole family's less the group's, which steps up only at the group's
# own rows. So each of those takes its step from all the cases below it.
rest_placements <- function(class, other, rows) {
  at <- rows$place
  by_group <- \(values) sum_runs(values, rows$starts)
  by_family <- \(values) sum_runs(values, rows$pooled_starts)[rows$family]
  above <- sums_above(other$pooled, rows$pooled_starts) + other$pooled / 2
  below <- \(values) sums_below(values, rows$pooled_starts)[at] + values[at] / 2
  cases_below <- below(class$pooled)
  step <- other$own
  own_above <- sums_above(step, rows$starts) + step / 2
  left <- above[at] - own_above
  squared_steps <- 2 * step * own_above * cases_below - class$pooled[at] * step^2 / 4
  sum <- by_family(class$pooled * above)
  squares <- by_family(class$pooled * above^2)
  lost <- by_group(step * cases_below + class$own * left)
  list(
    cases = by_family(class$pooled) - by_group(class$own), sum = sum - lost,
    kept = 1 - ifelse(sum > 0, lost / sum, 0), rounding = 1e-14 * squares,
    squares = squares +
      by_group(squared_steps - 2 * step * below(class$pooled * above) - class$own * left^2)
  )
}

# These three are of the runs of rows that `starts` marks off.
sum_runs <- function(values, starts) {
  runs <- seq_len(length(starts) - 1)
  vapply(split(values, vctrs::new_factor(group_of_rows(starts, runs), paste(runs))), sum, 0) |>
    unname()
}

sums_above <- function(values, starts) {
  running <- c(0, cumsum(values))
  running[seq_along(values)] - group_of_rows(starts, running[utils::head(starts, -1) + 1])
}

sums_below <- function(values, starts) {
  running <- c(0, cumsum(values))
  group_of_rows(starts, running[starts[-1] + 1]) - running[-1]
}

has_rest_areas <- function(plan) !is.null(plan$tables[[1]][["areas"]])

rest_area_values <- function(plan, name) by_unit_table(plan, \(table) table$areas[[name]], 0)

with_rest_area <- function(values, term, plan) {
  if (!term$name %in% names(area_slopes)) {
    return(values)
  }
  per_point(plan, 1 - area_slopes[[term$name]] * (1 - rest_area_values(plan, "auc"))) %|% values
}
