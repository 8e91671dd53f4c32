# Metrics of many classes. A set is one group and classifier. It has a confusion matrix and, given
# scores, a table for each class against the rest. Several labels per case have only the tables.
#
# A term has a value for each `class`, one from the classes' pooled cells (`micro`), or one for the
# `whole` matrix. In a vector of values, replicates vary fastest, then classes, then sets; `times`
# is the number of replicates, and is 1 for the observed values.

matrix_metrics <- c("accuracy", "error_rate", "kappa", "mcc", "balanced_accuracy", "gmean")

# Metrics with one value for a set that are built from a two-class `term` on the tables of a `plan`.
# The value is a `multiple` of the term's sum over those tables, or the term in their `pooled`
# cells, or else its mean. Where no plan is named, the metric has a `case_plan()` of its own.
summed_metrics <- list(
  brier = list(term = "brier", plan = "class", multiple = 1 / 2),
  log_loss = list(term = "own_log_loss", plan = "class", multiple = 1),
  auc_pairs = list(term = "auc", plan = "balanced"),
  top_k_accuracy = list(term = "mean_absolute_error", multiple = 1),
  exact_match = list(term = "mean_score", multiple = 1),
  hamming_loss = list(term = "error_rate", plan = "class", pooled = TRUE)
)

is_whole_term <- function(terms) {
  vapply(terms, function(term) {
    term$name %in% c(matrix_metrics, names(summed_metrics)) && !isTRUE(term$by_label)
  }, NA)
}

is_whole_output <- function(output) all(is_whole_term(output$terms))

# With several labels, each has its own accuracy, Brier score and so on.
request_by_label <- function(request) {
  if ("auc_pairs" %in% names(request$terms)) {
    abort_call(c(
      "{.code auc_pairs} sets one class against another, and a case may have both labels.",
      i = "Ask for {.code auc}, with an {.arg average}."
    ))
  }
  mark <- \(terms) lapply(terms, \(term) set_field(term, "by_label", term$needs != "labels"))
  request$outputs <- lapply(request$outputs, \(out) set_field(out, "terms", mark(out$terms)))
  set_field(request, "terms", mark(request$terms))
}

# The contrast of a tally of many classes. `sets` has the confusion matrices, and `ledgers` the same
# with each cluster's cases apart, for variances and resampling. `plans` has one for each kind of
# table that the terms need, and `by_case` gives the values for each `case_plan()` among them.
# `class_estimates()` adds each class's observed `cells` and `sizes`.
class_contrast <- function(x, terms, averages, by_case = list()) {
  classes <- length(x$classes)
  tables <- if (has_scores(x)) x$tables else vector("list", classes * length(x$classifiers))
  by_class <- terms[!is_whole_term(terms)]
  plans <- c(
    list(
      class = new_plan(x, tables = tables),
      micro = if ("micro" %in% averages && any(reads_scores(by_class))) pooled_plan(x),
      balanced = if ("auc_pairs" %in% names(terms)) balanced_plan(x)
    ),
    lapply(by_case, case_plan, x = x)
  )
  is_scaled <- any(c("kappa 1", "kappa 2") %in% names(terms)) && !is_multilabel(x)
  scale <- list(scale = if (is_scaled) class_positions(x))
  list(
    shape = "classes", classes = classes, averages = averages, multilabel = is_multilabel(x),
    drops_absent = isTRUE(x$drops_absent), strays = stray_classes(x),
    sets = c(matrix_sets(without_design(x)), scale),
    ledgers = c(matrix_sets(x), scale), plan = plans$class, plans = Filter(length, plans)
  )
}

# Leaves out the strays, which are predicted but are no true class.
real_class_count <- function(contrast) sum(!contrast$strays)

set_count <- function(contrast) length(contrast$sets$group)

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

# Repeats each set's values for each of its classes.
spread_over_classes <- function(values, times, classes) {
  values <- matrix(values, times)
  as.vector(values[, rep(seq_len(ncol(values)), each = classes)])
}

# Marks the classes that count in a macro average, from their sizes in each replicate of each set.
is_averaged <- function(sizes, times, contrast) {
  rep(!contrast$strays, each = times) & (!contrast$drops_absent | sizes > 0)
}

# Each class's share in a macro average.
macro_shares <- function(contrast) {
  counts <- is_averaged(contrast$sizes, 1, contrast)
  counts / rep(sum_classes(counts, 1, contrast$classes), each = contrast$classes)
}

weighted_average <- function(values, weights, times, classes) {
  weigh_classes(values, weights, times, classes) / sum_classes(weights, times, classes)
}

macro_average <- function(values, sizes, times, contrast) {
  weighted_average(values, is_averaged(sizes, times, contrast), times, contrast$classes)
}

# The terms' values, observed or in a batch of replicates: list(class, micro, whole, sizes, times,
# ...). The core reads the matrix for the `kinds` of row that are named, which may include "macro"
# and "weighted". Other terms come from `of_tables(plan's name, terms)`, as a vector each.
class_values <- function(contrast, terms, batch, of_tables, kinds = c("class", "micro")) {
  whole <- is_whole_term(terms)
  is_summed <- whole & vapply(terms, \(term) term$name %in% names(summed_metrics), NA)
  counted <- terms[!is_summed & !reads_scores(terms)]
  values <- if (contrast$multilabel) {
    label_values(contrast, counted, batch$times, of_tables)
  } else {
    matrix_values(contrast, counted, batch, kinds)
  }
  fields <- c("classes", "drops_absent", "strays")
  values[c("times", fields)] <- c(batch$times, contrast[fields])
  ranked <- terms[!whole & reads_scores(terms)]
  if (length(ranked) > 0) {
    # Scores are resampled apart from the matrix, so they have class sizes of their own.
    found <- of_tables("class", c(ranked, list(.ranked = catalog$positives)))
    values$class <- c(values$class, found)
    if (!is.null(contrast$plans$micro)) values$micro <- c(values$micro, of_tables("micro", ranked))
  }
  for (id in names(terms)[is_summed]) {
    values$whole[[id]] <- summed_values(terms[[id]], id, contrast, batch$times, of_tables)
  }
  for (name in grep("^samples ", names(contrast$plans), value = TRUE)) {
    values$samples[[name]] <- of_tables(name, catalog["mean_score"])[[1]]
  }
  values
}

matrix_values <- function(contrast, terms, batch, kinds) {
  whole <- is_whole_term(terms)
  by_class <- c(terms[!whole], if ("class" %in% kinds) list(.sizes = catalog$positives))
  of_matrix <- as.character(names(terms)[whole])
  sets <- if (batch$source == "bootstrap") contrast$ledgers else contrast$sets
  values <- in_core(core_class_values(sets, by_class, kinds, of_matrix, batch, thread_count()))
  for (kind in kinds) names(values[[kind]]) <- names(by_class)
  names(values$whole) <- of_matrix
  if (observation_of(contrast$plan)$estimates_weights) {
    values <- with_flag_rates(without_void(values, sets, batch), contrast, batch, kinds)
  }
  set_field(values, "sizes", values$class$.sizes)
}

# Where no case weighs anything, the cells are undefined and not empty.
without_void <- function(values, sets, batch) {
  total <- in_core(core_class_values(sets, catalog["total"], "micro", character(), batch, 1L))
  is_void <- total$micro[[1]] == 0
  for (kind in names(values)) {
    marks <- spread_over_classes(is_void, batch$times, if (kind == "class") sets$classes else 1)
    ids <- setdiff(names(values[[kind]]), c("n", "n_flagged"))
    values[[kind]][ids] <- lapply(values[[kind]][ids], replace, marks, NA)
  }
  values
}

# The share that is flagged needs no truth, so it is of all the cases as they were sampled.
with_flag_rates <- function(values, contrast, batch, kinds) {
  if (!any(vapply(values[kinds], \(own) "flag_rate" %in% names(own), NA))) {
    return(values)
  }
  sets <- contrast$ledgers
  observation <- observation_of(sets)
  terms <- catalog["flag_rate"]
  # A weighted mean also needs the classes' sizes.
  sizes <- in_core(core_class_values(sets, catalog["positives"], "class", character(), batch, 1L))
  sets$matrices <- lapply(sets$matrices, observation$as_sampled)
  sets[observation$field] <- NULL
  found <- in_core(core_class_values(sets, terms, union(kinds, "class"), character(), batch, 1L))
  found$weighted <- list(
    weighted_average(found$class[[1]], sizes$class[[1]], batch$times, sets$classes)
  )
  for (kind in kinds) values[[kind]]$flag_rate <- found[[kind]][[1]]
  values
}

label_values <- function(contrast, terms, times, of_tables) {
  cells <- catalog[if (length(terms) > 0) c("tp", "fp", "fn", "tn", "n", "n_flagged")]
  names(cells) <- sprintf(".%s", names(cells))
  by_label <- of_tables("class", c(terms, cells, list(.sizes = catalog$positives)))
  pooled <- lapply(by_label[names(cells)], sum_classes, times, contrast$classes)
  micro <- if (length(terms) > 0) cell_values(pooled, terms)
  list(class = by_label, micro = micro, whole = list(), samples = list(), sizes = by_label$.sizes)
}

# `cells` lists tp, fp, fn, tn, n and n_flagged.
cell_values <- function(cells, terms) rlang::set_names(core_cell_values(cells, terms), names(terms))

summed_values <- function(term, id, contrast, times, of_tables) {
  summed <- summed_metrics[[term$name]]
  plan <- summed$plan %||% id
  summand <- rlang::set_names(list(summand_of(summed)), id)
  if (!is.null(summed$multiple)) {
    units <- unit_count(contrast$plans[[plan]]) / set_count(contrast)
    return(summed$multiple * sum_classes(of_tables(plan, summand)[[1]], times, units))
  }
  parts <- of_tables(plan, c(summand, list(.sizes = catalog$positives, .total = catalog$total)))
  if (isTRUE(summed$pooled)) {
    return(weighted_average(parts[[1]], parts$.total, times, contrast$classes))
  }
  macro_average(parts[[1]], parts$.sizes, times, contrast)
}

summand_of <- function(summed) {
  catalog[[summed$term]] %||% set_field(catalog$log_loss, "name", summed$term)
}
