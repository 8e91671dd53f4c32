#' Changing a result before you use it
#'
#' [format_metrics()], [average_over()], `autoplot()`, `as.table()` and the functions that take a
#' rule read a result from its columns. So you can filter, change, reorder, join, bind and group it
#' first. A dplyr grouping changes nothing in what they give.
#'
#' @section Which columns are keys:
#' * hitmiss's own keys, such as `classifier`, `reference`, `scale`, `threshold`, `top`,
#'   `prevalence` and `class`, are known by name, wherever they stand.
#' * Any other column before `classifier` is a group.
#' * One after it is a group if the rows need it: without it, two would be the same result, or
#'   differ only in a threshold or prevalence. That finds a group that `relocate()` moved, or that
#'   `bind_rows()` put last, and passes over a label or a number that you added.
#'
#' A moved group that the rows do not need, such as one with a single value, looks like a column
#' that you added. Put it before `classifier` to keep it. Where passing over a column of text puts
#' its different values in one row of a table, or on one line, a message says so.
#'
#' @section Facts:
#' After `note`, these columns hold what a table or a plot says of a result. Drop one, and that fact
#' is left unsaid.
#'
#' | Column | Where | Holds |
#' |---|---|---|
#' | `note_id` | Always | The note as stable codes, such as `[unadjusted]`, for any language |
#' | `conf.level` | With limits | Their confidence level |
#' | `.margin`, `.alternative` | If a test was given either | Those arguments |
#' | `.adjust` | If tests were adjusted | That argument |
#' | `.against` | If groups were compared with the rest | That argument |
#' | `metric_id` | If `metric` does not name it, as with `fbeta(2)` | The [metric][metric_catalog] |
#' | `curve_rows` | ROC and PR curves | How many rows the whole curve has |
#'
#' A note that you edit stays as you wrote it.
#'
#' @name hitmiss-results
#' @examples
#' sites <- transform(diabetes_scores, site = c("A", "B"))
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
  "estimate", "std.error", "conf.low", "conf.high", "p.value", "method", "note", "sd", "folds",
  "rank.low", "rank.high", fact_columns
)

count_columns <- c("numerator", "denominator")

# As with `scale`, these may also be a user's groups.
has_counts <- function(x) all(count_columns %in% setdiff(names(x), columns_before(x, "metric")))

# `scale` is ours only as a comparison writes it, since it may also be a user's group.
has_scale <- function(x) {
  scale <- x[["scale"]]
  !"scale" %in% group_columns(x) && any(scale %in% "ratio") && all(scale %in% c("ratio", NA))
}

holds_ratios <- function(x) if (has_scale(x)) !is.na(x$scale) else logical(nrow(x))

own_keys <- function(x) append(assessment_keys, if (has_scale(x)) "scale", after = 2)

# Each of these gives list(groups, own): the names of the user's keys, and of ours.

find_assessment_keys <- function(x, groups = NULL) {
  loose <- c("threshold", "reference_threshold")
  values <- c(assessment_values, if (has_counts(x)) count_columns)
  find_keys(x, own_keys(x), "metric", values, groups, list(
    \(keys) has_repeats(x, c(keys, "metric")), \(keys) rests_on(x, c(keys, "metric"), loose)
  ))
}

find_confusion_keys <- function(x, groups = NULL) {
  cell <- c("truth", "predicted")
  find_keys(x, c("classifier", decision_keys), cell, c("n", "note", "note_id"), groups, list(
    \(keys) has_repeats(x, c(keys, cell)), \(keys) rests_on(x, keys, "threshold")
  ))
}

# `x` as a bare tibble with its keys back in front, which is what `group_columns()` reads.
keys_first <- function(x, found) {
  pick_columns(x, union(unlist(found, use.names = FALSE), names(x)))
}

group_columns <- function(keys) columns_before(keys, "classifier")

# The user's columns that stand where keys do: before both `place` and `value`.
placed_groups <- function(x, place, value) {
  placed <- intersect(columns_before(x, place), columns_before(x, value))
  setdiff(placed, c(own_keys(x), assessment_values, "predicted"))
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
  others <- setdiff(names(x), c(keys, result_columns, fact_columns))
  passed <- valid_text(Filter(is_passed, others))
  if (length(passed) > 0) {
    cli::cli_inform(class = "hitmiss_message", c(
      "Rows that differ in {.field {passed}} share {what}.",
      i = "To keep them apart, put {cli::qty(passed)}{?it/them} before {.field classifier}."
    ))
  }
}
