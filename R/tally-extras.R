# Extras are what a ledger holds beside its sums, as a list of whichever it has:
# * amounts: a column for each, times the weight and summed.
# * products: those of each two amounts, or of one and the weight, in the order of
#   `product_pairs()`. Without them, the cases of a row are equal.
# * follow_up: as tally-observation-censored.R says.
# * labelling: as tally-observation-labelled.R says.
# A tally's `amounts` is a logical vector, named for them, of whether each is ever negative.

extra_fields <- c("amounts", "products", "follow_up", "labelling")

extras_of <- function(ledger) ledger[intersect(extra_fields, names(ledger))]

# Whether each table needs a ledger even if the classifiers are not paired.
needs_ledger <- function(x) !is.null(x$design) || !is.null(x$amounts) || outcome_of(x)$by_class

row_extras <- function(rows, sums) {
  if (is.null(rows$amounts)) {
    return(list())
  }
  amounts <- unname(rows$amounts)
  weight <- sums$weight %||% sums$cases
  if (is.null(rows$products) && !is.null(weight)) amounts <- lapply(amounts, `*`, weight)
  Filter(length, list(amounts = amounts, products = rows$products))
}

gather_rows <- function(columns, rows) {
  take <- \(x) if (is.double(x)) in_core(core_scores_at(x, rows, thread_count())) else x[rows]
  if (length(columns) == 0) columns else rapply(columns, take, how = "list")
}

with_products <- function(extras, sums) {
  if (is.null(extras$amounts) || !is.null(extras$products)) {
    return(extras)
  }
  sums <- extras$labelling$sums %||% sums
  factors <- c(list(sums$weight %||% sums$cases %||% 1), extras$amounts)
  extras$products <- lapply(product_pairs(length(extras$amounts)), function(pair) {
    factors[[pair[[1]] + 1]] * factors[[pair[[2]] + 1]] / (sums$cases %||% 1)
  })
  extras_of(extras)
}

# Sums and extras, for a `share` of each row's cases. Codes stay as they are.
share_parts <- function(parts, share) {
  for (place in which(!rlang::names2(parts) %in% c("exit", "ranks"))) {
    part <- parts[[place]]
    parts[[place]] <- if (is.list(part)) share_parts(part, share) else part * share
  }
  parts
}

# Rows that are merged need the products of their amounts, which pays only if they become far fewer.
# `distinct` is the least that they could become.
keeps_rows_apart <- function(cases, distinct) {
  extras <- cases$extras
  !is.null(extras$follow_up) ||
    (!is.null(extras$amounts) && is.null(extras$products) && 8 * distinct > cases$size)
}
