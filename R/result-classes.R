# The estimates of a tally of many classes or labels, with their notes and keys.

class_averages <- c("none", "macro", "micro", "weighted", "samples")

# As `find_estimates()`. An output has a target for each kind of row: the whole matrix, or else each
# class and each average.
class_estimates <- function(x, request, average, shape) {
  if (is_multilabel(x)) request <- request_by_label(request)
  averages <- read_averages(average)
  check_exchange_rates(request$terms, averages)
  # Found only if a metric reads them.
  delayedAssign("flags", if (has_decision(x)) label_flags(x))
  shares <- hit_shares(x, request$terms, flags)
  by_case <- c(shares, if ("samples" %in% averages) sample_values(x, request$outputs, flags))
  contrast <- class_contrast(x, request$terms, averages, by_case)
  if (shape == "paired" && !is.null(x$pairing)) contrast$ledgers$matrices <- paired_matrices(x)
  observed <- observe_classes(contrast, request$terms)
  contrast[c("cells", "sizes")] <- observed[c("cells", "sizes")]
  by_output <- lapply(request$outputs, function(output) {
    lapply(class_targets(output, observed, contrast, x$classes), with_gap_notes, x, by_case)
  })
  targets <- unlist(by_output, recursive = FALSE)
  routes <- vapply(targets, class_route, "", contrast, shape != "single")
  if (observation_of(x)$estimates_weights) {
    routes[vapply(targets, is_class_flag_rate, NA)] <- "labels"
  }
  c(class_layout(x, contrast, targets), list(
    contrast = contrast, targets = targets, outputs = rep(seq_along(by_output), lengths(by_output)),
    routes = routes, shares = shares
  ))
}

# It counts the cases whose class is unknown, which the matrix's cells do not.
is_class_flag_rate <- function(target) {
  terms <- target$output$terms
  target$kind == "none" && "flag_rate" %in% names(terms) &&
    !any(reads_scores(terms), is_whole_term(terms))
}

read_averages <- function(average) {
  average <- average %||% c("none", "macro")
  if (!is.character(average) || length(average) == 0) {
    abort_argument("average", "a character vector, such as c(\"none\", \"macro\")", average)
  }
  average <- unique(vapply(average, match_choice, "", class_averages, "average", USE.NAMES = FALSE))
  average[order(average != "none")]
}

# Each label's threshold is its own exchange rate, which cells of several labels do not have.
check_exchange_rates <- function(terms, averages) {
  pooling <- intersect(averages, c("micro", "samples"))
  for (term in if (length(pooling) > 0) terms) {
    if (anyNA(term$parameters)) {
      abort_call(c(
        "The {.val {pooling[[1]]}} average of {.code {term$name}} needs one exchange rate.",
        i = "Give the risk at which flagging breaks even: {.code {term$name}(threshold = 0.2)}."
      ))
    }
  }
}

# The terms' observed values, with each class's `cells` and the core's `reasons`.
observe_classes <- function(contrast, terms) {
  reasons <- lapply(terms, \(term) numeric(unit_count(contrast$plan)))
  cells <- if (!contrast$multilabel) in_core(core_class_cells(contrast$sets))
  values <- class_values(contrast, terms, new_batch("observed", 1), function(kind, wanted) {
    found <- estimate_points(contrast$plans[[kind]], wanted)
    if (kind == "class") {
      reasons[names(wanted)] <<- found$reasons
      cells <<- cells %||% found$cells
    }
    found$values
  })
  c(values, list(reasons = reasons, cells = cells))
}

# An output's target for each kind of row.
class_targets <- function(output, observed, contrast, classes) {
  estimate_of <- \(kind) nan_as_na(evaluate_rows(output, kind, observed, estimate_output))
  if (is_whole_output(output)) {
    estimate <- estimate_of("whole")
    if (contrast$multilabel) {
      undecided <- name_classes(is.na(contrast$plan$value), classes)
      return(list(case_target(output, estimate, undecided, "whole")))
    }
    note <- join_notes(
      whole_notes(output, estimate, observed, classes, contrast$plan),
      absent_notes(output, "whole", observed, classes)
    )
    return(list(new_target(output, list(estimate = estimate, note = note), kind = "whole")))
  }
  points <- list(values = observed$class, reasons = observed$reasons, cells = observed$cells)
  by_class <- describe_output(output, contrast$plan, points, estimate_of("none"))
  lapply(contrast$averages, function(kind) {
    if (kind == "none") {
      return(new_target(output, by_class, by_class$estimate, kind))
    }
    estimate <- estimate_of(kind)
    if (kind == "samples") {
      needs_decision <- "decision" %in% needs_of(output$terms)
      undecided <- name_classes(needs_decision & is.na(contrast$plan$value), classes)
      return(case_target(output, estimate, undecided, kind))
    }
    counts <- (class_factors(kind, contrast) > 0) %in% TRUE & !contrast$strays
    culprits <- if (anyNA(estimate)) name_classes(is.na(by_class$estimate) & counts, classes)
    note <- join_notes(
      average_notes(estimate, culprits), absent_notes(output, kind, observed, classes)
    )
    new_target(output, list(estimate = estimate, note = note), by_class$estimate, kind)
  })
}

# A row over whole cases, which has no value where some labels are `undecided`.
case_target <- function(output, estimate, undecided, kind) {
  estimate[!is.na(undecided)] <- NA
  note <- average_notes(estimate, undecided, "no_case_value")
  new_target(output, list(estimate = estimate, note = note), kind = kind)
}

# `culprits` are the names of the classes that leave each set's value undefined, or NA.
average_notes <- function(estimate, culprits, otherwise = "no_value") {
  no_value <- new_note("undefined", new_note(otherwise))
  blamed <- new_note("undefined_for", culprits)
  note_where(is.na(estimate), ifelse(is.na(culprits), no_value, blamed))
}

needs_every_class <- function(output) {
  whole <- names(output$terms)[is_whole_term(output$terms)]
  any(whole %in% c("balanced_accuracy", "gmean", "auc_pairs"))
}

# Names the classes that `absent = "drop"` left out of a kind of row.
absent_notes <- function(output, kind, observed, classes) {
  if (!observed$drops_absent || !(kind == "macro" || needs_every_class(output))) {
    return(NA_character_)
  }
  has_cases <- sum_classes(observed$sizes, 1, length(classes)) > 0
  absent <- name_classes(observed$sizes == 0 & !observed$strays, classes)
  note_where(has_cases & !is.na(absent), new_note("absent_dropped", absent))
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

whole_notes <- function(output, estimate, observed, classes, plan) {
  if (all(is.finite(estimate))) {
    return(rep(NA_character_, length(estimate)))
  }
  held_by <- function(cells) sum_cells(observed$cells, cells)$weight > 0
  count <- function(marked) sum_classes(marked, 1, length(classes))
  absent <- name_classes(!held_by(c("tp", "fn")) & !observed$strays, classes)
  needs_all <- needs_every_class(output) && !observed$drops_absent
  cause <- rep(new_note("no_value"), length(estimate))
  cause[count(held_by(c("tp", "fp"))) == 1] <- new_note("one_predicted")
  cause[count(held_by(c("tp", "fn"))) == 1] <- new_note("one_true")
  if (needs_all) cause[!is.na(absent)] <- new_note("absent", absent[!is.na(absent)])
  cause[count(held_by(c("tp", "fn"))) == 0] <- new_note("no_cases")
  is_unknown <- count(is_unfollowed(sum_cells(observed$cells, cell_names))) > 0
  if (any(is_unknown)) cause[is_unknown] <- observation_of(plan)$unknown_note(plan)
  is_log_loss <- "log_loss" %in% names(output$terms)
  join_notes(
    note_where(is.na(estimate), new_note("undefined", cause)),
    note_where(is.infinite(estimate) & is_log_loss, new_note("certain_and_wrong"))
  )
}

# list(count, keys, places). A set's rows are the whole matrix, each class, and then each average. A
# stray, which is predicted but is no true class, has no row.
class_layout <- function(x, contrast, targets) {
  shown <- which(!contrast$strays)
  kinds <- c("whole", contrast$averages)
  kinds <- rep(kinds, ifelse(kinds == "none", length(shown), 1))
  classes <- replace(rep(NA_integer_, length(kinds)), kinds == "none", shown)
  places <- lapply(targets, function(target) {
    if (target$kind == "none") match(seq_along(x$classes), classes) else match(target$kind, kinds)
  })
  count <- set_count(contrast)
  set <- rep(seq_len(count), each = length(kinds))
  class <- rep(classes, count)
  keys <- c(
    slice_columns(set_keys(x, contrast$sets), set),
    if (!is.null(x$decision)) list(threshold = row_thresholds(contrast, set, class)),
    list(class = x$classes[class], average = rep(replace(kinds, kinds == "whole", NA), count))
  )
  list(count = count, keys = keys, places = places)
}

# A row that spans the labels has a threshold only if they share one.
row_thresholds <- function(contrast, sets, classes) {
  each <- matrix(contrast$plan$key, contrast$classes)
  is_shared <- colSums(each != rep(each[1, ], each = nrow(each))) == 0
  shared <- replace(each[1, ], !is_shared %in% TRUE, NA)
  ifelse(is.na(classes), shared[sets], each[cbind(classes, sets)])
}

set_keys <- function(x, sets) {
  c(slice_columns(x$groups, sets$group), list(classifier = x$classifiers[sets$matrix]))
}

class_confusion <- function(x) {
  if (!outcome_of(x)$has_matrix) {
    return(confusion_matrix(tally_each_class(x)))
  }
  size <- as.double(length(x$classes))^2
  check_values(
    c(groups = nrow(x$groups), classifiers = length(x$classifiers), cells = size),
    "For each class's counts, use {.code assess(x, tp, fp, fn)}."
  )
  check_contents(x)
  sets <- matrix_sets(x)
  matrices <- without_design(x)$matrices
  n <- numeric(size * length(sets$group))
  for (place in seq_along(x$matrices)) {
    cells <- matrices[[place]]
    set <- (group_of_rows(cells$starts, seq_len(sets$groups)) - 1) * length(x$matrices) + place
    n[(set - 1) * size + (cells$truth - 1) * sets$classes + cells$predicted] <-
      cells$sums$weight %||% cells$sums$cases
  }
  is_void <- observation_of(x)$estimates_weights & colSums(matrix(n, size)) == 0
  notes <- note_where(is_void, new_note("undefined", observation_of(x)$unknown_note(x)))
  new_confusion(x, set_keys(x, sets), x$classes, replace(n, rep(is_void, each = size), NA), notes)
}
