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

# What the terms are computed from: the `sets`, and a plan for each kind of table that they need.
class_sources <- function(x, terms, averages) {
  classes <- length(x$classes)
  tables <- if (has_scores(x)) x$tables else vector("list", classes * length(x$classifiers))
  by_class <- terms[!is_whole_term(terms)]
  list(
    classes = classes, averages = averages, sets = matrix_sets(x),
    plans = list(
      class = new_plan(x, joint = TRUE, tables = tables),
      micro = if ("micro" %in% averages && any(reads_scores(by_class))) pooled_plan(x),
      balanced = if ("auc_pairs" %in% names(terms)) balanced_plan(x)
    )
  )
}

set_count <- function(sources) length(sources$sets$group)

slice_sources <- function(sources, sets) {
  sources$plans <- lapply(sources$plans, function(plan) {
    size <- unit_count(plan) / set_count(sources)
    if (size > 0) slice_plan(plan, rep((sets - 1) * size, each = size) + seq_len(size))
  })
  sources$sets[c("group", "matrix")] <- lapply(sources$sets[c("group", "matrix")], `[`, sets)
  sources
}

# One table of every class's probabilities together, in which each case appears once per class.
pooled_plan <- function(x) {
  check_contents(x)
  entries <- joint_entries(x, seq_len(nrow(x$groups)))
  classes <- length(x$classes)
  stacked <- bind_entries(rep(list(entries[c("group", "truth", "amounts")]), classes))
  is_own <- stacked$truth == rep(seq_len(classes), each = length(entries$truth))
  cases <- entry_cases(stacked, x$groups, core_mask_equal(is_own, 1L, thread_count()))
  counted <- count_scores(bind_entries(entries$scores), cases, keep_places = TRUE)
  x$joint$places <- list(counted$places)
  plan <- new_plan(x, joint = TRUE, tables = list(counted$table))
  plan$layers <- classes
  plan
}

# Hand and Till's mean over pairs of classes is the macro AUC once all classes weigh the same.
balanced_plan <- function(x) {
  check_contents(x)
  entries <- joint_entries(x, seq_len(nrow(x$groups)))
  amounts <- entries$amounts
  weight <- amounts$weight %||% amounts$cases
  class <- vctrs::vec_group_id(vctrs::new_data_frame(entries[c("group", "truth")]))
  scale <- 1 / rowsum(weight, class, reorder = FALSE)[class]
  entries$amounts$square <- (amounts$square %||% amounts$cases) * scale^2
  entries$amounts$weight <- weight * scale
  x[c("tables", "joint")] <- reduce_probs(
    entries$scores, entries$truth, entry_cases(entries, x$groups)
  )
  new_plan(x, joint = TRUE)
}

# Sums over the classes, for each replicate of each set.
sum_classes <- function(values, times, classes) {
  if (times > 1) {
    values <- aperm(array(values, c(times, classes, length(values) / times / classes)), c(2, 1, 3))
  }
  .colSums(values, classes, length(values) / classes)
}

spread_over_classes <- function(values, times, classes) {
  values <- matrix(values, times)
  as.vector(values[, rep(seq_len(ncol(values)), each = classes)])
}

# list(class, micro, whole, sizes, times). `of_matrices(terms)` gives the core's columns for count
# terms, and `of_tables(plan's name, terms)` a vector per term of scores.
class_values <- function(sources, terms, times, of_matrices, of_tables) {
  whole <- is_whole_term(terms)
  scored <- reads_scores(terms)
  counted <- c(terms[!whole & !scored], list(.sizes = catalog$positives))
  columns <- of_matrices(counted)
  place <- seq_along(counted)
  values <- list(
    class = rlang::set_names(columns[place], names(counted)),
    micro = rlang::set_names(columns[length(counted) + place], names(counted)),
    whole = columns[names(terms)[whole & !scored]], times = times
  )
  values$sizes <- values$class$.sizes

  ranked <- terms[!whole & scored]
  if (length(ranked) > 0) {
    values$class <- c(values$class, of_tables("class", ranked))
    if (!is.null(sources$plans$micro)) values$micro <- c(values$micro, of_tables("micro", ranked))
  }
  for (name in names(terms)[whole & scored]) {
    summed <- summed_metrics[[name]]
    parts <- of_tables(summed$plan, list(part = list(name = summed$term)))$part
    total <- sum_classes(parts, times, sources$classes)
    values$whole[[name]] <- summed$factor(sources$classes) * total
  }
  # In an expression by class, a metric of the whole matrix keeps its one meaning.
  values$micro <- c(values$micro, values$whole)
  values$class <- c(values$class, lapply(values$whole, spread_over_classes, times, sources$classes))
  values
}

# An output's values in each kind of row: "whole", or "none" and each average asked for.
output_rows <- function(output, values, sources, evaluate) {
  if (is_whole_output(output)) {
    return(list(whole = evaluate(output, values$whole)))
  }
  by_class <- evaluate(output, values$class)
  total <- function(x) sum_classes(x, values$times, sources$classes)
  sizes <- (if (any(reads_scores(output$terms))) values$score_sizes) %||% values$sizes
  lapply(rlang::set_names(sources$averages), function(average) {
    switch(average,
      none = by_class,
      macro = total(by_class) / sources$classes,
      weighted = total(by_class * sizes) / total(sizes),
      micro = evaluate(output, values$micro)
    )
  })
}
