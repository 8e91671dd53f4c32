# A column of labels, read once: its distinct values as text, and which rows hold each. Two values
# are kept as a mask of the first; more, as an index.

read_labels <- function(x) {
  split <- in_core(core_split_in_two(x, thread_count()))
  index <- if (is.null(split)) vctrs::vec_group_id(x)
  firsts <- split$firsts %||% match(seq_len(attr(index, "n")), index)
  list(
    text = label_text(x[firsts]), mask = split$mask, index = index, size = length(x),
    levels = if (is.factor(x)) label_text(levels(x)), is_ordered = is.ordered(x),
    value_labels = attr(x, "labels", exact = TRUE)
  )
}

# Labels are compared as text, so that 1, 1L, "1" and factor(1) are one class. A blank is missing.
label_text <- function(values) {
  if (is.numeric(values)) {
    # Up to 2^53, a whole number may need a 16th digit.
    is_whole <- abs(values) <= 2^53 & values == trunc(values)
    format <- c("%.15g", "%.16g")[1 + is_whole %in% TRUE]
    return(replace(sprintf(format, values + 0), is.na(values), NA))
  }
  text <- valid_text(as.character(values))
  blank <- grepl("^([ \t\r\n]|\u00a0|\u3000)*+$", text, perl = TRUE, useBytes = TRUE)
  text[is.na(values) | blank] <- NA
  text
}

# For each row, the element of `codes` that belongs to its label.
label_codes <- function(labels, codes) {
  if (is.null(labels$mask)) {
    return(codes[labels$index])
  }
  core_mask_codes(labels$mask, labels$size, codes[[1]], codes[[length(codes)]])
}

# The mask of the rows whose label is marked in `wanted`.
label_mask <- function(labels, wanted) {
  if (is.null(labels$mask) || all(wanted) || !any(wanted)) {
    return(core_mask_equal(label_codes(labels, as.integer(wanted)), 1L, thread_count()))
  }
  if (wanted[[1]]) labels$mask else core_mask_invert(labels$mask, labels$size)
}

label_is_missing <- function(labels) label_codes(labels, as.integer(is.na(labels$text))) == 1L

# How many cases hold each distinct text, commonest first.
label_counts <- function(labels, cases = NULL) {
  classes <- unique(labels$text)
  codes <- label_codes(labels, match(labels$text, classes))
  known <- !is.na(codes)
  counts <- rowsum(as.double(cases %||% rep(1, labels$size))[known], codes[known])[, 1]
  sort(rlang::set_names(counts, classes[as.integer(names(counts))]), decreasing = TRUE)
}

# Text in which an SPSS or Stata value label is replaced by the value it stands for.
from_value_labels <- function(text, value_labels) {
  if (is.null(value_labels)) {
    return(text)
  }
  values <- label_text(unname(value_labels))
  found <- match(text, names(value_labels))
  ifelse(is.na(found) | text %in% values, text, values[found])
}

to_value_labels <- function(text, value_labels) {
  if (is.null(value_labels)) {
    return(text)
  }
  found <- match(text, label_text(unname(value_labels)))
  ifelse(is.na(found), text, enc2utf8(as.character(names(value_labels)))[found])
}

# The same for labels that differ only by letter case, spaces, invisible characters, or the Unicode
# form of a letter.
label_key <- function(text) {
  map_text(text, function(text) {
    text <- valid_text(text)
    odd <- grepl("[^ -~]", text, perl = TRUE, useBytes = TRUE)
    text[odd] <- utf8::utf8_normalize(text[odd], map_compat = TRUE, remove_ignorable = TRUE)
    gsub("[ \t\r\n]", "", tolower(text), perl = TRUE)
  })
}

# Those of `text` that `convert()` might make the same as another. Making a million strings is slow,
# so it is applied only to those whose letters it may change by more than their case.
might_meet <- function(text, convert) {
  found <- core_hash_letters(enc2utf8(text))
  odd <- which(found$is_odd > 0)
  found$hash[odd] <- core_hash_letters(enc2utf8(map_text(text[odd], convert)))$hash
  text[interruptibly(vctrs::vec_duplicate_detect(found$hash))]
}

near_twins <- function(text) {
  text <- might_meet(text, label_key)
  keys <- label_key(text)
  text[keys %in% keys[interruptibly(duplicated(keys))]]
}

twins_bullets <- function(text) {
  twins <- encodeString(utils::head(near_twins(text), 8), quote = '"')
  if (length(twins) == 0) {
    return(renamed_bullets(text))
  }
  c(
    "!" = paste(
      as_literal(toString(twins)), "differ only by letter case or spaces, or in Unicode form."
    ),
    i = "If they are the same, make them agree, as with {.code tolower(trimws(x))}.",
    i = if (any(grepl("[^ -~]", twins, useBytes = TRUE))) {
      "For accents, full-width letters or invisible characters, use
       {.code utf8::utf8_normalize(x, map_compat = TRUE, remove_ignorable = TRUE)}."
    },
    renamed_bullets(text)
  )
}

# A label that has been a column's name comes back changed: "red fox" as "red.fox", 0 as "X0".
renamed_bullets <- function(text) {
  text <- valid_text(might_meet(text[!is.na(text)], \(odd) make.names(valid_text(odd))))
  renamed <- map_text(text, make.names)
  at <- utils::head(which(renamed != text & renamed %in% text), 4)
  if (length(at) > 0) {
    quoted <- \(x) encodeString(x[at], quote = '"')
    pairs <- toString(paste(quoted(text), "to", quoted(renamed)))
    c(
      "!" = paste0("In column names, {.fn read.csv} changes ", as_literal(pairs), "."),
      i = "If they are the same, keep the names with {.code check.names = FALSE}."
    )
  }
}
