# Sorts the arguments of a call of `hitmiss()`, which come as quosures, into what was given:
# * data: a data frame, database table or survey design; or NULL.
# * truth: a quosure. output: a list of them, named for the arguments that gave them.
# * table or tally: in place of those three.
# * rest: the other arguments.

tally_arguments <- function(makers = c(tally_scores, tally_labels, tally_classes, tally_matrix)) {
  setdiff(unlist(lapply(makers, \(maker) names(formals(maker)))), "...")
}

read_first_call <- function(args) {
  args <- Filter(Negate(rlang::quo_is_missing), args)
  names(args) <- rlang::names2(args)
  check_first_names(names(args))
  at <- source_place(args)
  source <- if (!is.na(at)) rlang::eval_tidy(args[[at]])
  if (is.null(source)) {
    is_no_data <- is.na(at) || rlang::quo_is_null(args[[at]]) || names(args)[[at]] == "data"
    if (!is_no_data) abort_null(args[[at]], "x")
    return(place_arguments(args[setdiff(seq_along(args), at)], NULL))
  }
  rest <- args[-at]
  switch(first_call_kind(source, rest),
    tally = list(tally = source),
    model = read_model_call(source, args[[at]], rest),
    table = list(table = source, rest = rest),
    rows = c(list(data = source), place_arguments(rest, source)),
    vector = place_arguments(append(rest, list(held(source, args[[at]])), at - 1), NULL),
    abort_argument(
      "x", "the true classes, a data frame, a table or a model", source, first_call_bullet(source)
    )
  )
}

check_first_names <- function(names) {
  known <- c(tally_arguments(), "newdata", "threshold")
  for (name in setdiff(names, c("", known))) {
    way_out <- switch(name,
      lang = , terms = "Set {.code options(hitmiss.{name} = )}, or give it to {.fn print}.",
      ci = , level = , conf.level = , average = , metric = , metrics = {
        "Choose metrics and intervals afterwards, as in
         {.code assess(result, auc, ci = ci_analytic(level = 0.9))}."
      },
      event_level = "Name the class of interest, as in {.code positive = \"Yes\"}.",
      abort_unknown_argument(name, known)
    )
    abort_call(c("There is no argument called {.arg {name}}.", i = way_out))
  }
}

# The argument that says what kind of call this is. Beside `data`, only a model or a formula does.
source_place <- function(args) {
  first <- match("", names(args))
  data <- match("data", names(args))
  if (is.na(data) || is.na(first)) {
    return(if (is.na(data)) first else data)
  }
  expr <- rlang::quo_get_expr(args[[first]])
  value <- if (is.symbol(expr)) get0(as.character(expr), rlang::quo_get_env(args[[first]]))
  if (rlang::is_formula(expr) || identical(source_kind(value), "model")) first else data
}

first_call_kind <- function(source, rest) {
  if (inherits(source, "hitmiss_tally")) {
    if (length(rest) > 0) {
      abort_call(c(
        "This is already a tally, and takes no more arguments about its rows.",
        i = "Give them as you make it."
      ))
    }
    return("tally")
  }
  if (!any(names(rest) %in% c("", output_arguments)) && is_count_table(source, rest[["truth"]])) {
    return("table")
  }
  if (is_model_list(source)) {
    return("model")
  }
  if (is.atomic(source)) "vector" else source_kind(source) %||% "other"
}

is_count_table <- function(x, truth) {
  side <- if (!is.null(truth)) rlang::quo_get_expr(truth)
  rlang::is_string(side, c("rows", "columns")) || identical(source_kind(x), "table")
}

# A quosure of a value that is already known, so that the user's code runs once. Hints show `quo`.
held <- function(value, quo = NULL) {
  rlang::new_quosure(quote(.held), rlang::env(emptyenv(), .held = value, .typed = typed_as(quo)))
}

typed_as <- function(quo) {
  if (!is.null(quo)) rlang::quo_get_env(quo)$.typed %||% rlang::quo_get_expr(quo)
}

# Arguments with no name are the truth and then the output, where those are not given by name.
place_arguments <- function(args, data) {
  names(args) <- rlang::names2(args)
  open <- c("truth"[!"truth" %in% names(args)], "score"[!any(output_arguments %in% names(args))])
  unnamed <- which(names(args) == "")
  if (length(unnamed) > length(open)) abort_extra_arguments(args[unnamed], length(open), data)
  names(args)[unnamed] <- open[seq_along(unnamed)]
  is_output <- names(args) %in% output_arguments
  if (length(unnamed) < length(open)) {
    abort_call(c(
      "Give the true classes, and then the classifier's scores or labels.",
      if (!is.null(data)) first_call_bullet(data),
      i = if (is.data.frame(data)) "The columns are {.field {first_few(names(data), 20)}}.",
      i = if (is.null(data)) "If the outcomes are not known yet, use {.fn tally_unlabelled}."
    ))
  }
  rest <- args[!is_output & names(args) != "truth"]
  list(truth = args[["truth"]], output = args[is_output], rest = rest)
}

# The first `places` of them are expected.
abort_extra_arguments <- function(unnamed, places, data) {
  exprs <- lapply(unname(unnamed), typed_as)
  extra <- exprs[[places + 1]]
  outputs <- exprs[max(places, 1):length(exprs)]
  if (is.language(extra)) {
    joined <- rlang::call2(if (is.null(data)) "list" else "c", !!!outputs)
    gone <- vector("list", length(outputs) - 1)
    call <- if (length(gone) > 0) rewritten_call(outputs, c(joined, gone))
  } else {
    number <- if (rlang::is_call(typed_call(), "worst_cases")) "n" else "threshold"
    named <- rlang::set_names(list(extra), if (is.numeric(extra)) number else "positive")
    call <- amended_call(!!!named, .call = rewritten_call(list(extra), list(NULL)))
  }
  abort_call(c(
    "The argument {.code {rlang::as_label(extra)}} has no name.",
    suggest_call(call) %||% c(i = "Name it, as in {.code positive = \"Yes\"}.")
  ))
}
