# What a result says of itself, in the columns after `note`. `?hitmiss-results` describes them.

fact_columns <- c(
  "note_id", "conf.level", ".margin", ".alternative", ".adjust", ".against", "metric_id",
  "curve_rows"
)

# `result` ends in a `note` of tokens. `outputs` are its metrics', and `claim` is its tests'.
with_facts <- function(result, ci = NULL, outputs = NULL, claim = NULL) {
  kind <- oldClass(result)
  oldClass(result) <- NULL
  size <- length(result$note)
  if (!is.null(result[["conf.low"]]) && !all(is.na(result$note))) result <- withhold_limits(result)
  result[c("note", "note_id")] <- note_columns(result$note)
  if (!is.null(result[["conf.low"]])) result$conf.level <- rep(ci$level %||% NA_real_, size)
  if (!is.null(claim)) {
    facts <- claim_facts(claim)
    result[names(facts)] <- lapply(facts, rep, size)
  }
  for (output in outputs) {
    id <- output_id(output)
    if (is.na(id)) next
    ids <- result[["metric_id"]] %||% rep(NA_character_, size)
    result$metric_id <- replace(ids, result$metric == output$label, id)
  }
  oldClass(result) <- kind
  result
}

# A margin and a side come together, so that one which is dropped never passes for the default.
claim_facts <- function(claim) {
  is_stated <- !is.null(claim$margin) || claim$alternative != "two.sided"
  c(
    if (is_stated) list(.margin = null_value(claim), .alternative = claim$alternative),
    if (claim$adjust != "none") list(.adjust = claim$adjust),
    if (identical(claim$against, "rest")) list(.against = "rest")
  )
}

# NA where the label leaves no doubt: it names the metric, or for an expression, none.
output_id <- function(output) {
  id <- output_term(output)$name %||% "expression"
  named <- metric_names[output$label]
  if (id == if (is.na(named)) "expression" else named) NA_character_ else id
}

# For `ci = NULL`, where the limits come with the estimates. The notes are still tokens.
without_limits <- function(result) {
  result <- blank_limits(result, TRUE)
  result$note <- value_notes(result$note)
  result
}

# For a verb whose limits have one method.
check_plain_ci <- function(ci, x, what) {
  check_ci(ci, x)
  if (identical(ci$method, "bootstrap") || isTRUE(ci$std_error)) {
    abort_call(c(
      "{what} has no bootstrap and no standard errors.",
      i = "Give {.code ci = ci_analytic(level = 0.9)} for another level, or {.code ci = NULL}."
    ))
  }
}

# A column that a result may lack.
fact_of <- function(rows, name, otherwise = NA) rows[[name]] %||% rep(otherwise, nrow(rows))

# A group may itself be called "rest", so only `.against` says that the word is ours.
name_rest <- function(rows) {
  is_rest <- fact_of(rows, ".against") %in% "rest"
  if (any(is_rest) && is.character(rows[["reference"]])) {
    rows$reference[is_rest] <- say("table.rest")
  }
  rows
}

# The catalog's name for each row's metric, or NA.
row_metrics <- function(rows) {
  ids <- as.character(fact_of(rows, "metric_id"))
  unname(metric_names[ids %|% valid_text(as.character(rows$metric))])
}

# The catalog's row for the rows of one metric, or NULL.
metric_entry <- function(rows) catalog[[row_metrics(rows)[[1]]]]

level_percent <- function(level) ifelse(is.na(level), NA, sprintf("%.12g", 100 * level))

# The distinct levels of the rows that have limits, as percentages in text. One that is lost is NA.
distinct_levels <- function(rows) {
  level_percent(unique(fact_of(rows, "conf.level")[!is.na(fact_of(rows, "conf.low"))]))
}

# The rows' notes, and what their tests were of, as tokens.
stated_notes <- function(rows) {
  notes <- notes_of(rows)
  is_tested <- !is.na(rows[["p.value"]] %||% fact_of(rows, "power"))
  side <- as.character(fact_of(rows, ".alternative"))
  margin <- as.double(fact_of(rows, ".margin"))
  claim <- note_where(
    is_tested & !is.na(margin) & !is.na(side),
    new_note(paste0("interval.claim_", chartr(".", "_", side)), format_key(margin))
  )
  is_adjusted <- is_tested & fact_of(rows, ".adjust") %in% "holm"
  adjusted <- note_where(is_adjusted & !has_note(notes, "interval.adjusted"), new_note("holm"))
  join_notes(join_notes(notes, claim), adjusted)
}

# A note for each unit of a curve or the like. Those that are `undefined` may lack a class.
unit_notes <- function(x, plan, undefined, outputs = request_of("auc")$outputs, ci = NULL) {
  plan <- without_decisions(plan)
  notes <- rep(NA_character_, unit_count(plan))
  if (any(undefined) && can(x, "truth")) {
    cells <- estimate_terms(plan, list())$cells
    sizes <- class_sizes(cells)
    lacks_class <- sizes$positive$weight == 0 | sizes$negative$weight == 0
    reasons <- explain_undefined(notes, numeric(length(notes)), cells, plan, FALSE)
    notes <- note_where(undefined & lacks_class, reasons)
  }
  notes <- join_notes(notes, shared_caveats(x, outputs))
  notes <- join_notes(notes, map_notes(plan, terms_of(outputs)))
  if (is.null(ci) || !has_clusters(plan$design)) notes else join_notes(notes, cluster_notes(plan))
}

# For each unit, whether any of these columns is NA in its last row.
ends_undefined <- function(columns, sizes) {
  Reduce(`|`, lapply(columns, \(column) is.na(column[pmax(cumsum(sizes), 1)])))
}
