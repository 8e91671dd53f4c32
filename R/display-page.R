# A page is a list of blocks of plain text, which the console and knitr each lay out in their way.

text_block <- function(type, text) if (length(text) > 0) list(type = type, text = one_line(text))

# `columns` is a list of character vectors. The first `left` are aligned left, and the rest right.
table_block <- function(header, columns, left = 1) {
  columns <- unname(Map(\(name, cells) one_line(c(name, cells)), header, columns))
  list(type = "table", columns = columns, left = seq_along(columns) <= left)
}

# Short facts, each after its name.
facts_block <- function(names, text) list(type = "facts", names = names, text = one_line(text))

new_page <- function(...) Filter(Negate(is.null), list(...))

one_line <- function(text) gsub("[[:cntrl:]]", " ", valid_text(as.character(text)))

# A Chinese character takes two columns.
text_width <- function(text) nchar(text, type = "width")

pad_text <- function(text, left = TRUE) {
  padding <- strrep(" ", max(text_width(text)) - text_width(text))
  if (left) paste0(text, padding) else paste0(padding, text)
}

# R hands these to the print method of each element of a list, and tibbles take the rest.
forwarded_arguments <- c(
  "digits", "quote", "na.print", "print.gap", "right", "max", "width", "useSource", "row.names",
  "zero.print", "justify", "n", "max_extra_cols", "max_footer_lines"
)

# Checks a print method's dots, and follows their `width` until it returns.
local_print_options <- function(..., .frame = parent.frame()) {
  given <- rlang::names2(rlang::enexprs(...))
  is_forwarded <- vapply(given, \(name) any(startsWith(forwarded_arguments, name)), NA)
  if (!all(is_forwarded)) {
    known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
    abort_unknown_argument(given[!is_forwarded][[1]], union(known, "width"))
  }
  if (!all(nzchar(given))) abort_call("Name each argument of {.fn print} after the first.")
  width <- list(...)[["width"]]
  if (!is.null(width)) {
    if (!is_number(width)) abort_argument("width", "a number", width)
    rlang::local_options(width = min(max(width, 10), 10000), .frame = .frame)
  }
}

print_page <- function(page) {
  follows_title <- c(TRUE, utils::head(vapply(page, `[[`, "", "type"), -1) == "title")
  lines <- Map(\(block, joined) c(if (!joined) "", console_lines(block)), page, follows_title)
  lines <- sub(" +$", "", unlist(lines))
  writeLines(lines)
  explain_escapes(enc2native(lines))
}

# R writes <U+967D> for a character that the locale lacks, and <e9> for a byte that is not text.
explain_escapes <- function(lines) {
  if (any(grepl("<(U[+][0-9A-F]+|[89a-f][0-9a-f])>", lines))) {
    cli::cli_inform(c(
      "Some characters are shown as codes, such as <U+2013> or <e9>.",
      i = if (!l10n_info()[["UTF-8"]]) "Start R in a UTF-8 locale, as with {.code LC_ALL=C.UTF-8}.",
      i = "If they came from a file that is not UTF-8, name its encoding as you read it."
    ))
  }
}

console_lines <- function(block) {
  switch(block$type,
    title = cli::style_bold(wrap_text(block$text)),
    text = wrap_text(block$text),
    bullets = unlist(lapply(block$text, wrap_text, "* ")),
    facts = unlist(Map(wrap_text, block$text, paste0(pad_text(block$names), "  "))),
    table = console_table(block)
  )
}

# Columns that do not fit the console go on below, after the left-hand ones again.
console_table <- function(block) {
  columns <- Map(pad_text, block$columns, block$left)
  widths <- vapply(columns, \(column) text_width(column[[1]]), 0) + 2
  room <- getOption("width") + 2 - sum(widths[block$left])
  panels <- split(which(!block$left), fill_lines(widths[!block$left], room))
  if (length(panels) == 0) panels <- list(NULL)
  lines <- lapply(panels, function(panel) {
    c("", do.call(paste, c(columns[c(which(block$left), panel)], sep = "  ")))
  })
  unlist(lines, use.names = FALSE)[-1]
}

# The line that each piece falls on, when lines are filled up to `room`.
fill_lines <- function(widths, room) {
  used <- Reduce(\(sum, width) if (sum + width > room) width else sum + width, widths,
                 accumulate = TRUE)
  cumsum(unlist(used) == widths)
}

# Unlike `strwrap()`, this also breaks between Chinese characters, though not before punctuation.
wrap_text <- function(text, prefix = "") {
  closing <- "[\u3001\u3002\u300d\uff09\uff0c\uff1a\uff1b]*"
  word <- paste0("[\u300c\uff08]?(?:[\u4e00-\u9fff]|[^ \u4e00-\u9fff]+)", closing, " *")
  words <- regmatches(text, gregexpr(word, text, perl = TRUE))[[1]]
  line <- fill_lines(text_width(words), getOption("width") - text_width(prefix))
  lines <- vapply(split(words, line), paste, "", collapse = "", USE.NAMES = FALSE)
  paste0(ifelse(seq_along(lines) == 1, prefix, strrep(" ", text_width(prefix))), lines)
}

knit_page <- function(page) {
  if (!identical(knitr::opts_knit$get("out.format"), "markdown")) {
    return(print_page(page))
  }
  blocks <- vapply(page, \(block) paste(markdown_lines(block), collapse = "\n"), "")
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}

markdown_lines <- function(block) {
  switch(block$type,
    title = paste0("**", escape_markdown(trimws(block$text)), "**"),
    text = escape_markdown(block$text),
    bullets = paste("-", escape_markdown(block$text)),
    facts = paste0("- **", block$names, "** ", escape_markdown(block$text)),
    table = markdown_table(block)
  )
}

# Pandoc shares out a wide table's width by its dashes, so they follow the text before escaping.
markdown_table <- function(block) {
  columns <- Map(function(column, left) {
    dashes <- strrep("-", max(text_width(column)) + 2)
    append(escape_markdown(column), if (left) paste0(":", dashes) else paste0(dashes, ":"), 1)
  }, block$columns, block$left)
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
