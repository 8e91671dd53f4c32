# Classifiers answer different cases, so after `at_answered()` they are compared as groups are that
# share clusters. Unless the rows had clusters of their own, each case is one.

# A copy of the groups for each classifier, which alone has cases in it: the core reads the units of
# one group through one ledger. `x` is paired, and has its unanswered cases.
answered_apart <- function(x) {
  check_contents(x)
  if (!has_clusters(x$design)) x <- with_case_clusters(x)
  count <- length(x$classifiers)
  groups <- nrow(x$groups)
  move <- function(part, place) {
    if (!is.null(part$ledger)) part$ledger <- move(part$ledger, place)
    after <- rep(max(part$starts), (count - place) * groups)
    set_field(part, "starts", c(integer((place - 1) * groups), part$starts, after))
  }
  if (outcome_of(x)$by_class) {
    x$matrices <- Map(move, paired_matrices(x), seq_len(count))
    x$pairing <- NULL
  } else {
    x[c("tables", "ledger")] <- list(Map(move, with_own_ledgers(x), seq_len(count)), NULL)
  }
  keep_answered(copy_group_fields(x, x, rep(seq_len(groups), count - 1)))
}

# Where some `sets` of `x` stand in `answered_apart(x)`.
sets_apart <- function(sets, x) {
  count <- length(x$classifiers)
  sets + (sets - 1L) %% count * count * nrow(x$groups)
}

with_case_clusters <- function(x) {
  field <- if (outcome_of(x)$by_class) "pairing" else "ledger"
  ledger <- x[[field]]
  if (length(ledger$sums) == 0) ledger$sums <- list(cases = rep(1L, length(ledger$truth)))
  copies <- ceiling(ledger$sums$cases)
  check_values(
    c(cases = sum(copies), classifiers = length(x$classifiers)),
    "To follow each case through its classifiers, they must fit in memory. Tally a sample of them."
  )
  sampling <- case_design(x$design, rep(ledger$cluster, copies), sum(copies))
  sampling$design[c("of_cases", "dormant")] <- NULL
  ledger$cluster <- seq_along(copies)
  parted <- part_cases(ledger, as.integer(cumsum(copies) - copies), x)
  parted$cluster <- sampling$index
  parted$amounts <- part_amounts(observation_of(x)$as_sampled(ledger), copies)
  with_design(set_field(x, field, parted), sampling$design)
}

# Amounts for the cases of `part_cases()`. Only their sums and products are known, and these keep
# both: the Cholesky factor of each row's scatter, times Helmert's contrasts among its cases. The
# weight comes first, and so has its one heavier case.
part_amounts <- function(ledger, copies) {
  if (is.null(ledger$amounts)) {
    return(NULL)
  }
  row <- rep(seq_along(copies), copies)
  copy <- sequence(copies)
  sums <- c(list(ledger$sums$weight %||% copies), ledger$amounts)
  products <- c(list(ledger$sums$square %||% copies), with_products(ledger, ledger$sums)$products)
  place_of <- \(low, high) high * (high - 1) / 2 + low
  scatter <- \(low, high) products[[place_of(low, high)]] - sums[[low]] * sums[[high]] / copies
  columns <- lapply(sums, \(sum) (sum / copies)[row])
  loadings <- list()
  used <- integer(length(copies))
  for (own in seq_along(sums)) {
    rest <- lapply(seq_along(sums), function(other) {
      explained <- lapply(loadings, \(earlier) earlier[[own]] * earlier[[other]])
      Reduce(`-`, explained, scatter(min(own, other), max(own, other)))
    })
    varies <- rest[[own]] > 1e-12 * products[[place_of(own, own)]] & used + 1 < copies
    loadings[[own]] <- lapply(rest, \(part) ifelse(varies, part / sqrt(abs(rest[[own]])), 0))
    used <- used + varies
    others <- pmax(copies - used, 1)[row]
    contrast <- (others * (copy == used[row]) - (copy > used[row])) / sqrt(others * (others + 1))
    columns <- Map(\(column, loading) column + loading[row] * contrast, columns, loadings[[own]])
  }
  columns[-1]
}
