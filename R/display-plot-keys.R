# Turns a result's key columns into the labels of panels, colours and rows.

# The keys after `classifier` that a table has. A group may not take these names.
inner_keys <- function(x, names) intersect(names, setdiff(names(x), group_columns(x)))

# Those of `names` that tell apart rows which `given`, and the names before them, do not.
telling_keys <- function(keys, names, given = NULL) {
  count <- function(columns) vctrs::vec_unique_count(keys[columns])
  telling <- character()
  for (name in names) {
    if (count(c(given, telling, name)) > count(c(given, telling))) telling <- c(telling, name)
  }
  telling
}

key_text <- function(values) {
  if (inherits(values, "haven_labelled")) {
    labels <- attr(values, "labels")
    values <- vctrs::vec_data(values)
    named <- names(labels)[match(values, labels)]
    return(ifelse(is.na(named), key_text(values), key_text(named %||% NA)))
  }
  if (is.double(values) && !is.object(values)) {
    return(trimws(formatC(values, digits = 15, format = "g")))
  }
  text <- valid_text(as.character(values))
  replace(text, is.na(text), "NA")
}

# Text that says which column a value is from, where the value alone would not.
named_key_text <- function(values, name, is_group) {
  if (is_group) {
    return(say("plot.key", name, key_text(values)))
  }
  if (name == "metric") {
    return(metric_labels(key_text(values)))
  }
  if (name %in% c("classifier", "class", ".row")) {
    return(key_text(values))
  }
  say("plot.key", say(paste0("plot.key.", name)), setting_text(values))
}

# A threshold or prevalence, rounded unless that would change a whole number or merge two values.
setting_text <- function(values) {
  if (!is.numeric(values)) {
    return(key_text(values))
  }
  rounded <- ifelse(abs(values) >= 1000, round(values), round_apart(values, 4))
  key_text(if (length(unique(rounded)) == length(unique(values))) rounded else values)
}

# A factor with a level per combination of these columns: in a factor's order, or else as they come.
key_factor <- function(keys, names, named = TRUE, separator = NULL) {
  if (length(names) == 0) {
    return(factor(character(nrow(keys))))
  }
  distinct <- vctrs::vec_unique(keys[names])
  if (any(vapply(distinct, is.factor, NA))) {
    ranks <- lapply(distinct, \(key) if (is.factor(key)) key else vctrs::vec_group_id(key))
    distinct <- vctrs::vec_slice(distinct, do.call(order, unname(ranks)))
  }
  text <- if (named) {
    Map(named_key_text, distinct, names, names %in% group_columns(keys))
  } else {
    lapply(distinct, setting_text)
  }
  # A setting that a row lacks, as after `bind_rows()`, is no part of its name.
  for (name in setdiff(intersect(names, own_keys(keys)), c("classifier", "class"))) {
    text[[name]][is.na(distinct[[name]])] <- NA
  }
  separator <- separator %||% say("plot.separator")
  labels <- Reduce(\(first, second) join_notes(first, second, separator), text) %|% " "
  vctrs::new_factor(vctrs::vec_match(keys[names], distinct), make.unique(labels, " #"))
}

# Panels are narrow, so each key has its own line.
panel_factor <- function(keys, names) key_factor(keys, names, separator = "\n")

# The catalog's label for a metric's name or alias. A call or an expression stays as written.
metric_labels <- function(metric) {
  name <- unname(metric_names[metric])
  known <- !is.na(name)
  label <- replace(metric, known, say_metric(name[known]))
  label <- label_amounts(label)
  label[metric == "psi"] <- say("column.psi")
  is_alias <- known & name != metric & tolower(label) != metric
  ifelse(is_alias, say("plot.aside", label, metric), label)
}

# Gives list(keys, title): `keys` with `.series` and `.panel`, and the legend's title. Colour is for
# classifiers; a lone classifier gives it up to its classes or prevalences.
arrange_series <- function(keys) {
  groups <- group_columns(keys)
  inner <- c(
    inner_keys(keys, "class"),
    telling_keys(keys, inner_keys(keys, "prevalence"), setdiff(names(keys), "prevalence"))
  )
  alone <- vctrs::vec_unique_count(keys$classifier) == 1
  coloured <- if (alone && length(inner) > 0) inner[[1]] else "classifier"
  keys$.series <- key_factor(keys, coloured, named = FALSE)
  keys$.panel <- panel_factor(keys, c(groups, setdiff(inner, coloured)))
  list(keys = keys, title = say(paste0("plot.key.", coloured)))
}
