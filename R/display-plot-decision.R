# What a curve's plot takes from outside the curve: the decision, and the areas' intervals.

operating_rates <- function(x, metrics = c("fpr", "recall", "precision")) {
  assess(x, !!!rlang::parse_exprs(metrics), ci = NULL, average = if (outcome_of(x)$by_class) "none")
}

ring_layer <- function(points) {
  ggplot2::geom_point(
    ggplot2::aes(.data$x, .data$y, colour = .data$.series), defined_rows(points, c("x", "y")),
    shape = 21, fill = "white", size = 2.4, stroke = 1.1, inherit.aes = FALSE, show.legend = FALSE
  )
}

# For each row of a table, the curve that it is of, or NA. `keys` has a row for each curve.
match_curves <- function(rows, keys, arg) {
  names <- setdiff(names(keys), c(".series", ".panel", "prevalence"[is.null(rows[["prevalence"]])]))
  extra <- setdiff(group_columns(rows), names)
  as_text <- \(table) new_result(lapply(pick_columns(table, names), key_text))
  curve <- if (all(names %in% names(rows)) && all(lengths(lapply(rows[extra], unique)) == 1)) {
    vctrs::vec_match(as_text(rows), as_text(keys))
  }
  if (all(is.na(curve))) {
    abort_call(c(
      "{.arg {arg}} does not have the curves' groups and classifiers.",
      i = "Make both from the same tally."
    ))
  }
  curve
}

# list(layer, caption) for the tally `x`, whose `axes` are two metrics.
decision_marks <- function(x, keys, axes) {
  x <- if (inherits(x, "hitmiss_tally")) check_tally(x)
  if (is.null(x) || !has_decision(x)) {
    abort_call("{.arg decision} must be a tally with one, such as {.code at_threshold(x, 0.5)}.")
  }
  rates <- split_metrics(operating_rates(x, axes))
  curve <- match_curves(rates[[1]], keys, "decision")
  points <- vctrs::vec_slice(keys[c(".panel", ".series")], curve)
  points[c("x", "y")] <- lapply(rates, `[[`, "estimate")
  list(
    layer = ring_layer(vctrs::vec_slice(points, !is.na(curve))),
    caption = if (takes_decision(x)) {
      say("plot.decision", describe_decision(x))
    } else {
      say("plot.operating_point")
    }
  )
}

# A table per metric, each with a row per point.
split_metrics <- function(metrics) {
  parts <- vctrs::vec_split(metrics, as.character(metrics$metric))
  rlang::set_names(parts$val, parts$key)
}

# list(text, area, caption): each curve's area and its interval, from a table of `assess()`.
assessed_areas <- function(table, keys, view) {
  metric <- c(roc = "auc", pr = "average_precision")[[view]]
  check_columns(table, c("metric", "estimate", "conf.low", "conf.high"), "`areas`")
  is_wanted <- row_metrics(table) %in% metric & !holds_differences(table)
  rows <- pick_columns(table)[is_wanted & !holds_ratios(table), ]
  if (nrow(rows) == 0) {
    abort_call("{.arg areas} has no {.code {metric}}: give {.code assess(x, {metric})}.")
  }
  rows <- vctrs::vec_slice(rows, match(seq_len(nrow(keys)), match_curves(rows, keys, "areas")))
  limits <- list(rows$conf.low, rows$conf.high)
  digits <- needed_digits(c(list(rows$estimate), limits), 2, limits)
  # On R 4.2, pdf() cannot draw an en dash.
  interval <- chartr("\u2013", "-", format_interval(rows$conf.low, rows$conf.high, digits))
  text <- say(paste0("plot.area.", view), format_fixed(rows$estimate, digits))
  text <- ifelse(is.na(interval), text, say("table.with_interval", text, interval))
  list(
    text = replace(text, is.na(rows$estimate), NA), area = rows$estimate,
    caption = if (!all(is.na(interval))) say_at_level("table.level", rows)
  )
}

# A sentence about the intervals of `rows`, which gives their level only if it is known.
say_at_level <- function(key, rows) {
  levels <- distinct_levels(rows)
  if (anyNA(levels)) {
    return(say(paste0(key, "_unknown")))
  }
  say(key, paste(levels, collapse = "%/"))
}
