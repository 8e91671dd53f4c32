#' Plot trade-off, gain, cost and decision curves
#'
#' Each has a colour per classifier and a panel per group, unless said otherwise.
#'
#' * [curve_metrics()]: each metric, and any other number after `threshold`, in steps that follow
#'   the rows, best score first. Metrics that lie between -1 and 1 share a panel per classifier, and
#'   take the colours. Otherwise each has its own panel.
#' * [curve_gain()]: recall, lift or precision against the share flagged. The dashed line is a
#'   random order.
#' * [curve_cost()]: the least expected cost. The dashed line is the better of flagging every case
#'   and flagging none.
#' * [curve_benefit()]: net benefit, beside that of flagging every case or none. The axis stops a
#'   little below zero.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from one of the functions above.
#' @param metric A string: the column of a gain curve to draw.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> curve_metrics(precision, recall, f1) |> autoplot()
#' test |> curve_gain() |> autoplot(metric = "lift")
#' test |> curve_cost() |> autoplot()
#' test |> curve_benefit() |> autoplot()
autoplot.hitmiss_metrics <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  metrics <- metric_columns(object)
  trace <- trace_curves(object, c("threshold", metrics))
  points <- stack_metrics(trace, metrics)
  inner <- telling_keys(points, inner_keys(trace$keys, c("prevalence", "class")))
  shared <- length(metrics) > 1 && share_an_axis(points$.value)
  coloured <- if (shared) "metric" else "classifier"
  apart <- telling_keys(points, if (shared) "classifier" else "metric")
  points$.series <- key_factor(points, coloured)
  points$.panel <- panel_factor(points, c(group_columns(points), inner, apart))

  ggplot2::ggplot(points, ggplot2::aes(
    .data$threshold, .data$.value,
    colour = .data$.series, group = .data$.curve
  )) +
    line_layers(points, c("threshold", ".value")) +
    series_scales(points$.series, say(paste0("plot.key.", coloured))) +
    threshold_axis(object) +
    ggplot2::scale_y_continuous(labels = axis_numbers()) +
    panel_facets(points$.panel, scales = if (identical(apart, "metric")) "free_y" else "fixed") +
    ggplot2::labs(
      x = say("plot.key.threshold"),
      y = if (length(metrics) == 1) metric_labels(metrics) else say("plot.value")
    ) +
    plot_caption(
      undrawn_curves(points, c("threshold", ".value")), unnamed_series(points$.series)
    ) +
    plot_theme()
}

threshold_axis <- function(x) {
  places <- sort(unique(if (!is.null(attr(x, "hitmiss_ordinal"))) x$threshold))
  labels <- name_thresholds(x)$threshold[match(places, x$threshold)]
  if (!is.character(labels)) {
    return(ggplot2::scale_x_continuous(labels = short_numbers, guide = axis_guide()))
  }
  angle <- if (is_crowded(labels, 1)) 45
  ggplot2::scale_x_continuous(breaks = places, labels = labels, guide = axis_guide(angle))
}

metric_columns <- function(x) {
  check_drawable(x, "threshold")
  numbers <- setdiff(names(x)[vapply(x, is.numeric, NA)], "threshold")
  # A group may be called `tp`, but its values are no fractions.
  is_metric <- \(name) !name %in% setdiff(group_columns(x), result_columns) || is_measure(x[[name]])
  known <- Filter(is_metric, intersect(numbers, setdiff(names(metric_names), "prevalence")))
  later <- setdiff(numbers, columns_before(x, "threshold"))
  keys <- names(curve_keys(x, c("threshold", "threshold", known), "free"))
  # `prevalence` is a metric too, unless it tells curves apart.
  if (!rests_on(x, keys, "prevalence")) keys <- setdiff(keys, "prevalence")
  metrics <- setdiff(intersect(numbers, c(known, later)), keys)
  if (length(metrics) == 0) {
    abort_data(c(
      "{.fn autoplot} needs a metric's column after {.field threshold}.",
      i = "Keep one, such as {.field recall}, when you select columns."
    ))
  }
  metrics
}

# Rows run from the best score, so a value holds until the next row's threshold.
stack_metrics <- function(trace, metrics) {
  stairs <- stair_points(trace$points, "threshold", forward = TRUE)
  curve <- rep(stairs$.curve, length(metrics))
  place <- rep(seq_along(metrics), each = nrow(stairs))
  new_result(c(slice_columns(trace$keys, curve), list(
    threshold = rep(stairs$threshold, length(metrics)), metric = metrics[place],
    .value = unlist(stairs[metrics], use.names = FALSE),
    .curve = (place - 1L) * nrow(trace$keys) + curve
  )))
}

share_an_axis <- function(values) all(abs(values) <= 1, na.rm = TRUE)

#' @rdname autoplot.hitmiss_metrics
#' @export
autoplot.hitmiss_gain <- function(object, ..., metric = c("recall", "lift", "precision"),
                                  decision = NULL, lang = NULL, terms = NULL) {
  check_no_dots(...)
  metric <- match_choice(metric, c("recall", "lift", "precision"))
  local_wording(lang, terms)
  trace <- trace_gain(object, metric)
  labels <- ggplot2::labs(x = say("plot.prop"), y = metric_labels(metric))
  decision <- list(tally = decision, axes = c("n_flagged / n", metric))
  if (metric == "recall") {
    return(plot_curves(trace, guide_line(), decision = decision) + unit_square() + labels)
  }
  chance <- if (metric == "lift") {
    guide_line(data.frame(x = 0:1, y = 1))
  } else {
    keys <- arrange_series(trace$keys)$keys
    keys$prevalence <- ifelse(is_near(trace$last$prop, 1), trace$last$precision, NA)
    prevalence_lines(keys)
  }
  plot_curves(trace, chance, steps = TRUE, decision = decision) +
    ggplot2::expand_limits(y = 0:1) +
    labels
}

trace_gain <- function(x, metric = "recall", whole = FALSE) {
  trace <- trace_curves(x, c("prop", metric), if (metric == "recall") "climbing" else "free")
  trace$points <- lead_in(trace, whole | trace$starts_at_top, y = if (metric == "recall") 0)
  trace
}

#' @rdname autoplot.hitmiss_metrics
#' @export
autoplot.hitmiss_cost <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  trace <- trace_curves(object, c("probability_cost", "expected_cost"))
  plot_curves(trace, guide_line(data.frame(x = c(0, 0.5, 1), y = c(0, 0.5, 0)))) +
    ggplot2::scale_x_continuous(labels = short_numbers) +
    ggplot2::labs(
      x = say("plot.probability_cost"), y = say("plot.expected_cost")
    )
}

#' @rdname autoplot.hitmiss_metrics
#' @export
autoplot.hitmiss_benefit <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  # A threshold may have been asked for twice.
  axes <- c("threshold", "net_benefit", "flag_all", interval_columns(object))
  trace <- trace_curves(vctrs::vec_unique(object), axes)
  # The net benefit of a poor policy falls without limit, and would flatten the rest.
  top <- max(unlist(trace$points[axes[-1]]), 1e-4, na.rm = TRUE)
  plot_curves(trace, default_policies(trace), aesthetics = "colour") +
    ggplot2::coord_cartesian(ylim = c(-0.15, 1) * top) +
    ggplot2::labs(
      x = say("plot.risk_threshold"), y = say("plot.net_benefit")
    )
}

# The lines of flagging every case and of flagging none, once for the curves that share them.
default_policies <- function(trace) {
  keys <- arrange_series(trace$keys)$keys
  cases <- data.frame(keys$.panel, signif(trace$first$flag_all, 12))
  points <- vctrs::vec_slice(trace$points, trace$points$.curve %in% vctrs::vec_unique_loc(cases))
  points <- keyed_points(joinable(defined_rows(points, "flag_all")), keys)
  policies <- say(c("plot.flag_all", "plot.flag_none"))
  list(
    ggplot2::geom_path(
      ggplot2::aes(y = .data$flag_all, linetype = policies[[1]]), points,
      colour = guide_grey, linewidth = 0.4
    ),
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = 0, linetype = policies[[2]]), data.frame(row = 1),
      colour = guide_grey, linewidth = 0.4
    ),
    ggplot2::scale_linetype_manual(
      name = NULL, values = c("dashed", "solid"), limits = policies,
      guide = ggplot2::guide_legend(order = 2)
    )
  )
}
