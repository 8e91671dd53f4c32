# Keeps a plot readable in a language that needs a font of its own, whatever theme is added to it.

# Empty if the device's own will do.
language_font <- function(lang) {
  system <- switch(Sys.info()[["sysname"]], Darwin = "macos", Windows = "windows", "linux")
  say(paste0("language.font.", system), lang = lang)
}

# The language whose font serves users' Chinese names, where the output's language has none.
chinese <- "zh-TW"

has_chinese <- function(text) any(grepl("[\u3400-\u9fff]", valid_text(text), perl = TRUE))

plot_font <- function(lang) {
  font <- language_font(lang)
  # pdf() stops at a family that it does not know, so the name stands for one of its own.
  if (font != "" && !font %in% names(grDevices::pdfFonts())) {
    stand_in <- grDevices::pdfFonts(say("language.font.pdf", lang = lang))
    do.call(grDevices::pdfFonts, rlang::set_names(stand_in, font))
  }
  # Windows' own devices, png() among them, know a family only once it is listed.
  if (font != "" && .Platform$OS.type == "windows" && !font %in% names(grDevices::windowsFonts())) {
    do.call(grDevices::windowsFonts, rlang::set_names(list(grDevices::windowsFont(font)), font))
  }
  font
}

# Added to a plot, this marks it if its language, or the user's Chinese names, need a font.
font_keeper <- function(lang) structure(list(lang = lang), class = "hitmiss_font")

#' @rawNamespace S3method(ggplot2::ggplot_add, hitmiss_font, add_font_keeper)
add_font_keeper <- function(object, plot, ...) {
  names <- c(lapply(plot$data, levels), plot$data[[".panel"]][1], Filter(is.character, plot$labels))
  has_font <- language_font(object$lang) != ""
  if (has_font || has_chinese(as.character(unlist(names)))) {
    attr(plot, "hitmiss_font_of") <- if (has_font) object$lang else chinese
    class(plot) <- union("hitmiss_own_font", class(plot))
  }
  plot
}

# A complete theme resets the family. One that the user named stays.
#' @rawNamespace S3method(ggplot2::ggplot_build, hitmiss_own_font, build_in_font)
build_in_font <- function(plot, ...) {
  font <- plot_font(attr(plot, "hitmiss_font_of"))
  class(plot) <- setdiff(class(plot), "hitmiss_own_font")
  if (all(plot$theme$text$family %in% "")) {
    plot <- plot + ggplot2::theme(text = ggplot2::element_text(family = font))
  }
  device <- names(grDevices::dev.cur())
  if (device %in% c("pdf", "postscript", "xfig", "pictex")) {
    cli::cli_inform(class = "hitmiss_message", c(
      "{.fn {device}} does not embed the font {font}, so this plot's text may not show.",
      i = "Use {.fn cairo_pdf} or {.fn ragg::agg_png}: {.code ggsave(file, device = cairo_pdf)},
           or the chunk option {.code dev = \"cairo_pdf\"}."
    ))
  }
  ggplot2::ggplot_build(plot, ...)
}
