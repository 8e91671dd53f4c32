# Reduces a table of curves to what is drawn. A trace is list(keys, points): a row per curve, with
# its outline (see src/core/metrics/thinning.h), and the thinned rows, whose `.curve` is a row of `keys`.

thinning_share <- 0.001

# `axes` names the x column, the y column, and any others that are drawn.
trace_curves <- function(x, axes, course = "free") {
  check_drawable(x, axes)
  inner <- inner_keys(x, c("prevalence", "class"))
  keys <- plain_columns(x, c(group_columns(x), "classifier", setdiff(inner, axes)))
  values <- vctrs::new_data_frame(lapply(.subset(x, axes), as.double))
  outline_of <- function(sizes) in_core(core_outline(values[[1]], values[[2]], sizes, course))

  runs <- key_runs(keys)
  outline <- if (!vctrs::vec_duplicate_any(runs$key)) outline_of(runs$times)
  if (is.null(outline) || !all(outline$in_order == 1)) {
    curve <- vctrs::vec_group_id(keys)
    falling <- c(FALSE, axes[[1]] == "threshold", course == "precision")
    rows <- order(curve, values[[1]], values[[2]], decreasing = falling, method = "radix")
    values <- vctrs::vec_slice(values, rows)
    runs <- list(key = vctrs::vec_unique(keys), times = tabulate(curve))
    check_separate_curves(curve[rows], values[if (course == "free") 1 else 1:2])
    outline <- outline_of(runs$times)
  }

  kept <- in_core(core_thin(values, runs$times, thinning_share, thread_count()))
  points <- vctrs::vec_slice(values, kept)
  points$.curve <- findInterval(kept - 1, cumsum(runs$times)) + 1L
  outline$size <- runs$times
  list(
    keys = runs$key, points = points, outline = outline,
    first = vctrs::vec_slice(points, !duplicated(points$.curve)),
    last = vctrs::vec_slice(points, !duplicated(points$.curve, fromLast = TRUE))
  )
}

# Like `vctrs::vec_unrep()`, which on a long curve costs more than all of the thinning.
key_runs <- function(keys) {
  starts <- lapply(keys, function(key) {
    is_flat <- typeof(key) %in% c("character", "double", "integer") && is.null(dim(key))
    in_core(core_run_starts(if (is_flat) key else vctrs::vec_group_id(key)))
  })
  starts <- sort(unique(unlist(starts, use.names = FALSE)))
  list(key = vctrs::vec_slice(keys, starts), times = as.integer(diff(c(starts, nrow(keys) + 1))))
}

# No curve comes back to a point, so a repeat shows two curves under the same keys. They would be
# drawn as one zigzag. A PR curve may wait at the origin.
check_separate_curves <- function(curve, values) {
  away <- which(values[[1]] != 0 & vctrs::vec_detect_complete(values))
  points <- vctrs::data_frame(curve = curve, place = values)
  if (vctrs::vec_duplicate_any(vctrs::vec_slice(points, away))) {
    abort_data(c(
      "Several curves have the same groups and {.field classifier}.",
      i = "Give each its own {.field classifier}, or put a column that tells them apart before it,
           as {.code bind_rows(old = a, new = b, .id = \"set\")} does."
    ))
  }
}

# The points with their curves' keys. `keys` may have gained columns since the trace was made.
keyed_points <- function(points, keys) {
  new_result(c(slice_columns(keys, points$.curve), points))
}

# Whether each curve's first row can be its best score's. One that flags more than any later step
# may be what a filter left.
starts_at_top <- function(trace) {
  outline <- trace$outline
  fits <- outline$first_step <= outline$widest_later_step * (1 + 1e-6) | outline$size == 1
  fits & !is.na(fits)
}

# Starts the chosen curves at x = 0, at the height of their first row or at `y`.
lead_in <- function(trace, chosen, y = NULL) {
  start <- vctrs::vec_slice(trace$first, which(chosen & trace$first[[1]] > 0))
  start[[1]] <- numeric(nrow(start))
  if (!is.null(y)) start[[2]] <- rep(y, nrow(start))
  points <- vctrs::vec_rbind(start, trace$points)
  vctrs::vec_slice(points, order(points$.curve))
}

# Adds the corners of a staircase. Each row's values hold back to the x of the row before it, or
# with `forward`, up to the x of the row after it.
stair_points <- function(points, x, forward = FALSE) {
  rows <- rep(seq_len(nrow(points)), each = 2)
  neighbour <- pmin(pmax(rows + if (forward) c(0L, 1L) else c(-1L, 0L), 1L), nrow(points))
  neighbour <- ifelse(points$.curve[neighbour] == points$.curve[rows], neighbour, rows)
  stairs <- vctrs::vec_slice(points, rows)
  stairs[[x]] <- points[[x]][neighbour]
  stairs
}

is_near <- function(x, y) abs(x - y) < 1e-9

# These two give a trace with `area`, which is NA unless the curve is known or seen to be whole.
trace_roc <- function(x, whole = FALSE) {
  trace <- trace_curves(x, c("fpr", "tpr", interval_columns(x)), "climbing")
  whole <- whole | (trace$first$fpr == 0 & trace$first$tpr == 0 &
    is_near(trace$last$fpr, 1) & is_near(trace$last$tpr, 1))
  trace$area <- ifelse(whole, trace$outline$area, NA)
  trace
}

trace_pr <- function(x, whole = FALSE) {
  check_drawable(x, "prevalence")
  trace <- trace_curves(x, c("recall", "precision", interval_columns(x)), "precision")
  # Rows lost from before a precision of 0 or 1 had that precision too, and leave the area as it is.
  has_head <- starts_at_top(trace) | trace$first$precision %in% 0:1 | is.na(trace$first$recall)
  # Few scores often tie at the top; in a long curve it is the sign of a filter, which cuts all.
  if (any(!has_head & trace$outline$size > 20)) has_head[] <- FALSE
  has_tail <- is_near(trace$last$recall, 1) & is_near(trace$last$precision, trace$keys$prevalence)
  trace$area <- ifelse(whole | (has_head & has_tail), trace$outline$area, NA)
  trace$points <- lead_in(trace, whole | has_head)
  trace
}
