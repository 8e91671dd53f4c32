# The views of a tally's plot. Each gives list(panels, layers), and may add the `x_places` and
# `y_places` of names on its axes, and a `caption`.

curve_views <- function(x, traces, board) {
  keys <- Map(function(trace, view) {
    keys <- on_board(trace$keys, board, view)
    keys$.series <- key_factor(keys, board$coloured)
    keys
  }, traces, names(traces))
  areas <- Map(area_text, lapply(traces[c("roc", "pr")], `[[`, "area"), c("roc", "pr"))
  series <- keys$roc$.series
  in_legend <- nrow(x$groups) == 1
  both <- join_notes(areas$roc, areas$pr, say("plot.separator"))
  labels <- labels_with_areas(series, if (in_legend) both else NA, nlevels(series) <= 8)
  title <- say(paste0("plot.key.", board$coloured[[1]]))
  rates <- if (has_decision(x)) operating_rates(x)
  marks <- if (has_decision(x)) operating_points(rates, board)
  panels <- vctrs::vec_rbind(!!!unname(lapply(keys, board_panels, board)))
  corners <- diagonals(panels$.panel)
  is_fitted <- corners$.panel %in% keys$calibration$.panel & corners$x == 1
  corners[is_fitted, c("x", "y")] <- fitted_top(unlist(traces$calibration$points[1:2]))

  list(
    panels = panels,
    caption = c(
      if (!is.null(marks)) say("plot.operating_point"), estimate_caveats(rates),
      undrawn_curves(traces$roc$points, c("fpr", "tpr")), unnamed_series(series)
    ),
    layers = c(
      list(
        ggplot2::geom_blank(data = corners),
        guide_line(corners[!corners$.panel %in% keys$pr$.panel, ]),
        prevalence_lines(keys$pr)
      ),
      unname(Map(view_lines, traces, keys, names(traces))),
      if (!in_legend) {
        lapply(names(areas), function(view) {
          area_layer(keys[[view]], traces[[view]]$area, areas[[view]], view)
        })
      },
      list(marks, series_scales(series, title, labels))
    )
  )
}

diagonals <- function(panels) data.frame(.panel = rep(panels, each = 2), x = 0:1, y = 0:1)

view_lines <- function(trace, keys, view) {
  points <- trace$points
  if (view == "pr") points <- stair_points(points, "recall")
  points <- vctrs::data_frame(
    .panel = keys$.panel[points$.curve], .series = keys$.series[points$.curve],
    .curve = points$.curve, x = points[[1]], y = points[[2]]
  )
  points <- defined_rows(points, c("x", "y"))
  mapping <- ggplot2::aes(colour = .data$.series, linetype = .data$.series, group = .data$.curve)
  list(
    ggplot2::geom_path(mapping, joinable(points), linewidth = 0.6),
    if (view == "calibration") {
      ggplot2::geom_point(ggplot2::aes(colour = .data$.series), points, show.legend = FALSE)
    }
  )
}

operating_points <- function(rates, board) {
  rate <- split(rates$estimate, rates$metric)
  keys <- vctrs::vec_slice(pick_columns(rates), rates$metric == "recall")
  points <- vctrs::data_frame(
    .panel = c(on_board(keys, board, "roc")$.panel, on_board(keys, board, "pr")$.panel),
    .series = rep(key_factor(keys, board$coloured), 2),
    x = c(rate$fpr, rate$recall), y = c(rate$recall, rate$precision)
  )
  ring_layer(points)
}

confusion_view <- function(x, board) {
  all <- heat_map_cells(confusion_matrix(x))
  cells <- worst_cells(all, 30)
  classes <- if (outcome_of(x)$by_class) levels(cells$truth) else class_labels(x)
  telling <- telling_keys(cells, c("classifier", inner_keys(cells, decision_keys)), names(x$groups))
  detail <- as.character(key_factor(cells, telling))
  cells <- on_board(cells, board, "confusion", detail)
  origin <- 1e5
  shown <- vctrs::data_frame(
    .panel = cells$.panel, n = cells$n, .share = cells$.share, .greyed = cells$.greyed,
    x = origin + as.integer(cells$predicted), y = origin - as.integer(cells$truth)
  )
  named <- named_places(length(classes), 10)
  answers <- c(classes, levels(cells$predicted)[-seq_along(classes)])
  columns <- c(named, seq_along(answers)[-seq_along(classes)])
  across <- length(answers) * board$columns * 1.5
  list(
    panels = board_panels(cells, board, origin + 1, origin - 1),
    caption = heat_map_caption(all, cells),
    layers = list(cell_layers(shown, across), ggplot2::guides(fill = "none")),
    x_places = rlang::set_names(origin + columns, name_answers(answers[columns])),
    y_places = rlang::set_names(origin - named, classes[named])
  )
}

# The common metrics, or with many classes, each one's recall and AUC.
metric_view <- function(x, board) {
  by_class <- outcome_of(x)$by_class
  views <- metric_views(x)
  rows <- estimate_rows(if (by_class) assess(x, !!!views, average = "none") else assess(x))
  down <- key_factor(rows, if (by_class) "class" else "metric")
  rows <- on_board(rows, board, if (by_class) rows$metric else views)
  origin <- 1e6
  shown <- rows[c(".panel", "estimate", ".low", ".high")]
  sets <- c(names(x$groups), "classifier", "class"[by_class])
  settings <- telling_keys(rows, inner_keys(rows, decision_keys), sets)
  shown$.series <- key_factor(rows, union(board$coloured, settings))
  shown[c("x", "y")] <- list(rows$estimate, origin - as.integer(down))
  panels <- board_panels(rows, board, 0, origin - 1)
  corners <- diagonals(panels$.panel)
  corners$y <- origin - c(0.6, nlevels(down) + 0.4)
  named <- named_places(nlevels(down), 15)
  list(
    panels = panels, y_places = rlang::set_names(origin - named, levels(down)[named]),
    caption = c(estimate_caveats(rows), unnamed_series(shown$.series)),
    layers = list(
      ggplot2::geom_blank(data = corners), estimate_layer(shown, nlevels(shown$.series)),
      series_scales(
        shown$.series, say("plot.key.classifier"),
        aesthetics = c("colour", "shape")
      )
    )
  )
}
