# The edges between bands. Those of a tally's sets are list(size, threshold, strict, digits, cut,
# cut_strict), with `size` values for each set from the most positive on, and NA after a set's last.
# The first three are a rule's columns; the others are what they mean on this tally's scores.

check_binning <- function(bins, breaks, has_bins) {
  check_whole_number(bins, 1)
  if (has_bins && !is.null(breaks)) abort_call("Give {.arg bins} or {.arg breaks}, not both.")
}

# A band has about ten measures.
check_band_count <- function(x, bands) check_result_size(x, bands = bands, measures = 10)

read_breaks <- function(x, breaks) {
  if (is.data.frame(breaks) && "band" %in% names(breaks)) {
    bands <- read_bands(breaks)
    check_band_count(x, max(bands$sizes))
    return(edges_of_bands(x, bands))
  }
  if (is.data.frame(breaks)) breaks <- list(breaks)
  check_band_count(x, length(breaks) + 1)
  if (rlang::is_bare_list(breaks) && length(breaks) > 0 && all(vapply(breaks, is.data.frame, NA))) {
    return(edges_of_rules(x, breaks))
  }
  edges_of_values(x, breaks)
}

edges_of_values <- function(x, breaks) {
  if (!is_numbers(breaks) && (is.null(x$levels) || is.list(breaks))) {
    abort_argument("breaks", "numbers with none missing, a list of rules, or earlier bands", breaks)
  }
  value <- read_thresholds(breaks, x$levels)
  if (anyDuplicated(value)) {
    abort_call("{.arg breaks} has {value[[anyDuplicated(value)]]} twice: give each edge once.")
  }
  # `cut()` takes the outer edges too.
  value <- value[is.finite(value)]
  cut <- threshold_decision(x, value)$cut %||% value
  sets <- nrow(x$groups) * length(x$tables)
  cut <- matrix(rep_len(cut, length(value) * sets), length(value), sets)
  new_edges(
    x, cut[order(value, decreasing = x$direction == "higher"), , drop = FALSE], FALSE, x$digits
  )
}

# `threshold` has a column for each set.
new_edges <- function(x, threshold, strict, digits) {
  each <- \(values) as.vector(rbind(array(values, dim(threshold)), NA))
  edges <- list(
    size = nrow(threshold) + 1L, threshold = each(as.double(threshold)),
    strict = each(strict) %in% TRUE, digits = each(as.integer(digits %||% NA))
  )
  exact <- exact_cuts(edges$threshold, edges$strict, edges$digits, x)
  c(edges, list(cut = exact$cut, cut_strict = exact$strict))
}

# The rule's row for each set, which must have a threshold.
rule_rows <- function(x, rule, what) {
  decision <- rule_decision(x, rule)
  classifiers <- match_classifiers(rule, x$classifiers)
  groups <- repeat_columns(x$groups, length(classifiers))
  lacking <- which(is.na(decision$value))[1]
  if (!is.na(lacking)) {
    groups$classifier <- rep(x$classifiers, nrow(x$groups))
    abort_data(c(
      "{what} has no threshold for {describe_case(groups, lacking)}.",
      x = "{write_notes(decision$note[[lacking]])}",
      i = "Leave that group out with {.fn subset}, or make {.arg breaks} without {.arg by}."
    ))
  }
  suppressWarnings(match_rule(rule, groups, rep(classifiers, nrow(x$groups)), "the tally"))
}

edges_of_rules <- function(x, rules) {
  rules <- lapply(unname(rules), read_rule)
  rules <- Map(function(rule, place) {
    slice_columns(
      as.list(rule)[rule_columns], rule_rows(x, rule, paste("Rule", place, "of `breaks`"))
    )
  }, rules, seq_along(rules))
  field <- \(name) do.call(rbind, lapply(rules, `[[`, name))
  edges <- new_edges(x, field("threshold"), field("strict"), field("digits"))
  later <- which(!is.na(edges$cut))
  later <- later[(later - 1) %% edges$size > 0]
  above <- later - 1
  # What an edge flags, the next must flag too.
  crossed <- is_flagged(edges$cut[later], edges$cut[above], edges$cut_strict[above], x$direction) &
    (edges$cut[later] != edges$cut[above] | edges$cut_strict[later])
  if (any(crossed)) {
    abort_data(c(
      "The rules in {.arg breaks} cross: one cuts at
       {signif(edges$threshold[above][crossed][[1]], 4)}, and the next flags fewer, at
       {signif(edges$threshold[later][crossed][[1]], 4)}.",
      i = "List them from the one that flags fewest. If they are, one threshold can meet both aims,
           and no zone between them is needed."
    ))
  }
  edges
}

# list(rule, first, sizes): the bands' edges as a rule keyed by `band`, with each set's rows
# together from the most positive; the same rule's first row of each set; and how many rows each
# has.
read_bands <- function(bands) {
  check_columns(bands, c("band", rule_columns), "A table of bands")
  placed <- columns_before(bands, "classifier")
  measures <- names(bands)[vapply(bands, is.numeric, NA) & !names(bands) %in% placed]
  groups <- find_rule_keys(bands, "band", measures)$groups
  kept <- intersect(c(groups, "band", rule_columns, "threshold_label"), names(bands))
  as_rule <- function(columns) {
    rule <- new_result(columns)
    for (name in c("hitmiss_format", "hitmiss_unit_scale")) attr(rule, name) <- attr(bands, name)
    rule
  }
  rule <- read_rule(as_rule(.subset(bands, kept)))
  set <- vctrs::vec_group_id(pick_columns(rule, c(groups, "classifier")))
  rows <- order(set, rule$threshold * ifelse(rule$direction == "lower", 1, -1), !rule$strict)
  rule <- as_rule(slice_columns(rule, rows))
  sizes <- tabulate(set)
  is_whole <- all(is.infinite(rule$threshold[cumsum(sizes)])) &&
    (!is.factor(rule$band) || identical(as.integer(rule$band), sequence(sizes)))
  if (!is_whole) {
    abort_data(c(
      "Some of these bands are missing, so their scores would have no place.",
      i = "Keep every band of a group and classifier when you filter."
    ))
  }
  first <- slice_columns(as.list(rule)[names(rule) != "band"], cumsum(sizes) - sizes + 1)
  list(rule = rule, first = as_rule(first), sizes = sizes)
}

edges_of_bands <- function(x, bands) {
  check_rule_levels(bands$rule, x$levels)
  set <- rule_rows(x, bands$first, "`breaks`")
  rows <- outer(seq_len(max(bands$sizes) - 1), (cumsum(bands$sizes) - bands$sizes)[set], `+`)
  rows[row(rows) >= rep(bands$sizes[set], each = nrow(rows))] <- NA
  rule <- bands$rule
  edges <- new_edges(
    x, array(rule$threshold[rows], dim(rows)), rule$strict[rows], rule$digits[rows]
  )
  set_field(edges, "labels", if (is.factor(rule$band)) levels(rule$band) else unique(rule$band))
}

# Each set's edges at each of a plan's units. With many classes, a set is a table.
edges_of_units <- function(edges, plan) {
  set <- (plan$group - 1L) * length(plan$tables) + plan$table
  at <- members_of(set, edges$size)
  fields <- c("threshold", "strict", "digits", "cut", "cut_strict")
  replace(edges, fields, slice_columns(edges[fields], at))
}

with_edges <- function(plan, edges) with_thresholds(plan, edges$size, edges$cut, edges$cut_strict)
