# The rows of a diagnostic study: how they are read, and counted in its flow diagram and table.

result_levels <- c("positive", "negative", "indeterminate")

# `design` names columns, and `index` describes the index tests. It gives a list of:
# * results, markers: the studies of the tests' results and of the markers' values, or NULL.
# * truth, answers, cases, patient: for each kept row, whether it has the condition, its result of
#   each test, the cases that it stands for, and any cluster.
# * is_kept, dropped: which rows those are, and the cases in the others.
# * threshold, cuts: each marker's threshold, as a number and as text.
# * unmeasured: the kept cases that lack a marker, and so are in no ROC curve.
read_diagnoses <- function(rows, truth, positive, design, within, na_rm, index) {
  classes <- reference_classes(rows, truth, positive)
  check_uncoded(rows[index$markers], index$abstain)
  index$threshold <- marker_thresholds(index, rows)
  answers <- c(
    lapply(rlang::set_names(as.character(index$tests)), read_results, rows, classes, index),
    Map(marker_results, rows[names(index$threshold)], index$threshold, list(index))
  )
  has_condition <- label_text(rows[[truth]]) == classes[[1]]
  # A marker with no threshold has no result that could be indeterminate.
  needed <- c(answers, rows[setdiff(c(unlist(design), index$markers, within), names(answers))])
  is_kept <- stats::complete.cases(list2DF(needed))
  if (!na_rm) check_complete(needed, if (is.null(within)) has_condition, truth)
  cases <- if (is.null(design$counts)) rep(1, nrow(rows)) else rows[[design$counts]]

  if (!anyNA(has_condition[is_kept])) within <- NULL
  # The strata have names of their own, since a marker's column holds its values.
  strata <- c(answers, rows)[within]
  names(strata) <- quoted(within)
  kept <- vctrs::vec_slice(new_result(c(rows, strata)), is_kept)
  kept[[truth]] <- factor(has_condition[is_kept], c(TRUE, FALSE), result_levels[1:2])
  answers <- lapply(answers, `[`, is_kept)
  has_unsure <- "indeterminate" %in% unlist(answers)
  study_of <- function(rows, verb, columns, ...) {
    tally <- function(rows, by) {
      check_tally(rlang::inject(verb(
        rows, !!rlang::sym(truth), tidyselect::all_of(!!columns), ...,
        positive = "positive", by = tidyselect::all_of(!!by), na_rm = TRUE,
        !!!lapply(design[c("cluster", "counts", "weights")], optional_column),
        labelled_within = !!if (!is.null(within)) rlang::expr(tidyselect::all_of(!!names(strata)))
      )))
    }
    new_study(rows, tally, design$reader, "report.column.readers", "t")
  }
  patient <- if (!is.null(design$cluster)) kept[[design$cluster]]
  list(
    results = if (length(answers) > 0) {
      study_of(
        replace(kept, names(answers), answers), tally_labels, names(answers),
        abstain = if (has_unsure) "indeterminate"
      )
    },
    markers = if (!is.null(index$markers)) {
      study_of(kept, tally_scores, index$markers, direction = index$direction)
    },
    truth = has_condition[is_kept], answers = answers, cases = cases[is_kept], patient = patient,
    is_kept = is_kept, dropped = sum(cases[!is_kept] %|% 1), threshold = index$threshold,
    unmeasured = sum(cases[is_kept][!vctrs::vec_detect_complete(kept[index$markers])]),
    cuts = unlist(Map(name_threshold, index$threshold, rows[names(index$threshold)])),
    within = within, is_partial = !is.null(within),
    has_unsure = has_unsure, has_readers = !is.null(design$reader),
    has_lesions = !is.null(patient) &&
      (anyDuplicated(kept[c(design$cluster, design$reader)]) > 0 || any(cases[is_kept] > 1))
  )
}

# The values of `truth` with and without the condition, as every tally would read them.
reference_classes <- function(rows, truth, positive) {
  values <- setdiff(label_text(unique(rows[[truth]])), NA)
  if (length(values) > 2) {
    abort_data(c(
      "{.field {truth}} must have two values, and has {.val {first_few(sort(values))}}.",
      i = "Leave it blank for those who were not verified, and see {.arg labelled_within}."
    ))
  }
  column <- rlang::sym(truth)
  x <- rlang::inject(tally_labels(rows, !!column, !!column, positive = positive, na_rm = TRUE))
  from_value_labels(c(x$positive, x$negative), attr(rows[[truth]], "labels", exact = TRUE))
}

check_complete <- function(needed, has_condition, truth) {
  gaps <- names(Filter(anyNA, needed))
  if (length(gaps) > 0) {
    abort_data(c(
      "{.field {gaps}} {?has/have} missing values.",
      i = "If a missing result is indeterminate, add {.code NA} to {.arg abstain}.",
      i = "To leave those rows out, give {.code na_rm = TRUE}."
    ))
  }
  if (anyNA(has_condition)) {
    abort_data(c(
      "{.field {truth}} is missing in {sum(is.na(has_condition))} row{?s}.",
      i = "If they were not verified, name in {.arg labelled_within} the columns that decided it.",
      i = "{.code na_rm = TRUE} leaves them out, which biases the results if the tests decided it."
    ))
  }
}

# A threshold for each marker, by name, or NULL.
marker_thresholds <- function(index, rows) {
  given <- index$threshold
  if (is.null(given)) {
    return(NULL)
  }
  if (!length(given) %in% c(1, length(index$markers))) {
    abort_argument("threshold", "one value, or one for each of `markers`", given)
  }
  if (!is.null(names(given))) {
    given <- given[match_thresholds(seq_along(given), names(given), index$markers)]
  }
  unlist(Map(function(name, threshold) {
    threshold <- read_thresholds(threshold, levels(rows[[name]]))
    check_scale(threshold, rows[name])
    threshold
  }, index$markers, unname(given)))
}

name_threshold <- function(threshold, values) {
  if (threshold %in% seq_along(levels(values))) levels(values)[threshold] else format_key(threshold)
}

# A code such as 999 would pass for a measurement.
check_uncoded <- function(markers, abstain) {
  for (name in names(markers)) {
    codes <- intersect(setdiff(abstain, NA), label_text(unique(markers[[name]])))
    if (length(codes) > 0) {
      abort_data(c(
        "The marker {.field {name}} has {.val {codes}}, which {.arg abstain} lists.",
        i = "If such values are indeterminate, leave them blank, and add {.code NA} to
             {.arg abstain}.",
        i = "If they are measurements, give the tests' indeterminate results another code."
      ))
    }
  }
}

marker_results <- function(values, threshold, index) {
  values <- as.double(values)
  is_positive <- if (index$direction == "higher") values >= threshold else values <= threshold
  result_levels[(2L - is_positive) %|% if (anyNA(index$abstain)) 3L else NA_integer_]
}

# The caller must account for every value, since a stray one would pass for a negative result.
read_results <- function(name, rows, classes, index) {
  text <- label_text(rows[[name]])
  listed <- \(values) from_value_labels(values, attr(rows[[name]], "labels", exact = TRUE))
  is_unsure <- text %in% listed(index$abstain)
  values <- setdiff(text[!is_unsure], NA)
  codings <- list(classes, c("1", "0"), c("TRUE", "FALSE"))
  plain <- Find(\(coding) all(values %in% coding), codings)[1]
  positive <- if (is.null(index$positive)) plain else listed(label_text(index$positive))
  others <- setdiff(values, positive)
  if (is.null(positive) || length(others) > 1 || any(label_key(others) %in% label_key(positive))) {
    abort_data(c(
      "Can't tell which results of {.field {name}} are positive, negative and indeterminate.",
      x = "It has {.val {first_few(sort(values))}}.",
      i = "Name the positive results in {.arg test_positive}, and any indeterminate ones in
           {.arg abstain}. One other value may be left, which is negative.",
      i = "For a measurement or a rating, give the column in {.arg markers}."
    ))
  }
  result_levels[ifelse(is_unsure, 3L, ifelse(is.na(text), NA, 2L - text %in% positive))]
}

# A matrix of `cases`, with a row for each result that occurs, and columns for those with the
# condition, without it, and any that were not verified.
count_diagnoses <- function(result, truth, cases) {
  results <- result_levels[c(TRUE, TRUE, "indeterminate" %in% result)]
  classes <- c("plot.positives", "plot.negatives", if (anyNA(truth)) "report.unverified")
  class <- factor(match(truth, c(TRUE, FALSE, NA)), seq_along(classes))
  counts <- tapply(as.double(cases), list(factor(result, results), class), sum, default = 0)
  structure(counts, dimnames = list(say(paste0("report.result.", results)), say(classes)))
}

cross_table <- function(found) {
  counts <- lapply(found$answers, function(result) {
    own <- count_diagnoses(result, found$truth, found$cases)
    stats::addmargins(own)
  })
  all <- do.call(rbind, counts)
  total <- say("confusion.total")
  tests <- unlist(Map(\(name, own) c(name, rep("", nrow(own) - 1)), names(counts), counts))
  results <- unlist(lapply(counts, \(own) c(utils::head(rownames(own), -1), total)))
  header <- c(say(c("report.test", "report.result")), utils::head(colnames(all), -1), total)
  columns <- c(list(tests, results), split(format_count(all), col(all)))
  table_block(header, columns, 2, join_sentences(say("report.table.cross"), lesion_remark(found)))
}

lesion_remark <- function(found) {
  if (found$has_lesions) say("report.counts_of", say("report.observations"))
}

# The flow of the first test's results. With readers it is of patients, who have the condition if
# any of their rows has.
flow_part <- function(found) {
  size <- \(label, count) c(label, paste("n =", format_count(count)))
  listed <- \(counts) say("plot.key", names(counts), format_count(counts))
  patients <- if (is.null(found$patient)) sum(found$cases) else length(unique(found$patient))
  top <- size(say("report.patients"), patients)
  if (found$has_readers) {
    x <- found$results$x %||% found$markers$x
    top <- c(top, say("report.readings", count_repeats(x), format_count(sum(found$cases))))
  } else if (found$has_lesions) {
    top <- c(top, listed(rlang::set_names(sum(found$cases), say_metric("n"))))
  }
  if (found$has_readers || length(found$answers) == 0) {
    truth <- found$truth
    cases <- found$cases
    if (found$has_readers) {
      truth <- as.vector(tapply(truth, vctrs::vec_group_id(found$patient), any))
      cases <- rep(1, patients)
    }
    counts <- count_diagnoses(rep("positive", length(truth)), truth, cases)[1, ]
    boxes <- list(list(top), Map(size, names(counts), counts))
    caption <- say("report.figure.flow")
  } else {
    counts <- count_diagnoses(found$answers[[1]], found$truth, found$cases)
    boxes <- list(
      list(top), Map(size, say("report.test_result", rownames(counts)), rowSums(counts)),
      lapply(asplit(counts, 1), \(own) c(say("report.reference_standard"), listed(own)))
    )
    caption <- say("report.figure.flow_of", quoted(names(found$answers)[[1]]))
  }
  list(section = new_section(
    "flow",
    c(
      describe_dropped(found$dropped),
      if (!found$is_partial && anyNA(found$truth)) say("report.unverified_left"),
      if (found$unmeasured > 0) say("report.unmeasured", format_count(found$unmeasured))
    ),
    flow_figure(boxes, join_sentences(caption, if (!found$has_readers) lesion_remark(found)))
  ))
}
