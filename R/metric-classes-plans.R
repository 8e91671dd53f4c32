# The tables that metrics of many classes are read from, beside each class's own. Each keeps the
# rows of its classifier's ledger, so that all of them can be compared and resampled case by case.

# `derive(own, place)` gives list(tables, ledger) from one classifier's scores.
derived_plan <- function(x, derive, classes = 1L, layers = 1L) {
  tables <- lapply(seq_along(x$classifiers), \(place) {
    with_own_ledgers(derive(own_scores(x, place), place))
  })
  plan <- new_plan(x, decided = FALSE, tables = do.call(c, tables))
  replace(plan, c("classes", "layers"), list(classes, layers))
}

# One table of every class's scores together, in which each case appears once per class.
pooled_plan <- function(x) {
  check_contents(x)
  kept <- which(!stray_classes(x))
  derived_plan(x, layers = length(kept), function(own, place) {
    stacked <- stack_classes(score_entries(own), length(x$classes), x$groups, TRUE, FALSE, kept)
    counted <- count_known(stacked$scores[[1]], stacked$positive, 1L, stacked$cases)
    columns <- list(list(counted$places), list(stacked$positive))
    list(tables = list(counted$table), ledger = replace(own$ledger, c("places", "labels"), columns))
  })
}

# Hand and Till's mean over pairs of classes is the macro AUC once all classes weigh the same.
balanced_plan <- function(x) {
  check_contents(x)
  derived_plan(x, classes = length(x$classes), function(own, place) {
    entries <- score_entries(own)
    sums <- entries$sums
    weight <- sums$weight %||% sums$cases
    class <- vctrs::vec_group_id(vctrs::new_data_frame(entries[c("group", "truth")]))
    scale <- 1 / rowsum(weight, class, reorder = FALSE)[class]
    scale[is.infinite(scale)] <- 0
    entries$sums$weight <- weight * scale
    entries$sums$square <- (sums$square %||% sums$cases) * scale^2
    cases <- entry_cases(entries, x$groups)
    tables <- Map(function(score, class) {
      positive <- class_mask(entries$truth, class)
      count_scores(score, set_field(cases, "positive", positive))$table
    }, entries$scores, seq_along(entries$scores))
    list(tables = tables, ledger = set_field(own$ledger, "sums", entries$sums))
  })
}

# For each of `terms` that counts whole cases: by classifier, each ledger row's chance of a hit. It
# is NA for a case with an unknown label. `flags` are as `label_flags()` gives them.
hit_shares <- function(x, terms, flags) {
  terms <- Filter(\(term) term$name %in% c("top_k_accuracy", "exact_match"), terms)
  if (length(terms) == 0) {
    return(list())
  }
  owns <- lapply(seq_along(x$classifiers), own_scores, x = x)
  if (!"exact_match" %in% names(terms)) {
    ranks <- lapply(owns, rank_classes)
    # A case of unknown class weighs nothing. It is split, since it could be an unseen hit or miss.
    doubt <- lapply(owns, \(own) (!observation_of(x)$is_known(own$ledger)) / 2)
    return(lapply(terms, function(term) {
      Map(\(own, doubt) (1 - doubt) * top_share(own, term$parameters) + doubt / 2, ranks, doubt)
    }))
  }
  list(exact_match = Map(function(own, flagged) {
    as.double(Reduce(`+`, Map(`!=`, flagged, own$ledger$labels)) == 0)
  }, owns, flags))
}

# By classifier and then label, which of the ledger's rows are flagged.
label_flags <- function(x) {
  check_contents(x)
  plan <- with_any_threshold(new_plan(x))
  classifier <- (plan$table - 1L) %/% length(x$classes) + 1L
  lapply(seq_along(x$classifiers), function(place) {
    flag_rows(own_scores(x, place), slice_plan(plan, which(classifier == place)))
  })
}

# A table whose scores are a value for each row of each classifier's ledger, so that `mean_score` is
# their mean over the cases. The rows whose value is NA are left out. With one class per case that
# mean needs the truth, so the values are the scores' absolute errors instead.
case_plan <- function(x, values) {
  derived_plan(x, function(own, place) {
    ledger <- own$ledger
    cases <- entry_cases(place_entries(ledger, seq_len(nrow(x$groups))), x$groups)
    counts <- replace(as.integer(ledger$truth == 1L), is.na(values[[place]]), NA)
    scores <- if (is_multilabel(x)) values[[place]] else abs(counts - values[[place]])
    counted <- count_known(scores, counts, 1L, cases)
    ledger$labels <- if (!is.null(ledger$labels)) list(counts)
    list(tables = list(counted$table), ledger = set_field(ledger, "places", list(counted$places)))
  })
}

# The core's `Scale`, for a weighted kappa.
class_positions <- function(x) {
  position <- unname(x$class_scale[x$classes] %||% rep(NA_real_, length(x$classes)))
  # A number stands for itself, unless it is a level of an ordered factor.
  if (is.null(x$class_scale) || is.null(x$class_order)) {
    position <- position %|% suppressWarnings(as.numeric(x$classes))
  }
  if (!all(is.finite(position))) {
    abort_call(c(
      "A weighted {.fn kappa} needs the distances between the classes, and
       {.val {first_few(x$classes[!is.finite(position)], 6)}} {?has/have} no place on a scale.",
      i = if (abstains(x)) "Leave out the cases with no answer, with {.fn at_answered}.",
      i = "Make {.arg truth} numbers, or an ordered factor: {.code ordered(truth, levels = )}.",
      i = "Tallies that are added need the same levels. {.fn tally_matrix} takes {.arg ordered}."
    ))
  }
  position <- position - min(position)
  list(position = position / max(position, .Machine$double.xmin), order = order(position))
}
