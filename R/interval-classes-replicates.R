# Replicates of the rows of many classes, from resamples.

# As `unit_sampler()`, for sets of classes. A confusion matrix is drawn from its filled cells alone,
# so that thousands of classes stay cheap.
class_sampler <- function(targets, contrast, batch) {
  terms <- target_terms(targets)
  kinds <- drawn_kinds(targets)
  reads_tables <- contrast$multilabel || any(reads_scores(terms))
  filled <- mean(vapply(contrast$sets$matrices, \(cells) length(cells$truth), 0))
  list(
    count = set_count(contrast),
    # To resample a cell costs as much as to read 16 rows.
    rows = 16 * filled / contrast$sets$groups +
      reads_tables * contrast$classes * mean_rows(contrast$plan),
    widths = c(
      classes = if (reads_tables || "class" %in% kinds) contrast$classes,
      "metrics, with the class size" = length(terms) + 1
    ),
    draw = function(side, batch) {
      class_values(side, terms, batch, kinds = kinds, function(plan, terms) {
        # The pairs of classes weigh the same only while their sizes stay fixed.
        if (plan == "balanced") check_able(side$plan, "every_class", "Resampling `auc_pairs`")
        batch[c("stratify", "paired")] <- list(batch$stratify || plan == "balanced", TRUE)
        resample_terms(with_any_threshold(side$plans[[plan]]), terms, batch)
      })
    }
  )
}

# The kinds of row to ask the core for. It averages a plain term itself, which saves a vector for
# each class; an expression needs each class's values.
drawn_kinds <- function(targets) {
  is_plain <- vapply(targets, \(target) !is.null(target$term) && target$kind != "none", NA)
  kinds <- vapply(targets, `[[`, "", "kind")
  setdiff(replace(kinds, !is_plain & !kinds %in% c("whole", "micro"), "class"), "whole")
}

# A metric that is curved in the cases is biased in small classes, and its resamples are biased
# again by as much. Averaging many classes removes the noise but not that, so a percentile interval
# also covers the resamples shifted back by twice their offset.
cover_class_bias <- function(limits, target, rows, contrast) {
  if (!any(target$kind == c("whole", "macro", "weighted", "micro"))) {
    return(limits)
  }
  offset <- limits$middle - target$estimate[rows]
  offset[!is.finite(offset)] <- 0
  widened <- list(low = limits$low - 2 * pmax(offset, 0), high = limits$high - 2 * pmin(offset, 0))
  range <- target_range(target, is_difference(contrast))
  lapply(widened, \(limit) pmin(pmax(limit, range[[1]]), range[[2]]))
}
