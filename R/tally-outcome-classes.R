# The outcome of one class among many. tally-classes.R describes its fields.

many_classes <- list(
  lacks = list(
    two_classes = \(x) c(
      "{need}, and this tally comes from {.fn tally_classes}.", i = each_class_hint,
      i = if (length(x$classes) == 2) "Or make it with {.fn hitmiss} and a {.arg positive} class.",
      i = if (has_scores(x)) {
        "To judge the winning class's probability, or to abstain, use {.fn tally_top_class}."
      }
    ),
    several_labels = \(x) not_several_labels
  ),
  by_class = TRUE,
  holds = function(x) {
    held <- if (isTRUE(x$raw_scores)) "scores of classes" else if (has_scores(x)) "probabilities"
    held %||% "classes"
  },
  has_scores = \(x) length(x$tables) > 0,
  to_get_scores = "Give {.fn tally_classes} the probabilities in {.arg probs}.",
  classes = \(x) x$classes,
  # Labels that are only ever predicted: no case of the whole tally has one, and the truth has no
  # such level. They stay among `classes`, since a tally that is added may make them true.
  strays = function(x) {
    is_class <- x$classes %in% c(x$class_order, names(x$class_scale))
    for (cells in x$matrices) {
      seen <- cells$truth[observation_of(x)$is_known(cells)]
      is_class <- is_class | seq_along(is_class) %in% unique(seen)
    }
    !is_class
  },
  ledgers = \(x) x$matrices,
  totals = function(x, amount) {
    cells <- filled_cells(x, amount)
    totals <- matrix(0, length(x$classes), nrow(x$groups) * length(x$classifiers))
    place <- (cells$set - 1) * length(x$classes) + cells$truth
    totals[unique(place)] <- rowsum(cells$n, place, reorder = FALSE)
    # Shared ties leave fractions that add up to whole cases.
    if (amount == "cases") round(totals) else totals
  },
  class_facts = \(x, text) c(classes = list_some(text[!stray_classes(x)], 6)),
  unmatched = function(x) {
    is_unmatched <- \(cells) !any(cells$predicted %in% cells$truth)
    unmatched <- x$classifiers[vapply(x$matrices, is_unmatched, NA)]
    # Probabilities were matched to the classes by name.
    setdiff(unmatched, if (has_scores(x)) c("probs", "scores"))
  },
  add = add_class_tallies,
  is_whole = function(x) {
    is_matrix <- \(cells) is.list(cells) && is_sums(cells$sums, x$weighted)
    count <- length(x$matrices)
    all(
      is.character(x[["classes"]]), count == length(x$classifiers),
      vapply(x$matrices, is_matrix, NA),
      length(x$tables) %in% c(if (is.null(x$ledger)) 0, length(x[["classes"]]) * count),
      is.null(x$pairing) || (is_matrix(x$pairing) && length(x$pairing$places) == count),
      is.null(x$class_scale) || is.double(x$class_scale)
    )
  }
)

each_class_hint <- "Set one class against the rest, for each class, with {.fn tally_each_class}."

# The cells of a tally of many classes that are not empty. A set is a group and classifier.
filled_cells <- function(x, amount) {
  vctrs::vec_rbind(!!!Map(function(cells, classifier) {
    group <- group_of_rows(cells$starts, seq_len(nrow(x$groups)))
    vctrs::data_frame(
      set = (group - 1) * length(x$matrices) + classifier, truth = cells$truth,
      predicted = cells$predicted, n = as.double(cells$sums[[amount]])
    )
  }, x$matrices, seq_along(x$matrices)))
}
