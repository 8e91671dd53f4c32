# The parts that reports are built from, as `study_report()` takes them. `x` is a tally with no
# groups, or a mean over imputed copies or readers.

# `areas` has the AUC. `decided` is `x` at any thresholds, and `...` are more exhibits.
ranking_part <- function(x, areas, heading, decided = NULL, ...) {
  is_panel <- identical(x$averaging$method, "t")
  # Readers differ in how they use a scale, so their curves are averaged by height.
  roc <- curve_roc(if (is_panel) average_over(each_repeat(x), 1) else stack_repeats(x))
  rings <- if (!is.null(decided) && !is_panel) stack_repeats(decided)
  legend <- c("roc", "roc_rings"[!is.null(rings)], "roc_readers"[is_panel])
  plot <- curve_plot(roc, areas = areas, decision = rings)
  layout <- if (count_distinct(areas, "metric") > 1) "long" else "wide"
  list(
    results = list(areas), methods = say("report.methods.auc", cite("hanley")),
    section = new_section(
      heading, report_table(areas, say(paste0("report.table.", heading)), layout = layout),
      figure_block(plot, join_sentences(say(paste0("report.figure.", legend)))), ...
    )
  )
}

# The scores of each class.
scores_figure <- function(x) {
  if (is.null(x$levels)) {
    plot <- autoplot(curve_scores(stack_repeats(x))) + legend_below() +
      ggplot2::labs(y = say("report.group_share"))
    figure_block(plot, say("report.figure.scores"), 0.7 + 1.9 * ceiling(length(x$classifiers) / 3))
  }
}

legend_below <- function() ggplot2::theme(legend.position = "bottom")

accuracy_metrics <- c("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")

# A table of the decision that `x` has, with no heading.
accuracy_part <- function(x, metrics, caption) {
  result <- assess_study(x, metrics, counts = TRUE)
  list(
    results = list(result), methods = say("report.methods.accuracy"),
    section = report_table(result, caption, percent = TRUE, layout = "long")
  )
}

# "a predicted risk of 0.1 or more"
describe_cut <- function(x, threshold, name = say("report.score")) {
  if (is.numeric(threshold) && threshold %in% seq_along(x$levels)) threshold <- x$levels[threshold]
  say(paste0("report.cut.", x$direction), name, format_key(threshold))
}

calibration_part <- function(x) {
  result <- assess_study(x, c(
    "prevalence", "mean_score", "oe_ratio", "calibration_intercept", "calibration_slope", "ici",
    "brier", "scaled_brier"
  ))
  # The two risks are read against each other.
  places <- shared_digits(result[result$metric == "prevalence", ], percent = TRUE)
  curve <- autoplot(curve_calibration(x, method = "spline"))
  list(
    results = list(result),
    methods = say(
      "report.methods.calibration", cite("van_calster", "van_calster_measures"), cite("austin"),
      cite("steyerberg")
    ),
    section = new_section(
      "calibration",
      report_table(
        result, say("report.table.calibration"),
        digits = c(mean_score = places), percent = TRUE, layout = "long"
      ),
      report_figure(curve, say("report.figure.calibration"), 4.4)
    )
  )
}

benefit_part <- function(x, threshold) {
  prevalence <- assess(stack_repeats(x), "prevalence", ci = NULL)$estimate[[1]]
  # Thresholds far above the risks that occur would flatten the curves.
  top <- max(min(max(4 * prevalence, 2 * threshold, 0.01), 0.8), threshold)
  curve <- curve_benefit(x, top * 1:50 / 50, ci = ci_analytic())
  # With no threshold, this only tells the methods how the band was found.
  result <- assess_study(at_threshold(x, threshold %||% (top / 2)), "net_benefit")
  table <- if (!is.null(threshold)) {
    benefit_table(vctrs::vec_rbind(pick_columns(result), flag_all_rows(x, threshold)))
  }
  list(
    results = list(result), methods = say("report.methods.benefit", cite("vickers")),
    section = new_section(
      "benefit", figure_block(autoplot(curve), say("report.figure.benefit"), 2.9), table
    )
  )
}

# Rows like those of `assess()`, with the net benefit of flagging every case.
flag_all_rows <- function(x, threshold) {
  curve <- curve_benefit(x, threshold)
  keys <- pick_columns(curve, columns_before(curve, "net_benefit"))
  vctrs::vec_cbind(keys, metric = say("plot.flag_all"), estimate = curve$flag_all)
}

benefit_digits <- function(rows) {
  own <- rows[rows$metric == "net_benefit", ]
  if (nrow(own) > 0) {
    rlang::set_names(rep(max(shared_digits(own), 3), 2), c("net_benefit", say("plot.flag_all")))
  }
}

benefit_table <- function(rows) {
  report_table(
    rows, say("report.table.benefit"),
    digits = benefit_digits(rows), .constant = "classifier"
  )
}

# Each classifier less the first. Each of `...` is list(tally, metrics), or NULL.
differences_part <- function(..., remark = NULL) {
  results <- lapply(Filter(\(own) !is.null(own[[1]]), list(...)), function(own) {
    without_spread(assess_difference(own[[1]], !!!own[[2]]))
  })
  rows <- vctrs::vec_rbind(!!!lapply(results, \(result) pick_columns(name_thresholds(result))))
  is_share <- vapply(vctrs::vec_chop(rows), holds_shares, NA)
  cuts <- lapply(c("threshold", "reference_threshold"), \(name) format_key(fact_of(rows, name)))
  cut <- ifelse(cuts[[1]] == cuts[[2]], cuts[[1]], say("report.against", cuts[[1]], cuts[[2]]))
  labels <- column_labels(rows$metric)
  rows$metric <- ifelse(cut == "NA", labels, say("report.at_threshold", labels, cut))
  rows <- rows[setdiff(names(rows), c("threshold", "reference_threshold"))]
  local_signed_intervals()
  # Differences are small, and a limit of 0.00 would hide which side of 0 it is on.
  digits <- pmax(vapply(split_metrics(rows[!is_share, ]), shared_digits, 0), 3)
  # The first of the tests need not be the first of the markers.
  tables <- lapply(vctrs::vec_group_loc(rows$reference)$loc, function(at) {
    caption <- say("report.table.differences", quoted(rows$reference[[at[[1]]]]))
    table <- report_table(
      rows[at, ], join_sentences(caption, remark),
      digits = digits[names(digits) %in% rows$metric[at]],
      percent = unique(rows$metric[at][is_share[at]]), layout = "long", .constant = "reference"
    )
    c(table, new_page(footnote_block("text", if (any(is_share[at])) say("report.points"))))
  })
  list(differences = results, section = rlang::inject(new_section("differences", !!!tables)))
}
