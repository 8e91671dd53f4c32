# Turns what a caller wrote into a request, list(outputs, terms).
# * A term is a catalog row with its `parameters`, named by an id. The core computes terms.
# * An output is a column of results: list(label, term), or for an expression
#   list(label, quosure, bindings), where `bindings` maps its variables to terms.

# `amounts` are the tally's.
new_request <- function(quos, amounts = NULL) {
  labels <- rlang::names2(quos)
  outputs <- list()
  for (at in seq_along(quos)) {
    known <- if (labels[[at]] == "") named_outputs(rlang::quo_get_expr(quos[[at]]))
    outputs <- c(outputs, known %||% expand_metrics(quos[[at]], labels[[at]], amounts))
  }
  if (length(outputs) == 0) abort_call("No metric was asked for. See {.fn metric_catalog}.")
  list(outputs = outputs, terms = terms_of(outputs))
}

request_of <- function(names) {
  outputs <- string_outputs(names)
  list(outputs = outputs, terms = terms_of(outputs))
}

# Those of a plain name are kept, as a loop may ask for one many times.
request_named <- local({
  known <- list()
  function(name) {
    request <- known[[name]]
    if (is.null(request)) {
      request <- request_of(name)
      if (name %in% names(metric_names)) known[[name]] <<- request
    }
    request
  }
})

# NULL unless the expression is just a metric's name, bare or as a string.
named_outputs <- function(expr) {
  name <- if (is.symbol(expr) || is.character(expr) && is.null(names(expr))) as.character(expr)
  if (length(name) == 1 && !is.na(metric_names[name])) request_named(name)$outputs
}

terms_of <- function(outputs) {
  if (length(outputs) == 1 && !is.null(outputs[[1]][["term"]])) {
    return(outputs[[1]]$terms)
  }
  terms <- unlist(lapply(outputs, `[[`, "terms"), recursive = FALSE)
  terms[!duplicated(names(terms))]
}

new_term <- function(name, call = NULL, env = emptyenv()) {
  term <- catalog[[metric_names[[name]]]]
  if (!is.null(term$arguments)) {
    read <- read_metric_arguments(term, call, env)
    term$parameters <- as.double(read$parameters)
    term$range <- read$range %||% term$range
  }
  rlang::set_names(list(term), term_id(term))
}

term_id <- function(term) {
  if (is.null(term$parameters)) {
    return(term$name)
  }
  paste(c(term$name, sprintf("%.17g", term$parameters)), collapse = " ")
}

read_metric_arguments <- function(term, call, env) {
  withCallingHandlers(
    {
      values <- lapply(as.list(call)[-1], rlang::eval_tidy, env = env)
      do.call(term$arguments, lapply(values, \(x) if (is.language(x)) enquote(x) else x))
    },
    error = function(error) {
      if (inherits(error, "hitmiss_error")) return()
      abort_call(c(
        "Can't read {.code {rlang::as_label(call)}}: {conditionMessage(error)}.",
        i = "The usage is {.code {metric_usage(term)}}.",
        i = if ("of" %in% names(call)) "{.arg of} must name one of the tally's {.arg amounts}.",
        if (any(names(call) %in% c("k", "K", "n", "N", "top"))) top_bullet
      ))
    }
  )
}

is_metric_call <- function(expr) {
  found <- if (is.call(expr) && is.symbol(expr[[1]])) metric_names[as.character(expr[[1]])] else NA
  !is.na(found) && !is.null(catalog[[found]]$arguments)
}

# The outputs that one argument stands for.
expand_metrics <- function(quo, label, amounts) {
  expr <- rlang::quo_get_expr(quo)
  env <- rlang::quo_get_env(quo)
  if (rlang::is_call(expr, "all_of")) {
    expr <- rlang::try_fetch(rlang::eval_tidy(expr[[2]], env = env), error = function(error) {
      abort_call("Can't compute {.code {rlang::as_label(quo)}}.", parent = error)
    })
    if (!is.character(expr)) abort_argument("all_of()", "given metric names as strings", expr)
  }
  if (label == "" && rlang::is_call(expr, "c")) {
    return(new_request(lapply(as.list(expr)[-1], rlang::as_quosure, env), amounts)$outputs)
  }
  if (!is.character(expr)) {
    return(list(new_output(expr, env, if (label == "") deparse_line(expr) else label, amounts)))
  }
  if (label != "") {
    names(expr) <- if (length(expr) == 1) label else sprintf("%s%d", label, seq_along(expr))
  }
  string_outputs(expr, amounts)
}

string_outputs <- function(texts, amounts = NULL) {
  labels <- rlang::names2(texts)
  lapply(seq_along(texts), \(at) {
    string_output(texts[[at]], if (labels[[at]] == "") texts[[at]] else labels[[at]], amounts)
  })
}

deparse_line <- function(expr) {
  if (is.symbol(expr)) as.character(expr) else deparse1(rlang::quo_squash(expr))
}

# A string is a metric's name or call. Its arguments can be only constants: it never runs code.
string_output <- function(text, label, amounts = NULL) {
  if (!is.na(metric_names[text])) {
    return(term_output(new_term(text), label))
  }
  constants <- rlang::new_environment(mget(c("c", "-", "/", "("), baseenv()))
  expr <- tryCatch(str2lang(text), error = \(error) NULL)
  is_call <- is_metric_call(expr) || !is.null(find_amount(expr, amounts))
  if (!is_call && !rlang::is_symbol(expr, names(metric_names))) abort_unknown_metric(text, label)
  new_output(expr, constants, label, amounts)
}

new_output <- function(expr, env, label, amounts) {
  if (is.symbol(expr) && !is.na(metric_names[as.character(expr)])) {
    term_output(new_term(as.character(expr)), label)
  } else if (!is.null(find_amount(expr, amounts))) {
    term_output(amount_term(expr, env, amounts), label)
  } else if (is_metric_call(expr)) {
    term_output(new_term(as.character(expr[[1]]), expr, env), label)
  } else {
    expression_output(expr, env, label, amounts)
  }
}

term_output <- function(terms, label) list(label = label, term = names(terms), terms = terms)

output_term <- function(output) if (!is.null(output[["term"]])) output$terms[[1]]

needs_of <- function(terms) vapply(terms, `[[`, "", "needs")

reads_scores <- function(terms) needs_of(terms) %in% c("scores", "probabilities", "classes")

# Stops unless the tally has what every term needs, and every expression means something on it.
check_request <- function(x, request) {
  fields <- fields_of(x)
  checks <- list(
    decision = check_decision, scores = check_scores, probabilities = check_probabilities,
    classes = check_class_scores, labels = check_label_decision
  )
  if (!can(fields, "truth")) {
    for (term in request$terms) {
      if (term$outcome) check_able(x, "truth", paste0("`", term$name, "`"))
    }
  }
  observation_of(fields)$check(fields)
  needs <- needs_of(request$terms)
  for (need in names(checks)[names(checks) %in% needs]) {
    checks[[need]](fields, paste0("`", request$terms[[match(need, needs)]]$name, "`"))
  }
  for (term in request$terms) if (!is.null(term$check)) term$check(x, term)
  check_units(fields, request$outputs)
}
