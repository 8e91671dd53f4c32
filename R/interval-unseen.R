# The weight of a case that a cell might have held, and did not. In an audit, no missed positive may
# turn up among the few negatives that were checked, though one would stand for as many as each of
# them does.

# For a single unit's four cells or a pair's eight: each one's class, and its twin in the other.
cell_classes <- function(count) if (count == 4) c(1, 2, 1, 2) else rep(1:2, each = 4)

cell_twins <- function(count) if (count == 4) c(2, 1, 4, 3) else c(5:8, 1:4)

# Whether the cell is flagged, for each side.
cell_decisions <- function(count) {
  if (count == 4) list(c(1, 1, 0, 0)) else list(rep(c(1, 1, 0, 0), 2), rep(c(1, 0), 4))
}

# A vector for each cell. A case that was seen may have had the other class, and the other decision
# too unless the weights follow that classifier's scores. The unseen case is the heaviest that could
# so reach the cell or, if none could, its class. `plans` has a plan for each side.
unseen_weights <- function(cells, plan, plans = list(plan)) {
  if (!is.null(cells[[1]]$unseen)) {
    return(lapply(cells, `[[`, "unseen"))
  }
  if (!plan$weighted) {
    return(lapply(cells, \(sums) rep(1, length(sums$cases))))
  }
  flags <- cell_decisions(length(cells))
  read <- if (length(cells) == 4) list(plan) else plans
  known <- observation_of(plan)$unseen_in_cells(
    read, lapply(flags, \(own) sum_cells(cells, which(own == 1))$cases),
    lapply(read, unanswered_negatives)
  )
  if (!is.null(known)) {
    weights <- Map(\(sums, weight) pmax(typical_weight(sums), weight, na.rm = TRUE), cells, known)
    # Another sample may have a decision that no case has here.
    seen <- lapply(unname(weights), \(own) replace(own, own == 0, NA))
    lightest <- do.call(pmin, c(seen, na.rm = TRUE)) %|% 0
    return(lapply(weights, pmax, lightest))
  }
  sides <- lapply(plans, function(own) {
    ratios <- in_core(core_weight_ratios(with_any_threshold(own), thread_count()))
    lapply(ratios, per_point, plan = own)
  })
  typical <- lapply(cells, typical_weight)
  class <- cell_classes(length(cells))
  weights <- Map(
    \(own, twin, ratio) pmax(own, twin * ratio, 0, na.rm = TRUE),
    typical, typical[cell_twins(length(cells))], do.call(Map, c(pmax, sides))[class]
  )
  lapply(rlang::set_names(seq_along(cells), names(cells)), function(cell) {
    others <- which(class == class[[cell]])
    reaching <- lapply(others, function(other) {
      may_cross <- Map(\(flag, side) flag[[cell]] == flag[[other]] | !side$by_score, flags, sides)
      weights[[other]] * Reduce(`&`, may_cross)
    })
    heaviest <- do.call(pmax, reaching)
    ifelse(heaviest > 0, heaviest, do.call(pmax, unname(weights[others])))
  })
}

# The weight of the case that holds a typical unit of weight, as it was before any design.
typical_weight <- function(sums) sums$square / sums$weight / (sums$effect %||% 1)

# Each cell with its `unseen` weight. Where clusters make several cases worth one, the unseen case
# stands for as many. Strata do not make it lighter, and a finite population does.
with_unseen <- function(cells, contrast) {
  weights <- unseen_weights(cells, contrast$plan, lapply(sides_of(contrast), `[[`, "plan"))
  unsampled <- unsampled_share(contrast$plan$design)
  cell_squares <- observation_of(contrast$plan)$cell_squares
  Map(function(sums, weight) {
    sums$square <- cell_squares(sums$square, typical_weight(sums))
    set_field(sums, "unseen", weight * pmax(sums$effect %||% 1, unsampled))
  }, cells, weights)
}

# The most of any stratum's population that the sample left out. A census is read as a sample from a
# larger population, and has a note.
unsampled_share <- function(design) {
  share <- 1 - min(design$fraction %||% 0)
  if (share > 0) share else 1
}
