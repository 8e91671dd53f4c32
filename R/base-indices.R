# Numbers rows, and sums them by their number.

# Scores between the same two of the rising `cuts` share a number. One on a cut has its own.
stretch_of <- function(score, cuts) {
  1L + findInterval(score, cuts) + findInterval(score, cuts, left.open = TRUE)
}

# A matrix with a row for each `id` up to `size`, even those that never occur.
sum_rows <- function(values, id, size = max(id, 0)) {
  sums <- matrix(0, size, NCOL(values))
  sums[tabulate(id, size) > 0, ] <- rowsum(values, id)
  sums
}
