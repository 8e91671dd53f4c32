# Formats bands and swap sets, which have a row for each part of the cases.

part_column <- function(result) {
  if (!"metric" %in% names(result)) intersect(c("band", "flagged_by"), names(result))[1] %|% ""
}

format_parts <- function(result, part, digits, percent, lang) {
  check_columns(result, c("classifier", "n", "observed"), "`format_metrics()`")
  keys <- c(part_keys(result, part), part)
  rows <- pick_columns(name_thresholds(result))
  hidden <- c(
    keys, "score_high", "conf.low", "conf.high", rule_columns, "threshold_label",
    "note", fact_columns
  )
  shown <- Filter(\(name) !all(is.na(rows[[name]])), setdiff(names(rows), hidden))
  digits <- digits_by_metric(digits, shown)
  percent <- shown_as_percent(percent, rlang::set_names(shown %in% part_shares, shown))
  cells <- Map(part_cells, rlang::set_names(shown), digits, percent, MoreArgs = list(rows = rows))
  ordinal <- attr(result, "hitmiss_ordinal")
  if (!is.null(ordinal) && all(c("score_low", "score_high") %in% names(rows))) {
    ends <- lapply(rows[c("score_low", "score_high")], \(place) ordinal$levels[place])
    both <- say("table.signed_interval", ends[[1]], ends[[2]])
    cells$score_low <- ifelse(ends[[1]] == ends[[2]], ends[[1]], both) %|% ""
  }
  names(cells)[names(cells) == "score_low"] <- "scores"
  if (part == "flagged_by") rows$flagged_by <- swap_labels(rows)
  notes <- table_row_notes(rows)
  columns <- c(rows[keys], cells, list(note = if (!all(is.na(notes))) notes))
  new_table(columns, known_cells(cells, cells[["observed"]], rows), part = part)
}

part_shares <- c("observed", "predicted", "flag_rate", "recall")

part_cells <- function(name, given, percent, rows) {
  values <- rows[[name]]
  if (!is.numeric(values)) {
    return(values)
  }
  # A column is read downward, so its cells share their decimals.
  column <- function(numbers, apart = NULL) {
    given %||% (max(needed_digits(numbers, 2 + percent, apart), 2 + percent) - 2 * percent)
  }
  estimates <- function(limits = NULL) {
    own <- new_result(c(list(metric = rep("precision", nrow(rows)), estimate = values), limits))
    format_estimates(own, column(c(list(values), limits), limits), percent)
  }
  cells <- switch(name,
    score_low = {
      ends <- list(values, rows[["score_high"]] %||% values)
      edges <- sort(unique(unlist(ends)))
      is_whole <- all(edges == round(edges))
      digits <- if (is_whole) 0 else min(column(list(edges), list(edges, c(edges[-1], NA))), 4)
      if (!is_whole) digits <- needed_digits(ends, digits)
      span <- format_interval(ends[[1]], ends[[2]], given %||% digits)
      ifelse(ends[[1]] == ends[[2]], format_fixed(values, given %||% digits), span)
    },
    observed = estimates(if ("conf.low" %in% names(rows)) as.list(rows[interval_columns(rows)])),
    p.value = sub("= ", "", format_p(values), fixed = TRUE),
    predicted = ,
    lift = ,
    likelihood_ratio = ,
    flag_rate = ,
    recall = ,
    ks = estimates(),
    format_amount(if (max(abs(values), 0, na.rm = TRUE) >= 1e4) round(values) else values, given)
  )
  replace(cells, is.na(values), "")
}

# `level` is that of the intervals, if it is known.
part_labels <- function(names, level) {
  keys <- replace(paste0("part.", names), names == "observed", "part.rate")
  is_ours <- keys %in% names(phrases("en"))
  labels <- replace(valid_text(names), is_ours, say(keys[is_ours]))
  for (class in c("positives", "negatives")) {
    whole <- match(names, paste0(names, "_", class))
    labels[!is.na(whole)] <- say(paste0("part.of_", class), labels[whole[!is.na(whole)]])
  }
  if (is.null(level)) labels else replace(labels, names == "observed", say("part.observed", level))
}
