# Adds tallies of many classes.

# The arguments are those of `add_two_class_tallies()`.
add_class_tallies <- function(sum, tallies, new_groups, new_keys) {
  sum <- set_field(sum, "class_order", unique(unlist(lapply(tallies, `[[`, "class_order"))))
  classes <- unique(lapply(tallies, `[[`, "classes"))
  if (length(classes) > 1) {
    sum$classes <- sort_labels(unlist(classes), sum$class_order)
    warn_of_twins(sum$classes)
  }
  recode <- function(x, codes) match(x$classes, sum$classes)[codes]

  sum$matrices <- lapply(sum$classifiers, function(name) {
    entries <- bind_entries(Map(function(x, group, keys) {
      if (!name %in% x$classifiers) return(NULL)
      cells <- x$matrices[[match(name, x$classifiers)]]
      new_entries(
        group_of_rows(cells$starts, group), recode(x, cells$truth),
        list(recode(x, cells$predicted)), cells$sums, renumber(cells$cluster, keys)
      )
    }, tallies, new_groups, new_keys))
    count_matrix(entries$truth, entries$scores[[1]], entry_cases(entries, sum$groups))
  })
  if (has_scores(sum)) {
    sum[c("tables", "ledger")] <- add_probabilities(sum, tallies, new_groups, new_keys)
  }
  sum
}

add_probabilities <- function(sum, tallies, new_groups, new_keys) {
  has_all <- vapply(tallies, \(x) setequal(x$classes, sum$classes), NA)
  if (length(sum$classifiers) > 1 || !all(has_all)) {
    abort_call(c(
      "Tallies of probabilities can be added only for one classifier and the same classes.",
      i = "Together these have the classifier{?s} {.val {sum$classifiers}}, and the classes
           {.val {utils::head(sum$classes, 12)}}."
    ))
  }
  entries <- bind_entries(Map(function(x, group, keys) {
    entries <- ledger_entries(x, group, match(sum$classes, x$classes), keys)
    entries$truth <- match(x$classes, sum$classes)[entries$truth]
    entries
  }, tallies, new_groups, new_keys))
  reduce_probs(entries$scores, entries$truth, entry_cases(entries, sum$groups))
}
