# What the caller states of bands: their labels, and the rates to test them against.

# `thresholds` has each band's lower edge.
band_factor <- function(x, bins, thresholds, labels, predicted) {
  is_placed <- is.numeric(labels) && !is.null(names(labels))
  if (is_placed) labels <- sort(labels, decreasing = x$direction == "higher", na.last = TRUE)
  text <- bins$edges$labels
  if (!is.null(labels)) {
    text <- read_band_labels(if (is_placed) names(labels) else labels, bins$sizes, "labels")
  } else if (is.numeric(predicted) && !is.null(names(predicted)) && is.null(text)) {
    text <- read_band_labels(names(predicted)[order(-predicted)], bins$sizes, "predicted")
  }
  if (is_placed) check_placed_labels(x, bins, thresholds, labels)
  vctrs::new_factor(sequence(bins$sizes), as.character(text %||% seq_len(max(bins$sizes))))
}

read_band_labels <- function(labels, sizes, arg) {
  text <- if (is.atomic(labels)) label_text(labels)
  if (is.null(text) || anyNA(text) || anyDuplicated(text)) {
    abort_argument(arg, "distinct names, with none missing", labels)
  }
  check_one_per_band(text, sizes, arg, if (arg == "labels") "name" else "rate")
  text
}

check_one_per_band <- function(values, sizes, arg, noun) {
  if (any(sizes != length(values))) {
    abort_call(c(
      "{.arg {arg}} has {length(values)} {noun}{cli::qty(length(values))}{?s}, for
       {sizes[sizes != length(values)][[1]]} band{?s}.",
      i = "Breaks make one band more than their number. Ties can leave fewer than {.arg bins}."
    ))
  }
}

# A score on an edge may stand for the band on either side.
check_placed_labels <- function(x, bins, thresholds, labels) {
  sign <- if (x$direction == "higher") 1 else -1
  place <- sequence(bins$sizes)
  lowest <- sign * thresholds
  highest <- replace(c(Inf, lowest[-length(lowest)]), place == 1, Inf)
  is_within <- sign * labels[place] >= lowest & sign * labels[place] <= highest
  wrong <- place[!is_within %in% TRUE][1]
  if (!is.na(wrong)) {
    abort_call(c(
      "Named {.arg labels} need one score in each band.",
      x = "{.val {names(labels)[[wrong]]}} would be band {wrong}, which does not hold
           {labels[[wrong]]}.",
      i = "Or give the names alone, from the most positive band."
    ))
  }
}

band_predictions <- function(x, plan, bins, band, predicted) {
  if (is.null(predicted)) {
    return(replace(bins$values$predicted, !are_probabilities(x)[plan$table[bins$unit]], NA))
  }
  if (is.data.frame(predicted)) {
    check_two_classes(x, "A map in `predicted`")
    check_contents(x)
    plan$tables <- Map(set_field, plan$tables, "mapped", map_scores(x, predicted)$scores)
    return(find_bins(with_edges(plan, bins$edges), "thresholds")$values$predicted)
  }
  stated_rates(predicted, levels(band), bins$sizes)[as.integer(band)]
}

# In the order of `labels`.
stated_rates <- function(rates, labels, sizes) {
  if (!is_numbers(rates) || any(rates < 0 | rates > 1)) {
    abort_argument(
      "predicted", "a rate from 0 to 1 for each band, or a calibration map", rates,
      i = "Write 2% as 0.02."
    )
  }
  check_one_per_band(rates, sizes, "predicted", "rate")
  if (!is.null(names(rates))) {
    places <- match(labels, label_text(names(rates)))
    if (anyNA(places)) {
      abort_call(c(
        "{.arg predicted} has no rate for the band {.val {labels[is.na(places)][[1]]}}.",
        i = "Its names are {.val {first_few(names(rates))}}. Give the bands those {.arg labels}."
      ))
    }
    rates <- rates[places]
  }
  last <- length(rates)
  if (rates[[last]] > rates[[1]]) {
    abort_call(c(
      "The most positive band, {.val {labels[[1]]}}, would have a rate of {rates[[1]]}, and the
       least positive {rates[[last]]}.",
      i = "Unnamed {.arg labels} and {.arg predicted} start at the most positive: the riskiest.",
      i = "Or leave {.arg labels} out and name the rates, as in {.code c(A = 0.01, B = 0.05)}."
    ))
  }
  as.double(rates)
}
