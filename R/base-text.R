# Labels and sentences live in inst/lang/<language>/*.txt, one `key = text` a line.

# The folders of inst/lang.
languages <- NULL

.onLoad <- function(libname, pkgname) {
  languages <<- dir(system.file("lang", package = pkgname))
}

phrase_cache <- new.env(parent = emptyenv())

match_lang <- function(lang = NULL) {
  match_choice(lang %||% getOption("hitmiss.lang", "en"), languages, arg = "lang")
}

read_pairs <- function(files) {
  lines <- unlist(lapply(files, readLines, encoding = "UTF-8"))
  lines <- lines[grepl("^[^#]+ = ", lines)]
  split <- regexpr(" = ", lines, fixed = TRUE)
  text <- sub('^"(.*)"$', "\\1", substring(lines, split + 3))
  rlang::set_names(text, substr(lines, 1, split - 1))
}

phrases <- function(lang = NULL, terms = NULL) {
  lang <- lang %||% getOption("hitmiss.lang", "en")
  terms <- terms %||% getOption("hitmiss.terms", "general")
  known <- if (rlang::is_string(lang) && rlang::is_string(terms)) phrase_cache[[paste(lang, terms)]]
  if (is.null(known)) {
    lang <- match_lang(lang)
    folder <- system.file("lang", lang, package = "hitmiss")
    known <- read_pairs(dir(folder, "[.]txt$", full.names = TRUE))
    known[] <- in_terms(known, lang, match_terms(terms))
    phrase_cache[[paste(lang, terms)]] <- known
  }
  known
}

# Until the caller returns, `say()` gives these texts for the keys that name them. So a report calls
# a thing by one name in every table, plot and note. They may hold users' text, and have no slots.
local_phrases <- function(texts, .frame = parent.frame()) {
  rlang::local_options(hitmiss.phrases = c(texts, getOption("hitmiss.phrases")), .frame = .frame)
}

# The text for each key. `...` fills its `sprintf()` slots, so users' text is never a template.
say <- function(key, ..., lang = NULL) {
  known <- phrases(lang)
  own <- getOption("hitmiss.phrases")
  if (!is.null(own)) known <- c(own, known)
  text <- unname(known[match(key, names(known))])
  if (anyNA(text[!is.na(key)])) stop("Every key needs a line in inst/lang")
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
