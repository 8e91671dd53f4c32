# Tells a whole ROC or PR curve from part of one.
#
# Most steps from row to row show that nothing which matters was taken from between them. The rest
# are leaps: a tie, or a gap that a filter left, and no column tells which. So a curve lists its own
# leaps in an attribute as it is made, by their place and thresholds, which renaming or reordering
# leaves alone. Binding tables keeps only the first one's attribute, so the session also remembers
# the latest leaps. A leap in neither list is never taken for a tie without a word.

curve_kinds <- list(
  roc = list(axes = c("fpr", "tpr"), course = "climbing"),
  pr = list(axes = c("recall", "precision"), course = "precision")
)

# In a long PR curve, the least rise in recall is one case. A curve lists such steps as leaps well
# past the length at which they are trusted, since a filter may leave only a few of its rows.
long_when_read <- 20
long_when_made <- 1e4

find_leaps <- function(x, y, threshold, sizes, kind, long) {
  leaps <- in_core(core_leaps(as.double(x), as.double(y), sizes, curve_kinds[[kind]]$course, long))
  at <- numeric(length(leaps$row))
  if (is.numeric(threshold)) {
    before <- pmax(leaps$row - 1, 1)
    has_start <- !leaps$row %in% (cumsum(sizes) - sizes + 1) & x[before] + y[before] > 0
    at <- threshold[leaps$row] + sqrt(2) * replace(threshold[before], !has_start, 0)
  }
  list(row = leaps$row, mark = complex(real = leaps$place, imaginary = at))
}

# A new ROC or PR curve gets the list of its leaps. Any other result stays as it is.
with_ties <- function(result, sizes, is_stepwise) {
  kind <- Find(\(kind) inherits(result, paste0("hitmiss_", kind)), names(curve_kinds))
  if (is.null(kind) || !"threshold" %in% names(result) || nrow(result) == 0) {
    return(result)
  }
  axes <- .subset(result, curve_kinds[[kind]]$axes)
  leaps <- if (!is_stepwise || min(sizes) < long_when_made) {
    find_leaps(axes[[1]], axes[[2]], result$threshold, sizes, kind, long_when_made)
  }
  # The first mark stands for the table itself.
  stamp <- complex(real = -nrow(result), imaginary = result$threshold[[nrow(result)]])
  marks <- c(stamp, leaps$mark)
  remember_ties(marks)
  attr(result, "hitmiss_ties") <- structure(marks, class = "hitmiss_ties")
  result
}

# Curves with the same rows are equal, whatever tables they were taken from.
#' @rawNamespace S3method(all.equal, hitmiss_ties)
all.equal.hitmiss_ties <- function(target, current, ...) TRUE

#' @rawNamespace S3method(waldo::compare_proxy, hitmiss_ties, compare_ties)
compare_ties <- function(x, path = "x") list(object = "ties", path = path)

session_ties <- new.env(parent = emptyenv())
most_remembered <- c(tables = 1000, marks = 1e6)

remember_ties <- function(marks) {
  if (length(marks) > most_remembered[["marks"]]) {
    return(invisible())
  }
  tables <- c(list(marks), utils::head(session_ties$tables, most_remembered[["tables"]] - 1))
  session_ties$tables <- tables[cumsum(lengths(tables)) <= most_remembered[["marks"]]]
}

# list(rows, are_gaps): the points whose leap is no known tie, and whether that proves a gap. It
# does not if they may come from a file or another session. The points are sorted rows of `result`.
doubtful_steps <- function(result, x, y, threshold, sizes, kind) {
  leaps <- find_leaps(x, y, threshold, sizes, kind, long_when_read)
  # Another machine may differ in the last bits.
  rounded <- \(marks) complex(real = round(Re(marks), 12), imaginary = signif(Im(marks), 12))
  own <- as.complex(attr(result, "hitmiss_ties", exact = TRUE))
  marks <- rounded(leaps$mark)
  is_tie <- vctrs::vec_in(marks, rounded(own))
  # If most match only by their place, the thresholds have been changed or dropped.
  is_in_place <- Re(marks) %in% Re(rounded(own))
  if (sum(is_in_place) > 2 * sum(is_tie)) is_tie <- is_in_place
  if (all(is_tie)) {
    return(list(rows = integer(), are_gaps = TRUE))
  }
  remembered <- rounded(as.complex(unlist(session_ties$tables)))
  is_traced <- length(own) > 0 &&
    (nrow(result) <= -Re(own[[1]]) || vctrs::vec_in(rounded(own[[1]]), remembered))
  list(rows = leaps$row[!is_tie & !vctrs::vec_in(marks, remembered)], are_gaps = is_traced)
}

# Whether each curve's first row can be its best score's. One that flags more than any later step
# may be what a filter left.
starts_at_top <- function(outline, sizes) {
  fits <- outline$first_step <= outline$widest_later_step * (1 + 1e-6) | sizes == 1
  fits & !is.na(fits)
}
