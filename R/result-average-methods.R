# The methods of `average_over()` that give an interval: the scale that each pile is pooled on, and
# the columns that come of it.

new_pooling <- function(method, level, test_share, na_rm, has_level) {
  check_shares(level, single = TRUE)
  check_flag(na_rm)
  if (!is.null(test_share)) check_shares(test_share, single = TRUE)
  if (!is.null(test_share) && method != "corrected_t") {
    abort_call("{.arg test_share} is for {.code method = \"corrected_t\"}.")
  }
  if (has_level && method == "none") {
    abort_call(c(
      "{.arg level} is for an interval, and {.code method = \"none\"} gives none.",
      i = "Choose a {.arg method}, such as {.val corrected_t} for folds."
    ))
  }
  list(
    method = method, level = level, test_share = test_share, na_rm = na_rm,
    uses_errors = method %in% c("random_effects", "rubin"),
    noun = if (method %in% methods_for_groups) "groups" else "folds"
  )
}

methods_for_groups <- c("t", "random_effects", "rubin")

check_poolable <- function(result, kind, pooling) {
  if (pooling$method != "none" && kind != "table") {
    abort_call(c(
      "{.arg method} is for a table of metrics. An averaged curve has only its standard deviation.",
      i = "Pool its area instead: {.code x |> assess(auc) |> average_over(fold, method = ...)}."
    ))
  }
  if (pooling$uses_errors && is.null(result[["std.error"]])) {
    abort_data(c(
      "{.code method = \"{pooling$method}\"} needs the column {.field std.error}.",
      i = "{.fn assess} gives it with {.code ci = ci_analytic(std_error = TRUE)}.",
      i = "{.code method = \"t\"} needs only the estimates."
    ))
  }
  read <- if (pooling$uses_errors) c("std.error", "conf.low", "conf.high")
  for (name in intersect(read, names(result))) as_numbers(result[[name]], paste0("`", name, "`"))
}

# What `fold_means()` gives, with the method's columns. `keys` has a row for each pile.
pool_piles <- function(result, keys, pile, folds, notes, pooling) {
  scales <- pooling_scales(keys, result$estimate, pile, pooling$uses_errors)
  scales[c("alternative", "margin")] <- pile_claims(result, pile)
  rows <- linked_rows(result, lapply(scales, `[`, pile), pooling$uses_errors)
  is_lost <- !is.na(result$estimate) & is.na(rows$value)
  why <- new_note(if (pooling$uses_errors) "pool_no_error" else "pool_no_logarithm")
  notes <- join_notes(join_notes(notes, note_where(is_lost, why)), rows$note)
  means <- fold_means(replace(result$estimate, is_lost, NA), pile, folds, notes, pooling)

  is_spoilt <- pile %in% pile[is.infinite(rows$value) | (is.na(rows$value) & !pooling$na_rm)]
  kept <- which(!is_spoilt & !is.na(rows$value))
  fitted <- unique(pile[kept])
  own <- match(pile[kept], fitted)
  share <- test_shares(pooling, folds, pile)
  fit <- switch(pooling$method,
    random_effects = random_effects_pool(
      rows$value[kept], rows$variance[kept], own, tabulate(own), rows$is_coarse[kept]
    ),
    rubin = rubin_pool(rows$value[kept], rows$variance[kept], own, tabulate(own)),
    student_pool(rows$value[kept], own, tabulate(own), share[fitted] / (1 - share[fitted]))
  )
  fit <- lapply(fit, \(column) as.double(column)[match(seq_along(share), fitted)])
  fit$is_fitted <- seq_along(share) %in% fitted
  # One group is its own mean, whatever the method, and so are groups that all agree.
  at <- intersect(fitted, which(means$folds > 1 & !means$sd %in% 0))
  means$estimate[at] <- from_link(fit$centre, scales)[at]
  ends <- if (pooling$uses_errors) usual_ends(result$estimate, pile, scales, means$folds)
  columns <- pooled_limits(fit, scales, means$folds, pooling, ends)
  notes <- pooled_notes(columns, fit, scales, means$folds, share, pooling)
  c(means[c("estimate", "sd", "folds")], columns, list(note = join_notes(means$note, notes)))
}

# What the rows of each pile were tested for, which their mean then is.
pile_claims <- function(result, pile) {
  claims <- noted_claims(result)
  stated <- which(!is.na(claims$margin))
  first <- stated[match(seq_len(max(pile)), pile[stated])]
  list(claims$alternative[first] %|% "two.sided", claims$margin[first])
}

# The share of the cases that each pile's folds test on, or 0 where they share no training rows.
test_shares <- function(pooling, folds, pile) {
  if (pooling$method != "corrected_t" || !is.null(pooling$test_share)) {
    return(rep(pooling$test_share %||% 0, max(pile)))
  }
  count <- tabulate(pile[!duplicated(joint_id(pile, folds[[length(folds)]]))])
  if (any(count == 1 & tabulate(pile) > 1)) {
    abort_data(c(
      "The last column of {.arg over} must name the fold, and {.field {rev(names(folds))[[1]]}} has
       one value.",
      i = "Put the fold last, or give the share of the cases in each test set as {.arg test_share}."
    ))
  }
  1 / count
}

# For each pile: the `low` and `high` ends of its range, its `link`, and its `null` if it is a
# comparison. A metric that was renamed is not known, nor is one whose values belie its name.
pooling_scales <- function(keys, estimates, pile, uses_errors) {
  labels <- unique(as.character(keys$metric))
  terms <- lapply(labels, term_of_label)[match(keys$metric, labels)]
  range <- vapply(terms, \(term) term$range %||% c(-Inf, Inf), c(0, 0))
  is_comparison <- !is.na(keys[["reference"]] %||% rep(NA, nrow(keys)))
  is_ratio <- holds_ratios(keys)
  range[, is_comparison] <- outer(c(-1, 1), diff(range)[is_comparison])
  range[, is_ratio] <- c(0, Inf)
  range[, pile[which(estimates < range[1, pile] | estimates > range[2, pile])]] <- c(-Inf, Inf)

  is_positive <- range[1, ] == 0
  is_of_ratios <- vapply(terms, \(term) isTRUE(term$is_ratio), NA)
  link <- rep("own", nrow(keys))
  link[uses_errors & is_positive & range[2, ] < Inf] <- "logit"
  link[is_positive & (is_ratio | uses_errors & is_of_ratios)] <- "log"
  list(
    low = range[1, ], high = range[2, ], link = link,
    null = replace(as.double(is_ratio), !is_comparison, NA)
  )
}

# A name in a metric's call, as in `recall(loss)`, is taken for an amount that may be negative if
# the metric is a sum.
term_of_label <- function(label) {
  names <- all.vars(tryCatch(str2lang(label), error = \(error) NULL))
  read <- function(is_signed) {
    amounts <- rlang::rep_named(names, is_signed)
    tryCatch(output_term(string_output(label, label, amounts)), hitmiss_error = \(error) NULL)
  }
  read(TRUE) %||% read(FALSE)
}

# A logit is the logarithm of the odds of a value's place in its range.
to_link <- function(x, scales) {
  odds <- ifelse(scales$link == "logit", x / (scales$high - x), x)
  ifelse(scales$link == "own", x, log(pmax(odds, 0)))
}

from_link <- function(x, scales) {
  back <- ifelse(scales$link == "logit", scales$high * stats::plogis(x), exp(x))
  nan_as_na(as.double(pmin(pmax(ifelse(scales$link == "own", x, back), scales$low), scales$high)))
}

# list(value, variance, is_coarse, note) of each row, on its link. The value is NA if it cannot be
# pooled. A coarse one hangs on three cases or fewer.
linked_rows <- function(result, scales, uses_errors) {
  estimate <- as.double(result$estimate)
  value <- to_link(estimate, scales)
  if (!uses_errors) {
    return(list(value = replace(value, is.infinite(value) & is.finite(estimate), NA), note = NA))
  }
  slope <- 1 / estimate + ifelse(scales$link == "logit", 1 / (scales$high - estimate), 0)
  variance <- (result$std.error * ifelse(scales$link == "own", 1, slope))^2
  limit <- \(name) to_link(as.double(result[[name]] %||% rep(NA, length(value))), scales)
  low <- limit("conf.low")
  high <- limit("conf.high")
  z <- normal_quantile(0.95)
  is_flat <- which(variance == 0)
  variance[is_flat] <- ((high - low)[is_flat] / 2 / z)^2
  # A score limit lies z^2 cases from an empty cell, and half a case is put there instead.
  at_end <- which(is.infinite(value) & scales$link != "own")
  side <- sign(value[at_end])
  cases <- z^2 * exp(side * ifelse(side > 0, low[at_end], high[at_end]))
  is_share <- scales$link[at_end] == "logit"
  value[at_end] <- side * log((cases + 0.5 * is_share) / 0.5)
  variance[at_end] <- 1 / 0.5 + ifelse(is_share, 1 / (cases + 0.5), 0)
  is_usable <- is.finite(value) & is.finite(variance) & variance > 0
  is_moved <- is_usable & seq_along(value) %in% c(is_flat, at_end)
  list(
    value = replace(value, !is_usable, NA), variance = variance,
    is_coarse = is_moved | (scales$link != "own" & variance > 1 / 3),
    note = note_where(is_moved, new_note("pool_perfect"))
  )
}

# The end of its range at which half of a pile's values lie, or NA. Perfect values are pooled a
# little short of it.
usual_ends <- function(estimates, pile, scales, sizes) {
  is_usual <- \(end) 2 * tabulate(pile[which(estimates == end[pile])], length(sizes)) >= sizes
  lapply(scales[c("low", "high")], \(end) replace(end, !is_usual(end), NA))
}

pooled_limits <- function(fit, scales, sizes, pooling, ends) {
  error <- replace(fit$error, which(sizes < 2 | !is.finite(fit$error) | fit$error == 0), NA)
  around <- function(error, freedom) {
    limits <- around_centre(fit, t_quantile(pooling$level, freedom) * error, scales)
    Map(\(limit, end) ifelse(is.na(limit + end), limit, end), limits, ends %||% NA)
  }
  columns <- rlang::set_names(around(error, fit$freedom), c("conf.low", "conf.high"))
  if (!all(is.na(scales$null))) {
    statistic <- (fit$centre - to_link(scales$margin %|% scales$null, scales)) / error
    columns$p.value <- nan_as_na(sided_p_value(statistic, scales$alternative, pmax(fit$freedom, 1)))
  }
  if (pooling$method == "random_effects") {
    columns$tau <- replace(fit$tau, is.na(error), NA)
    new_error <- replace(fit$new_error, is.na(error) | sizes < 3, NA)
    columns[c("pred.low", "pred.high")] <- around(new_error, sizes - 2)
  }
  c(columns, list(method = note_where(!is.na(error), pooling$method)))
}

around_centre <- function(fit, reach, scales) {
  pull <- weights_pull(fit, scales)
  steps <- list(-reach - pmax(pull, 0), reach - pmin(pull, 0))
  lapply(steps, \(step) from_link(fit$centre + step, scales))
}

# The variance of a bounded value moves with the value, as a share's does, and so the weights of
# random effects bias the mean. To first order the bias is `pull`, after a logit's own has cancelled
# half; in simulation it is half as much again. In few or large groups it does not matter.
weights_pull <- function(fit, scales) {
  if (is.null(fit$noise)) {
    return(0)
  }
  width <- scales$high - scales$low
  share <- (from_link(fit$centre, scales) - scales$low) / width
  pull <- fit$noise * (0.5 - share) *
    ifelse(scales$link == "logit", 1, -2 / (width * share * (1 - share)))
  matters <- fit$freedom >= 5 & abs(pull) > fit$model_error / 4
  ifelse(matters & is.finite(width * pull) & is.na(scales$null), 1.5 * pull, 0)
}

pooled_notes <- function(columns, fit, scales, sizes, share, pooling) {
  given <- !is.na(columns$method)
  Reduce(join_notes, list(
    note_where(sizes == 1 & fit$is_fitted, new_note("interval.pool_one")),
    note_where(sizes > 1 & fit$error == 0, new_note("interval.pool_no_spread")),
    note_where(sizes > 1 & !pooling$uses_errors & scales$link == "log", new_note("pool_geometric")),
    note_where(given & share > 0, new_note("interval.test_share", format_key(signif(share, 3)))),
    note_where(given, claim_note(scales$alternative, scales$margin)),
    if (pooling$method == "random_effects") {
      random_effects_notes(given, fit, scales, sizes, pooling$level)
    }
  ))
}

random_effects_notes <- function(given, fit, scales, sizes, level) {
  wider <- around_centre(fit, t_quantile(level, sizes - 2) * fit$wider_error, scales)
  wider <- lapply(wider, \(limit) format_key(signif(limit, 3)))
  is_noisy <- given & sizes > 2 & fit$tau^2 < fit$noise
  Reduce(join_notes, list(
    note_where(given & weights_pull(fit, scales) != 0, new_note("interval.pool_pulled")),
    note_where(given & fit$is_floored, new_note("interval.pool_coarse")),
    note_where(given & sizes == 2, new_note("interval.pool_two")),
    note_where(is_noisy, new_note("interval.pool_noisy", wider[[1]], wider[[2]])),
    note_where(given & scales$link != "own", new_note("interval.tau_scale", scales$link))
  ))
}
