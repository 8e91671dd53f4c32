# Intervals for clustered or stratified cases. Each row's variance under the design, with Student's
# t for its clusters, says how many independent cases its own are worth. The methods for independent
# cases then run on that many.

few_clusters <- 20

has_design <- function(contrast) !is.null(contrast$plan$design)

design_interval <- function(target, contrast, ci, spread = find_spread(target, contrast)) {
  if (is.null(spread)) {
    if (is_distance(target)) {
      return(table_intervals(list(target), contrast, ci)[[1]])
    }
    return(fixed_bootstrap(target, contrast, ci))
  }
  interval <- table_intervals(list(target), with_spread(contrast, spread, ci$level), ci)[[1]]
  hidden <- which(is.na(spread$variance) & is.finite(target$estimate))
  interval <- replace_interval(
    interval, hidden, no_interval(1, new_note("interval.one_cluster_class"))
  )
  fixed <- which(is_fixed_by_strata(target, contrast, spread))
  replace_interval(interval, fixed, no_interval(1, new_note("interval.fixed_by_strata")))
}

# Strata of the truth settle the prevalence, and strata of the decision the share that is flagged.
is_fixed_by_strata <- function(target, contrast, spread) {
  design <- contrast$plan$design
  margins <- c("prevalence", "flag_rate", "pass_rate")
  is_margin <- any(target$term$name == margins) && !is_difference(contrast)
  is_sampled <- length(design$strata) > 0 && !all(design$fraction %||% 0 == 1)
  is_margin & is_sampled & spread$plain == 0 & target$estimate > 0 & target$estimate < 1
}

# `effects` multiply each class's squared weights, and so divide its effective size.
with_spread <- function(contrast, spread, level) {
  contrast$observed <- contrast
  contrast$spread <- spread
  if (is_difference(contrast) && is.null(contrast$paired_cells)) {
    return(contrast)
  }
  freedom <- replace(spread$freedom, which(spread$variance == 0), Inf)
  student <- (t_quantile(level, freedom) / normal_quantile(level))^2
  effects <- lapply(spread[c("positive", "negative")], \(effect) (effect * student) %|% 1)
  if (is_difference(contrast)) {
    effects <- rep(class_effects(contrast$cells, effects), each = 4)
    return(set_field(contrast, "paired_cells", Map(inflate_sums, contrast$paired_cells, effects)))
  }
  each <- length(contrast$cells$tp$cases) / length(student)
  if (each > 1) effects[] <- list(rep(do.call(pmax, effects), each = each))
  contrast$effects <- effects
  contrast$cells <- inflate_cells(contrast$cells, effects)
  contrast
}

inflate_cells <- function(cells, effects) {
  if (is.null(effects)) {
    return(cells)
  }
  effects <- class_effects(cells, effects)
  Map(inflate_sums, cells, effects[c("positive", "negative", "positive", "negative")])
}

# A class is worth at least one case.
class_effects <- function(cells, effects) {
  Map(pmin, effects, lapply(class_sizes(cells), \(sums) pmax(effective_size(sums), 1)))
}

inflate_sums <- function(sums, effect) {
  sums$effect <- rep_len(effect, length(sums$cases))
  set_field(sums, "square", sums$square * effect)
}

# list(clusters, evenly) for each unit or set: the fewest on any side. Slopes of zero find them.
count_clusters <- function(contrast) {
  spreads <- if (contrast$shape == "classes") {
    class_cluster_spreads(contrast)
  } else {
    lapply(if (contrast$shape == "between") contrast$sides else list(contrast), function(side) {
      if (has_bare_rests(side)) {
        whole <- count_clusters(single_contrast(side$plan$rests$whole, NULL))
        return(lapply(whole, `[`, rest_families(side$plan)))
      }
      unit_spread(numeric(4 * unit_count(side$plan)), without_decisions(side$plan))
    })
  }
  do.call(Map, c(pmin, lapply(spreads, `[`, c("clusters", "evenly"))))
}

# A value for each unit or set, at each of a target's rows.
per_row <- function(target, values) rep(values, each = length(target$estimate) / length(values))

# What these procedures are called under a plan's design.
design_methods <- function(methods, plan) {
  units <- design_kind(plan$design)$method_prefix(plan$design)
  paste0(observation_of(plan)$method_prefix, units, methods)
}

# Says in `method` what the units are, and in the note what they lack.
describe_design <- function(interval, target, contrast) {
  design <- contrast$plan$design
  counted <- target$spread %||% contrast$counted
  clusters <- per_row(target, counted$clusters)
  is_lonely <- design$sampled == 1 & (design$fraction %||% 0) < 1
  alone <- which(clusters == 1)
  interval <- replace_interval(interval, alone, no_interval(1, new_note("interval.one_cluster")))
  given <- !is.na(interval$method)
  interval$method[given] <- design_methods(interval$method[given], contrast$plan)
  lonely <- length(design$strata) > 0 && any(is_lonely)
  evenly <- per_row(target, counted$evenly)
  is_uneven <- given & clusters >= few_clusters & evenly < few_clusters / 2
  notes <- list(
    note_where(given & is_uncorrected(target, design), new_note("interval.no_fpc")),
    note_where(is_uneven, new_note("interval.uneven_clusters", round(evenly))),
    note_where(given & clusters < few_clusters, new_note("interval.few_clusters", clusters)),
    note_where(given & lonely, new_note("interval.lonely_strata", sum(is_lonely)))
  )
  unused <- lapply(design$unused, \(key) note_where(given, new_note(paste0("interval.no_", key))))
  interval$note <- Reduce(join_notes, c(notes, unused), interval$note)
  interval
}

# With no variance for a finite-population correction to scale, as in a census, the methods fall
# back on the number of cases.
is_uncorrected <- function(target, design) {
  if (is.null(design$fraction)) {
    return(FALSE)
  }
  all(design$fraction == 1) | per_row(target, target$spread$plain %||% NA) %in% 0
}

# Censoring alone makes a design with no clusters, no strata and no survey behind it.
is_simple_design <- function(design) length(design$keys) == 0 && all(design$declared == 0)

# For each unit of a curve.
cluster_notes <- function(plan) {
  clusters <- count_clusters(single_contrast(plan, NULL))$clusters
  few <- note_where(clusters == 1, new_note("interval.one_cluster"))
  note_where(clusters < few_clusters, few %|% new_note("interval.few_clusters", clusters))
}
