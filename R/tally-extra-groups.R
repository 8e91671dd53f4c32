# Groups that a comparison adds after a tally's own. Each takes its keys and its decision from one
# of those, its source.

with_empty_groups <- function(x, sources) {
  if (length(sources) == 0) {
    return(x)
  }
  extend <- function(part) {
    if (!rlang::is_bare_list(part)) {
      return(part)
    }
    starts <- part[["starts"]]
    if (!is.null(starts)) part$starts <- c(starts, rep(max(starts), length(sources)))
    replace(part, TRUE, lapply(part, extend))
  }
  copy_group_fields(replace(x, TRUE, lapply(x, extend)), x, sources)
}

copy_group_fields <- function(extended, x, sources) {
  groups <- c(seq_len(nrow(x$groups)), sources)
  extended$groups <- vctrs::vec_slice(x$groups, groups)
  if (is.null(x$decision)) extended else take_decision(extended, x, groups)
}

# The tally with one more group for each of `groups`: the others of its `family` pooled, which may
# be none. They are pooled from `parts`, which is the tally or a coarser one of the same cases.
with_rests <- function(x, parts, family, groups) {
  rests <- rest_parts(parts, family, groups)
  sum <- add_keyed(c(list(x), rests$tallies), c(seq_along(family), length(family) + rests$keys))
  sum["prevalence"] <- list(x$prevalence)
  copy_group_fields(sum, x, groups)
}

# The tally with one group for each `family`.
pool_families <- function(x, family) {
  pool <- add_keyed(list(x), family)
  pool["prevalence"] <- list(x$prevalence)
  if (is.null(x$decision)) pool else take_decision(pool, x, example_rows(family))
}

# For parts of one tally. The sum has no settings, since those are for the old groups. It keeps the
# whole design, though the parts may hold no case of some strata.
add_keyed <- function(tallies, keys) {
  tallies <- lapply(tallies, replace, c("decision", "prevalence"), list(NULL))
  sum <- add_tallies(tallies, vctrs::data_frame(key = keys))
  sum$design <- tallies[[1]]$design
  sum
}

groups_per_block <- 8L

# list(tallies, keys): the parts that add up to the rest of each of `groups`, and its place among
# those for each part. A rest is the others of a small block, and the rest of that block. So no sum
# is taken twice over, and none is found by subtraction, which could lose small weights.
rest_parts <- function(x, family, groups) {
  rank <- order(order(family))
  block <- (rank - rank[match(family, family)]) %/% groups_per_block
  block <- vctrs::vec_group_id(vctrs::data_frame(family = family, block = block))
  members <- vctrs::vec_group_loc(block)$loc[block[groups]]
  keys <- rep(seq_along(groups), lengths(members))
  members <- unlist(members)
  # A group's own place goes to an empty one, so that every rest has a part.
  members[members == groups[keys]] <- length(family) + 1L
  near <- keep_groups(with_empty_groups(x, 1L), members)
  if (max(block) == max(family)) {
    return(list(tallies = list(near), keys = keys))
  }
  blocks <- unique(block[groups])
  beyond <- rest_parts(add_keyed(list(x), block), family[!duplicated(block)], blocks)
  far <- keep_groups(add_keyed(beyond$tallies, beyond$keys), match(block[groups], blocks))
  list(tallies = list(near, far), keys = c(keys, seq_along(groups)))
}
