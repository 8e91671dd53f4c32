# Lays out a result of `format_metrics()`, which the user may have changed since.

# `known` is from `known_cells()`, and `...` are more attributes.
new_table <- function(columns, known, ...) {
  terms <- match_terms()
  table <- structure(
    new_result(columns, class = "hitmiss_table"),
    lang = match_lang(), hitmiss_terms = if (terms != "general") terms, hitmiss_cells = known, ...
  )
  with_column_labels(table)
}

# What a table keeps of its `columns` of cells: their `names`, all their texts, those that have
# `intervals`, and their `level`, or NA. So a cell that came from another table is never given this
# one's level. `cells` has the text of each of the result's `rows`.
known_cells <- function(columns, cells, rows) {
  levels <- distinct_levels(rows)
  list(
    names = names(columns),
    texts = setdiff(unlist(lapply(columns, format_key), use.names = FALSE), ""),
    intervals = unique(cells[!is.na(fact_of(rows, "conf.low"))]),
    level = if (length(levels) == 1) levels else NA
  )
}

#' @rdname format_metrics
#' @param x A result of `format_metrics()`.
#' @param n A whole number, or `Inf`: the most rows to print. Knitting shows them all.
#' @export
print.hitmiss_table <- function(x, ..., n = 30) {
  local_print_options(...)
  check_whole_limit(n)
  print_page(table_page(x, n))
  invisible(x)
}

#' @rawNamespace S3method(knitr::knit_print, hitmiss_table, knit_table)
knit_table <- function(x, ...) knit_page(table_page(x, Inf))

local_table_wording <- function(x, .frame = parent.frame()) {
  local_wording(attr(x, "lang"), attr(x, "hitmiss_terms") %||% "general", .frame)
}

# list(header, cells, is_key, is_name, is_shown, has_intervals) of the columns before the notes, and
# the intervals' `level`, or NA. A key that `is_name` helps to name its row.
table_layout <- function(x) {
  columns <- pick_columns(x, setdiff(names(x), "note"))
  cells <- lapply(columns, format_key)
  known <- attr(x, "hitmiss_cells")
  is_long <- isTRUE(attr(x, "hitmiss_long"))
  is_own <- if (is_long) is_long_key(columns) else is_table_key(columns)
  # A metric may share a key's name, as `prevalence` does.
  is_own <- is_own & !names(columns) %in% known$names
  for (name in intersect(own_keys(columns)[-1], names(cells)[is_own])) {
    cells[[name]][is.na(columns[[name]])] <- ""
  }
  if (!is.null(cells[["average"]])) cells$average <- average_cells(cells$average, cells[["class"]])
  if (has_scale(columns)) cells$scale <- column_labels(cells$scale)
  is_key <- is_own | find_table_groups(columns, known)
  is_labelled <- is_own | !(is_key | is_long)
  header <- ifelse(is_labelled, column_labels(names(columns)), valid_text(names(columns)))
  is_count <- names(columns) == "folds" & isTRUE(attr(x, "hitmiss_of_groups"))
  header[is_count] <- say("column.groups")
  is_aim <- is_key & names(columns) %in% c("width", "power") & isTRUE(attr(x, "hitmiss_of_sizes"))
  header[is_aim] <- say(sprintf("size.%s", names(columns)[is_aim]))
  # One average for the whole table goes in the headings of the metrics that it applies to.
  is_averaged <- names(columns) %in% attr(x, "hitmiss_averaged")
  average <- if (any(is_averaged)) lone_average(columns)
  is_told <- names(columns) == "average" & !is.null(average) & !anyNA(columns[["average"]])
  if (any(is_told)) header[is_averaged] <- averaged_labels(header[is_averaged], average)
  is_blank <- is_own & nrow(columns) > 0 & vapply(cells, \(own) all(own == ""), NA)
  part <- attr(x, "part")
  if (is_long || !is.null(part)) {
    is_key <- seq_along(columns) <= match(part %||% "metric", names(columns), 0)
  }
  has_intervals <- !is_key & vapply(cells, \(own) any(own %in% known$intervals), NA)
  is_known <- \(own) all(own %in% c("", known$texts))
  level <- if (all(vapply(cells[!is_key], is_known, NA))) known$level else NA
  if (!is.null(part)) {
    is_ours <- !is_key | names(columns) == part
    is_stated <- any(has_intervals) && !is.na(level)
    header[is_ours] <- part_labels(names(columns), if (is_stated) level)[is_ours]
    has_intervals <- has_intervals & !is_stated
  }
  list(
    header = header, cells = cells, is_key = is_key, is_name = is_key & !is_count & !is_told,
    is_shown = !is_told & !is_blank, has_intervals = has_intervals, level = level
  )
}

# A row with neither a class nor an average is of the whole matrix.
average_cells <- function(average, class) {
  is_whole <- average == "" & (class %||% "") == ""
  replace(column_labels(sub("^none$", "", average)), is_whole, say("table.overall"))
}

is_long_key <- function(columns) {
  names(columns) %in% c("metric", intersect(columns_before(columns, "metric"), table_keys(columns)))
}

# A group stands before `classifier`, or is no metric and holds none of the `known` cells.
find_table_groups <- function(columns, known) {
  is_metric <- names(columns) %in% names(metric_names)
  is_text <- vapply(columns, is.character, NA)
  holds_cells <- \(column) length(column) == 0 || any(column %in% known$texts)
  is_leading <- names(columns) %in% group_columns(columns) & !is_metric
  is_leading | !is_text | !(is_metric | vapply(columns, holds_cells, NA))
}

table_page <- function(x, most, caption = NULL) {
  local_table_wording(x)
  shown <- vctrs::vec_slice(x, seq_len(min(most, nrow(x))))
  layout <- table_layout(shown)
  hidden <- nrow(x) - nrow(shown)
  level <- if (any(layout$has_intervals)) {
    if (is.na(layout$level)) say("table.level_unknown") else say("table.level", layout$level)
  }
  notes <- valid_text(as.character(fact_of(shown, "note")))
  kept <- layout$is_shown
  left <- sum(cumprod(layout$is_key[kept]))
  new_page(
    if (any(kept)) table_block(layout$header[kept], layout$cells[kept], left, caption),
    footnote_block("text", level),
    footnote_block("bullets", table_notes(notes, shown, layout, nrow(x))),
    text_block("text", if (hidden > 0) say("table.more", format_count(hidden)))
  )
}

# Each distinct note once, after the names of its rows, unless all the `rows` share it.
table_notes <- function(notes, x, layout, rows) {
  noted <- which(!is.na(notes))
  notes <- notes[noted]
  is_shared <- rows > 1 && length(noted) == rows && all(notes == notes[[1]])
  if (is_shared || !any(layout$is_name) || length(noted) == 0) {
    return(unique(notes))
  }
  cells <- layout$cells[layout$is_name]
  keys <- pick_columns(x, names(cells))
  # A blank key is no part of a row's name.
  owners <- vapply(noted, \(at) name_rows(keys[at, vapply(cells, `[[`, "", at) != ""]), "")
  owners <- split(owners, factor(notes, unique(notes)))
  say("table.row_note", vapply(owners, paste, "", collapse = say("table.clauses")), names(owners))
}
