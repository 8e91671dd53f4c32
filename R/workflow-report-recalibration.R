# A validation report's update of the risks, where they are off.

# `measured` has the calibration metrics of `x`.
recalibration_part <- function(x, measured) {
  is_off <- function(metric, ideal) {
    rows <- measured[measured$metric == metric, ]
    rows$conf.low > ideal | rows$conf.high < ideal
  }
  is_scaled <- is_off("calibration_slope", 1)
  is_shifted <- is_off("oe_ratio", 1) | is_off("calibration_intercept", 0)
  # A risk of 0 or 1 that was wrong leaves no slope, and most needs mending.
  methods <- ifelse(is_scaled %|% TRUE, "logistic", ifelse(is_shifted %|% TRUE, "intercept", NA))
  off <- which(!is.na(methods))
  updates <- Map(\(at, method) update_rows(keep_classifiers(x, at), method), off, methods[off])
  rows <- vctrs::vec_rbind(!!!updates)
  held <- x$classifiers[is.na(methods)]
  findings <- c(
    if (length(held) > 0) say("report.calibrated", list_names(held)),
    if (nrow(rows) > 0) say("report.miscalibrated", list_names(unique(rows$classifier)))
  )
  if (length(findings) > 0) {
    list(
      methods = if (nrow(rows) > 0) say("report.methods.recalibration"),
      section = new_section("recalibration", findings, if (nrow(rows) > 0) update_table(rows))
    )
  }
}

update_metrics <- c("brier", "ici")

# One classifier's map and its metrics before and after, as rows like those of `assess()`. NULL if
# no map fits.
update_rows <- function(x, method) {
  each <- each_repeat(x)
  map <- calibration_map(each, method)
  if (anyNA(map$intercept)) {
    return(NULL)
  }
  mean_of <- function(tally) {
    mean_over_repeats(assess(tally, !!!update_metrics, ci = NULL), x)$estimate
  }
  stages <- say(c("report.before_update", "report.after_update"))
  vctrs::data_frame(
    classifier = x$classifiers,
    metric = c(
      say(c("report.update_intercept", "report.update_slope")),
      say("plot.aside", rep(say_metric(update_metrics), each = 2), stages)
    ),
    estimate = c(
      mean(map$intercept), mean(map$slope), rbind(mean_of(each), mean_of(at_calibration(each, map)))
    )
  )
}

update_table <- function(rows) {
  # Three decimals are enough to use the formula, and a rare outcome's metrics need more.
  metrics <- unique(rows$metric)
  places <- max(shared_digits(rows[rows$metric %in% metrics[3:4], ]), 3)
  digits <- rlang::set_names(rep(places, length(metrics)), metrics)
  c(
    report_table(rows, say("report.table.recalibration"), digits = digits, layout = "long"),
    list(footnote_block("text", say("report.update_formula")))
  )
}
