# Bootstrap intervals for many classes: for each output, an interval per kind of row.

class_bootstrap_intervals <- function(sources, outputs, observed, estimates, ci) {
  exemptions <- lapply(outputs, function(output) {
    is_mixed <- length(unique(reads_scores(output$terms))) > 1
    why_no_interval(output, sources$plans$class, ci$stratify) %||%
      if (is_mixed) new_note("interval.mixed")
  })
  none <- function(rows, why) lapply(rows, no_interval, why)
  with_exemptions(estimates, exemptions, none, function(wanted) {
    found <- resample_classes(sources, outputs[wanted], ci)
    flat <- replace_agreeing(unlist(found, recursive = FALSE), function(chosen) {
      analytic <- class_analytic_intervals(
        sources, outputs[wanted], observed, estimates[wanted], ci_analytic(ci$level)
      )
      unlist(analytic, recursive = FALSE)[chosen]
    })
    unname(split(flat, rep(seq_along(found), lengths(found))))
  })
}

resample_classes <- function(sources, outputs, ci) {
  terms <- terms_of(outputs)
  seed <- new_seed()
  scored <- reads_scores(terms)
  # A weighted average of scores needs the class sizes of the same resampled cases.
  needs_sizes <- any(scored) && "weighted" %in% sources$averages
  passes <- 1 + sum(scored & is_whole_term(terms)) + any(scored & !is_whole_term(terms)) +
    needs_sizes
  units <- set_count(sources) * (passes * sources$classes + !is.null(sources$plans$micro))
  resample <- new_resampling(ci, units)
  values_of <- function(block, terms) {
    cells <- sum(vapply(block$sets$matrices, \(matrix) mean(diff(matrix$starts)), 0))
    of_matrices <- function(counted) {
      draw <- \(stretch) core_class_bootstrap(block$sets, counted, stretch, thread_count())
      resample(block$plans$class, seed, draw, rows = 16 * cells * set_count(block))
    }
    of_tables <- function(kind, terms) {
      plan <- block$plans[[kind]]
      # The pairs of classes weigh the same only while their sizes stay fixed.
      plan$stratify <- kind == "balanced"
      resample_terms(resample, plan, terms, seed)
    }
    values <- class_values(block, terms, ci$times, of_matrices, of_tables)
    if (needs_sizes) {
      values$score_sizes <- of_tables("class", list(sizes = catalog$positives))$sizes
    }
    values
  }
  summarise <- function(values, ...) percentile_interval(values, ci)
  summarise_class_rows(sources, outputs, ci$times, values_of, summarise)
}
