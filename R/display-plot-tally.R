#' Plot the main views of a tally
#'
#' One ggplot with a panel per view, and a row of them per group.
#'
#' | Tally | Views |
#' |---|---|
#' | Scores | ROC, PR, calibration (of probabilities) and gain |
#' | Scores with a decision | ROC and PR with the operating point, calibration or gain, confusion |
#' | Labels or counts | Confusion, and the common metrics with their intervals |
#' | One model's scores for up to seven classes | Each class's curves, and confusion |
#' | Other tallies of many classes | Confusion, and each class's recall and AUC |
#'
#' Confusion matrices are left out where a group has more than three. An operating point can lie
#' off the drawn line: when [at_top()] cuts a tie, or when the most probable of many classes
#' decides. For many groups, use [tally_pool()] first, or plot one curve.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tally.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' autoplot(test)
#' \donttest{
#' test |> at_threshold(0.5) |> autoplot()
#' autoplot(tally_counts(tp = 66, fp = 23, fn = 43, tn = 200))
#' }
autoplot.hitmiss_tally <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  object <- check_tally(object)
  matrices <- matrices_shown(object)
  check_board_size(object, matrices)
  traces <- if (shows_curves(object)) tally_traces(object, with_gain = matrices == 0)
  views <- matrices + length(traces %||% metric_views(object))
  one_group <- nrow(object$groups) == 1
  has_room_beside <- all(one_group, views %in% 3:4 | matrices == 0)
  board <- new_board(object, columns = if (one_group) 2 + (views > 4) else views)

  parts <- c(
    if (!is.null(traces)) list(curve_views(object, traces, board)),
    if (matrices > 0) list(confusion_view(object, board)),
    if (is.null(traces)) list(metric_view(object, board))
  )
  gather <- function(field) unlist(lapply(parts, `[[`, field), recursive = FALSE)
  panels <- vctrs::vec_rbind(!!!lapply(parts, `[[`, "panels"))
  in_order <- ggplot2::vars(.panel = factor(.data$.panel, !!panels$.panel[order(panels$group)]))
  x_places <- gather("x_places")
  text_size <- if (board$columns > 3) 0.65 else 0.8
  slanted <- length(x_places) > 0 && is_crowded(names(x_places), 1.5 * board$columns)

  ggplot2::ggplot(panels, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_blank() +
    gather("layers") +
    board_axis(ggplot2::scale_x_continuous, x_places, if (slanted) 45) +
    board_axis(ggplot2::scale_y_continuous, gather("y_places")) +
    ggplot2::facet_wrap(in_order, ncol = board$columns, scales = "free") +
    ggplot2::labs(x = NULL, y = NULL) +
    plot_caption(gather("caption"), board_caveats(object, matrices)) +
    plot_theme() +
    ggplot2::theme(
      aspect.ratio = if (shows_curves(object) || !has_scores(object)) 1,
      legend.position = if (has_room_beside) "right" else "bottom",
      strip.clip = "off", strip.text = ggplot2::element_text(size = ggplot2::rel(text_size)),
      axis.text = ggplot2::element_text(size = ggplot2::rel(text_size - 0.1))
    )
}

# A class's curve can be followed only if it has a colour of its own.
shows_curves <- function(x) {
  is_few <- length(x$classifiers) == 1 && length(x[["classes"]]) <= length(series_palette)
  has_scores(x) && (is_few || !outcome_of(x)$by_class)
}

# The views that stand in for curves. Of many classes, each is a metric.
metric_views <- function(x) {
  if (outcome_of(x)$by_class) c("recall"[has_decision(x)], "auc"[has_scores(x)]) else "metrics"
}

matrices_shown <- function(x) {
  count <- length(x$classifiers) * max(1, x$decision$size) * max(1, length(x$prevalence))
  if (has_decision(x) && count <= 3 && outcome_of(x)$has_matrix) count else 0
}

# From the tally's shape, before any result is computed.
check_board_size <- function(x, matrices) {
  groups <- c(groups = nrow(x$groups))
  curves <- 3 + (matrices == 0 && has_probabilities(x))
  views <- matrices + if (shows_curves(x)) curves else length(metric_views(x))
  check_plot_size(c(groups, views = views), "panels")
  classes <- max(length(x[["classes"]]), 1)
  check_plot_size(c(groups, matrices = matrices, rows = classes, columns = classes), "cells")
  series <- c(classifiers = length(x$classifiers), prevalences = max(length(x$prevalence), 1))
  if (shows_curves(x)) check_plot_size(c(groups, series, classes = classes, views = 3), "curves")
}

board_caveats <- function(x, matrices) {
  c(
    if (has_decision(x) && matrices == 0 && outcome_of(x)$has_matrix) say("plot.no_matrices"),
    if (has_scores(x) && !shows_curves(x)) say("plot.no_curves"),
    if (!is.null(x$prevalence)) say("plot.restated", list_some(format_percent(x$prevalence))),
    if (x$dropped > 0) say("plot.dropped", format_count(x$dropped))
  )
}

tally_traces <- function(x, with_gain) {
  calibrated <- has_probabilities(x)
  traces <- list(
    roc = trace_roc(curve_roc(x), whole = TRUE), pr = trace_pr(curve_pr(x), whole = TRUE)
  )
  if (calibrated) {
    traces$calibration <- trace_curves(curve_calibration(x), c("predicted", "observed"))
  }
  if (with_gain || !calibrated) traces$gain <- trace_gain(curve_gain(x), whole = TRUE)
  traces
}

# What the views share: how keys become series and panels.
new_board <- function(x, columns) {
  coloured <- c(
    if (outcome_of(x)$by_class && shows_curves(x)) "class" else "classifier",
    if (length(x$prevalence) > 1) "prevalence"
  )
  groups <- names(x$groups)
  keys <- new_result(c(x$groups, list(classifier = character(nrow(x$groups)))))
  list(
    columns = columns, coloured = coloured,
    group_of = \(keys) vctrs::vec_match(pick_columns(keys, groups), pick_columns(x$groups)),
    headings = if (length(groups) > 0) paste0(key_factor(keys, groups), "\n") else ""
  )
}

# Adds `.panel` to `keys`. The strip is the only place for a panel's own axis titles.
on_board <- function(keys, board, view, detail = NULL) {
  title <- say(paste0("plot.view.", view))
  if (!is.null(detail)) {
    title <- ifelse(detail == "", title, say("plot.key", title, detail))
  }
  axes <- say(paste0("plot.axes.", view))
  keys$.panel <- paste0(board$headings[board$group_of(keys)], title, "\n", axes)
  keys
}

# A row per panel, with a point inside it.
board_panels <- function(keys, board, x = 0, y = 0) {
  keys <- vctrs::vec_slice(keys, !duplicated(keys$.panel))
  vctrs::data_frame(.panel = keys$.panel, group = board$group_of(keys), x = x, y = y)
}

# Panels share one continuous scale, so each axis of names takes a part of it far from [0, 1].
# `places` are the named positions there.
board_axis <- function(scale, places, angle = NULL) {
  scale(
    breaks = function(limits) {
      if (limits[[2]] < 1) {
        return(scales::breaks_extended(3)(limits))
      }
      if (limits[[2]] < 2) 0:2 / 2 else unname(places[places > limits[[1]] & places < limits[[2]]])
    },
    labels = \(at) ifelse(at %in% places, names(places)[match(at, places)], short_numbers(at)),
    expand = ggplot2::expansion(0.03), guide = axis_guide(angle)
  )
}
