# Replicates of a result's rows, from resamples or a posterior. A vector of them holds all of the
# first row's, then the next row's. The core makes them a batch at a time:
# list(source, seed, first, times, stratify, paired).

# R's generator gives only the seed; each resample then has its own stream in the core.
new_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

new_batch <- function(source, times, seed = 0, stratify = FALSE, paired = FALSE) {
  c(as.list(environment()), first = 0)
}

# Replicates held at once, and rows read between two updates of the progress bar.
replicates_per_block <- 4e6
rows_per_batch <- 1e8

# Joins what `summarise` gives, a list of vectors per target, over consecutive blocks of `items`.
in_blocks <- function(items, block_size, summarise) {
  firsts <- seq.int(1, length(items), by = max(1, floor(block_size)))
  lasts <- c(firsts[-1] - 1, length(items))
  parts <- Map(\(first, last) summarise(items[first:last]), firsts, lasts)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  lapply(seq_along(parts[[1]]), \(target) do.call(Map, c(c, lapply(parts, `[[`, target))))
}

# The one loop over all of `batch`, for `count` items (units or sets), in bounded memory. A
# replicate of an item reads `rows` rows, and holds the product of `widths` values.
# `draw(items, batch)` gives a list of vectors of replicates, and `summarise(those, items)` a list
# of vectors for each. A progress bar shows only on a long run.
summarise_replicates <- function(batch, count, rows, widths, draw, summarise) {
  times <- batch$times
  check_product(
    c(resamples = times, widths), most_replicates, "resampled values at once",
    "Ask for fewer at a time, or for no intervals with {.code ci = NULL}."
  )
  bar <- cli::cli_progress_bar("Resampling", total = count * as.double(times))
  in_blocks(seq_len(count), replicates_per_block / prod(times, widths), function(items) {
    fitting <- min(rows_per_batch / (rows + 1), 2 * replicates_per_block / prod(widths))
    step <- max(8 * thread_count(), floor(fitting / length(items)))
    parts <- lapply(seq(0, times - 1, by = step), function(first) {
      batch[c("first", "times")] <- list(first, min(step, times - first))
      drawn <- draw(items, batch)
      # An interrupt while cli first draws the bar leaves one that it cannot close.
      suspendInterrupts(cli::cli_progress_update(batch$times * length(items), id = bar))
      if (step >= times) drawn else lapply(drawn, matrix, nrow = batch$times)
    })
    if (length(parts) > 1) parts <- list(do.call(Map, c(\(...) as.vector(rbind(...)), parts)))
    summarise(parts[[1]], items)
  })
}

# The same for the targets of a contrast: `summarise(replicates, target, its rows)`.
summarise_targets <- function(targets, contrast, batch, summarise) {
  sides <- sides_of(contrast)
  sampler <- (if (contrast$shape == "classes") class_sampler else unit_sampler)(
    targets, contrast, batch
  )
  count <- sampler$count
  rows <- length(sides) * sampler$rows
  widths <- c(sampler$widths, sides = length(sides))
  draw <- function(items, batch) {
    values <- Map(function(side, seed) {
      sampler$draw(slice_contrast(side, items, count), set_field(batch, "seed", seed))
    }, sides, batch$seed)
    lapply(targets, combine_sides, values)
  }
  summarise_replicates(batch, count, rows, widths, draw, function(replicates, items) {
    Map(function(values, target) {
      each <- length(target$estimate) / count
      summarise(values, target, rep((items - 1) * each, each = each) + seq_len(each))
    }, replicates, targets)
  })
}

# How one side of a contrast is drawn: its `count` of items, the `rows` and `widths` of an item's
# replicate, and `draw(side, batch)`, which gives the terms' values.
unit_sampler <- function(targets, contrast, batch) {
  terms <- target_terms(targets)
  plan <- contrast$plan
  list(
    count = unit_count(plan), rows = mean_rows(plan),
    widths = c(thresholds = plan$decisions, metrics = length(terms)),
    draw = \(side, batch) resample_terms(with_any_threshold(side$plan), terms, batch)
  )
}

# The rows that one replicate of a unit reads.
mean_rows <- function(plan) {
  mean(vapply(plan$tables, \(table) length(table$score), 0)) / plan$groups
}

resample_terms <- function(plan, terms, batch) {
  rlang::set_names(in_core(core_bootstrap(plan, terms, batch, thread_count())), names(terms))
}

# For each run of `times` replicates: the `low` and `high` limits, the `middle`, and how many were
# `defined`.
replicate_limits <- function(replicates, times, level) {
  levels <- append(tail_levels(level), 0.5, after = 1)
  found <- in_core(core_quantiles(replicates, times, levels, thread_count()))
  rlang::set_names(found, c("low", "middle", "high", "defined"))
}

# A discrete or skewed estimate and the replicates' median can disagree; the one nearer zero counts.
replicate_p_value <- function(replicates, times, estimate) {
  found <- replicate_limits(replicates, times, 0.95)
  centre <- pmin(pmax(found$middle, pmin(estimate, 0)), pmax(estimate, 0))
  limits <- list(low = pmin(found$low, centre), high = pmax(found$high, centre))
  p_value <- limit_p_value(centre, limits)
  if (!anyNA(p_value)) {
    return(p_value)
  }
  # Where the replicates have no finite spread, their signs are left to go by.
  count <- function(holds) .colSums(holds, times, length(centre), na.rm = TRUE)
  rarer <- pmin(count(replicates <= 0), count(replicates >= 0))
  ifelse(is.na(p_value), pmin(2 * (rarer + 1) / (found$defined + 1), 1), p_value)
}
