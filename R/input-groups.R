# Reads the groups, and numbers them.

# The columns that `by` and a dplyr grouping pick, named as they will be in results.
group_names <- function(quo, data, grouping) {
  picked <- if (!is_left_out(quo, data)) select_names(quo, data, "by")
  c(rlang::set_names(setdiff(grouping, picked)), picked)
}

read_groups <- function(quo, data) {
  if (rlang::quo_is_null(quo) && !inherits(data, "grouped_df")) {
    return(list())
  }
  if (!is.null(data)) {
    grouping <- if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows")
    groups <- lapply(group_names(quo, data, as.character(grouping)), \(name) .subset2(data, name))
  } else {
    groups <- read_group_vectors(quo)
  }
  check_group_names(names(groups))
  as.list(groups)
}

read_group_vectors <- function(quo) {
  groups <- evaluate_column(name_listed(quo), NULL, "by")
  name <- vector_name(rlang::quo_get_expr(quo))
  if (is.null(groups) || (is.list(groups) && rlang::is_named(groups))) {
    return(groups)
  }
  if (!is.atomic(groups) || name == "") {
    abort_call(c(
      "Without {.arg data}, {.arg by} must be a variable, or a named list of vectors.",
      i = "Write {.code by = list(group = {rlang::as_label(quo)})}."
    ))
  }
  rlang::set_names(list(groups), name)
}

# The columns that identify a case, cluster or stratum, as a named list, or NULL.
read_keys <- function(quo, data, arg) {
  if (is_left_out(quo, data)) {
    return(NULL)
  }
  keys <- if (is.null(data)) {
    evaluate_column(quo, NULL, arg) %||% abort_null(quo, arg)
  } else {
    lapply(select_names(quo, data, arg), \(name) .subset2(data, name))
  }
  keys <- if (is.data.frame(keys) || rlang::is_bare_list(keys)) as.list(keys) else list(keys)
  if (length(keys) == 0) abort_call("{.arg {arg}} selects no column.")
  rlang::set_names(keys, ifelse(rlang::names2(keys) == "", arg, rlang::names2(keys)))
}

# Names that results use beside the groups.
result_columns <- c(
  "classifier", "reference", "threshold", "reference_threshold", "top", "prop", "prevalence",
  "class", "average", "metric", "estimate", "conf.low", "conf.high", "p.value", "method", "note",
  "truth", "predicted", "n", "strict", "direction", "digits", "value", "ties", "fpr", "tpr",
  "recall", "precision", "lift", "probability_cost", "expected_cost", "net_benefit", "flag_all",
  "observed", "sd", "folds", "threshold_label", "note_id", "conf.level", "metric_id", "curve_rows"
)

check_group_names <- function(names, taken = result_columns) {
  clash <- c(intersect(names, taken), names[duplicated(names)])
  if (length(clash) > 0) {
    abort_call(c(
      "The group {.field {clash[[1]]}} has the name of another column in the result.",
      i = "Rename it as you tally: {.code by = c(my_{clash[[1]]} = {clash[[1]]})}."
    ))
  }
}

no_groups <- vctrs::new_data_frame(n = 1L, class = c("tbl_df", "tbl"))

# The sorted distinct groups, and each row's place among them. Text sorts by code point, so the
# order is the same in every locale.
index_groups <- function(columns) {
  if (length(columns) == 0) {
    return(list(keys = no_groups, index = NULL))
  }
  # `tally_each_class()` makes a group of that name; `read_groups()` refuses the user's own.
  check_group_names(names(columns), setdiff(result_columns, "class"))
  for (name in names(columns)) {
    if (rlang::is_bare_list(columns[[name]]) || !is.null(dim(columns[[name]]))) {
      abort_data(
        "The group {.field {valid_text(name)}} must be a vector, not {describe(columns[[name]])}."
      )
    }
  }
  ranks <- lapply(unname(columns), rank_column)
  index <- if (length(ranks) == 1) ranks[[1]] else in_core(core_rank_rows(ranks, thread_count()))
  examples <- example_rows(index)
  keys <- lapply(columns, \(column) one_missing(unname(vctrs::vec_slice(column, examples))))
  list(keys = new_result(keys), index = index)
}

example_rows <- function(index) in_core(core_example_rows(index))

# Dense ranks, with missing values last. vctrs cannot be interrupted, so it sorts no value twice.
rank_column <- function(x) {
  ranks <- rank_codes(x)
  if (!is.null(ranks)) {
    return(ranks)
  }
  if (rlang::is_bare_double(x) && isFALSE(is.unsorted(x, strictly = TRUE))) {
    return(seq_along(x))
  }
  ids <- interruptibly(vctrs::vec_group_id(x))
  distinct <- interruptibly(vctrs::vec_slice(x, example_rows(ids)))
  interruptibly(vctrs::vec_rank(distinct, ties = "dense"))[ids]
}

# NaN and NA are one group.
one_missing <- function(key) if (rlang::is_bare_double(key)) nan_as_na(key) else key

# A factor, or integers that could be one's codes, can be ranked with no sort. Otherwise NULL.
rank_codes <- function(x) {
  if (!is.factor(x) && !rlang::is_bare_integer(x)) {
    return(NULL)
  }
  span <- core_range(x, thread_count())
  if (isTRUE(span[[1]] >= 1 && span[[2]] <= length(x))) {
    renumber(x, cumsum(tabulate(x, span[[2]]) > 0))
  }
}

# `numbers[codes]`, for codes that may be NULL. Codes that keep their numbers are not copied.
renumber <- function(codes, numbers) {
  is_same <- is.null(attributes(codes)) && identical(numbers, seq_along(numbers))
  if (is.null(codes) || is_same) codes else numbers[codes]
}

warn_of_twins <- function(text, what = "classes") {
  twins <- twins_bullets(text)
  if (!is.null(twins)) {
    warn_hitmiss(c("Some {what} look alike, and are kept apart.", twins))
  }
}

# "North" beside "north " is more often a slip than two places.
warn_of_twin_groups <- function(keys, what = "groups") {
  for (name in names(keys)) {
    if (is.character(keys[[name]]) || is.factor(keys[[name]])) {
      text <- map_text(unique(keys[[name]]), \(values) valid_text(as.character(values)))
      warn_of_twins(unique(text), paste0(what, " in `", valid_text(name), "`"))
    }
  }
}

# The names of the grouping columns that an argument selects.
select_groups <- function(quo, groups, arg) {
  refuse <- function(error) {
    abort_call(c(
      "{.arg {arg}} must name grouping columns, and {.code {rlang::as_label(quo)}} does not.",
      i = if (length(groups) > 0) "The groups are {.field {first_few(names(groups))}}.",
      i = "A column becomes a group through {.arg by}, as you tally."
    ))
  }
  if (holds_values(quo, groups)) refuse()
  select <- function() names(tidyselect::eval_select(quo, groups, allow_rename = FALSE))
  rlang::try_fetch(select(), error = refuse)
}
