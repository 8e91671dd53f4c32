# Keys as text, for notes as well as for display.

# Arithmetic that is exact on paper can miss by less than this many decimals.
most_digits <- 12

# For each place in these vectors, the decimals at which none shows as 0 or 1 unless it is, and the
# two of `apart` show as different if they are.
needed_digits <- function(values, least = 2, apart = NULL) {
  targets <- lapply(values, \(x) list(abs(x), as.double(abs(x) > 0.5)))
  pairs <- c(targets, if (!is.null(apart)) list(apart))
  digits <- rep(least, length(values[[1]]))
  merges <- function(pair, at) {
    shown <- lapply(pair, \(x) sub("^-(0[.]0*)$", "\\1", sprintf("%.*f", digits[at], x[at])))
    shown[[1]] == shown[[2]]
  }
  gaps <- lapply(pairs, \(pair) abs(pair[[1]] - pair[[2]]))
  repeat {
    short <- unique(unlist(Map(function(pair, gap) {
      at <- which(gap > 10^-most_digits & gap <= 10^-digits)
      if (length(at) > 0) at[merges(pair, at)]
    }, pairs, gaps)))
    if (length(short) == 0) {
      return(digits)
    }
    digits[short] <- digits[short] + 1
  }
}

# Rounds to significant digits: more of them where a value would become 1, or two would merge.
round_apart <- function(x, digits) {
  count <- \(digits) length(unique(signif(x, digits)))
  distinct <- count(most_digits)
  while (count(digits) < distinct) digits <- digits + 1
  rounded <- signif(x, digits)
  near <- which(abs(rounded) == 1)
  if (length(near) > 0) rounded[near] <- round(x[near], needed_digits(list(x[near]), digits - 1))
  rounded
}

format_key <- function(values) {
  if (inherits(values, "haven_labelled")) values <- haven::as_factor(values)
  is_plain_number <- is.numeric(values) && !is.object(values)
  text <- if (is_plain_number) sprintf("%.15g", round_apart(values, 7)) else as.character(values)
  if (is_plain_number) {
    whole <- which(values == round(values) & abs(values) < 1e15)
    text[whole] <- sprintf("%.0f", values[whole])
  }
  replace(valid_text(text), is.na(text), "NA")
}

# Only none is 0%, and only all is 100%.
format_percent <- function(share) {
  percent <- 100 * share
  margin <- pmin(percent, 100 - percent)
  digits <- ifelse(is.na(margin) | margin <= 0, 0, pmin(pmax(1 - floor(log10(margin)), 0), 10))
  paste0(sub("[.]0+$|([.].*[1-9])0+$", "\\1", sprintf("%.*f", as.integer(digits), percent)), "%")
}

# "a, b, c and 4 more". `total` counts the items when only the first are given.
list_some <- function(items, most = 5, total = length(items), separator = say("note.list")) {
  shown <- paste(valid_text(as.character(utils::head(items, most))), collapse = separator)
  if (total > most) say("table.and_more", shown, format_count(total - most)) else shown
}
