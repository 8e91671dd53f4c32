# A plan tells the core what to compute on. Its units are one group and table at one prevalence, in
# that order, the prevalence varying fastest. Each of a unit's decisions is a point.

new_plan <- function(x, decided = TRUE, tables = x$tables) {
  x <- while_dormant(fields_of(x))
  prevalences <- x$prevalence %||% NA_real_
  groups <- row_count(x$groups)
  decision <- if (decided) tally_decision(x)
  decision <- decision %||% list(kind = "none", size = 1L, value = NA_real_)
  sets <- groups * length(tables)
  # A decision's vectors recycle over classifiers, then groups.
  per_point <- function(values) {
    values <- rep_len(values, decision$size * sets)
    if (length(prevalences) == 1) {
      return(values)
    }
    values <- matrix(values, decision$size)
    as.vector(values[, rep(seq_len(sets), each = length(prevalences))])
  }
  plan <- list(
    tables = tables, ledger = x$ledger, design = active_design(x),
    classes = max(length(x[["classes"]]), 1L),
    layers = 1L, groups = groups, lower = x$direction == "lower", rounded = !is.null(x$digits),
    digits = x$digits, weighted = x$weighted, restated = !is.null(x$prevalence),
    group = rep(seq_len(groups), each = length(tables) * length(prevalences)),
    table = rep(rep(seq_along(tables), each = length(prevalences)), groups),
    prevalence = rep(prevalences, sets),
    decision = cut_kind(decision), decisions = decision$size, fixed = fixed_by(decision, x),
    value = per_point(decision$cut %||% decision$value), key = per_point(decision$value),
    strict = per_point(decision$strict %||% FALSE),
    note = per_point(decision$note %||% NA_character_)
  )
  plan$searches <- decision$searches
  plan$abstain <- x$abstain
  plan$rests <- x$rests
  if (!is.null(x$mapped)) plan$mapped <- mapped_sets(x)
  for (field in observation_of(x)$field) plan[[field]] <- x[[field]]
  plan
}

# The core's `DecisionKind`.
cut_kind <- function(decision) {
  kind <- if (isTRUE(decision$weighted)) paste0(decision$kind, "_weight") else decision$kind
  if (isTRUE(decision$pooled)) "threshold" else kind
}

# The metrics that a budget settles.
fixed_by <- function(decision, x) {
  if (decision$kind %in% c("top", "prop")) {
    by_weight <- isTRUE(decision$weighted)
    c("n_flagged"[!by_weight], if (by_weight || !has_weights(x)) c("flag_rate", "pass_rate"))
  }
}

# The plan with `size` thresholds for each unit. The vectors recycle over its points.
with_thresholds <- function(plan, size, cut, strict = FALSE, key = cut) {
  plan[c("decision", "decisions", "fixed")] <- list("threshold", as.integer(size), NULL)
  columns <- list(
    value = as.double(cut), strict = strict, key = as.double(key), note = NA_character_
  )
  replace(plan, names(columns), lapply(columns, rep_len, point_count(plan)))
}

without_decisions <- function(plan) set_field(with_thresholds(plan, 1, 0), "decision", "none")

# Predicted labels are scores of 1 and 0, cut between the two.
tally_decision <- function(x) {
  if (takes_decision(x)) x$decision else list(kind = "threshold", size = 1L, value = 1)
}

unit_count <- function(plan) length(plan$group)

point_count <- function(plan) unit_count(plan) * plan$decisions

# The places of what these items hold, where each holds `size` in turn.
members_of <- function(items, size) rep((items - 1L) * size, each = size) + seq_len(size)

points_of_units <- function(plan, units) members_of(units, plan$decisions)

per_point <- function(plan, unit_values) rep(unit_values, each = plan$decisions)

# For each unit, its own of the values that `find(table)` gives for a table's groups.
by_unit_table <- function(plan, find, type) {
  vapply(plan$tables, find, rep(type, plan$groups))[(plan$table - 1) * plan$groups + plan$group]
}

slice_plan <- function(plan, units) {
  points <- points_of_units(plan, units)
  for (name in c("group", "table", "prevalence")) plan[[name]] <- plan[[name]][units]
  for (name in c("value", "key", "strict", "note")) plan[[name]] <- plan[[name]][points]
  plan
}

# The key columns of each unit.
unit_keys <- function(x, plan) {
  classes <- plan$classes
  c(
    slice_columns(x$groups, plan$group),
    list(classifier = x$classifiers[(plan$table - 1L) %/% classes + 1L]),
    if (plan$restated) list(prevalence = plan$prevalence),
    if (outcome_of(x)$by_class) list(class = x$classes[(plan$table - 1L) %% classes + 1L])
  )
}

# The key columns of each point, with the decision after the classifier.
point_keys <- function(x, plan) {
  keys <- unit_keys(x, plan)
  if (plan$decisions > 1) keys <- repeat_columns(keys, plan$decisions)
  if (is.null(x$decision)) {
    return(keys)
  }
  append(keys, rlang::set_names(list(plan$key), x$decision$kind), after = length(x$groups) + 1)
}

# The order of points in a result, where the decision varies more slowly than the prevalence.
point_order <- function(x, plan) {
  points <- seq_len(point_count(plan))
  prevalences <- length(x$prevalence)
  if (prevalences < 2) {
    return(points)
  }
  shape <- c(plan$decisions, prevalences, length(points) / plan$decisions / prevalences)
  as.vector(aperm(array(points, shape), c(2, 1, 3)))
}

# A rule's missing threshold leaves only the metrics that need it undefined.
with_any_threshold <- function(plan) {
  plan$value[is.na(plan$value)] <- 0
  plan
}
