# A table of metrics over its groups: which column runs along the plot, and the trend over it.

is_continuous <- function(column) {
  inherits(column, c("Date", "POSIXct")) || (is.numeric(column) && !is.object(column))
}

# Names of columns that count time, in English and Chinese.
time_words <- paste0(
  "(^|[^a-z])(year|yr|quarter|month|week|day|date|hour|minute|time|period|age|epoch|step|vintage)",
  "(s|ly)?($|[^a-z])|[\u5e74\u5b63\u6708\u9031\u5468\u65e5\u671f\u6642]"
)

# Whole numbers are mostly names, as for sites, studies and folds, and a line must not join those.
is_ordered_axis <- function(column, name) {
  words <- tolower(gsub("([a-z])([A-Z])", "\\1 \\2", valid_text(name)))
  is_continuous(column) &&
    (is.object(column) || any(column != round(column), na.rm = TRUE) || grepl(time_words, words))
}

# The columns to plot along: the one in `quo`, or the last ordered axis that varies, or else all the
# groups, which are then marked `as_rows`.
pick_along <- function(quo, rows) {
  groups <- group_columns(rows)
  if (rlang::quo_is_null(quo)) {
    varies <- \(name) is_ordered_axis(rows[[name]], name) && count_distinct(rows, name) > 1
    return(Find(varies, groups, right = TRUE) %||% structure(groups, as_rows = TRUE))
  }
  keys <- c(groups, inner_keys(rows, decision_keys))
  picked <- rlang::try_fetch(names(tidyselect::eval_select(quo, rows)), error = \(error) NULL)
  if (length(picked) != 1 || !picked %in% keys) {
    abort_call(c(
      "{.arg x} must pick one group or setting, and {.code {rlang::as_label(quo)}} does not.",
      i = if (length(keys) > 0) "This table has {.field {valid_text(keys)}}.",
      i = if (length(keys) == 0) "This table has none. Tally with {.arg by}."
    ))
  }
  picked
}

is_trend <- function(rows, along) {
  is.null(attr(along, "as_rows")) && is_continuous(rows[[along]]) &&
    count_distinct(rows, along) > 1
}

plot_trend <- function(rows, along) {
  apart <- c(setdiff(group_columns(rows), along), setdiff(telling_settings(rows, along), along))
  unplaced <- sum(is.na(rows[[along]]))
  rows <- vctrs::vec_slice(rows, !is.na(rows[[along]]))
  rows$.series <- key_factor(rows, "classifier")
  rows$.panel <- panel_factor(rows, c(apart, "metric"))
  subtitle <- constant_settings(rows)
  rows$.row <- rows[[along]]
  rows <- with_log_panels(rows)
  places <- count_distinct(rows, along)
  metrics <- count_distinct(rows, "metric")
  has_band <- any(!is.na(rows$.low))

  ggplot2::ggplot(rows, ggplot2::aes(
    .data$.row, .data$estimate,
    colour = .data$.series, group = .data$.series
  )) +
    axis_anchors(rows, "y", has_own_axes = length(apart) > 0) +
    trend_layers(rows, linewidth = if (places > 40) 0.4 else 0.7) +
    ggplot2::geom_point(size = if (places > 40) 0.3 else 1.5, na.rm = TRUE) +
    series_scales(
      rows$.series, say("plot.key.classifier"),
      aesthetics = c("colour", "linetype", if (has_band) "fill")
    ) +
    along_axis(rows$.row) +
    estimate_axis(rows, "y", breaks = 5) +
    estimate_facets(
      rows, "y", is_free = TRUE, ncol = if (length(apart) > 0) metrics else 1 + (metrics > 3)
    ) +
    ggplot2::labs(
      x = if (along %in% decision_keys) say(paste0("plot.key.", along)) else valid_text(along),
      y = estimate_title(rows), subtitle = subtitle
    ) +
    plot_caption(
      describe_lines(rows, "band"), estimate_caveats(rows),
      if (unplaced > 0) say("plot.unplaced", format_count(unplaced), along),
      unnamed_series(rows$.series)
    ) +
    plot_theme()
}

# An undefined value leaves a gap in the line and in its band.
trend_layers <- function(rows, linewidth) {
  series <- vctrs::vec_group_id(rows[c(".panel", ".series")])
  with_two <- function(values) {
    vctrs::vec_slice(rows, tabulate(series[!is.na(values)], max(series))[series] > 1)
  }
  band <- ggplot2::aes(ymin = .data$.low, ymax = .data$.high, fill = .data$.series)
  banded <- with_two(rows$.low)
  joined <- with_two(rows$estimate)
  list(
    if (nrow(banded) > 0) {
      ggplot2::geom_ribbon(
        band, banded,
        colour = NA, alpha = 0.18, show.legend = FALSE, na.rm = TRUE
      )
    },
    if (nrow(joined) > 0) {
      ggplot2::geom_line(
        ggplot2::aes(linetype = .data$.series), joined,
        linewidth = linewidth, na.rm = TRUE
      )
    }
  )
}

# Dates are in figures, which suit every language.
along_axis <- function(values) {
  few <- if (vctrs::vec_unique_count(values) <= 12) sort(unique(values)) else ggplot2::waiver()
  if (inherits(values, "Date")) {
    is_monthly <- \(dates) all(format(dates, "%d") %in% c("01", NA))
    labels <- \(dates) format(dates, if (is_monthly(dates)) "%Y-%m" else "%Y-%m-%d")
    ggplot2::scale_x_date(
      breaks = few, labels = labels, expand = ggplot2::expansion(0.07), guide = axis_guide()
    )
  } else if (is.numeric(values)) {
    ggplot2::scale_x_continuous(breaks = few, labels = key_text, guide = axis_guide())
  } else if (is.factor(values)) {
    widest <- max(text_width(unlist(strsplit(levels(values), "\n", fixed = TRUE))))
    named <- levels(values)[named_places(nlevels(values), 100 / (widest + 2))]
    ggplot2::scale_x_discrete(breaks = named, guide = axis_guide())
  }
}
