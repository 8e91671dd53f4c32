# Reduces complete rows to a tally's tables.

tally_rows <- function(rows, positive, direction = "higher", digits = NULL, paired = NULL,
                       na_rm = FALSE) {
  rows <- plain_rows(rows)
  if (!is.null(rows$id)) rows <- widen_rows(rows, na_rm)
  observation <- observation_of(rows, "row_field")
  given <- if (na_rm && !observation$estimates_weights) rows
  rows <- complete_rows(observation$condense(rows, na_rm, digits), na_rm)
  rows <- observation$name_classes(rows, positive)
  if (rows$kind == "labels") rows$predictions <- lapply(rows$predictions, align_labels, rows$truth)
  classes <- settle_classes(rows, positive)
  is_positive <- function(labels) label_mask(labels, labels$text == classes$positive)
  amounts <- if (!is.null(rows$amounts)) check_amounts(rows)
  groups <- index_groups(rows$groups)
  warn_of_twin_groups(groups$keys)
  sampling <- index_design(rows)
  cases <- new_cases(rows$size, groups, row_sums(rows), is_positive(rows$truth), sampling$index)
  cases$extras <- row_extras(rows, cases$sums)
  if (rows$kind == "scores") rows$predictions <- lapply(rows$predictions, round_scores, digits)
  cases <- observation$weigh(cases, rows)
  paired <- length(rows$predictions) > 1 && (paired %||% TRUE)

  reduce <- function(cases) {
    if (rows$kind == "labels") {
      reduce_labels(rows, classes$positive, cases, paired)
    } else {
      reduce_scores(rows$predictions, cases, direction, paired)
    }
  }
  is_long <- !is.null(rows$classifier)
  reduced <- if (is_long) reduce_long(rows$classifier, cases, reduce) else reduce(cases)
  x <- new_tally(
    rows$kind, reduced$classifiers %||% names(rows$predictions), groups$keys, reduced$tables,
    reduced$ledger,
    positive = to_value_labels(classes$positive, rows$truth$value_labels),
    negative = to_value_labels(classes$negative, rows$truth$value_labels),
    direction = direction, digits = digits, levels = rows$levels,
    weighted = !is.null(cases$sums$weight), dropped = rows$dropped, weightless = rows$weightless
  )
  x$recurring <- rows$recurring
  x$amounts <- amounts
  x <- with_flags(x, abstain = !is.null(rows$abstain))
  if (!is.null(given)) x$missing_by_score <- missing_by_score(given, classes$positive, digits)
  with_design(observation$record(x, cases, rows), sampling$design)
}

# Cleaning a few rows takes far longer than counting them. NULL unless they are just a truth of 0s
# and 1s and one score, which need none.
tally_bare_rows <- function(rows) {
  given <- names(rows)[lengths(rows) > 0]
  is_bare <- all(
    given %in% c("kind", "size", "truth", "predictions", "dropped"), rows$kind == "scores",
    length(rows$predictions) == 1, rows$size == length(rows$truth), is.null(attributes(rows$truth))
  )
  table <- if (is_bare) core_count_bare(rows$truth, rows$predictions[[1]])
  if (is.null(table)) {
    return(NULL)
  }
  classes <- usual_codings[[1 + is.logical(rows$truth)]]
  new_tally(
    "scores", names(rows$predictions), no_groups, list(table),
    positive = classes[[2]], negative = if (all(rows$truth == 1)) NA_character_ else classes[[1]]
  )
}

# What the classifiers share: each row's group, sums, class and cluster, and any `extras`.
# `positive` is a mask.
new_cases <- function(size, groups, sums, positive = NULL, cluster = NULL) {
  list(
    size = size, group = groups$index, groups = nrow(groups$keys), sums = sums,
    positive = positive, cluster = cluster, whole = fits_integer(sums$cases)
  )
}

# The sums of `cases`, with all three columns.
full_sums <- function(cases) {
  sums <- cases$sums
  counts <- sums$cases %||% rep(1L, cases$size)
  weight <- sums$weight %||% as.double(counts)
  square <- sums$square %||% if (is.null(sums$weight)) weight else weight^2
  list(cases = counts, weight = weight, square = square)
}

fits_integer <- function(cases) total_cases(cases) <= .Machine$integer.max

count_scores <- function(score, cases, direction = "higher", keep = FALSE) {
  in_core(core_count_scores(
    score, cases$positive, cases$group, cases$groups, cases$sums, cases$whole,
    direction == "lower", keep, thread_count()
  ))
}

reduce_scores <- function(scores, cases, direction, paired) {
  if (paired) {
    return(reduce_with_ledger(scores, cases, direction))
  }
  list(tables = lapply(unname(scores), function(score) {
    if (cases$size == 0) {
      return(empty_table(cases))
    }
    if (is.null(cases$cluster) && length(cases$extras) == 0) {
      return(count_scores(score, cases, direction)$table)
    }
    own <- reduce_with_ledger(list(score), cases, direction)
    c(own$tables[[1]], own["ledger"])
  }))
}

reduce_with_ledger <- function(scores, cases, direction) {
  sums <- Filter(length, cases$sums)
  carried <- Filter(length, list(
    cluster = cases$cluster, group = if (cases$groups > 1) cases$group,
    row = if (length(sums) + length(cases$extras) > 0) seq_len(cases$size)
  ))
  counted <- in_core(core_count_in_order(
    scores, carried, cases$positive, cases$group, cases$groups, cases$sums, cases$whole,
    direction == "lower", thread_count()
  ))
  carried[] <- utils::tail(counted$ordered, length(carried))
  cases[c("cluster", "group", "sums", "extras")] <- list(
    carried$cluster, carried$group, gather_rows(sums, carried$row),
    gather_rows(cases$extras, carried$row)
  )
  distinct <- max(vapply(counted$tables, \(table) length(table$score), 0))
  cases$apart <- keeps_rows_apart(cases, distinct)
  cases$untied <- length(counted$tables[[1]]$score) == cases$size
  places <- counted$ordered[1 + seq_along(scores)]
  ledger <- count_ledger(counted$ordered[[1]], places, cases, bare = is.null(cases$cluster))
  list(tables = counted$tables, ledger = ledger)
}

bare_sums <- function(sums) if (length(sums) == 1 && all(range(sums$cases) == 1)) list() else sums

# Long rows with no `id`: each model's groups are tallied as groups of their own, then parted.
reduce_long <- function(classifier, cases, reduce) {
  names <- sort_labels(classifier$text, classifier$levels)
  model <- label_codes(classifier, match(classifier$text, names))
  groups <- cases$groups
  check_values(c(groups = groups, classifiers = length(names)))
  cases$group <- (model - 1L) * groups + (cases$group %||% 1L)
  cases$groups <- groups * length(names)
  whole <- reduce(cases)$tables[[1]]
  # The rows of one model's groups, in a table or a ledger.
  part_of <- function(all, place) {
    starts <- all$starts[(place - 1) * groups + 1:(groups + 1)]
    rows <- starts[[1]] + seq_len(starts[[groups + 1]] - starts[[1]])
    columns <- all[!names(all) %in% c("starts", "ledger")]
    c(list(starts = starts - starts[[1]]), rapply(columns, \(column) column[rows], how = "list"))
  }
  tables <- lapply(seq_along(names), function(place) {
    table <- part_of(whole, place)
    if (!is.null(whole$ledger)) {
      table$ledger <- part_of(whole$ledger, place)
      rows_before <- whole$starts[[(place - 1) * groups + 1]]
      table$ledger$places[[1]] <- table$ledger$places[[1]] - rows_before
    }
    table
  })
  list(classifiers = to_value_labels(names, classifier$value_labels), tables = tables)
}

# The distinct combinations of `truth`, the integer columns in `places` and any cluster, by group.
count_ledger <- function(truth, places, cases, bare = FALSE) {
  grouped <- cases$groups > 1
  is_apart <- isTRUE(cases$apart)
  labelling <- if (!is_apart) cases$extras$labelling
  columns <- c(
    if (grouped) list(cases$group), list(truth), places, list(labelling$exit, cases$cluster)
  )
  is_numbered <- is_apart && !isTRUE(cases$untied)
  columns <- Filter(length, c(columns, if (is_numbered) list(seq_len(cases$size))))
  extras <- if (is_apart) cases$extras else with_products(cases$extras, cases$sums)
  added <- if (!is_apart) {
    list(amounts = extras$amounts, products = extras$products, labelling = labelling$sums[-1])
  }
  counted <- in_core(core_count_combinations(
    columns, cases$sums, as.list(unlist(added, FALSE, FALSE)), cases$whole, bare, thread_count()
  ))
  if (is_numbered && !rlang::is_reference(counted$columns, columns)) {
    extras <- gather_rows(extras, counted$columns[[length(columns)]])
  } else if (any(lengths(added) > 0)) {
    extras <- extras_of(split(counted$added, rep(names(added), lengths(added))))
  }
  if (!is.null(labelling)) {
    extras$labelling <- list(
      exit = counted$columns[[2 + grouped + length(places)]],
      sums = replace(counted$sums, c("weight", "square"), extras$labelling)
    )
  }
  if (bare) counted$sums <- bare_sums(counted$sums)
  columns <- counted$columns
  sizes <- if (grouped) tabulate(columns[[1]], cases$groups) else length(columns[[1]])
  ledger <- list(
    starts = c(0L, cumsum(sizes)), truth = columns[[1 + grouped]],
    places = columns[1 + grouped + seq_along(places)], sums = counted$sums
  )
  if (!is.null(cases$cluster)) ledger$cluster <- columns[[length(columns) - is_numbered]]
  c(ledger, extras)
}

reduce_labels <- function(rows, positive, cases, paired) {
  if (!is.null(rows$abstain)) {
    scores <- lapply(rows$predictions, score_answers, positive, cases$positive)
    return(reduce_scores(scores, cases, "higher", paired))
  }
  flags <- lapply(rows$predictions, \(labels) label_mask(labels, labels$text == positive))
  reduce_flags(flags, cases, paired)
}

reduce_flags <- function(flags, cases, paired) {
  is_plain <- cases$groups == 1 &&
    length(c(Filter(length, cases$sums), cases$cluster[1], cases$extras)) == 0
  if (paired || !is_plain) {
    scores <- lapply(flags, core_mask_codes, cases$size, 1L, 0L)
    return(reduce_scores(scores, cases, "higher", paired))
  }
  count <- function(first, second) core_mask_count(first, second, cases$size)
  positives <- count(cases$positive, cases$positive)
  tables <- lapply(flags, function(flag) {
    tp <- count(flag, cases$positive)
    fp <- count(flag, flag) - tp
    cell_table(tp, fp, positives - tp, cases$size - positives - fp)
  })
  list(tables = unname(tables))
}

# The counts have a value for each group.
cell_table <- function(tp, fp, fn, tn) {
  as_cases <- if (fits_integer(c(tp, fp, fn, tn))) as.integer else as.double
  used <- rbind(tp > 0 | fp > 0, fn > 0 | tn > 0)
  list(
    starts = c(0L, cumsum(used[1, ] + used[2, ])), score = c(1, 0)[row(used)[used]],
    positive = list(cases = as_cases(rbind(tp, fn)[used])),
    negative = list(cases = as_cases(rbind(fp, tn)[used]))
  )
}
