# `seq(0.1, 0.9, by = 0.1)` holds 0.30000000000000004, which a score of 0.3 does not reach. A number
# that misses a short decimal only by a grid's rounding error means that decimal.

# A grid's error is that of its largest value, which for a lone number may have been up to `scale`.
as_decimal <- function(x, scale = 1) {
  off <- which(x != round(x * 1e4) / 1e4)
  if (length(off) == 0) {
    return(x)
  }
  hair <- 4 * .Machine$double.eps
  is_grid <- is_even_grid(x)
  value <- x[off]
  scale <- pmax(scale, abs(value), if (is_grid) max(abs(x)) else 0)
  unit <- 10^pmax(0, 9 - floor(log10(scale)))
  decimal <- round(value * unit) / unit
  # A tiny number, such as a cut for p-values, is no error on zero unless a grid passes through it.
  may_be_zero <- is_grid && max(abs(x)) > 1e-6
  is_near <- abs(value - decimal) <= hair * scale & (decimal != 0 | may_be_zero) & scale < 1e12
  x[off[is_near]] <- decimal[is_near]
  tiny <- off[!is_near & abs(value) < 1e-4]
  decimal <- as.numeric(sprintf("%.6g", x[tiny]))
  is_near <- abs(x[tiny] - decimal) <= hair * abs(decimal)
  replace(x, tiny[is_near], decimal[is_near])
}

is_even_grid <- function(x) {
  steps <- diff(x)
  length(x) > 2 && isTRUE(all(abs(steps - steps[[1]]) < 1e-6 * abs(steps[[1]])))
}

# The decision for thresholds that were given as numbers. Its `value` stays as given, for the keys.
threshold_decision <- function(x, value, size = length(value), strict = FALSE) {
  decision <- list(kind = "threshold", size = size, value = value, strict = strict)
  cut <- decimal_cuts(x, value)
  moved <- cut != value
  if (any(moved)) decision$cut <- spare_scores(x, cut, value, size, unique(value[moved]))
  decision
}

decimal_cuts <- function(x, value) {
  # A promise, so the scores are read only if some value is not a short decimal.
  cut <- as_decimal(value, scale = min(max(1, abs(score_range(x))), 1000))
  # Rounded scores are quotients. Others were read as text, which R may do differently by a bit.
  moved <- which(cut != value)
  if (is.null(x$digits)) cut[moved] <- as.numeric(sprintf("%.15g", cut[moved]))
  cut
}

# Puts `value` back in each group and classifier where it is one of the scores.
spare_scores <- function(x, cut, value, size, suspects) {
  tables <- x$packed$tables %||% x$tables
  rows <- lapply(unname(tables), \(table) which(table$score %in% suspects))
  owners <- which(lengths(rows) > 0)
  if (length(owners) == 0) {
    return(cut)
  }
  found <- \(read) unlist(Map(read, tables[owners], rows[owners]), use.names = FALSE)
  group <- found(\(table, at) findInterval(at - 1, table$starts))
  if (is_packed(x)) group <- x$packed$groups$group[group]
  scores <- vctrs::data_frame(
    set = (group - 1) * length(x$tables) + rep(owners, lengths(rows[owners])),
    value = found(\(table, at) table$score[at])
  )
  check_result_size(x, thresholds = size)
  set <- rep(seq_len(nrow(x$groups) * length(x$tables)), each = size)
  points <- vctrs::data_frame(set = set, value = rep_len(value, length(set)))
  ifelse(vctrs::vec_in(points, scores), points$value, cut)
}
