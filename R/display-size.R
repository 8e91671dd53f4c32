# The sizes of `cases_needed()`, as cells and as a plot.

format_sizes <- function(rows, digits, percent) {
  check_columns(rows, "n", "A table of sizes")
  cells <- say("table.size", format_estimates(rows, digits, percent), format_fixed(rows$n, 0))
  for (name in intersect(c("positives", "clusters"), names(rows))) {
    count <- rows[[name]]
    more <- say(paste0("table.size_", name), cells, format_fixed(count, 0))
    cells <- ifelse(is.na(count), cells, more)
  }
  cells
}

#' @rdname autoplot.hitmiss_assessment
#' @export
autoplot.hitmiss_size <- function(object, ..., lang = NULL, terms = NULL) {
  check_no_dots(...)
  local_wording(lang, terms)
  check_columns(object, "n", "A plot of sizes")
  asked <- intersect(c("width", "power"), names(object))
  rows <- pick_columns(object, union(asked, setdiff(names(object), c("n", "metric_id"))))
  rows$estimate <- object$n
  # A size has neither its metric's ideal nor its scale, and no null.
  rows$metric <- metric_labels(key_text(rows$metric))
  rows <- estimate_rows(rows[names(rows) != "scale"])
  rows$.null <- NA_real_
  plot_forest(rows, group_columns(rows)) +
    ggplot2::expand_limits(x = 0) +
    ggplot2::labs(x = say("plot.size"))
}
