# An `id` that recurs across groups is often one case seen again, as in repeated cross-validation.
# A tally's `recurring` lists the subsets of grouping columns whose pooling would count an id twice.
# Once such a subset has been pooled, it is empty.

# `recurs(kept)` says whether an id comes twice within the groups of those columns. The subsets
# tried are all that there are for up to three columns.
find_recurring <- function(columns, recurs) {
  if (length(columns) == 0 || !recurs(character())) {
    return(NULL)
  }
  subsets <- c(as.list(columns), lapply(columns, \(name) setdiff(columns, name)))
  subsets <- Filter(\(subset) length(subset) %in% seq_len(length(columns) - 1), unique(subsets))
  c(Filter(\(subset) recurs(setdiff(columns, subset)), subsets), list(columns))
}

recurring_in_rows <- function(rows) {
  if (length(rows$cluster) == 0) {
    find_recurring(names(rows$groups), function(kept) {
      vctrs::vec_duplicate_any(vctrs::new_data_frame(c(rows$groups[kept], rows$id)))
    })
  }
}

# For the sum of tallies that keeps these grouping columns.
pool_recurring <- function(tallies, kept) {
  subsets <- unique(lapply(do.call(c, lapply(tallies, `[[`, "recurring")), intersect, kept))
  if (length(subsets) > 0) subsets
}

has_recurring_ids <- function(x) 0 %in% lengths(x$recurring)
