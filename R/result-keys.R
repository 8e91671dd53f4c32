#' Changing a result before you use it
#'
#' [format_metrics()], [average_over()], `autoplot()`, `as.table()` and the functions that take a
#' rule read a result from its columns. So you can filter, change, reorder, join, bind and group it
#' first. A dplyr grouping changes nothing in what they give.
#'
#' @section Which columns are keys:
#' * hitmiss's own keys, such as `classifier`, `reference`, `threshold`, `top`, `prevalence` and
#'   `class`, are known by name, wherever they stand.
#' * Any other column before `classifier` is a group.
#' * One after it is a group if the rows need it: without it, two would be the same result, or
#'   differ only in a threshold or prevalence. That finds a group that `relocate()` moved, or that
#'   `bind_rows()` put last, and passes over a label or a number that you added.
#'
#' A moved group that the rows do not need, such as one with a single value, looks like a column
#' that you added. Put it before `classifier` to keep it. Where passing over a column of text puts
#' its different values in one row of a table, or on one line, a message says so.
#'
#' @name hitmiss-results
#' @examples
#' sites <- transform(pima_scores, site = c("A", "B"))
#' result <- assess(tally_scores(sites, diabetes, logistic, positive = "Yes", by = site), auc)
#' result$width <- result$conf.high - result$conf.low
#' format_metrics(result[c("metric", "estimate", "classifier", "width", "site")])
NULL

decision_keys <- c("threshold", "top", "prop", "prevalence")

# In the order of a result's columns.
assessment_keys <- c(
  "classifier", "reference", "threshold", "reference_threshold", "top", "prop", "prevalence",
  "class", "average"
)
assessment_values <- c(
  "estimate", "std.error", "conf.low", "conf.high", "p.value", "method", "note", "sd", "folds"
)

# Each of these gives list(groups, own): the names of the user's keys, and of ours.

find_assessment_keys <- function(x, groups = NULL) {
  loose <- c("threshold", "reference_threshold")
  find_keys(x, assessment_keys, "metric", assessment_values, groups, list(
    \(keys) has_repeats(x, c(keys, "metric")), \(keys) rests_on(x, c(keys, "metric"), loose)
  ))
}

find_confusion_keys <- function(x, groups = NULL) {
  cell <- c("truth", "predicted")
  find_keys(x, c("classifier", decision_keys), cell, "n", groups, list(
    \(keys) has_repeats(x, c(keys, cell)), \(keys) rests_on(x, keys, "threshold")
  ))
}

find_rule_keys <- function(x) {
  find_keys(x, "classifier", NULL, result_columns, NULL, list(\(keys) has_repeats(x, keys)))
}

# A rule's groups, for matching with the columns `given` of `holder`. A rule for one site whose
# `site` was moved would fit every site, so that is not done in silence.
rule_groups <- function(rule, given, holder) {
  groups <- find_rule_keys(rule)$groups
  shared <- setdiff(intersect(names(rule), names(given)), c(groups, result_columns))
  differs <- \(name) !all(as.character(unique(given[[name]])) %in% as.character(rule[[name]]))
  passed <- valid_text(Filter(differs, as.character(shared)))
  if (length(passed) > 0) {
    warn_hitmiss(c(
      "The rule is used whatever the {.field {passed}}, though {holder} has other values.",
      i = "To match by a column, put it before {.field classifier}. Otherwise drop it."
    ))
  }
  groups
}

# `place` tells apart the rows of one set of keys, and `values` are the other columns of ours.
# `groups` are known to be groups. Each of `tests` says whether some keys leave results mixed: the
# first is proof of it, and may take any column to mend it; the rest take only labels.
find_keys <- function(x, own, place, values, groups, tests) {
  # A flag such as `top = estimate == max(estimate)` is the user's.
  own <- Filter(\(name) !is_flag_column(x[[name]]), intersect(own, names(x)))
  others <- setdiff(names(x), c(own, place, values))
  leading <- intersect(columns_before(x, "classifier"), others)
  first_value <- match(TRUE, names(x) %in% values, nomatch = length(x))
  is_added <- \(name) match(name, names(x)) > first_value && is_measure(x[[name]])
  groups <- union(Filter(Negate(is_added), leading), groups)
  for (step in seq_along(tests)) {
    candidates <- setdiff(others, groups)
    if (step > 1) candidates <- Filter(\(name) is_label(x[[name]]), candidates)
    if (length(candidates) > 0 && tests[[step]](c(groups, own))) {
      groups <- c(groups, needed_columns(x, candidates, c(groups, own), place, tests[[step]]))
    }
  }
  list(groups = intersect(names(x), groups), own = own)
}

# The fewest of `candidates` that end the mixing, or none if they cannot.
needed_columns <- function(x, candidates, keys, place, is_mixed) {
  columns <- .subset(x, candidates)
  counts <- vapply(columns, vctrs::vec_unique_count, 0L)
  # Measures, flags, and columns with many values are the least like groups, and go first.
  ranked <- order(
    vapply(columns, is_measure, NA), vapply(columns, is_flag_column, NA), counts, seq_along(counts),
    decreasing = TRUE
  )
  # A row number would part anything.
  numbers_rows <- counts == nrow(x) & count_distinct(x, c(keys, place)) > 1
  kept <- candidates[ranked[!numbers_rows[ranked]]]
  if (is_mixed(c(keys, kept))) {
    return(NULL)
  }
  for (name in kept) if (!is_mixed(c(keys, setdiff(kept, name)))) kept <- setdiff(kept, name)
  kept
}

is_flag_column <- function(column) is.logical(column) && !all(is.na(column))

is_measure <- function(column) {
  rlang::is_bare_double(column) && any(column != trunc(column), na.rm = TRUE)
}

is_label <- function(column) is.atomic(column) && !is.logical(column) && !is_measure(column)

count_distinct <- function(x, names) vctrs::vec_unique_count(pick_columns(x, names))

has_repeats <- function(x, names) vctrs::vec_duplicate_any(pick_columns(x, names))

# Whether only `loose` tells some rows apart. Groups may each have their own threshold or
# prevalence, which then stands in for a group that is out of its place.
rests_on <- function(x, names, loose) {
  any(loose %in% names) && count_distinct(x, setdiff(names, loose)) < count_distinct(x, names)
}

columns_before <- function(x, name) names(x)[seq_len(match(name, names(x), nomatch = 1) - 1)]

# `x` as a bare tibble with its keys back in front, which is what `group_columns()` reads.
keys_first <- function(x, found) {
  pick_columns(x, union(unlist(found, use.names = FALSE), names(x)))
}

group_columns <- function(keys) columns_before(keys, "classifier")

# The user's columns that stand where keys do: before both `place` and `value`.
placed_groups <- function(x, place, value) {
  placed <- intersect(columns_before(x, place), columns_before(x, value))
  setdiff(placed, c(assessment_keys, assessment_values, "predicted"))
}

# The keys of a table of metrics. Those before `metric` all count, and keep their order unless
# others have to join them.
row_keys <- function(x, groups = NULL) {
  placed <- placed_groups(x, "metric", "estimate")
  keys <- unlist(find_assessment_keys(x, c(placed, groups)), use.names = FALSE)
  if (all(keys %in% columns_before(x, "metric"))) intersect(names(x), keys) else keys
}

# Text that differs among rows with the same `keys` may be a label, or a group that is out of place.
tell_of_passed_columns <- function(x, keys, what) {
  is_passed <- function(name) {
    is_text <- is.character(x[[name]]) || is.factor(x[[name]])
    is_text && count_distinct(x, c(keys, name)) > count_distinct(x, keys)
  }
  passed <- valid_text(Filter(is_passed, setdiff(names(x), c(keys, result_columns))))
  if (length(passed) > 0) {
    cli::cli_inform(class = "hitmiss_message", c(
      "Rows that differ in {.field {passed}} share {what}.",
      i = "To keep them apart, put {cli::qty(passed)}{?it/them} before {.field classifier}."
    ))
  }
}
