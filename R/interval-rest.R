# The interval of a rest that has no table of its own, found from its whole family. A plan with such
# rests has `rests`: the plans of the `own` groups and of the `whole` families, each group's
# `family`, and the `source` group of each rest. inst/methods/mover.md has the method.

has_bare_rests <- function(contrast) {
  plan <- rev(sides_of(contrast))[[1]]$plan
  !is.null(plan$rests) && !anyNA(plan$rests$source[plan$group])
}

# For each unit of a plan, the like one in a plan of the `whole` families.
family_units <- function(plan, family, whole) {
  keys <- c("table", "prevalence")
  units <- \(plan, group) vctrs::new_data_frame(c(list(group = group), plan[keys]))
  vctrs::vec_match(units(plan, family[plan$group]), units(whole, whole$group))
}

rest_families <- function(plan) {
  family_units(plan, plan$rests$family[plan$rests$source], plan$rests$whole)
}

# As `analytic_interval()`. A rest takes its family's limits, about its own estimate and stretched
# to its own standard error. Plain counts need no table.
side_interval <- function(target, side, ci) {
  plan <- side$plan
  if (!has_bare_rests(side) || !any(target$of_scores, plan$weighted, has_clusters(plan$design))) {
    return(analytic_interval(target, side, ci))
  }
  points <- estimate_points(plan$rests$whole, target$output$terms)
  family <- single_contrast(plan$rests$whole, points$cells)
  whole <- keep_spread(unit_target(target, estimate_output(target$output, points$values)), family)
  at <- points_of_units(plan, rest_families(plan))
  interval <- analytic_interval(whole, family, ci)
  # Where cases hardly vary, the width is that of the unseen case, which no variance stretches.
  error <- (interval$conf.high - interval$conf.low) / 2 / t_quantile(ci$level, whole$spread$freedom)
  change <- find_spread(target, side)$variance - whole$spread$variance[at]
  stretch <- sqrt(1 + change / pmax(whole$spread$variance, error^2)[at])
  stretch[!is.finite(stretch)] <- 1
  slice_interval(interval, at) |>
    map_limits(\(limit) (target$estimate + (limit - whole$estimate[at]) * stretch) %|% limit) |>
    bound_interval(target, FALSE)
}

# list(variance) of clustered rests, or of their comparison with their groups.
clustered_rest_spread <- function(target, contrast) {
  sides <- sides_of(contrast)
  lines <- Map(influence_line, target$sides %||% list(target), sides, side_factors(target))
  plan <- rev(sides)[[1]]$plan
  rests <- plan$rests
  groups <- per_point(plan, rests$source[plan$group])
  points <- vctrs::vec_group_loc(points_of_units(plan, rest_families(plan)))
  variance <- numeric(length(groups))
  for (at in seq_len(nrow(points))) {
    rows <- points$loc[[at]]
    sums <- cluster_sums(rests, points$key[[at]], groups[rows], target$of_scores)
    variance[rows] <- variance_by_cluster(
      sums, lapply(lines, \(line) lapply(line, vctrs::vec_slice, rows)), plan$design,
      is_curved = convention(target$term)[[3]]
    )
  }
  # A class that lies in one cluster hides its variance from the comparison too.
  if (length(sides) > 1) variance[is.na(find_spread(target$sides[[1]], sides[[1]])$variance)] <- NA
  list(variance = pmax(variance, 0))
}

# A case's value is whether it is flagged or, for the AUC, its placement. Its influence is its
# class's `mean`, plus `slope` times how far its value lies from the class's. These and the `total`
# weight have a row for each point, and a column for each class.
influence_line <- function(target, side, factor) {
  weights <- do.call(cbind, lapply(side$cells, `[[`, "weight"))
  by_class <- \(cells) cells[, 1:2, drop = FALSE] + cells[, 3:4, drop = FALSE]
  total <- by_class(weights)
  if (target$of_scores) {
    slope <- factor * area_slopes[[target$term$name]] / total
    return(list(total = total, slope = slope, mean = 0 * total))
  }
  slopes <- factor * t(matrix(cell_slopes(target, side), 4))
  list(
    total = total, slope = slopes[, 1:2, drop = FALSE] - slopes[, 3:4, drop = FALSE],
    mean = share_of(by_class(slopes * weights), total)
  )
}

share_of <- function(part, whole) part / replace(whole, whole == 0, Inf)

# Each class's `weight` and summed `value` in each cluster, for the `whole` family at one point and
# for each `member` of its `own` groups. Those have also the values that they have when `pooled`.
cluster_sums <- function(rests, point, groups, is_area) {
  plan <- rests$whole
  unit <- (point - 1L) %/% plan$decisions + 1L
  read <- function(from, groups) {
    table <- from$tables[[plan$table[[unit]]]]
    ledger <- table$ledger %||% from$ledger
    sizes <- diff(ledger$starts)[groups]
    rows <- sequence(sizes, ledger$starts[groups] + 1L)
    place <- ledger$places[[min(plan$table[[unit]], length(ledger$places))]][rows]
    weight <- (ledger$sums$weight %||% ledger$sums$cases)[rows]
    cases <- list(
      member = rep(seq_along(groups), sizes), cluster = ledger$cluster[rows],
      score = table$score[place], weight = weight * outer(ledger$truth[rows], 1:2, `==`)
    )
    gap <- (cases$score - plan$value[[point]]) * if (plan$lower) -1 else 1
    flagged <- ifelse(cases$score == plan$value[[point]], !plan$strict[[point]], gap > 0)
    set_field(cases, "value", if (is_area) placements(cases, place) else cbind(flagged, flagged))
  }
  own <- read(rests$own, groups)
  whole <- read(plan, plan$group[[unit]])
  own$pooled <- whole$value[match(own$score, whole$score), , drop = FALSE]
  lapply(list(own = own, whole = whole), function(cases) {
    id <- vctrs::vec_group_id(vctrs::new_data_frame(cases[c("member", "cluster")]))
    values <- lapply(cases[names(cases) %in% c("value", "pooled")], `*`, cases$weight)
    c(
      lapply(cases[c("member", "cluster")], `[`, example_rows(id)),
      lapply(c(cases["weight"], values), sum_rows, id)
    )
  })
}

# The share of its group's other class that a case of each class would outrank, but for a constant.
placements <- function(cases, place) {
  totals <- sum_rows(cases$weight, cases$member)[cases$member, , drop = FALSE]
  place <- vctrs::vec_rank(place, ties = "dense")
  shares <- sum_rows(share_of(cases$weight, totals), place)
  above <- \(class) (cumsum(shares[, class]) - shares[, class] / 2)[place]
  cbind(-above(2), above(1))
}

# The variance of cluster.md, for each group. `lines` are the rest's, after any of the group's.
# Outside a group's own clusters, its rest's influences are a blend of six columns of the family's.
variance_by_cluster <- function(sums, lines, design, is_curved) {
  own <- sums$own
  whole <- sums$whole
  size <- nrow(lines[[1]]$total)
  at <- match(own$cluster, whole$cluster)
  mine <- \(values) vctrs::vec_slice(values, own$member)
  leverage <- function(weight, total) {
    left <- 1 - share_of(weight, total)
    ifelse(left < 1e-9, 0, left^if (is_curved) -1 else -0.5)
  }
  parts <- list(
    c(own[c("weight", "value")], list(sum = sum_rows(own$value, own$member, size))),
    list(
      weight = vctrs::vec_slice(whole$weight, at) - own$weight,
      value = vctrs::vec_slice(whole$value, at) - own$pooled,
      sum = rep(colSums(whole$value), each = size) - sum_rows(own$pooled, own$member, size)
    )
  )
  sides <- Map(function(line, part) {
    gaps <- part$value - mine(share_of(part$sum, line$total)) * part$weight
    list(
      within = mine(line$slope) * gaps * leverage(part$weight, mine(line$total)),
      between = mine(line$mean) * part$weight, weight = part$weight, total = mine(line$total)
    )
  }, lines, utils::tail(parts, length(lines)))
  both <- lapply(do.call(Map, c(cbind, sides)), rowSums)
  influence <- both$within + both$between * leverage(both$weight, both$total)

  rest <- lines[[length(lines)]]
  in_class <- leverage(whole$weight, rep(colSums(whole$weight), each = nrow(whole$weight)))
  in_all <- leverage(rowSums(whole$weight), sum(whole$weight))
  columns <- cbind(whole$value * in_class, whole$weight * in_class, whole$weight * in_all)
  blend <- cbind(rest$slope, -rest$slope * share_of(parts[[2]]$sum, rest$total), rest$mean)
  change <- influence - rowSums(vctrs::vec_slice(columns, at) * mine(blend))
  changes <- vctrs::data_frame(member = own$member, at = at, change = change)
  squares_in_strata(columns, blend, changes, design$stratum[whole$cluster], design)
}

squares_in_strata <- function(columns, blend, changes, stratum, design) {
  sampled <- design$sampled
  scale <- rep_len(1 - (design$fraction %||% 0), length(sampled))
  if (length(sampled) == 1) {
    return(blended_squares(columns, blend, changes, scale[stratum]))
  }
  scale <- scale * sampled / pmax(sampled - 1, 1) * (1 - 1 / length(stratum))
  squares <- blended_squares(columns, blend, changes, scale[stratum])
  changes$at <- stratum[changes$at]
  id <- vctrs::vec_group_id(changes[c("member", "at")])
  summed <- vctrs::vec_slice(changes, example_rows(id))
  summed$change <- sum_rows(changes$change, id)[, 1]
  columns <- sum_rows(columns, stratum, length(sampled))
  squares - blended_squares(columns, blend, summed, scale / sampled * (sampled > 1))
}

# For each member, the sum over the rows of `columns` of `scale` times the square of its own blend
# of them, once that has had its `changes`. The cross-products serve all members at once.
blended_squares <- function(columns, blend, changes, scale) {
  before <- rowSums(vctrs::vec_slice(columns, changes$at) * vctrs::vec_slice(blend, changes$member))
  added <- scale[changes$at] * changes$change * (2 * before + changes$change)
  rowSums(blend %*% crossprod(columns, columns * scale) * blend) +
    sum_rows(added, changes$member, nrow(blend))[, 1]
}
