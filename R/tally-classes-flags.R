# Each class against the rest, from decisions alone.

# A part for `derive_tally()`, whose `groups` keep apart the classes that are `kept`. A case is a
# true negative of every class but its own and those that it is predicted as. So it is listed only
# for those, and one row stands for all the other cases of its lot.
flag_classes <- function(entries, groups, kept) {
  count <- length(kept)
  lot <- lots_of(entries)
  listed <- vctrs::data_frame(
    row = rep(seq_along(lot), 1 + length(entries$scores)),
    place = match(c(entries$truth, unlist(entries$scores)), kept)
  )
  listed <- vctrs::vec_unique(vctrs::vec_slice(listed, !is.na(listed$place)))
  cell <- (lot[listed$row] - 1L) * count + listed$place
  others <- which(rep(tabulate(lot), each = count) > tabulate(cell, max(0L, lot) * count))
  seen <- unique(cell)
  sums <- lapply(entries$sums, function(column) {
    left <- rep(c(rowsum(column, lot, reorder = FALSE)), each = count)
    left[seen] <- left[seen] - c(rowsum(column[listed$row], cell, reorder = FALSE))
    # Rounding must leave no cases without weight.
    c(column[listed$row], pmax(left[others], column[which.min(column)]))
  })
  row <- c(listed$row, example_rows(lot)[(others - 1L) %/% count + 1L])
  place <- c(listed$place, (others - 1L) %% count + 1L)
  marks <- \(classes) c(+(classes[listed$row] == kept[listed$place]), integer(length(others)))
  stacked <- new_entries(
    (entries$group[row] - 1L) * count + place, place, NULL, sums, entries$cluster[row],
    gather_rows(entries[["extras"]], row)
  )
  list(
    scores = lapply(entries$scores, marks), positive = marks(entries$truth),
    cases = entry_cases(stacked, groups)
  )
}

# Numbers the entries that may be merged, in order of appearance: those of one group and cluster.
# Weights far apart in size are kept apart, since the subtraction would lose the smaller squares.
lots_of <- function(entries) {
  if (length(entries[["extras"]]) > 0) {
    return(seq_along(entries$truth))
  }
  weight <- entries$sums$weight
  size <- if (!is.null(weight)) round(log2(weight / entries$sums$cases) / 20)
  vctrs::data_frame(group = entries$group, cluster = entries$cluster, size = size) |>
    vctrs::vec_group_id()
}
