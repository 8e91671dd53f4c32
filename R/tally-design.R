#' Clustered rows and survey designs
#'
#' Rows that share a `cluster` may be correlated: two eyes of one person, a user's clicks, a day's
#' transactions, one case predicted in each repeat of a cross-validation. Taken as independent, they
#' give intervals that are too narrow. With `cluster`, estimates stay as they are, and every
#' interval, test, band and bootstrap takes the clusters as the independent units. The `method`
#' column then starts with `cluster-`. `vignette("uncertainty")` gives the methods and their
#' measured coverage.
#'
#' * A cluster may hold both classes, and may span groups: `between` in [assess_difference()] and
#'   [tally_pool()] allow for that. [c()][c.hitmiss_tally] matches clusters by value.
#' * One cluster gives no interval, nor does a class that lies in one. Fewer than 20 give a note.
#' * Each group's number of cases, or total weight, is taken as fixed. That is right for every rate
#'   and metric, but an expression such as `5 * fn + fp` is not a survey's total, and has a note.
#' * `id` only pairs the models of long data. For repeated cross-validation or imputed copies, also
#'   give `cluster = .row`.
#' * Exact intervals and the guarantee of [threshold_best()] are for independent cases, and are
#'   errors here.
#' * The tally keeps a row for each cluster, class and distinct score, and a database returns as
#'   many totals. `digits` keeps them few.
#'
#' @section Surveys:
#' With `strata`, clusters (or else rows) were sampled within each stratum, so one cluster's value
#' in two strata names two clusters. Groups are domains of the whole design. A stratum with a single
#' cluster is compared with the overall mean, with a note.
#'
#' A [survey::svydesign()] given as `data` supplies its weights, first-stage clusters and strata,
#' also after `subset()`. Later stages and calibration are not used, and the note names them.
#' Replicate and two-phase designs are errors.
#'
#' The finite-population correction (`fpc`) of a design with one stage, and equal chances within
#' each stratum, narrows standard errors, intervals, tests and the bootstrap. They then speak of
#' that population alone: to judge a classifier for cases yet to come, leave `fpc` out. With other
#' designs, and where the sample shows no variance, as in a census, the interval is not narrowed
#' and the note says so. [cases_needed()] plans for an unlimited population.
#'
#' @name hitmiss-clusters
#' @examples
#' # Each person twice: the rows are no more evidence than before.
#' twice <- rbind(diabetes_scores, diabetes_scores)
#' twice$person <- rep(1:332, 2)
#' tally_scores(twice, diabetes, logistic, positive = "Yes", cluster = person) |>
#'   assess(auc, ci = ci_analytic(std_error = TRUE))
NULL

# A tally's `design` says how its cases were sampled:
# * strata, cluster: the names of those columns; either may be empty.
# * keys: their distinct values, sorted, with the strata first. A ledger's `cluster` is a row here.
# * stratum: each key's, from 1.
# * declared, sampled: for each stratum, how many clusters (or cases) a survey says that it sampled,
#   or 0; and that or the number seen, whichever is more.
# * fraction: absent, or the share of each stratum that was sampled, where 0 is no correction.
# * unused: what a survey has that the intervals leave out.
# * of_cases, dormant: absent, or as tally-cases.R says.

# list(design, index): the design of complete rows, and each one's key. NULL for a simple sample.
index_design <- function(rows) {
  is_simple <- length(c(rows$strata, rows$cluster)) == 0 && is.null(rows$survey)
  if (is_simple && !observation_of(rows, "row_field")$estimates_weights) {
    return(NULL)
  }
  # Tallies are added key by key, so the order in which the columns were named must not matter.
  by_name <- \(keys) keys[order(rlang::names2(keys), method = "radix")]
  rows[c("strata", "cluster")] <- list(by_name(rows$strata), by_name(rows$cluster))
  seen <- index_distinct(c(list(), rows$strata, rows$cluster), rows$size)
  warn_of_twin_groups(seen$keys, "clusters or strata")
  found <- index_keys(seen$keys, length(rows$strata))
  design <- c(
    list(strata = rlang::names2(rows$strata), cluster = rlang::names2(rows$cluster)),
    found[c("keys", "stratum")],
    list(declared = numeric(max(found$stratum)), unused = rows$survey$unused)
  )
  index <- renumber(seen$index, found$index)
  if (!is.null(rows$sampled)) design$declared[design$stratum[index]] <- rows$sampled
  if (!is.null(rows$fraction)) {
    design$fraction <- replace(design$declared, design$stratum[index], rows$fraction)
  }
  list(design = design, index = index)
}

# The distinct rows in any order, as plain values: a factor and its text, or 1 and 1L, match.
index_distinct <- function(columns, size) {
  index <- if (length(columns) == 1) rank_codes(columns[[1]])
  if (length(columns) == 0) index <- rep(1L, size)
  index <- index %||% vctrs::vec_group_id(vctrs::new_data_frame(columns, n = size))
  examples <- example_rows(index)
  keys <- lapply(slice_columns(columns, examples), function(key) {
    if (inherits(key, "Date")) key <- as.character(key)
    key <- as_vector(key, "`cluster` or `strata`")
    if (is.character(key) || is.factor(key)) valid_text(as.character(key)) else as.double(key)
  })
  list(keys = vctrs::new_data_frame(keys, n = length(examples)), index = index)
}

# list(keys, stratum, index) for rows of keys whose first `strata` columns are strata.
index_keys <- function(keys, strata) {
  names(keys) <- sprintf("key%d", seq_along(keys))
  found <- index_groups(as.list(keys))
  stratum <- index_groups(as.list(found$keys)[seq_len(strata)])$index
  list(
    keys = found$keys, stratum = stratum %||% rep(1L, nrow(found$keys)),
    index = found$index %||% rep(1L, nrow(keys))
  )
}

with_design <- function(x, design) {
  if (is.null(design)) {
    return(x)
  }
  seen <- design_kind(design)$seen(x, design)
  design$sampled <- do.call(pmax, c(list(design$declared), seen))
  set_field(x, "design", design)
}

# The design of the tallies' sum, and the `new_keys` that each one's keys have in it.
add_designs <- function(tallies) {
  designs <- lapply(tallies, `[[`, "design")
  design <- designs[[1]]
  if (is.null(design)) {
    return(list(new_keys = vector("list", length(tallies))))
  }
  keys <- rlang::try_fetch(
    vctrs::vec_rbind(!!!lapply(designs, `[[`, "keys")),
    vctrs_error = function(error) {
      abort_data("The tallies' clusters or strata differ in type.", parent = error)
    }
  )
  found <- index_keys(keys, length(design$strata))
  design[c("keys", "stratum")] <- found[c("keys", "stratum")]
  # Where the tallies differ on a stratum, it takes the greatest of their values, or the least.
  settle <- function(field, least = FALSE) {
    values <- unlist(lapply(designs, \(own) (own[[field]] %||% (0 * own$declared))[own$stratum]))
    turn <- order(values, decreasing = least)
    replace(numeric(max(found$stratum)), found$stratum[found$index[turn]], values[turn])
  }
  design$declared <- settle("declared")
  fraction <- settle("fraction", least = TRUE)
  design$fraction <- if (any(fraction > 0)) fraction
  design["unused"] <- list(unique(unlist(lapply(designs, `[[`, "unused"))))
  owner <- rep(seq_along(designs), vapply(designs, \(each) length(each$stratum), 0L))
  list(design = design, new_keys = unname(split(found$index, owner)))
}

# A tally of many classes with a row for each cell of a matrix, whatever its clusters.
without_design <- function(x) {
  if (is.null(x$design)) {
    return(x)
  }
  check_contents(x)
  x$matrices <- lapply(x$matrices, function(cells) {
    group <- group_of_rows(cells$starts, seq_len(nrow(x$groups)))
    entries <- new_entries(group, cells$truth, NULL, cells$sums)
    count_matrix(cells$truth, cells$predicted, entry_cases(entries, x$groups))
  })
  x[c("pairing", observation_of(x)$field)] <- NULL
  set_field(x, "design", NULL)
}

# For what rests on exact tests of counts. `what` names it.
check_simple_sample <- function(x, what, way_out) {
  design <- active_design(x)
  found <- c(
    "cluster"[has_clusters(design)], "strata"[length(design$strata) > 0],
    "weights"[has_weights(x)], observation_of(x)$argument(x)
  )
  if (length(found) > 0) {
    abort_call(c(
      "{what} is for counts of independent cases, and this tally has {.arg {found}}.",
      i = way_out,
      i = if (identical(found, "weights")) "If rows stand for repeated cases, use {.arg counts}."
    ))
  }
}
