# The interval and test of anything smooth, from each case's influence on it. It is a score
# interval, as Wilson's is: the variance is that at the limit, and not at the estimate.
# inst/methods/influence.md has the formulas.

# A `spread` has the variance, how fast that grows as the estimate rises, and the influence of an
# unseen case on each side.
influence_interval <- function(target, contrast, ci, spread = find_spread(target, contrast)) {
  design <- contrast$plan$design
  cases <- case_freedom(target, contrast)
  freedom <- if (has_clusters(design)) spread$freedom else cases
  sides <- score_sides(spread, design)
  quantile <- t_quantile(ci$level, freedom)
  reaches <- lapply(sides, score_reach, quantile)
  if (contrast$shape == "single" && target$of_scores) {
    reaches <- allow_for_bend(reaches, sides, quantile, target, contrast)
  }
  estimate <- target$estimate
  is_logged <- which(is_ratio(target) & estimate > 0)
  moved <- \(by) replace(estimate + by, is_logged, (estimate * exp(by / estimate))[is_logged])
  limits <- list(low = moved(-reaches$low), high = moved(reaches$high))
  limits <- open_for_certain_scores(limits, target, contrast)
  why <- why_no_influence(target, contrast, reaches, cases)
  limits$low[!is.na(why)] <- NA
  p_value <- if (is_difference(contrast)) influence_p_value(target, sides, freedom, is_logged)
  new_interval(limits, "influence", why %|% limits$note, p_value %||% NA_real_, tested = TRUE)
}

# One less than the cases from which the variance is estimated: all of them or, for a mean over each
# class, the smaller class. An average over many classes has enough.
case_freedom <- function(target, contrast) {
  if (contrast$shape == "classes") {
    return(Inf)
  }
  cells <- contrast$cells
  sizes <- list(cells$tp$cases + cells$fn$cases, cells$fp$cases + cells$tn$cases)
  do.call(if (is_by_class(target)) pmin.int else `+`, sizes) - 1
}

is_by_class <- function(target) {
  target$of_scores && all(vapply(target$output$terms, `[[`, NA, "prevalence_free"))
}

# list(low, high), each list(variance, growth, unseen) towards that side. A finite population has
# less left to show.
score_sides <- function(spread, design) {
  scale <- unsampled_share(design)
  most <- sqrt(spread$variance)
  # The skew of clusters is too unsteady to shorten an interval.
  least <- if (has_clusters(design)) 0 else -most
  side <- function(sign, unseen) {
    growth <- pmin.int(pmax.int(sign * spread$growth * scale, least), most)
    list(variance = spread$variance, growth = growth, unseen = unseen * scale)
  }
  list(low = side(-1, spread$unseen_low), high = side(1, spread$unseen_high))
}

# The distance to the limit on one `side`, where the score statistic reaches `quantile`.
score_reach <- function(side, quantile) score_statistic(side, quantile, inverse = TRUE)

score_statistic <- function(side, values, inverse = FALSE) {
  # As in the posterior of counts, half an unseen case is there from the start.
  variance <- side$variance + side$unseen^2 / 2
  core_score_statistic(
    as.double(variance), as.double(side$growth), as.double(side$unseen),
    rep_len(values, length(variance)), inverse, thread_count()
  )
}

influence_p_value <- function(target, sides, freedom, is_logged) {
  estimate <- target$estimate
  null <- null_value(target$claim)
  gap <- replace(estimate - null, is_logged, (estimate * log(abs(estimate / null)))[is_logged])
  towards_null <- Map(\(low, high) ifelse(gap > 0, low, high), sides$low, sides$high)
  statistic <- pmax(score_statistic(towards_null, abs(gap)), 0) * sign(gap)
  claim_p_value(statistic, target, usable_freedom(freedom))
}

why_no_influence <- function(target, contrast, reaches, case_freedom) {
  # A rounding error is no spread.
  is_flat <- !(reaches$low + reaches$high > 1e-12 * abs(target$estimate)) %in% TRUE
  flat <- if (is_difference(contrast)) "interval.no_test" else "interval.no_spread"
  why <- note_where(is_flat & is.finite(target$estimate), new_note(flat))
  # A mean over each class needs the spread of each.
  alone <- which(case_freedom == 0)
  if (length(alone) > 0 && is_by_class(target)) why[alone] <- new_note("interval.one_case")
  why
}

# A metric does not move in step with the weights of the cases, so it is found afresh on a sample
# that is tilted towards each limit.
allow_for_bend <- function(reaches, sides, quantile, target, contrast) {
  plan <- contrast$plan
  is_bent <- sides$low$unseen + sides$high$unseen > 0 & is.finite(target$estimate)
  units <- which(is_bent[seq.int(1, length(is_bent), by = plan$decisions)])
  if (length(units) == 0) {
    return(reaches)
  }
  points <- points_of_units(plan, units)
  firsts <- (units - 1L) * plan$decisions + 1L
  if (length(points) < length(is_bent)) plan <- slice_plan(plan, units)
  # The seen cases go as far as they would alone, and the unseen one goes the rest of the way.
  alone <- \(side) score_reach(set_field(side, "unseen", numeric(length(is_bent))), quantile)
  seen <- rbind(0, alone(sides$low)[firsts], alone(sides$high)[firsts])
  reach <- rbind(0, reaches$low[firsts], reaches$high[firsts])
  terms <- target$output$terms
  found <- in_core(core_tilt(
    with_any_threshold(plan), terms, term_slopes(target, plan), seen, reach - seen, thread_count()
  ))
  names(found) <- c(names(terms), "")
  values <- matrix(replicate_output(target$output, found), 3)
  expected <- matrix(found[[length(found)]], 3)
  for (side in 1:2) {
    moved <- (values[side + 1, ] - values[1, ]) * (2 * side - 3)
    bend <- 1 / moved - 1 / expected[side + 1, ]
    bend[!(is.finite(bend) & moved > 0)] <- 0
    reaches[[side]][points] <- per_point(plan, 1 / pmax.int(1 / reach[side + 1, ] + bend, 0))
  }
  reaches
}

# One wrong case at a probability of 0 or 1 would make the log loss infinite, and no sample rules
# that out. The `limits` come back with a `note`.
open_for_certain_scores <- function(limits, target, contrast) {
  name <- target$term$name
  limits$note <- NA_character_
  if (!any(name == logged_metrics)) {
    return(limits)
  }
  sides <- each_side(target, contrast, function(own, side) {
    if (side$shape != "classes") {
      return(per_point(side$plan, has_certain_score(side$plan)))
    }
    sum <- class_sum(own, side)
    colSums(matrix(has_certain_score(sum$plan), sum$size)) > 0
  })
  opened <- if (name == "log_loss") c("high", "low") else c("low", "high")
  for (side in seq_along(sides)) {
    limits[[opened[[side]]]][sides[[side]]] <- if (opened[[side]] == "high") Inf else -Inf
  }
  is_open <- Reduce(`|`, sides) & is.finite(target$estimate)
  set_field(limits, "note", note_where(is_open, new_note("interval.certain_score")))
}

# For each unit, whether its first or last score is 0 or 1.
has_certain_score <- function(plan) {
  by_unit_table(plan, function(table) {
    ends <- cbind(utils::head(table$starts, -1) + 1, table$starts[-1])
    ends[ends[, 1] > ends[, 2], ] <- NA
    table$score[ends[, 1]] %in% 0:1 | table$score[ends[, 2]] %in% 0:1
  }, logical(1))
}

logged_metrics <- c("log_loss", "r2_mcfadden", "r2_cox_snell", "r2_nagelkerke")
