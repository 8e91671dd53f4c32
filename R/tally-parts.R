# A tally has three parts: its outcome, how that was observed, and the design of its sample. They
# are read from its saved fields. Each kind of each part is a list in a file of its own, like a
# family of glm(). The plainest kind describes the entries, and the others give those that differ.
# R reads the files in alphabetical order, so an entry wraps a function from a later file.

# What a verb may need of a tally. A kind can do all but what it `lacks`, where it has a function
# that gives the error's message. In that, `{need}` is the verb and its words from this table.
abilities <- c(
  two_classes = "is for two classes",
  many_classes = "is for many classes",
  one_of_many = "is for cases that are each of one among many classes",
  several_labels = "is for several labels per case",
  truth = "needs the truth",
  sampling = "needs observed cases",
  adding = "needs observed cases",
  restating = "reweights each class",
  every_class = "needs the class of every case",
  rows = "gives the rows back"
)

kinds_of_part <- function(...) {
  lapply(list(...), function(kind) {
    stopifnot(names(kind) %in% names(..1), names(kind$lacks) %in% names(abilities))
    replace(..1, names(kind), kind)
  })
}

outcome_kinds <- kinds_of_part(two = two_classes, classes = many_classes, labels = several_labels)

# Those that a field marks.
observation_kinds <- kinds_of_part(
  complete_cases, censored_times, partly_labelled, unlabelled_cases, assumed_population
)[-1]

design_kinds <- kinds_of_part(
  rows = independent_design, strata = strata_design, clusters = cluster_design
)

outcome_of <- function(x) {
  if (!any(.subset2(x, "kind") == "classes")) {
    return(outcome_kinds$two)
  }
  if (is_multilabel(x)) outcome_kinds$labels else outcome_kinds$classes
}

# Of a tally or a plan. Rows on their way to a tally are marked by another entry.
observation_of <- function(x, mark = "field") {
  for (kind in observation_kinds) {
    for (field in kind[[mark]]) if (!is.null(.subset2(x, field))) return(kind)
  }
  complete_cases
}

has_weights <- function(x) observation_of(x)$has_weights(x)

# Of a tally's or a plan's `design`.
design_kind <- function(design) {
  if (has_clusters(design)) {
    return(design_kinds$clusters)
  }
  if (is.null(design)) design_kinds$rows else design_kinds$strata
}

refusal_of <- function(x, ability) {
  abilities[[ability]] # Fails for one that is not in the table.
  outcome_of(x)$lacks[[ability]] %||% observation_of(x)$lacks[[ability]]
}

can <- function(x, ability) is.null(refusal_of(x, ability))

# `what` names the function or metric that has the need, as it should appear in the message.
check_able <- function(x, ability, what) {
  refusal <- refusal_of(x, ability)
  if (!is.null(refusal)) {
    abort_call(refusal(x), .envir = rlang::env(need = paste(what, abilities[[ability]])))
  }
}
