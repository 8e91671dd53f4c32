# What the unseen case weighs, in a partly labelled tally.

# The unseen case has no label yet, so its weight is known. A side flags its best cases, after any
# that its plan has `skipped`.
unseen_labels <- function(plans, flagged, unanswered) {
  sides <- length(plans)
  plan <- without_decisions(plans[[1]])
  unit <- per_point(plans[[1]], seq_len(unit_count(plan)))
  plan <- slice_plan(plan, rep(unit, each = 2 * sides))
  tables <- lapply(plans, \(own) rbind(own$table[unit], own$table[unit]))
  plan[c("decision", "table")] <- list("top", as.vector(do.call(rbind, tables)))
  heaviest <- function(spared) {
    ends <- Map(function(own, cases, first) {
      skipped <- own[["skipped"]] %||% 0
      rbind(cases + skipped, skipped + first)
    }, plans, flagged, spared)
    plan$value <- as.double(do.call(rbind, ends))
    in_core(core_heaviest_labels(plan, sides, thread_count()))
  }
  negatives <- heaviest(0)
  # A case with no label and no answer stands among the flagged, but as a positive it is a miss.
  positives <- if (abstains(plan)) heaviest(unanswered) else negatives
  c(positives, negatives)[if (sides == 1) c(1, 3, 2, 4) else 1:8]
}

unseen_class_labels <- function(sets) {
  labelling <- sets$labelling
  chance <- rep(labelling$chance %||% 1, each = 2, length.out = 2 * length(labelling$stratum))
  by_matrix <- vapply(sets$matrices, function(cells) {
    own <- cells$labelling
    stratum <- strata_of(own, labelling)
    of_stratum <- \(values) sum_by_index(values, stratum, nrow(labelling$keys))[stratum]
    inverse <- 1 / chance[own$exit]
    scale <- of_stratum(own$sums$weight) / of_stratum(own$sums$weight * has_label(own) * inverse)
    cell <- (group_of_rows(cells$starts, seq_len(sets$groups)) - 1) * sets$classes + cells$predicted
    part <- vctrs::vec_group_id(vctrs::data_frame(cell = cell, stratum = stratum))
    sums <- rowsum(cbind(own$sums$weight, own$sums$square * inverse * scale), part)
    weight <- pmin(sums[, 2] / sums[, 1], sums[, 1])
    rising <- order(weight)
    replace(numeric(sets$groups * sets$classes), cell[example_rows(part)][rising], weight[rising])
  }, numeric(sets$groups * sets$classes))
  by_matrix[members_of((sets$matrix - 1) * sets$groups + sets$group, sets$classes)]
}
