# The strata of a partly labelled tally, and the weights that they give.

# A chunk with no label shows no class, so it is told of the positive one.
with_some_class <- function(rows, positive) {
  if (length(rows$truth$text) > 0) {
    return(rows)
  }
  predicted <- if (rows$kind == "labels") unlist(lapply(rows$predictions, `[[`, "text"))
  if (is.atomic(positive) && length(positive) == 1 && !is.na(positive)) {
    rows$truth$text <- label_text(positive)
  } else if (all(answers_among(predicted) %in% unlist(usual_codings))) {
    rows$truth$text <- if (rows$truth$is_logical) "TRUE" else "1"
  }
  rows
}

check_chances <- function(chance, is_labelled) {
  if (any(chance == 1 & !is_labelled)) {
    abort_data(c(
      "Some rows have no label, although their {.arg labelled_prob} is 1.",
      i = "Label them, or have their chances found from the rows, with {.arg labelled_within}."
    ))
  }
}

# `cases` with its weights, and the tally's `labelling`.
label_cases <- function(cases, rows) {
  is_labelled <- !is.na(rows$truth$index)
  if (!is.null(rows$labelled_prob)) check_chances(rows$labelled_prob, is_labelled)
  found <- index_steps(c(rows$groups, rows$labelled_within), rows$labelled_prob, cases$size)
  warn_of_twin_groups(found$keys[length(rows$groups) + seq_along(rows$labelled_within)], "strata")
  cases$labelling <- c(
    list(by = rlang::names2(rows$groups), within = rlang::names2(rows$labelled_within)),
    found[names(found) != "index"], list(weighted = !is.null(rows$weights))
  )
  cases$sums <- full_sums(cases)
  cases$extras$labelling <- list(exit = 2L * found$index - is_labelled, sums = cases$sums)
  if (is.null(rows$classifier)) {
    return(weigh_labelled(cases, cases$labelling))
  }
  # Each model of long data has its own cases.
  model <- label_codes(rows$classifier, match(rows$classifier$text, rows$classifier$text))
  for (own in split(seq_len(cases$size), model)) {
    part <- list(group = cases$group[own], extras = gather_rows(cases$extras["labelling"], own))
    sums <- weigh_labelled(part, cases$labelling)$sums
    for (name in c("weight", "square")) cases$sums[[name]][own] <- sums[[name]]
  }
  cases
}

# list(keys, stratum, chance, index), where `index` is the step of each of `size` rows.
index_steps <- function(columns, chance, size) {
  strata <- index_groups(rlang::set_names(as.list(columns), sprintf("key%d", seq_along(columns))))
  index <- strata$index %||% rep(1L, size)
  if (is.null(chance)) {
    return(list(keys = strata$keys, stratum = seq_len(nrow(strata$keys)), index = index))
  }
  steps <- index_groups(list(stratum = index, chance = as.double(chance)))
  c(list(keys = strata$keys), steps$keys, steps["index"])
}

weigh_labelled <- function(cases, labelling) {
  own <- cases$extras$labelling
  by_exit <- matrix(sum_by_index(own$sums$weight, own$exit, 2 * length(labelling$stratum)), 2)
  inverse <- 1 / (labelling$chance %||% 1)
  by_stratum <- \(values) sum_by_index(values, labelling$stratum, nrow(labelling$keys))
  scale <- by_stratum(colSums(by_exit)) / by_stratum(by_exit[1, ] * inverse)
  weight <- as.vector(rbind(scale[labelling$stratum] * inverse, 0))[own$exit]
  if (any(is.infinite(scale))) {
    group <- cases$group %||% rep(1L, length(weight))
    weight[group %in% group[is.infinite(scale)[strata_of(own, labelling)]]] <- 0
  }
  cases$sums[c("weight", "square")] <- list(own$sums$weight * weight, own$sums$square * weight^2)
  cases
}

sum_by_index <- function(values, index, size) {
  if (length(values) == 0 || all(core_range(values, 1L) == 1)) {
    return(as.double(tabulate(index, size)))
  }
  sum_rows(as.double(values), index, size)[, 1]
}

# list(labelled, unlabelled): each stratum's cases in a ledger.
stratum_sizes <- function(ledger, labelling) {
  own <- ledger$labelling
  by_exit <- matrix(sum_by_index(own$sums$cases, own$exit, 2 * length(labelling$stratum)), 2)
  lapply(c(labelled = 1, unlabelled = 2), function(row) {
    sum_by_index(by_exit[row, ], labelling$stratum, nrow(labelling$keys))
  })
}

labelled_totals <- function(x) {
  classes <- length(outcome_of(x)$classes(x))
  by_ledger <- lapply(ledgers_of(x), function(ledger) {
    cell <- (group_of_rows(ledger$starts, seq_len(nrow(x$groups))) - 1L) * classes + ledger$truth
    cases <- ledger$sums$cases * has_label(ledger$labelling)
    matrix(round(sum_by_index(cases, cell, classes * nrow(x$groups))), classes)
  })
  matrix(do.call(rbind, by_ledger), classes)
}

with_labelling <- function(x, labelling) {
  ledgers <- if (is.null(x$ledger)) ledgers_of(x) else list(x$ledger)
  sizes <- lapply(ledgers, stratum_sizes, labelling)
  is_void <- Reduce(`|`, lapply(sizes, \(own) own$labelled == 0 & own$unlabelled > 0))
  set_field(x, "labelling", set_field(labelling, "void", which(is_void)))
}

# Tallies that are to be added, with the same numbers for the same strata.
share_strata <- function(tallies) {
  owns <- lapply(tallies, `[[`, "labelling")
  first <- owns[[1]]
  keys <- rlang::try_fetch(
    vctrs::vec_rbind(!!!lapply(owns, function(own) {
      places <- c(match(first$by, own$by), length(own$by) + match(first$within, own$within))
      vctrs::vec_slice(rlang::set_names(own$keys[places], names(first$keys)), own$stratum)
    })),
    vctrs_error = \(error) abort_data("The tallies' strata differ in type.", parent = error)
  )
  found <- index_steps(keys, unlist(lapply(owns, `[[`, "chance")), nrow(keys))
  shared <- replace(first, setdiff(names(found), "index"), found[names(found) != "index"])
  shared$void <- integer()
  steps <- vctrs::vec_chop(found$index, group_rows(lengths(lapply(owns, `[[`, "stratum"))))
  Map(function(x, step) {
    change_ledgers(set_field(x, "labelling", shared), function(ledger) {
      ledger$labelling$exit <- as.vector(rbind(2L * step - 1L, 2L * step))[ledger$labelling$exit]
      ledger
    })
  }, tallies, steps)
}

# The values of `labelled_within` in these strata, as a list of columns.
stratum_columns <- function(labelling, strata) {
  columns <- labelling$keys[length(labelling$by) + seq_along(labelling$within)]
  rlang::set_names(slice_columns(as.list(columns), strata), labelling$within)
}

# Pooled groups still have weights of their own, so their columns come too.
labelling_columns <- function(own, x) {
  labelling <- x$labelling
  keys <- rlang::set_names(as.list(labelling$keys), c(labelling$by, labelling$within))
  keys <- slice_columns(keys[!duplicated(names(keys))], strata_of(own, labelling))
  c(keys, list(labelled_prob = rep(labelling$chance, each = 2)[own$exit]))
}

stratum_names <- function(labelling, strata) {
  columns <- stratum_columns(labelling, strata)
  parts <- Map(sprintf, "%s = %s", names(columns), lapply(columns, format_key))
  valid_text(do.call(paste, c(unname(parts), sep = " / ")))
}
