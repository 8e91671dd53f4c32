# Turns fitted models and new rows into the truth and the output of a call of `hitmiss()`.

# Each kind says whether a fit `classifies`, and gives its `outcome` in the rows, or NULL if it does
# not know one. Its `output` is a data frame with a probability for each class, or else labels.
model_kinds <- list(
  glm = list(
    classifies = \(fit) fit$family$family %in% c("binomial", "quasibinomial"),
    outcome = \(fit, rows) outcome_in(rows, stats::formula(fit)),
    output = function(fit, rows) {
      chance <- as.vector(stats::predict(fit, rows, type = "response"))
      rlang::set_names(data.frame(1 - chance, chance), glm_classes(fit))
    },
    positive = \(fit) glm_classes(fit)[[2]]
  ),
  lm = list(classifies = \(fit) FALSE),
  train = list(
    package = "caret",
    classifies = \(fit) fit$modelType == "Classification",
    outcome = function(fit, rows) {
      roles <- fit$recipe$var_info
      outcome_in(rows, fit$terms %||% roles$variable[roles$role %in% "outcome"])
    },
    output = function(fit, rows) {
      # Some methods learn probabilities only if they were asked to.
      has_probabilities <- is.function(fit$modelInfo$prob) &&
        (fit$control$classProbs || !"classProbs" %in% all.names(body(fit$modelInfo$fit)))
      type <- if (has_probabilities) "prob" else "raw"
      stats::predict(fit, rows, type = type, na.action = stats::na.pass)
    }
  ),
  model_fit = list(
    package = "parsnip",
    classifies = \(fit) fit$spec$mode == "classification",
    outcome = \(fit, rows) outcome_in(rows, fit$preproc$y_var),
    output = \(fit, rows) tidy_output(fit, rows, fit$spec)
  ),
  workflow = list(
    package = "workflows",
    classifies = \(fit) workflows::extract_fit_parsnip(fit)$spec$mode == "classification",
    # The outcome may be computed, as in `factor(y) ~ x`.
    outcome = function(fit, rows) {
      hardhat::forge(rows, workflows::extract_mold(fit)$blueprint, outcomes = TRUE)$outcomes[[1]]
    },
    output = \(fit, rows) tidy_output(fit, rows, workflows::extract_fit_parsnip(fit)$spec)
  )
)

tidy_output <- function(fit, rows, spec) {
  if (is.null(spec$method$pred$prob)) {
    return(stats::predict(fit, rows, type = "class")$.pred_class)
  }
  probs <- stats::predict(fit, rows, type = "prob")
  rlang::set_names(probs, sub("^[.]pred_", "", names(probs)))
}

# The failure, then the success that a glm models. The new rows' levels may be in another order.
glm_classes <- function(fit) {
  outcome <- stats::model.frame(fit)[[1]]
  if (nlevels(outcome) > 2) {
    abort_data(c(
      "This {.fn glm} has {nlevels(outcome)} classes, and sets the first against all the others.",
      i = "Fit it to two, as in {.code y != {describe(levels(outcome)[[1]])} ~ x}, or fit a model
           of many classes."
    ))
  }
  levels(outcome) %||% usual_codings[[1 + is.logical(outcome)]]
}

# `outcome` is a formula or a name. It must come from the rows, never from the training data.
outcome_in <- function(rows, outcome) {
  if (length(outcome) == 0) {
    return(NULL)
  }
  expr <- if (is.character(outcome)) as.symbol(outcome[[1]]) else outcome[[2]]
  home <- if (is.character(outcome)) emptyenv() else environment(outcome)
  outside <- setdiff(all.vars(expr), names(rows))
  are_constants <- vapply(outside, \(name) rlang::is_scalar_atomic(get0(name, home)), NA)
  if (all(are_constants) && !identical(outside, all.vars(expr))) eval(expr, rows, home)
}

is_model_list <- function(x) {
  rlang::is_bare_list(x) && length(x) > 0 &&
    all(vapply(x, \(fit) identical(source_kind(fit), "model"), NA))
}

# As `read_first_call()`. `quo` is how the user wrote the model, or the list of them.
read_model_call <- function(source, quo, args) {
  fits <- if (is.object(source)) list(score = source) else name_models(source, quo)
  at <- match(TRUE, names(args) %in% c("", "newdata", "data"))
  kinds <- lapply(fits, model_kind, typed_as(quo), if (!is.na(at)) typed_as(args[[at]]))
  if (is.na(at)) abort_no_new_rows(fits[[1]])
  rows <- evaluate_column(args[[at]], NULL, "newdata")
  if (!is.data.frame(rows)) {
    abort_argument("newdata", "a data frame, with the outcome and the predictors", rows)
  }
  rest <- args[-at]
  if (any(names(rest) %in% c("", output_arguments))) {
    abort_call(c(
      "A model gives its own predictions, so only the new rows follow it without a name.",
      i = "Name the others, as in {.code truth = y} or {.code positive = \"Yes\"}."
    ))
  }
  plain <- if (inherits(rows, "grouped_df")) dplyr::ungroup(rows) else rows
  outcome <- if (!"truth" %in% names(rest)) model_outcome(fits, kinds, plain)
  truth <- rest[["truth"]] %||% held(outcome)
  rest$truth <- NULL
  outputs <- Map(model_output, fits, kinds, list(plain))
  if (length(unique(vapply(outputs, is.data.frame, NA))) > 1) {
    abort_call(c(
      "Some of these models give probabilities, and some only labels.",
      i = "Judge them apart, or give each one's predicted labels."
    ))
  }
  given <- list(data = rows, truth = truth, rest = rest)
  if (!is.data.frame(outputs[[1]])) {
    return(c(given, list(output = list(predicted = listed(lapply(outputs, held))))))
  }
  if (is.null(rlang::eval_tidy(rest[["positive"]])) && length(outputs[[1]]) == 2) {
    positive <- model_positive(fits, kinds) %||% usual_positive(names(outputs[[1]]), NULL)
    given$rest$positive <- held(positive)
  }
  if (NCOL(outcome) == 2) {
    given <- with_trials(given, outcome)
    outputs <- lapply(outputs, vctrs::vec_rep, 2)
  }
  c(given, list(output = list(probs = listed(lapply(outputs, held)))))
}

# The class that the glms among them model, if they agree.
model_positive <- function(fits, kinds) {
  found <- Map(\(fit, kind) if (!is.null(kind$positive)) kind$positive(fit), fits, kinds)
  found <- unique(unlist(found))
  if (length(found) == 1) found
}

name_models <- function(fits, quo) {
  typed <- rlang::quo_get_expr(name_listed(quo))
  if (rlang::is_call(typed, "list") && length(typed) == length(fits) + 1) {
    names(fits) <- names(typed)[-1]
  }
  if (!rlang::is_dictionaryish(fits)) {
    abort_call("Give each model its own name: {.code list(old = , new = )}.")
  }
  fits
}

# `model` and `rows` are the user's expressions.
model_kind <- function(fit, model, rows) {
  kind <- model_kinds[intersect(class(fit), names(model_kinds))]
  if (length(kind) == 0) abort_unknown_model(fit, model, rows %||% quote(newdata))
  kind <- kind[[1]]
  if (!is.null(kind$package)) rlang::check_installed(kind$package, "to predict from this model.")
  if (!asking_model("say what it predicts", kind$classifies(fit))) {
    abort_call(c(
      "This model predicts a number, and hitmiss judges classifiers.",
      i = "Fit it to an outcome that is a factor; for {.fn glm}, give {.code family = binomial}."
    ))
  }
  kind
}

asking_model <- function(task, expr) {
  withCallingHandlers(expr, error = function(error) {
    if (!inherits(error, "hitmiss_error")) abort_data("The model could not {task}.", parent = error)
  })
}

model_outcome <- function(fits, kinds, rows) {
  outcomes <- Map(\(fit, kind) {
    asking_model("find its outcome in the new rows", kind$outcome(fit, rows))
  }, fits, kinds)
  outcomes <- Filter(Negate(is.null), outcomes)
  if (length(outcomes) == 0) {
    abort_call(c(
      "The model's outcome is not a column of the new rows, or the model did not keep its name.",
      i = "Give it as {.arg truth}. The columns are {.field {first_few(names(rows), 20)}}."
    ))
  }
  if (length(unique(lapply(outcomes, as.character))) > 1) {
    abort_call(c("These models predict different outcomes.", i = "Judge them apart."))
  }
  outcomes[[1]]
}

model_output <- function(fit, kind, rows) {
  output <- asking_model("predict the new rows", kind$output(fit, rows))
  if (NROW(output) != nrow(rows)) {
    abort_data(c(
      "The model predicted {format_count(NROW(output))} rows, not {format_count(nrow(rows))}.",
      i = "Fill in or drop the rows with missing predictors, and check that the formula names
           columns, as in {.code y ~ x}, not {.code train$y ~ train$x}."
    ))
  }
  if (!follows_rows(fit, kind, rows)) {
    abort_data(c(
      "The model's predictions do not come from the new rows alone.",
      i = "Fit it again with a formula and any {.arg offset} that name columns of {.arg data}, as in
           {.code y ~ x}, not {.code y ~ train$x}."
    ))
  }
  output
}

# A vector from outside the rows keeps its length when they change theirs. A sound model may fail
# on one row, as with `relevel()`, so it is then given one row more than all.
follows_rows <- function(fit, kind, rows) {
  size_for <- function(at) {
    some <- vctrs::vec_slice(rows, at)
    tryCatch(NROW(suppressWarnings(kind$output(fit, some))), error = \(error) NA)
  }
  size <- if (nrow(rows) > 1) size_for(1) else 1
  if (is.na(size)) size_for(c(seq_len(nrow(rows)), 1)) %in% (nrow(rows) + 1) else size <= 1
}

# An outcome `cbind(successes, failures)` becomes a row for each, with its count.
with_trials <- function(given, trials) {
  if ("counts" %in% names(given$rest)) {
    abort_call("This model's outcome gives the {.arg counts} already.")
  }
  given$data <- vctrs::vec_rep(given$data, 2)
  given$truth <- held(rep(1:0, each = nrow(trials)))
  given$rest$counts <- held(as.vector(trials))
  c(given, has_trials = TRUE)
}

abort_no_new_rows <- function(fit) {
  training <- fit[["call"]][["data"]]
  abort_call(c(
    "A model needs rows to be judged on, with their outcomes.",
    i = "Give rows that it was not fitted to as the second argument, {.arg newdata}.",
    if (is.symbol(training)) {
      suggest_call(amended_call(newdata = training), lead = "Its own rows flatter it, but work:")
    }
  ))
}

# How some common models predict, for the hint.
other_predictions <- list(
  randomForest = quote(predict(fit, rows, type = "prob")),
  ranger = quote(predict(fit, rows)$predictions),
  lda = quote(predict(fit, rows)$posterior),
  qda = quote(predict(fit, rows)$posterior),
  multinom = quote(predict(fit, rows, type = "probs"))
)

abort_unknown_model <- function(fit, model, rows) {
  known <- other_predictions[intersect(class(fit), names(other_predictions))]
  template <- c(known, quote(predict(fit, rows)))[[1]]
  predicted <- do.call(substitute, list(template, list(fit = model, rows = rows)))
  formula <- Find(rlang::is_formula, c(list(fit[["terms"]]), as.list(fit[["call"]])))
  truth <- if (length(formula) == 3) formula[[2]] else quote(truth)
  others <- rewritten_call(list(model, rows), list(NULL, NULL)) %||% quote(hitmiss())
  call <- as.call(append(as.list(others), list(rows, truth, predicted), 1))
  # Of two classes, it gives the second one's probability alone.
  if (inherits(fit, "multinom") && length(fit$lev) == 2) {
    call$positive <- call$positive %||% fit$lev[[2]]
  }
  abort_call(c(
    "hitmiss can't predict from a {.cls {class(fit)[[1]]}}.",
    i = "It can from a binomial {.fn glm}, and from a fit of caret, parsnip or workflows.",
    if (!rlang::is_call(model, "list")) suggest_call(call, lead = "Give its predictions:")
  ))
}
