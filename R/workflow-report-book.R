# A `book` is what a monitoring report is written from. Its tallies are by `.period`, and come in
# pairs: of all the cases that were `scored`, and of those whose outcome is `known`.
# * known, scored: of the score. risks: such a pair for the predicted risks, or NULL.
# * segments: a pair for each column, also by `.group`.
# * rivals: the score and its challenger on the same known cases, or NULL.
# * reference, threshold, predicted; dropped: a number of rows.
# * spans: for `known` and `scored`, the runs of periods that are judged; the last is "recent".
# * grades: the reference's bands. graded: the recent known cases in them.

# `rows` have a `.period`. `given` lists the report's arguments.
new_book <- function(rows, reference, given) {
  truth <- rows[[given$truth]]
  rows$.known <- rows$.period %in% rows$.period[!is.na(truth) & !truth %in% ""]
  if (!reference %in% rows$.period[rows$.known]) {
    abort_data(c(
      "The reference period, {reference}, has no outcomes in {.field {given$truth}}.",
      i = "Name another in {.arg reference}."
    ))
  }
  book <- c(tally_pair(rows, given), reference = reference, given[c("threshold", "predicted")])
  if (is.null(given$predicted)) check_risks(given$risks, book$scored, rows[given$score])
  book[book_parts] <- lapply(book[book_parts], with_flags, raw_scores = isFALSE(given$risks))
  book$dropped <- sum(rows$.known) - cases_held(book$known) +
    sum(!rows$.known & is.na(rows[[given$score]]))
  check_direction(book)
  check_scale(given$threshold, rows[given$score])
  book$spans <- lapply(book[book_parts], recent_spans, reference)
  book$grades <- rlang::inject(score_bands(
    in_span(book$known, reference), labels = given$labels, predicted = given$predicted,
    !!!if (is.null(given$breaks)) list(bins = 5) else list(breaks = given$breaks)
  ))
  book$graded <- grade_cases(book, in_recent(book, book, "known"), test = given$test)
  risks <- if (!is.null(given$predicted)) stated_risks(book, rows[[given$score]])
  # Where the scores are the risks, one pair serves for both.
  tally_risks <- function(pair, rows, by = NULL) {
    if (!is.null(risks)) {
      tally_pair(set_field(rows, given$score, risks), set_field(given, "direction", "higher"), by)
    } else if (has_probabilities(book$known) && has_probabilities(book$scored)) {
      pair[book_parts]
    }
  }
  book$risks <- tally_risks(book, rows)
  book$segments <- lapply(given$segments, function(name) {
    rows$.group <- subgroup_labels(rows[[name]], name)
    pair <- tally_pair(rows, given, ".group")
    set_field(pair, "risks", tally_risks(pair, rows, ".group"))
  })
  book$rivals <- if (!is.null(given$challenger)) tally_rivals(rows, given, book)
  book
}

book_parts <- c("known", "scored")

book_arguments <- function(given, scores = given$score, by = NULL) {
  list(
    score = rlang::expr(c(!!!rlang::syms(scores))), direction = given$direction,
    by = rlang::expr(c(!!!rlang::syms(c(".period", by)))), na_rm = given$na_rm,
    weights = optional_column(given$weights), cluster = optional_column(given$cluster)
  )
}

tally_known <- function(rows, given, ...) {
  without_dropped(rlang::inject(tally_scores(
    rows[rows$.known, ], !!rlang::sym(given$truth), positive = given$positive,
    !!!book_arguments(given, ...)
  )))
}

cases_held <- function(x) sum(class_totals(x)) / length(x$classifiers) + sum(x$weightless)

tally_pair <- function(rows, given, by = NULL) {
  scored <- rlang::inject(tally_unlabelled(rows, !!!book_arguments(given, by = by)))
  list(known = tally_known(rows, given, by = by), scored = without_dropped(scored))
}

grade_cases <- function(book, x, ...) {
  score_bands(x, breaks = book$grades, predicted = book$predicted, ...)
}

stated_risks <- function(book, scores) {
  if (is.data.frame(book$predicted)) {
    return(predict(book$predicted, score = !!scores))
  }
  book$grades$predicted[as.integer(predict(book$grades, score = !!scores))]
}

# A challenger may have been run in the later periods only.
tally_rivals <- function(rows, given, book) {
  scores <- c(given$score, given$challenger)
  rows <- rows[rows$.period %in% rows$.period[!is.na(rows[[given$challenger]])], ]
  span <- recent_span(book, "known")
  if (!all(span %in% rows$.period)) {
    abort_data(c(
      "{.field {given$challenger}} has no scores in {setdiff(span, rows$.period)}.",
      i = "The challenger is judged on the recent cases with outcomes: those of {span_name(span)}."
    ))
  }
  rows[scores] <- lapply(rows[scores], \(score) if (is.ordered(score)) as.integer(score) else score)
  if (given$challenger_direction != given$direction) rows[[scores[[2]]]] <- -rows[[scores[[2]]]]
  x <- tally_known(rows, given, scores)
  if (isTRUE(assess(tally_pool(x), "auc")$conf.high[[2]] < 0.5)) {
    abort_data(c(
      "The challenger {.field {given$challenger}} ranks the wrong way round.",
      i = "If {setdiff(c('higher', 'lower'), given$challenger_direction)} values of it mean
           {.val {x$positive}}, say so in {.arg challenger_direction}."
    ))
  }
  x
}

# Upside down, a score that decays would seem to improve. Where the reference is too small to tell,
# all the periods together may.
check_direction <- function(book) {
  x <- book$known
  auc <- assess(in_span(x, book$reference), "auc")
  check_not_reversed(auc, x, book$reference)
  if (!isTRUE(auc$conf.low > 0.5)) {
    check_not_reversed(assess(tally_pool(x), "auc"), x, "all the periods together")
  }
}

latest_period <- function(x) as.character(utils::tail(x$groups$.period, 1))

span_name <- function(span) {
  if (length(span) == 1) span else say("table.signed_interval", span[[1]], span[[length(span)]])
}

recent_span <- function(book, part) book$spans[[part]][[length(book$spans[[part]])]]

in_span <- function(x, span) tally_pool(subset(x, .data$.period %in% !!span), ".period")

in_recent <- function(pair, book, part) in_span(pair[[part]], recent_span(book, part))

recent_rivals <- function(book) in_span(book$rivals, recent_span(book, "known"))

# A tally of the reference, and of the span as one period.
beside_reference <- function(x, span, reference) {
  x <- subset(x, .data$.period %in% !!c(reference, span))
  if (length(span) == 1) {
    return(x)
  }
  keys <- x$groups
  levels(keys$.period)[match(span, levels(keys$.period))] <- span_name(span)
  add_tallies(list(x), keys)
}

# The last 1, 2, 4, ... periods, up to as many as are enough to tell by; or the reference, if none
# follows it. They are chosen by their sizes, and never by what they show.
recent_spans <- function(x, reference) {
  periods <- as.character(x$groups$.period)
  later <- rev(which(seq_along(periods) > match(reference, periods)))
  if (length(later) == 0) {
    return(list(reference))
  }
  sizes <- running_sizes(x, later)
  cases <- colSums(sizes)
  fewest <- if (can(x, "truth")) pmin(sizes[1, ], sizes[2, ]) else cases / 2
  largest <- max(colSums(running_sizes(x, later, identity)))
  most <- match(TRUE, fewest >= enough_events & cases >= largest / 2, length(later))
  if (most > 1 && sum(running_sizes(x, later[2:most])[, most - 1]) > cases[[most]]) {
    latest <- periods[[later[[1]]]]
    return(c(list(latest), recent_spans(subset(x, .data$.period != !!latest), reference)))
  }
  lapply(unique(c(2^(0:floor(log2(most))), most)), \(size) periods[later[size:1]])
}

# How many cases of each class the first 1, 2, 3, ... of these periods are worth together.
running_sizes <- function(x, periods, add = cumsum) {
  running <- function(amount) {
    totals <- class_totals(x, if (x$weighted) amount else "cases")
    rbind(add(totals[1, periods]), add(totals[2, periods]))
  }
  effective_size(list(weight = running("weight"), square = running("square")))
}
