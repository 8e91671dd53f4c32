#' Plot a confusion matrix
#'
#' A heat map with the truth in rows and the prediction in columns, and a panel per group,
#' classifier and decision. A cell's shade is its share of the row as drawn, so rare classes show as
#' clearly as common ones. Cells hold their counts while there is room: up to 20 classes in one
#' panel. With more than 30 classes, only some are named on the axes.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from [confusion_matrix()].
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' tally_scores(pima_scores, diabetes, c(logistic, tree), positive = "Yes") |>
#'   at_threshold(0.5) |>
#'   confusion_matrix() |>
#'   autoplot()
autoplot.hitmiss_confusion <- function(object, ..., lang = NULL) {
  check_no_dots(...)
  lang <- match_lang(lang)
  cells <- heat_map_cells(object, lang)
  classes <- levels(cells$truth)
  columns <- ggplot2::wrap_dims(nlevels(cells$.panel))[[2]]
  named <- classes[named_places(length(classes))]

  ggplot2::ggplot(cells, ggplot2::aes(.data$predicted, .data$truth)) +
    cell_layers(NULL, length(classes) * columns, lang) +
    ggplot2::scale_x_discrete(
      limits = classes, breaks = named, expand = c(0, 0),
      guide = axis_guide(if (length(named) > 15) 90 else if (is_crowded(named, columns)) 45)
    ) +
    ggplot2::scale_y_discrete(
      limits = rev(classes), breaks = named, expand = c(0, 0), guide = axis_guide()
    ) +
    ggplot2::coord_fixed() +
    panel_facets(cells$.panel) +
    ggplot2::labs(x = say("plot.predicted", lang = lang), y = say("plot.truth", lang = lang)) +
    plot_theme(lang) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# The cells, with their `.panel` and their `.share` of the row.
heat_map_cells <- function(x, lang) {
  check_drawable(x, "n", c("truth", "predicted"))
  check_plot_size(c(cells = nrow(x)), "cells")
  keys <- unlist(find_confusion_keys(x), use.names = FALSE)
  cells <- pick_columns(x, c(keys, "truth", "predicted", "n"))
  sides <- cells[c("truth", "predicted")]
  classes <- classes_of(x)
  sides <- lapply(sides, \(side) vctrs::new_factor(class_places(side, classes), classes))
  classes <- classes[tabulate(unlist(sides), length(classes)) > 0]
  cells[names(sides)] <- lapply(sides, factor, classes)

  shown <- if (length(telling_keys(cells, "classifier")) == 0) setdiff(keys, "classifier") else keys
  cells$.panel <- panel_factor(cells, shown, lang)
  if (vctrs::vec_duplicate_any(cells[c(".panel", "truth", "predicted")])) {
    abort_data(c(
      "Several matrices have the same groups, {.field classifier} and decision.",
      i = "Tell them apart, as {.code bind_rows(old = a, new = b, .id = \"set\")} does."
    ))
  }
  row <- vctrs::vec_group_id(cells[c(".panel", "truth")])
  cells$.share <- cells$n / rowsum(as.double(cells$n), row)[row]
  cells
}

# Which of `count` classes to name on an axis.
named_places <- function(count, most = 30) seq(1, count, by = ceiling(count / most))

is_crowded <- function(labels, panels) max(nchar(labels, "width")) * length(labels) * panels > 50

# Tiles and their counts, sized for `across` cells in the width of the plot.
cell_layers <- function(cells, across, lang) {
  fill <- ggplot2::aes(fill = .data$.share)
  list(
    if (across > 40) {
      ggplot2::geom_raster(fill, cells)
    } else {
      ggplot2::geom_tile(fill, cells, width = 1, height = 1, colour = "white", linewidth = 0.4)
    },
    if (across <= 20) {
      ggplot2::geom_text(
        ggplot2::aes(label = cell_text(.data$n)), cells,
        size = min(4.2, 1.4 + 20 / across), family = plot_font(lang)
      )
    },
    ggplot2::scale_fill_gradient(
      say("plot.row_share", lang = lang),
      low = "#F7FBFF", high = if (across <= 20) "#4292C6" else "#08306B", na.value = "grey90",
      limits = c(0, 1), labels = scales::label_percent()
    )
  )
}

# Weights, ties and a restated prevalence leave fractions.
cell_text <- function(n) {
  short_numbers(ifelse(abs(n) >= 100, round(n), vapply(n, round_apart, 0, 3)))
}
