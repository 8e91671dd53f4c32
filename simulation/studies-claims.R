# Ratios, margins, pooling, tuned thresholds and sizes.

claimed <- c(
  "accuracy", "recall", "specificity", "precision", "flag_rate", "f1", "cost", "auc",
  "average_precision", "brier"
)
more_ratios <- c("mcc", "lr_positive", "partial_auc", "log_loss")
claim_cells <- data.frame(prevalence = rep(c(0.5, 0.1), 2:3), rows = c(50, 200, 200, 500, 1000))
few_cluster_cells <- cluster_cells[cluster_cells$clusters < 200, ]

# `run()` takes `compare_with_weaker()`'s function and the prevalence, and then `...`.
of_comparisons <- function(run, ..., apart = FALSE, weighted = FALSE, cells = claim_cells) {
  list(cells = cells, run = function(cell) {
    draw <- if (is.na(cell$clusters)) draw_cell_rows else draw_cell_clusters
    other <- if (apart) draw(cell)
    if (!is.null(other$cluster)) other$cluster <- -other$cluster
    run(compare_with_weaker(draw(cell), cell$prevalence, other, weighted), cell$prevalence, ...)
  })
}

# `rows` is that of one site, and `clusters` counts the sites.
site_cells <- rbind(
  expand.grid(clusters = c(5, 10, 20), rows = c(100, 500)),
  data.frame(clusters = c(40, 20), rows = c(100, 50))
)

high_recalls <- c(0.9, 0.95, 0.98, 0.99)

asked_widths <- c(
  recall = 0.2, specificity = 0.1, precision = 0.15, f1 = 0.15, mcc = 0.2, lr_positive = 1.5,
  cost = 0.2, auc = 0.1, partial_auc = 0.02, average_precision = 0.15, ks = 0.2, recall_at = 0.2,
  brier = 0.03, log_loss = 0.1, calibration_intercept = 0.5, calibration_slope = 0.4
)
powered <- c("accuracy", "recall", "precision", "f1", "auc", "average_precision", "brier")
size_cells <- data.frame(prevalence = c(0.4, 0.1), rows = 0)

# A pilot so large that it is its population, and studies of a size that it advises.
of_pilots <- function(run, ..., score = "score", weighted = FALSE, cells = size_cells) {
  list(cells = cells, run = function(cell) {
    count <- if (length(score) > 1) samples else 300
    if (is.na(cell$clusters)) {
      pilot <- draw_samples(1, 4e5, cell$prevalence)
      draw <- \(size) draw_samples(count, size$n, cell$prevalence)
    } else {
      pilot <- draw_cell_clusters(cell, 1)
      draw <- \(size) redraw_clusters(pilot, count, size$clusters)
    }
    tally <- \(rows) tally_samples(rows, cell$prevalence, weighted, score)
    run(tally(pilot), \(size) tally(draw(size)), ...)
  })
}

sized_cluster_cells <- transform(cluster_cells[cluster_cells$clusters == 20, ], clusters = 4e4)
two_models <- c("weaker", "score")

studies <- c(studies, list(
  ratio = of_comparisons(study_ratio, c(claimed, more_ratios)),
  ratio_groups = of_comparisons(study_ratio, c(claimed, more_ratios, "ks"), apart = TRUE),
  ratio_weighted = of_comparisons(study_ratio, claimed, weighted = TRUE),
  ratio_groups_weighted = of_comparisons(study_ratio, claimed, apart = TRUE, weighted = TRUE),
  ratio_clusters = of_comparisons(study_ratio, claimed, cells = few_cluster_cells),
  ratio_groups_clusters = of_comparisons(
    study_ratio, c("recall", "flag_rate", "f1", "auc"),
    apart = TRUE, cells = few_cluster_cells
  ),
  ratio_bootstrap = of_comparisons(
    study_ratio, c("recall", "f1", "auc"), ci_bootstrap(500),
    cells = claim_cells[1:3, ]
  ),
  margin = of_comparisons(study_margin, claimed, "difference"),
  margin_groups = of_comparisons(study_margin, claimed, "difference", apart = TRUE),
  margin_ratio = of_comparisons(study_margin, claimed, "ratio"),
  margin_ratio_groups = of_comparisons(study_margin, claimed, "ratio", apart = TRUE),
  margin_clusters = of_comparisons(
    study_margin, c("recall", "f1", "auc"), "difference",
    cells = few_cluster_cells
  ),
  adjusted = list(cells = claim_cells[c(1, 3), ], run = function(cell) {
    study_adjusted(1500, cell$rows, cell$prevalence, c("recall", "flag_rate", "auc"))
  }),
  adjusted_rest = list(cells = claim_cells[c(1, 3), ], run = function(cell) {
    metrics <- c("recall", "flag_rate", "auc")
    study_adjusted(1500, cell$rows, cell$prevalence, metrics, .against = "rest", .scale = "ratio")
  }),
  adjusted_majority = list(cells = claim_cells[c(1, 3), ], run = function(cell) {
    study_adjusted(1500, cell$rows, cell$prevalence, c("recall", "flag_rate", "auc"), larger = 8)
  }),
  pooled_t = list(cells = site_cells[1:3, ], run = function(cell) {
    study_sites(samples, cell$clusters, cell$rows, "t")
  }),
  pooled_sites = list(cells = site_cells, run = function(cell) {
    study_sites(if (cell$rows > 100) 1000 else samples, cell$clusters, cell$rows, "random_effects")
  }),
  pooled_sites_rare = list(
    cells = expand.grid(clusters = c(3, 5, 10, 20), rows = c(10, 20, 50)),
    run = function(cell) {
      study <- \(recall) study_rare_misses(samples, cell$clusters, cell$rows, recall)
      do.call(rbind, lapply(high_recalls, study))
    }
  ),
  pooled_folds = list(cells = data.frame(rows = c(100, 400)), run = function(cell) {
    found <- rbind(study_folds(samples, cell$rows, 10, 1), study_folds(samples, cell$rows, 5, 4))
    transform(found, metric = c("10 folds", "4 x 5 folds"))
  }),
  pooled_imputed = list(cells = data.frame(rows = c(100, 400)), run = function(cell) {
    study_imputed(samples, cell$rows)
  }),
  tuned = list(cells = data.frame(prevalence = 0.5, rows = c(60, 300)), run = function(cell) {
    do.call(rbind, lapply(c(0, 0.5, 1, 2), \(gap) study_tuned(samples, cell$rows / 2, gap)))
  }),
  size_assumed = list(cells = size_cells, run = function(cell) {
    population <- tally_assumed(prevalence = cell$prevalence, auc = 0.8)
    draw <- \(size) tally_samples(draw_assumed(300, size$n, cell$prevalence, 0.8), cell$prevalence)
    study_width(at_threshold(population, cell$prevalence), draw, asked_widths)
  }),
  size_pilot = of_pilots(study_width, asked_widths),
  size_weighted = of_pilots(study_width, asked_widths[c("recall", "f1", "auc")], weighted = TRUE),
  size_clusters = of_pilots(
    study_width, c(recall = 0.15, f1 = 0.15, auc = 0.08, brier = 0.04),
    cells = sized_cluster_cells
  ),
  power = of_pilots(study_power, powered, score = two_models),
  power_margin = of_pilots(
    study_power, c("accuracy", "recall", "f1", "auc"),
    .margin = 0.03, .alternative = "greater", score = two_models
  ),
  power_clusters = of_pilots(
    study_power, c("recall", "f1", "auc"),
    score = two_models, cells = sized_cluster_cells
  )
))

named <- function(pattern) grep(pattern, names(studies), value = TRUE)
pooled_metrics <- c("recall", "precision", "youden", "lr_positive", "auc", "brier")
targets <- rbind(
  targets,
  new_target(named("^ratio"), c(claimed, more_ratios, "ks"), 92),
  new_target(named("^margin|^adjusted"), claimed, 0, 7),
  new_target(named("^pooled"), c(pooled_metrics, "10 folds", "4 x 5 folds"), 92),
  new_target("pooled_sites", paste("noted", pooled_metrics), 92),
  new_target("pooled_sites_rare", paste("recall of", high_recalls), 92),
  new_target("tuned", paste("bias at", c(0, 0.5, 1, 2)), -2, 2),
  new_target("tuned", paste("youden at", c(0, 0.5, 1, 2)), 92),
  new_target(named("^size"), names(asked_widths), 90, 110),
  new_target(named("^power"), powered, 75, 85)
)
