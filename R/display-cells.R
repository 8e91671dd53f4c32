# Numbers, keys and metrics as people read them.

format_fixed <- function(x, digits = 2) {
  text <- trimws(formatC(as.double(x), digits = digits, format = "f", big.mark = ","))
  sub("^-(0[.]?0*)$", "\\1", text)
}

# Counts are whole, unless weights or a shared tie made them fractions.
format_amount <- function(x, digits = 2) {
  fractions <- abs(x[is.finite(x) & abs(x - round(x)) > 1e-9 * abs(x)])
  if (length(fractions) == 0) {
    return(format_fixed(x, 0))
  }
  format_fixed(x, max(digits, 1 - floor(log10(max(fractions)))))
}

# Only none is 0%, and only all is 100%.
format_percent <- function(share) {
  percent <- 100 * share
  margin <- pmin(percent, 100 - percent)
  digits <- ifelse(is.na(margin) | margin <= 0, 0, pmin(pmax(1 - floor(log10(margin)), 0), 10))
  paste0(sub("[.]0+$|([.].*[1-9])0+$", "\\1", sprintf("%.*f", as.integer(digits), percent)), "%")
}

# A dash between limits could be taken for a minus sign, so negative limits get a word.
format_interval <- function(low, high, digits = 2) {
  key <- if (any(low < 0, na.rm = TRUE)) "table.signed_interval" else "table.interval"
  text <- say(key, format_fixed(low, digits), format_fixed(high, digits))
  replace(text, is.na(low) | is.na(high), NA)
}

# The cells for the rows of one metric, from whichever columns they have.
format_estimates <- function(rows, digits = 2) {
  is_count <- identical(catalog[[metric_names[rows$metric[[1]]]]]$interval, "none")
  cells <- (if (is_count) format_amount else format_fixed)(rows$estimate, digits)
  add <- function(key, values, text) {
    if (is.null(values)) cells else ifelse(is.na(values), cells, say(key, cells, text))
  }
  low <- rows[["conf.low"]]
  cells <- add("table.with_interval", low, format_interval(low, rows$conf.high, digits))
  cells <- add("table.with_sd", rows[["sd"]], format_fixed(rows$sd, digits))
  p <- rows[["p.value"]]
  add("table.with_p", p, ifelse(p < 0.001, "< 0.001", paste("=", format_fixed(p, 3))))
}

format_key <- function(values) {
  if (inherits(values, "haven_labelled")) values <- haven::as_factor(values)
  is_plain_number <- is.numeric(values) && !is.object(values)
  text <- if (is_plain_number) sprintf("%.7g", values) else as.character(values)
  if (is_plain_number) {
    whole <- which(values == round(values) & abs(values) < 1e15)
    text[whole] <- sprintf("%.0f", values[whole])
  }
  replace(text, is.na(text), "NA")
}

# Our own columns and metrics have labels. The user's names stay as typed.
column_labels <- function(names) {
  keys <- paste0(ifelse(names %in% names(catalog), "metric.", "column."), names)
  known <- keys %in% names(phrases("en"))
  replace(names, known, say(keys[known]))
}

key_labels <- function(keys) {
  ifelse(names(keys) %in% table_keys, column_labels(names(keys)), names(keys))
}

table_keys <- c(
  "classifier", "reference", "threshold", "reference_threshold", "top", "prop", "prevalence",
  "class", "average", "folds"
)

# A name for each row of key columns, such as "site = A, logistic, threshold = 0.5".
name_rows <- function(keys) {
  parts <- Map(function(values, name, label) {
    if (name == "classifier") {
      return(format_key(values))
    }
    paste(if (label == name) name else tolower(label), "=", format_key(values))
  }, keys, names(keys), key_labels(keys))
  do.call(paste, c(unname(parts), sep = say("note.list")))
}

# "a, b, c and 4 more". `total` counts the items when only the first are given.
list_some <- function(items, most = 5, total = length(items), separator = say("note.list")) {
  shown <- paste(utils::head(items, most), collapse = separator)
  if (total > most) say("table.and_more", shown, format_count(total - most)) else shown
}

# Each distinct note once, after the metrics that have it.
describe_notes <- function(metric, note) {
  noted <- !is.na(note)
  metrics <- split(metric[noted], factor(note[noted], unique(note[noted])))
  subjects <- vapply(metrics, \(names) list_some(column_labels(unique(names))), "")
  say("table.about", subjects, names(metrics))
}
