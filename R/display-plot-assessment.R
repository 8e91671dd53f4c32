#' Plot metrics with their intervals
#'
#' Each estimate with its interval, and a colour per classifier.
#'
#' * Over a date, a number with fractions, or one named for time, such as `year` or `age`, a trend
#'   with a band, and a panel per metric. Other whole numbers, as of sites, are a trend only as `x`.
#' * Over other groups, a forest plot: a row per group, and a panel per metric.
#' * With no groups, each metric is a row. Where the table has several thresholds, prevalences or
#'   classes, or over three classifiers, those are the rows and each metric has a panel. Counts,
#'   ratios and metrics of probabilities, such as the Brier score, never share an axis.
#'
#' A dashed line marks the margin of a test, or else no difference, or the ideal value of a metric
#' such as the calibration slope. Ratios have a log axis, unless one of them or a limit is zero. For
#' an [average_over()] table with no `method`, the line is one standard deviation either side of the
#' mean, and is not an interval.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from [assess()], [assess_difference()] or [assess_threshold()], averaged
#'   or not. For one from [cases_needed()], the points are the sizes.
#' @param x One column, bare or as a string, to plot along: a group, or a setting such as
#'   `threshold`. The other groups then get panels. By default, the last group that gives a
#'   trend, or else all the groups.
#' @param brief A logical. Of over 30 rows with the default metrics of [assess()], draw only
#'   accuracy, recall, precision, F1, the AUC and, for two classes, specificity? With over three
#'   classifiers or groups, the classes' averages then stand for them. The caption says so.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> at_threshold(0.5) |> assess() |> autoplot()
#' test |> at_threshold(1:9 / 10) |> assess(precision, recall) |> autoplot(x = threshold)
#'
#' staged <- transform(wilms_scores, stage = factor(stage))
#' tally_scores(staged, relapse, logistic, by = stage) |> assess(auc, oe_ratio) |> autoplot()
autoplot.hitmiss_assessment <- function(object, ..., x = NULL, brief = TRUE, lang = NULL,
                                        terms = NULL) {
  check_no_dots(...)
  check_flag(brief)
  local_wording(lang, terms)
  check_drawable(object, "estimate", "metric")
  shown <- list(rows = object)
  if (brief) shown <- plot_overview(shown)
  rows <- estimate_rows(shown$rows)
  along <- pick_along(rlang::enquo(x), rows)
  draw <- if (is_trend(rows, along)) plot_trend else plot_forest
  plot <- draw(rows, along)
  if (length(shown$left_out) == 0) {
    return(plot)
  }
  lines <- c(plot$labels$caption, plot_caption(say("plot.brief", list_left_out(shown)))$caption)
  plot + ggplot2::labs(caption = paste(lines, collapse = "\n"))
}

# More series than this in one row are hard to tell apart.
most_dodged <- 3

plot_overview <- function(brief) {
  brief <- without_minor_metrics(brief)
  sets <- count_distinct(brief$rows, c(group_columns(brief$rows), "classifier"))
  if (length(brief$left_out) > 0 && sets > most_dodged) without_classes(brief) else brief
}

plot_forest <- function(rows, along) {
  groups <- setdiff(group_columns(rows), along)
  down <- union(along, telling_settings(rows, along))
  metrics <- count_distinct(rows, "metric")
  is_crowded <- length(down) == 0 && count_distinct(rows, "classifier") > most_dodged
  shared <- !is_crowded && fit_one_axis(rows, along, metrics)
  by_metric <- length(down) > 0 || !shared
  if (length(down) == 0) down <- if (shared) "metric" else "classifier"
  has_legend <- !identical(down, "classifier")
  subtitle <- constant_settings(rows)
  rows$.panel <- panel_factor(rows, c(groups, if (by_metric) "metric"))
  rows$.row <- key_factor(rows, down)
  rows$.series <- key_factor(rows, "classifier")
  rows <- with_log_panels(rows)
  in_one_row <- length(groups) > 0 || (length(along) > 0 && metrics <= 4)

  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$.row)) +
    axis_anchors(rows, "x", has_own_axes = !shared && length(groups) > 0) +
    prediction_layer(rows, has_legend) +
    estimate_layer(NULL, nlevels(rows$.series), has_legend) +
    series_scales(
      rows$.series, say("plot.key.classifier"),
      aesthetics = c("colour", "shape")
    ) +
    ggplot2::scale_y_discrete(limits = rev, breaks = \(all) all[named_places(length(all), 60)]) +
    estimate_axis(rows, "x", breaks = if (by_metric) 4 else 6) +
    estimate_facets(rows, "x", is_free = !shared, ncol = if (by_metric && in_one_row) metrics) +
    ggplot2::labs(x = estimate_title(rows), y = NULL, subtitle = subtitle) +
    plot_caption(
      describe_lines(rows), estimate_caveats(rows), unnamed_series(rows$.series)
    ) +
    plot_theme()
}

fit_one_axis <- function(rows, along, metrics) {
  has_own_line <- metrics > 1 && any(null_values(rows)[!holds_differences(rows)] %in% 0:1)
  # A loss or a count may be under 1, and is still not on the scale of a rate.
  has_own_unit <- metric_field(rows, "kind", "") == "probability" |
    metric_field(rows, "interval", "") == "none"
  is_alike <- !has_own_line && !(metrics > 1 && any(has_own_unit)) && !any(are_ratios(rows))
  all(holds_ratios(rows)) || (share_an_axis(rows$estimate) && is_alike && length(along) == 0)
}

settings_of <- function(rows) {
  inner_keys(rows, intersect(own_keys(rows), c("reference", "scale", decision_keys)))
}

# The keys beyond the groups, the classifier and `along` that tell rows apart.
telling_settings <- function(rows, along) {
  settings <- settings_of(rows)
  telling <- telling_keys(
    rows, c(settings, inner_keys(rows, "reference_threshold")),
    union(c(group_columns(rows), "classifier"), along)
  )
  # Stacked tables may have a key in only some rows, and a difference must not pass for a value.
  is_partial <- \(name) anyNA(rows[[name]]) && !all(is.na(rows[[name]]))
  partial <- Filter(is_partial, setdiff(settings, "threshold"))
  c(union(partial, telling), intersect(".row", names(rows)))
}

constant_settings <- function(rows) {
  is_constant <- function(name) vctrs::vec_unique_count(rows[[name]]) == 1 && !anyNA(rows[[name]])
  constant <- Filter(is_constant, setdiff(settings_of(rows), c("reference", "scale")))
  if (length(constant) > 0) levels(key_factor(rows, constant))
}

# The table with the ends of each line, `.low` and `.high`, and with many classes a `.row` for each.
estimate_rows <- function(x) {
  spread <- c(if (any(c("sd", "folds") %in% names(x))) "sd", interval_columns(x))
  check_drawable(x, c("estimate", spread), "metric")
  check_plot_size(c(estimates = nrow(x)), "estimates")
  rows <- keys_first(name_rest(name_thresholds(x)), find_assessment_keys(x))
  average <- lone_average(rows)
  if (!is.null(average)) {
    rows <- with_averaged_names(rows, average)
  } else if (!all(is.na(unlist(rows[inner_keys(rows, c("class", "average"))])))) {
    rows$.row <- class_rows(rows)
  }
  rows$estimate <- as.double(rows$estimate)
  column <- \(name) as.double(rows[[name]] %||% rep(NA, nrow(rows)))
  rows$.low <- column("conf.low") %|% (rows$estimate - column("sd"))
  rows$.high <- column("conf.high") %|% (rows$estimate + column("sd"))
  rows
}

# The names of the metrics tell of the average, which then needs no row of its own.
with_averaged_names <- function(rows, average) {
  at <- !is.na(rows$average)
  rows$metric_id <- row_metrics(rows) %|% "expression"
  rows$metric <- key_text(rows$metric)
  rows$metric[at] <- averaged_labels(metric_labels(rows$metric[at]), average)
  rows
}

class_rows <- function(rows) {
  class <- rows[["class"]] %||% rep(NA, nrow(rows))
  average <- as.character(rows[["average"]] %||% rep(NA, nrow(rows)))
  average[!average %in% class_averages[-1]] <- "whole"
  ifelse(is.na(class), say(paste0("plot.average.", average)), key_text(class))
}

# An estimate with no interval gets a line of no length, which keeps its point in the plot.
estimate_layer <- function(rows, series, has_legend = TRUE, linewidth = 0.6) {
  ggplot2::geom_pointrange(
    ggplot2::aes(
      xmin = ifelse(is.na(.data$.low), .data$estimate, .data$.low),
      xmax = ifelse(is.na(.data$.high), .data$estimate, .data$.high),
      colour = .data$.series, shape = .data$.series,
      # Dodging counts upward, and the first series belongs on top, as in the legend.
      group = nlevels(.data$.series) + 1L - as.integer(.data$.series)
    ),
    rows,
    position = if (has_legend && series > 1) ggplot2::position_dodge(width = 0.6) else "identity",
    orientation = "y", size = 0.35, linewidth = linewidth, na.rm = TRUE,
    show.legend = if (has_legend) NA else FALSE # Otherwise the rows name the series.
  )
}

prediction_layer <- function(rows, has_legend) {
  if (has_prediction(rows)) {
    rows$.low <- rows$pred.low
    rows$.high <- rows$pred.high
    estimate_layer(rows, nlevels(rows$.series), has_legend, linewidth = 0.2)
  }
}

estimate_title <- function(rows) {
  is_ratio <- unique(holds_ratios(rows))
  has_reference <- length(inner_keys(rows, "reference")) > 0 && !anyNA(rows$reference) &&
    length(is_ratio) == 1
  if (!has_reference) {
    is_mean <- "sd" %in% names(rows) && !anyNA(rows[["folds"]])
    key <- if (pools_groups(rows)) "pooled" else if (is_mean) "mean" else "estimate"
    return(say(paste0("plot.", key)))
  }
  reference <- unique(key_text(rows$reference))
  if (length(reference) > 1) {
    return(say(if (is_ratio) "plot.ratio" else "plot.difference"))
  }
  say(if (is_ratio) "plot.ratio_to" else "plot.difference_from", reference)
}

# `mark` is "lines" or "band".
describe_lines <- function(rows, mark = "lines") {
  shows_sd <- "sd" %in% names(rows) && any(is.na(rows[["conf.low"]] %||% NA) & !is.na(rows$sd))
  has_intervals <- !all(is.na(rows[["conf.low"]]))
  c(
    if (shows_sd) say(paste0("plot.", mark, "_sd")),
    if (has_intervals) say_at_level(paste0("plot.", mark, "_interval"), rows),
    if (has_prediction(rows) && mark == "lines") say("plot.lines_prediction")
  )
}
