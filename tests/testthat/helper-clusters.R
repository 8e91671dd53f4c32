# Rows of `draw_rows()` in unequal clusters `unit` that span classes and groups, within strata.
clustered_rows <- function(seed = 1, size = 240, clusters = 40) {
  rows <- draw_rows(seed, size)
  withr::local_seed(seed)
  rows$unit <- c(seq_len(clusters), sample(clusters, size - clusters, TRUE, seq_len(clusters)))
  rows$area <- letters[rows$unit %% 4 + 1]
  rows$s <- stats::plogis(stats::qlogis(rows$s) + stats::rnorm(clusters)[rows$unit])
  rows$kind <- ifelse(rows$y == 1, "z", ifelse(rows$k > 2, "x", "y"))
  rows$named <- ifelse(rows$s >= 0.5, "z", ifelse(rows$s2 >= 0.5, "x", "y"))
  rows[c("z", "x", ".pred_y")] <- list(rows$s, (1 - rows$s) * rows$s2, (1 - rows$s) * (1 - rows$s2))
  rows
}

with_errors <- hitmiss::ci_analytic(std_error = TRUE)

errors_of <- function(x, ...) assess(x, ..., ci = with_errors)$std.error

# The standard errors of `estimate(weights)`, from its numerical slope in each cluster's weight.
slow_errors <- function(estimate, unit) {
  slopes <- sapply(unique(unit), function(one) {
    (estimate(1 + 1e-5 * (unit == one)) - estimate(1 - 1e-5 * (unit == one))) / 2e-5
  })
  sqrt(rowSums(rbind(slopes)^2) * length(unique(unit)) / (length(unique(unit)) - 1))
}
