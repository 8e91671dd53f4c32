# Writes a page as Pandoc's Markdown, for HTML, Word and PDF.

knit_page <- function(page) {
  if (!identical(knitr::opts_knit$get("out.format"), "markdown")) {
    return(print_page(page))
  }
  if (knitr::pandoc_to("docx")) page <- attach_footnotes(page)
  blocks <- vapply(page, \(block) paste(markdown_block(block), collapse = "\n"), "")
  if (knitr::is_latex_output()) blocks <- latex_section(paste0(latex_room(page), blocks), page)
  text <- paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n")
  knitr::asis_output(text, meta = if (knitr::is_latex_output()) latex_needs(page, text))
}

# An interval must not break at its dash, and some builds of Bootstrap set every header to the left.
table_style <- paste(
  "<style>.hitmiss td[align=right] {white-space: nowrap}",
  ".hitmiss table {width: auto; min-width: 50%}",
  ".hitmiss th[align=right] {text-align: right}</style>"
)

most_unbroken_rows <- 20

# For each block, what starts a new page if a captioned table would not fit on this one, or if a
# heading or title would be parted from what follows.
latex_room <- function(page) {
  types <- vapply(page, `[[`, "", "type")
  lines <- vapply(page, function(block) {
    if (is.null(block$caption)) {
      return(0)
    }
    rows <- min(lengths(block$columns), most_unbroken_rows)
    if (block$type == "figure") 6 * block$height + 4 else rows + 5
  }, 0)
  first <- vapply(which(types == "heading"), function(at) {
    own <- lines[cumsum(types == "heading") == sum(types[1:at] == "heading")]
    c(own[own > 0], 0)[[1]]
  }, 0)
  lines[types == "heading"] <- first + 6
  lines[types == "title"] <- 6
  # An overfull page is about to break anyway, and its last lines would get a page to themselves.
  test <- paste0(
    "\\penalty0\\ifdim\\pagetotal<\\pagegoal",
    "\\ifdim\\dimexpr\\pagegoal-\\pagetotal<%.0f\\baselineskip\\newpage\\fi\\fi"
  )
  tests <- paste0(raw_latex(sprintf(test, lines)), "\n\n")
  ifelse(lines > 0 & types != "figure", tests, "")
}

raw_latex <- function(code) paste0("```{=latex}\n", code, "\n```")

is_section <- function(page) any(vapply(page, `[[`, "", "type") == "heading")

# A report's captions bring their own numbers, and its figures stay in their section. The group
# keeps both settings from the rest of the document.
latex_section <- function(blocks, page) {
  if (!is_section(page)) {
    return(blocks)
  }
  start <- "\\begingroup\\captionsetup{labelformat=empty}\\floatplacement{figure}{H}"
  c(raw_latex(start), blocks, raw_latex("\\endgroup"))
}

latex_needs <- function(page, text) {
  needs_font <- has_chinese(c(text, unlist(rmarkdown::metadata[c("title", "author")]))) &&
    !any(grepl("ctex|CJK|luatexja", unlist(rmarkdown::metadata[["header-includes"]])))
  packages <- c(if (is_section(page)) c("caption", "float"), if (needs_font) "iftex")
  c(
    lapply(packages, rmarkdown::latex_dependency),
    if (needs_font) list(rmarkdown::latex_dependency("etoolbox", extra_lines = latex_font()))
  )
}

# XeLaTeX and LuaLaTeX drop Chinese without a word unless they have a font for it. Only LaTeX knows
# which of them is running, and whether the document has set a font of its own.
latex_font <- function() {
  set_font <- function(engine, package, command) {
    sprintf(
      "\\ifbool{%1$s}{\\ifcsdef{%3$s}{}{\\usepackage{%2$s}\\%3$s{%4$s}}}{}",
      engine, package, command, language_font(chinese)
    )
  }
  c(
    set_font("XeTeX", "xeCJK", "setCJKmainfont"),
    set_font("LuaTeX", "luatexja-fontspec", "setmainjfont")
  )
}

# Knits `x` in a chunk of its own, which has the document's options and those in `...`.
knit_alone <- function(x, ...) {
  shown <- "echo = FALSE, eval = TRUE, include = TRUE, results = 'markup', cache = FALSE"
  options <- toString(c(shown, sprintf("%1$s = %1$s", names(list(...)))))
  knitr::knit_child(
    text = c(paste0("```{r, ", options, "}"), "x", "```"),
    envir = list2env(list(x = x, ...), parent = baseenv()), quiet = TRUE
  )
}

markdown_figure <- function(block) {
  caption <- escape_markdown(block$caption)
  knit_alone(
    block$plot, fig.width = 6.3, fig.height = block$height, fig.retina = 1, fig.cap = caption
  )
}

# A block's lines, with what the output format needs. A footnote is in its table's type.
markdown_block <- function(block) {
  role <- if (isTRUE(block$is_footnote)) "footnote" else block$type
  format <- if (knitr::is_latex_output()) "latex" else knitr::pandoc_to()
  if (isTRUE(block$starts_page)) role <- "page"
  switch(paste(format, role),
    # R Markdown's filter turns this into Word's page break too.
    "docx page" = ,
    "latex page" = c("\\newpage", "", markdown_lines(block)),
    # A style that stays on the page of what follows.
    "docx title" = word_paragraph(markdown_lines(block), "Definition Term"),
    "html table" = c(table_style, "", "::: hitmiss", markdown_lines(block), ":::"),
    "latex footnote" = c("\\begingroup\\small", "", markdown_lines(block), "", "\\endgroup"),
    # Or a table's footnotes would lie nearer to the next one.
    "latex table" = c(
      raw_latex("\\begingroup\\small\\setlength{\\LTpost}{0pt}"), "", markdown_lines(block), "",
      raw_latex("\\endgroup")
    ),
    markdown_lines(block)
  )
}

markdown_lines <- function(block) {
  switch(block$type,
    heading = paste("##", escape_markdown(block$text)),
    figure = markdown_figure(block),
    numbered = paste0(seq_along(block$text), ". ", escape_markdown(block$text)),
    title = paste0("**", escape_markdown(trimws(block$text)), "**"),
    text = escape_markdown(block$text),
    bullets = paste("-", escape_markdown(block$text)),
    facts = paste0("- **", block$names, "** ", escape_markdown(block$text)),
    table = markdown_table(block)
  )
}

# How many digits fit across the page, with two for each column's margins.
page_room <- function() {
  switch(knitr::pandoc_to() %||% "html", docx = 106, latex = 107, Inf)
}

# A number must not wrap, since it would break at its dash. Headers and names may, between words.
least_width <- function(column, left, longest_name) {
  words <- unlist(strsplit(column, "[ \n]|(?<=[\u4e00-\u9fff]{3})", perl = TRUE))
  whole <- text_width(unlist(strsplit(column[-1], "\n", fixed = TRUE)))
  if (left) whole <- pmin(whole, longest_name)
  bold <- text_width(strsplit(column[[1]], "[ \u4e00-\u9fff]")[[1]]) * 1.2
  # Word breaks a name that does not fit, in a font that may be wide.
  slack <- if (left && knitr::pandoc_to("docx")) 1.3 else 1
  max(slack * c(text_width(words), bold) + 1, whole, 1) + 2
}

markdown_table <- function(block) {
  room <- page_room()
  if (knitr::pandoc_to("docx")) block <- stack_intervals(block)
  least <- unlist(Map(least_width, block$columns, block$left, 20))
  if (sum(least) > room) least <- unlist(Map(least_width, block$columns, block$left, 10))
  wanted <- pmax(vapply(block$columns, \(column) max(text_width(column)), 0) + 2, least)
  parts <- lapply(table_parts(least, block$left, room), function(part) {
    more <- (wanted - least)[part]
    widths <- least[part] + more * min(max(room - sum(least[part]), 0) / max(sum(more), 1), 1)
    list(columns = block$columns[part], left = block$left[part], widths = widths)
  })
  caption <- if (!is.null(block$caption)) one_line(block$caption)
  if (knitr::pandoc_to("docx")) {
    return(word_tables(parts, caption, block$footnotes))
  }
  lines <- lapply(parts, \(part) c(do.call(pipe_table, part), ""))
  if (!is.null(caption)) lines[[1]] <- c(lines[[1]], paste("Table:", escape_markdown(caption)), "")
  utils::head(unlist(lines), -1)
}

# Pandoc shares out the page's width by the dashes, if they are long enough. `knitr::kable()` sets
# them by each column's longest text, so a long name makes the numbers wrap. A narrow table keeps
# its own width, or its numbers would stand a page away from their names.
pipe_table <- function(columns, left, widths) {
  # The shares are of what the margins leave.
  if (sum(widths) >= 66) widths <- (widths - 2) * max(1, 400 / sum(widths))
  dashes <- strrep("-", round(widths))
  rules <- ifelse(left, paste0(":", dashes), paste0(dashes, ":"))
  columns <- Map(\(text, rule) append(escape_markdown(text), rule, 1), columns, rules)
  paste0("|", do.call(paste, c(columns, sep = "|")), "|")
}

# Brackets become entities, since R Markdown reads a backslash before one as the start of maths.
escape_markdown <- function(text) {
  text <- gsub("([!\"#$%&'*+:<=>?@^_`{}~])", "\001\\1", text)
  text <- gsub("([-.])(?=\\1)|^([-.])(?= )", "\001\\1\\2", text, perl = TRUE)
  text <- sub("^(\\w+)[.] ", "\\1\001. ", text)
  text <- sub("^([(]?\\w+)[)] ", "\\1&#41; ", text)
  for (mark in c("\\", "[", "]", "|")) {
    text <- gsub(mark, sprintf("&#%d;", utf8ToInt(mark)), text, fixed = TRUE)
  }
  chartr("\001", "\\", text)
}
