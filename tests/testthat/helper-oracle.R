# Slow, obvious versions of the metrics, which work on rows and share no code with the package.

# One data frame per group, in sorted order: truth `y`, score `s`, `weight`, `cases`, and `rank`,
# which is higher for a better score.
oracle_groups <- function(rows, setting) {
  lapply(unname(split(rows, rows$g)), function(group) {
    cases <- if (setting$counted) group$k else rep(1, nrow(group))
    weight <- cases * (if (setting$weighted) group$w else 1)
    if (!is.na(setting$prevalence)) {
      observed <- weighted.mean(group$y, weight)
      factor <- ifelse(
        group$y == 1, setting$prevalence / observed, (1 - setting$prevalence) / (1 - observed)
      )
      weight <- weight * factor
      cases <- cases * factor * sum(cases) / sum(cases * factor)
    }
    rank <- if (setting$direction == "lower") -group$s else group$s
    data.frame(y = group$y, s = group$s, rank = rank, weight = weight, cases = cases)
  })
}

# `flag` is each row's chance of being flagged.
oracle_counts <- function(rows, flag) {
  tp <- sum(rows$weight * rows$y * flag)
  fp <- sum(rows$weight * (1 - rows$y) * flag)
  fn <- sum(rows$weight * rows$y * (1 - flag))
  tn <- sum(rows$weight * (1 - rows$y) * (1 - flag))
  all <- tp + fp + fn + tn
  recall <- tp / (tp + fn)
  specificity <- tn / (tn + fp)
  precision <- tp / (tp + fp)
  npv <- tn / (tn + fn)
  chance <- ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / all^2
  c(
    tp = tp, fp = fp, fn = fn, tn = tn, n_flagged = sum(rows$cases * flag),
    flag_rate = (tp + fp) / all, n = sum(rows$cases), positives = tp + fn, negatives = fp + tn,
    total = all, pass_rate = (fn + tn) / all,
    prevalence = (tp + fn) / all, accuracy = (tp + tn) / all, error_rate = (fp + fn) / all,
    recall = recall, specificity = specificity, fpr = 1 - specificity, fnr = 1 - recall,
    precision = precision, npv = npv, fdr = 1 - precision, false_omission_rate = 1 - npv,
    f1 = 2 * tp / (2 * tp + fp + fn), "fbeta(2)" = 5 * tp / (5 * tp + 4 * fn + fp),
    "fbeta(0.5)" = 1.25 * tp / (1.25 * tp + 0.25 * fn + fp),
    gmean = sqrt(recall * specificity), balanced_accuracy = (recall + specificity) / 2,
    youden = recall + specificity - 1, markedness = precision + npv - 1,
    mcc = (tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    kappa = ((tp + tn) / all - chance) / (1 - chance), jaccard = tp / (tp + fp + fn),
    lift = precision * all / (tp + fn), lr_positive = recall / (fp / (fp + tn)),
    lr_negative = fn / (tp + fn) / specificity, odds_ratio = tp * tn / (fp * fn),
    "net_benefit(0.2)" = (tp - fp / 4) / all,
    "standardized_benefit(0.2)" = (tp - fp / 4) / (tp + fn)
  )
}

# The count metrics at "flag nothing", then at each distinct score, best first.
oracle_sweep <- function(rows) {
  cuts <- c(Inf, sort(unique(rows$rank), decreasing = TRUE))
  sweep <- as.data.frame(t(sapply(cuts, \(cut) oracle_counts(rows, rows$rank >= cut))))
  sweep$threshold <- cuts * sign(sum(rows$rank * rows$s))
  sweep
}

# The area under straight lines between points, from `from` to `to`.
oracle_area <- function(x, y, from, to) {
  sum(sapply(which(diff(x) > 0), function(at) {
    ends <- pmin(pmax(x[at + 0:1], from), to)
    heights <- y[at] + (ends - x[at]) * (y[at + 1] - y[at]) / (x[at + 1] - x[at])
    diff(ends) * mean(heights)
  }))
}

oracle_pr_area <- function(sweep) {
  sum(sapply(which(diff(sweep$tp) > 0), function(at) {
    between <- \(count, part) count[at] + part * (count[at + 1] - count[at])
    precision <- \(part) 1 / (1 + between(sweep$fp, part) / between(sweep$tp, part))
    integrate(precision, 0, 1, rel.tol = 1e-13)$value * diff(sweep$recall)[at]
  }))
}

oracle_ranking <- function(rows) {
  positives <- rows[rows$y == 1, ]
  negatives <- rows[rows$y == 0, ]
  wins <- outer(positives$rank, negatives$rank, \(a, b) (a > b) + (a == b) / 2)
  auc <- weighted.mean(wins, outer(positives$weight, negatives$weight))
  sweep <- oracle_sweep(rows)
  best <- \(values, rate, level) max(values[rate >= level - 1e-13], na.rm = TRUE)
  middle <- oracle_area(sweep$fpr, sweep$recall, 0.2, 0.7)
  top <- oracle_area(sweep$recall, sweep$specificity, 0.8, 1)
  c(
    auc = auc, auc_pairs = auc, gini = 2 * auc - 1, ks = max(abs(sweep$recall - sweep$fpr)),
    partial_auc = oracle_area(sweep$fpr, sweep$recall, 0, 0.1),
    "partial_auc(fpr = c(0.2, 0.7))" = middle, "partial_auc(tpr = c(0.8, 1))" = top,
    "partial_auc(fpr = c(0.2, 0.7), standardize = TRUE)" = (1 + (middle - 0.225) / 0.275) / 2,
    "partial_auc(tpr = c(0.8, 1), standardize = TRUE)" = (1 + (top - 0.02) / 0.18) / 2,
    average_precision = sum(diff(sweep$recall) * sweep$precision[-1]),
    pr_auc = oracle_pr_area(sweep),
    recall_at = best(sweep$recall, sweep$specificity, 0.9),
    "recall_at(specificity = 0.5)" = best(sweep$recall, sweep$specificity, 0.5),
    specificity_at = best(sweep$specificity, sweep$recall, 0.9),
    "specificity_at(recall = 1)" = best(sweep$specificity, sweep$recall, 1),
    precision_at = best(sweep$precision, sweep$recall, 0.9),
    "precision_at(recall = 0.25)" = best(sweep$precision, sweep$recall, 0.25)
  )
}

# A tie goes whole to the bin that holds its middle case.
oracle_bins <- function(rows, bins) {
  middle <- sapply(rows$s, \(s) sum(rows$cases[rows$s < s]) + sum(rows$cases[rows$s == s]) / 2)
  parts <- unname(split(rows, floor(bins * middle / sum(rows$cases))))
  data.frame(
    predicted = sapply(parts, \(part) weighted.mean(part$s, part$weight)),
    observed = sapply(parts, \(part) weighted.mean(part$y, part$weight)),
    n = sapply(parts, \(part) sum(part$cases)), weight = sapply(parts, \(part) sum(part$weight))
  )
}

oracle_probability <- function(rows) {
  ece <- function(bins) {
    parts <- oracle_bins(rows, bins)
    weighted.mean(abs(parts$observed - parts$predicted), parts$weight)
  }
  average <- \(values, kept = TRUE) weighted.mean(values[kept], rows$weight[kept])
  brier <- \(s) average((rows$y - s)^2)
  loss <- \(s) average(-log(rows$y * s + (1 - rows$y) * (1 - s)))
  share <- average(rows$y)
  cox_snell <- 1 - exp(2 * (loss(rows$s) - loss(share)))
  fitted <- oracle_isotonic(rows)
  c(
    mean_score = average(rows$s), brier = brier(rows$s), log_loss = loss(rows$s), ece = ece(10),
    "ece(bins = 3)" = ece(3), oe_ratio = share / average(rows$s),
    scaled_brier = 1 - brier(rows$s) / brier(share), r2_mcfadden = 1 - loss(rows$s) / loss(share),
    r2_cox_snell = cox_snell, r2_nagelkerke = cox_snell / (1 - exp(-2 * loss(share))),
    discrimination_slope = average(rows$s, rows$y == 1) - average(rows$s, rows$y == 0),
    mean_absolute_error = average(abs(rows$y - rows$s)),
    miscalibration = brier(rows$s) - brier(fitted), discrimination = brier(share) - brier(fitted)
  )
}

# Each row's fit, by the min-max formula.
oracle_isotonic <- function(rows) {
  hits <- c(0, cumsum(rowsum(rows$weight * rows$y, rows$s)))
  sizes <- c(0, cumsum(rowsum(rows$weight, rows$s)))
  means <- outer(hits, hits, `-`) / outer(sizes, sizes, `-`)
  last <- length(sizes)
  fits <- sapply(2:last, \(at) max(apply(means[at:last, 1:(at - 1), drop = FALSE], 2, min)))
  fits[match(rows$s, sort(unique(rows$s)))]
}

# A natural spline spans the same curves as a restricted one.
oracle_spline <- function(rows, cases = rep(rows$s, rows$cases)) {
  knots <- quantile(qlogis(cases), c(0.05, 0.35, 0.65, 0.95))
  basis <- rlang::call2(
    "ns", quote(qlogis(s)), knots = knots[2:3], Boundary.knots = knots[c(1, 4)], .ns = "splines"
  )
  formula <- stats::as.formula(call("~", quote(y), basis))
  do.call(glm, list(formula, quasibinomial, rows, rows$weight, epsilon = 1e-14))
}

oracle_distances <- function(rows) {
  gaps <- rep(abs(fitted(oracle_spline(rows)) - rows$s), rows$cases)
  spread <- weighted.mean((rows$s - weighted.mean(rows$y, rows$weight))^2, rows$weight)
  c(
    ici = mean(gaps), e50 = median(gaps), e90 = quantile(gaps, 0.9)[[1]], emax = max(gaps),
    eci = mean(gaps^2) / spread
  )
}

oracle_calibration <- function(rows) {
  fit <- function(formula) {
    coef(do.call(glm, list(formula, quasibinomial, rows, rows$weight, epsilon = 1e-14)))
  }
  c(
    calibration_intercept = fit(y ~ offset(qlogis(s)))[[1]],
    calibration_slope = fit(y ~ qlogis(s))[[2]]
  )
}
