answer_rows <- function(size = 300, classes = c("no", "yes")) {
  withr::local_seed(30)
  y <- sample(classes, size, replace = TRUE)
  hard <- stats::runif(size)
  guess <- function(skill, shyness) {
    said <- ifelse(hard + stats::rnorm(size, 0, 0.2) < skill, y, sample(classes, size, TRUE))
    said[hard + stats::rnorm(size, 0, 0.3) > shyness] <- "unsure"
    replace(said, stats::runif(size) < 0.04, NA)
  }
  data.frame(
    y = y, a = guess(0.6, 0.9), b = guess(0.5, 0.7), w = stats::runif(size, 1, 4),
    loss = stats::rexp(size), gain = stats::rnorm(size), site = c("n", "s"),
    person = sample(60, size, TRUE), layer = sample(3, size, TRUE), id = seq_len(size)
  )
}

silent <- c("unsure", NA)

two_of <- function(rows, ..., abstain = silent) {
  tally_labels(rows, "y", c("a", "b"), positive = "yes", abstain = abstain, ...)
}

many_of <- function(rows, ...) tally_classes(rows, y, c(a, b), abstain = silent, ...)

recode_both <- function(rows, recode) replace(rows, c("a", "b"), lapply(rows[c("a", "b")], recode))

numbers_of <- function(result) {
  as.data.frame(result)[intersect(c("estimate", "conf.low", "conf.high", "p.value"), names(result))]
}

expect_same <- function(found, wanted, ...) expect_equal(numbers_of(found), numbers_of(wanted), ...)

test_that("no answer is wrong in the cells, and is not flagged", {
  rows <- answer_rows()
  opposite <- ifelse(rows$y == "yes", "no", "yes")
  wrong <- recode_both(rows, \(said) ifelse(said %in% silent, opposite, said))
  flagged <- recode_both(rows, \(said) replace(said, said %in% silent, "no"))
  answered <- recode_both(rows, \(said) ifelse(said %in% silent, "no", "yes"))
  limits <- c("estimate", "conf.low", "conf.high")
  for (design in list(NULL, rlang::exprs(weights = w), rlang::exprs(by = site, cluster = person))) {
    x <- rlang::inject(two_of(rows, !!!design))
    plain <- \(rows) rlang::inject(two_of(rows, abstain = NULL, !!!design))
    for (verb in c(assess, assess_difference)) {
      # Under weights, the case that a cell did not show is as heavy as those of any one answer.
      expect_same(
        verb(x, recall, npv)[limits], verb(plain(wrong), recall, npv)[limits],
        tolerance = if (x$weighted) 0.05 else 1e-10
      )
      expect_same(verb(x, flag_rate, n_flagged), verb(plain(flagged), flag_rate, n_flagged))
    }
    expect_same(assess(x, answer_rate), assess(plain(answered), flag_rate))
  }
  expect_equal(swap_set(two_of(rows)), swap_set(two_of(flagged, abstain = NULL)))
  expect_equal(
    assess(two_of(rows, amounts = loss), answer_rate(loss), flag_rate(loss))$estimate[1:2],
    with(rows, c(sum(loss[!a %in% silent]), sum(loss[a %in% "yes"])) / sum(loss))
  )
})

test_that("the answer rate has Wilson's interval and McNemar's test, with any classes", {
  for (classes in list(c("no", "yes"), c("2", "10", "33"))) {
    rows <- answer_rows(classes = classes)
    x <- if (length(classes) == 2) two_of(rows) else many_of(rows)
    a <- !rows$a %in% silent
    b <- !rows$b %in% silent
    for (tally in list(x, at_answered(x))) {
      found <- assess(tally, recall, answer_rate, accuracy, .counts = TRUE)
      found <- found[found$metric == "answer_rate", ][1, ]
      expect_equal(c(found$numerator, found$denominator), c(sum(a), 300))
      wilson <- stats::prop.test(sum(a), 300, correct = FALSE)$conf.int
      expect_equal(c(found$conf.low, found$conf.high), as.vector(wilson))
      expect_identical(found$note, NA_character_)
    }
    exact <- stats::binom.test(sum(a & !b), sum(a != b))$p.value
    expect_equal(assess_difference(x, answer_rate)$p.value, exact)
    expect_true("answer_rate" %in% assess(x)$metric)
  }
})

test_that("with many classes no answer is a miss, and never a class", {
  rows <- answer_rows(classes = c("2", "10", "33"))
  stray <- tally_classes(recode_both(rows, \(said) replace(said, said %in% silent, 99)), y, c(a, b))
  rows$y <- factor(rows$y, c("2", "10", "33", "unsure"))
  found <- assess(many_of(rows), accuracy, kappa, recall, f1, flag_rate)
  expect_same(found, assess(stray, accuracy, kappa, recall, f1, flag_rate))
  expect_true(all(is.na(found$note)))
  expect_identical(unique(found$class), c(NA, "2", "10", "33"))
})

test_that("at_answered() gives each classifier its own answered rows", {
  rows <- answer_rows()
  own <- rows[!rows$b %in% silent, ]
  found <- two_of(rows, by = site, weights = w, amounts = loss) |>
    at_answered() |>
    assess(n, prevalence, f1, flag_rate, fn(loss))
  wanted <- tally_labels(own, y, b, positive = "yes", by = site, weights = w, amounts = loss)
  wanted <- assess(wanted, n, prevalence, f1, flag_rate, fn(loss))
  expect_same(found[found$classifier == "b", ], wanted)
  expect_match(found$note, "no answer are left out")

  rows <- answer_rows(classes = 1:3)
  found <- assess(at_answered(many_of(rows)), accuracy, kappa("linear"), f1)
  wanted <- tally_classes(rows[!rows$b %in% silent, ], y, b)
  expect_same(found[found$classifier == "b", ], assess(wanted, accuracy, kappa("linear"), f1))
})

test_that("a difference of answered cases allows for those that both answered", {
  # Each side is a ratio over its own cases, and the influences are subtracted case by case.
  error_of <- function(rows, weight, cluster = rows$id) {
    sides <- lapply(rows[c("a", "b")], function(said) {
      own <- weight * !said %in% silent
      right <- (said == rows$y) %in% TRUE
      own * (right - sum(own * right) / sum(own)) / sum(own)
    })
    sums <- rowsum(sides$b - sides$a, cluster)
    sqrt(sum(sums^2) * length(sums) / (length(sums) - 1))
  }
  found <- function(x, ...) {
    assess_difference(at_answered(x), ..., ci = ci_analytic(std_error = TRUE))$std.error
  }
  rows <- answer_rows()
  expect_equal(found(two_of(rows), accuracy), error_of(rows, 1))
  expect_equal(found(two_of(rows, weights = w), accuracy), error_of(rows, rows$w))
  expect_equal(found(two_of(rows, cluster = person), accuracy), error_of(rows, 1, rows$person))
  expect_equal(
    found(two_of(rows, weights = w, amounts = c(gain, loss)), accuracy(loss)),
    error_of(rows, rows$w * rows$loss)
  )
  few <- rows[1:30, ]
  expect_equal(found(two_of(few, amounts = loss), accuracy(loss)), error_of(few, few$loss))
  rows <- answer_rows(classes = letters[1:3])
  expect_equal(found(many_of(rows), accuracy), error_of(rows, 1))
  expect_equal(
    found(many_of(rows), recall, f1), found(many_of(rows, cluster = id), recall, f1)
  )
})

test_that("chunks, pools, subsets, long rows and saved tallies agree", {
  rows <- answer_rows()
  long <- rbind(transform(rows, model = "a", said = a), transform(rows, model = "b", said = b))
  makers <- list(
    list(two_of, \(...) tally_labels(..., positive = "yes")), list(many_of, tally_classes)
  )
  for (maker in makers) {
    of <- maker[[1]]
    for (setting in c(identity, at_answered)) {
      read <- \(x) assess_difference(x, accuracy, answer_rate)
      wanted <- read(setting(of(rows)))
      is_full <- !rows$a %in% silent & !rows$b %in% silent
      expect_equal(read(c(setting(of(rows[is_full, ])), setting(of(rows[!is_full, ])))), wanted)
      expect_equal(read(tally_pool(setting(of(rows, by = site)))), wanted)
      expect_equal(read(unserialize(serialize(setting(of(rows)), NULL))), wanted)
      paired <- maker[[2]](long, y, said, classifier = model, id = id, abstain = silent)
      expect_equal(read(setting(paired)), wanted)
      apart <- maker[[2]](long, y, said, classifier = model, abstain = silent)
      expect_equal(assess(setting(apart)), assess(setting(of(rows))))
      expect_same(
        read(subset(setting(of(rows, by = site)), site == "s")),
        read(setting(of(rows[rows$site == "s", ])))
      )
      sites <- setting(of(rows, by = site))
      expect_same(
        assess_difference(sites, accuracy, answer_rate, between = site, .against = "rest")[5:8, ],
        assess_difference(sites, accuracy, answer_rate, between = site)
      )
    }
  }
  back <- tibble::as_tibble(two_of(rows))
  back <- tally_labels(back, truth, c(a, b), positive = "yes", counts = n, abstain = NA)
  expect_equal(confusion_matrix(back), confusion_matrix(two_of(rows)))
})

test_that("a database gives the tally of its rows", {
  engine <- local_engine()
  rows <- answer_rows()
  table <- engine$upload(rows, "answers")
  for (of in c(two_of, many_of)) {
    expect_equal(assess(of(table, weights = w)), assess(of(rows, weights = w)))
  }
})

test_that("the confusion matrix has a column for no answer, and no row", {
  for (classes in list(c("yes", "no"), c("a", "b", "c"))) {
    rows <- answer_rows(classes = classes)
    of <- if (length(classes) == 2) two_of else many_of
    confusion <- confusion_matrix(of(rows, weights = w))
    said <- factor(replace(rows$b, rows$b %in% silent, "(no answer)"), c(classes, "(no answer)"))
    wanted <- tapply(rows$w, list(truth = factor(rows$y, classes), predicted = said), sum)
    expect_equal(unclass(as.table(confusion)[, , 2]), wanted)
    expect_output(print(confusion), "No answer +Total")
    expect_output(print(summary(of(rows))), "Answer rate +0.[0-9]+ [(]")
    expect_output(print(summary(of(rows))), "No answer +Total")
    expect_output(print(confusion, lang = "zh-TW"), say("label.no_answer", lang = "zh-TW"))
    axes <- ggplot2::layer_scales(autoplot(confusion, classes = 2))
    expect_identical(axes$x$get_labels()[[3]], "No answer")
    expect_length(axes$y$get_labels(), 2)
    expect_identical(levels(confusion_matrix(at_answered(of(rows)))$predicted), classes)
  }
})

test_that("a classifier may answer nothing, or everything", {
  rows <- data.frame(y = c(TRUE, TRUE, FALSE), a = NA, b = c("1", "0", "0"), c = c("1", " ", "0"))
  for (of in c(tally_labels, tally_classes)) {
    x <- of(rows, y, c(a, b, c), abstain = NA)
    expect_equal(assess(x, accuracy, answer_rate)$estimate, c(0, 0, 2, 3, 2, 2) / 3)
    expect_equal(assess(at_answered(x), accuracy)$estimate, c(NA, 2 / 3, 1))
    gaps <- assess_difference(at_answered(x), accuracy, reference = "b")
    expect_equal(gaps$estimate, c(NA, 1 / 3))
    expect_identical(assess_difference(at_answered(x), recall, ci = NULL)$estimate[[1]], NA_real_)
    expect_output(print(x), "3 for a, 0 for b, 1 for c; counted as wrong")
    expect_identical(dim(as.table(confusion_matrix(of(rows, y, b, abstain = NA)))), 2:3)
  }
})

test_that("censoring weights do not depend on the order of the three answers", {
  skip_if_not_installed("survival")
  rows <- transform(survival::gbsg, said = cut(nodes, c(0, 2, 5, 99), c("0", "unsure", "1")))
  of <- function(rows) {
    tally_labels(rows, survival::Surv(rfstime, status), said, horizon = 1500, abstain = "unsure")
  }
  sorted_by <- \(key) assess(of(rows[order(key), ]), answer_rate, flag_rate, recall)
  found <- sorted_by(rows$said)
  expect_equal(found, sorted_by(rows$said != "unsure"))
  expect_equal(found$estimate[1:2], c(mean(rows$said != "unsure"), mean(rows$said == "1")))
  expect_error(at_answered(of(rows)), "horizon", class = "hitmiss_error")
})

test_that("a study of the answered cases is sized in all the cases that it must enrol", {
  rows <- answer_rows()
  needed <- function(x) cases_needed(x, accuracy, width = 0.05)$n[[1]]
  answered <- rows[!rows$a %in% silent, ]
  wanted <- needed(tally_labels(answered, y, a, positive = "yes")) * 300 / nrow(answered)
  expect_equal(needed(at_answered(two_of(rows))), wanted, tolerance = 0.002)

  x <- at_answered(two_of(rows))
  gap <- assess_difference(x, accuracy, .margin = -0.1, .alternative = "greater")
  plan <- cases_needed(x, accuracy, power = 0.8, .margin = -0.1, .alternative = "greater")
  z <- stats::qnorm(1 - gap$p.value)
  expect_equal(plan$n, 300 * ((1.645 + 0.8416) / (z - 0.8416))^2, tolerance = 0.1)
})

test_that("partly labelled rows may have no answer", {
  rows <- answer_rows()
  rows$a[is.na(rows$a)] <- "unsure"
  rows$y[rows$id %% ifelse(rows$a == "yes", 2, 3) != 0] <- NA
  weights_of <- \(rows) ave(!is.na(rows$y), rows$a, FUN = \(known) known / mean(known) + 0)
  accuracy_of <- \(rows) weighted.mean((rows$b == rows$y) %in% TRUE, weights_of(rows))
  answered <- rows[!rows$b %in% silent, ]
  for (of in c(two_of, many_of)) {
    x <- of(rows, labelled_within = a)
    found <- assess(x, accuracy, answer_rate)
    expect_equal(found$estimate[3:4], c(accuracy_of(rows), nrow(answered) / 300))
    expect_equal(assess(at_answered(x), accuracy)$estimate[[2]], accuracy_of(answered))
    compare <- \(x) assess_difference(at_answered(x), accuracy, answer_rate)
    expect_same(compare(x), compare(of(rows, labelled_within = a, cluster = id)))
    expect_equal(sum(confusion_matrix(x)$n), 600)
  }
})

test_that("a positive that the labels did not show, among cases with no answer, is a miss", {
  rows <- data.frame(
    said = rep(c("1", "0", "unsure"), each = 2), y = c(1, 0, 1, 0, 0, NA),
    n = c(95, 5, 5, 95, 10, 990)
  )
  of <- \(rows) tally_labels(rows, y, said, counts = n, labelled_within = said, abstain = "unsure")
  found <- assess(of(rows), recall)
  # A tenth of the 1,000 may well be positive, and the recall would then be 95 in 200.
  expect_lt(found$conf.low, 95 / 200)
  expect_gt(cases_needed(of(rows), recall, width = 0.3)$more[[3]], 0)
  # With none of them labelled, only the true positives are known.
  found <- assess(of(rows[-5, ]), tp, precision, answer_rate, flag_rate)
  expect_equal(found$estimate, c(95, NA, 200 / 1190, 100 / 1190))
})

test_that("the first call, the worst cases and ranks take `abstain`", {
  y <- c(1, 1, 0, 0)
  said <- c(1, 9, 0, NA)
  expect_equal(assess(hitmiss(y, said, abstain = c(9, NA)), accuracy)$estimate, 0.5)
  expect_equal(confusion_matrix(y, said, abstain = c(9, NA))$n, c(1, 0, 1, 0, 1, 1))
  expect_equal(worst_cases(y, said, abstain = c(9, NA), n = 2)$.row, c(2, 4))

  rows <- transform(answer_rows(), c = ifelse(id %% 5 == 0, NA, y))
  x <- at_answered(tally_labels(rows, y, c(a, b, c), positive = "yes", abstain = silent))
  ranks <- assess_ranks(x, accuracy)
  expect_equal(c(ranks$rank.low, ranks$rank.high), c(1, 2, 2, 1, 3, 3))
  expect_equal(assess(subset(x, select = c(a, b))), assess(at_answered(two_of(rows))))
})

test_that("what has no meaning is an error that shows the way out", {
  rows <- answer_rows()
  x <- two_of(rows)
  refuses <- \(call, pattern) expect_error(call, pattern, class = "hitmiss_error")
  refuses(two_of(rows, abstain = "unsure"), "abstain = NA")
  refuses(two_of(rows, abstain = NA), "mean no answer")
  refuses(two_of(rows, abstain = c("no", silent)), "class of `truth`")
  refuses(two_of(rows, abstain = list("unsure")), "one or more labels")
  refuses(tally_labels(rows, y, a, abstain = a == "unsure"), "Can't compute `abstain`")
  refuses(tally_classes(rows, y, a, probs = c(no = w, yes = w), abstain = NA), "apart")
  plain <- tally_labels(rows, y, y, positive = "yes")
  refuses(assess(plain, answer_rate), "abstain")
  refuses(at_answered(plain), "abstain")
  refuses(assess(x, recall / answer_rate), "joins `answer_rate` to `recall`")
  refuses(assess(x, flag_rate / answer_rate), "joins")
  refuses(assess(at_answered(x), n * answer_rate), "joins")
  refuses(assess(many_of(answer_rows(classes = 1:3)), kappa("linear")), "at_answered")
  refuses(c(x, at_answered(x)), "at_answered")
  refuses(swap_set(at_answered(x)), "same cases")
  refuses(assess_difference(at_answered(two_of(rows, paired = FALSE)), recall), "does not pair")
  expect_equal(assess(x, n * answer_rate)$estimate[[1]], sum(!rows$a %in% silent))
})
