#' The cases that went most wrong
#'
#' Your own rows, worst first, to look for wrong labels and for what the classifier lacks. It takes
#' what [hitmiss()] takes, except a table or a database: `worst_cases(y, p)`,
#' `worst_cases(d, y, p)` or `worst_cases(fit, test)`.
#'
#' | Predictions | `.loss` |
#' |---|---|
#' | Probabilities | The log loss: minus the log of the probability that the true class got. |
#' | Other scores | The share of the other class that the case is wrongly ranked against. |
#' | A score for each class | The share of the other classes that outscore the true one. |
#' | Labels | 1 if wrong, and otherwise 0. |
#'
#' A tied score counts half. With several classifiers the loss is their mean, so the cases that all
#' of them miss come first; they are probabilities only if all are. Equal losses keep the order of
#' the rows.
#'
#' @param data A data frame or a fitted model. Without one, the vectors come first.
#' @param truth The true classes, as in [tally_scores()]. After a model, the new rows.
#' @param score The classifiers' scores, labels or probabilities, as in [hitmiss()].
#' @param ... Arguments of the tally, such as `positive`, `direction` and `na_rm`. With `by`, cases
#'   are ranked within their group, and each group gives its own worst. `weights` and `counts` weigh
#'   the other class's share, and a row of weight zero is left out. In long data with an `id`, a
#'   case has its models' mean loss, and keeps a row for each.
#' @param n A whole number: how many cases to give. `Inf` gives them all.
#' @return A data frame: `.row`, the row's place in the data, and `.loss`; then your columns; then
#'   the truth and predictions that are not among them. A column of yours that is already called
#'   `.row` or `.loss` gets `.1` after its name.
#' @export
#' @examples
#' worst_cases(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes", n = 5)
#'
#' fit <- glm(relapse ~ stage, binomial, subset(wilms_scores, study == 3))
#' worst_cases(fit, subset(wilms_scores, study == 4), n = 3)
worst_cases <- function(data, truth, score, ..., n = 10) {
  if (!identical(n, Inf)) check_whole_number(n, 1)
  args <- list(data = rlang::enquo(data), truth = rlang::enquo(truth), score = rlang::enquo(score))
  # What has no name moves up a place where the vectors come first.
  named <- names(match.call(function(...) NULL, sys.call(), envir = parent.frame()))
  names(args)[!seq_along(args) %in% pmatch(named, names(args))] <- ""
  given <- read_first_call(c(args, rlang::enquos(...)))
  if (!is.null(given[["tally"]])) abort_no_cases(rlang::quo_get_expr(args[[1]]))
  check_known_cases(given)
  chosen <- choose_tally(given)
  x <- withCallingHandlers(make_tally(chosen), hitmiss_error_data = abort_without_refused_hints)
  cases <- read_losses(chosen, x)
  show_cases(given, cases, worst_rows(cases, n))
}

unknown_class_arguments <- c("horizon", "labelled_within", "labelled_prob")

# A tally's error may offer these as a way out.
abort_without_refused_hints <- function(error) {
  offers <- grepl(paste0("`", unknown_class_arguments, "`", collapse = "|"), error$body)
  error$body <- error$body[!(offers & names(error$body) == "i")]
  stop(error)
}

# `made` is the expression of a tally.
abort_no_cases <- function(made) {
  args <- if (rlang::is_call(made, "hitmiss")) rlang::call_args(made)
  call <- if (!is.null(args)) rlang::call2("worst_cases", !!!args[names(args) != "threshold"])
  abort_call(c(
    "A tally keeps counts, and {.fn worst_cases} needs the rows.",
    suggest_call(call) %||%
      c(i = "Give it what you gave {.fn hitmiss}, as in {.code worst_cases(y, p)}.")
  ))
}

check_known_cases <- function(given) {
  if (!is.null(given$table) || isTRUE(given$has_trials)) {
    abort_call(c(
      "{.fn worst_cases} needs rows that each have one outcome, and these are counts.",
      i = "Give the rows that were counted."
    ))
  }
  if (!is.null(given$data) && !is.data.frame(given$data)) {
    abort_argument(
      "data", "a data frame", given$data,
      i = "Bring a database's rows into memory with {.fn dplyr::collect}. A survey design has its
           own in {.code design$variables}."
    )
  }
  refused <- intersect(names(given$rest), unknown_class_arguments)
  if (length(refused) > 0) {
    abort_call(c(
      "{.fn worst_cases} needs each case's class, so it takes no {.arg {refused}}.",
      i = "Give it the rows whose outcome is known."
    ))
  }
  if ("threshold" %in% names(given$rest)) {
    abort_call(c(
      "The loss is of the score itself, and needs no {.arg threshold}.",
      suggest_call(amended_call(threshold = rlang::zap()))
    ))
  }
}

# The rows that `chosen` tallies, with each one's `place`, `group`, `case` and `loss`. Their tally
# `x` has checked them, and says what the predictions are.
read_losses <- function(chosen, x) {
  args <- chosen$args
  data <- rlang::eval_tidy(args$data)
  quos <- lapply(rlang::set_names(tally_arguments()), \(name) args[[name]] %||% rlang::quo(NULL))
  quos$abstain <- read_abstain(rlang::eval_tidy(quos$abstain))
  quos$prediction <- args[["score"]] %||% quos$predicted
  read <- if (chosen$kind == "classes") {
    arg <- if (isTRUE(x$raw_scores)) "scores" else "probs"
    match_outputs(read_class_rows(data, quos, arg, na_rm = TRUE))
  } else {
    read_rows(data, quos, chosen$kind)
  }
  rows <- plain_rows(read)
  ids <- rows$id
  # `id` goes along when rows are dropped.
  rows$id <- list(place = seq_len(rows$size))
  rows <- complete_rows(rows, na_rm = TRUE)
  place <- rows$id$place
  group <- index_groups(rows$groups)$index %||% rep(1L, rows$size)
  losses <- case_losses(rows, x, group, rlang::eval_tidy(args[["prefix"]]))
  loss <- Reduce(`+`, losses) / length(losses)
  case <- seq_along(place)
  if (!is.null(ids)) {
    keys <- c(list(group), slice_columns(ids, place))
    case <- vctrs::vec_group_id(vctrs::new_data_frame(rlang::set_names(keys, seq_along(keys))))
    loss <- stats::ave(loss, case)
  }
  list(read = read, place = place, group = group, case = case, loss = loss)
}

# A vector for each classifier.
case_losses <- function(rows, x, group, prefix) {
  truth <- rows$truth
  if (!has_scores(x)) {
    return(lapply(rows$predictions, function(labels) {
      labels <- align_labels(labels, truth)
      codes <- label_codes(labels, match(labels$text, truth$text, nomatch = 0L))
      as.double(codes != label_codes(truth, match(truth$text, truth$text)))
    }))
  }
  if (rows$kind == "classes") {
    sets <- match_column_sets(rows, read_prefix(prefix, unique(rows$owner)), unique(truth$text))
    return(lapply(sets, class_losses, truth, has_probabilities(x)))
  }
  is_positive <- to_value_labels(truth$text, truth$value_labels) == x$positive
  is_positive <- label_codes(truth, as.integer(is_positive)) == 1L
  if (has_probabilities(x)) {
    return(lapply(rows$predictions, \(chance) ifelse(is_positive, -log(chance), -log1p(-chance))))
  }
  sums <- row_sums(rows)
  weight <- as.double(sums$weight %||% sums$cases %||% rep(1, rows$size))
  model <- if (!is.null(rows$classifier)) {
    label_codes(rows$classifier, match(rows$classifier$text, rows$classifier$text))
  }
  sets <- split(seq_len(rows$size), list(group, model %||% 1L), drop = TRUE)
  lapply(rows$predictions, function(score) {
    if (x$direction == "lower") score <- -score
    loss <- numeric(rows$size)
    for (own in sets) loss[own] <- misranked_share(score[own], is_positive[own], weight[own])
    nan_as_na(loss)
  })
}

class_losses <- function(columns, truth, are_probabilities) {
  scores <- do.call(cbind, columns)
  own <- scores[cbind(seq_len(truth$size), label_codes(truth, match(truth$text, names(columns))))]
  if (are_probabilities) {
    return(-log(own))
  }
  (rowSums(scores > own) + (rowSums(scores == own) - 1) / 2) / (ncol(scores) - 1)
}

misranked_share <- function(score, is_positive, weight) {
  rank <- vctrs::vec_rank(score, ties = "dense")
  share_below <- function(weight) {
    at_rank <- as.vector(rowsum(weight, rank))
    (cumsum(at_rank) - at_rank / 2) / sum(at_rank)
  }
  positives_below <- share_below(weight * is_positive)[rank]
  negatives_above <- 1 - share_below(weight * !is_positive)[rank]
  ifelse(is_positive, negatives_above, positives_below)
}

# The rows of each group's `n` worst cases.
worst_rows <- function(cases, n) {
  sorted <- order(cases$group, -cases$loss, cases$case, method = "radix")
  is_new <- as.integer(!duplicated(cases$case[sorted]))
  sorted[stats::ave(is_new, cases$group[sorted], FUN = cumsum) <= n]
}

show_cases <- function(given, cases, worst) {
  data <- given$data
  read <- cases$read
  probs <- read[["probs"]]
  if (length(unique(read$owner)) > 1) names(probs) <- paste(read$owner, names(probs), sep = "_")
  used <- c(if (is.null(data)) read$groups, list(truth = read$truth), read$predictions, probs)
  is_own <- vapply(used, \(column) any(vapply(data, identical, NA, column)), NA)
  place <- cases$place[worst]
  columns <- c(
    list(.row = place, .loss = cases$loss[worst]),
    slice_columns(c(as.list(data), lapply(used[!is_own], unname)), place)
  )
  result <- new_result(rlang::set_names(columns, make.unique(names(columns))))
  if (!identical(class(data), "data.frame")) {
    return(result)
  }
  # A plain data frame prints all its columns, and may name its cases.
  result <- as.data.frame(result)
  if (.row_names_info(data) > 0) rownames(result) <- rownames(data)[place]
  result
}
