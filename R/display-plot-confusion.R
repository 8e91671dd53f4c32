#' Plot a confusion matrix
#'
#' A heat map with the truth in rows and the prediction in columns, and a panel per group,
#' classifier and decision. A cell's shade is its share of the row as drawn, so rare classes show as
#' clearly as common ones. With more than two classes the right cells are grey, and the colour
#' runs up to the largest error, so that the errors are what one sees. Cells hold their counts while
#' there is room: up to 30 classes in one panel.
#'
#' Of more classes than `classes`, only those of the worst confusions are drawn. A confusion ranks
#' by its count times its share of the row, and shares are still those of the whole row.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from [confusion_matrix()].
#' @param classes A whole number of at least 2, or `Inf`: the most classes to draw.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes") |>
#'   at_threshold(0.5) |>
#'   confusion_matrix() |>
#'   autoplot()
autoplot.hitmiss_confusion <- function(object, ..., lang = NULL, classes = 30, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  if (!identical(classes, Inf)) check_whole_number(classes, 2)
  all <- heat_map_cells(object)
  cells <- worst_cells(all, classes)
  classes <- levels(cells$truth)
  columns <- ggplot2::wrap_dims(nlevels(cells$.panel))[[2]]
  named <- classes[named_places(length(classes))]
  answers <- levels(cells$predicted)
  named_answers <- c(named, setdiff(answers, classes))
  labels <- name_answers(named_answers)

  ggplot2::ggplot(cells, ggplot2::aes(.data$predicted, .data$truth)) +
    cell_layers(cells, length(answers) * columns) +
    ggplot2::scale_x_discrete(
      limits = answers, breaks = named_answers, labels = labels, expand = c(0, 0),
      guide = axis_guide(if (is_crowded(labels, columns)) if (length(named) > 15) 90 else 45)
    ) +
    ggplot2::scale_y_discrete(
      limits = rev(classes), breaks = named, expand = c(0, 0), guide = axis_guide()
    ) +
    ggplot2::coord_fixed() +
    panel_facets(cells$.panel) +
    ggplot2::labs(x = say("plot.predicted"), y = say("plot.truth")) +
    plot_caption(heat_map_caption(all, cells)) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# The cells, with their `.panel`, their `.share` of the row, and whether they are `.greyed`.
heat_map_cells <- function(x) {
  check_drawable(x, "n", c("truth", "predicted"))
  check_plot_size(c(cells = nrow(x)), "cells")
  keys <- unlist(find_confusion_keys(x), use.names = FALSE)
  cells <- pick_columns(x, c(keys, "truth", "predicted", "n"))
  sides <- cells[c("truth", "predicted")]
  classes <- classes_of(x)
  answers <- answers_of(x, classes)
  sides <- lapply(sides, \(side) vctrs::new_factor(class_places(side, answers), answers))
  cells[names(sides)] <- sides
  is_right <- sides$truth == sides$predicted
  classes <- classes[tabulate(unlist(sides), length(classes)) > 0]
  cells <- with_axes(cells, classes)

  shown <- if (length(telling_keys(cells, "classifier")) == 0) setdiff(keys, "classifier") else keys
  cells$.panel <- panel_factor(cells, shown)
  if (vctrs::vec_duplicate_any(cells[c(".panel", "truth", "predicted")])) {
    abort_data(c(
      "Several matrices have the same groups, {.field classifier} and decision.",
      i = "Tell them apart, as {.code bind_rows(old = a, new = b, .id = \"set\")} does."
    ))
  }
  row <- vctrs::vec_group_id(cells[c(".panel", "truth")])
  cells$.share <- cells$n / rowsum(as.double(cells$n), row)[row]
  cells$.greyed <- length(classes) > 2 & is_right
  cells
}

with_axes <- function(cells, classes) {
  cells$truth <- factor(cells$truth, classes)
  cells$predicted <- factor(cells$predicted, answers_of(cells, classes))
  cells
}

# The cells among the `most` classes that the worst confusions are of.
worst_cells <- function(cells, most) {
  classes <- levels(cells$truth)
  if (length(classes) <= most) {
    return(cells)
  }
  wrong <- which(!cells$.greyed & cells$n > 0)
  wrong <- wrong[order(-cells$n[wrong] * cells$.share[wrong])]
  sides <- lapply(cells[c("truth", "predicted")], as.integer)
  ranked <- unique(c(rbind(sides$truth[wrong], sides$predicted[wrong]), seq_along(classes)))
  is_kept <- seq_along(classes) %in% ranked[ranked <= length(classes)][seq_len(most)]
  # Any column for no answer stays.
  cells <- vctrs::vec_slice(cells, is_kept[sides$truth] & c(is_kept, TRUE)[sides$predicted])
  with_axes(cells, classes[is_kept])
}

heat_map_caption <- function(all, shown) {
  counts <- format_count(c(nlevels(shown$truth), nlevels(all$truth)))
  if (counts[[1]] != counts[[2]]) say("plot.worst_classes", counts[[1]], counts[[2]])
}

# Which of `count` classes to name on an axis.
named_places <- function(count, most = 30) seq(1, count, by = ceiling(count / most))

is_crowded <- function(labels, panels) max(nchar(labels, "width")) * length(labels) * panels > 50

# The palest, the darkest that text shows on, and the darkest.
heat_colours <- list(
  all = c("#F7FBFF", "#4292C6", "#08306B"), errors = c("#FFFDF8", "#F16913", "#7F2704")
)

# Tiles and their counts, sized for `across` cells in the width of the plot.
cell_layers <- function(cells, across) {
  of_errors <- any(cells$.greyed)
  has_text <- across <= 30
  fill <- ggplot2::aes(fill = .data$.share)
  if (of_errors) fill <- ggplot2::aes(fill = ifelse(.data$.greyed, NA, .data$.share))
  highest <- if (of_errors) max(cells$.share[!cells$.greyed], 0.01, na.rm = TRUE) else 1
  colours <- heat_colours[[if (of_errors) "errors" else "all"]]
  list(
    if (across > 40) {
      ggplot2::geom_raster(fill, cells)
    } else {
      ggplot2::geom_tile(fill, cells, width = 1, height = 1, colour = "white", linewidth = 0.4)
    },
    if (has_text) {
      ggplot2::geom_text(
        ggplot2::aes(label = cell_text(.data$n)), cells[across <= 20 | !cells$n %in% 0, ],
        size = min(4.2, 1.4 + 20 / across), family = plot_font(match_lang())
      )
    },
    ggplot2::scale_fill_gradient(
      say(if (of_errors) "plot.error_share" else "plot.row_share"),
      low = colours[[1]], high = colours[[3 - has_text]], na.value = "grey90",
      limits = c(0, highest), labels = scales::label_percent()
    )
  )
}

# Weights, ties and a restated prevalence leave fractions.
cell_text <- function(n) {
  short_numbers(ifelse(abs(n) >= 100, round(n), vapply(n, round_apart, 0, 3)))
}
