# Calibration and decision curves, pooled over imputed copies point by point.

check_copies_tally <- function(x, verb) {
  x <- check_tally(x, averaged = TRUE)
  if (!is.null(x$averaging) && x$averaging$method != "rubin") {
    abort_call(c(
      "{.fn {verb}} has a mean only over imputed copies, by {.code method = \"rubin\"}.",
      i = "For one curve of all the folds or sites, use {.fn tally_pool} in place of
           {.fn average_over}."
    ))
  }
  x
}

# A function like `new_curve()`, that pools the copies' curves. `method` is a calibration curve's,
# or "benefit".
pooled_curve <- function(x, method) {
  pooling <- new_pooling(x$averaging)
  function(keys, sizes, columns, kind, notes, facts) {
    keys <- new_result(keys)
    kept <- keys[setdiff(names(keys), pooling$over)]
    pile <- vctrs::vec_group_id(kept)
    copies <- vctrs::vec_chop(vctrs::new_data_frame(columns), group_rows(sizes))
    height <- if (kind == "benefit") "net_benefit" else "observed"
    is_defined <- vapply(copies, \(copy) !all(is.na(copy[[height]])), NA)
    curves <- lapply(unname(split(seq_along(pile), pile)), function(own) {
      undefined <- own[!is_defined[own]]
      if (length(undefined) > 0 && (!pooling$na_rm || !any(is_defined[own]))) {
        return(copies[[undefined[[1]]]])
      }
      aligned <- align_copies(copies[setdiff(own, undefined)], method)
      pool_points(aligned, height, method == "spline", facts$conf.level)
    })
    told <- fold_means(ifelse(is_defined, 0, NA), pile, keys[pooling$over], notes, pooling)
    is_common <- is_alike(list(notes, is_defined), pile)
    notes <- Reduce(join_notes, list(
      ifelse(is_common, notes[!duplicated(pile)], told$note), setting_notes(x, pooling),
      note_where(told$folds == 1 & !is.null(facts$conf.level), new_note("interval.pool_one"))
    ))
    firsts <- which(!duplicated(pile))
    groups <- pick_columns(kept, setdiff(names(x$groups), pooling$over))
    shown <- if (length(groups) > 0) order(vctrs::vec_rank(groups[firsts, ])) else seq_along(firsts)
    new_curve(
      slice_columns(kept, firsts[shown]), vapply(curves[shown], nrow, 0L),
      as.list(vctrs::vec_rbind(!!!curves[shown])), kind, notes[shown], facts
    )
  }
}

# The copies' curves at the same points, which are the first one's and have its counts of cases.
align_copies <- function(copies, method) {
  first <- copies[[1]]
  if (method == "benefit") {
    return(copies)
  }
  if (method == "bins") {
    # Ties or empty bins may leave a copy with another number of them.
    return(lapply(copies, function(copy) {
      nearest <- max.col(-abs(outer(first$predicted, copy$predicted, `-`)), "first")
      set_field(if (nrow(copy) == nrow(first)) copy else copy[nearest, ], "n", first$n)
    }))
  }
  # No copy's curve is read beyond its own scores.
  ends <- vapply(copies, \(copy) range(copy$predicted), c(0, 0))
  at <- pmin(pmax(first$predicted, max(ends[1, ])), min(ends[2, ]))
  counts <- lapply(first[c("positives", "negatives")], pile_sums, vctrs::vec_group_id(at))
  lapply(copies, function(copy) {
    before <- pmax(findInterval(unique(at), copy$predicted), 1)
    after <- pmin(before + 1, nrow(copy))
    start <- copy$predicted[before]
    share <- (unique(at) - start) / (copy$predicted[after] - start)
    share[!is.finite(share)] <- 0
    read <- lapply(copy, \(column) column[before] + share * (column[after] - column[before]))
    read[c("predicted", names(counts))] <- c(list(unique(at)), counts)
    vctrs::new_data_frame(read)
  })
}

# The mean of each column, with Rubin's rules for the `height`, on its logit if it `is_smooth`.
pool_points <- function(copies, height, is_smooth, level) {
  rows <- vctrs::vec_rbind(!!!copies)
  point <- rep_len(seq_len(nrow(copies[[1]])), nrow(rows))
  pooled <- lapply(rows, \(column) as.vector(pile_means(column, point), typeof(column)))
  is_inside <- !pile_any(rows[[height]] %in% 0:1, point)
  scales <- list(
    link = ifelse(is_smooth & is_inside, "logit", "own"),
    low = if (height == "observed") 0 else -Inf, high = 1
  )
  linked <- \(name) to_link(fact_of(rows, name), set_field(scales, "link", scales$link[point]))
  fit <- rubin_pool(list(
    value = linked(height), low = linked("conf.low"), high = linked("conf.high"),
    error = fact_of(rows, "std.error"), freedom = rep(Inf, nrow(rows))
  ), point, level %||% NA)
  chance <- (1 - level %||% NA) / 2
  found <- list(fit$centre, conf.low = fit$limit(chance, -1), conf.high = fit$limit(chance, 1))
  found <- c(lapply(found, from_link, scales), list(std.error = nan_as_na(fit$error)))
  names(found)[[1]] <- height
  is_agreed <- is_alike(as.list(rows), point) & length(copies) > 1
  for (name in intersect(names(found), names(pooled))) {
    pooled[[name]] <- ifelse(is_agreed, pooled[[name]], found[[name]])
  }
  vctrs::new_data_frame(pooled)
}
