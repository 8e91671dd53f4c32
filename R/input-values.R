# Brings each vector to a plain type, or says why that cannot be done.

as_vector <- function(x, what, is_label = TRUE) {
  if (is.data.frame(x) && length(x) == 1) x <- x[[1]]
  if (inherits(x, "Surv")) {
    abort_data(c(
      "{what} cannot be a {.cls Surv} here.",
      i = "Follow-up is the {.arg truth} of {.fn tally_scores} or {.fn tally_labels}, with a
           {.arg horizon}."
    ))
  }
  if (length(dim(x)) > 1 && prod(dim(x)[-1]) != 1) {
    abort_data(c(
      "{what} must be one column, but it has {prod(dim(x)[-1])}.",
      i = if (startsWith(what, "`predicted`")) {
        "Give a probability for each class as {.arg probs}, in {.fn tally_classes}."
      } else {
        "Pick one, such as the positive class's: {.code p[, 2]}."
      }
    ))
  }
  if (!typeof(x) %in% c("logical", "integer", "double", "character")) {
    abort_data("{what} must be a vector of numbers or labels, not {describe(x)}.")
  }
  if (!is.null(dim(x))) dim(x) <- NULL
  if (inherits(x, "haven_labelled")) x <- unlabel(x)
  if (inherits(x, "integer64")) x <- from_integer64(x, is_label)
  x
}

# As doubles, long identifiers would merge.
from_integer64 <- function(x, is_label) {
  rlang::check_installed("bit64", "to read an <integer64> column.")
  is_long <- is_label && any(abs(x) >= 2^53, na.rm = TRUE)
  if (is_long) bit64::as.character.integer64(x) else bit64::as.double.integer64(x)
}

# The values of an SPSS or Stata column, with its declared missing values as NA.
unlabel <- function(x) {
  values <- as.vector(unclass(x))
  span <- attr(x, "na_range")
  missing <- values %in% attr(x, "na_values")
  if (!is.null(span)) missing <- missing | (values >= span[[1]] & values <= span[[2]])
  values[which(missing)] <- NA
  structure(values, labels = attr(x, "labels", exact = TRUE))
}

as_numbers <- function(x, what) {
  x <- as_vector(x, what, is_label = FALSE)
  if (length(x) == 0) {
    return(numeric())
  }
  if (is.character(x) || is.factor(x)) abort_text_numbers(x, what)
  if (is.object(x) && !any(is.numeric(x), is.logical(x), inherits(x, "difftime"))) {
    abort_data(c(
      "{what} must be numbers, not {.cls {class(x)}}.",
      i = "Convert it with {.fn as.numeric}."
    ))
  }
  if (is.object(x)) as.vector(unclass(x)) else x
}

as_scores <- function(x, what) as_numbers(if (is.ordered(x)) as.integer(x) else x, what)

abort_text_numbers <- function(x, what) {
  text <- unique(trimws(label_text(unique(x))))
  text <- text[!is.na(text)]
  odd <- text[is.na(suppressWarnings(as.numeric(text)))]
  abort_data(c(
    "{what} must be numbers, but it is {if (is.factor(x)) 'a factor' else 'text'}.",
    x = if (length(odd) > 0) "It holds {.val {utils::head(odd, 3)}}.",
    rlang::set_names(text_numbers_advice(odd, length(text), what), "i")
  ))
}

# `odd` are those of `size` distinct texts that are not numbers.
text_numbers_advice <- function(odd, size, what) {
  if (length(odd) == 0) {
    return("Convert it with {.code as.numeric(as.character(x))}.")
  }
  if (any(grepl("^[-+0-9., ]+%$", odd))) {
    return("These are percentages: use {.code readr::parse_number(x) / 100}.")
  }
  has_decimal_comma <- grepl("^[-+]?[0-9. ]*,[0-9eE+-]+$", odd)
  # A spreadsheet's "#DIV/0!" would be parsed as 0.
  is_dressed <- grepl("^[^#]*[0-9]", gsub("<[0-9a-f]{2}>", "", odd)) &
    (!has_decimal_comma | grepl("[1-9][0-9]*,[0-9]{3}$", odd))
  c(
    "If these commas are decimal marks, read the file with {.fn read.csv2} or {.code dec = \",\"}."[
      any(has_decimal_comma)
    ],
    "To strip units and thousands marks, use {.fn readr::parse_number}."[any(is_dressed)],
    if (length(odd) < size && !all(has_decimal_comma)) {
      "Correct them, or if they mean \"missing\", read them so with {.arg na.strings} or {.arg na}."
    },
    if (length(odd) == size && !any(has_decimal_comma)) label_advice(what, odd)
  )
}

label_advice <- function(what, labels) {
  if (!startsWith(what, "`score`")) {
    return("Check that it is the column that you meant.")
  }
  if (rlang::is_call(typed_call(), "tally_unlabelled")) {
    score <- rlang::call_match(typed_call(), rlang::frame_fn(user_call()))$score
    column <- if (rlang::is_string(score)) as.symbol(score) else score
    flag <- call("==", column, utils::tail(sort(labels, method = "radix"), 1))
    call <- if (!rlang::is_call(score, c("c", "list"))) rewritten_call(list(score), list(flag))
    lead <- "Count a predicted label as a score of 1 or 0, as in"
    return(suggest_call(call, lead = lead) %||% paste(lead, "{.code score = x == \"yes\"}."))
  }
  c(
    "For predicted labels use {.fn tally_labels}; for a rating scale, an ordered factor.",
    "If this is the outcome, it belongs in {.arg truth}, which comes first."
  )
}

check_weights <- function(x, arg, whole) {
  span <- core_range(x, thread_count())
  if (anyNA(span)) span <- suppressWarnings(range(x, na.rm = TRUE))
  fractional <- whole && is.double(x) && any(x != round(x), na.rm = TRUE)
  if (any(span[[1]] < 0, span[[2]] == Inf, fractional)) {
    abort_weights(x, which(x < 0 | x == Inf | (whole & x != round(x))), arg, whole, fractional)
  }
  if (whole) total_cases(span[[2]])
  # Beyond these, the products of summed squared weights leave the range of a double.
  if (span[[2]] > 1e60 || (span[[2]] > 0 && span[[2]] < 1e-60)) {
    abort_limit(c(
      "The largest of {.arg {arg}} must lie between 1e-60 and 1e60, not at {span[[2]]}.",
      i = "Divide them by their mean; no rate depends on their scale."
    ))
  }
  span
}

abort_weights <- function(x, bad, arg, whole, fractional) {
  abort_data(c(
    "{.arg {arg}} must be {if (whole) 'whole numbers' else 'finite'} and not negative.",
    x = "{length(bad)} value{?s} {?is/are} not, such as {x[[bad[[1]]]]} in row {bad[[1]]}.",
    i = if (fractional) "For sampling weights use {.arg weights}, and for money {.arg amounts}.",
    i = if (!fractional) "Correct or remove those rows."
  ))
}

# Half up, with the arithmetic that a database uses, so that both agree to the last bit.
round_scores <- function(x, digits) {
  if (is.null(digits) || !is.double(x)) {
    return(x)
  }
  scale <- 10^digits
  rounded <- floor(x * scale + 0.5) / scale
  huge <- which(abs(x) >= 2^52 / scale)
  rounded[huge] <- x[huge]
  rounded
}
