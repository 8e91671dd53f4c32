# The cautions for scores that seem to be something other than they were taken for.

# `set` is each point's group and classifier. `shifted` are the points whose mean score is far from
# their share of positives.
scale_slips <- function(x, set, rows, shifted) {
  if (!is.null(x$levels) || !can(x, "sampling")) {
    return(NULL)
  }
  table <- (set - 1) %% length(x$tables) + 1
  spans <- vapply(x$tables, \(own) score_range(set_field(x, "tables", list(own))), c(0, 0))
  low <- spans[1, table]
  high <- spans[2, table]
  is_upper <- are_probabilities(x)[table] & low >= 0.5 & high > low & !isTRUE(x$top_class)
  share <- if (any(is_upper, na.rm = TRUE)) prop.table(class_totals(x, "weight"), 2)[1, set] else NA
  is_too_high <- if (is.null(rows$oe_ratio)) FALSE else rows$oe_ratio$estimate < 1
  # A true probability may stay above 0.5 too, but it then fits the share of positives, and has no
  # reason to stop just there.
  is_winner <- is_upper & (low < 0.51 | share < 0.5 | seq_along(set) %in% shifted & is_too_high)
  c(
    new_caution("winning_class", is_winner, x$positive),
    if (is_plain_threshold(x$decision)) threshold_slips(x, rows, low, high)
  )
}

# `low` and `high` are the ends of each point's scores, over all the groups.
threshold_slips <- function(x, rows, low, high) {
  threshold <- rows$recall$threshold
  is_higher <- x$direction == "higher"
  is_risk <- threshold > 0 & threshold < 1
  is_log_odds <- is_risk & low < 0 & high > threshold
  # A rare outcome's percentages may be cut under 1, but not so as to flag nearly all negatives.
  is_percent <- is_higher & is_risk & low >= 0 & high > 1 & high <= 100 &
    (threshold == 0.5 & high > 50 | rows$fpr$estimate > 0.9)
  # Probabilities may well stop short of a threshold that is one.
  is_outside <- (threshold < low | threshold > high) & is.finite(threshold) &
    !(low >= 0 & high <= 1 & threshold >= 0 & threshold <= 1)
  shown <- \(values) short_numbers(signif(values, 3))
  slip <- \(name, holds, ...) {
    new_caution(name, holds, shown(threshold), shown(low), shown(high), ...)
  }
  c(
    slip("log_odds", is_log_odds, format_fixed(stats::plogis(threshold))),
    slip("percentages", is_percent, short_numbers(100 * threshold)),
    slip("off_scale", is_outside & !is_percent %in% TRUE)
  )
}

# For the points whose AUC is clearly under 0.5.
direction_slip <- function(x, holds) {
  if (has_probabilities(x)) {
    classes <- class_labels(x)
    new_caution("reversed", holds, classes[[1]], classes[[2]], .sentence = "other_class")
  } else {
    new_caution("reversed", holds, x$positive, .sentence = paste0("reversed_", x$direction))
  }
}
