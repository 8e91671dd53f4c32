# Metrics of many classes. A set is one group and classifier: a confusion matrix with, perhaps, a
# table per class. Terms have values at three levels: by `class`, pooled for a `micro` average, and
# for the `whole` matrix. Replicates vary fastest, then classes, then sets.

matrix_metrics <- c("accuracy", "error_rate", "kappa", "mcc", "balanced_accuracy", "gmean")

# A whole metric of probabilities is a multiple of the sum of a term over the classes.
summed_metrics <- list(
  brier = list(term = "brier", plan = "class", factor = \(classes) 1 / 2),
  log_loss = list(term = "own_log_loss", plan = "class", factor = \(classes) 1),
  auc_pairs = list(term = "auc", plan = "balanced", factor = \(classes) 1 / classes)
)

is_whole_term <- function(terms) {
  vapply(terms, `[[`, "", "name") %in% c(matrix_metrics, names(summed_metrics))
}

is_whole_output <- function(output) all(is_whole_term(output$terms))

# The contrast of a tally of many classes: its `sets`, the same as `ledgers` that keep any clusters
# apart, and a plan for each kind of table that the terms need. Once observed, it has each class's
# `cells` and `sizes`.
class_contrast <- function(x, terms, averages) {
  classes <- length(x$classes)
  tables <- if (has_scores(x)) x$tables else vector("list", classes * length(x$classifiers))
  by_class <- terms[!is_whole_term(terms)]
  plans <- list(
    class = new_plan(x, tables = tables),
    micro = if ("micro" %in% averages && any(reads_scores(by_class))) pooled_plan(x),
    balanced = if ("auc_pairs" %in% names(terms)) balanced_plan(x)
  )
  list(
    shape = "classes", classes = classes, averages = averages,
    sets = matrix_sets(without_design(x)), ledgers = matrix_sets(x),
    plan = plans$class, plans = plans
  )
}

set_count <- function(contrast) length(contrast$sets$group)

slice_sets <- function(contrast, sets) {
  contrast$plans <- lapply(contrast$plans, function(plan) {
    size <- unit_count(plan) / set_count(contrast)
    if (size > 0) slice_plan(plan, rep((sets - 1) * size, each = size) + seq_len(size))
  })
  kept <- lapply(contrast$sets[c("group", "matrix")], `[`, sets)
  for (name in c("sets", "ledgers")) {
    contrast[[name]][c("group", "matrix")] <- kept
  }
  contrast
}

# One table of every class's probabilities together, in which each case appears once per class.
pooled_plan <- function(x) {
  check_contents(x)
  entries <- ledger_entries(x, seq_len(nrow(x$groups)))
  classes <- length(x$classes)
  stacked <- bind_entries(rep(list(entries[names(entries) != "scores"]), classes))
  is_own <- stacked$truth == rep(seq_len(classes), each = length(entries$truth))
  cases <- entry_cases(stacked, x$groups, core_mask_equal(is_own, 1L, thread_count()))
  counted <- count_scores(bind_entries(entries$scores), cases, keep = TRUE)
  x$ledger$places <- list(counted$places)
  plan <- new_plan(x, tables = list(counted$table))
  plan$layers <- classes
  plan
}

# Hand and Till's mean over pairs of classes is the macro AUC once all classes weigh the same.
balanced_plan <- function(x) {
  check_contents(x)
  entries <- ledger_entries(x, seq_len(nrow(x$groups)))
  sums <- entries$sums
  weight <- sums$weight %||% sums$cases
  class <- vctrs::vec_group_id(vctrs::new_data_frame(entries[c("group", "truth")]))
  scale <- 1 / rowsum(weight, class, reorder = FALSE)[class]
  entries$sums$square <- (sums$square %||% sums$cases) * scale^2
  entries$sums$weight <- weight * scale
  x[c("tables", "ledger")] <- reduce_probs(
    entries$scores, entries$truth, entry_cases(entries, x$groups)
  )
  new_plan(x)
}

# Sums over the classes, for each replicate of each set.
sum_classes <- function(values, times, classes) {
  if (times > 1) {
    values <- aperm(array(values, c(times, classes, length(values) / times / classes)), c(2, 1, 3))
  }
  .colSums(values, classes, length(values) / classes)
}

# A class that weighs nothing adds nothing, even if its value is undefined.
weigh_classes <- function(values, weights, times, classes) {
  sum_classes(replace(values * weights, weights == 0, 0), times, classes)
}

spread_over_classes <- function(values, times, classes) {
  values <- matrix(values, times)
  as.vector(values[, rep(seq_len(ncol(values)), each = classes)])
}

# The terms' values in a batch of replicates: list(class, micro, whole, sizes, times).
# `of_tables(plan's name, terms)` gives a vector per term of scores.
class_values <- function(contrast, terms, batch, of_tables) {
  whole <- is_whole_term(terms)
  scored <- reads_scores(terms)
  counted <- c(terms[!whole & !scored], list(.sizes = catalog$positives))
  of_matrix <- as.character(names(terms)[whole & !scored])
  sets <- if (batch$source == "bootstrap") contrast$ledgers else contrast$sets
  values <- in_core(core_class_values(sets, counted, of_matrix, batch, thread_count()))
  values <- Map(rlang::set_names, values, list(names(counted), names(counted), of_matrix))
  values[c("sizes", "times", "classes")] <- list(values$class$.sizes, batch$times, contrast$classes)

  ranked <- terms[!whole & scored]
  if (length(ranked) > 0) {
    # Scores are resampled apart from the matrix, so they have class sizes of their own.
    values$class <- c(values$class, of_tables("class", c(ranked, list(.ranked = counted$.sizes))))
    if (!is.null(contrast$plans$micro)) values$micro <- c(values$micro, of_tables("micro", ranked))
  }
  for (name in names(terms)[whole & scored]) {
    summed <- summed_metrics[[name]]
    parts <- of_tables(summed$plan, rlang::set_names(list(list(name = summed$term)), name))[[1]]
    total <- sum_classes(parts, batch$times, contrast$classes)
    values$whole[[name]] <- summed$factor(contrast$classes) * total
  }
  values
}

# An output's values in one kind of row: "whole", "none" (each class) or an average. In an
# expression by class, a metric of the whole matrix keeps its one meaning.
class_rows_of <- function(output, kind, values, evaluate) {
  if (kind %in% c("whole", "micro")) {
    return(evaluate(output, c(values$whole, values$micro)))
  }
  whole <- values$whole[intersect(names(output$terms), names(values$whole))]
  whole <- lapply(whole, spread_over_classes, values$times, values$classes)
  by_class <- evaluate(output, c(values$class, whole))
  total <- function(x) sum_classes(x, values$times, values$classes)
  sizes <- (if (any(reads_scores(output$terms))) values$class$.ranked) %||% values$sizes
  switch(kind,
    none = by_class, macro = total(by_class) / values$classes,
    weighted = weigh_classes(by_class, sizes, values$times, values$classes) / total(sizes)
  )
}
