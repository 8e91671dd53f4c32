#' A tally's rows, and some of its groups or classifiers
#'
#' `as_tibble()` gives rows that [tally_scores()] or [tally_labels()] read back into the same tally,
#' with `counts = n`. `subset()` keeps some of a tally's groups or classifiers.
#'
#' @param x A tally of two classes, or an unlabelled one. `subset()` takes any.
#' @param subset A logical expression of the `by` columns and `classifier`. Where it is `NA`, they
#'   are left out. It must keep the same classifiers in each group that it keeps.
#' @param select The classifiers to keep, in their new order, picked as in `dplyr::select()`.
#' @param ... Must be empty.
#' @return `as_tibble()`: the groups; any strata and clusters; `truth`, unless it is unlabelled; a
#'   column of scores or labels for each classifier; `n`; and, if the tally has them, `weight` and
#'   the amounts, each for one case. Several classifiers that are not paired come as long data, with
#'   the columns `classifier` and `score` or `predicted`. A decision is not part of the rows. No
#'   answer is `NA`, which `abstain = NA` reads back. Rows that are
#'   [partly labelled][hitmiss-labelling] keep their strata or `labelled_prob`, and a missing truth.
#'
#'   Where a score's cases had unequal weights, the tally knows only their mean and variance, and
#'   one case gets a row of its own to keep both. Unequal amounts that `digits` or a database merged
#'   keep only their mean, with a warning. A tally with a `horizon` keeps no times, so it has no
#'   such rows.
#'
#'   `subset()`: a tally, with any decision. A survey's groups stay domains of the whole design.
#'   Rows that `na_rm` dropped for another classifier stay dropped, and censoring keeps its model.
#' @name hitmiss-rows
#' @examples
#' rows <- transform(diabetes_scores, site = c("north", "south"))
#' sites <- tally_scores(rows, diabetes, tree, positive = "Yes", by = site)
#' north <- tibble::as_tibble(subset(sites, site == "north"))
#' north
#' tally_scores(north, truth, tree, positive = "Yes", counts = n) |> assess(auc)
#'
#' both <- tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes")
#' subset(both, classifier == "tree")
#' subset(both, select = -tree)
NULL

#' @rdname hitmiss-rows
#' @export
subset.hitmiss_tally <- function(x, subset, select, ...) {
  check_no_dots(...)
  x <- check_tally(x, unlabelled = TRUE, averaged = TRUE)
  check_given(
    missing(subset) && missing(select), "subset",
    "a condition on the groups or `classifier`, such as `site == \"north\"`"
  )
  check_contents(x)
  keep <- if (missing(subset)) TRUE else sets_meeting(rlang::enquo(subset), x)
  keep <- matrix(keep, length(x$classifiers), nrow(x$groups))
  groups <- which(colSums(keep) > 0)
  places <- which(rowSums(keep) > 0)
  if (length(groups) == 0) {
    abort_data(c("No group or classifier meets {.arg subset}.", i = "Check the condition."))
  }
  if (!all(keep[places, groups])) {
    abort_call(c(
      "{.arg subset} must keep the same classifiers in each group that it keeps.",
      i = "Join a condition on the groups to one on {.field classifier} with {.code &}."
    ))
  }
  if (!missing(select)) places <- intersect(select_classifiers(rlang::enquo(select), x), places)
  if (length(places) == 0) abort_call("{.arg select} must pick at least one classifier.")
  some <- keep_groups(x, groups)
  if (!is.null(x$decision)) some <- take_decision(some, x, groups)
  if (identical(places, seq_along(x$classifiers))) some else keep_classifiers(some, places)
}

# Whether each classifier in each group meets a condition. One that leaves `classifier` out is of
# the groups alone, so a vector with a value for each group will do.
sets_meeting <- function(condition, x) {
  is_by_set <- "classifier" %in% all.vars(rlang::quo_squash(condition))
  each <- if (is_by_set) length(x$classifiers) else 1
  keys <- repeat_columns(x$groups, each)
  if (is_by_set) keys$classifier <- rep(x$classifiers, nrow(x$groups))
  keep <- withCallingHandlers(rlang::eval_tidy(condition, keys), error = function(error) {
    abort_call(c("Can't compute {.arg subset}.", groups_bullet(x)), parent = error)
  })
  if (!is.logical(keep) || !length(keep) %in% c(1, each * nrow(x$groups))) {
    abort_argument("subset", "TRUE or FALSE for each group", keep, groups_bullet(x))
  }
  rep(keep %in% TRUE, each = length(x$classifiers) / each)
}

select_classifiers <- function(selection, x) {
  names <- rlang::set_names(x$classifiers)
  known <- c(i = as_literal(paste0("It has ", toString(first_few(x$classifiers)), ".")))
  withCallingHandlers(
    unname(tidyselect::eval_select(selection, names, allow_rename = FALSE)),
    error = function(error) {
      abort_call(c("{.arg select} must pick classifiers of the tally.", known), parent = error)
    }
  )
}

# A classifier has one table, or one for each class.
keep_classifiers <- function(x, places) {
  if (is_answered(x)) {
    return(keep_answered(keep_classifiers(with_unanswered(x), places)))
  }
  count <- length(x$classifiers)
  tables <- members_of(places, length(x$tables) %/% count)
  for (name in intersect(per_group_fields, names(x$decision))) {
    if (length(x$decision[[name]]) > x$decision$size) {
      own <- members_of(tables, x$decision$size)
      x$decision[[name]] <- as.vector(decision_by_group(x, name)[own, ])
    }
  }
  x$tables <- x$tables[tables]
  if (!is.null(x$ledger)) x$ledger$places <- x$ledger$places[tables]
  if (!is.null(x$matrices)) x$matrices <- x$matrices[places]
  if (!is.null(x$pairing)) x$pairing$places <- x$pairing$places[places]
  set_field(x, "classifiers", x$classifiers[places])
}

groups_bullet <- function(x) {
  names <- toString(first_few(names(x$groups)))
  bullet <- if (names == "") "This tally has no groups." else paste0("It can use ", names, ".")
  bullet <- paste(bullet, "`classifier` picks classifiers.")
  c(i = as_literal(bullet))
}

# Every part that has `starts` has its columns' rows by group.
keep_groups <- function(x, kept) {
  if (is_answered(x)) {
    return(keep_answered(keep_groups(with_unanswered(x), kept)))
  }
  rows_of <- \(starts) sequence(diff(starts)[kept], starts[kept] + 1L)
  keep <- function(part, tables = list(part)) {
    if (is.null(part)) {
      return(NULL)
    }
    columns <- setdiff(names(part), c("starts", "ledger"))
    own <- part[["ledger"]]
    whole <- part
    part[columns] <- gather_rows(part[columns], rows_of(part$starts))
    part$starts <- c(0L, cumsum(diff(whole$starts)[kept]))
    if (!is.null(own)) part$ledger <- keep(own, list(whole))
    if (!is.null(part[["places"]])) {
      part$places <- Map(function(places, table) {
        gone <- table$starts[kept] - c(0L, cumsum(diff(table$starts)[kept]))[seq_along(kept)]
        places - group_of_rows(part$starts, gone)
      }, part$places, tables)
    }
    part
  }
  x["ledger"] <- list(keep(x$ledger, x$tables))
  for (field in intersect(c("tables", "matrices"), names(x))) x[[field]] <- lapply(x[[field]], keep)
  # Its places are classes, which stay as they are.
  x$pairing <- keep(x$pairing, list(list(starts = integer(nrow(x$groups) + 1))))
  set_field(x, "groups", vctrs::vec_slice(x$groups, kept))
}

#' @rdname hitmiss-rows
#' @importFrom tibble as_tibble
#' @export
as_tibble.hitmiss_tally <- function(x, ...) {
  check_no_dots(...)
  x <- check_tally(x, unlabelled = TRUE)
  check_two_classes(x, "`as_tibble()`")
  check_one_ranking(x, "`as_tibble()`")
  check_able(x, "rows", "`as_tibble()`")
  check_contents(x)
  if (!is.null(x$ledger) || length(x$tables) == 1) {
    return(entry_rows(x, entries_of(pick_classifier(x, seq_along(x$tables))), x$classifiers))
  }
  vctrs::vec_rbind(!!!lapply(seq_along(x$tables), function(place) {
    entries <- entries_of(pick_classifier(x, place))
    entry_rows(x, entries, prediction_arg(x$kind), x$classifiers[[place]])
  }))
}

entry_rows <- function(x, entries, names, classifier = NULL) {
  if (!is.null(entries$extras$products)) {
    warn_hitmiss(c(
      "Each row has its cases' mean amounts, and leaves out their spread.",
      i = "For intervals of amounts, use the tally itself."
    ))
  }
  observation <- observation_of(x)
  sums <- observation$as_sampled(c(entries["sums"], entries$extras))$sums
  parts <- weight_parts(if (has_weights(x)) sums else sums["cases"])
  at <- parts$entry[order(entries$group[parts$entry], parts$entry)]
  parts <- slice_columns(parts, order(entries$group[parts$entry], parts$entry))
  classes <- utils::type.convert(class_labels(x, "en"), as.is = TRUE)
  if (!identical(label_text(classes), class_labels(x, "en"))) classes <- class_labels(x, "en")
  as_output <- function(score) {
    if (!takes_decision(x)) {
      return(classes[match(score, 1:0)])
    }
    if (is.null(x$levels)) score else factor(x$levels[score], x$levels, ordered = TRUE)
  }
  keys <- rlang::set_names(as.list(x$design$keys), c(x$design$strata, x$design$cluster))
  keys <- keys[setdiff(names(keys), names(x$groups))]
  observed <- observation$row_columns(entries$extras, x)
  observed <- observed[setdiff(names(observed), c(names(x$groups), names(keys), x$classifiers))]
  truth <- replace(entries$truth, !observation$is_known(entries$extras), NA)
  amounts <- lapply(entries$extras$amounts, \(sum) (sum / (sums$weight %||% sums$cases))[at])
  columns <- c(
    slice_columns(x$groups, entries$group[at]), slice_columns(keys, entries$cluster[at]),
    lapply(observed, `[`, at),
    list(
      classifier = rep(classifier, length(at)),
      truth = if (can(x, "truth")) classes[truth[at]]
    ),
    rlang::set_names(lapply(entries$scores, \(score) as_output(score[at])), names),
    parts[-1], rlang::set_names(amounts, names(x$amounts))
  )
  columns <- Filter(Negate(is.null), columns)
  if (anyDuplicated(names(columns))) {
    abort_call(c(
      "The rows would have two columns called
       {.field {names(columns)[anyDuplicated(names(columns))]}}.",
      i = "Rename that classifier, group or amount as you tally."
    ))
  }
  new_result(columns)
}

# list(entry, n, weight): rows of equal weights that have each entry's sums.
weight_parts <- function(sums) {
  entry <- seq_along(sums$cases)
  if (is.null(sums$weight)) {
    return(list(entry = entry, n = sums$cases))
  }
  mean <- sums$weight / sums$cases
  variance <- sums$square / sums$cases - mean^2
  uneven <- which(sums$cases > 1 & variance > 1e-12 * mean^2)
  others <- sums$cases[uneven] - 1L
  step <- sqrt(variance[uneven] / others)
  lighter <- pmax(mean[uneven] - step, mean[uneven] * 1e-16)
  list(
    entry = c(entry, uneven), n = c(replace(sums$cases, uneven, others), rep(1L, length(uneven))),
    weight = c(replace(mean, uneven, lighter), mean[uneven] + step * others)
  )
}
