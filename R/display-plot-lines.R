# The layers of a plot of curves.

# Draws the first two columns of a trace's points over the layers `behind`. `area` names the view
# whose areas the trace holds, or takes from its `assessed` table. `decision` is list(tally, axes).
plot_curves <- function(trace, behind = NULL, steps = FALSE, area = NULL, band = TRUE,
                        aesthetics = c("colour", "linetype"), caption = NULL, decision = NULL) {
  layout <- arrange_series(trace$keys)
  keys <- layout$keys
  points <- keyed_points(trace$points, keys)
  axes <- names(trace$points)[1:2]
  band <- band && "conf.low" %in% names(points)
  areas <- if (!is.null(trace$assessed)) {
    assessed_areas(trace$assessed, keys, area)
  } else if (!is.null(trace$area)) {
    list(area = trace$area, text = area_text(trace$area, area))
  }
  marks <- if (!is.null(decision$tally)) decision_marks(decision$tally, keys, decision$axes)
  in_legend <- !anyDuplicated(keys$.series)
  text <- (if (in_legend) areas$text) %||% NA
  labels <- labels_with_areas(keys$.series, text, two_lines = !is.null(areas$caption))

  ggplot2::ggplot(points, ggplot2::aes(
    .data[[axes[[1]]]], .data[[axes[[2]]]],
    colour = .data$.series, group = .data$.curve
  )) +
    behind +
    (if (band) band_layer(if (steps) stair_points(points, axes[[1]]) else points)) +
    line_layers(points, axes, steps, dashed = "linetype" %in% aesthetics) +
    (if (!in_legend) area_layer(keys, areas$area, areas$text, area)) +
    marks$layer +
    series_scales(keys$.series, layout$title, labels, c(aesthetics, if (band) "fill")) +
    panel_facets(keys$.panel) +
    plot_caption(
      caption, areas$caption, marks$caption,
      if ("sd" %in% names(points)) say("plot.band_sd"),
      if (band && !all(is.na(points$conf.low))) say_at_level("plot.band_interval", points),
      undrawn_curves(points, axes), caption_notes(trace$notes),
      unnamed_series(keys$.series)
    ) +
    plot_theme()
}

band_layer <- function(points) {
  points <- defined_rows(points, c(intersect(c("fpr", "recall"), names(points)), "conf.low"))
  if (nrow(points) > 0) {
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high, fill = .data$.series), points,
      colour = NA, alpha = 0.18, na.rm = TRUE, show.legend = FALSE
    )
  }
}

defined_rows <- function(points, columns) {
  vctrs::vec_slice(points, vctrs::vec_detect_complete(points[columns]))
}

# A path needs two points.
joinable <- function(points) vctrs::vec_slice(points, vctrs::vec_duplicate_detect(points$.curve))

# A line for each curve, or a dot for one with a single point.
line_layers <- function(points, axes, steps = FALSE, dashed = TRUE) {
  defined <- vctrs::vec_detect_complete(points[axes])
  counts <- tabulate(points$.curve[defined], max(points$.curve))[points$.curve]
  line <- if (steps) \(...) ggplot2::geom_step(..., direction = "vh") else ggplot2::geom_path
  list(
    line(
      if (dashed) ggplot2::aes(linetype = .data$.series),
      if (any(counts < 2)) vctrs::vec_slice(points, counts >= 2),
      linewidth = 0.7, na.rm = TRUE
    ),
    if (any(counts == 1)) {
      ggplot2::geom_point(data = vctrs::vec_slice(points, defined & counts == 1))
    }
  )
}
