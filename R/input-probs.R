# The probability columns of many classes.

# A named list with a numeric vector per column that `probs` gives, or NULL.
read_probs <- function(quo, data) {
  if (rlang::quo_is_null(quo)) {
    return(NULL)
  }
  quos <- if (is.null(data)) rlang::set_names(list(quo), "") else expand_columns(quo, data, "probs")
  columns <- do.call(c, unname(Map(function(part, name) {
    value <- evaluate_column(part, data, "probs") %||% abort_null(part, "probs")
    if (is.matrix(value)) {
      rlang::set_names(lapply(seq_len(ncol(value)), \(place) value[, place]), colnames(value))
    } else if (is.list(value)) {
      as.list(value)
    } else {
      rlang::set_names(list(value), name)
    }
  }, quos, names(quos))))
  # `starts_with(".pred_")` also catches the predicted class of a tidymodels result.
  if (!is.numeric(columns[[".pred_class"]])) columns[[".pred_class"]] <- NULL
  if (length(columns) < 2 || !rlang::is_named(columns)) {
    abort_call(c(
      "{.arg probs} must have a named column for each class.",
      x = "It has {length(columns)} column{?s}, {sum(rlang::names2(columns) != '')} named.",
      i = "Columns are matched to classes by name, never by position: set {.fn colnames}.",
      i = if (length(columns) == 1) "For one score of two classes, use {.fn tally_scores}."
    ))
  }
  Map(as_numbers, columns, describe_columns(names(columns), "probs"))
}

# Names each column after its class.
match_probs <- function(probs, seen, value_labels) {
  given <- valid_text(names(probs))
  classes <- ifelse(given %in% seen, given, sub("^[.]pred_", "", given))
  classes <- from_value_labels(classes, value_labels)
  absent <- setdiff(seen, classes)
  if (length(absent) > 0) {
    abort_data(c(
      "{.arg probs} has no column for the class{cli::qty(absent)}{?es}
       {.val {first_few(absent, 8)}}.",
      i = "Its columns are {.field {first_few(given)}}.",
      twins_bullets(union(absent, classes)),
      i = "Name each after its class, with or without {.code .pred_} in front.",
      i = "If the model never saw a class, give it a column of zeros."
    ))
  }
  if (anyDuplicated(classes)) {
    abort_data(
      "{.arg probs} has two columns for {.val {classes[anyDuplicated(classes)]}}. Keep one."
    )
  }
  if (!all(classes %in% seen)) warn_of_twins(classes)
  rlang::set_names(probs, classes)
}

# Rounding K probabilities to d decimals can move their sum by K halves of the last place.
check_prob_sums <- function(probs, sums) {
  suspect <- which(abs(sums - 1) > 1e-3)
  if (length(suspect) == 0) {
    return(invisible())
  }
  slack <- 0
  for (digits in 5:2) {
    is_round <- lapply(probs, \(p) abs(p[suspect] - round(p[suspect], digits)) < 1e-7)
    slack <- ifelse(Reduce(`&`, is_round), min(length(probs) / 2 / 10^digits, 0.1), slack)
  }
  bad <- suspect[abs(sums[suspect] - 1) > slack + 1e-7]
  if (length(bad) > 0) {
    abort_data(c(
      "Each row of {.arg probs} must sum to 1.",
      x = "{format_count(length(bad))} do not: one sums to {signif(sums[[bad[[1]]]], 6)}.",
      i = "Select every class's column and no other. If these are scores of separate models,
           divide each row by its sum."
    ))
  }
}
