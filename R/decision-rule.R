# Rules: tibbles of thresholds, read from their columns so that they survive dplyr.

rule_columns <- c("classifier", "threshold", "strict", "direction", "digits")

# The format is an attribute, which a text file or a database loses. A rule without one is read as
# format 1, so a later format may add columns but never change what these mean.
rule_format <- 1L

new_rule <- function(keys, threshold, strict, x = NULL, extra = NULL, note = NA_character_) {
  fields <- c(
    list(
      threshold = threshold, strict = strict, direction = x$direction %||% "higher",
      digits = x$digits %||% NA_integer_
    ),
    if (!is.null(x$levels)) list(threshold_label = label_at(threshold, x$levels)),
    extra, note_columns(note)
  )
  rule <- new_result(c(keys, lapply(fields, rep_len, length(threshold))), class = "hitmiss_rule")
  attr(rule, "hitmiss_format") <- rule_format
  # Only a warning depends on this, so a rule may lose it.
  attr(rule, "hitmiss_unit_scale") <- has_unit_scale(x)
  rule
}

label_at <- function(threshold, levels) levels[match(threshold, seq_along(levels))]

# An ordered score is cut by position, which a dropped or added level would move.
check_rule_levels <- function(rule, levels) {
  labels <- rule[["threshold_label"]]
  if (is.null(levels) || is.null(labels)) {
    return(invisible())
  }
  same <- label_at(rule$threshold, levels) == labels
  moved <- which(!is.na(labels) & !same %in% TRUE)[1]
  if (!is.na(moved)) {
    abort_data(c(
      "The rule cuts at level {rule$threshold[[moved]]}, {.val {labels[[moved]]}}, and the score's
       levels are {.val {first_few(levels)}}.",
      i = "Give the score the levels of the one that made the rule, with {.fn factor}."
    ))
  }
}

# Checks a rule, and gives it with its thresholds as numbers.
read_rule <- function(rule) {
  format <- attr(rule, "hitmiss_format", exact = TRUE)
  if (isTRUE(format > rule_format)) abort_newer_format("rule", format, rule_format)
  check_columns(rule, rule_columns, "A rule")
  fits <- c(
    threshold = is_threshold_column(rule$threshold),
    strict = is.logical(rule$strict) && !anyNA(rule$strict),
    direction = all(rule$direction %in% c("higher", "lower")),
    digits = all(rule$digits %in% c(NA, 0:15))
  )
  if (!all(fits)) {
    abort_unreadable(c(
      "The rule's {.field {names(which(!fits))}} column{?s} hold{?s/} a value that no rule has.",
      i = "Make the rule again with {.fn threshold_best} or the like."
    ))
  }
  if (nrow(rule) == 0) abort_data("The rule has no rows. Check how it was filtered.")
  if (has_repeats(rule, unlist(find_rule_keys(rule)))) {
    abort_data(c(
      "The rule has more than one threshold for a group and classifier.",
      i = "Keep one row for each, as with {.fn subset}."
    ))
  }
  threshold <- exact_thresholds(rule)
  if (!identical(threshold, rule$threshold)) rule$threshold <- threshold
  rule
}

# Some readers leave hexadecimal numbers as text.
is_threshold_column <- function(x) {
  is.numeric(x) || all(is.na(x) | grepl("^(-?0x[0-9a-f.]+p[-+]?[0-9]+|-?Inf|NA)$", x))
}

# Bands and maps are matched as rules are.
held_by <- c(rule = "has no threshold", bands = "have no edges", map = "has no fit")

# The rule's name for each of `classifiers`. A rule with no classifier fits them all.
match_classifiers <- function(rule, classifiers, what = "rule") {
  known <- unique(as.character(rule$classifier))
  if (length(known) == 1 && (is.na(known) || length(classifiers) == 1)) {
    return(rep(known, length(classifiers)))
  }
  unknown <- setdiff(classifiers, known)
  if (length(unknown) > 0) {
    abort_call(c(
      "The {what} {held_by[[what]]} for {.val {first_few(unknown)}}.",
      i = "It is for {.val {first_few(known)}}.",
      i = if (all(known %in% classifiers)) {
        "Keep only {cli::qty(known)}{?that/those}, or make the {what} from all the scores."
      } else {
        "Name the scores alike, as in
         {.code list({first_few(setdiff(known, classifiers))[[1]]} = p)}."
      }
    ))
  }
  classifiers
}

# The rule's row for each row of `groups`, a list of columns, and `classifier`; NA if it has none.
match_rule <- function(rule, groups, classifier, holder, what = "rule") {
  columns <- rule_groups(rule, groups, holder)
  absent <- setdiff(columns, names(groups))
  if (length(absent) > 0) {
    abort_call(c(
      "The {what} differ{if (what != 'bands') 's' else ''} by {.field {first_few(absent)}}, which
       {holder} does not have.",
      i = "Give the same groups, or make the {what} without {.arg by}."
    ))
  }
  wanted <- vctrs::new_data_frame(
    c(lapply(groups[columns], one_missing), list(classifier = classifier))
  )
  known <- c(as.list(rule)[columns], list(classifier = as.character(rule$classifier)))
  known <- vctrs::new_data_frame(known)
  rows <- rlang::try_fetch(
    vctrs::vec_match(wanted, known),
    vctrs_error = function(error) {
      abort_data("The groups of the {what} and of {holder} differ in type.", parent = error)
    }
  )
  if (anyNA(rows)) warn_of_twin_groups(vctrs::vec_rbind(known, wanted)[columns])
  rows
}

# Only a cost rule has no classifier, and it is meant for probabilities.
is_cost_rule <- function(rule) all(is.na(rule$classifier))

rule_decision <- function(x, rule) {
  rule <- read_rule(rule)
  check_rule_levels(rule, x$levels)
  if (is_cost_rule(rule)) check_probabilities(x, "A rule from `threshold_cost()`")
  if (any(rule$direction != x$direction)) {
    abort_call(c(
      "The rule and the tally differ in direction: the tally's is {.val {x$direction}}.",
      i = "Give both tallies the same {.arg direction}."
    ))
  }
  classifiers <- match_classifiers(rule, x$classifiers)
  groups <- repeat_columns(x$groups, length(classifiers))
  rows <- match_rule(rule, groups, rep(classifiers, nrow(x$groups)), "the tally")
  warn_of_misfit(x, rule, rows)
  value <- rule$threshold[rows]
  strict <- rule$strict[rows] %in% TRUE
  note <- note_where(is.na(value), new_note("no_rule"))
  note <- join_notes(note, note_where(is.na(value), notes_of(rule)[rows]))
  is_tuned <- !is.na(value) & chose_rule(x, rule)
  note <- join_notes(note, note_where(is_tuned, new_note("tuned_here")))
  exact <- exact_cuts(value, strict, rule$digits[rows], x)
  decision <- list(
    kind = "threshold", size = 1L, value = value, strict = exact$strict, note = note,
    cut = exact$cut
  )
  if (is_cost_rule(rule)) decision$by_cost <- TRUE
  if (any(is_tuned)) {
    searches <- attr(rule, "hitmiss_searches", exact = TRUE)
    decision$searches <- Filter(\(search) identical(search$amounts, x$amounts), searches)
  }
  decision
}

# list(cut, strict): what thresholds for scores rounded to `digits` mean on those of `x`.
exact_cuts <- function(cut, strict, digits, x) {
  for (places in setdiff(digits, c(NA, x$digits))) {
    at <- which(digits == places & is.finite(cut))
    cut[at] <- unrounded_cut(cut[at], strict[at], x$direction, places)
    strict[at] <- FALSE
  }
  list(cut = cut, strict = strict)
}

is_flagged <- function(score, threshold, strict, direction) {
  sign <- ifelse(direction == "lower", -1, 1)
  sign * score > sign * threshold | (!strict & score == threshold)
}

# The worst score that a rule flags once rounded, by bisection: the rule then fits unrounded scores.
unrounded_cut <- function(threshold, strict, direction, digits) {
  step <- (2 / 10^digits + abs(threshold) * 2^-50) * if (direction == "lower") -1 else 1
  inside <- threshold + step
  outside <- threshold - step
  for (halving in 1:64) {
    middle <- inside + (outside - inside) / 2
    flagged <- is_flagged(round_scores(middle, digits), threshold, strict, direction)
    inside[flagged] <- middle[flagged]
    outside[!flagged] <- middle[!flagged]
  }
  inside
}

#' Flag new cases with a rule
#'
#' The rule is matched by the groups and classifiers that it has. A rule for one classifier fits
#' any one score. Scores are rounded as those that made the rule were. Scores that seem to be on
#' another scale, such as points or log-odds for a rule made from probabilities, give a warning.
#'
#' @param object A rule, from [threshold_best()], [threshold_base_rate()] or [threshold_cost()].
#' @param newdata A data frame with the scores and the rule's groups; no truth is needed. Or `NULL`,
#'   if `score` is a vector.
#' @param score One numeric column or expression, as in [tally_scores()]. An ordered factor is read
#'   by position, so it needs the levels of the one that made the rule; the rule's
#'   `threshold_label` column shows the level at which it cuts, and a mismatch is an error.
#' @param ... Must be empty.
#' @return A logical vector with a flag per row: `NA` where the score is missing or the rule has no
#'   threshold for the group.
#' @importFrom stats predict
#' @export
#' @examples
#' rule <- threshold_cost(fp = 1, fn = 5)
#' predict(rule, head(diabetes_scores), logistic)
predict.hitmiss_rule <- function(object, newdata = NULL, score, ...) {
  check_no_dots(...)
  object <- read_rule(object)
  new <- read_new_scores(object, newdata, rlang::enquo(score), "rule")
  check_rule_levels(object, new$levels)
  values <- new$scores
  rows <- new$rows
  check_new_scores(object, rows, values)
  for (digits in setdiff(object$digits[rows], NA)) {
    at <- which(rep_len(object$digits[rows] == digits, length(values)))
    values[at] <- round_scores(values[at], digits)
  }
  as.vector(is_flagged(values, object$threshold[rows], object$strict[rows], object$direction[rows]))
}

# list(scores, levels, rows), where `rows` has the rule's row for each score, or for all.
read_new_scores <- function(rule, newdata, score, what) {
  if (!is.null(newdata) && !is.data.frame(newdata)) {
    abort_argument(
      "newdata", "a data frame", newdata,
      i = sprintf("Name a plain vector: {.code predict(%s, score = p)}.", what)
    )
  }
  check_given(rlang::quo_is_missing(score), "score", "the column of new scores")
  scores <- read_classifiers(score, newdata, "score")
  if (length(scores) > 1) {
    abort_call("{.arg score} must be one column. Call {.fn predict} once per classifier.")
  }
  values <- as_scores(scores[[1]], "`score`")
  check_lengths(list(
    kind = "scores", predictions = list(score = values), size = nrow(newdata) %||% length(values)
  ))
  size <- if (length(find_rule_keys(rule)$groups) > 0) length(values) else 1
  classifier <- rep(match_classifiers(rule, names(scores), what), size)
  rows <- match_rule(rule, as.list(newdata), classifier, "`newdata`", what)
  list(scores = values, levels = shared_levels(scores), rows = rows)
}
