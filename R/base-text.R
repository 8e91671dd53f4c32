# Labels and sentences live in inst/lang/<language>/*.txt, one `key = text` a line.

languages <- c("en", "zh-TW")

phrase_cache <- new.env(parent = emptyenv())

match_lang <- function(lang = NULL) {
  match_choice(lang %||% getOption("hitmiss.lang", "en"), languages, arg = "lang")
}

phrases <- function(lang) {
  if (is.null(phrase_cache[[lang]])) {
    files <- dir(system.file("lang", lang, package = "hitmiss"), full.names = TRUE)
    lines <- unlist(lapply(files, readLines, encoding = "UTF-8"))
    lines <- lines[grepl("^[a-z].* = ", lines)]
    text <- sub('^"(.*)"$', "\\1", sub("^[^ ]+ = ", "", lines))
    phrase_cache[[lang]] <- rlang::set_names(text, sub(" = .*", "", lines))
  }
  phrase_cache[[lang]]
}

# The text for each key. `...` fills its `sprintf()` slots, so users' text is never a template.
say <- function(key, ..., lang = NULL) {
  text <- unname(phrases(match_lang(lang))[key])
  stopifnot("Every key needs a line in inst/lang" = !anyNA(text[!is.na(key)]))
  if (...length() == 0) {
    return(text)
  }
  slots <- lapply(list(...), \(slot) if (is.character(slot)) valid_text(slot) else slot)
  do.call(sprintf, c(list(text), slots))
}

# Text that was read in the wrong encoding is shown by its bytes.
valid_text <- function(text) {
  text <- enc2utf8(text)
  invalid <- !validUTF8(text)
  if (any(invalid)) text[invalid] <- iconv(text[invalid], "latin1", "ASCII", sub = "byte")
  text
}
