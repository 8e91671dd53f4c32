# Settles which two classes a tally has, and which is positive.

# Codings that need no `positive`: the negative, then the positive.
usual_codings <- list(c("0", "1"), c("FALSE", "TRUE"), c("-1", "1"))

usual_coding <- function(classes) Find(\(coding) all(classes %in% coding), usual_codings)

# Brings predicted labels to the truth's terms: value labels to values, and TRUE to 1 or back.
align_labels <- function(predicted, truth) {
  text <- from_value_labels(predicted$text, truth$value_labels)
  text <- ifelse(text %in% truth$text, text, {
    named <- to_value_labels(text, predicted$value_labels)
    ifelse(named %in% c(truth$text, truth$levels), named, text)
  })
  for (pair in list(usual_codings[1:2], usual_codings[2:1])) {
    if (all(answers_among(text) %in% pair[[1]]) && all(truth$text %in% pair[[2]])) {
      text <- pair[[2]][match(text, pair[[1]])] %|% text
    }
  }
  predicted$text <- text
  predicted
}

# A small chunk may share no label with its truth, but numbers never stand for words.
check_comparable <- function(predicted, truth) {
  is_code <- \(text) text %in% c("FALSE", "TRUE") | !is.na(suppressWarnings(as.numeric(text)))
  for (name in names(predicted)) {
    guesses <- answers_among(predicted[[name]]$text)
    if (any(guesses %in% c(truth$text, truth$levels))) next
    kinds <- lapply(list(guesses, truth$text), \(text) unique(is_code(text)))
    if (all(lengths(kinds) == 1) && kinds[[1]] != kinds[[2]]) {
      abort_data(c(
        "No label of {describe_columns(name, 'predicted')} is a class of {.arg truth}.",
        x = "It holds {.val {first_few(sort_labels(guesses), 6)}}, and {.arg truth} holds
             {.val {first_few(sort_labels(truth$text), 6)}}.",
        renamed_bullets(c(guesses, truth$text)),
        i = if ("0" %in% c(guesses, truth$text)) {
          "Code both alike. If the numbers count the classes from 0, {.code classes[x + 1]} names
           them."
        } else {
          "Code both alike. If the numbers count the classes from 1, {.code classes[x]} names them."
        }
      ))
    }
  }
}

# The positive and negative classes as text. The negative is NA if nothing shows what it is.
settle_classes <- function(rows, positive) {
  truth <- rows$truth
  predicted <- if (rows$kind == "labels") rows$predictions
  seen <- unique(c(truth$text, unlist(lapply(predicted, `[[`, "text"), use.names = FALSE)))
  if (!is.null(rows$abstain)) seen <- answers_among(seen)
  if (length(seen) > 2) abort_third_class(rows, predicted, seen)
  check_comparable(predicted, truth)

  is_usual <- is.null(positive)
  if (is_usual) {
    positive <- usual_positive(seen, truth$levels, truth$value_labels)
  } else {
    positive <- match_positive(positive, seen, truth)
  }
  negative <- seen[seen != positive]
  if (!is_usual && length(near_twins(seen)) > 0) {
    abort_data(c("The two classes look like one.", twins_bullets(seen)))
  }
  if (!is_usual) warn_of_twins(seen)
  list(positive = positive, negative = c(negative, NA_character_)[[1]])
}

usual_positive <- function(seen, levels, value_labels = NULL) {
  # With one class seen, the other levels of a factor show whether the coding is a usual one.
  classes <- if (length(seen) == 1) union(seen, levels) else seen
  coding <- usual_coding(classes)
  if (!is.null(coding)) {
    return(coding[[2]])
  }
  classes <- to_value_labels(sort(classes, method = "radix"), value_labels)
  example <- rev(classes)[[1]]
  takers <- c(tally_makers, "hitmiss", "worst_cases", "confusion_matrix", "metric_value")
  call <- if (rlang::is_call(typed_call(), takers)) amended_call(positive = example)
  abort_call(c(
    "{.arg positive} must say which class is the one of interest.",
    i = "The classes are {.val {classes}}.",
    twins_bullets(classes),
    suggest_call(call, lead = "Write, for example,") %||%
      c(i = "Write, for example, {.code positive = {encodeString(example, quote = '\"')}}.")
  ))
}

match_positive <- function(positive, seen, truth) {
  if (!is.atomic(positive) || length(positive) != 1 || is.na(label_text(positive))) {
    abort_argument("positive", "one class", positive)
  }
  text <- align_labels(list(text = label_text(as_vector(positive, "`positive`"))), truth)$text
  alike <- seen[label_key(seen) == label_key(text)]
  may_be_absent <- length(seen) == 1 && length(alike) == 0
  if (!text %in% seen && !may_be_absent) {
    abort_not_a_class(text, to_value_labels(seen, truth$value_labels), alike)
  }
  if (!text %in% (truth$levels %||% text)) abort_not_a_class(text, truth$levels, NULL)
  text
}

abort_not_a_class <- function(text, classes, alike) {
  abort_call(c(
    "{.arg positive} is {.val {text}}, which is not a class of {.arg truth}.",
    i = "Its classes are {.val {first_few(sort(classes, method = 'radix'))}}.",
    "!" = if (length(alike) > 0) "{.val {alike}} differs only by letter case or spaces.",
    i = "Give one of them exactly."
  ))
}

list_classes <- function(labels, cases) {
  counts <- label_counts(labels, cases)
  shown <- utils::head(counts, 8)
  listed <- paste0(encodeString(names(shown), quote = '"'), " (", format_count(shown), ")")
  more <- length(counts) - length(shown)
  toString(c(listed, if (more > 0) paste("and", format_count(more), "more")))
}

abort_third_class <- function(rows, predicted, seen) {
  columns <- c(list(rows$truth), predicted)
  listings <- paste0(
    c("`truth`", describe_columns(names(predicted), "predicted")), " holds ",
    vapply(columns, list_classes, "", rows$counts), "."
  )
  are_scores <- vapply(columns, \(labels) looks_like_scores(labels$text), NA)
  are_flags <- vapply(columns, \(labels) all(labels$text %in% c("FALSE", "TRUE")), NA)
  way_out <- if (are_scores[[1]]) {
    "{.arg truth} looks like scores. It comes first: are the two arguments swapped?"
  } else if (any(are_scores)) {
    "{.arg predicted} looks like scores: use {.fn tally_scores}, then {.fn at_threshold}."
  } else if (any(are_flags)) {
    sprintf(
      "To compare flags with labels, make both logical, as in {.code %s == \"Yes\"}.",
      if (are_flags[[1]]) "predicted = guess" else "truth = outcome"
    )
  } else {
    "Drop rows that are not cases, such as totals; or recode, as in {.code truth = grade >= 3}; or
     give {.fn tally_classes} predicted labels, or a probability for each class."
  }
  abort_data(c(
    "There must be two classes, but there are {format_count(length(seen))}.",
    rlang::set_names(as_literal(listings), "x"),
    twins_bullets(seen) %||% c(i = way_out),
    i = if (length(unique(rows$truth$text)) <= 2 && !any(are_scores, are_flags)) abstain_hint
  ))
}

looks_like_scores <- function(text) {
  numbers <- suppressWarnings(as.numeric(text))
  !anyNA(numbers) && any(numbers != round(numbers))
}
