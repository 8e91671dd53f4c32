#' Plot ROC and precision-recall curves
#'
#' Draws [curve_roc()] and [curve_pr()], averaged or not, in square panels: a colour per
#' classifier, a panel per group, and a dashed line for chance. A lone classifier's classes or
#' prevalences take the colours. A band is the curve's `conf.low` to `conf.high`, or for an average,
#' one standard deviation either side.
#'
#' PR points are joined by steps, never by slopes, so the area under the line is the average
#' precision (AP).
#'
#' @section Areas:
#' The AUC or AP stands in the legend, or with several panels, in each panel that has up to six
#' curves. It is computed from the rows drawn, and left out if a filter has removed any.
#' A curve is known to be whole by its column `curve_rows`. Without it, give `areas = TRUE`.
#'
#' @section All plots:
#' A plot is read from the table's columns, so you can [change the result][hitmiss-results] first.
#' Make a key a factor to set its order. Undefined values are not drawn, and infinite ones lie on
#' the panel's edge. The caption counts the former, and gives the table's notes. A long curve is
#' thinned to within 0.001 of either axis. Colours are safe for colour-blind readers; with more than
#' 30, there is no legend. A plot past the [limits][hitmiss-limits] is refused;
#' `options(hitmiss.plot_scale = 5)` allows five times as much, if you can wait.
#'
#' Chinese text is set in Noto Sans CJK TC (Debian: `fonts-noto-cjk`), or PingFang TC on macOS and
#' Microsoft JhengHei on Windows, also after you add a theme that names no font. Save it with a ragg
#' or cairo device, such as `cairo_pdf()`: `pdf()` embeds no Chinese font, and gets a message.
#'
#' @param object A tibble from [curve_roc()] or [curve_pr()].
#' @param ... Must be empty.
#' @param areas `NULL` to give the areas of curves that are known to be whole, `TRUE` if you know
#'   that they are, or `FALSE` for none. An average has none. Or a table from [assess()] with `auc`,
#'   or for PR `average_precision`, to show its estimates with their intervals.
#' @param decision `NULL`, or the curve's tally with a decision, which a ring then marks.
#' @inheritParams metric_catalog
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> curve_roc() |> autoplot(areas = assess(test, auc), decision = at_threshold(test, 0.5))
#' test |> curve_pr(ci = ci_bootstrap(200)) |> autoplot() + ggplot2::theme_classic()
autoplot.hitmiss_roc <- function(object, ..., areas = NULL, decision = NULL, lang = NULL,
                                 terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  trace <- trace_or_average(object, c("fpr", "tpr"), trace_roc, areas)
  decision <- list(tally = decision, axes = c("fpr", "recall"))
  plot_curves(trace, guide_line(), area = "roc", decision = decision) +
    unit_square() +
    ggplot2::labs(x = say("plot.fpr"), y = say("plot.tpr"))
}

#' @rdname autoplot.hitmiss_roc
#' @export
autoplot.hitmiss_pr <- function(object, ..., areas = NULL, decision = NULL, lang = NULL,
                                terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  trace <- trace_or_average(object, c("recall", "precision"), trace_pr, areas)
  chance <- if ("prevalence" %in% names(trace$keys)) {
    prevalence_lines(arrange_series(trace$keys)$keys)
  }
  decision <- list(tally = decision, axes = c("recall", "precision"))
  plot_curves(trace, chance, steps = TRUE, area = "pr", decision = decision) +
    unit_square() +
    ggplot2::labs(x = metric_labels("recall"), y = metric_labels("precision"))
}

trace_or_average <- function(x, axes, trace_whole, areas) {
  if (is.data.frame(areas)) {
    return(set_field(trace_or_average(x, axes, trace_whole, FALSE), "assessed", areas))
  }
  if (!is.null(areas) && !rlang::is_bool(areas)) {
    abort_argument("areas", "TRUE, FALSE, NULL or a table from `assess()`", areas)
  }
  if (axes[[2]] %in% names(x) || !any(c("estimate", "sd", "folds") %in% names(x))) {
    trace <- trace_whole(x, whole = isTRUE(areas))
    return(if (isFALSE(areas)) set_field(trace, "area", NULL) else trace)
  }
  trace <- trace_curves(x, c(axes[[1]], "estimate", "sd"))
  trace$points$conf.low <- pmax(trace$points$estimate - trace$points$sd, 0)
  trace$points$conf.high <- pmin(trace$points$estimate + trace$points$sd, 1)
  trace
}

# Chance on a PR plot: grey where a panel's curves share it, and otherwise in each one's colour.
prevalence_lines <- function(keys) {
  keys <- vctrs::vec_slice(keys, !is.na(keys$prevalence))
  if (nrow(keys) == 0) {
    return(NULL)
  }
  keys$prevalence <- signif(keys$prevalence, 12)
  line <- function(data, mapping, ...) {
    ggplot2::geom_hline(
      mapping, data, ...,
      linetype = "dashed", linewidth = 0.4, show.legend = FALSE
    )
  }
  if (length(telling_keys(keys, "prevalence", ".panel")) > 0) {
    return(line(keys, ggplot2::aes(yintercept = .data$prevalence, colour = .data$.series)))
  }
  keys <- vctrs::vec_slice(keys, !duplicated(keys$.panel))
  line(keys, ggplot2::aes(yintercept = .data$prevalence), colour = guide_grey)
}

area_text <- function(area, view) {
  # A sum along the curve may miss a tie, such as 0.9735, by a bit, and round unlike `assess()`.
  area <- round(area, 12)
  text <- format_fixed(area, needed_digits(list(area), 3))
  ifelse(is.na(area), NA, say(paste0("plot.area.", view), text))
}

# The legend's labels, from a text (or NA) for each of `series`.
labels_with_areas <- function(series, text, two_lines = FALSE) {
  names <- levels(series)
  text <- text[match(names, series)]
  both <- if (two_lines) paste0(names, "\n", text) else say("plot.aside", names, text)
  ifelse(is.na(text), names, both)
}

# Stacks each panel's areas in a corner: low curves leave the top one free, others the bottom one.
area_layer <- function(keys, area, text, view) {
  rows <- which(!is.na(area))
  panel <- vctrs::vec_group_id(keys$.panel[rows])
  counts <- tabulate(panel)
  if (length(rows) == 0 || max(counts) > 6) {
    return(NULL)
  }
  on_top <- rep(rowsum(area[rows], panel)[, 1] / counts < 0.5, counts)
  rows <- rows[order(panel, keys$.series[rows])]
  keys <- vctrs::vec_slice(keys, rows)
  keys$.label <- text[rows]
  keys$.x <- as.double(on_top == (view == "pr"))
  keys$.y <- as.double(on_top)
  # In lines of text, which keep their spacing at any size of panel.
  line <- sequence(counts)
  keys$.drop <- ifelse(on_top, 1 + 1.4 * (line - 1), 1.4 * (line - rep(counts, counts)))
  ggplot2::geom_text(
    ggplot2::aes(
      .data$.x, .data$.y,
      label = .data$.label, colour = .data$.series, hjust = .data$.x, vjust = .data$.drop
    ),
    keys,
    size = 2.9, family = plot_font(match_lang()), inherit.aes = FALSE, show.legend = FALSE
  )
}
