# What bench/sweep.R runs. A case takes a scale, and gives the call to measure.

# The sizes that grow along each dimension. Where the rows grow too, a cost of rows times groups,
# say, shows as a hundredfold.
dimensions <- list(
  rows = c(rows = 1e4), groups = c(rows = 1000, groups = 40),
  clusters = c(rows = 5000, clusters = 500), strata = c(rows = 5000, strata = 100),
  classifiers = c(classifiers = 4), thresholds = c(rows = 2000, thresholds = 20),
  `clustered groups` = c(rows = 1000, groups = 20, clusters = 100),
  classes = c(rows = 1000, classes = 50), columns = c(classes = 10), labels = c(classes = 10)
)
other_sizes <- c(
  rows = 1000, groups = 4, clusters = 0, strata = 0, classifiers = 2, thresholds = 1, classes = 3
)

sizes_along <- function(dimension, scale) {
  grown <- scale * dimensions[[dimension]]
  as.list(replace(other_sizes, names(grown), grown))
}

# Each kind of data has a function of the sizes, which gives the arguments of its `tally_*()`.
design_of <- function(size) {
  deal <- \(count) if (count > 0) sample(rep_len(seq_len(count), size$rows))
  list(
    by = list(site = sprintf("Site %d", deal(size$groups))), cluster = deal(size$clusters),
    strata = deal(size$strata)
  )
}

models <- function(size, predict) {
  stats::setNames(replicate(size$classifiers, predict(), FALSE), paste0("m", 1:size$classifiers))
}

scores_for <- function(truth) stats::plogis(stats::rnorm(length(truth)) + 1.2 * truth - 1)

class_columns <- function(truth, size) {
  structure(outer(truth, 1:size$classes, `==`), dimnames = list(NULL, paste0("c", 1:size$classes)))
}

data_kinds <- list(
  scores = list(tally_scores, function(size) {
    truth <- stats::rbinom(size$rows, 1, 0.3)
    list(truth = truth, score = models(size, \() scores_for(truth)))
  }),
  decisions = list(tally_classes, function(size) {
    truth <- sample(rep_len(1:size$classes, size$rows))
    guess <- \() ifelse(stats::runif(size$rows) < 0.7, truth, sample(truth))
    list(truth = truth, predicted = models(size, guess))
  }),
  probabilities = list(tally_classes, function(size) {
    truth <- sample(rep_len(1:size$classes, size$rows))
    guess <- \() proportions(scores_for(class_columns(truth, size)), 1)
    list(truth = paste0("c", truth), probs = models(size, guess))
  }),
  labels = list(tally_multilabel, function(size) {
    truth <- class_columns(numeric(size$rows), size)
    truth[] <- stats::runif(length(truth)) < 0.3
    list(truth = truth, score = models(size, \() scores_for(truth)))
  })
)

# The verbs read `tally()`; `x`, which that makes; `cut`, which is `x` at the thresholds `cuts`; and
# the rows, as a `frame` or a `file`.
any_verbs <- alist(
  tally = tally(), add = c(x, x), pool = tally_pool(x), subset = subset(x, site != "Site 1"),
  print = print(cut), summary = print(summary(cut)), assess = assess(cut),
  `standard errors` = assess(cut, f1, ci = ci_analytic(std_error = TRUE)),
  bootstrap = assess(cut, f1, ci = ci_bootstrap(20)),
  paired = assess_difference(cut, f1, .adjust = "holm"),
  between = assess_difference(cut, recall, between = site, .adjust = "holm"),
  `rest, of counts` = assess_difference(cut, recall, between = site, .against = "rest"),
  mean = assess(average_over(cut, site, method = "t"), recall),
  confusion = confusion_matrix(cut), table = format_metrics(assess(cut, recall, ci = NULL))
)

score_verbs <- alist(
  `paired AUC` = assess_difference(x, auc), ROC = curve_roc(x), calibration = curve_calibration(x)
)

two_class_verbs <- alist(
  `metrics of scores` = assess(x, average_precision, ks, log_loss, ece, calibration_slope),
  `rest, of the AUC` = assess_difference(x, auc, between = site, .against = "rest"),
  `best threshold` = at_threshold(x, threshold_best(x, maximize = youden)),
  ranks = assess_ranks(x, auc), top = assess(at_top(x, prop = cuts), precision),
  `pooled top` = tally_pool(at_top(x, prop = cuts)),
  prevalence = assess(at_prevalence(cut, 0.05), precision),
  `mean curve` = curve_roc(average_over(x, site)), PR = curve_pr(x), gain = curve_gain(x),
  cost = curve_cost(x), `metrics by threshold` = curve_metrics(x, f1), histogram = curve_scores(x),
  benefit = curve_benefit(x, cuts), spline = curve_calibration(x, method = "spline"),
  map = at_calibration(x, calibration_map(x, "isotonic")), `base rate` = threshold_base_rate(x),
  tuned = assess_threshold(x, maximize = youden, times = 10), bands = score_bands(x),
  swaps = swap_set(cut), drift = assess_drift(x, site), rows = tibble::as_tibble(x),
  size = cases_needed(tally_pool(x), auc, width = 0.01), advice = suggest_metrics(x, "ranking"),
  plot = ggplot2::ggplot_build(ggplot2::autoplot(tally_pool(x)))
)

class_verbs <- alist(
  `each class` = tally_each_class(x), ranks = assess_ranks(cut, f1, average = "macro"),
  averages = assess(cut, f1, average = c("micro", "weighted"))
)

row_verbs <- alist(
  worst = worst_cases(frame, y, -y), rebalance = rebalance(frame, y),
  `first call` = hitmiss(frame, y, -y), value = metric_value(frame$y, frame$m1),
  prior = adjust_prior(frame$m1, from = 0.3, to = 0.1),
  predict = predict(calibration_map(tally_pool(subset(x, select = 1))), frame, m1),
  read = read_predictions(file, numbers = "m1")
)

verb_case <- function(kind, dimension, verb) {
  force(list(kind, dimension, verb))
  function(scale) {
    size <- sizes_along(dimension, scale)
    given <- c(data_kinds[[kind]][[2]](size), design_of(size))
    own <- list(tally = \() rlang::exec(data_kinds[[kind]][[1]], !!!given), file = tempfile())
    own$x <- own$tally()
    own$cuts <- seq_len(size$thresholds) / (size$thresholds + 1)
    own$cut <- if (kind %in% c("scores", "labels")) at_threshold(own$x, own$cuts) else own$x
    own$frame <- if (kind == "scores") data.frame(y = given$truth, given$score)
    if ("file" %in% all.vars(verb)) utils::write.csv(own$frame, own$file, row.names = FALSE)
    \() eval(verb, own)
  }
}

cases_of <- function(kind, along, verbs) {
  grid <- expand.grid(verb = names(verbs), dimension = along, stringsAsFactors = FALSE)
  cases <- Map(verb_case, kind, grid$dimension, verbs[grid$verb])
  stats::setNames(cases, paste(kind, grid$dimension, grid$verb, sep = " / "))
}

everywhere <- c("rows", "groups", "clusters", "strata", "classifiers")
reads_cuts <- \(verbs) Filter(\(verb) any(c("cut", "cuts") %in% all.vars(verb)), verbs)

# Those of limits.R, at a hundredth of their size there.
shape_cases <- lapply(shapes, function(shape) {
  \(scale) do.call(shape[[2]], make_rows(max(shape[[1]] / 100, 2000) * scale)[c("y", "p")])
})

sweep_cases <- c(
  stats::setNames(shape_cases, paste("shapes / rows /", names(shapes))),
  cases_of("scores", everywhere, c(any_verbs, score_verbs, two_class_verbs)),
  cases_of("scores", setdiff(everywhere, "clusters"), alist(
    `random effects` = assess(average_over(x, site, method = "random_effects"), auc)
  )),
  cases_of("scores", "clustered groups", c(any_verbs, two_class_verbs["rest, of the AUC"])),
  cases_of("scores", "thresholds", reads_cuts(c(any_verbs, two_class_verbs))),
  cases_of("scores", c("rows", "classifiers"), row_verbs),
  cases_of("decisions", c(everywhere, "classes"), c(any_verbs, class_verbs)),
  cases_of("probabilities", c("rows", "groups", "columns"), c(any_verbs, score_verbs, class_verbs)),
  cases_of("labels", c("rows", "groups", "labels"), c(any_verbs, score_verbs, class_verbs))
)

# The cases that may grow a hundredfold, and why: in time alone, or in memory too.
squares <- list(
  time = c(
    `classifiers / ranks` = "tests every pair",
    `thresholds / (swaps|paired|standard errors)` = "reads the rows at each threshold",
    `labels / groups / rest` = "reads each group's rest"
  ),
  memory = c(
    `classes / confusion` = "has a row for each two classes",
    `classes / each class` = "follows each case through every class"
  )
)
