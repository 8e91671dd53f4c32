# For a function that was given vectors, rows, a table or a model: the call that would work.

table_side_bullet <- c(
  i = "{.arg truth} says which side has the true classes: {.val rows} or {.val columns}."
)

# What `hitmiss()` would take a value for, or NULL.
source_kind <- function(x) {
  sources <- c(
    "data.frame", "tbl_lazy", "survey.design", "svyrep.design", "Dataset", "ArrowTabular",
    "arrow_dplyr_query"
  )
  if (any(startsWith(class(x), "hitmiss_"))) {
    NULL
  } else if (inherits(x, sources)) {
    "rows"
  } else if (inherits(x, c("confusionMatrix", "conf_mat"))) {
    "their_table"
  } else if (inherits(x, "formula")) {
    "formula"
  } else if (is.list(x) && is.object(x)) {
    "model"
  } else if (is.table(x) || is_square_table(x)) {
    "table"
  } else if (is.atomic(x) && length(x) > 1) {
    "vector"
  }
}

is_square_table <- function(x) is.matrix(x) && !is.object(x) && nrow(x) > 1 && nrow(x) == ncol(x)

output_arguments <- c("score", "predicted", "probs", "scores")

# The arguments of `hitmiss()` that users also try on other functions.
first_call_arguments <- c(
  "data", "newdata", "truth", output_arguments, "positive", "direction", "by", "counts", "weights",
  "cluster", "strata", "na_rm", "threshold"
)

# For a function whose first argument `x` is not yet a tally: the `hitmiss()` call that makes one,
# piped into that function with the arguments that are its own.
first_call_bullet <- function(x, ...) {
  call <- typed_call()
  kind <- source_kind(x)
  if (length(call) < 2 || is.null(kind)) {
    return(NULL)
  }
  frame <- user_call()
  name <- rlang::call_name(call)
  is_maker <- grepl("^(hitmiss|tally_(scores|labels|classes|counts|matrix))$", name)
  is_door <- is_maker || name %in% c("confusion_matrix", "worst_cases", "metric_value")
  own <- if (!is_door) setdiff(names(formals(rlang::frame_fn(frame))), c("x", ".x"))
  args <- rlang::call_args(call)
  names(args) <- our_names(sub("^[.]?x$", "", names(args)), c(own, first_call_arguments))
  caller <- do.call(parent.frame, list(), envir = frame)
  peek <- \(expr, rows = NULL) tryCatch(eval(expr, rows, caller), error = \(error) NULL)
  is_taken <- names(args) %in% setdiff(first_call_arguments, own)
  is_taken[names(args) == ""] <- vapply(args[names(args) == ""], belongs_with, NA, x, kind, peek)
  is_taken[[1]] <- TRUE
  taken <- first_call_forms[[kind]](args[is_taken], x, peek)
  if (is_door && name != "metric_value") {
    head <- if (is_maker) "hitmiss" else name
    return(suggest_call(rlang::call2(head, !!!taken, !!!args[!is_taken & names(args) != ""]), ...))
  }
  verb <- if (is_door) quote(assess) else call[[1]]
  suggest_call(rlang::call2("hitmiss", !!!taken), as.call(c(verb, args[!is_taken])), ...)
}

# Whether an argument with no name is more of the same data as `x`.
belongs_with <- function(expr, x, kind, peek) {
  if (kind == "rows") {
    used <- c(all.names(expr), if (is.character(expr)) expr)
    return(any(used %in% c(colnames(x), "starts_with", "ends_with", "all_of")))
  }
  value <- peek(expr)
  if (kind == "vector") is.list(value) || NROW(value) == NROW(x) else is.data.frame(value)
}

# Each completes the arguments for one kind of source. `peek()` gives an expression's value.
first_call_forms <- list(
  rows = function(args, x, peek) {
    args <- with_placeholders(args, 3)
    with_example_positive(args, if (is.data.frame(x)) peek(args[["truth"]] %||% args[[2]], x))
  },
  vector = function(args, x, peek) {
    args <- with_placeholders(args, 2)
    if (has_fractions(x) && all(rlang::names2(args)[1:2] == "")) {
      if (identical(args[[2]], quote(score))) args[[2]] <- quote(truth)
      args[1:2] <- args[2:1]
    }
    with_example_positive(args, peek(args[["truth"]] %||% args[[1]]))
  },
  formula = function(args, x, peek) {
    is_rows <- names(args) %in% c("", "data") & seq_along(args) > 1
    rows <- unname(args[is_rows])
    terms <- lapply(attr(stats::terms(x, allowDotAsName = TRUE), "term.labels"), str2lang)
    score <- if (length(terms) == 1) terms[[1]] else rlang::call2("list", !!!terms)
    truth <- peek(x[[2]], if (length(rows) == 1) peek(rows[[1]]))
    with_example_positive(c(rows, x[[2]], score, args[!is_rows][-1]), truth)
  },
  table = function(args, x, peek) {
    args <- replace(args, "truth", args[["truth"]] %||% example_side(x))
    with_example_positive(args, unlist(dimnames(x)))
  },
  their_table = function(args, x, peek) {
    c(call("$", args[[1]], quote(table)), args[-1], truth = "columns")
  },
  model = function(args, x, peek) {
    has_rows <- sum(names(args) %in% c("", "data", "newdata")) > 1
    if (has_rows) args else append(args, quote(newdata), 1)
  }
)

has_predicted_rows <- function(table) {
  any(grepl("^pred", names(dimnames(table))[1], ignore.case = TRUE))
}

example_side <- function(table) if (has_predicted_rows(table)) "columns" else "rows"

# Stands the arguments' own names in for the truth and the score, where they are lacking.
with_placeholders <- function(args, wanted) {
  given <- sum(names(args) %in% c("", "data", "truth", output_arguments))
  c(args, utils::tail(list(quote(truth), quote(score)), max(wanted - given, 0)))
}

# `args` is a list of arguments, a call, or NULL.
with_example_positive <- function(args, truth) {
  classes <- if (is.character(truth) || is.factor(truth)) unique(as.character(truth))
  classes <- sort(as.character(classes), method = "radix")
  is_lacking <- length(args) > 0 && !"positive" %in% names(args)
  if (length(classes) == 2 && is_lacking) args$positive <- classes[[2]]
  args
}
