# Rows that are only partly labelled.

with_errors <- ci_analytic(std_error = TRUE)

# Drum and Christacopoulos (1972), as analysed by Begg and Greenes (1983).
liver_scans <- data.frame(
  scan = rep(c(TRUE, FALSE), each = 3), y = c(TRUE, FALSE, NA), k = c(231, 32, 166, 27, 54, 140)
)

# Most of the old model's queue is labelled, and some of the rest. `all` has every truth.
audit_rows <- function(size = 1500) {
  withr::local_seed(30)
  all <- stats::rbinom(size, 1, 0.15)
  risk <- \(gap) round(stats::plogis(stats::rnorm(size, gap * all) - 2), 3)
  rows <- data.frame(
    all, old = risk(1.5), new = risk(2), site = sample(c("a", "b"), size, TRUE),
    shop = sample(60, size, TRUE), loss = stats::rexp(size), w = stats::runif(size, 1, 3)
  )
  rows$queue <- rows$old > 0.3
  rows$chance <- ifelse(rows$queue, 0.8, 0.15)
  rows$y <- replace(all, stats::runif(size) > rows$chance, NA)
  rows
}

stratum_weights <- function(rows, ..., weight = rep(1, nrow(rows))) {
  known <- weight * !is.na(rows$y)
  known * stats::ave(weight, ..., FUN = sum) / stats::ave(known, ..., FUN = sum)
}

test_that("the liver scans have their published accuracy", {
  x <- tally_labels(liver_scans, y, scan, counts = k, labelled_within = scan)
  found <- assess(x, recall, specificity, ci = with_errors)
  expect_equal(found$estimate, c(0.8364667, 0.7383980), tolerance = 1e-6)
  # The published errors have the divisor n.
  expect_equal(found$std.error, c(0.024498, 0.038863), tolerance = 0.005)
  expect_equal(estimate_of(x, n, n_flagged, flag_rate), c(650, 429, 0.66))
})

test_that("a map has the accuracy and areas of Olofsson and others (2014)", {
  classes <- c("loss", "gain", "forest", "other")
  seen <- rbind(c(66, 0, 5, 4), c(0, 55, 8, 12), c(1, 0, 153, 11), c(2, 1, 9, 313))
  rows <- data.frame(
    map = classes, y = rep(c(classes, NA), each = 4),
    k = c(seen, c(2e5, 15e4, 32e5, 645e4) - rowSums(seen))
  )
  x <- tally_classes(rows, y, map, counts = k, labelled_within = map)
  whole <- assess(x, accuracy, ci = with_errors)
  expect_equal(c(whole$estimate, whole$std.error), c(0.9465119, 0.0094304), tolerance = 1e-5)
  areas <- assess(x, positives, average = "none", ci = with_errors)
  areas <- areas[match(c("loss", "forest", "other"), areas$class), ]
  expect_equal(0.09 * areas$estimate, c(21158, 285770, 581386), tolerance = 1e-5)
  expect_equal(0.09 * 1.96 * areas$std.error, c(6158, 15510, 16281), tolerance = 5e-4)
  expect_true(all(areas$conf.low < areas$estimate & areas$estimate < areas$conf.high))
})

test_that("the variance is that of the help page, and a judge's answers narrow the prevalence", {
  rows <- data.frame(said = rep(1:0, each = 3), y = c(1, 0, NA), k = c(110, 20, 1260, 10, 60, 540))
  x <- tally_labels(rows, y, said, counts = k, labelled_within = said)
  found <- assess(x, prevalence, ci = with_errors)
  size <- c(1390, 610) / 2000
  share <- c(110 / 130, 10 / 70)
  within <- sum(size^2 * share * (1 - share) / (c(130, 70) - 1))
  between <- sum(size * (share - sum(size * share))^2) / 2000
  expect_equal(found$estimate, 0.631648, tolerance = 1e-6)
  expect_equal(found$std.error, sqrt(within + between), tolerance = 1e-6)
  alone <- assess(tally_labels(stats::na.omit(rows), y, said, counts = k), prevalence)
  expect_lt(found$conf.high - found$conf.low, 0.85 * (alone$conf.high - alone$conf.low))
})

test_that("standard errors are those of survey::twophase()", {
  skip_if_not_installed("survey")
  rows <- transform(audit_rows(), seen = !is.na(y), hit = y * (new >= 0.3))
  rows <- transform(
    rows, error = (y - new)^2, gain = hit - y * (old >= 0.3), caught = hit * loss, lost = y * loss
  )
  design <- survey::twophase(list(~1, ~1), strata = list(NULL, ~queue), subset = ~seen, data = rows)
  peers <- list(
    survey::svymean(~y, design), survey::svyratio(~hit, ~y, design),
    survey::svymean(~error, design), survey::svyratio(~caught, ~lost, design),
    survey::svyratio(~gain, ~y, design)
  )
  x <- tally_scores(rows, y, c(old, new), labelled_within = queue, amounts = loss)
  x <- at_threshold(x, 0.3)
  columns <- c("estimate", "std.error")
  found <- rbind(
    assess(x, prevalence, recall, brier, recall(loss), ci = with_errors)[5:8, columns],
    assess_difference(x, recall, ci = with_errors)[columns]
  )
  expect_equal(found$estimate, vapply(peers, stats::coef, 0))
  expect_equal(found$std.error / vapply(peers, survey::SE, 0), rep(1, 5), tolerance = 0.005)
})

test_that("with clusters, the influences of all the rows are summed", {
  rows <- audit_rows()
  weight <- stratum_weights(rows, rows$queue)
  z <- replace(rows$y, is.na(rows$y), 0)
  z <- (z - stats::weighted.mean(z, weight)) / nrow(rows)
  mean <- stats::ave(weight * z, rows$queue)
  labels <- stats::ave(!is.na(rows$y), rows$queue, FUN = sum)
  sums <- rowsum(mean + weight * (z - mean) * sqrt(labels / (labels - 1)), rows$shop)
  x <- tally_scores(rows, y, old, labelled_within = queue, cluster = shop)
  found <- assess(x, prevalence, ci = with_errors)
  expect_equal(found$std.error, sqrt(sum(sums^2) * 60 / 59), tolerance = 1e-6)
  expect_match(found$method, "^twophase-cluster-")
})

test_that("estimates are of the weighted labelled cases, and what needs no truth of all", {
  rows <- audit_rows()
  both <- \(x) estimate_of(at_threshold(x, 0.2), auc, average_precision, log_loss, f1, fn(loss))
  weighted <- function(weight) {
    tally_scores(transform(rows, w = weight), all, new, weights = w, amounts = loss, by = site)
  }
  x <- tally_scores(rows, y, new, labelled_within = queue, amounts = loss, by = site, weights = w)
  peer <- weighted(stratum_weights(rows, rows$queue, rows$site, weight = rows$w))
  expect_equal(both(x), both(peer))
  expect_equal(both(tally_pool(x)), both(tally_pool(peer)))
  free <- \(x) estimate_of(at_top(x, 100), n, mean_score, flag_rate)
  expect_equal(free(x), free(weighted(rows$w)))

  inverse <- (!is.na(rows$y)) / rows$chance
  x <- tally_scores(rows, y, new, labelled_prob = chance, amounts = loss, by = site)
  expect_equal(both(x), both(weighted(inverse / stats::ave(inverse, rows$site))))
})

test_that("chunks and long data give what the rows in memory do", {
  rows <- audit_rows()
  rows <- rows[order(!is.na(rows$y), rows$queue), ]
  chunks <- split(rows, findInterval(seq_len(nrow(rows)), c(200, 1100)))
  results <- function(x) {
    found <- assess(at_threshold(x, 0.3), auc, recall, flag_rate, ci = with_errors)
    found[c("estimate", "std.error", "conf.low", "conf.high")]
  }
  tallies <- list(
    \(rows) tally_scores(rows, y, c(new, old), labelled_within = queue, by = site),
    \(rows) tally_scores(rows, y, c(new, old), labelled_prob = chance, by = site)
  )
  for (tally in tallies) {
    expect_equal(results(do.call(c, unname(lapply(chunks, tally)))), results(tally(rows)))
  }
  long <- rbind(transform(rows, p = new, model = "new"), transform(rows, p = old, model = "old"))
  x <- tally_scores(long, y, p, classifier = model, labelled_within = queue, by = site)
  expect_equal(results(x), results(tallies[[1]](rows)))

  classes <- function(rows) {
    tally_classes(rows, y + (y & loss > 1), 2 * (new > 0.3), labelled_within = queue)
  }
  expect_equal(
    assess(do.call(c, unname(lapply(chunks, classes))), accuracy, f1),
    assess(classes(rows), accuracy, f1)
  )
})

test_that("two classes have the same errors as many, and each class as its own tally", {
  rows <- transform(audit_rows(), flag = as.integer(new > 0.3))
  errors <- \(x, ...) assess(x, ..., ci = with_errors)$std.error
  two <- tally_labels(rows, y, flag, labelled_within = queue)
  many <- tally_classes(rows, y, flag, labelled_within = queue)
  expect_equal(errors(many, accuracy, mcc), errors(two, accuracy, mcc), tolerance = 1e-5)
  expect_equal(errors(many, recall, average = "none")[[2]], errors(two, recall))
  expect_equal(errors(tally_each_class(many), recall)[[2]], errors(two, recall))
})

test_that("an audit that shows no positive allows for one that stands for its stratum", {
  rows <- data.frame(
    flag = c(1, 1, 1, 0, 0), y = c(1, 0, NA, 0, NA), k = c(84, 316, 600, 100, 18900)
  )
  x <- tally_labels(rows, y, flag, counts = k, labelled_within = flag)
  found <- assess(x, recall, precision)
  # The mid-p limit for 0 of 100, among 19,000, beside 210 that were found.
  expect_equal(found$conf.low[[1]], 210 / (210 + 19000 * (1 - 0.05^(1 / 100))), tolerance = 0.1)
  queue <- assess(tally_counts(tp = 84, fp = 316, fn = 0, tn = 0), precision)
  expect_equal(found$conf.low[[2]], queue$conf.low, tolerance = 0.02)
  expect_equal(found$conf.high[[2]], queue$conf.high, tolerance = 0.02)
})

test_that("a bootstrap finds the weights afresh", {
  x <- tally_labels(liver_scans, y, scan, counts = k, labelled_within = scan)
  plan <- new_plan(x)
  drawn <- resample_terms(plan, catalog["prevalence"], new_batch("bootstrap", 2000, seed = 1))
  error <- assess(x, prevalence, ci = with_errors)$std.error
  expect_equal(stats::sd(drawn[[1]]) / error, 1, tolerance = 0.05)
})

test_that("a stratum with no label leaves undefined what depends on it, and is named", {
  rows <- audit_rows()
  whole <- tally_labels(rows, y, queue, labelled_within = queue, by = site)
  rows$y[!rows$queue & rows$site == "a"] <- NA
  x <- tally_labels(rows, y, queue, labelled_within = queue, by = site)
  expect_equal(
    estimate_of(x, precision, flag_rate, recall, positives),
    replace(estimate_of(whole, precision, flag_rate, recall, positives), 3:4, NA)
  )
  expect_match(assess(x, recall)$note[[1]], "no case is labelled where queue = FALSE")
  expect_equal(estimate_of(tally_pool(x), n, recall), c(1500, NA))
  own <- rows[rows$site == "a", ]
  expect_equal(
    metric_value(own$y, own$queue, "precision", labelled_within = own$queue),
    mean(own$y, na.rm = TRUE)
  )
  other <- tally_labels(rows, y, new > 0.3, labelled_within = queue, by = site)
  expect_equal(is.na(estimate_of(other, precision)), c(TRUE, FALSE))

  many <- tally_classes(rows, y, 1 * queue, labelled_within = queue, by = site)
  expect_equal(is.na(confusion_matrix(many)$n), rep(c(TRUE, FALSE), each = 4))
  expect_match(assess(many, accuracy)$note[[1]], "no case is labelled where queue = FALSE")
  expect_equal(is.na(estimate_of(many, tp, average = "none")), c(TRUE, TRUE, FALSE, FALSE))
})

test_that("labels are shared by Neyman's rule, and a stratum with no positive gets its share", {
  rows <- data.frame(
    band = rep(1:3, each = 3), y = c(1, 0, NA), k = c(0, 50, 59950, 10, 40, 29950, 25, 25, 9950)
  )
  tally <- \(rows) tally_labels(rows, y, band == 3, counts = k, labelled_within = band)
  plan <- cases_needed(tally(rows), prevalence, width = 0.02)
  share <- c(0.5, 10, 25) / 50
  neyman <- c(6, 3, 1) * sqrt(share * (1 - share))
  expect_equal(plan$n / sum(plan$n), neyman / sum(neyman), tolerance = 0.01)
  expect_equal(plan$more, plan$n - 50)
  positives <- round(share * plan$n)
  rows$k <- as.vector(rbind(positives, plan$n - positives, plan$cases - plan$n))
  found <- assess(tally(rows), prevalence)
  expect_equal((found$conf.high - found$conf.low) / 0.02, 1, tolerance = 0.03)
  expect_equal(cases_needed(tally(rows), prevalence, width = 0.1)$more, c(0, 0, 0))
  expect_match(cases_needed(tally(rows), prevalence, width = 1e-3)$note, "even if every row")
})

test_that("printing and the summary count each stratum's labels", {
  x <- tally_labels(liver_scans, y, scan, counts = k, labelled_within = scan)
  expect_output(print(x), "scan = FALSE: 81 labelled, 140 not")
  expect_output(print(summary(x)), "scan = TRUE: 263 labelled, 166 not")
  expect_output(print(x), "FALSE (86 labelled", fixed = TRUE)
})

test_that("dropping the rows says where the truth was missing, if that differs by score", {
  expect_refused(tally_labels(liver_scans, y, scan, counts = k), "labelled_within")
  x <- tally_labels(liver_scans, y, scan, counts = k, na_rm = TRUE)
  expect_match(assess(c(x, x), recall)$note, "39% of the flagged cases and 63% of the others")
  rows <- audit_rows()
  expect_match(assess(tally_scores(rows, y, old, na_rm = TRUE), auc)$note, "of the high scores")
  expect_no_match(assess(tally_scores(rows, y, loss, na_rm = TRUE), auc)$note, "high scores")
})

test_that("bad labelling, and what has no meaning with it, is refused", {
  rows <- audit_rows(300)
  tally <- \(...) tally_scores(rows, y, old, ...)
  expect_refused(tally(labelled_prob = 100 * chance), "at most 1")
  expect_refused(tally(labelled_prob = chance * queue), "above 0")
  expect_refused(tally(labelled_prob = 1), "no label, although")
  expect_refused(tally(labelled_prob = chance, labelled_within = queue), "not both")
  expect_refused(tally(labelled_within = y), "`labelled_within` (y)")
  expect_refused(tally(labelled_within = queue, horizon = 1), "cannot be used with")
  x <- tally(labelled_within = queue)
  expect_refused(c(x, tally(labelled_within = site)), "how their rows were labelled")
  expect_refused(c(x, tally(na_rm = TRUE)), "how their rows were labelled")
  expect_refused(assess(x, auc, ci = ci_bootstrap(stratify = TRUE)), "partly labelled")
  expect_refused(assess(x, prevalence, ci = ci_analytic(proportion = "exact")), "labelled_within")
  many <- tally_classes(rows, y, probs = cbind(`0` = 1 - old, `1` = old), labelled_within = queue)
  expect_refused(assess(many, auc_pairs, ci = ci_bootstrap(20)), "keep the classes' sizes")
})

test_that("chances that the labels contradict are refused, once results are asked for", {
  rows <- audit_rows()
  tally <- \(rows, ...) tally_scores(rows, y, old, ...)
  chunks <- lapply(split(rows, is.na(rows$y)), tally, labelled_prob = chance)
  expect_refused(assess(chunks[[1]], oe_ratio), "Keep every row", "weights = 1 / chance")
  expect_refused(curve_roc(chunks[[1]]), "contradict")
  expect_refused(summary(chunks[[1]]), "contradict")
  printed <- \(x) toString(capture.output(print(x)))
  expect_no_match(printed(chunks[[1]]), "an estimated")
  expect_match(printed(c(chunks[[1]], chunks[[2]])), "an estimated")
  whole <- estimate_of(tally(rows, labelled_prob = chance), auc)
  expect_equal(estimate_of(c(chunks[[1]], chunks[[2]]), auc), whole)
  expect_refused(assess(tally(rows, labelled_prob = 1 - chance), auc), "contradict")
  queue <- transform(rows, y = replace(y, !queue, NA))
  expect_refused(assess(tally(queue, labelled_prob = chance), auc), "low chance", "and 0 do")
  many <- tally_classes(queue, y, 1 * queue, labelled_prob = chance)
  expect_refused(assess(many, accuracy), "contradict")
  expect_gt(cases_needed(tally(rows, labelled_prob = chance), prevalence, width = 0.05)$more, 0)

  expect_equal(
    estimate_of(tally(rows, labelled_prob = 0.9), auc), estimate_of(tally(rows, na_rm = TRUE), auc)
  )
  shops <- transform(rows, shop = shop %% 6, y = replace(all, shop %% 6 > 3, NA))
  expect_no_error(assess(tally(shops, labelled_prob = 0.3 + queue / 5, cluster = shop), auc))
})

test_that("strata with no unlabelled row say that those rows must be kept", {
  rows <- audit_rows()
  note <- \(rows) assess(tally_scores(rows, y, old, labelled_within = queue), auc)$note
  expect_match(note(rows[!is.na(rows$y), ]), "Keep the unlabelled rows")
  expect_false(grepl("Keep the unlabelled rows", note(rows)))
})

local_packing <- function(frame = parent.frame()) {
  least <- least_packed_rows
  withr::defer(utils::assignInNamespace("least_packed_rows", least, "hitmiss"), frame)
  utils::assignInNamespace("least_packed_rows", 1, "hitmiss")
}

test_that("packing the rows with no label changes no result", {
  rows <- transform(audit_rows(900), exact = new + w / 1e4, w = replace(w, 1:3, 0))
  rows$exact[4:6] <- NA
  tallies <- list(
    \() tally_scores(rows, y, exact, labelled_within = queue, weights = w, na_rm = TRUE),
    \() tally_scores(rows, 1 * y, old, labelled_prob = chance, cluster = shop, by = site),
    \() tally_scores(rows, y, c(old, new), labelled_within = c(queue, site), amounts = loss)
  )
  results <- \(x) list(
    assess(at_threshold(x, 0.2), recall, flag_rate, auc, brier, ci = with_errors),
    assess(at_top(x, 40), precision), assess(x, oe_ratio), curve_roc(x), capture.output(x)
  )
  expected <- lapply(tallies, \(tally) results(tally()))
  local_packing()
  for (at in seq_along(tallies)) {
    x <- tallies[[at]]()
    expect_lt(length(ledgers_of(x)[[1]]$truth), 450)
    expect_equal(results(x), expected[[at]])
  }
  x$packed$groups$exit[[1]] <- 99L
  expect_error(assess(x), "damaged")
  chance <- replace(rows$chance, rows$queue, 1)
  expect_refused(tally_scores(rows, y, old, labelled_prob = !!chance), "no label, although")
})

test_that("at another prevalence, the labelled cases stand for all the rows", {
  rows <- audit_rows()
  x <- tally_scores(rows, y, new, labelled_within = queue, amounts = loss)
  weight <- stratum_weights(rows, rows$queue)
  peer <- tally_scores(rows, all, new, weights = !!weight, amounts = loss)
  both <- function(x) {
    x <- at_prevalence(at_threshold(x, 0.3), 0.02)
    estimate_of(x, precision, flag_rate, mean_score, average_precision, total(loss))
  }
  expect_equal(both(x), both(peer))
  expect_equal(estimate_of(at_prevalence(at_top(x, 50), 0.02), n_flagged, k = tp + fp), c(50, 50))

  # The mean score is two classes' means, each a ratio of two totals.
  skip_if_not_installed("survey")
  rows <- transform(rows, seen = !is.na(y), high = y * new, low = (1 - y) * new)
  design <- survey::twophase(list(~1, ~1), strata = list(NULL, ~queue), subset = ~seen, data = rows)
  means <- survey::svymean(~ high + low + y, design)
  peer <- survey::svycontrast(means, quote(0.4 * high / y + 0.6 * low / (1 - y)))
  found <- assess(at_prevalence(x, 0.4), mean_score, ci = with_errors)
  expect_equal(found$std.error / as.vector(survey::SE(peer)), 1, tolerance = 0.005)
})

test_that("its rows give the same tally again", {
  rows <- audit_rows(300)
  x <- tally_scores(rows, y, old, labelled_within = queue, by = site, amounts = loss)
  back <- tibble::as_tibble(x)
  expect_equal(sum(back$n[is.na(back$truth)]), sum(is.na(rows$y)))
  again <- tally_scores(
    back, truth, old, labelled_within = queue, by = site, amounts = loss, counts = n
  )
  results <- \(x) assess(at_threshold(x, 0.2), auc, fn(loss))
  expect_equal(results(again), results(x))
  x <- tally_labels(rows, y, queue, labelled_prob = chance, weights = w)
  again <- tibble::as_tibble(x) |>
    tally_labels(truth, queue, labelled_prob = labelled_prob, weights = weight, counts = n)
  expect_equal(assess(again), assess(x))
})

test_that("many classes have all their metrics, and their classes pool", {
  rows <- transform(audit_rows(), y = y + (y & loss > 1), all = all + (all & loss > 1))
  probs <- with(rows, cbind(`0` = 1 - new, `1` = new * old, `2` = new * (1 - old)))
  x <- tally_classes(rows, y, probs = probs, labelled_within = queue)
  peer <- tally_classes(rows, all, probs = probs, weights = !!stratum_weights(rows, rows$queue))
  both <- \(x) estimate_of(x, auc_pairs, top_k_accuracy(2))
  expect_equal(both(x), both(peer))
  errors <- \(x, ...) assess(x, ..., ci = with_errors)$std.error
  expect_equal(errors(x, top_k_accuracy(1)), errors(x, accuracy), tolerance = 1e-3)
  two <- tally_classes(rows, y > 0, probs = cbind(`FALSE` = 1 - new, `TRUE` = new),
                       labelled_within = queue)
  expect_equal(errors(two, auc_pairs), errors(two, auc, average = "macro"))

  x <- tally_classes(rows, y, (new > 0.2) + (new > 0.5), labelled_within = queue)
  share <- as.vector(prop.table(table((rows$new > 0.2) + (rows$new > 0.5))))
  found <- assess(x, flag_rate, average = "none", ci = with_errors)
  expect_equal(found$estimate, share)
  expect_equal(found$std.error, sqrt(share * (1 - share) / 1500))
  pooled <- tally_pool(tally_each_class(x))
  expect_equal(estimate_of(pooled, recall), estimate_of(x, accuracy))
  expect_equal(errors(pooled, recall) / errors(x, accuracy), 1, tolerance = 0.01)
})

test_that("labels are planned for a test's power, and for clustered rows", {
  rows <- data.frame(flag = 1, y = c(1, 0, NA), k = c(65, 35, 99900))
  x <- tally_labels(rows, y, flag, counts = k, labelled_within = flag)
  plan <- cases_needed(x, precision, power = 0.8, .margin = 0.5)
  plain <- cases_needed(tally_counts(tp = 65, fp = 35, fn = 0, tn = 0), precision, power = 0.8,
                        .margin = 0.5)
  expect_equal(plan$n / plain$n, 1, tolerance = 0.05)

  rows <- audit_rows()
  labels <- function(...) {
    x <- tally_scores(rows, y, old, labelled_within = queue, ...)
    sum(cases_needed(x, prevalence, width = 0.05)$n)
  }
  expect_equal(labels(cluster = loss) / labels(), 1, tolerance = 0.05)
  # Shops that are all of one class leave an error that no labels remove.
  rows$shop <- ceiling(rank(rows$all, ties.method = "first") / 25)
  expect_equal(labels(cluster = shop), NA_real_)
})

test_that("metric_value() reads the packed rows, and checks the chances", {
  rows <- audit_rows(600)
  local_packing()
  value <- \(...) metric_value(rows$y, rows$old, ..., labelled_within = rows$queue)
  weight <- stratum_weights(rows, rows$queue)
  expect_equal(value("auc"), metric_value(rows$all, rows$old, weights = weight))
  expect_equal(value("mean_score"), mean(rows$old))
  expect_equal(value("n_flagged", threshold = 0.1), sum(rows$old >= 0.1))
  wrong <- ifelse(rows$queue, 0.01, 0.9)
  expect_refused(metric_value(rows$y, rows$old, labelled_prob = wrong), "labels contradict")
})

test_that("a threshold a hair off a decimal stays put where a packed row has that score", {
  rows <- audit_rows(600)
  rows$old[which(is.na(rows$y) & rows$site == "b")[1:20]] <- 0.1 * 3
  rows$old[which(is.na(rows$y))[101:130]] <- 0.3
  local_packing()
  x <- tally_scores(rows, y, old, labelled_within = queue, by = site)
  expect_true(is_packed(x))
  cut <- ifelse(rows$site == "b", 0.1 * 3, 0.3)
  flagged <- as.vector(tapply(rows$old >= cut, rows$site, sum))
  expect_equal(estimate_of(at_threshold(x, 0.1 * 3), n_flagged), flagged)
})

test_that("rounding error makes no design effect for the share that a budget flags", {
  rows <- audit_rows(600)
  limits <- function(scale) {
    x <- tally_scores(rows, all, new, weights = w * !!scale, cluster = shop)
    assess(at_top(x, c(20, 50, 100, 150)), flag_rate)[c("conf.low", "conf.high")]
  }
  for (scale in c(3, 0.7, 11)) expect_equal(limits(scale), limits(1))
})
