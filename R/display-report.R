# A report is a named list of sections, and a section a page that may also hold a heading and
# figures. Its tables and figures are numbered.

# `height` is in inches.
figure_block <- function(plot, caption, height = 3.3) {
  plot <- plot + ggplot2::theme(text = ggplot2::element_text(size = 9.5))
  list(type = "figure", plot = plot, caption = caption, height = height)
}

# `...` are blocks, pages, and strings for paragraphs.
new_section <- function(name, ...) {
  as_page <- function(part) {
    if (is.character(part) && length(part) > 0) {
      list(text_block("text", paste(part, collapse = say("note.separator"))))
    } else if (is.null(part[["type"]])) {
      part
    } else {
      list(part)
    }
  }
  heading <- text_block("heading", say(paste0("report.heading.", name)))
  unlist(lapply(list(heading, ...), as_page), recursive = FALSE)
}

# A section that does not apply is empty, so that a template can name them all.
new_report <- function(sections) {
  counts <- c(table = 0, figure = 0)
  number <- function(block) {
    if (!is.null(block$caption)) {
      counts[[block$type]] <<- counts[[block$type]] + 1
      block$caption <- say(paste0("report.", block$type), counts[[block$type]], block$caption)
    }
    block
  }
  sections <- lapply(sections, \(page) structure(lapply(page, number), class = "hitmiss_section"))
  structure(sections, class = "hitmiss_report")
}

#' @export
print.hitmiss_section <- function(x, ...) {
  local_print_options(...)
  if (length(x) > 0) print_page(x)
  for (block in x) if (block$type == "figure") print(block$plot)
  invisible(x)
}

#' @export
print.hitmiss_report <- function(x, ...) {
  local_print_options(...)
  print(whole_report(x))
  invisible(x)
}

whole_report <- function(x) {
  structure(unlist(lapply(unname(x), unclass), recursive = FALSE), class = "hitmiss_section")
}

#' @rawNamespace S3method(knitr::knit_print, hitmiss_section, knit_section)
knit_section <- function(x, ...) if (length(x) > 0) knit_page(x) else knitr::asis_output("")

#' @rawNamespace S3method(knitr::knit_print, hitmiss_report, knit_report)
knit_report <- function(x, ...) knit_section(whole_report(x))
