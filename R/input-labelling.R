# Rows that are only partly labelled. They have `labelled_within`, a list of vectors, or
# `labelled_prob`, a vector. A missing truth then means that the row has no label.

is_partly_labelled <- function(rows) {
  !is.null(rows[["labelled_within"]]) || !is.null(rows[["labelled_prob"]])
}

plain_labelling <- function(rows) {
  if (is.null(rows$labelled_prob)) {
    return(rows)
  }
  if (!is.null(rows$labelled_within)) {
    abort_call(c(
      "Give {.arg labelled_within} or {.arg labelled_prob}, not both.",
      i = "Use {.arg labelled_within} if some columns' values set the chance."
    ))
  }
  chance <- as_numbers(rows$labelled_prob, "`labelled_prob`")
  wrong <- chance[which(chance <= 0 | chance > 1)]
  if (length(wrong) > 0) {
    abort_data(c(
      "{.arg labelled_prob} must be above 0 and at most 1, and it holds {max(wrong)}.",
      i = if (max(wrong) > 1) {
        "Give the chance of being labelled, and not a percentage or a weight."
      } else {
        "No label stands for rows that could not be labelled. Leave them out."
      }
    ))
  }
  rows$labelled_prob <- if (length(chance) == 1) rep(chance, rows$size) else chance
  rows
}

# As `read_labels()`, but a row with no label has an `index` of NA, and adds nothing to `text`.
read_partial_labels <- function(x) {
  given <- which(!is.na(x))
  labels <- read_labels(vctrs::vec_slice(x, given))
  is_class <- !is.na(labels$text)
  index <- rep(NA_integer_, length(x))
  if (any(is_class)) index[given] <- label_codes(labels, replace(cumsum(is_class), !is_class, NA))
  replace(
    labels, c("text", "mask", "index", "size", "is_logical"),
    list(labels$text[is_class], NULL, index, length(x), is.logical(x))
  )
}

# For `na_rm`: list(missing, cases), each of the first classifier's high scores and its low ones.
# They are parted at the median. NULL unless some truth is missing. As in a database's totals,
# the scores are rounded, and a row with no weight, count or score plays no part.
missing_by_score <- function(rows, positive, digits) {
  is_missing <- label_is_missing(read_labels(rows$truth))
  if (!any(is_missing)) {
    return(NULL)
  }
  score <- rows$predictions[[1]]
  if (rows$kind == "labels") {
    labels <- align_labels(read_labels(score), list(text = positive))
    score <- label_codes(labels, as.integer(labels$text == positive))
  } else {
    score <- round_scores(score, digits)
  }
  cases <- rep_len(as.double(rows$counts %||% 1), length(score))
  cases[is.na(cases) | is.na(score) | (rows$weights %||% 1) %in% 0] <- 0
  if (!any(cases[is_missing] > 0)) {
    return(NULL)
  }
  ranked <- order(replace(score, cases == 0, NA), na.last = NA)
  middle <- score[ranked[findInterval(sum(cases) / 2, cumsum(cases[ranked]), left.open = TRUE) + 1]]
  is_high <- (if (middle == score[ranked[[length(ranked)]]]) score >= middle else score > middle)
  by_side <- \(cases) c(sum(cases[which(is_high)]), sum(cases[which(!is_high)]))
  list(missing = by_side(cases * is_missing), cases = by_side(cases))
}
