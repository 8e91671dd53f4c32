# Writes tables for Word with flextable, since Markdown can't ask for smaller type, or for a table
# to stay on one page. Other formats do without it: it can't write GitHub's Markdown, and its LaTeX
# needs packages that a small TeX lacks.

# Gives each table the text of the footnotes that follow it, so that they share a page.
attach_footnotes <- function(page) {
  runs <- split(page, cumsum(!vapply(page, \(block) isTRUE(block$is_footnote), NA)))
  unlist(recursive = FALSE, lapply(unname(runs), function(run) {
    if (run[[1]]$type != "table") {
      return(run)
    }
    list(c(run[[1]], list(footnotes = unlist(lapply(run[-1], `[[`, "text")))))
  }))
}

# `style` is one of Pandoc's reference document.
word_paragraph <- function(markdown, style) {
  c(sprintf('::: {custom-style="%s"}', style), markdown, ":::", "")
}

# Fonts differ in width, and in a full table a wide one would break an interval at its dash. So
# there, intervals go on a second line.
stack_intervals <- function(block) {
  interval <- " ?([(\uff08][0-9.,]+\u2013)"
  cells <- !block$left
  if (sum(unlist(Map(least_width, block$columns, block$left, 20))) > 0.8 * page_room()) {
    block$columns[cells] <- lapply(block$columns[cells], \(own) sub(interval, "\n\\1", own))
  }
  block
}

# `parts` are list(columns, left, widths).
word_tables <- function(parts, caption, footnotes) {
  rlang::check_installed("flextable", "to write tables in Word.")
  parts[[length(parts)]]$footnotes <- footnotes
  # Word would join two tables that touch.
  gap <- word_paragraph("&nbsp;", "Compact")
  c(
    if (!is.null(caption)) word_paragraph(escape_markdown(caption), "Table Caption"),
    unlist(lapply(parts, \(part) c(do.call(word_table, part), "", gap)))
  )
}

word_table <- function(columns, left, widths, footnotes = character()) {
  names(columns) <- paste0("x", seq_along(columns))
  is_short <- length(columns[[1]]) <= most_unbroken_rows
  table <- flextable::flextable(list2DF(lapply(columns, `[`, -1))) |>
    flextable::set_header_labels(values = lapply(columns, `[[`, 1)) |>
    flextable::align(j = which(!left), align = "right", part = "all") |>
    flextable::add_footer_lines(footnotes) |>
    flextable::bold(part = "header") |>
    flextable::font(fontname = NA_character_, part = "all") |> # The document's own.
    flextable::fontsize(size = 9, part = "all") |>
    flextable::padding(padding.top = 2, padding.bottom = 2, part = "all") |>
    flextable::width(width = min(max(0.08 * sum(widths), 4), 6.5) * widths / sum(widths)) |>
    flextable::set_table_properties(opts_word = list(split = FALSE, keep_with_next = is_short))
  # Later versions of flextable ignore that option, and have a function for it.
  paginate <- asNamespace("flextable")$paginate
  if (!is.null(paginate)) table <- paginate(table, init = is_short, hdr_ftr = TRUE)
  # flextable would repeat the caption of the user's chunk.
  knit_alone(table)
}
