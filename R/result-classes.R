# The results of a tally of many classes.

class_averages <- c("none", "macro", "micro", "weighted")

assess_classes <- function(x, request, ci, average) {
  contrast <- class_contrast(x, request$terms, read_averages(average))
  observed <- observe_classes(contrast, request$terms)
  contrast[c("cells", "sizes")] <- observed[c("cells", "sizes")]
  targets <- lapply(request$outputs, class_targets, observed, contrast, x$classes)
  outputs <- rep(seq_along(targets), lengths(targets))
  targets <- unlist(targets, recursive = FALSE)
  stack_class_results(x, contrast, request, outputs, targets, with_intervals(targets, contrast, ci))
}

read_averages <- function(average) {
  average <- average %||% c("none", "macro")
  if (!is.character(average) || length(average) == 0) {
    abort_argument("average", "a character vector, such as c(\"none\", \"macro\")", average)
  }
  average <- unique(vapply(average, match_choice, "", class_averages, "average", USE.NAMES = FALSE))
  average[order(average != "none")]
}

# The terms' observed values, with each class's `cells` and the core's `reasons`.
observe_classes <- function(contrast, terms) {
  reasons <- lapply(terms, \(term) numeric(unit_count(contrast$plan)))
  values <- class_values(contrast, terms, new_batch("observed", 1), function(kind, scored) {
    found <- estimate_terms(contrast$plans[[kind]], scored)
    if (kind == "class") reasons[names(scored)] <<- found$reasons
    found$values
  })
  c(values, list(reasons = reasons, cells = in_core(core_class_cells(contrast$sets))))
}

# An output's target for each kind of row.
class_targets <- function(output, observed, contrast, classes) {
  estimate_of <- \(kind) nan_as_na(class_rows_of(output, kind, observed, estimate_output))
  if (is_whole_output(output)) {
    estimate <- estimate_of("whole")
    described <- list(estimate = estimate, note = whole_notes(output, estimate, observed, classes))
    return(list(new_target(output, described, kind = "whole")))
  }
  points <- list(values = observed$class, reasons = observed$reasons, cells = observed$cells)
  by_class <- describe_output(output, contrast$plan, points, estimate_of("none"))
  no_value <- new_note("undefined", new_note("no_value"))
  lapply(contrast$averages, function(kind) {
    estimate <- estimate_of(kind)
    counts <- kind != "weighted" | observed$sizes > 0
    culprits <- if (anyNA(estimate)) name_classes(is.na(by_class$estimate) & counts, classes)
    note <- note_where(
      is.na(estimate), ifelse(is.na(culprits), no_value, new_note("undefined_for", culprits))
    )
    described <- if (kind == "none") by_class else list(estimate = estimate, note = note)
    new_target(output, described, by_class$estimate, kind)
  })
}

# For each set, the first few classes that are `marked`, or NA.
name_classes <- function(marked, classes) {
  marked <- matrix(marked, length(classes))
  found <- which(marked, arr.ind = TRUE)
  counts <- colSums(marked)
  rank <- sequence(counts)
  names <- rep(NA_character_, ncol(marked))
  for (place in 1:3) {
    at <- found[rank == place, , drop = FALSE]
    quoted <- new_note("name", classes[at[, 1]])
    names[at[, 2]] <- join_notes(names[at[, 2]], quoted[seq_len(nrow(at))], new_note("list"))
  }
  ifelse(counts > 3, new_note("and_more", names, format_count(counts - 3)), names)
}

whole_notes <- function(output, estimate, observed, classes) {
  if (all(is.finite(estimate))) {
    return(rep(NA_character_, length(estimate)))
  }
  held_by <- function(cells) sum_cells(observed$cells, cells)$weight > 0
  count <- function(marked) sum_classes(marked, 1, length(classes))
  absent <- name_classes(!held_by(c("tp", "fn")), classes)
  needs_all <- any(names(output$terms) %in% c("balanced_accuracy", "gmean", "auc_pairs"))
  cause <- rep(new_note("no_value"), length(estimate))
  cause[count(held_by(c("tp", "fp"))) == 1] <- new_note("one_predicted")
  cause[count(held_by(c("tp", "fn"))) == 1] <- new_note("one_true")
  if (needs_all) cause[!is.na(absent)] <- new_note("absent", absent[!is.na(absent)])
  cause[count(held_by(c("tp", "fn"))) == 0] <- new_note("no_cases")
  is_log_loss <- "log_loss" %in% names(output$terms)
  join_notes(
    note_where(is.na(estimate), new_note("undefined", cause)),
    note_where(is.infinite(estimate) & is_log_loss, new_note("certain_and_wrong"))
  )
}

# Within a set: the whole matrix's metrics, each class's, then each average's.
stack_class_results <- function(x, contrast, request, outputs, targets, results) {
  sets <- seq_len(set_count(contrast))
  rows <- vctrs::vec_rbind(!!!Map(function(output, target, fields) {
    size <- length(fields$estimate)
    keys <- list(
      set = rep(sets, each = size / length(sets)),
      kind = rep(match(target$kind, c("whole", contrast$averages)), size),
      class = rep_len(if (target$kind == "none") seq_along(x$classes) else NA_integer_, size),
      output = rep(output, size)
    )
    vctrs::new_data_frame(c(keys, fields))
  }, outputs, targets, results))
  rows <- vctrs::vec_slice(rows, order(rows$set, rows$kind, rows$class, rows$output))
  rows$note <- write_notes(join_notes(rows$note, request$caveats[rows$output]))
  keys <- list(
    class = x$classes[rows$class], average = c(NA, contrast$averages)[rows$kind],
    metric = vapply(request$outputs, `[[`, "", "label")[rows$output]
  )
  new_result(
    c(slice_columns(set_keys(x, contrast$sets), rows$set), keys, as.list(rows)[-(1:4)]),
    class = "hitmiss_assessment"
  )
}

set_keys <- function(x, sets) {
  c(slice_columns(x$groups, sets$group), list(classifier = x$classifiers[sets$matrix]))
}

class_confusion <- function(x) {
  size <- as.double(length(x$classes))^2
  check_values(
    c(groups = nrow(x$groups), classifiers = length(x$classifiers), cells = size),
    "For each class's counts, use {.code assess(x, tp, fp, fn)}."
  )
  check_contents(x)
  x <- without_design(x)
  sets <- matrix_sets(x)
  n <- numeric(size * length(sets$group))
  for (place in seq_along(x$matrices)) {
    cells <- x$matrices[[place]]
    set <- (group_of_rows(cells$starts, seq_len(sets$groups)) - 1) * length(x$matrices) + place
    n[(set - 1) * size + (cells$truth - 1) * sets$classes + cells$predicted] <-
      cells$sums$weight %||% cells$sums$cases
  }
  new_confusion(set_keys(x, sets), x$classes, n)
}
