# The opening of a monitoring report: its verdicts in words, and the table of changes.

changes_part <- function(book, verdicts) {
  local_signed_intervals()
  checks <- verdicts$checks
  changes <- checks[checks$measure %in% unlist(followed_measures(book)), ]
  cells <- vctrs::vec_rbind(!!!lapply(vctrs::vec_chop(changes), change_cells))
  is_worse <- any(changes$verdict == "worse")
  parts <- list(
    list(headline = if (is_worse) say("report.ranks_worse", book$reference)),
    describe_failures(checks_of(checks, "predicted")), describe_changes(changes, cells, book),
    describe_challenger(checks_of(checks, "challenger")),
    describe_segments(checks_of(checks, "pass_ratio")), describe_unknown(checks)
  )
  gather <- \(name) unlist(lapply(parts, `[[`, name))
  is_low <- checks$measure %in% c("prevalence", "predicted") & is.na(checks$group) &
    checks$verdict == "changed" & checks$estimate < 0
  methods <- c(
    describe_test(checks_of(checks, "gini"), "report.methods.gini"),
    describe_test(changes[!changes$measure %in% c("gini", "psi"), ], "report.methods.changes"),
    say("report.methods.noise", verdicts$tests)
  )
  list(methods = methods, section = new_section(
    "changes", text_block("title", as_paragraph(gather("headline"))),
    text_block("bullets", gather("findings")), if (any(is_low)) say("report.young"),
    changes_table(cells, changes$period, book$reference),
    footnote_block("text", describe_level(verdicts)), say("report.about.changes"),
    describe_book(book)
  ))
}

checks_of <- function(checks, measure) checks[checks$measure == measure, ]

is_finding <- function(checks) !checks$verdict %in% c("steady", "unknown")

describe_level <- function(verdicts) {
  say("report.level", format_percent(verdicts$level), verdicts$tests)
}

# A column is headed by its period, unless the rows differ in theirs.
changes_table <- function(cells, periods, reference) {
  is_shared <- all(periods == periods[[1]])
  header <- say(paste0("report.column.", c("measure", "after", "change", "verdict")))
  header <- append(header, reference, 1)
  if (is_shared) {
    header[[3]] <- periods[[1]]
  } else {
    header <- append(header, say("report.column.period"), 1)
    cells <- append(cells, list(periods), 1)
  }
  table_block(header, cells, 2 - is_shared, say("report.table.changes", reference))
}

change_cells <- function(row) {
  gap <- new_result(c(
    list(reference = "", metric = row$measure), row[c("estimate", "conf.low", "conf.high")]
  ))
  is_share <- holds_shares(gap) || row$measure == "mean_score"
  shown <- format_pair(row, is_share)
  has_gap <- row$measure != "psi" && !is.na(row$estimate)
  verdict <- row$verdict
  if (verdict == "changed") {
    verdict <- if (!has_gap) "shifted" else if (row$estimate > 0) "higher" else "lower"
  }
  new_result(list(
    measure = say(paste0("report.measure.", row$measure)), before = shown$benchmark,
    after = shown$value, change = if (has_gap) format_estimates(gap, NULL, is_share) else "",
    verdict = say(paste0("report.verdict.", verdict))
  ))
}

# The text of one check's `value` and `benchmark`, with the decimals that tell a finding's apart.
format_pair <- function(row, is_share) {
  values <- lapply(row[c("value", "benchmark")], round, 6)
  least <- 2 + (is_share || row$measure == "psi")
  digits <- if (is_finding(row)) needed_digits(values, least, values) else least
  digits <- min(digits - 2 * is_share, 3)
  lapply(values, function(value) {
    if (is_share || is.na(value)) as_percent(value, digits) else format_fixed(value, digits)
  })
}

# Each `describe_*()` gives list(headline, findings), or NULL if it has nothing to say.

describe_changes <- function(changes, cells, book) {
  moved <- which(is_finding(changes))
  judged <- sum(changes$verdict != "unknown")
  findings <- vapply(moved, function(at) {
    row <- changes[at, ]
    if (row$measure == "psi") {
      size <- c("small", "moderate", "large")[findInterval(row$value, psi_limits) + 1]
      say("report.shifted", row$period, cells$after[[at]], say(paste0("report.", size)))
    } else {
      say(
        if (row$estimate > 0) "report.rose" else "report.fell",
        say(paste0("report.subject.", row$measure)), cells$before[[at]], cells$after[[at]],
        row$period
      )
    }
  }, "")
  headline <- if (length(moved) > 0) {
    say("report.changed", book$reference, length(moved), judged)
  } else if (judged > 0) {
    say("report.unchanged", book$reference, judged)
  }
  list(headline = headline, findings = findings)
}

describe_failures <- function(fit) {
  is_failed <- is_finding(fit)
  if (!any(is_failed)) {
    return(NULL)
  }
  failed <- sum(is_failed[-1])
  whole <- format_pair(fit[1, ], TRUE)
  side <- if (fit$verdict[[1]] == "worse") "report.whole_above" else "report.whole_below"
  list(
    headline = if (failed > 0) {
      say("report.failed_grades", fit$period[[1]], failed, nrow(fit) - 1)
    } else {
      say("report.failed_whole", fit$period[[1]])
    },
    findings = c(
      if (is_failed[[1]]) say(side, whole$value, whole$benchmark),
      name_grades(fit, "worse", "report.grades_worse"),
      name_grades(fit, "changed", "report.grades_below")
    )
  )
}

name_grades <- function(fit, verdict, sentence) {
  found <- fit$group[fit$verdict == verdict & !is.na(fit$group)]
  if (length(found) > 0) say(sentence, list_names(found))
}

describe_challenger <- function(row) {
  if (nrow(row) > 0 && row$verdict != "unknown") {
    shown <- format_pair(row, FALSE)
    verdict <- say(paste0("report.challenger_", row$verdict))
    gini <- say(
      "report.challenger_gini", quoted(row$group), shown$benchmark, shown$value, row$period
    )
    list(
      headline = if (is_finding(row)) verdict,
      findings = as_paragraph(gini, if (!is_finding(row)) verdict)
    )
  }
}

describe_segments <- function(ratios) {
  short <- ratios[which(ratios$estimate < four_fifths), ]
  findings <- vapply(vctrs::vec_chop(short), function(row) {
    shown <- format_pair(row, TRUE)
    key <- if (row$verdict == "worse") "report.segment_short" else "report.segment_doubtful"
    say(key, quoted(row$group), shown$value, shown$benchmark, row$period)
  }, "")
  failed <- sum(is_finding(short))
  if (nrow(ratios) > 0 && all(ratios$verdict == "steady")) findings <- say("report.segments_hold")
  list(
    headline = if (failed > 0) say("report.failed_segments", failed, nrow(ratios)),
    findings = findings
  )
}

describe_unknown <- function(checks) {
  unknown <- checks[checks$verdict == "unknown", ]
  if (nrow(unknown) > 0) {
    names <- say(paste0("report.measure.", unique(unknown$measure)))
    if (any(unknown$measure == "pass_ratio")) {
      groups <- list_names(checks_of(unknown, "pass_ratio")$group)
      names[unique(unknown$measure) == "pass_ratio"] <- say("report.ratio_of", groups)
    }
    list(headline = say("report.unjudged", list_some(uncapitalise(names), Inf)))
  }
}

# Which periods the comparison is of, and what weakens it.
describe_book <- function(book) {
  latest <- c(latest_period(book$known), latest_period(book$scored))
  compared <- beside_reference(book$known, recent_span(book, "known"), book$reference)
  events <- round(min(running_sizes(compared, TRUE, identity)[1, ]))
  joined <- lapply(names(book$spans)[lengths(book$spans) > 1], recent_span, book = book)
  c(
    say(
      "report.book", quoted(book$known$classifiers), format_count(sum(class_totals(book$scored))),
      quoted(book$known$positive), latest[[2]]
    ),
    if (!is.null(book$threshold)) say("report.declined", describe_cut(book$known, book$threshold)),
    if (is.null(book$risks)) say("report.untested"),
    if (latest[[1]] != latest[[2]]) say("report.immature", latest[[1]]),
    if (length(joined) > 0) say("report.joined", list_some(unique(vapply(joined, span_name, "")))),
    if (events < enough_events) say("report.few_bads", format_count(events)),
    if (book$dropped > 0) say("report.incomplete", format_count(book$dropped))
  )
}
