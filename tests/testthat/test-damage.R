# A tally is a plain value, which people can edit.

readers_of_tallies <- list(
  \(x) assess(at_threshold(x), "recall", "auc", "brier"),
  \(x) assess_difference(x, "auc"),
  \(x) threshold_best(x, maximize = "f1"),
  curve_roc,
  \(x) assess(c(x, x), "auc")
)

test_that("totals that cannot be right are an error", {
  whole <- tally_scores(draw_rows(1), y, c(s, s2), by = g)
  edits <- rlang::exprs(
    x$tables[[1]]$positive$cases[2] <- -1L,
    x$tables[[1]]$negative$cases[2] <- NA,
    x$tables[[1]]$negative$cases <- x$tables[[1]]$negative$cases + 500000000L,
    x$tables[[1]]$score[2] <- NaN,
    x$tables[[1]]$score <- rev(x$tables[[1]]$score),
    x$tables[[1]]$starts[4] <- 1000000L,
    x$tables[[1]]$starts[2] <- -5L,
    x$tables[[2]] <- NULL,
    x$groups <- x$groups[1:2, ],
    x$direction <- "lower",
    x$decision <- list(kind = "top", size = -1, value = 1),
    x$format <- 0,
    x$format <- NULL
  )
  for (edit in edits) {
    x <- whole
    eval(edit)
    expect_refused(assess(x, auc), "damaged")
    expect_refused(curve_roc(x), "damaged")
    expect_refused(tally_pool(x), "damaged")
    expect_refused(print(x), "damaged")
  }
  for (place in c(0L, NA, 1000000L)) {
    x <- whole
    x$ledger$places[[2]][1] <- place
    expect_refused(assess_difference(x, auc), "damaged")
  }
})

test_that("adding tallies does not hide damage to their ledger or matrices", {
  rows <- draw_rows(1)
  paired <- tally_scores(rows, y, c(s, s2))
  classes <- tally_classes(rows, k, y, by = g)
  edits <- rlang::exprs(
    paired$ledger$sums$cases[1] <- -1L,
    paired$ledger$truth[1] <- NA,
    paired$ledger$truth <- as.double(paired$ledger$truth),
    paired$ledger$starts[2] <- .Machine$integer.max,
    classes$matrices[[1]]$sums$cases[1] <- -1L,
    classes$matrices[[1]]$sums <- list(),
    classes$matrices <- NULL,
    classes$classes <- NULL
  )
  for (edit in edits) {
    name <- all.vars(edit)[[1]]
    edited <- local({
      eval(edit)
      get(name)
    })
    expect_refused(c(edited, get(name)), "damaged")
    expect_refused(print(edited), "damaged")
  }
})

test_that("any part, removed or spoilt, gives our own error or leaves the answer alone", {
  paths_of <- function(part) {
    if (!is.list(part) || is.data.frame(part)) {
      return(NULL)
    }
    below <- \(at) c(list(at), lapply(paths_of(part[[at]]), append, at, 0))
    do.call(c, lapply(seq_along(part), below))
  }
  spoil <- list(
    removed = \(part) NULL, text = \(part) c("a", "b", "c"),
    shortened = \(part) if (is.data.frame(part)) part[-1, ] else part[-1]
  )
  whole <- tally_scores(draw_rows(1, 30), y, c(s, s2), by = g, weights = w)
  expected <- lapply(readers_of_tallies, \(read) read(whole))
  outcomes <- character()
  for (path in Filter(\(path) !identical(path[2], 2L), paths_of(whole))) {
    for (way in names(spoil)) {
      x <- whole
      x[[path]] <- spoil[[way]](x[[path]])
      reader <- 1 + length(outcomes) %% length(readers_of_tallies)
      outcomes[[paste(names(whole)[[path[[1]]]], toString(path), way, reader)]] <- tryCatch(
        if (isTRUE(all.equal(readers_of_tallies[[reader]](x), expected[[reader]]))) "" else "wrong",
        hitmiss_error = \(error) "", condition = conditionMessage
      )
    }
  }
  expect_gt(length(outcomes), 90)
  expect_equal(paste(names(outcomes), outcomes)[outcomes != ""], character())
})
