# Reading clusters and strata, and adding tallies that have them.

test_that("chunks and pooled groups give the tally of all the rows, clusters matched by value", {
  rows <- clustered_rows()
  rows$flag <- as.numeric(rows$s > 0.5)
  makers <- list(
    \(data, ...) tally_scores(data, y, s, cluster = unit, ...),
    \(data, ...) tally_scores(data, y, c(s, s2), cluster = unit, strata = area, counts = k, ...),
    \(data, ...) tally_scores(data, y, c(s, s2), cluster = c(unit, k), paired = FALSE, ...),
    \(data, ...) tally_labels(data, y, flag, strata = area, weights = w, ...),
    \(data, ...) tally_classes(data, kind, named, cluster = unit, ...),
    \(data, ...) tally_classes(data, kind, probs = c(x, .pred_y, z), cluster = unit, ...)
  )
  first <- transform(rows[1:70, ], unit = as.double(unit), area = factor(area, letters[4:1]))
  for (make in makers) {
    expect_equal(c(make(first, by = g), make(rows[-(1:70), ], by = g)), make(rows, by = g))
    expect_equal(tally_pool(make(rows, by = g)), make(rows))
  }
  expect_refused(c(makers[[1]](rows), tally_scores(rows, y, s)), "`cluster` columns")
})

test_that("each classifier has its own intervals, paired or not, wide or long", {
  rows <- transform(clustered_rows(), case = 1:240)
  long <- rbind(transform(rows, model = "s", p = s), transform(rows, model = "s2", p = s2))
  read <- \(x) assess(at_threshold(x), auc, f1, ci = with_errors)
  for (design in list(list(cluster = "unit"), list(strata = "area"))) {
    tally <- \(...) rlang::inject(tally_scores(..., truth = "y", by = "g", !!!design))
    expected <- read(tally(rows, score = c("s", "s2")))
    expect_equal(read(tally(rows, score = c("s", "s2"), paired = FALSE)), expected)
    expect_equal(read(c(tally(rows, score = "s"), tally(rows, score = "s2"))), expected)
    expect_equal(read(tally(long, score = "p", classifier = "model")), expected)
    expect_equal(read(tally(long, score = "p", classifier = "model", id = "case")), expected)
  }
  long$unit[[1]] <- 99
  expect_refused(
    tally_scores(long, y, p, classifier = model, id = case, cluster = unit),
    "two values of `cluster`"
  )
})

test_that("counts are repeated rows, and a plain tally has no ledger", {
  rows <- clustered_rows()
  expect_equal(
    tally_scores(rows, y, s, counts = k, cluster = unit, strata = area),
    tally_scores(rows[rep(1:240, rows$k), ], y, s, cluster = unit, strata = area)
  )
  x <- tally_of(rep(0:1, 5e3), 1:1e4 / 7)
  expect_lt(as.numeric(object.size(x)), 16.5 * 1e4)
})

test_that("a missing or look-alike cluster is never passed over", {
  rows <- transform(clustered_rows(), unit = paste0("P", unit))
  rows$unit[1:2] <- c(NA, " ")
  expect_refused(tally_scores(rows, y, s, cluster = unit), "`cluster` (unit): 2 missing")
  expect_equal(estimate_of(tally_scores(rows, y, s, cluster = unit, na_rm = TRUE), n), 238)
  rows$unit[1:2] <- c("p7", "P7 ")
  expect_warning(tally_scores(rows, y, s, cluster = unit), "look alike", class = "hitmiss_warning")
  expect_refused(tally_scores(rows, y, s, cluster = units), "not a column")
  expect_refused(tally_of(rows$y, rows$s, strata = 1:2), "one value per row")
  expect_refused(tally_of(rows$y, rows$s, cluster = rows$uint), "gives NULL")
})

test_that("printing and the summary state the clusters and strata", {
  x <- tally_scores(clustered_rows(), y, s, cluster = unit, strata = area)
  views <- list(
    x, summary(x), summary(tally_classes(clustered_rows(), kind, named, cluster = unit))
  )
  for (shown in views) {
    expect_printed(shown, "Clusters: 40, by unit")
  }
  expect_printed(x, "Strata: 4, by area")
  expect_printed(x, "40 個，依 unit", lang = "zh-TW")
  lonely <- tally_scores(
    transform(clustered_rows(), area = pmin(unit, 3)), y, s, cluster = unit, strata = area
  )
  expect_match(assess(lonely, auc)$note, "single cluster or case (2)", fixed = TRUE)
})

test_that("pooling groups in which an id recurs gives a note, unless there are clusters", {
  withr::local_seed(1)
  rows <- transform(draw_rows(1), case = 1:60)
  repeats <- lapply(1:2, \(round) transform(rows, round = round, fold = sample(rep(1:3, 20))))
  long <- merge(do.call(rbind, repeats), data.frame(model = c("a", "b")))
  tally <- \(...) tally_scores(long, y, s, classifier = model, id = case, by = c(round, fold), ...)
  note_of <- \(x) unique(assess(x, auc)$note)
  expect_identical(note_of(tally()), NA_character_)
  expect_identical(note_of(tally_pool(tally(), fold)), NA_character_)
  expect_match(note_of(tally_pool(tally(), round)), "The same `id`", all = FALSE)
  expect_match(note_of(tally_pool(tally_pool(tally(), fold))), "Tally with `cluster`")
  expect_identical(note_of(tally_pool(tally(cluster = case))), NA_character_)
})

test_that("a damaged design is an error", {
  whole <- tally_scores(clustered_rows(), y, s, cluster = unit, strata = area)
  edits <- rlang::exprs(
    x$tables[[1]]$ledger$cluster[1] <- 41L, x$tables[[1]]$ledger$cluster <- NULL,
    x$tables[[1]]$ledger <- NULL,
    x$design$stratum[1] <- 9L, x$design$sampled[1] <- 1, x$design$keys <- NULL, x$design <- NULL
  )
  for (edit in edits) {
    x <- whole
    eval(edit)
    expect_refused(assess(x, auc), "damaged")
    expect_refused(assess(x, auc, ci = ci_bootstrap(50)), "damaged")
    expect_refused(c(x, whole), "damaged")
  }
})

test_that("a cluster's value may be any kind of key, in any order of the rows", {
  rows <- clustered_rows()
  result <- \(unit, at = seq_len(nrow(rows))) {
    assess(tally_scores(truth = rows$y[at], score = rows$s[at], cluster = unit[at]), auc)
  }
  plain <- result(rows$unit)
  expect_equal(result(as.Date("2020-01-01") + rows$unit, rev(seq_len(nrow(rows)))), plain)
  expect_equal(result(1e12 - rows$unit), plain)
})

test_that("added tallies match their cluster columns by name, and dates only with dates", {
  rows <- transform(clustered_rows(), day = as.Date("2020-01-01") + unit)
  tally <- \(data, ...) tally_scores(data, y, s, ...)
  expect_identical(
    c(tally(rows, cluster = c(unit, k)), tally(rows, cluster = c(k, unit))),
    tally(rbind(rows, rows), cluster = c(unit, k))
  )
  expect_refused(c(tally(rows, cluster = unit), tally(rows, cluster = k)), "`cluster` columns")
  timed <- transform(rows, day = as.POSIXct(day))
  expect_refused(c(tally(rows, cluster = day), tally(timed, cluster = day)), "differ in type")
})

test_that("a vector of small codes never passes for the places of columns", {
  rows <- data.frame(y = rep(0:1, 6), s = 1:12, site = rep(1:3, 4), half = rep(1:2, each = 6))
  for (arg in c("by", "cluster", "strata", "labelled_within")) {
    for (codes in rlang::exprs(rows$site, c(half, all_of(rows$site)), !!rows$site, rows$stie)) {
      given <- rlang::set_names(list(codes), arg)
      expect_refused(rlang::inject(tally_scores(rows, y, s, !!!given)), arg, "name alone")
    }
  }
  expect_refused(hitmiss(rows, y, s, cluster = rows$site), "name alone")
  x <- tally_scores(rows, y, s, by = c(site, half))
  expect_refused(tally_pool(x, over = rows$half), "must name grouping columns")
  expect_refused(tally_pool(x, over = rows$hlaf), "must name grouping columns")
  expect_refused(report_validation(rows, "y", "s", cluster = site), "in quotes")
  expect_identical(tally_scores(rows, y, s, by = 3:4), x)
  expect_identical(tally_scores(rows, y, s, by = list()$by), tally_scores(rows, y, s))
  expect_identical(tally_scores(rows, y, s, by = -c(y, s, )), x)
})

test_that("an argument that a wrapper was not given is left out", {
  rows <- data.frame(y = rep(0:1, 6), s = 1:12)
  wrapper <- \(own) tally_scores(rows, y, s, by = {{ own }}, weights = {{ own }})
  expect_identical(wrapper(), tally_scores(rows, y, s))
})
