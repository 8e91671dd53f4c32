#' Plot calibration, and the scores' distribution
#'
#' * [curve_calibration()]: each bin with its interval, or the smooth curve with its band. The
#'   dashed line is perfect calibration. Under a smooth curve, the positives' scores rise from a
#'   baseline and the negatives' hang from it, each class to its own height. The axes fit the
#'   scores; where a thin tail would squeeze the rest, they stop at 99.5% of the cases, and the
#'   caption says so.
#' * [curve_scores()]: each bin's share of its class, with a panel per classifier and group.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from one of the functions above.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
#' test |> curve_calibration(method = "spline") |> autoplot()
#' test |> curve_scores() |> autoplot()
autoplot.hitmiss_calibration <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  axes <- c("predicted", "observed", interval_columns(object))
  trace <- trace_curves(object, axes)
  labels <- ggplot2::labs(
    x = say("plot.probability"), y = say("plot.observed")
  )
  if (all(c("positives", "negatives") %in% setdiff(names(object), group_columns(object)))) {
    return(plot_smooth_calibration(object, trace) + labels)
  }
  bars <- if (!is.null(interval_columns(object))) {
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      alpha = 0.5, na.rm = TRUE, show.legend = FALSE
    )
  }
  plot_curves(trace, list(guide_line(), bars), band = FALSE) +
    ggplot2::geom_point(size = 1.8, na.rm = TRUE) +
    unit_square(fitted_top(unlist(trace$points[axes]))) +
    labels
}

# The end of both axes: 1, unless that would leave much of the panel empty.
fitted_top <- function(values) {
  top <- max(values, 0, na.rm = TRUE)
  if (top > 0.7 || top == 0) 1 else top
}

most_histograms <- 3

plot_smooth_calibration <- function(object, trace) {
  check_drawable(object, c("positives", "negatives"))
  keys <- arrange_series(trace$keys)$keys
  rows <- pick_columns(object, c("predicted", "observed", "positives", "negatives"))
  rows$.curve <- vctrs::vec_match(pick_columns(object, names(trace$keys)), trace$keys)
  rows <- vctrs::vec_slice(rows, order(rows$.curve, rows$predicted))
  cases <- rows$positives + rows$negatives
  below <- stats::ave(cases, rows$.curve, FUN = \(own) (cumsum(own) - own) / sum(own))
  in_bulk <- rows$predicted <= max(rows$predicted[below < 0.995], 0, na.rm = TRUE)
  if (max(rows$predicted) < 1.5 * max(rows$predicted[in_bulk], 0)) in_bulk[] <- TRUE
  top <- fitted_top(c(rows$predicted[in_bulk], rows$observed[in_bulk]))
  beyond <- sum(cases[rows$predicted > top]) / sum(cases)
  count <- nlevels(keys$.series)
  height <- if (count <= most_histograms) top * 0.2 / sqrt(count) else 0

  caption <- c(
    say(if (height > 0) "plot.histograms" else "plot.no_histograms"),
    if (isTRUE(beyond > 0)) say("plot.beyond_axis", format_percent(beyond))
  )
  histograms <- if (height > 0) histogram_layers(rows, keys, top, height)
  plot_curves(trace, list(guide_line(), histograms), caption = caption) +
    unit_square(top, bottom = -count * height)
}

# A strip under the axis for each series.
histogram_layers <- function(rows, keys, top, height, bins = 50) {
  edges <- seq(0, top, length.out = bins + 1)
  bars <- vctrs::vec_rbind(!!!lapply(unname(split(rows, rows$.curve)), function(own) {
    # A row's cases lie within one of the curve's steps below it.
    starts <- pmax(own$predicted - top / 100, c(-Inf, utils::head(own$predicted, -1)))
    passed <- pmin(pmax(outer(-starts, edges, `+`) / (own$predicted - starts), 0), 1)
    passed[, 1] <- 0
    reach <- function(counts) {
      found <- diff(colSums(counts * passed, na.rm = TRUE))
      0.45 * height * nan_as_na(found / max(found)) %|% 0
    }
    base <- -height * (as.integer(keys$.series)[[own$.curve[[1]]]] - 0.45)
    vctrs::data_frame(
      .curve = own$.curve[[1]], xmin = edges[-(bins + 1)], xmax = edges[-1], base = base,
      up = base + reach(own$positives), down = base - reach(own$negatives)
    )
  }))
  bars <- keyed_points(bars, keys)
  Map(function(end, alpha) {
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$xmin, xmax = .data$xmax, ymin = .data$base, ymax = .data[[end]],
        fill = .data$.series
      ),
      bars,
      alpha = alpha, inherit.aes = FALSE, show.legend = FALSE
    )
  }, c("up", "down"), c(0.9, 0.4), USE.NAMES = FALSE)
}

#' @rdname autoplot.hitmiss_calibration
#' @export
autoplot.hitmiss_scores <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  axes <- c("score_low", "score_high", "positives", "negatives")
  check_drawable(object, axes)
  keys <- curve_keys(object, axes, "free")
  panel <- panel_factor(keys, telling_keys(keys, names(keys)))
  classes <- say(c("plot.positives", "plot.negatives"))
  share <- \(counts) stats::ave(as.double(counts), panel, FUN = \(own) own / sum(own))
  bars <- vctrs::data_frame(
    .panel = rep(panel, 2), .series = factor(rep(classes, each = nrow(object)), classes),
    score_low = rep(object$score_low, 2), score_high = rep(object$score_high, 2),
    share = c(share(object$positives), share(object$negatives))
  )
  ggplot2::ggplot(bars, ggplot2::aes(
    xmin = .data$score_low, xmax = .data$score_high, ymin = 0, ymax = .data$share,
    fill = .data$.series
  )) +
    ggplot2::geom_rect(alpha = 0.55, na.rm = TRUE) +
    ggplot2::scale_fill_manual(name = NULL, values = series_palette[2:1]) +
    ggplot2::scale_x_continuous(labels = short_numbers, guide = axis_guide()) +
    panel_facets(bars$.panel, scales = "free_x") +
    ggplot2::labs(x = say("plot.score"), y = say("plot.class_share")) +
    plot_theme()
}
