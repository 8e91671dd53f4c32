#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

# What all plots share. Beside a result's own columns, their data has `.panel`, `.series` (what a
# colour stands for) and `.curve` (what a line joins).

# Okabe and Ito's colours, without the yellow that is faint on white.
series_palette <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
guide_grey <- "grey55"
most_legend_entries <- 30

series_colours <- function(count) {
  if (count <= length(series_palette)) {
    return(series_palette[seq_len(count)])
  }
  scales::viridis_pal(end = 0.9)(count)
}

# One legend for all of a series' aesthetics. Where colours are many, dashes and shapes help them.
series_scales <- function(series, title, labels = levels(series),
                          aesthetics = c("colour", "linetype")) {
  count <- nlevels(series)
  helpers <- if (count > length(series_palette)) 1:4 else 1
  values <- list(
    colour = series_colours(count), fill = series_colours(count),
    linetype = c("solid", "42", "11", "4111")[helpers], shape = c(16, 17, 15, 18)[helpers]
  )
  height <- if (count > 12) 0.8 else if (any(grepl("\n", labels, fixed = TRUE))) 1.9
  legend <- ggplot2::guide_legend(order = 1, keyheight = height, keywidth = 1.6)
  lapply(aesthetics, function(aesthetic) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      name = title, values = rep_len(values[[aesthetic]], count), limits = levels(series),
      labels = labels, guide = if (count > most_legend_entries) "none" else legend
    )
  })
}

plot_theme <- function() {
  theme <- ggplot2::theme_bw(base_family = plot_font(match_lang())) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(0.9, "lines"),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(size = ggplot2::rel(0.9)),
      plot.caption = ggplot2::element_text(colour = "grey35", hjust = 0),
      plot.caption.position = "plot"
    )
  list(theme, font_keeper(match_lang()))
}

# What ggplot2 draws in about a minute; ?hitmiss-limits states them.
plot_limits <- c(panels = 200, curves = 2000, estimates = 1e4, cells = 1e6)

# `factors` are counts, named for what they count, whose product is the number of `what`.
check_plot_size <- function(factors, what) {
  scale <- getOption("hitmiss.plot_scale", 1)
  if (!is_number(scale) || scale <= 0) abort_argument("hitmiss.plot_scale", "above 0", scale)
  check_product(
    factors, plot_limits[[what]] * scale, paste(what, "in one plot"),
    "Plot fewer rows of a result, merge groups with {.fn tally_pool}, draw their mean with
     {.code plot(assess(average_over(x, group)))}, or raise the option {.code hitmiss.plot_scale}
     from {getOption('hitmiss.plot_scale', 1)}."
  )
}

panel_facets <- function(panel, ...) {
  check_plot_size(c(panels = nlevels(panel)), "panels")
  if (any(levels(panel) != "")) ggplot2::facet_wrap(".panel", ...)
}

axis_guide <- function(angle = NULL) {
  if (!is.null(angle)) {
    return(ggplot2::guide_axis(angle = angle))
  }
  ggplot2::guide_axis(check.overlap = TRUE)
}

short_numbers <- function(x) trimws(formatC(x, digits = 12, format = "fg", big.mark = ","))

# From 0 to `top`, with any room that is needed below.
unit_square <- function(top = 1, bottom = 0) {
  breaks <- scales::breaks_extended()(c(0, top))
  list(
    ggplot2::scale_x_continuous(breaks = breaks, labels = short_numbers, guide = axis_guide()),
    ggplot2::scale_y_continuous(breaks = breaks, labels = short_numbers),
    ggplot2::coord_fixed(xlim = c(0, top), ylim = c(bottom, top))
  )
}

# A dashed line to judge a curve by. Its data has no `.panel` unless it differs between panels.
guide_line <- function(data = data.frame(x = 0:1, y = 0:1)) {
  ggplot2::geom_path(
    ggplot2::aes(.data$x, .data$y), data,
    colour = guide_grey, linetype = "dashed", linewidth = 0.4, inherit.aes = FALSE
  )
}

# `numbers` are the columns that the plot places on an axis.
check_drawable <- function(x, numbers, others = NULL) {
  check_columns(x, c("classifier", others, numbers), "`autoplot()`")
  if (nrow(x) == 0) {
    abort_data(c("There are no rows to draw.", i = "Check the filter that made this table."))
  }
  for (name in numbers) {
    if (!is.numeric(x[[name]]) && !all(is.na(x[[name]]))) {
      abort_data(c(
        "{.fn autoplot} needs numbers in {.field {name}}, not {describe(x[[name]])}.",
        i = "Draw the result before you format it."
      ))
    }
  }
}

interval_columns <- function(x) {
  if (any(c("conf.low", "conf.high") %in% names(x))) c("conf.low", "conf.high")
}
