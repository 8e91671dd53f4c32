# Rows on their way to a tally, as a list:
# * kind: "scores", "labels" or "classes".
# * truth, and predictions: a named list with a vector per classifier.
# * groups: a named list of vectors.
# * counts, weights: numbers, or NULL.
# * squares: NULL, or each row's summed squared weights; `weights` is then a sum too.
# * classifier, id: for long data, a vector and a list of vectors.
# * cluster, strata: lists of vectors. From a survey: each row's stratum's `sampled` units and
#   any `fraction` that they are of it, and `survey`, which lists what is `unused`.
# * amounts: NULL, or a named list of numbers. With `products`, they are sums as in a ledger, and
#   `signed` says which had a negative value.
# * time, censored, rival, horizon, statuses, is_marginal: for follow-up, as input-follow-up.R says.
# * labelled_within, labelled_prob: NULL, or as input-labelling.R says.
# * probs, owner, probs_arg: for many classes, as input-probs.R says.
# * abstain: NULL, or as input-abstain.R says.
# * dropped: how many rows were left out for missing values.
# * weightless: NULL, or how many cases were left out for a weight of zero.

column_arguments <- rlang::set_names(c(
  "by", "counts", "weights", "classifier", "id", "cluster", "strata", "amounts", "labelled_within",
  "labelled_prob"
))

no_columns <- lapply(column_arguments, \(name) rlang::quo(NULL))

substitute_columns <- call("substitute", as.call(c(quote(c), lapply(column_arguments, as.symbol))))

# The quosures in `...`, then the caller's `column_arguments`, where those that it lacks are NULL.
# Capturing is slow, and most are left out.
column_quos <- function(..., frame = parent.frame()) {
  written <- eval(substitute_columns, frame)
  quos <- no_columns
  for (name in column_arguments) {
    if (is.null(written[[name]]) || !exists(name, frame, inherits = FALSE)) next
    quo <- eval(rlang::call2(rlang::enquo, as.symbol(name)), frame)
    if (!rlang::quo_is_missing(quo)) quos[[name]] <- quo
  }
  c(list(...), quos)
}

# `quos` holds the quosures truth, prediction and the `column_arguments`; and `survey`, the fields
# that a survey design has settled.
read_rows <- function(data, quos, kind) {
  arg <- prediction_arg(kind)
  check_data(data, arg)
  check_truth_given(quos)
  check_given(rlang::quo_is_missing(quos$prediction), arg, "the classifier's output")
  rows <- read_cases(data, quos, kind)
  rows$predictions <- read_classifiers(quos$prediction, data, arg)
  rows$classifier <- read_column(quos$classifier, data, "classifier")
  rows$id <- read_keys(quos$id, data, "id")
  rows$amounts <- read_amounts(quos$amounts, data)
  if (is.null(quos$truth)) rows$truth <- logical(rows$size %||% NROW(rows$predictions[[1]]))
  rows
}

# Unlabelled rows have no such argument, and pass for negatives.
check_truth_given <- function(quos) {
  is_missing <- !is.null(quos$truth) && rlang::quo_is_missing(quos$truth)
  check_given(is_missing, "truth", "the true classes")
}

# Everything but the classifiers' predictions.
read_cases <- function(data, quos, kind) {
  rows <- list(
    kind = kind,
    size = if (!is.null(data)) nrow(data),
    truth = if (!is.null(quos$truth)) read_column(quos$truth, data, "truth"),
    groups = read_groups(quos$by, data),
    counts = read_column(quos$counts, data, "counts"),
    weights = read_column(quos$weights, data, "weights"),
    cluster = read_keys(quos$cluster, data, "cluster"),
    strata = read_keys(quos$strata, data, "strata"),
    abstain = quos$abstain, dropped = 0
  )
  rows$labelled_within <- read_keys(quos$labelled_within, data, "labelled_within")
  rows$labelled_prob <- read_column(quos$labelled_prob, data, "labelled_prob")
  replace(rows, names(quos$survey), quos$survey)
}

prediction_arg <- function(kind) if (kind == "scores") "score" else "predicted"

# How messages refer to each classifier's column.
describe_columns <- function(names, arg) {
  ifelse(names == arg, paste0("`", arg, "`"), paste0("`", arg, "` (", names, ")"))
}

# Gives every vector its plain type, and checks the lengths.
plain_rows <- function(rows) {
  if (rows$kind == "scores") rows$levels <- shared_levels(rows$predictions)
  convert <- if (rows$kind == "scores") as_scores else as_vector
  rows$truth <- as_vector(rows$truth, "`truth`")
  for (place in seq_along(rows$predictions)) {
    rows$predictions[[place]] <- convert(
      rows$predictions[[place]],
      describe_columns(names(rows$predictions)[[place]], prediction_arg(rows$kind))
    )
  }
  for (name in c("counts", "weights")) {
    if (!is.null(rows[[name]])) rows[[name]] <- as_numbers(rows[[name]], paste0("`", name, "`"))
  }
  if (!is.null(rows$amounts)) rows$amounts <- plain_amounts(rows$amounts)
  if (!is.null(rows$classifier)) rows$classifier <- plain_classifier(rows)
  rows$size <- rows$size %||% length(rows$truth)
  rows <- plain_labelling(rows)
  check_lengths(rows)
  rows
}

# The level labels of ordered scores, where every classifier has the same.
shared_levels <- function(scores) {
  if (is.ordered(scores[[1]])) {
    found <- unique(lapply(scores, \(score) if (is.ordered(score)) levels(score)))
    if (length(found) == 1) found[[1]]
  }
}

# Every vector that may not have missing values. Naming them for messages takes a while.
checked_columns <- function(rows, named = TRUE) {
  several <- function(columns, arg) {
    if (named && !is.null(columns)) name_for_messages(columns, arg) else columns
  }
  one <- function(column, arg) {
    if (!is.null(column)) several(rlang::set_names(list(column), arg), arg)
  }
  c(
    one(rows$truth, "truth"), several(rows$predictions, prediction_arg(rows$kind)),
    several(rows[["probs"]], rows$probs_arg), one(rows$counts, "counts"),
    one(rows$weights, "weights"), one(rows$classifier, "classifier"),
    one(rows$labelled_prob, "labelled_prob")
  )
}

# The columns of these fields, named for messages by the arguments that gave them.
key_columns <- function(rows, fields = key_fields) {
  fields <- fields[lengths(rows[fields]) > 0]
  if (length(fields) > 0) do.call(c, unname(Map(name_for_messages, rows[fields], names(fields))))
}

key_fields <- c(cluster = "cluster", strata = "strata", labelled_within = "labelled_within")

name_for_messages <- function(columns, arg) {
  rlang::set_names(columns, describe_columns(names(columns), arg))
}

key_is_missing <- function(key) {
  is_text <- is.character(key) || is.factor(key)
  if (is_text) label_is_missing(read_labels(key)) else vctrs::vec_detect_missing(key)
}

check_lengths <- function(rows) {
  fields <- c(by = "groups", id = "id", key_fields, amounts = "amounts")
  keys <- key_columns(rows, fields)
  sizes <- c(lengths(checked_columns(rows, named = FALSE)), vapply(keys, NROW, 0))
  if (any(sizes != rows$size)) {
    wrong <- which(sizes != rows$size)[[1]]
    names(sizes) <- names(c(checked_columns(rows), keys))
    abort_data(c(
      "{valid_text(names(sizes))[[wrong]]} must have one value per row.",
      x = "It has {format_count(sizes[[wrong]])}, for {format_count(rows$size)} rows.",
      i = "Without {.arg data}, give several classifiers as {.code list(a = p1, b = p2)}."[
        sizes[[wrong]] > rows$size
      ]
    ))
  }
  if (rows$size > .Machine$integer.max) {
    abort_limit(c(
      "One call takes at most {format_count(.Machine$integer.max)} rows.",
      i = "Tally them in chunks, and add those with {.fn c}."
    ))
  }
}

slice_rows <- function(rows, keep) {
  slice <- function(x) if (!is.null(x)) vctrs::vec_slice(x, keep)
  vectors <- c(
    "truth", "counts", "weights", "squares", "sampled", "fraction", "classifier", "time",
    "censored", "rival", "labelled_prob"
  )
  for (name in intersect(vectors, names(rows))) rows[[name]] <- slice(rows[[name]])
  lists <- c(
    "predictions", "probs", "labels", "groups", "id", key_fields, "amounts", "products"
  )
  for (name in intersect(lists, names(rows))) {
    rows[[name]] <- lapply(rows[[name]], slice)
  }
  rows$size <- length(rows$truth)
  rows
}

# Leaves out the rows that count for nothing, settles missing values, and reads the labels.
complete_rows <- function(rows, na_rm) {
  rows <- drop_weightless(rows)
  read <- with_labels(rows)
  gaps <- missing_rows(rows, read)
  if (length(gaps) > 0) read <- with_labels(drop_missing(rows, gaps, na_rm))
  if (read$size == 0) {
    abort_data(c(
      "There are no rows to tally.",
      i = if (read$dropped > 0) "All {format_count(read$dropped)} have a missing value.",
      i = if (read$dropped == 0) "Check any filter, and that not every count or weight is 0."
    ))
  }
  read
}

# Marks the missing rows of each column that has any. `read` is `rows` with its labels read.
missing_rows <- function(rows, read) {
  incomplete <- vapply(checked_columns(read, named = FALSE), has_missing, NA)
  keys <- Filter(\(key) !rlang::is_bare_numeric(key) || has_missing(key), key_columns(rows))
  is_missing <- \(x) if (is.list(x)) label_is_missing(x) else is.na(x)
  c(
    if (any(incomplete)) lapply(checked_columns(read)[incomplete], is_missing),
    if (!is.null(keys)) Filter(any, lapply(keys, key_is_missing))
  )
}

# `gaps` is as `missing_rows()` gives it.
drop_missing <- function(rows, gaps, na_rm) {
  cases <- rep_len(as.double(rows$counts %||% 1), rows$size)
  cases[is.na(cases)] <- 1
  if (!na_rm) abort_missing(vapply(gaps, \(gap) sum(cases[gap]), 0), gaps, rows)
  missing <- Reduce(`|`, gaps)
  rows$dropped <- rows$dropped + sum(cases[missing])
  slice_rows(rows, !missing)
}

drop_weightless <- function(rows) {
  empty <- FALSE
  for (name in c("counts", "weights")) {
    amount <- rows[[name]]
    if (!is.null(amount) && check_weights(amount, name, whole = name == "counts")[[1]] == 0) {
      empty <- empty | amount %in% 0
    }
  }
  if (!any(empty)) {
    return(rows)
  }
  cases <- rows$counts[empty] %||% rep(1, sum(empty))
  rows$weightless <- (rows$weightless %||% 0) + sum(0, replace(cases, is.na(cases), 1))
  slice_rows(rows, !empty)
}

with_labels <- function(rows) {
  rows$truth <- (if (is_partly_labelled(rows)) read_partial_labels else read_labels)(rows$truth)
  if (!is.null(rows$classifier)) rows$classifier <- read_labels(rows$classifier)
  if (rows$kind != "scores") rows$predictions <- lapply(rows$predictions, read_labels)
  mark_no_answers(rows)
}

has_missing <- function(x) if (is.list(x)) anyNA(x$text) else core_has_missing(x, thread_count())

nan_as_na <- function(x) if (has_missing(x)) replace(x, is.na(x), NA) else x

abort_missing <- function(counts, gaps, rows) {
  shown <- utils::head(counts, 8)
  lacks_class <- "`truth`" %in% names(counts) && is.null(rows$time)
  abort_data(c(
    "Some rows have missing or blank values.",
    rlang::set_names(as_literal(paste0(names(shown), ": ", format_count(shown), " missing.")), "x"),
    i = if (any(startsWith(names(counts), "`predicted`"))) {
      "If a missing prediction means no answer, say so with {.code abstain = NA}."
    },
    i = if (length(gaps) > 1 && length(unique(gaps)) == 1) "They are the same rows: blank lines?",
    i = if ("`truth`" %in% names(counts) && !is.null(rows$time)) {
      "{.fn Surv} makes missing values of a status of 0, 1 and 2. If yours is one, write
       {.code Surv(time, factor(status))}."
    },
    i = if (lacks_class && is.null(rows$patterns)) {
      "If only some rows were labelled, keep them all, and name the columns that decided which in
       {.arg labelled_within}. Dropping the rest biases the results, unless they were picked at
       random."
    },
    i = "Fill them in, or drop those rows with {.code na_rm = TRUE}.",
    i = if (lacks_class && rows$kind != "classes") {
      "If an outcome is unknown because follow-up ended, dropping it biases the results. Give
       {.code truth = Surv(time, status)} and a {.arg horizon}."
    }
  ))
}

# What each row stands for, in the form that the core reads.
row_sums <- function(rows) {
  weight <- if (!is.null(rows$weights)) as.double(rows$weights)
  square <- rows$squares
  if (!is.null(weight) && !is.null(rows$counts) && is.null(square)) {
    square <- rows$counts * weight^2
    weight <- rows$counts * weight
  }
  list(cases = rows$counts, weight = weight, square = square)
}
