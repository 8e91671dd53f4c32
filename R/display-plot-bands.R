#' Plot bands, swap sets and drift
#'
#' * [score_bands()]: each band's share of positives with its interval, and a cross at its
#'   `predicted` rate. Without the truth, each band's share of the cases.
#' * [swap_set()]: the same for each of the four sets, with its number of cases.
#' * [assess_drift()]: `psi` and `ks` for each group, with their intervals. A point is filled where
#'   the change is more than noise, at the 5% level. Dashed lines mark a `psi` of 0.1 and 0.25.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from one of the functions above.
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' rows <- transform(diabetes_scores, month = rep(1:4, each = 83))
#' test <- tally_scores(rows, diabetes, c(logistic, tree), positive = "Yes")
#' test |> score_bands(bins = 5) |> autoplot()
#' test |> at_threshold(0.5) |> swap_set() |> autoplot()
#' tally_unlabelled(rows, logistic, by = month) |> assess_drift(month) |> autoplot()
autoplot.hitmiss_bands <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  rows <- part_rows(object, "band")
  rows$.place <- factor(key_text(rows$band), unique(key_text(sort(rows$band))))
  is_predicted <- is.numeric(rows[["predicted"]]) && !all(is.na(rows$predicted + rows$observed))
  crosses <- if (is_predicted) {
    ggplot2::geom_point(
      ggplot2::aes(y = .data$predicted),
      shape = 4, size = 2.2, position = part_dodge(), na.rm = TRUE, show.legend = FALSE
    )
  }
  plot_parts(rows, crosses, if (is_predicted) say("plot.crosses")) +
    ggplot2::labs(x = say("plot.band"))
}

#' @rdname autoplot.hitmiss_bands
#' @export
autoplot.hitmiss_swaps <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  rows <- part_rows(object, "flagged_by")
  check_columns(rows, "reference", "`autoplot()`")
  named <- swap_labels(rows)
  rows$.place <- factor(named, unique(named[order(match(rows$flagged_by, swap_levels))]))
  rows$.label <- say("plot.cases", format_count(round(rows$n)))
  counts <- if (!all(is.na(rows$observed))) {
    ggplot2::geom_text(
      ggplot2::aes(y = .data$conf.high %|% .data$observed %|% 0, label = .data$.label),
      vjust = -0.6, size = 3, family = plot_font(match_lang()), position = part_dodge(),
      show.legend = FALSE
    )
  }
  plot_parts(rows, counts) + ggplot2::labs(x = say("column.flagged_by"))
}

# With the classifiers' own names, where the table compares just two.
swap_labels <- function(rows) {
  is_named <- count_distinct(rows, c("classifier", "reference")) == 1
  labels <- say(paste0("swap.", swap_levels))
  if (is_named) {
    names <- key_text(c(rows$classifier[[1]], rows$reference[[1]]))
    labels[2:3] <- say(paste0("swap.only_", swap_levels[2:3]), names)
  }
  labels[match(rows$flagged_by, swap_levels)] %|% key_text(rows$flagged_by)
}

# The names of the keys of a table with a row for each part of a set's cases.
part_keys <- function(x, part) {
  measures <- setdiff(names(x)[vapply(x, is.numeric, NA)], columns_before(x, part))
  own <- setdiff(assessment_keys, c(measures, "threshold"[part == "band"]))
  values <- c(setdiff(result_columns, own), measures)
  found <- find_keys(x, own, part, values, NULL, list(\(keys) has_repeats(x, c(keys, part))))
  unlist(found, use.names = FALSE)
}

part_rows <- function(x, part) {
  check_drawable(x, c("n", "observed", "conf.low", "conf.high"), part)
  check_plot_size(c(estimates = nrow(x)), "estimates")
  keys <- part_keys(x, part)
  rows <- pick_columns(x, union(keys, names(x)))
  rows$.series <- key_factor(rows, "classifier")
  rows$.panel <- panel_factor(
    rows, telling_keys(rows, setdiff(keys, "classifier"), "classifier")
  )
  rows$.share <- stats::ave(as.double(rows$n), rows$.series, rows$.panel, FUN = prop.table)
  rows
}

part_dodge <- function() ggplot2::position_dodge(width = 0.5)

plot_parts <- function(rows, layer = NULL, caption = NULL) {
  is_labelled <- !all(is.na(rows$observed))
  marks <- if (is_labelled) {
    ggplot2::geom_pointrange(
      ggplot2::aes(
        y = .data$observed, ymin = .data$conf.low %|% .data$observed,
        ymax = .data$conf.high %|% .data$observed, shape = .data$.series
      ),
      size = 0.35, linewidth = 0.6, position = part_dodge(), na.rm = TRUE
    )
  } else {
    ggplot2::geom_col(
      ggplot2::aes(y = .data$.share, fill = .data$.series),
      position = "dodge", width = 0.7, na.rm = TRUE
    )
  }
  ggplot2::ggplot(rows, ggplot2::aes(.data$.place, colour = .data$.series, group = .data$.series)) +
    marks +
    layer +
    series_scales(
      rows$.series, say("plot.key.classifier"),
      aesthetics = c("colour", if (is_labelled) "shape" else "fill")
    ) +
    ggplot2::scale_x_discrete(guide = axis_guide()) +
    ggplot2::scale_y_continuous(
      labels = short_numbers, limits = c(0, NA), expand = ggplot2::expansion(c(0.03, 0.1))
    ) +
    panel_facets(rows$.panel) +
    ggplot2::labs(y = say(if (is_labelled) "plot.observed" else "plot.case_share")) +
    plot_caption(
      if (!all(is.na(rows$conf.low))) say_at_level("plot.bars_interval", rows), caption,
      caption_notes(notes_of(rows)), unnamed_series(rows$.series)
    ) +
    plot_theme()
}

# By custom a shift is small below the first, and large above the second.
psi_limits <- c(0.1, 0.25)

#' @rdname autoplot.hitmiss_bands
#' @export
autoplot.hitmiss_drift <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_drawable(object, "p.value")
  rows <- estimate_rows(object)
  groups <- group_columns(rows)
  if (length(groups) == 0) {
    return(NextMethod())
  }
  is_scale <- \(name) is.numeric(unclass(rows[[name]])) && !is.factor(rows[[name]])
  across <- Find(is_scale, groups, right = TRUE) %||% groups[[length(groups)]]
  rows$.place <- if (is_scale(across)) rows[[across]] else key_factor(rows, across, FALSE)
  rows$.series <- key_factor(rows, "classifier")
  rows$.panel <- panel_factor(rows, c(setdiff(groups, across), "metric"))
  levels <- say(c("plot.changed", "plot.unchanged"))
  rows$.changed <- factor(levels[2 - (rows$p.value < 0.05) %in% TRUE], levels)
  limits <- vctrs::vec_expand_grid(
    .panel = unique(rows$.panel[rows$metric == "psi"]), limit = psi_limits
  )

  ggplot2::ggplot(rows, ggplot2::aes(
    .data$.place, .data$estimate,
    colour = .data$.series, group = .data$.series
  )) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$limit), limits, linetype = "dashed", colour = "grey55"
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$.low, ymax = .data$.high),
      alpha = 0.45, na.rm = TRUE, show.legend = FALSE
    ) +
    (if (vctrs::vec_unique_count(rows$.place) > 1) ggplot2::geom_line(na.rm = TRUE)) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$.changed), fill = "white", size = 2, na.rm = TRUE
    ) +
    ggplot2::scale_shape_manual(name = NULL, values = c(19, 21), limits = levels) +
    series_scales(rows$.series, say("plot.key.classifier"), aesthetics = "colour") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::guides(x = axis_guide()) +
    panel_facets(rows$.panel, scales = "free_y", ncol = if (length(groups) == 1) 1 else 2) +
    ggplot2::labs(
      x = valid_text(across),
      y = say("plot.drift_from", toString(unique(rows$reference)))
    ) +
    plot_caption(
      if (!all(is.na(rows[["conf.low"]]))) say_at_level("plot.bars_interval", rows),
      if (nrow(limits) > 0) say("plot.psi_limits"),
      estimate_caveats(rows), unnamed_series(rows$.series)
    ) +
    plot_theme()
}
