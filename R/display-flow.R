# A flow diagram, as a report's figure.

# `levels` run from the top. Each is a list of boxes, and each box its lines of text. A level's only
# box leads to all those below it, and otherwise each box leads to the one under it.
flow_figure <- function(levels, caption) {
  across <- max(lengths(levels))
  rlang::local_options(width = floor(84 / across))
  levels <- lapply(levels, lapply, \(box) trimws(unlist(lapply(one_line(box), wrap_text))))
  # The unit of height is a line of text.
  heights <- vapply(levels, \(boxes) max(lengths(boxes)), 0) + 0.8
  gap <- 2
  tops <- -(cumsum(heights + gap) - heights - gap)
  level <- rep(seq_along(levels), lengths(levels))
  boxes <- vctrs::data_frame(
    x = (sequence(lengths(levels)) - 0.5) / lengths(levels)[level],
    top = tops[level], bottom = (tops - heights)[level],
    text = vapply(unlist(levels, recursive = FALSE), paste, "", collapse = "\n", USE.NAMES = FALSE)
  )
  arrows <- boxes[level > 1, c("x", "top")]
  arrows$from <- ifelse(lengths(levels)[level[level > 1] - 1] == 1, 0.5, arrows$x)
  arrows$bend <- arrows$top + gap / 2
  line <- function(x, y, xend, yend, ...) {
    ends <- vctrs::data_frame(x = x, y = y, xend = xend, yend = yend)
    mapping <- ggplot2::aes(.data$x, .data$y, xend = .data$xend, yend = .data$yend)
    ggplot2::geom_segment(mapping, ends, linewidth = 0.3, ...)
  }
  tip <- ggplot2::arrow(length = ggplot2::unit(4, "pt"), type = "closed")
  font <- plot_font(if (has_chinese(boxes$text)) chinese else match_lang())
  half <- 0.47 / across
  plot <- ggplot2::ggplot(boxes) +
    line(arrows$from, arrows$top + gap, arrows$from, arrows$bend) +
    line(arrows$from, arrows$bend, arrows$x, arrows$bend) +
    line(arrows$x, arrows$bend, arrows$x, arrows$top, arrow = tip) +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$x - half, xmax = .data$x + half, ymin = .data$bottom, ymax = .data$top
      ),
      fill = "white", colour = "black", linewidth = 0.3
    ) +
    ggplot2::geom_text(
      ggplot2::aes(.data$x, (.data$top + .data$bottom) / 2, label = .data$text),
      size = 3, family = font
    ) +
    ggplot2::theme_void()
  figure_block(plot, caption, -0.19 * min(boxes$bottom))
}
