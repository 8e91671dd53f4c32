# Thresholds for several labels per case.

# As `match_thresholds()`, with a column for each label of each classifier.
label_thresholds <- function(value, names, x) {
  named <- valid_text(names)
  if (!any(named %in% x$classes) || setequal(named, x$classifiers)) {
    owner <- rep(seq_along(x$classifiers), each = length(x$classes))
    return(match_thresholds(value, names, x$classifiers)[, owner, drop = FALSE])
  }
  if (!setequal(named, x$classes) || anyDuplicated(named)) {
    abort_call(c(
      "Thresholds that are named by label must name every label once, and nothing else.",
      x = "The names are {.val {first_few(named)}}; the labels are {.val {first_few(x$classes)}}."
    ))
  }
  t(value[match(x$classes, named)])
}

# A rule is for each label against the rest.
label_rule_decision <- function(x, rule) {
  check_contents(x)
  each <- split_classes(set_field(x, "decision", NULL), of_scores = TRUE)
  decision <- at_threshold(each, rule)$decision
  swap_decision(decision, length(x$classifiers), length(x$classes), x$groups)
}
