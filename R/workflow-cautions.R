# The cautions of a summary. Each is list(name, points, text); ?summary.hitmiss_tally has the rules.

few_cases <- 30

# Odds or a slope within this factor of the ideal are close enough, however large the sample.
calibration_tolerance <- 1.25

# `...` has a value per point, or one for them all, for each slot of the sentence.
new_caution <- function(name, holds, ..., .sentence = name) {
  points <- which(holds)
  if (length(points) > 0) {
    slots <- lapply(list(...), \(slot) rep_len(slot, length(holds))[points])
    text <- do.call(say, c(paste0("caution.", .sentence), slots))
    list(list(name = name, points = points, text = rep_len(text, length(points))))
  }
}

two_class_cautions <- function(x, rows) {
  cases <- observation_of(x)$known_totals(x)
  if (!can(x, "sampling")) {
    # A population's values are exact, and its cases without number.
    cases[] <- Inf
    rows <- lapply(rows, \(own) replace(own, c("conf.low", "conf.high"), list(own$estimate)))
  }
  points <- nrow(rows[[1]])
  set <- rep(seq_len(ncol(cases)), each = points / ncol(cases))
  auc <- rows[["auc"]]$estimate
  precision <- (rows[["precision"]] %||% rows$average_precision)$estimate
  precision_label <- say_metric(if (has_decision(x)) "precision" else "average_precision")
  calibration <- if (has_probabilities(x)) calibration_cautions(x, set, rows)
  slips <- if (has_scores(x)) scale_slips(x, set, rows, points_of(calibration, "shifted"))
  is_winner <- seq_len(points) %in% points_of(slips, "winning_class")
  is_reversed <- seq_len(points) %in% which(rows[["auc"]]$conf.high < 0.5) & !is_winner
  is_explained <- is_reversed | seq_len(points) %in% points_of(slips)
  c(
    slips,
    if (has_decision(x)) decision_cautions(x, rows, is_explained),
    if (any(is_reversed)) direction_slip(x, is_reversed),
    new_caution("reversed", auc < 0.5 & !is_reversed & !is_winner),
    new_caution(
      "false_alarms", auc >= 0.8 & precision < 0.5,
      format_fixed(auc), uncapitalise(precision_label), format_fixed(precision)
    ),
    new_caution("few_positives", cases[1, set] < few_cases, cases[1, set]),
    new_caution("few_negatives", cases[2, set] < few_cases, cases[2, set]),
    calibration
  )
}

# The points of the cautions of this name, or of them all.
points_of <- function(cautions, name = NULL) {
  unlist(lapply(cautions, \(one) if (is.null(name) || one$name == name) one$points))
}

# A point that `is_explained` by a slip is not called cautious or lenient.
decision_cautions <- function(x, rows, is_explained) {
  prevalence <- rows$prevalence$estimate
  majority <- class_labels(x)[1 + (prevalence <= 0.5)]
  precision <- rows$precision$estimate
  recall <- rows$recall$estimate
  gap <- replace(round(precision - recall, 12), is_explained, NA)
  is_cautious <- gap >= 0.2 & recall < rows$precision$conf.low
  is_lenient <- gap <= -0.2 & precision < rows$recall$conf.low
  share <- pmax(prevalence, 1 - prevalence)
  # A flag that tells the classes apart is of use, although guessing is right as often.
  misleads <- (rows$accuracy$conf.low %|% 0) <= share & share > dominant_share &
    (rows$recall$conf.low %|% recall) > (rows$fpr$conf.high %|% rows$fpr$estimate)
  misleads <- misleads %in% TRUE
  c(
    if (any(misleads)) accuracy_caution(x, misleads, rows$accuracy, prevalence, majority),
    majority_cautions(rows$accuracy, share, majority, !misleads),
    new_caution("cautious", is_cautious, format_fixed(precision), format_fixed(recall)),
    new_caution("lenient", is_lenient & !misleads, format_fixed(precision), format_fixed(recall))
  )
}

accuracy_caution <- function(x, holds, accuracy, prevalence, class) {
  pair <- list(accuracy$estimate, pmax(prevalence, 1 - prevalence))
  # Enough decimals to show the prevalence in what guessing gets wrong.
  least <- pmin(pmax(ceiling(-log10(1 - pair[[2]]) - 1e-9), 2), 8) %|% 2
  shown <- lapply(pair, format_fixed, pmax(needed_digits(pair, apart = pair), least))
  ratios <- lapply(split_metrics(assess(x, "lr_positive", "lr_negative")), format_estimates)
  new_caution(
    "accuracy_misleads", holds,
    shown[[1]], format_percent(prevalence), class, shown[[2]], ratios[[1]], ratios[[2]]
  )
}

majority_cautions <- function(accuracy, share, class, applies = TRUE) {
  is_beaten <- round(accuracy$estimate - share, 12) <= 0
  shown <- format_compared(accuracy$estimate, share)
  caution <- \(name, holds) new_caution(name, holds & applies, shown[[1]], class, shown[[2]])
  c(
    caution("majority", is_beaten),
    caution("near_majority", !is_beaten & (accuracy$conf.low %|% 0) <= share)
  )
}

# `set` is each point's group and classifier. Restated `rows` do not speak of the observed cases.
calibration_cautions <- function(x, set, rows) {
  observed <- set_field(set_field(x, "decision", NULL), "prevalence", NULL)
  rows_of <- function(...) lapply(split_metrics(assess(observed, ...)), vctrs::vec_slice, set)
  if (!is.null(x$prevalence)) rows <- rows_of("prevalence", "oe_ratio", "calibration_slope")
  share <- rows$prevalence
  slope <- rows$calibration_slope
  mean <- share$estimate / rows$oe_ratio$estimate
  if (anyNA(mean)) mean <- rows_of("mean_score", ci = NULL)[[1]]$estimate
  loss <- if (any(score_range(x) %in% 0:1)) rows_of("log_loss", ci = NULL)[[1]]$estimate
  shift <- abs(stats::qlogis(pmin(mean, 1)) - stats::qlogis(share$estimate))
  is_shifted <- (mean < share$conf.low | mean > share$conf.high) &
    shift > log(calibration_tolerance)
  # A slope under zero is a matter of direction, which has its own caution.
  is_extreme <- slope$conf.high < 1 & slope$estimate > 0 &
    slope$estimate < 1 / calibration_tolerance
  is_timid <- slope$conf.low > 1 & slope$estimate > calibration_tolerance
  c(
    new_caution("shifted", is_shifted, format_percent(mean), format_percent(share$estimate)),
    new_caution("too_extreme", is_extreme, format_fixed(slope$estimate)),
    new_caution("too_timid", is_timid, format_fixed(slope$estimate)),
    new_caution("certain", is.infinite(loss))
  )
}

# Among many points, a caution is spelt out for the first and the others are named.
caution_bullets <- function(caution, keys) {
  points <- caution$points
  if (nrow(keys) <= most_detailed_points || length(points) == 1) {
    return(about_points(caution$text, keys, points))
  }
  others <- point_names(keys, utils::head(points[-1], 2))
  say(
    "caution.likewise", about_points(caution$text[[1]], keys, points[[1]]),
    list_some(others, 2, length(points) - 1, say("table.clauses"))
  )
}

caution_table <- function(cautions, keys) {
  field <- \(name) lapply(cautions, `[[`, name)
  points <- field("points")
  new_result(c(slice_columns(keys, as.integer(unlist(points))), list(
    caution = rep(as.character(field("name")), lengths(points)),
    text = as.character(unlist(field("text")))
  )))
}
