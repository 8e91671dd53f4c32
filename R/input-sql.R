# Finds the columns of a database table that the arguments of a `tally_*()` function stand for.
# The result is a list:
# * table: a lazy table of just those columns, under names of our own, so that no name clashes.
# * types: a list of those columns with no rows, as collecting them would give.
# * user_names: the names in `data` of those columns that are not computed.
# * engine, double, arrow: see local_source().
# * truth, counts, weights, classifier, labelled_prob: a column's name in `table`, or NULL.
# * predictions, groups, id, cluster, strata, amounts, labelled_within: such names, each named as
#   the user knows it.
# * labels, by_class: where the predictions are a column for each class, the names of any further
#   columns of labels, and TRUE.
# * recurring: as in a tally. abstain: as in rows.
# * has_rows: TRUE once a query has found some.
# It is good until `frame` ends.

local_remote <- function(data, quos, kind, by_class = FALSE, frame = parent.frame()) {
  arg <- prediction_arg(kind)
  check_truth_given(quos)
  check_given(rlang::quo_is_missing(quos$prediction), arg, "the classifier's output")
  grouping <- dplyr::group_vars(data)
  source <- local_source(data, frame)
  columns <- source$types

  single <- function(arg) {
    quo <- single_column(quos[[arg]], columns, arg)
    if (!is.null(quo)) list(remote_expression(quo, source, arg))
  }
  several <- function(quo, arg) {
    lapply(name_classifiers(expand_columns(quo, columns, arg), arg), remote_expression, source, arg)
  }
  has_amounts <- !is_left_out(quos$amounts, columns)
  keys <- function(arg) {
    quo <- quos[[arg]]
    if (is_left_out(quo, columns)) {
      return(NULL)
    }
    names <- select_names(quo, columns, arg)
    if (length(names) == 0) abort_call("{.arg {arg}} selects no column.")
    lapply(names, as.symbol)
  }
  roles <- list(
    truth = if (!is.null(quos$truth)) single("truth"), predictions = several(quos$prediction, arg),
    labels = lapply(quos$labels, remote_expression, source, "labels"),
    groups = lapply(group_names(quos$by, columns, grouping), as.symbol),
    counts = single("counts"), weights = single("weights"), classifier = single("classifier"),
    id = keys("id"), cluster = keys("cluster"), strata = keys("strata"),
    labelled_within = keys("labelled_within"), labelled_prob = single("labelled_prob"),
    amounts = if (has_amounts) several(quos$amounts, "amounts")
  )
  roles <- Filter(length, roles)
  check_group_names(names(roles$groups))

  remote <- Map(\(parts, role) {
    rlang::set_names(paste0("hitmiss_", role, seq_along(parts)), names(parts))
  }, roles, names(roles))
  expressions <- rlang::set_names(do.call(c, unname(roles)), unlist(remote))
  remote[c("table", "types")] <- compute_columns(source, expressions)
  remote$user_names <- lapply(Filter(is.symbol, expressions), as.character)
  remote <- c(remote, source[intersect(c("engine", "double", "arrow"), names(source))])
  remote$kind <- kind
  remote$abstain <- quos$abstain
  remote$by_class <- by_class
  check_remote_types(remote)
  if (length(number_columns(remote)) > 0) check_exact(source)
  with_plain_columns(remote)
}

# list(table, types). Only a computed column needs a query to find its type.
compute_columns <- function(source, expressions) {
  names <- vapply(Filter(is.symbol, expressions), as.character, "")
  types <- lapply(names, \(name) column_type(source, name))
  if (length(names) == length(expressions)) {
    return(list(dplyr::transmute(without_sparklyr(source$table), !!!expressions), types))
  }
  table <- in_database(dplyr::transmute(source$table, !!!expressions), untranslated)
  computed <- as.list(fetch(utils::head(table, 0), untranslated))
  list(without_sparklyr(table), replace(computed, names(types), types))
}

# sparklyr's verbs have Spark analyse the whole query at each step, where dbplyr's ask it nothing.
without_sparklyr <- function(table) structure(table, class = setdiff(class(table), "tbl_spark"))

remote_expression <- function(quo, source, arg) {
  columns <- source$types
  name <- named_column(quo, columns)
  if (!is.null(name)) {
    return(as.symbol(name))
  }
  if (!rlang::quo_is_call(quo)) {
    evaluate_column(quo, columns, arg) # Has the better error for a misspelt name.
    abort_call(c(
      "{.arg {arg}} must be a column of the database table, or an expression on its columns.",
      x = "It is {.code {rlang::as_label(quo)}}, which is in R.",
      i = "For a column whose name is in a variable, use {.fn all_of}."
    ))
  }
  faithful_expression(quo, source)
}

design_columns <- function(remote) {
  c(remote$strata, remote$cluster, remote$labelled_within, remote$labelled_prob)
}

# The columns that must hold numbers, named for messages.
number_columns <- function(remote) {
  scores <- if (remote$kind == "scores") remote$predictions
  c(
    rlang::set_names(as.character(scores), describe_columns(names(scores), "score")),
    "`counts`" = remote$counts, "`weights`" = remote$weights,
    "`labelled_prob`" = remote$labelled_prob,
    if (!is.null(remote$amounts)) name_for_messages(remote$amounts, "amounts")
  )
}

check_remote_types <- function(remote) {
  if (!is.null(remote$classifier) && !remote$by_class) {
    plain_classifier(list(kind = remote$kind, predictions = remote$predictions, classifier = NA))
  }
  columns <- number_columns(remote)
  for (what in names(columns)) {
    values <- remote$types[[columns[[what]]]]
    if (is.ordered(values) && columns[[what]] %in% remote$predictions) next
    if (is.character(values) || is.factor(values)) {
      # A few values let the error say what kind of text this is.
      first <- fetch(utils::head(dplyr::select(remote$table, !!columns[[what]]), 100))
      values <- restore_type(first[[1]], values)
    }
    as_numbers(values, what)
  }
}

# Text that the engine groups as R would, and the codes of ordered scores.
with_plain_columns <- function(remote) {
  plain <- lapply(rlang::set_names(names(remote$types)), function(name) {
    type <- remote$types[[name]]
    if (name %in% number_columns(remote)) {
      if (is.ordered(type)) sql_codes(as.symbol(name), levels(type))
    } else if (!is.factor(type)) {
      sql_exact_text(remote, name)
    }
  })
  remote$table <- add_columns(remote$table, Filter(is.call, plain))
  remote
}

unfinished <- c(
  "The database did not finish the query, so there is no tally.",
  i = "Check the connection and the cause below, then try again."
)

untranslated <- c(
  "The database can't compute these columns.",
  i = "Every expression must name its columns and translate to SQL; try it in {.fn dplyr::mutate}."
)

in_database <- function(expr, problem = unfinished) {
  rlang::try_fetch(
    expr,
    error = \(error) abort_engine(problem, parent = error),
    interrupt = \(interrupt) abort_engine("The query was interrupted, so there is no tally.")
  )
}

fetch <- function(query, problem = unfinished) {
  is_spark <- inherits(dbplyr::remote_con(query), "spark_connection")
  if (is_spark) class(query) <- union("tbl_spark", class(query))
  in_database(dplyr::collect(query), problem)
}

abort_changed <- function() {
  abort_engine(c(
    "The table's rows changed between two queries.",
    i = "Filter it to rows that are final, or tally a snapshot made by {.fn dplyr::compute}."
  ))
}
