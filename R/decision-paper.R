# Values that are equal on paper. Rounding error grows with the terms of a sum, not with the sum, so
# `tp - 3 * fp` can be a hair off zero. A value's size is what it would be if nothing cancelled.

# Metrics such as `youden`, which are differences of terms near 1.
is_difference_metric <- function(name) {
  found <- metric_names[name]
  !is.na(found) && catalog[[found]]$range[[1]] == -1
}

# The call that gives an expression's size. It cannot see inside a function.
size_call <- function(expr) {
  if (rlang::is_quosure(expr)) {
    return(rlang::quo_set_expr(expr, size_call(rlang::quo_get_expr(expr))))
  }
  join <- \(operator) Reduce(\(a, b) call(operator, a, b), lapply(as.list(expr)[-1], size_call))
  if (rlang::is_call(expr, c("+", "-", "(", "abs"))) {
    join("+")
  } else if (rlang::is_call(expr, "*")) {
    join("*")
  } else if (rlang::is_call(expr, "/")) {
    call("/", size_call(expr[[2]]), as.call(list(plain_size, expr[[3]])))
  } else if (is.symbol(expr) && is_difference_metric(as.character(expr))) {
    1
  } else {
    as.call(list(plain_size, expr))
  }
}

plain_size <- function(x) abs(as.double(x))

# Whether nothing can cancel, as in `5 * fn + fp`. `metrics` are the variables that are metrics.
only_adds <- function(expr, metrics) {
  if (rlang::is_call(expr, c("+", "*", "/", "("))) {
    return(all(vapply(as.list(expr)[-1], only_adds, NA, metrics)))
  }
  if (rlang::is_symbol(expr, intersect(metrics, names(metric_names)))) {
    return(catalog[[metric_names[[as.character(expr)]]]]$range[[1]] >= 0)
  }
  is.numeric(expr) && isTRUE(all(expr >= 0))
}

# An output for the sizes of `output`'s values, or NULL if they are their own sizes.
size_output <- function(output) {
  term <- output_term(output)
  if (!is.null(term)) {
    return(if (is_difference_metric(term$name)) list(quosure = 1))
  }
  if (only_adds(rlang::quo_get_expr(output$quosure), names(output$bindings))) {
    return(NULL)
  }
  output$quosure <- size_call(output$quosure)
  size <- rlang::quo_get_expr(output$quosure)
  if (!is.call(size) || !identical(size[[1]], plain_size)) output
}

evaluate_sizes <- function(output, values) {
  suppressWarnings(rlang::eval_tidy(output$quosure, bound_metrics(output, values)))
}

# R's comparisons, with the bound moved past a hair: reweighted, 9 of 10 can come to under 0.9.
paper_comparisons <- function(tolerance) {
  on_paper <- function(compare, within) {
    function(left, right) {
      if (!is.numeric(left) || !is.numeric(right)) {
        return(compare(left, right))
      }
      frame <- parent.frame()
      size_of <- \(expr) suppressWarnings(eval(size_call(expr), frame))
      size <- size_of(substitute(right))
      written <- substitute(left)
      # Near the bound, a plain value has the bound's size.
      if (!is.symbol(written) || is_difference_metric(as.character(written))) {
        size <- pmax(size, size_of(written))
      }
      within(left, right, tolerance * replace(size, !is.finite(size), 0))
    }
  }
  is_near <- \(left, right, slack) left >= right - slack & left <= right + slack
  list(
    ">=" = on_paper(`>=`, \(left, right, slack) left >= right - slack),
    ">" = on_paper(`>`, \(left, right, slack) left > right + slack),
    "<=" = on_paper(`<=`, \(left, right, slack) left <= right + slack),
    "<" = on_paper(`<`, \(left, right, slack) left < right - slack),
    "==" = on_paper(`==`, is_near),
    "!=" = on_paper(`!=`, Negate(is_near))
  )
}
