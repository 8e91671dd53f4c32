# Amounts: what each case is worth.

# Past this, the product of two weighted amounts can leave the range of a double.
largest_amount <- 1e60

read_amounts <- function(quo, data) {
  if (is_left_out(quo, data)) {
    return(NULL)
  }
  read_classifiers(quo, data, "amounts")
}

plain_amounts <- function(amounts) {
  Map(
    \(x, what) as.double(as_numbers(x, what)), amounts, describe_columns(names(amounts), "amounts")
  )
}

# Whether each amount is ever negative, named for it. An unusable one is an error even with `na_rm`,
# since dropping its row would change results that ask for no amount.
check_amounts <- function(rows) {
  signed <- Map(function(amount, what) {
    span <- core_range(amount, thread_count())
    is_summed <- !is.null(rows$products)
    if (!isTRUE(all(abs(span) <= if (is_summed) .Machine$double.xmax else largest_amount))) {
      abort_data(c(
        "{what} must be finite in every row, and some are missing, infinite or beyond 1e60.",
        x = if (!is_summed) count_unusable(amount),
        i = "Fill them in, as with {.code dplyr::coalesce(x, 0)}, or filter those rows out first."
      ))
    }
    span[[1]] < 0
  }, rows$amounts, describe_columns(names(rows$amounts), "amounts"))
  unlist(signed) | (rows$signed %||% FALSE)
}

count_unusable <- function(amount) {
  bad <- amount[is.na(amount) | abs(amount) > largest_amount]
  paste0("Such rows: ", format_count(length(bad)), ". The first has ", bad[[1]], ".")
}

# Pairs of amounts, from 1, and the weight, as 0, in the order of a ledger's `products`.
product_pairs <- function(count) {
  high <- rep(seq_len(count), seq_len(count) + 1)
  Map(c, sequence(seq_len(count) + 1) - 1, high)
}
