# The core picks a path by the data and the processor; all must give the same tally.

test_that("ordered scores, few scores and the sort agree, with and without vector instructions", {
  set.seed(12)
  size <- 3e5
  y <- rbinom(size, 1, 0.3)
  normal <- rnorm(size) + y
  shapes <- list(
    distinct = normal,
    one_tie = replace(normal, 1, normal[[2]]),
    few = round(normal, 2),
    integers = as.integer(normal * 3),
    too_many = c(rep(0, 10), round(normal[-(1:10)], 4)),
    piled = plogis(12 * normal)
  )
  for (p in shapes) {
    run <- function(order, direction = "higher") {
      x <- tally_scores(truth = y[order], score = p[order], direction = direction)
      list(x, assess(x, auc, ci = NULL)$estimate)
    }
    expected <- run(seq_len(size))
    table <- expected[[1]]$tables[[1]]
    expect_identical(table$score, sort(unique(as.double(p)) + 0, decreasing = TRUE))
    expect_identical(
      table$positive$cases,
      tabulate(match(p[y == 1], table$score), length(table$score))
    )
    expect_equal(expected[[2]], (mean(rank(p)[y == 1]) - (sum(y) + 1) / 2) / sum(y == 0))
    expect_identical(run(order(p)), expected)
    expect_identical(run(order(-p)), expected)
    expect_identical(run(replace(order(p), c(70, 2e5), order(p)[c(2e5, 70)])), expected)
    expect_identical(run(order(p), "lower"), run(seq_len(size), "lower"))

    was_wide <- core_set_wide_vectors(FALSE)
    portable <- list(run(seq_len(size)), run(order(p)))
    core_set_wide_vectors(was_wide)
    expect_identical(portable, list(expected, expected))
  }
})

test_that("a long curve's key columns behave as plain vectors", {
  set.seed(13)
  x <- tally_scores(truth = rep(0:1, 4e4), score = list(a = runif(8e4), b = rnorm(8e4)))
  expected <- rep(c("a", "b"), lengths(lapply(x$tables, `[[`, "score")))
  expect_identical(curve_pr(x)$classifier[c(1, 1e5)], c("a", "b"))
  expect_identical(curve_pr(x)$prevalence, rep(0.5, length(expected)))
  expect_identical(unserialize(serialize(curve_pr(x), NULL))$classifier, expected)
  expect_identical(vctrs::vec_slice(curve_pr(x), TRUE)$classifier, expected)

  curve <- curve_pr(x)
  edited <- curve
  edited$classifier[[2]] <- "c"
  expect_identical(edited$classifier[1:3], c("a", "c", "a"))
  expect_identical(curve$classifier, expected)

  sizes <- as.vector(table(expected))
  expect_identical(curve_pr(x)$curve_rows[c(1, 1e5)], sizes)
  expect_identical(unserialize(serialize(curve_pr(x), NULL))$curve_rows, rep(sizes, sizes))
  edited$curve_rows[[2]] <- NA
  expect_identical(edited$curve_rows[1:3], c(sizes[[1]], NA, sizes[[1]]))
  expect_identical(curve$curve_rows, rep(sizes, sizes))
  keys <- list(key = c(7L, 8L, NA, 9L))
  expect_identical(repeat_columns(keys, c(1e5, 0, 2, 1))$key, rep(keys$key, c(1e5, 0, 2, 1)))
})

test_that("quantiles of replicates are R's own, whatever lies far out or is undefined", {
  withr::local_seed(1)
  plain <- rnorm(333)
  shapes <- list(
    plain, round(plain), exp(200 * plain), plain * 1e-320, plain * 5e307, rep(2, 333),
    replace(plain, 1:40, c(Inf, -Inf, NaN, NA)), replace(plain, seq(1, 333, 8), Inf),
    replace(plain, -2, NA), rep(NaN, 333)
  )
  found <- replicate_limits(unlist(shapes), 333, 0.9)
  expected <- sapply(shapes, quantile, c(0.05, 0.5, 0.95), na.rm = TRUE, names = FALSE)
  for (level in 1:3) {
    expect_equal(Map(nan_as_na, found[[level]]), as.list(expected[level, ]))
  }
  expect_equal(found$defined, sapply(shapes, \(values) sum(!is.na(values))))
})

test_that("draws of many classes are the same with and without vector instructions", {
  withr::local_seed(1)
  x <- tally_classes(truth = rep(1:4, 50), predicted = sample(4, 200, TRUE), weights = rexp(200))
  run <- \() assess(x, f1, kappa, gap = recall - fpr, average = c("none", "macro", "weighted"))
  expected <- run()
  was_wide <- core_set_wide_vectors(FALSE)
  withr::defer(core_set_wide_vectors(was_wide))
  expect_identical(run(), expected)
})

long_rows <- function(size = 1.4e5) {
  set.seed(4)
  y <- rbinom(size, 1, 0.4)
  data.frame(
    y, s = plogis(rnorm(size) + y - 1), rival = plogis(rnorm(size) + y - 1), w = rlnorm(size)
  )
}

test_that("a table of several stretches has the estimates and errors of the plain formulas", {
  rows <- long_rows()
  y <- rows$y
  s <- rows$s
  found <- assess(
    tally_scores(rows, y, s), auc, brier, log_loss, calibration_slope, average_precision, ks,
    ci = ci_analytic(std_error = TRUE)
  )
  placements <- split((rank(s) - ave(s, y, FUN = rank)) / ifelse(y == 1, sum(1 - y), sum(y)), y)
  losses <- list((y - s)^2, -dbinom(y, 1, s, log = TRUE))
  fit <- glm(y ~ qlogis(s), family = binomial, control = list(epsilon = 1e-14))
  ranked <- y[order(-s)]
  expect_equal(found$estimate, tolerance = 1e-11, c(
    mean(placements$`1`), vapply(losses, mean, 0), coef(fit)[[2]],
    mean((cumsum(ranked) / seq_along(y))[ranked == 1]),
    max(cumsum(ranked) / sum(y) - cumsum(1 - ranked) / sum(1 - y))
  ))
  design <- model.matrix(fit)
  bread <- solve(crossprod(design * sqrt(fitted(fit) * (1 - fitted(fit)))))
  expect_equal(found$std.error[1:4], tolerance = 1e-8, sqrt(c(
    sum(vapply(placements, \(own) var(own) / length(own), 0)),
    vapply(losses, \(loss) sum((loss - mean(loss))^2) / length(loss)^2, 0),
    sum(((design * (y - fitted(fit))) %*% bread[, 2])^2)
  )))
})

test_that("a long table's fit is glm's, however its scores and weights lie", {
  set.seed(5)
  size <- 4e4
  normal <- rnorm(size)
  shapes <- list(
    piled = list(logit = 8 * normal - 40 * (normal < 0) * normal^2, slope = 0.1),
    gapped = list(logit = normal / 100 + sample(c(-6, 0, 3), size, TRUE), slope = 1),
    sharp = list(logit = normal, slope = 800),
    rare = list(logit = normal - 7, slope = 1),
    weighted = list(logit = normal, slope = 0.7, w = rlnorm(size, sdlog = 4))
  )
  for (shape in shapes) {
    s <- pmin(pmax(plogis(shape$logit), 1e-200), 1 - 1e-14)
    y <- rbinom(size, 1, plogis(shape$slope * qlogis(s)))
    w <- shape$w %||% rep(1, size)
    x <- tally_scores(truth = y, score = s, weights = !!shape$w)
    found <- assess(x, calibration_slope, ci = ci_analytic(std_error = TRUE))
    fit <- glm(
      y ~ qlogis(s), quasibinomial, weights = w / mean(w), start = c(0, shape$slope),
      control = list(epsilon = 1e-14)
    )
    design <- model.matrix(fit)
    bread <- solve(crossprod(design * sqrt(w * fitted(fit) * (1 - fitted(fit)))))
    expect_equal(found$estimate, coef(fit)[[2]], tolerance = 1e-8)
    error <- sqrt(sum(((design * w * (y - fitted(fit))) %*% bread[, 2])^2))
    expect_equal(found$std.error, error, tolerance = 1e-6)
  }
})

test_that("a fit that the quadrature leads astray starts afresh", {
  set.seed(3)
  clump <- sample(4, 4e4, TRUE, c(0.83, 0.09, 0.02, 0.06))
  s <- plogis(c(-14, 1, 2.8, 4.2)[clump] + rnorm(4e4, 0, c(5e-6, 0.2, 1e-6, 1e-5)[clump]))
  y <- rbinom(4e4, 1, c(0, 0, 0.03, 1)[clump])
  fit <- suppressWarnings(glm(y ~ qlogis(s), binomial, epsilon = 1e-14, maxit = 200))
  found <- estimate_of(tally_scores(truth = y, score = s), calibration_slope)
  expect_equal(found, coef(fit)[[2]], tolerance = 1e-5)
})

test_that("long tables give the same bits on any threads, with and without vector instructions", {
  rows <- long_rows()
  tallies <- list(tally_scores(rows, y, s), tally_scores(rows, y, s, weights = w))
  run <- function(threads) {
    withr::local_options(hitmiss.threads = threads)
    lapply(tallies, assess, auc, average_precision, pr_auc, log_loss, oe_ratio, calibration_slope)
  }
  expected <- run(1)
  expect_identical(run(2), expected)
  was_wide <- core_set_wide_vectors(FALSE)
  withr::defer(core_set_wide_vectors(was_wide))
  expect_identical(run(2), expected)
})

test_that("a difference in KS is resampled only in the groups that are not large", {
  rows <- long_rows(6e4)
  rows$site <- rep(c("large", "small"), c(nrow(rows) - 200, 200))
  found <- assess_difference(tally_scores(rows, y, c(s, rival), by = site), ks)
  expect_identical(found$method, c("influence", "fixed-bootstrap"))
  alone <- lapply(split(rows, rows$site), \(own) {
    assess_difference(tally_scores(own, y, c(s, rival)), ks)
  })
  expect_identical(found$conf.low, c(alone$large$conf.low, alone$small$conf.low))

  large <- rows[rows$site == "large", ]
  flags <- lapply(large[c("s", "rival")], function(score) {
    ranked <- large$y[order(-score)]
    rank(-score) <= which.max(cumsum(ranked) / sum(ranked) - cumsum(1 - ranked) / sum(1 - ranked))
  })
  variances <- tapply(flags$rival - flags$s, large$y, \(gap) var(gap) / length(gap))
  reach <- qnorm(0.975) * sqrt(sum(variances))
  expect_equal((found$conf.high - found$estimate)[[1]] / reach, 1, tolerance = 1e-4)
})

test_that("many groups of several columns are sorted, and twins are found far apart", {
  set.seed(5)
  size <- 2 * texts_per_stretch + 1000
  by <- list(name = sprintf("n%06d", sample(size)), day = sample(c(2.5, -1, NA), size, TRUE))
  by <- lapply(by, \(column) c(column, column[1:50]))
  by$day[1:10] <- 7
  tally <- \() tally_scores(truth = seq_along(by$day) %% 2, score = seq_along(by$day), by = by)
  expected <- unique(as.data.frame(by))
  expected <- expected[order(expected$name, expected$day, method = "radix"), ]
  x <- expect_no_warning(tally())
  expect_identical(as.list(x$groups), as.list(expected))
  first <- x$tables[[1]]$score[x$tables[[1]]$starts[-1]]
  expect_identical(lapply(by, `[`, first), as.list(expected))
  by$name[[60]] <- sprintf("N%06d", size)
  expect_warning(tally(), "look alike")
})

test_that("rows that need no cleaning give the tally that cleaning would", {
  labelled <- structure(c(0, 1, 1), labels = c(well = 0, ill = 1))
  truths <- list(c(0, 1, 1), c(1L, 1L, 1L), c(0, 0, 0), c(TRUE, FALSE, TRUE), logical(3), labelled)
  for (y in truths) {
    for (s in list(c(0.2, -Inf, 0.2), 3:1, c(TRUE, FALSE, FALSE))) {
      rows <- list2DF(list(y = y, s = s))
      positive <- if (is.logical(y)) TRUE else 1
      expect_identical(tally_scores(rows, y, s), tally_scores(rows, y, s, positive = positive))
    }
  }
  expect_refused(tally_scores(data.frame(a = 1:3), c(0, 1), 1:2), "one value per row")
})
