# Measures a family: each kind of interval and test, for each metric, at each size.

formulas <- rlang::exprs(
  cost = 5 * fn + fp, cost_per_case = (5 * fn + fp) / total, loss = fn(amount),
  recall_of_amount = recall(amount), profit = 0.2 * tn(amount) - fn(amount)
)
totals <- c("cost", "loss", "profit")
best_points <- c("ks", "recall_at")
words <- function(...) unlist(strsplit(c(...), " "))

# The metrics of each kind of figure. A prefix names a view of the tally, from `view_of()`.
two_class_metrics <- local({
  paired <- words(
    "accuracy recall specificity precision f1 mcc lr_positive cost_per_case net_benefit auc",
    "partial_auc average_precision ks recall_at brier log_loss oe_ratio calibration_slope",
    "scaled_brier ici loss recall_of_amount profit top:precision top:recall restated:precision"
  )
  list(
    single = c(paired, words(
      "npv cost calibration_intercept ece restated:f1 restated:average_precision",
      "restated_top:recall pass_rate"
    )),
    paired = paired,
    ratio = words("recall precision auc average_precision brier loss"),
    margin = words("recall f1 auc log_loss"),
    groups = words("recall precision f1 mcc auc average_precision ks brier calibration_slope loss"),
    groups_ratio = words("recall auc"),
    groups_test = words("recall f1 auc average_precision log_loss oe_ratio")
  )
})

many_metrics <- function(all, few) {
  list(
    single = all, paired = all, ratio = few, margin = few[[1]], groups = few, groups_test = few
  )
}

metrics_for <- function(family, rows, size) {
  of_scores <- if (is.matrix(rows$score)) words("auc brier log_loss")
  wanted <- switch(outcome_in(rows),
    two = two_class_metrics,
    classes = many_metrics(
      c(words("accuracy kappa mcc recall precision f1"), of_scores), words("accuracy f1")
    ),
    labels = many_metrics(
      words("exact_match hamming_loss recall precision f1 auc average_precision"),
      words("hamming_loss f1")
    )
  )
  is_slow <- is.null(rows[["cluster"]]) &&
    !("best_points" %in% family$also && size == family$sizes[[1]])
  if (is_slow) wanted$paired <- setdiff(wanted$paired, best_points)
  is_partial <- !is.null(rows[["labelled"]])
  if (is_partial && outcome_in(rows) == "two") wanted$single <- c(wanted$single, "prevalence")
  lapply(wanted, function(metrics) {
    metrics[
      !(is.null(rows[["amount"]]) & metrics %in% words("loss recall_of_amount profit")) &
        !((is_partial || !is.null(family$follow)) & startsWith(metrics, "restated"))
    ]
  })
}

view_of <- function(x, view, family, rows) {
  if (outcome_in(rows) == "classes") {
    return(x)
  }
  if (startsWith(view, "restated")) x <- at_prevalence(x, 0.02)
  is_weighted <- !is.null(rows[["weight"]])
  switch(view,
    top = at_top(x, prop = family$top, weighted = is_weighted),
    restated_top = at_top(x, prop = 0.05, weighted = is_weighted),
    at_threshold(x, family$threshold)
  )
}

result_columns <- words("classifier metric estimate conf.low conf.high p.value method")

# Calls `verb` once for each view. In the result, `metric` has the view or the average as a prefix.
ask <- function(verb, x, metrics, family, rows, ...) {
  views <- split(metrics, ifelse(grepl(":", metrics), sub(":.*", "", metrics), "plain"))
  average <- switch(outcome_in(rows),
    classes = c("macro", "weighted"),
    labels = c("macro", "micro")
  )
  vctrs::list_unchop(unname(Map(function(view, metrics) {
    asked <- lapply(sub(".*:", "", metrics), \(name) formulas[[name]] %||% name)
    x <- view_of(x, view, family, rows)
    result <- as.data.frame(verb(x, !!!stats::setNames(asked, metrics), average = average, ...))
    at <- which(!is.na(result[["average"]]))
    result$metric[at] <- paste0(result$average[at], ":", result$metric[at])
    vctrs::new_data_frame(as.list(result)[intersect(result_columns, names(result))])
  }, names(views), views)))
}

# For each classifier, the population's values by metric. Totals are for one unit.
true_values_of <- function(family, population, metrics) {
  rows <- population$rows
  rows <- rows[intersect(names(rows), words("truth score rival amount"))]
  lapply(c(score = "score", rival = "rival"), function(model) {
    result <- ask(assess, tally_of(rows, model), metrics, family, rows, ci = NULL)
    units <- ifelse(result$metric %in% totals, length(population$sizes), 1)
    stats::setNames(result$estimate / units, result$metric)
  })
}

commonest <- function(values) names(which.max(table(values))) %||% NA_character_

# A row for each classifier and metric. `describe()` takes its part of the result.
figures_by_metric <- function(result, kind, describe) {
  if (NROW(result) == 0) {
    return(NULL)
  }
  parts <- vctrs::vec_split(result, result[c("classifier", "metric")])
  vctrs::list_unchop(lapply(parts$val, function(own) {
    found <- describe(own)
    given <- !is.na(found$below)
    vctrs::data_frame(
      kind = kind,
      model = as.character(own$classifier[[1]]), metric = own$metric[[1]],
      method = commonest(own$method[given]), answered = sum(given), answer = 100 * mean(given),
      percent = 100 * mean(!(found$below | found$above)[given]),
      below = 100 * mean(found$below[given]), above = 100 * mean(found$above[given]),
      width = found$width
    )
  }))
}

# The mean width over the spread of the middle 95% of the estimates. Open limits are left out.
width_over_need <- function(own, scale) {
  widths <- scale(own$conf.high) - scale(own$conf.low)
  need <- diff(stats::quantile(scale(own$estimate), c(0.025, 0.975), na.rm = TRUE, names = FALSE))
  if (is.finite(need) && need > 1e-9) mean(widths[is.finite(widths)]) / need else NA_real_
}

# `truth` takes a classifier and a metric. `below` is the share of intervals that lie below it.
coverage_figures <- function(result, kind, truth) {
  figures_by_metric(result, kind, function(own) {
    metric <- own$metric[[1]]
    value <- truth(as.character(own$classifier[[1]]), metric)
    in_logs <- endsWith(kind, "ratio") ||
      (kind == "single" && metric %in% c("lr_positive", "oe_ratio"))
    # One open side still makes an interval.
    is_given <- !is.na(own$conf.low) | !is.na(own$conf.high)
    lies <- \(beyond) ifelse(is_given & is.finite(value), beyond %in% TRUE, NA)
    list(
      below = lies(own$conf.high < value - 1e-9), above = lies(own$conf.low > value + 1e-9),
      width = width_over_need(own, if (in_logs) \(x) log(pmax(x, 0)) else identity)
    )
  })
}

# A test's `percent` is how often it keeps a true null at 5%, so 100 minus its size.
test_figures <- function(result, kind, null = 0) {
  figures_by_metric(result, kind, function(own) {
    rejects <- own$p.value < 0.05
    is_low <- (own$estimate < null) %in% TRUE
    list(below = rejects * is_low > 0, above = rejects * (!is_low) > 0, width = NA_real_)
  })
}

# The metrics whose true difference is so small beside its error that the usual null holds.
with_true_null <- function(result, gap) {
  errors <- tapply(result$estimate, result$metric, \(x) stats::sd(x[is.finite(x)]))
  is_null <- abs(vapply(names(errors), \(metric) gap(NULL, metric), 0)) < 0.1 * errors
  result[result$metric %in% names(which(is_null)), ]
}

# The band where the scores' 90th centile is, against the share of positives near there.
curve_figures <- function(x, population) {
  rows <- population$rows
  edges <- stats::quantile(rows$score, c(0.89, 0.9, 0.91), names = FALSE)
  truth <- mean(rows$truth[rows$score >= edges[[1]] & rows$score <= edges[[3]]])
  curve <- as.data.frame(curve_calibration(x, method = "spline"))
  read <- function(column) {
    vapply(split(curve[c("predicted", column)], curve$sample), function(own) {
      if (sum(!is.na(own[[2]])) < 2) NA else stats::approx(own, xout = edges[[2]], ties = mean)$y
    }, 0)
  }
  result <- vctrs::data_frame(
    classifier = "score", metric = "spline", method = "spline", estimate = read("observed"),
    conf.low = read("conf.low"), conf.high = read("conf.high")
  )
  coverage_figures(result, "curve", \(...) truth)
}

band_figures <- function(x) {
  bands <- as.data.frame(score_bands(x, bins = 5))
  result <- vctrs::data_frame(
    classifier = "score", metric = paste0("band_", bands$band), method = "bands", estimate = NA,
    p.value = bands$p.value
  )
  test_figures(result, "bands_test")
}

# `rows` and `other` are independent samples of one size. `later` is compared with `rows` where
# nothing has changed, and may be larger. `is_wanted()` takes a kind and metrics.
measure_size <- function(family, population, truths, size, rows, other, later, is_wanted) {
  metrics <- metrics_for(family, rows, size)
  wanted <- \(kind) as.character(metrics[[kind]][is_wanted(kind, metrics[[kind]])])
  value <- \(model, metric) truths[[model]][[metric]] * if (metric %in% totals) size else 1
  gap <- \(model, metric) value("score", metric) - value("rival", metric)
  ratio <- \(model, metric) value("score", metric) / value("rival", metric)
  # Each tally is made only if a wanted figure reads it.
  delayedAssign("pair", tally_of(rows, c("rival", "score"), "sample"))
  delayedAssign("alone", tally_of(rows, "score", "sample"))
  delayedAssign("unlike", tally_of_groups(replace(other, "score", other["rival"]), rows))
  delayedAssign("alike", tally_of_groups(rows, later))
  compare <- \(x, metrics, ...) ask(assess_difference, x, metrics, family, rows, ...)
  between <- \(x, kind, ...) compare(x, wanted(kind), between = "side", ...)

  paired <- compare(pair, wanted("paired"))
  at_margin <- function(metric) {
    margin <- gap(NULL, metric)
    test_figures(compare(pair, metric, .margin = margin), "margin_test", margin)
  }
  has_extra <- \(name, kind, metric) name %in% family$also && is_wanted(kind, metric)
  vctrs::vec_rbind(
    coverage_figures(ask(assess, pair, wanted("single"), family, rows), "single", value),
    coverage_figures(paired, "paired", gap),
    coverage_figures(compare(pair, wanted("ratio"), .scale = "ratio"), "ratio", ratio),
    coverage_figures(between(unlike, "groups"), "groups", gap),
    coverage_figures(between(unlike, "groups_ratio", .scale = "ratio"), "groups_ratio", ratio),
    if (!is.null(paired)) test_figures(with_true_null(paired, gap), "paired_test"),
    !!!lapply(wanted("margin"), at_margin),
    test_figures(between(alike, "groups_test"), "groups_test"),
    if (outcome_in(rows) == "two" && any(is_wanted("drift_test", c("psi", "ks")))) {
      test_figures(as.data.frame(assess_drift(alike, "side")), "drift_test")
    },
    if (has_extra("curve", "curve", "spline")) curve_figures(alone, population),
    if (has_extra("bands", "bands_test", "band")) band_figures(alone)
  )
}

# What a sample expects: the `cases` in its smaller class, or with many in the average class, and
# the cases in the smallest cell of each classifier, at the threshold and at the top.
expected_cases <- function(family, rows) {
  count <- max(rows$sample)
  if (!is.null(rows[["time"]])) rows <- rows[rows$status == 1 | rows$time >= 1, ]
  if (!is.null(rows[["labelled"]])) {
    rows <- rows[!is.na(rows$truth), ]
    rows$weight <- (rows[["weight"]] %||% 1) / rows$labelled
  }
  truth <- rows$truth
  smallest <- function(flagged, truth) {
    min(vapply(0:3, \(cell) min(colSums(as.matrix(flagged + 2 * truth == cell))), 0)) / count
  }
  cell <- function(score, is_top) {
    if (outcome_in(rows) != "classes") {
      cut <- if (is_top) family$top_cut(score) else family$threshold
      return(smallest(score >= cut, truth))
    }
    said <- if (is.matrix(score)) max.col(score, "first") else score
    own <- \(labels) tabulate(labels, max(truth))
    min(own(truth[said == truth]), own(truth[said != truth]), own(said[said != truth])) / count
  }
  family$top_cut <- function(score) {
    weight <- rows[["weight"]] %||% rep(1, length(score))
    order <- order(score, decreasing = TRUE)
    score[order][[which.max(cumsum(weight[order]) >= family$top * sum(weight))]]
  }
  models <- rows[c("score", "rival")]
  list(
    cases = switch(outcome_in(rows),
      two = min(sum(truth), sum(!truth)),
      classes = length(truth) / max(truth),
      labels = mean(colSums(truth))
    ) / count,
    cell = vapply(models, cell, 0, is_top = FALSE),
    top_cell = vapply(models, cell, 0, is_top = outcome_in(rows) == "two")
  )
}

with_conditions <- function(figures, family, rows, size) {
  expected <- expected_cases(family, rows)
  smallest <- \(cells) ifelse(figures$kind == "single", cells[figures$model], min(cells))
  parts <- c(
    weights = "weight", strata = "stratum", clusters = "cluster", censoring = "time",
    labelling = "labelled"
  )
  design <- c(names(parts)[parts %in% names(rows)], if (!family$tell_strata) "quotas")
  vctrs::data_frame(
    outcome = outcome_in(rows),
    design = if (length(design) > 0) paste(design, collapse = "+") else "plain",
    size = size, figures,
    cases = expected$cases,
    cell = ifelse(
      grepl("top:", figures$metric), smallest(expected$top_cell), smallest(expected$cell)
    )
  )
}

# A family's samples are the same whichever other families and metrics are asked for.
measure_family <- function(family, name, count, is_wanted) {
  seed <- strtoi(substr(rlang::hash(name), 1, 7), 16)
  set.seed(seed)
  population <- draw_population(family)
  singles <- metrics_for(family, population$rows, family$sizes[[1]])$single
  truths <- true_values_of(family, population, singles)
  draw <- function(place, copy) {
    set.seed(seed + 2 * place + copy)
    draw_samples_of(family, population, family$sizes[[place]], count)
  }
  vctrs::list_unchop(lapply(seq_along(family$sizes), function(place) {
    size <- family$sizes[[place]]
    rows <- draw(place, 0)
    delayedAssign("other", draw(place, 1))
    # The smallest samples meet the largest, so that some groups differ in size.
    figures <- measure_size(
      family, population, truths, size, rows, other,
      if (place == 1) draw(length(family$sizes), 1) else other, is_wanted
    )
    if (nrow(figures) > 0) {
      vctrs::data_frame(family = name, with_conditions(figures, family, rows, size))
    }
  }))
}
