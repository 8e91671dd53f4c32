# A page is a list of blocks of plain text, which the console and knitr each lay out in their way.

text_block <- function(type, text) if (length(text) > 0) list(type = type, text = one_line(text))

footnote_block <- function(type, text) {
  if (length(text) > 0) c(text_block(type, text), is_footnote = TRUE)
}

# `columns` is a list of character vectors. The first `left` are aligned left, and the rest right.
table_block <- function(header, columns, left = 1, caption = NULL) {
  columns <- unname(Map(\(name, cells) one_line(c(name, cells)), header, columns))
  list(type = "table", columns = columns, left = seq_along(columns) <= left, caption = caption)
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
    heading = cli::style_bold(cli::style_underline(wrap_text(block$text))),
    title = cli::style_bold(wrap_text(block$text)),
    figure = wrap_text(block$caption),
    numbered = unlist(Map(wrap_text, block$text, paste0(seq_along(block$text), ". "))),
    text = wrap_text(block$text),
    bullets = unlist(lapply(block$text, wrap_text, "* ")),
    facts = unlist(Map(wrap_text, block$text, paste0(pad_text(block$names), "  "))),
    table = c(unlist(lapply(block$caption, wrap_text)), console_table(block))
  )
}

# Columns that do not fit the console go on below, after the left-hand ones again. A row is left
# out of a part that has none of its cells.
console_table <- function(block) {
  columns <- Map(pad_text, block$columns, block$left)
  widths <- vapply(columns, \(column) text_width(column[[1]]), 0) + 2
  is_filled <- \(at) Reduce(`|`, lapply(block$columns[at[!block$left[at]]], nzchar), FALSE)
  is_bare <- !is_filled(seq_along(columns))
  lines <- lapply(table_parts(widths, block$left, getOption("width") + 2), function(part) {
    text <- do.call(paste, c(columns[part], sep = "  "))
    c("", text[seq_along(text) == 1 | is_bare | is_filled(part)])
  })
  unlist(lines, use.names = FALSE)[-1]
}

# The columns of each part of a table that is cut to fit in `room`.
table_parts <- function(widths, left, room) {
  parts <- split(which(!left), fill_lines(widths[!left], room - sum(widths[left])))
  lapply(if (length(parts) == 0) list(NULL) else unname(parts), \(part) c(which(left), part))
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
