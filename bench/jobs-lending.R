# The gains table, and what amounts cost.

# The answer is each decile's share of positives. scorecard's edges are a little different.
gains_ways <- function(y, p, class) {
  script <- function() {
    edges <- stats::quantile(p, 1:9 / 10, names = FALSE)
    rows <- data.table::setDT(list(y = y, p = p, band = 10L - findInterval(p, edges)))
    bands <- eval(quote(
      rows[, list(low = min(p), high = max(p), n = .N, bad = sum(y), mean = mean(p)), keyby = band]
    ), list(rows = rows), globalenv())
    cbind(bands, rate = bands$bad / bands$n, recall = cumsum(bands$bad) / sum(bands$bad))
  }
  list(
    hitmiss = way(\() score_bands(tally_scores(truth = y, score = p)), \(bands) bands$observed),
    `data.table script` = way(script, \(bands) bands$rate),
    scorecard = way(\() scorecard::gains_table(1000 * (1 - p), y), NULL)
  )
}

amounts_ways <- function(y, p, class) {
  money <- list(loss = stats::rlnorm(length(y)), gain = stats::rlnorm(length(y)))
  list(
    hitmiss = way(\() tally_scores(truth = y, score = p, amounts = money), NULL),
    `hitmiss with weights` = way(\() tally_scores(truth = y, score = p, weights = money$loss), NULL)
  )
}

# The whole may take twelve times as long as the tenth, at most.
swap_ways <- function(y, p, class) {
  rows <- data.frame(y, p, rival = stats::plogis(stats::rnorm(length(y)) + 1.2 * y - 1))
  swap_way <- function(rows) {
    x <- at_threshold(tally_scores(rows, "y", c("p", "rival")), 0.5)
    way(\() swap_set(x), NULL)
  }
  list(
    hitmiss = swap_way(rows), `hitmiss on a tenth` = swap_way(rows[seq_len(length(y) / 10), ])
  )
}

# 3,000 breaks in 40,000 groups are past the limit, and should be refused at once.
refusal_ways <- function(y, p, class) {
  x <- tally_scores(truth = y, score = p, by = list(group = rep_len(1:40000, length(y))))
  refuse <- \() tryCatch(score_bands(x, breaks = 1:3000 / 3001), hitmiss_error_limit = identity)
  list(hitmiss = way(refuse, NULL))
}

jobs <- c(jobs, list(
  rows_job("gains", gains_ways), rows_job("amounts", amounts_ways), rows_job("swaps", swap_ways),
  rows_job("too many bands", refusal_ways, size = 1e6)
))
