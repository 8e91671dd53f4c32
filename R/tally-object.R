# A tally is a plain list, so that saveRDS() keeps it whole. Format 1:
# * kind: "scores", "labels" or "classes". classifiers: their names.
# * positive, negative: the two classes as text; the negative is NA if no row showed it.
# * direction, digits, weighted, dropped; levels: the labels of ordered scores.
# * groups: a tibble of the sorted keys. With no `by` it has one row and no column.
# * tables: one per classifier, each list(starts, score, positive, negative). Group g has the rows
#   after starts[g] up to starts[g + 1], best score first. A predicted label is a score of 1 or 0.
#   `positive` and `negative` are amounts: list(cases), or list(cases, weight, square) with the
#   summed weights and squared weights. Cases are integers while their total fits in one.
# * joint: NULL, or list(starts, truth, places, amounts): a row per group, class (1 is positive)
#   and combination of scores, which `places` gives as rows of the tables.
# * decision, prevalence: what the `at_*()` functions set.
# A tally of many classes differs as tally-classes.R says.
tally_format <- 1L

new_tally <- function(kind, classifiers, groups, tables, joint = NULL, positive = NULL,
                      negative = NULL, direction = "higher", digits = NULL, levels = NULL,
                      weighted = FALSE, dropped = 0, ...) {
  structure(
    list(
      format = tally_format, kind = kind, classifiers = classifiers, positive = positive,
      negative = negative, direction = direction, digits = digits, levels = levels,
      weighted = weighted, dropped = dropped, groups = groups, tables = tables, joint = joint, ...,
      decision = NULL, prevalence = NULL
    ),
    class = "hitmiss_tally"
  )
}

# Sets a field, to NULL too, without moving it.
set_field <- function(x, name, value) {
  x[name] <- list(value)
  x
}

check_tally <- function(x, arg = rlang::caller_arg(x)) {
  if (!inherits(x, "hitmiss_tally")) {
    abort_argument(
      arg, "a tally", x,
      i = "Make one from your rows with {.fn tally_scores} or {.fn tally_labels}."
    )
  }
  if (!is.list(x) || !is_whole_number(x$format)) abort_damaged("it has no format version")
  if (x$format > tally_format) {
    abort_hitmiss(c(
      "This tally has format {x$format}, and this version of hitmiss reads up to {tally_format}.",
      i = "Upgrade hitmiss."
    ))
  }
  if (!has_tally_fields(x) || !has_tally_parts(x)) {
    abort_damaged("a part is missing or has the wrong type")
  }
}

has_tally_fields <- function(x) {
  all(
    rlang::is_string(x$kind, c("scores", "labels", "classes")), is.character(x$classifiers),
    rlang::is_string(x$direction, c("higher", "lower")), rlang::is_bool(x$weighted),
    is.data.frame(x$groups), is.list(x$tables), is_number(x$dropped),
    identical(x$kind, "classes") || length(x$tables) == length(x$classifiers)
  )
}

has_scores <- function(x) x$kind == "scores" || (x$kind == "classes" && length(x$tables) > 0)

has_decision <- function(x) x$kind != "scores" || !is.null(x$decision)

# `what` names the function or metric that has the need, as it should appear in the message.
check_two_classes <- function(x, what) {
  if (x$kind == "classes") {
    abort_hitmiss(c(
      "{what} is for two classes, and this tally comes from {.fn tally_classes}.",
      i = "Set one class against the rest: {.code tally_scores(data, truth == \"a\", prob_a)}."
    ))
  }
}

check_scores <- function(x, what) {
  if (!has_scores(x)) {
    abort_hitmiss(c(
      "{what} needs scores, and this tally holds only predicted labels or counts.",
      i = if (x$kind == "classes") "Give {.fn tally_classes} the probabilities in {.arg probs}.",
      i = if (x$kind != "classes") "Tally the classifier's scores with {.fn tally_scores}."
    ))
  }
}

check_decision <- function(x, what) {
  if (!has_decision(x)) {
    abort_hitmiss(c(
      "{what} needs a decision about which scores are flagged.",
      i = "Add one with {.fn at_threshold}, as in {.code x |> at_threshold(0.5)}, or {.fn at_top}."
    ))
  }
}

# The least and greatest score, which are at the ends of each group.
score_range <- function(x) {
  ends <- lapply(x$tables, \(table) table$score[c(table$starts, table$starts + 1L)])
  range(unlist(ends), na.rm = TRUE)
}

is_within_unit <- function(span) span[[1]] >= 0 && span[[2]] <= 1

check_probabilities <- function(x, what) {
  check_scores(x, what)
  if (x$direction == "lower") {
    abort_hitmiss(c(
      "{what} needs probabilities of the positive class, and the direction is {.val lower}.",
      i = "Tally {.code 1 - score} with the default direction."
    ))
  }
  check_unit_range(score_range(x), what)
}

check_unit_range <- function(span, what) {
  if (!is_within_unit(span)) {
    abort_hitmiss(c(
      "{what} needs probabilities, and the scores run from {signif(span[[1]], 4)} to
       {signif(span[[2]], 4)}.",
      i = "Bring them into [0, 1]: divide percentages by 100, or apply {.fn plogis} to log-odds."
    ))
  }
}

# The positive and negative classes, as people should read them.
class_labels <- function(x, lang = NULL) {
  negative <- x$negative
  if (is.na(negative)) {
    negative <- switch(x$positive,
      "1" = "0", "0" = "1", "TRUE" = "FALSE", "FALSE" = "TRUE",
      say("label.not", x$positive, lang = lang)
    )
  }
  c(x$positive, negative)
}
