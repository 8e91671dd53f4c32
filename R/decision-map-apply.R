# Applies a calibration map. It is read from its columns, so that it survives dplyr and files.

#' @rdname calibration_map
#' @param map,object A map, from `calibration_map()`.
#' @export
at_calibration <- function(x, map) {
  x <- check_undecided_scores(x, "`at_calibration()`", unlabelled = TRUE)
  check_given(missing(map), "map", "a map from calibration_map()")
  if (!is.null(x$decision)) {
    abort_call(c(
      "The tally's decision is for the scores as they were.",
      i = "Call {.fn at_calibration} first, and {.fn at_threshold} or {.fn at_top} after it."
    ))
  }
  check_contents(x)
  made_map <- chose_rule(x, map)
  mapped <- map_scores(x, map)
  x$tables <- Map(set_field, x$tables, "score", mapped$scores)
  sets <- list(probabilities = made_map, order = made_map & mapped$is_isotonic)
  with_mapped_sets(recount_tally(x, \(entries, places) entries, with_plain_scores(x)), sets)
}

# list(scores, is_isotonic): the mapped scores of each table, and the kind of each set's fit.
map_scores <- function(x, map) {
  map <- read_map(map, x$levels)
  if (any(map$rows$direction != x$direction)) {
    abort_call(c(
      "The map and the tally differ in direction: the tally's is {.val {x$direction}}.",
      i = "Give both tallies the same {.arg direction}."
    ))
  }
  classifiers <- match_classifiers(map$keys, x$classifiers, "map")
  groups <- repeat_columns(x$groups, length(classifiers))
  fits <- match_rule(map$keys, groups, rep(classifiers, nrow(x$groups)), "the tally", "map")
  fits <- matrix(fits, length(classifiers))
  scores <- Map(function(table, place) {
    own <- fits[place, ]
    check_fitted(
      map, own, diff(table$starts) > 0, c(x$groups, list(classifier = x$classifiers[[place]]))
    )
    as.vector(apply_map(map, group_of_rows(table$starts, own), table$score))
  }, x$tables, seq_along(x$tables))
  list(scores = scores, is_isotonic = map$rows$method[map$first[fits]] %in% "isotonic")
}

#' @rdname calibration_map
#' @inheritParams predict.hitmiss_rule
#' @export
predict.hitmiss_map <- function(object, newdata = NULL, score, ...) {
  check_no_dots(...)
  new <- read_new_scores(read_map(object)$keys, newdata, rlang::enquo(score), "map")
  as.vector(apply_map(read_map(object, new$levels), new$rows, as.double(new$scores)))
}

# list(rows, fit, keys, first): the map's rows with each fit's together, lowest scores first; the
# fit of each; a row of keys for each fit; and its first row.
read_map <- function(map, levels = NULL) {
  if (!is.data.frame(map)) abort_argument("map", "a map from calibration_map()", map)
  format <- attr(map, "hitmiss_format", exact = TRUE)
  if (isTRUE(format > map_format)) abort_newer_format("map", format, map_format)
  check_columns(map, c("classifier", "method"), "A map")
  if (nrow(map) == 0) abort_data("The map has no rows. Check how it was filtered.")
  is_isotonic <- map$method == "isotonic"
  numbers <- c(
    "probability"[any(is_isotonic)], c("intercept", "slope")[!all(is_isotonic)],
    "upper_slope"[any(map$method == "beta")], "score_low", "score_high", "zero", "one"
  )
  check_columns(map, c(numbers, "direction"), "A map")
  is_numeric <- vapply(.subset(map, numbers), \(x) is.numeric(x) || all(is.na(x)), NA)
  if (!all(map$method %in% map_methods, is_numeric)) {
    abort_unreadable(c(
      "The map holds a value that no map has.", i = "Make it again with {.fn calibration_map}."
    ))
  }
  check_map_edges(map$score_low[is_isotonic], map$score_high[is_isotonic])
  check_map_levels(map, levels)
  found <- find_rule_keys(map, if (any(is_isotonic)) "score_low", map_columns)
  keys <- pick_columns(map, unlist(found, use.names = FALSE))
  fit <- vctrs::vec_group_id(keys)
  rows <- order(fit, map$score_low)
  read <- list(
    rows = slice_columns(as.list(map), rows), fit = fit[rows], keys = vctrs::vec_unique(keys)
  )
  read$first <- match(seq_len(nrow(read$keys)), read$fit)
  check_one_fit_each(read)
  read
}

check_map_edges <- function(low, high) {
  wrong <- which(is.na(low) | is.na(high) | low > high)[1]
  if (!is.na(wrong)) {
    abort_unreadable(c(
      "A block of the map runs from {signif(low[[wrong]], 4)} to {signif(high[[wrong]], 4)}.",
      i = "Each {.field score_low} must be at most its {.field score_high}. Mend that row, or make
           the map again with {.fn calibration_map}."
    ))
  }
}

check_one_fit_each <- function(map) {
  later <- which(duplicated(map$fit))
  rows <- map$rows
  is_block <- rows$method[later] == "isotonic" & rows$method[later - 1] == "isotonic" &
    rows$score_low[later] > rows$score_high[later - 1]
  if (!all(is_block %in% TRUE)) {
    abort_data(c(
      "The map has more than one fit for a group and classifier.",
      i = "Keep one method and one prevalence for each, as with {.fn subset}.",
      i = if (all(rows$method == "isotonic")) "If you moved its edges, no two blocks may overlap."
    ))
  }
}

check_map_levels <- function(map, levels) {
  known <- unique(map[["levels"]])
  if (!is.null(levels) && !is.null(known) && !identical(known, level_text(levels))) {
    abort_data(c(
      "The map is for the levels {.val {known}}, and the score's are {.val {level_text(levels)}}.",
      i = "Give the score the levels of the one that made the map, with {.fn factor}."
    ))
  }
}

# `fits` has each group's, and `keys` their names.
check_fitted <- function(map, fits, has_cases, keys) {
  rows <- slice_columns(map$rows, map$first[fits])
  is_fitted <- !is.na(rows[["intercept"]] %||% NA) | !is.na(rows[["probability"]] %||% NA)
  lacking <- which(has_cases & !is_fitted)[1]
  if (!is.na(lacking)) {
    keys$classifier <- rep(keys$classifier, length(fits))
    note <- (rows[["note"]] %||% NA)[lacking]
    abort_data(c(
      "The map has no fit for {describe_case(keys, lacking)}, so those cases would have no scores.",
      x = if (!is.na(note)) "{note}",
      i = "Leave them out with {.fn subset}, or make the map from more rows or without {.arg by}."
    ))
  }
}

# `fits` has the fit of each score, or one for all.
apply_map <- function(map, fits, scores) {
  check_map_scale(map, fits, scores)
  rows <- map$rows
  first <- map$first[fits]
  is_isotonic <- rows$method[first] %in% "isotonic"
  if (all(is_isotonic)) {
    return(apply_blocks(map, fits, scores))
  }
  field <- \(name) (rows[[name]] %||% NA_real_)[first]
  held <- pmin(pmax(scores, field("zero")), field("one"))
  # A slope of zero leaves even an infinite logit without effect.
  times <- \(slope, x) replace(slope * x, rep_len(slope %in% 0, length(x)) & !is.na(x), 0)
  predictor <- stats::qlogis(held)
  is_raw <- rep_len(is.na(field("zero")), length(scores))
  predictor[is_raw] <- scores[is_raw]
  log_odds <- times(field("slope"), predictor)
  is_beta <- rep_len(rows$method[first] %in% "beta", length(scores))
  if (any(is_beta)) {
    beta <- times(field("slope"), log(held)) - times(field("upper_slope"), log1p(-held))
    log_odds[is_beta] <- beta[is_beta]
  }
  mapped <- stats::plogis(field("intercept") + log_odds)
  if (any(is_isotonic)) mapped[is_isotonic] <- apply_blocks(map, fits, scores)[is_isotonic]
  nan_as_na(mapped)
}

# Each block has a knot at either end.
apply_blocks <- function(map, fits, scores) {
  knots <- as.vector(rbind(map$rows$score_low, map$rows$score_high))
  heights <- rep(map$rows$probability, each = 2)
  lowest <- 2L * map$first[fits] - 1L
  highest <- 2L * cumsum(tabulate(map$fit))[fits]
  below <- if (nrow(map$keys) == 1) {
    findInterval(scores, knots)
  } else {
    # Ranks put every fit's knots on one rising scale.
    distinct <- sort(unique(knots))
    place <- \(fit, x) fit * (length(distinct) + 1) + findInterval(x, distinct)
    findInterval(place(fits, scores), place(rep(map$fit, each = 2), knots))
  }
  above <- pmin(pmax(below + 1L, lowest), highest)
  below <- pmin(pmax(below, lowest), highest)
  share <- (scores - knots[below]) / (knots[above] - knots[below])
  share[!is.finite(share)] <- 0
  heights[below] + share * (heights[above] - heights[below])
}

check_map_scale <- function(map, fits, scores) {
  is_known <- !is.na(scores) & !is.na(fits)
  if (!any(is_known)) {
    return(invisible())
  }
  is_probability <- !is.na(map$rows$zero[map$first[fits]])
  if (any(is_known & is_probability)) {
    check_unit_range(range(scores[is_known & is_probability]), "This map")
  }
  scores <- scores[is_known & !is_probability & is.finite(scores)]
  used <- map$fit %in% fits & is.na(map$rows$zero)
  made <- c(map$rows$score_low[used], map$rows$score_high[used])
  made <- made[is.finite(made)]
  if (length(scores) > 0 && length(made) > 0 && is_other_scale(range(made), scores)) {
    abort_data(c(
      "The map is for scores from {signif(min(made), 4)} to {signif(max(made), 4)}, and these run
       from {signif(min(scores), 4)} to {signif(max(scores), 4)}.",
      i = "Give scores on the scale that made the map."
    ))
  }
}

# A few scores anywhere near the range that `made` the map could be its own. Many that huddle in a
# small part of it could not.
is_other_scale <- function(made, scores) {
  span <- range(scores)
  width <- diff(made)
  is_far <- span[[1]] > made[[2]] + width || span[[2]] < made[[1]] - width
  is_many <- length(unique(utils::head(scores, 1000))) >= 20
  is_unit <- is_within_unit(span) && !is_within_unit(made)
  is_outside <- span[[1]] > made[[2]] || span[[2]] < made[[1]]
  is_far || (is_unit && is_outside) || (is_many && (
    is_outside || (is_unit && width > 2) || stats::IQR(scores) > 3 * width
  ))
}
