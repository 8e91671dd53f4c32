# A plot's caption: how to read it, what it leaves out, and the caveats of its numbers.

# ggplot2 does not wrap a caption. This many characters fit a plot six inches wide.
caption_width <- 80
most_caption_notes <- 2

# Each sentence starts a line.
plot_caption <- function(...) {
  rlang::local_options(width = caption_width)
  lines <- trimws(unlist(lapply(one_line(c(...)), wrap_text)))
  ggplot2::labs(caption = if (length(lines) > 0) paste(lines, collapse = "\n"))
}

# `notes` are tokens. It gives the first of the first kinds, each after the metrics that have it.
# Where its figures differ among a metric's rows, the `keys` say whose it is.
caption_notes <- function(notes, metric = NULL, keys = NULL) {
  if (all(is.na(notes))) {
    return(NULL)
  }
  distinct <- unique(notes[!is.na(notes)])
  shown <- utils::head(distinct[!duplicated(note_kinds(distinct))], most_caption_notes)
  text <- write_notes(shown)
  keys <- Filter(\(key) vctrs::vec_unique_count(key) > 1, keys)
  kinds <- note_kinds(notes)
  for (at in seq_along(shown)[length(keys) > 0]) {
    row <- match(shown[[at]], notes)
    if (any(kinds == kinds[[row]] & metric == metric[[row]] & notes != shown[[at]], na.rm = TRUE)) {
      text[[at]] <- say("table.about", name_rows(vctrs::vec_slice(keys, row)), text[[at]])
    }
  }
  if (!is.null(metric)) text <- describe_notes(as.character(metric), text[match(notes, shown)])
  hidden <- length(distinct) - length(shown)
  c(text, if (hidden > 0) say("plot.more_notes", format_count(hidden)))
}

# Undefined estimates are counted, since they have no number to qualify.
estimate_caveats <- function(rows) {
  if (is.null(rows)) {
    return(NULL)
  }
  undefined <- is.na(rows$estimate)
  rows <- vctrs::vec_slice(rows, !undefined)
  keys <- pick_columns(rows, columns_before(rows, "metric"))
  c(
    if (any(undefined)) say("plot.undefined", format_count(sum(undefined))),
    caption_notes(stated_notes(rows), rows$metric, keys)
  )
}

undrawn_curves <- function(points, axes) {
  drawn <- points$.curve[vctrs::vec_detect_complete(points[axes])]
  count <- length(unique(points$.curve)) - length(unique(drawn))
  if (count > 0) say("plot.undefined_curves", format_count(count))
}

unnamed_series <- function(series) {
  count <- nlevels(series)
  if (count > most_legend_entries) say("plot.no_legend", format_count(count))
}
