#' Plot a ranking
#'
#' A row for each classifier, best first, with its estimate, its limits and the ranks that it may
#' have. Those that cannot be told from the best are in colour. Each ranking has a panel.
#'
#' @inheritSection autoplot.hitmiss_roc All plots
#' @inheritParams autoplot.hitmiss_roc
#' @param object A tibble from [assess_ranks()].
#' @return A ggplot.
#' @family plots
#' @export
#' @examples
#' models <- transform(diabetes_scores, both = (logistic + tree) / 2, rounded = round(logistic))
#' tally_scores(models, diabetes, c(logistic, tree, both, rounded), positive = "Yes") |>
#'   assess_ranks(auc) |>
#'   autoplot()
autoplot.hitmiss_ranks <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_drawable(object, "rank")
  rows <- estimate_rows(object)
  subtitle <- constant_settings(rows)
  metrics <- unique(metric_labels(key_text(rows$metric)))
  apart <- c(group_columns(rows), telling_settings(rows, NULL), "metric"[length(metrics) > 1])
  rows$.panel <- panel_factor(rows, Filter(\(name) !is_lone_average(rows, name), apart))
  title <- if (length(metrics) > 1) estimate_title(rows) else ranked_title(rows, metrics)
  rows <- with_log_panels(vctrs::vec_slice(rows, order(rows$.panel, rows$rank)))
  # A classifier has its own place in each panel.
  rows$.row <- factor(seq_len(nrow(rows)))
  labels <- key_text(rows$classifier)
  # The fonts of pdf() have no dash, so the range takes a word.
  ranks <- format_ranks(rows, "table.signed_interval")
  labels <- ifelse(is.na(rows$rank), labels, say("ranks.row", labels, ranks))
  standings <- say(c("ranks.contender", "ranks.ruled_out"))
  rows$.series <- factor(standings[1 + (fact_of(rows, "rank.low") > 1) %in% TRUE], standings)
  has_limits <- !all(is.na(fact_of(rows, "rank.low")))
  standing <- function(aesthetic, values) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      name = NULL, values = rlang::set_names(values, standings),
      guide = if (has_limits) "legend" else "none"
    )
  }

  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$.row)) +
    axis_anchors(rows, "x", has_own_axes = FALSE) +
    estimate_layer(NULL, 1) +
    standing("colour", c(series_palette[[1]], guide_grey)) +
    standing("shape", c(16, 1)) +
    ggplot2::scale_y_discrete(
      limits = rev, breaks = \(all) all[named_places(length(all), 60)],
      labels = \(places) labels[as.integer(places)]
    ) +
    estimate_axis(rows, "x", breaks = 5) +
    panel_facets(rows$.panel, scales = if (length(metrics) > 1) "free" else "free_y") +
    ggplot2::labs(x = title, y = NULL, subtitle = subtitle) +
    plot_caption(
      describe_lines(rows), if (has_limits) say("ranks.caption"), estimate_caveats(rows)
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}

# One average over the classes goes in the axis's title, and needs no panel.
is_lone_average <- function(rows, name) {
  name == ".row" && all(is.na(rows[["class"]])) && count_distinct(rows, name) == 1
}

ranked_title <- function(rows, metric) {
  is_mean <- !all(is.na(rows[["average"]])) && is_lone_average(rows, ".row")
  if (is_mean) say("plot.aside", metric, rows$.row[[1]]) else metric
}

# Such as "2 (1-4)". A rank that is certain needs no range.
format_ranks <- function(rows, range = "table.interval") {
  low <- fact_of(rows, "rank.low")
  high <- fact_of(rows, "rank.high")
  ranks <- format_fixed(rows$rank, 0)
  ranged <- say("table.with_interval", ranks, say(range, low, high))
  ifelse((low < high) %in% TRUE, ranged, ranks)
}

has_ranks <- function(rows) "rank" %in% setdiff(names(rows), columns_before(rows, "metric"))

# The ranks as rows of one more metric, which gives them their cells in a table.
rank_rows <- function(rows) {
  ranks <- vctrs::vec_slice(rows, !is.na(rows$rank))
  ranks$metric <- say("ranks.by", column_labels(ranks$metric))
  if (count_distinct(rows, "metric") == 1) ranks$metric[] <- "rank"
  ranks
}
