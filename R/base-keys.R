# Finds the key columns of a table that the user may have changed, as `?hitmiss-results` describes.

# `place` tells apart the rows that share their keys, and `values` are the other columns of ours.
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
