#' Rows that are only partly labelled
#'
#' A fraud team checks its queue and a few of the other claims. A test's negatives are seldom
#' verified. A language model's answers, or a map's pixels, get a few human labels. Dropping the
#' rest, with `na_rm = TRUE`, can turn a recall of 0.4 into 0.99. Keep every row instead, leave its
#' truth missing, and say how the labelled ones were chosen. Every metric, curve, threshold and
#' comparison then speaks of all the rows.
#'
#' * `labelled_within` picks columns, as `by` does. Their values are the strata, and the labelled
#'   cases are a random sample within each, at any rate. A labelled case weighs its stratum's cases
#'   over its labelled cases. Both are counted within each group, as sums of any `weights`.
#' * `labelled_prob` is each case's known chance of being labelled. A labelled case weighs the
#'   inverse, scaled to keep its group's total. For a simple random sample, give any one number.
#'   Chances that differ must agree with the labels. It is an error to ask for results if, among the
#'   low chances or the high ones, the number of labels is off by over a tenth and by over six
#'   standard errors. If you have only the labelled rows, give `weights = 1 / chance` instead.
#' * `counts` can carry the unlabelled cases, as one row for each stratum and prediction.
#' * `prevalence` is the share of positives in all the rows, and `positives` their number. They and
#'   the four cells have intervals, and strata that tell the classes apart make those narrower.
#' * What needs no truth uses every case: `n`, `n_flagged`, `flag_rate`, `mean_score`, [at_top()]
#'   and bins.
#' * In a group where a stratum has no label, what needs the truth is `NA`, and the note names the
#'   stratum. With two classes, [assess()] still gives what is of the flagged cases alone, such as
#'   precision, if the stratum has none of them; and likewise for the unflagged.
#' * [c()][c.hitmiss_tally] adds chunks, even those with no label, and finds the weights afresh.
#'   [tally_pool()] keeps each group's. A database returns totals for each stratum, or each
#'   distinct chance.
#' * [cases_needed()] says how many labels to buy in each stratum, for a `width` or a `power`.
#' * [at_prevalence()] reweights the classes, and a case with no label has none. So the labelled
#'   cases then stand for the rest in everything, [at_top()] and `n_flagged` too, by their weights.
#' * [as_tibble()][hitmiss-rows] gives the rows back, with their strata and a missing truth.
#'
#' @section Choosing the strata:
#' The strata must hold whatever drove the labelling. If reviewers also picked claims on a hunch
#' that no column records, no weights can mend that. Where the chance rose smoothly with the score,
#' five bands of it turned an AUC of 0.900 into 0.927, and twenty into 0.904. So give the chance
#' itself if you know it. To judge a new model on an old one's queue, the strata are the old one's
#' flags.
#'
#' @section Intervals:
#' Let z be a case's influence. A stratum has N cases, of which n are labelled, and among those z
#' has the mean m and the variance s^2, with the divisor n - 1. The variance of an estimate is the
#' sum over the strata of N^2 s^2 / n + N m^2. That is two-phase sampling, as in
#' `survey::twophase()`: the rows are themselves a sample of the cases to come. With
#' [clusters][hitmiss-clusters], the influences of the labelled and unlabelled rows are summed by
#' cluster. `method` starts with `twophase-`.
#'
#' A thinly labelled stratum may show no positive and yet hold most of them. So an interval allows
#' for one more labelled case of either class, which weighs what those of its stratum do. A
#' bootstrap finds the weights afresh in each resample.
#'
#' @section Many rows:
#' From 100,000 rows of scores, if under half have a label, the others are only sorted and counted,
#' about as fast as in a plain tally. That changes no result. Most metrics need just their number on
#' each side of the decision. What reads each of their scores must first weigh them all, which takes
#' about half a second per million rows, at each call: curves, bands, searches, summaries, [c()],
#' bootstraps, `mean_score`, `oe_ratio`, metrics at a best point, such as `ks`, and distances, such
#' as `ece`. `digits` makes that quick.
#'
#' @section What it cannot do:
#' These are errors:
#' * `Surv()`, whose weights would have to be estimated together with these.
#' * Exact intervals and guarantees, which are for plain counts.
#' * `ndcg` and `reciprocal_rank`, which need the class at every place in the list.
#' * `ci_bootstrap(stratify = TRUE)`, and a bootstrap of `auc_pairs`. They keep the classes' sizes,
#'   which are unknown.
#'
#' A survey's finite-population correction is not used.
#'
#' @seealso `vignette("partial-labels")`
#' @name hitmiss-labelling
#' @examples
#' # Drum and Christacopoulos's liver scans, of which 306 were not verified.
#' scans <- data.frame(
#'   abnormal = rep(c(TRUE, FALSE), each = 3), diseased = c(TRUE, FALSE, NA),
#'   patients = c(231, 32, 166, 27, 54, 140)
#' )
#' test <- tally_labels(scans, diseased, abnormal, counts = patients, labelled_within = abnormal)
#' test
#' test |> assess(recall, specificity, prevalence, positives)
NULL

# A tally's `labelling` has:
# * by, within: the names of the columns that the strata were found from.
# * keys: those columns' values, with a row for each stratum.
# * stratum, chance: for each step, its stratum and any chance of being labelled. The steps are
#   their distinct pairs, in order.
# * void: the strata with no label. In a group that has rows of one, every case has weight zero.
# * weighted: whether the rows had weights of their own.
# * supposed: TRUE if `relabel()` made up its labels, which then say nothing of the sampling.
# Such a tally is `weighted` and has a design. A case with no label has weight zero, and stands
# among the negatives or, of many classes, in the first. The ledger's `labelling` is list(exit,
# sums): twice the row's step, less one if it is labelled, and its sums as sampled. The core reads
# that as it does follow-up. The files tally-labelled-*.R do this kind's work.

partly_labelled <- list(
  lacks = list(
    every_class = \(x) c(
      "{need} to keep the classes' sizes, and this tally is partly labelled.",
      i = "Use {.fn ci_analytic}, or see {.topic hitmiss-labelling}."
    )
  ),
  field = "labelling", row_field = c("labelled_within", "labelled_prob"),
  argument = \(x) if (is.null(x$labelling$chance)) "labelled_within" else "labelled_prob",
  facts = \(x, sizes) labelling_facts(x, sizes),
  estimates_weights = TRUE, method_prefix = "twophase-", estimates_counts = TRUE,
  has_weights = \(x) x$labelling$weighted,
  condense = \(rows, na_rm, digits) condense_rows(rows, na_rm, digits),
  name_classes = \(rows, positive) with_some_class(rows, positive),
  unpack = \(x, exact) unpack_cases(x, exact),
  weigh = \(cases, rows) label_cases(cases, rows),
  record = \(x, cases, rows) pack_cases(with_labelling(x, cases$labelling), cases, rows$aside),
  outline = \(x) c(observation_of(x)$argument(x), sort(x$labelling$within), sort(x$labelling$by)),
  align = \(tallies) share_strata(tallies),
  reweigh = \(cases, x) weigh_labelled(cases, x$labelling),
  settle = \(x) with_labelling(x, x$labelling),
  check = \(x) check_labels_fit_chances(x),
  caveat = \(x) all_labelled_note(x),
  is_known = \(ledger) has_label(ledger$labelling),
  known_totals = \(x) labelled_totals(x),
  as_sampled = \(ledger) set_field(ledger, "sums", ledger$labelling$sums),
  weigh_parts = function(parted, ledger, row, x) {
    parted$labelling <- list(exit = ledger$labelling$exit[row], sums = parted$sums)
    reweigh_ledger(parted, x)
  },
  row_columns = \(ledger, x) labelling_columns(ledger$labelling, x),
  sampled_sums = \(x) list(ledgers_of(x)[[1]]$labelling$sums),
  unknown_cases = \(x) round(sum(stratum_sizes(ledgers_of(x)[[1]], x$labelling)$unlabelled)),
  unknown_note = function(x) {
    names <- unique(stratum_names(x$labelling, x$labelling$void))
    if (length(names) == 0) new_note("no_label") else new_note("void_stratum", toString(names, 200))
  },
  either_way = \(x) if (length(x$labelling$void) > 0) lapply(1:2, fill_void, x = x),
  unseen_in_cells = \(plans, flagged, unanswered) unseen_labels(plans, flagged, unanswered),
  unseen_in_classes = \(sets) unseen_class_labels(sets),
  # Strata whose labels are all alike seem to fix a cell. It would lose its twin's unseen case.
  cell_squares = \(squares, typical) pmax(squares, typical^2, na.rm = TRUE),
  label_plan = \(x) label_plan(x),
  is_whole = function(x) {
    own <- x$labelling
    is.list(own) && all(
      is.data.frame(own$keys), identical(ncol(own$keys), length(c(own$by, own$within))),
      is.integer(own$stratum), c(own$stratum, own$void) %in% seq_len(NROW(own$keys)),
      rlang::is_bool(own$weighted), x$weighted, !is.null(x$design),
      each_ledger(x, \(ledger) !is.null(ledger$labelling))
    )
  }
)

has_label <- function(labelling) labelling$exit %% 2L == 1L

# The stratum of each row of a ledger's `labelling`.
strata_of <- function(own, labelling) rep(labelling$stratum, each = 2)[own$exit]

# The next two wait for a verb that has all the rows, since a chunk may hold only the labelled ones.

all_labelled_note <- function(x) {
  is_stratified <- length(x$labelling$within) > 0 && is.null(x$labelling$supposed)
  if (is_stratified && all(has_label(ledgers_of(x)[[1]]$labelling))) {
    new_note("all_labelled")
  }
}

check_labels_fit_chances <- function(x) {
  odd <- labels_against_chances(x)
  if (!is.null(odd)) {
    abort_data(c(
      "The labels contradict {.arg labelled_prob}.",
      x = "Of {format_count(odd$size)} cases with a {if (odd$is_high) 'high' else 'low'} chance,
           about {format_count(round(odd$expected))} should have a label, and
           {format_count(odd$seen)} do.",
      i = "Keep every row, with a missing {.arg truth} where it has no label, and add all the
           chunks with {.fn c}.",
      i = "If you have only the labelled rows, give {.code weights = 1 / chance} instead.",
      i = "Check that it is the chance of being labelled, and not of being left out."
    ))
  }
}

# The low chances or the high ones, if they have far too many labels or too few. Otherwise NULL.
labels_against_chances <- function(x) {
  # A group's only chance cancels out of its weights, so it may be any number.
  strata <- x$labelling$stratum
  is_free <- is.null(x$labelling$chance) || !anyDuplicated(strata)
  if (any(is_free, x$labelling$supposed, is_packed(x))) {
    return(NULL)
  }
  ledger <- ledgers_of(x)[[1]]
  own <- ledger$labelling
  chance <- rep(x$labelling$chance, each = 2)[own$exit]
  cases <- as.double(own$sums$cases) * strata_of(own, x$labelling) %in% strata[duplicated(strata)]
  is_high <- chance > stats::weighted.mean(chance, cases)
  for (at in split(which(cases > 0), is_high[cases > 0])) {
    size <- sum(cases[at])
    seen <- sum(cases[at] * has_label(own)[at])
    expected <- sum(cases[at] * chance[at])
    # At worst, a cluster is labelled whole or not at all.
    together <- size
    if (has_clusters(active_design(x))) together <- sum(rowsum(cases[at], ledger$cluster[at])^2)
    # The deviance is a squared z that holds for tiny chances too. Rounded chances are let by.
    cells <- c(seen, size - seen)
    deviance <- 2 * sum((cells * log(cells / c(expected, size - expected)))[cells > 0])
    if (deviance * size / together > 6^2 && abs(seen / expected - 1) > 0.1) {
      return(list(size = size, seen = seen, expected = expected, is_high = is_high[[at[[1]]]]))
    }
  }
}

most_printed_strata <- 10

labelling_facts <- function(x, sizes) {
  ledger <- ledgers_of(x)[[1]]
  classes <- outcome_of(x)$classes(x)
  seen <- rowSums(matrix(labelled_totals(x), length(classes) * length(x$classifiers)))
  strata <- stratum_sizes(ledger, x$labelling)
  is_held <- strata$labelled + strata$unlabelled > 0
  seen <- format_count(seen[seq_along(classes)])
  text <- if (any(is_held[x$labelling$void]) || !is.null(labels_against_chances(x))) {
    say("tally.labelled_only", classes, seen)
  } else {
    say("tally.labelled_class", classes, seen, format_percent(prop.table(sizes$weights)))
  }
  both <- \(own) lapply(own, \(cases) format_count(round(cases)))
  all <- both(lapply(strata, sum))
  key <- paste0("tally.", observation_of(x)$argument(x))
  lines <- if (length(x$labelling$within) > 0) {
    names <- stratum_names(x$labelling, which(is_held))
    own <- both(lapply(strata, \(cases) rowsum(cases[is_held], names, reorder = FALSE)[, 1]))
    lines <- say("tally.stratum", unique(names), own$labelled, own$unlabelled)
    more <- length(lines) - most_printed_strata
    c(utils::head(lines, most_printed_strata), if (more > 0) say("tally.more_strata", more))
  }
  c(
    outcome_of(x)$class_facts(x, text),
    labelled = say(key, all$labelled, all$unlabelled),
    rlang::set_names(as.character(lines), rep("stratum", length(lines)))
  )
}
