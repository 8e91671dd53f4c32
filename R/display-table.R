#' Format metrics as a table for a paper
#'
#' Puts each estimate and its interval in one cell. In R Markdown it knits as a real table in HTML,
#' Word and PDF, with no chunk option; one too wide for the page goes on in a second part. Word
#' needs the flextable package.
#'
#' A rate from `assess(.counts = TRUE)` shows its counts, and a difference its p-value. A mean over
#' folds that has no interval shows its standard deviation, and one by random effects the interval
#' for a new site. Bands and swap sets keep their rows, with a cell for each of their numbers.
#'
#' With many classes, a metric of the whole matrix shares its row with an average over classes, if
#' there is one average and no row for each class. The heading then names it: "F1 (macro)".
#'
#' @section Labels:
#' The columns keep their names, for your code. Printing and knitting put labels over them, and the
#' confidence level and the notes under the table. gt and flextable (from 0.9) read each column's
#' `label` attribute, which has the level in it. `labels()` gives them all, as in
#' `knitr::kable(table, col.names = labels(table))`.
#'
#' @param result A data frame from [assess()], [assess_difference()], [assess_threshold()],
#'   [assess_drift()], [score_bands()], [swap_set()], [average_over()] or [cases_needed()]. Its
#'   [keys][hitmiss-results], and any other columns before `metric`, identify the table's rows.
#' @param ... Must be empty. `print()` takes `width`, a number of characters, and ignores the other
#'   arguments of [print.default()].
#' @param digits A whole number of decimals, or a vector of them named by metric. Where you give
#'   none, a cell has two (a percentage one), or as many more as it needs: no interval shows with
#'   zero width, and no value as 0 or 1 that is not. Whole counts have no decimals, nor have
#'   whole sums such as `5 * fn + fp`, nor a metric that reaches 10,000, as money may.
#' @param percent A logical: show shares of cases, such as recall, as percentages, and their
#'   differences in points? Or a character vector of the metrics to show so, such as those that you
#'   named yourself.
#' @param layout A string: `"wide"` for a column per metric, or `"long"` for a row per metric and a
#'   column per classifier.
#' @inheritParams metric_catalog
#' @return A tibble: the keys; `folds`, if `result` has it; a character column per metric, named as
#'   in `result`; and `note`, if there is any. With `"long"`, `metric` holds the labels, and each
#'   classifier has a column. Notes follow `lang` and `terms`, whatever those of `result`.
#' @export
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' test |> at_threshold(0.5) |> assess(sensitivity, specificity, auc) |> format_metrics()
#' test |> assess_difference(auc) |> format_metrics(digits = 3)
#' test |> assess(auc, brier) |> format_metrics(digits = c(brier = 3))
#'
#' test |>
#'   at_threshold(0.5) |>
#'   assess(recall, specificity, precision, npv, .counts = TRUE) |>
#'   format_metrics(percent = TRUE, layout = "long", terms = "clinical")
format_metrics <- function(result, ..., digits = 2, lang = NULL, percent = FALSE,
                           layout = c("wide", "long"), terms = NULL) {
  check_no_dots(...)
  check_given(missing(result), "result", "a table from assess()")
  lang <- local_wording(lang, terms)
  layout <- match_choice(layout, c("wide", "long"))
  if (missing(digits)) digits <- NULL
  if (!is.data.frame(result)) {
    abort_argument("result", "a table of metrics", result, i = "Make one with {.fn assess}.")
  }
  part <- part_column(result)
  if (isTRUE(part != "")) {
    if (layout == "long") {
      abort_call("Bands and swap sets have a row for each part: leave {.arg layout} out.")
    }
    return(format_parts(result, part, digits, percent, lang))
  }
  rows <- table_rows(result)
  average <- if (layout == "wide") lone_average(rows)
  averaged <- if (!is.null(average)) unique(rows$metric[!is.na(rows$average)])
  if (!is.null(average)) rows$average <- average
  keys <- rows[c(row_keys(rows), intersect("folds", names(rows)))]
  check_one_value_each(keys, rows$metric)
  tell_of_passed_columns(rows, names(keys), "a row of the table")
  format_cells <- if (inherits(result, "hitmiss_size")) format_sizes else format_estimates
  cells <- metric_cells(rows, format_cells, digits, percent)
  rows$note <- table_row_notes(rows)
  if (has_ranks(rows)) {
    ranks <- rank_rows(rows)
    keys <- vctrs::vec_rbind(keys, keys[!is.na(rows$rank), ])
    cells <- c(cells, format_ranks(ranks))
    rows <- vctrs::vec_rbind(rows, ranks)
  }
  columns <- if (layout == "wide") {
    spread_cells(keys, rows$metric, cells, rows, is_long = FALSE)
  } else {
    long_columns(keys, cells, rows)
  }
  new_table(
    columns, known_cells(columns[attr(columns, "cells")], cells, rows),
    hitmiss_of_groups = if (pools_groups(rows)) TRUE,
    hitmiss_of_sizes = if (inherits(result, "hitmiss_size")) TRUE,
    hitmiss_long = if (layout == "long") TRUE, hitmiss_averaged = averaged
  )
}

long_columns <- function(keys, cells, rows) {
  across <- format_key(keys[["classifier"]] %||% rep(say("plot.estimate"), nrow(rows)))
  keys <- keys[names(keys) != "classifier"]
  keys$metric <- column_labels(rows$metric)
  others <- setdiff(names(keys), c("threshold", "metric"))
  sets <- vctrs::data_frame(keys[others], .across = across)
  firsts <- vctrs::vec_unique_loc(sets)
  # Classifiers that each have a threshold of their own share rows, under one that gives it.
  is_own <- "threshold" %in% setdiff(names(keys), group_columns(rows)) &&
    count_distinct(keys, c(others, "threshold")) > vctrs::vec_unique_count(keys[others]) &&
    vctrs::vec_unique_count(vctrs::data_frame(sets, keys["threshold"])) == length(firsts)
  if (is_own) {
    at <- c(firsts, seq_along(cells))
    is_added <- seq_along(at) <= length(firsts)
    cells <- replace(cells[at], is_added, format_key(keys$threshold[firsts]))
    keys <- keys[at, c(others, "metric")]
    keys$metric[is_added] <- say("column.threshold")
    rows <- rows[at, ]
    rows$note[is_added] <- NA
    by_set <- order(vctrs::vec_group_id(keys[others]))
    return(spread_cells(keys[by_set, ], across[at][by_set], cells[by_set], rows[by_set, ], TRUE))
  }
  spread_cells(keys, across, cells, rows, is_long = TRUE)
}

table_rows <- function(result) {
  limits <- c("conf.low", "conf.high")
  needed <- c("metric", "estimate", if (any(limits %in% names(result))) limits)
  check_columns(result, needed, "`format_metrics()`")
  numbers <- c("estimate", limits, "sd", "p.value", if (has_counts(result)) count_columns)
  for (name in intersect(numbers, names(result))) {
    as_numbers(result[[name]], paste0("`", name, "`"))
  }
  rows <- vctrs::vec_unique(pick_columns(name_rest(name_thresholds(result))))
  rows$metric <- valid_text(as.character(rows$metric))
  rows
}

# The text of each row.
metric_cells <- function(rows, format_cells, digits, percent) {
  places <- split(seq_len(nrow(rows)), factor(rows$metric, unique(rows$metric)))
  digits <- digits_by_metric(digits, names(places))
  is_share <- vapply(places, \(at) holds_shares(rows[at, ]), NA)
  percent <- shown_as_percent(percent, is_share)
  cells <- character(nrow(rows))
  for (metric in seq_along(places)) {
    at <- places[[metric]]
    cells[at] <- format_cells(rows[at, ], digits[[metric]], percent[[metric]])
  }
  cells
}

# A list with each metric's digits, or NULL where they are left to the cells.
digits_by_metric <- function(digits, metrics) {
  if (is.null(names(digits))) {
    if (!is.null(digits)) check_whole_number(digits, 0, 15)
    return(rep(list(digits), length(metrics)))
  }
  for (count in digits) check_whole_number(count, 0, 15, "digits")
  check_metric_names(names(digits), metrics, "digits")
  unname(as.list(digits)[metrics])
}

# `is_share` is named by metric.
shown_as_percent <- function(percent, is_share) {
  if (is.character(percent)) {
    check_metric_names(percent, names(is_share), "percent")
    return(names(is_share) %in% percent)
  }
  if (!rlang::is_bool(percent)) abort_argument("percent", "TRUE, FALSE or metrics' names", percent)
  if (percent && length(is_share) > 0 && !any(is_share)) {
    warn_hitmiss(c(
      "No metric here is known to be a share of cases, so {.code percent = TRUE} changes nothing.",
      i = "Name those to show as percentages: {.code percent = {describe(names(is_share)[[1]])}}."
    ))
  }
  percent & unname(is_share)
}

check_metric_names <- function(names, metrics, arg) {
  wrong <- names[!names %in% metrics | duplicated(names)]
  if (length(wrong) > 0) {
    abort_call(c(
      "{.arg {arg}} must name metrics of {.arg result}, each once, and has {.val {wrong}}.",
      i = "The metrics are {.val {metrics}}."
    ))
  }
}

check_one_value_each <- function(keys, metric) {
  repeated <- metric[vctrs::vec_duplicate_detect(vctrs::data_frame(keys = keys, metric = metric))]
  if (length(repeated) > 0) {
    abort_data(c(
      "{.arg result} has several values of {.val {repeated[[1]]}} for one row of the table.",
      i = "Put a column that tells them apart before {.field metric}."
    ))
  }
}

# The columns of a table with a row for each distinct `keys`, and a column for each value of
# `across`: the classifiers if it `is_long`, or else the metrics.
spread_cells <- function(keys, across, cells, rows, is_long) {
  row <- vctrs::vec_group_id(keys)
  blank <- rep("", attr(row, "n"))
  places <- split(seq_along(row), factor(across, unique(across)))
  cells <- lapply(places, \(at) replace(blank, row[at], cells[at]))
  names(cells) <- utils::tail(make.unique(c("note", names(keys), names(cells))), length(cells))
  note <- row_notes(rows, row, if (is_long) across else column_labels(across), is_long)
  columns <- c(vctrs::vec_unique(keys), cells, list(note = if (!all(is.na(note))) note))
  structure(columns, cells = names(cells))
}

# Each row's note as text. Intervals at several levels each give their own.
table_row_notes <- function(rows) {
  levels <- level_percent(fact_of(rows, "conf.level"))
  is_told <- length(distinct_levels(rows)) > 1 & !is.na(levels) & !is.na(fact_of(rows, "conf.low"))
  told <- note_where(is_told, new_note("interval.level", levels))
  write_notes(join_notes(stated_notes(rows), told))
}

row_notes <- function(rows, row, subjects, is_long) {
  notes <- rows$note
  noted <- split(which(!is.na(notes)), row[!is.na(notes)])
  own <- vapply(noted, function(at) {
    if (is_long && length(unique(notes[row == row[[at[[1]]]]])) == 1) {
      return(notes[[at[[1]]]])
    }
    paste(describe_notes(subjects[at], notes[at], identity, Inf), collapse = say("note.separator"))
  }, "")
  replace(rep(NA_character_, attr(row, "n")), as.integer(names(noted)), own)
}
