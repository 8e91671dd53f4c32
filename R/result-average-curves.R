# Vertical averages of ROC and PR curves. A unit is one fold's curve.

grid_steps <- 1000

# A rate that is on the grid may miss it by rounding, as after weighting.
grid_slack <- 1e-12

average_curve <- function(result, over, kind) {
  optional <- intersect(c("prevalence", "class"), names(result))
  names <- c(group_columns(result), "classifier", optional)
  unit <- vctrs::vec_group_id(pick_columns(result, names))
  units <- vctrs::vec_slice(pick_columns(result, names), !duplicated(unit))
  folds <- units[over]
  keys <- units[setdiff(names, over)]
  set <- match_across_folds(keys, if (kind == "pr") "prevalence", folds)
  averaged <- as.list(vctrs::vec_slice(keys, !duplicated(set)))
  if (kind == "pr") averaged$prevalence <- set_means(keys$prevalence, set)

  grid <- seq(if (kind == "roc") 0 else 1, grid_steps) / grid_steps
  check_values(
    c(curves = length(set), points = length(grid)), "Average fewer groups or classifiers at a time."
  )
  wanted <- list(unit = rep(seq_along(set), each = length(grid)), x = rep(grid, length(set)))
  read <- if (kind == "roc") read_roc else read_pr
  heights <- read(result, unit, wanted, folds)
  cell <- (set[wanted$unit] - 1L) * length(grid) + seq_along(grid)
  axis <- rlang::set_names(list(rep(grid, max(set))), if (kind == "roc") "fpr" else "recall")
  new_result(
    c(repeat_columns(averaged, length(grid)), axis, fold_means(heights, cell, folds, wanted$unit)),
    class = c(paste0("hitmiss_", kind), "hitmiss_curve")
  )
}

read_roc <- function(result, unit, wanted, folds) {
  points <- sorted_points(unit, result$fpr, result$tpr, result$tpr)
  check_one_curve(points$unit, points$y, folds)
  before <- count_before(points, wanted$unit, wanted$x + grid_slack)
  left <- point_within(points, before, wanted$unit)
  right <- point_within(points, before + 1L, wanted$unit)
  gap <- wanted$x - points$x[left]
  slope <- (points$y[right] - points$y[left]) / (points$x[right] - points$x[left])
  points$y[left] + ifelse(gap <= grid_slack, 0, gap * slope)
}

read_pr <- function(result, unit, wanted, folds) {
  points <- sorted_points(unit, result$recall, result$precision, -result$precision)
  # Recall over precision is the number flagged, per positive.
  check_one_curve(points$unit, points$x / points$y, folds)
  reaching <- count_before(points, wanted$unit, wanted$x - grid_slack) + 1L
  points$y[point_within(points, reaching, wanted$unit)]
}

# The defined points of each unit, from the best score to the worst.
sorted_points <- function(unit, x, y, tie_break) {
  rows <- order(unit, x, tie_break, na.last = NA, method = "radix")
  list(unit = unit[rows], x = x[rows], y = y[rows])
}

# `rising` never falls along one curve, so a fall shows two curves under the same keys.
check_one_curve <- function(unit, rising, folds) {
  falls <- which(diff(unit) == 0 & diff(rising) < -1e-9 * rising[-1])
  if (length(falls) > 0) abort_repeated_fold(folds, unit[[falls[[1]]]])
}

# For each place (unit, x), how many of the sorted points come no later.
count_before <- function(points, unit, x) {
  merged <- order(c(points$unit, unit), c(points$x, x), method = "radix")
  is_point <- merged <= length(points$x)
  counts <- integer(length(x))
  counts[merged[!is_point] - length(points$x)] <- cumsum(is_point)[!is_point]
  counts
}

# `rows`, with NA for any that is not a point of its unit.
point_within <- function(points, rows, unit) {
  rows[rows == 0] <- NA
  replace(rows, which(points$unit[rows] != unit), NA)
}
