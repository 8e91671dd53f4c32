# The parts of a monitoring report after its opening, as `study_report()` takes them. `checks` are
# those of `judge_book()`.

# A table's `.period` under the name that readers see.
name_periods <- function(result) {
  names(result)[names(result) == ".period"] <- say("report.column.period")
  result
}

# Under its own name, a table would take this metric for the key that `at_prevalence()` adds.
name_prevalence <- function(rows) {
  rows$metric_id <- rows$metric
  rows$metric[rows$metric == "prevalence"] <- say_metric("prevalence")
  rows
}

# The plots leave out a last period of under half the usual size, such as a part month, unless a
# finding is of it alone. It would draw the eye to noise.
part_period <- function(book, checks) {
  sizes <- colSums(class_totals(book$scored))
  last <- length(sizes)
  latest <- latest_period(book$scored)
  is_small <- last > 2 && sizes[[last]] < stats::median(sizes[-last]) / 2
  if (is_small && !latest %in% checks$period[is_finding(checks)]) latest
}

# Each measure of the first table but the PSI, by period.
assess_trends <- function(book) {
  measures <- lapply(followed_measures(book), setdiff, "psi")
  vctrs::vec_rbind(!!!unname(Map(function(measure, part) {
    x <- decide_for(measured_tally(book, measure, part), measure, book)
    rows <- pick_columns(assess(x, !!measure))
    rows[names(rows) != "threshold"]
  }, unlist(measures), rep(names(measures), lengths(measures)))))
}

ranking_by_period <- function(book, trends) {
  rows <- trends[trends$metric %in% c("prevalence", "gini", "ks"), ]
  rows <- rows[order(rows$metric != "prevalence"), ]
  rows <- name_prevalence(vctrs::vec_rbind(count_rows(book$known), rows))
  list(results = list(trends), section = new_section(
    "ranking", say("report.about.ranking"),
    period_table(rows, book, say("report.table.ranking"), percent = TRUE)
  ))
}

most_listed_periods <- 12

# The plots have every period, and a table only the reference and the latest ones.
period_table <- function(rows, book, caption, ...) {
  periods <- setdiff(rows$.period, book$reference)
  hidden <- utils::head(periods, -most_listed_periods)
  c(
    report_table(name_periods(rows[!rows$.period %in% hidden, ]), caption, ...),
    new_page(footnote_block("text", if (length(hidden) > 0) say("report.earlier", length(hidden))))
  )
}

# The plot's shares as percentages, like those of the table beside it.
in_percent <- function(plot, axes = "y") {
  for (scale in lapply(axes, plot$scales$get_scales)) {
    scale$labels <- \(at) paste0(short_numbers(100 * at), "%")
  }
  plot
}

band_basics <- c("classifier", "band", "score_low", "score_high", "n", "positives", "observed")
band_limits <- c("conf.low", "conf.high", "conf.level")

gains_part <- function(book) {
  span <- recent_span(book, "known")
  bands <- score_bands(in_span(book$known, span))
  shown <- c(band_basics, "flag_rate", "recall", "lift")
  curve <- curve_gain(beside_reference(book$known, span, book$reference))
  list(section = new_section(
    "gains", say("report.about.gains"),
    band_table(book, bands, shown, say("report.table.gains", span_name(span))),
    figure_block(in_percent(plot_periods(curve), c("x", "y")), say("report.figure.gains"), 3)
  ))
}

# Small rates get a second decimal. `name` heads the bands.
band_table <- function(book, bands, shown, caption, name = say("part.band")) {
  is_rare <- isTRUE(stats::weighted.mean(bands$observed, bands$n, na.rm = TRUE) < 0.02)
  # A weighted sum beside a count of rows would confuse.
  bands <- bands[setdiff(intersect(shown, names(bands)), "positives"[has_weights(book$known)])]
  attr(bands, "hitmiss_ordinal") <- ordinal_scale(book$known)
  rates <- Filter(\(name) !all(is.na(bands[[name]])), c("observed", "predicted"))
  digits <- if (is_rare) rlang::set_names(rep(2, length(rates)), rates)
  if ("lift" %in% shown) digits <- c(digits, lift = 2)
  page <- report_table(bands, caption, digits = digits, percent = TRUE)
  page[[1]]$columns[[1]][[1]] <- name
  page
}

# A colour for each period, in place of a panel.
plot_periods <- function(result) {
  local_phrases(c(plot.key.classifier = say("report.column.period")))
  result$classifier <- result$.period
  result$.period <- NULL
  autoplot(result)
}

grades_part <- function(book, checks, given) {
  latest <- span_name(recent_span(book, "known"))
  fit <- checks_of(checks, "predicted")
  is_tested <- any(fit$verdict != "unknown")
  finding <- if (is_tested) {
    c(
      name_grades(fit, "worse", "report.grades_worse") %||% say("report.grades_hold"),
      name_grades(fit, "changed", "report.grades_below")
    )
  }
  shown <- c(band_basics, band_limits, "predicted", "p.value")
  caption <- say("report.table.grades", latest)
  about <- say(if (is.null(given$breaks)) "report.about.fifths" else "report.about.grades")
  methods <- c(
    if (!is.null(book$predicted)) say("report.methods.stated"),
    if (is_tested) {
      say("report.methods.fit", cite("clopper"), say(paste0("report.test.", given$test)))
    }
  )
  list(methods = methods, section = new_section(
    "grades", c(about, finding),
    band_table(book, book$graded, shown, caption, say("report.column.grade")),
    footnote_block("text", if (is_tested) say("report.grade_p")),
    report_figure(over_grades(autoplot(book$graded)), say("report.figure.grades", latest), 2.5)
  ))
}

over_grades <- function(plot) in_percent(plot) + ggplot2::labs(x = say("report.column.grade"))

challenger_part <- function(book, verdicts) {
  row <- checks_of(verdicts$checks, "challenger")
  x <- recent_rivals(book)
  both <- vctrs::vec_rbind(count_rows(x), pick_columns(assess(x, "gini", "ks")))
  lead <- new_result(list(
    metric = "gini", estimate = -row$estimate, conf.low = -row$conf.high, conf.high = -row$conf.low
  ))
  finding <- if (row$verdict != "unknown") {
    c(
      say(paste0("report.challenger_", row$verdict)),
      say("report.challenger_gap", format_estimates(lead), format_percent(verdicts$level))
    )
  }
  unscored <- cases_held(in_recent(book, book, "known")) - cases_held(x)
  about <- c(
    say("report.about.challenger", quoted(row$group)),
    if (unscored > 0) say("report.unscored", format_count(unscored)),
    if (is_truncated(book)) say("report.truncated")
  )
  list(methods = describe_test(row, "report.methods.challenger"), section = new_section(
    "challenger", c(about, finding),
    report_table(both, say("report.table.challenger", row$period)),
    if (!is.null(book$threshold)) swap_page(book, x, row$period)
  ))
}

# The challenger flags as many cases as the score in use does, whatever its own scale.
swap_page <- function(book, x, period) {
  cut <- as.double(read_thresholds(book$threshold, book$known$levels))
  own <- assess(at_threshold(x, cut), "n_flagged", "flag_rate", ci = NULL)$estimate[1:2]
  if (!isTRUE(own[[2]] > 0 && own[[2]] < 1)) {
    return(say("report.no_swaps"))
  }
  x <- if (has_weights(x)) at_top(x, prop = own[[2]], weighted = TRUE) else at_top(x, own[[1]])
  swaps <- swap_set(x)
  swaps$band <- swap_labels(swaps)
  swaps[c("n", "positives")] <- lapply(swaps[c("n", "positives")], round)
  table <- band_table(
    book, swaps, c(band_basics, band_limits), say("report.table.swaps", period),
    say("part.flagged_by")
  )
  c(list(text_block("text", say("report.about.swaps"))), table)
}

segments_part <- function(book, verdicts) {
  rows <- vctrs::vec_rbind(!!!lapply(book$segments, function(own) {
    x <- in_recent(own, book, "known")
    risks <- if (!is.null(own$risks)) assess(in_recent(own$risks, book, "known"), "oe_ratio")
    vctrs::vec_rbind(assess(x, "n", "prevalence", "gini"), risks)
  }))
  caption <- say("report.table.segments", span_name(recent_span(book, "known")))
  methods <- describe_test(checks_of(verdicts$checks, "pass_ratio"), "report.methods.ratios")
  list(methods = methods, section = new_section(
    "segments", if (is.null(book$threshold)) say("report.no_ratios"),
    if (!is.null(book$threshold)) ratios_page(book, verdicts), say("report.about.segments"),
    group_table(name_prevalence(pick_columns(rows)), "segment", caption)
  ))
}

ratios_page <- function(book, verdicts) {
  ratios <- checks_of(verdicts$checks, "pass_ratio")
  sizes <- lapply(book$segments, \(own) colSums(class_totals(in_recent(own, book, "scored"))))
  estimates <- set_field(ratios[c("estimate", "conf.low", "conf.high")], "metric", "ratio")
  columns <- list(
    ratios$group, format_count(unlist(sizes)), as_percent(ratios$value),
    as_percent(ratios$benchmark),
    replace(format_estimates(estimates, 2), is.na(ratios$estimate), say("report.undefined")),
    say(paste0("report.ratio_", ratios$verdict))
  )
  header <- say(c(
    "report.column.segment", "part.n", "report.measure.pass_rate", "table.rest",
    "report.column.ratio", "report.column.verdict"
  ))
  new_page(
    text_block("text", say("report.about.ratios")),
    table_block(capitalise(header), columns, 1, say("report.table.ratios", ratios$period[[1]])),
    footnote_block("text", describe_level(verdicts))
  )
}

trends_part <- function(book, trends, checks) {
  if (!is.null(book$rivals)) {
    rival <- pick_columns(assess(book$rivals, "gini"))
    trends <- vctrs::vec_rbind(trends, rival[rival$classifier != book$known$classifiers, ])
  }
  is_rate <- trends$metric %in% c("prevalence", "mean_score", "pass_rate")
  placed <- c("estimate", "conf.low", "conf.high")
  trends[is_rate, placed] <- 100 * trends[is_rate, placed]
  trends$metric_id <- trends$metric
  trends$metric <- say(paste0("report.measure.", trends$metric))
  trends$metric[is_rate] <- say("plot.aside", trends$metric[is_rate], "%")
  panels <- count_distinct(trends, "metric")
  height <- 1.3 + 1.3 * if (panels > 3) ceiling(panels / 2) else panels
  found <- checks[is_finding(checks) & !is.na(checks$group), ]
  list(section = new_section(
    "trends", if (!is.null(book$part_period)) say("report.part_period", book$part_period),
    report_figure(plot_by_period(trends, book), say("report.figure.trends"), height),
    grade_trends(book, checks_of(found, "predicted")$group),
    segment_trends(book, checks_of(found, "pass_ratio")$group)
  ))
}

# `key` names what `classifier` holds.
plot_by_period <- function(rows, book, key = say("plot.key.classifier")) {
  local_phrases(c(plot.key.classifier = key))
  # The tables have the notes.
  rows <- estimate_rows(name_periods(without_notes(rows[!rows$.period %in% book$part_period, ])))
  levels(rows[[1]]) <- gsub(" (?=[0-9]{4})", "\n", levels(rows[[1]]), perl = TRUE)
  plot_trend(rows, say("report.column.period")) + ggplot2::labs(x = NULL, y = NULL) + legend_below()
}

grade_trends <- function(book, failed) {
  if (length(failed) > 0) {
    bands <- grade_cases(book, book$known)
    bands <- bands[bands$band %in% failed, ]
    ratio <- \(rate) nan_as_na(rate / bands$predicted)
    rows <- tibble::tibble(
      .period = bands$.period, classifier = as.character(bands$band), metric = "oe_ratio",
      estimate = ratio(bands$observed), conf.low = ratio(bands$conf.low),
      conf.high = ratio(bands$conf.high), conf.level = bands$conf.level
    )
    plot <- plot_by_period(rows, book, say("report.column.grade"))
    figure_block(plot, say("report.figure.grade_trends"), 2.8)
  }
}

segment_trends <- function(book, failed) {
  if (length(failed) > 0) {
    ratios <- vctrs::vec_rbind(!!!lapply(book$segments, function(own) {
      if (any(own$scored$groups$.group %in% failed)) {
        pick_columns(pass_ratios(at_threshold(own$scored, book$threshold), .margin = four_fifths))
      }
    }))
    rows <- ratios[ratios$.group %in% failed, ]
    rows$classifier <- as.character(rows$.group)
    rows$metric <- say("report.measure.pass_ratio")
    rows <- rows[c(".period", "classifier", "metric", "estimate", band_limits, ".margin")]
    plot <- plot_by_period(rows, book, say("report.column.segment"))
    figure_block(plot, say("report.figure.segment_trends"), 2.8)
  }
}

drift_part <- function(book) {
  drift <- assess_drift(book$scored, ".period", reference = book$reference)
  psi <- drift[drift$metric == "psi", ]
  counts <- count_rows(book$scored)
  counts <- counts[counts$metric == "n" & counts$.period != book$reference, ]
  rows <- vctrs::vec_rbind(counts, pick_columns(psi, setdiff(names(psi), "reference")))
  drawn <- name_periods(psi[!psi$.period %in% book$part_period, ])
  plot <- autoplot(drawn) + ggplot2::labs(x = NULL, y = NULL)
  compared <- beside_reference(book$scored, recent_span(book, "scored"), book$reference)
  mix <- over_grades(plot_periods(score_bands(compared, breaks = book$grades)))
  list(section = new_section(
    "drift", say("report.about.drift"),
    period_table(rows, book, say("report.table.drift", book$reference), digits = c(psi = 3)),
    report_figure(plot, say("report.figure.drift"), 2.5),
    figure_block(mix, say("report.figure.mix"), 2.2)
  ))
}

# A sentence on the procedure behind these `checks`, if any was tested.
describe_test <- function(checks, key) {
  methods <- checks$method[!is.na(checks$method)]
  if (length(methods) > 0) say(key, name_procedures(methods))
}
