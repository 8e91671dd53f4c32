# The two things that a study is planned for. Each gives a list of: the values `asked`; the function
# to `assess` with, its `options` and its `level`; and `solve(pilot, run, sizes)`, which gives the
# `factor` by which to grow the tally, and a `note`, for each row and value. For other ways to
# grow it, `aim(a pilot's result)` gives the `strength()` of a result, which falls as its error
# rises; the `goal` for that, for each row and value; and each row's `note`.

most_planned_cases <- 1e10

# Perugini's safeguard: a pilot's gap is taken at the limit that the true one passes this often.
safeguard <- 0.8

width_study <- function(outputs, width, level) {
  check_widths(width, outputs)
  if (!is.null(names(width))) width <- unique(width)
  solve <- function(pilot, run, sizes) {
    doubled <- run(2)$estimate / pilot$result$estimate
    is_total <- !is.na(pilot$result$method) & (abs(doubled) > 1.5) %in% TRUE
    sharpness <- \(result) replace(1 / (result$conf.high - result$conf.low), is_total, NA)
    found <- reach_goals(pilot, run, sharpness, 1 / width, sizes)
    set_field(found, "note", join_notes(found$note, note_where(is_total, new_note("size_total"))))
  }
  aim <- \(result) list(
    strength = \(result) 1 / (result$conf.high - result$conf.low),
    goal = rep(1 / width, each = nrow(result)), note = rep(NA_character_, nrow(result))
  )
  list(
    asked = list(width = as.double(width)), assess = assess, level = level, solve = solve, aim = aim
  )
}

check_widths <- function(width, outputs) {
  if (!is_numbers(width) || !all(is.finite(width) & width > 0)) {
    abort_argument("width", "numbers above 0", width)
  }
  labels <- vapply(outputs, `[[`, "", "label")
  if (!is.null(names(width)) && !setequal(names(width), labels)) {
    abort_call(c(
      "The names of {.arg width} must be the metrics: {.code {labels}}.",
      x = "They are {.val {names(width)}}.",
      i = "To try each width on every metric, drop the names with {.fn unname}."
    ))
  }
  for (output in outputs) {
    range <- output_term(output)$range
    own <- if (is.null(names(width))) width else width[names(width) == output$label]
    if (!is.null(range) && any(own >= diff(range))) {
      abort_call(c(
        "{.arg width} is {max(own)}, and {.code {output$label}} lies between {range[[1]]} and
         {range[[2]]}.",
        i = "Write ten points as 0.1."
      ))
    }
  }
}

# Of every metric at every width, the rows that named widths ask for.
own_widths <- function(table, width) {
  if (is.null(names(width))) {
    return(table)
  }
  is_asked <- paste(table$metric, table$width) %in% paste(names(width), as.double(width))
  vctrs::vec_slice(table, is_asked)
}

# A study whose expected counts just pass the test passes it half the time. The estimate's own
# spread says how much further it must go.
power_study <- function(outputs, power, level, claim, is_paired) {
  check_shares(power)
  sides <- if (claim$alternative == "two.sided") 2 else 1
  if (level <= 0.5 || any(power <= 1 - level)) {
    abort_call("{.arg level} must be above 0.5, and {.arg power} above {.code 1 - level}.")
  }
  for (output in outputs) check_margin(c(new_target(output, NULL), list(claim = claim)), is_paired)
  critical <- stats::qnorm((1 - level) / sides, lower.tail = FALSE)
  null <- claim$margin %||% 0

  aim <- function(result, is_assumed = FALSE) {
    gap <- result$estimate - null
    is_none <- abs(gap) < 1e-9 * pmax(abs(null), 1e-3)
    is_against <- !is_none & gap * switch(claim$alternative, greater = 1, less = -1, 0) < 0
    deviate <- function(result) {
      reach <- abs(result$estimate - ifelse(gap > 0, result$conf.low, result$conf.high))
      found <- if (is_paired) -stats::qnorm(result$p.value / sides) else critical * abs(gap) / reach
      replace(pmin(found, 40), which(is_none | is_against), NA)
    }
    # A p-value that underflows tells no deviate.
    seen <- deviate(result)
    seen[seen %in% 40] <- pmax(abs(gap) / result$std.error, 40, na.rm = TRUE)[seen %in% 40]
    kept <- if (is_assumed) 1 else 1 - stats::qnorm(safeguard) / seen
    is_lost <- rep_len(kept <= 0, length(gap)) %in% TRUE
    kept <- ifelse(is_lost, NA, kept)
    note <- Reduce(join_notes, list(
      note_where(is_none, new_note("size_no_gap", format_key(null))),
      note_where(is_against, new_note("size_wrong_side", format_key(null))),
      note_where(is_lost, new_note("size_lost_gap", format_key(null)))
    ))
    goal <- rep(critical + stats::qnorm(power), each = length(gap)) / kept
    list(strength = deviate, goal = goal, note = note, gap = gap, kept = kept, is_lost = is_lost)
  }
  solve <- function(pilot, run, sizes) {
    own <- aim(pilot$result, pilot$is_assumed)
    half <- reach_goals(pilot, run, own$strength, critical, sizes)
    error <- planned_errors(pilot, run, 2 * half$factor) / abs(own$gap)
    error <- ifelse((error > 0) %in% TRUE & !pilot$is_rough, error, sqrt(half$factor) / critical)
    root <- sqrt(half$factor) + rep(stats::qnorm(power), each = length(own$gap)) * error
    note <- join_notes(replace(half$note, own$is_lost, NA), own$note)
    list(factor = (pmax(root, 0) / own$kept)^2, note = rep(note, length(power)))
  }
  list(
    asked = list(power = as.double(power)), assess = if (is_paired) assess_difference else assess,
    options = if (is_paired) list(.margin = claim$margin, .alternative = claim$alternative),
    level = 1 - 2 * (1 - level) / sides, solve = solve, aim = aim
  )
}

# Each row's standard error at the pilot's size, as a study of about its `factor` would imply it.
# Only a study of some of the pilot's clusters implies another than the pilot's own.
planned_errors <- function(pilot, run, factor) {
  errors <- pilot$result$std.error
  rungs <- if (!is.null(pilot$cluster_sizes)) 2^round(log2(factor))
  for (rung in unique(rungs[which(rungs > 0 & rungs < 1)])) {
    at <- which(rungs == rung)
    errors[at] <- run(rung, std_error = TRUE)$std.error[at] * sqrt(rung)
  }
  errors
}

# list(factor, note): where `strength(result)` reaches each goal for good. It rises nearly in step
# with the root of the size, so sizes that double are close enough to interpolate between.
reach_goals <- function(pilot, run, strength, goals, sizes) {
  own <- strength(pilot$result)
  is_open <- !is.na(own) & !pilot$is_rough
  roots <- 1
  found <- matrix(own)
  at_root <- \(root) nan_as_na(strength(run(root^2))) %|% 0
  may_grow <- \() is_open & max(roots)^2 * sizes$n < most_planned_cases
  while (any(may_grow() & found[, length(roots)] < max(goals))) {
    roots <- c(roots, max(roots) * sqrt(2))
    found <- cbind(found, at_root(max(roots)))
  }
  while (any(is_open & found[, 1] >= min(goals) & min(roots)^2 * sizes$fewest > 2)) {
    roots <- c(min(roots) / sqrt(2), roots)
    found <- cbind(at_root(min(roots)), found)
  }
  roots <- c(0, roots, NA)
  found <- cbind(0, found, NA)
  factor <- unlist(lapply(goals, function(goal) {
    is_short <- found < goal
    short <- max.col(is_short & !is.na(is_short), "last")
    ends <- lapply(0:1, \(step) found[cbind(seq_along(short), short + step)])
    share <- (goal - ends[[1]]) / (ends[[2]] - ends[[1]])
    root <- roots[short] + share * (roots[short + 1] - roots[short])
    ifelse(is_open, root, goal / pmax(own, 0))^2
  }))
  is_far <- !is.na(own) & !(factor * sizes$n <= most_planned_cases) %in% TRUE
  note <- note_where(is_far, new_note("size_unreachable", format_count(most_planned_cases)))
  list(factor = replace(factor, is_far, NA), note = note)
}
