# For each purpose, the metrics to use and to avoid. A metric's name here is its role, which picks
# the sentence `advice.why.<role>`.
purposes <- list(
  overall = list(
    use = c(
      plain_share = "accuracy", equal_classes = "balanced_accuracy", all_cells = "mcc",
      every_threshold = "auc"
    )
  ),
  avoid_misses = list(
    use = c(finds = "recall", leans_to_recall = "fbeta(2)", price_of_recall = "precision"),
    avoid = c(equal_errors = "accuracy")
  ),
  avoid_false_alarms = list(
    use = c(
      trusted_flags = "precision", spares = "specificity", leans_to_precision = "fbeta(0.5)",
      price_of_precision = "recall"
    ),
    avoid = c(equal_errors = "accuracy")
  ),
  balance = list(
    use = c(both_classes = "gmean", both_rates = "f1", all_cells = "mcc"),
    avoid = c(hides_split = "accuracy")
  ),
  ranking = list(
    use = c(every_threshold = "auc", head_of_list = "average_precision"),
    avoid = c(one_threshold = "accuracy")
  ),
  top_n = list(
    use = c(top_hits = "precision", top_reach = "recall", top_gain = "lift"),
    avoid = c(whole_list = "auc", equal_errors = "accuracy")
  ),
  probability = list(
    use = c(
      honest = "brier", punishes_certainty = "log_loss", level = "calibration_intercept",
      spread = "calibration_slope"
    ),
    avoid = c(order_only = "auc", one_threshold = "accuracy")
  )
)

# The classes count as imbalanced when one is more than three times the other.
dominant_share <- 0.75

#' Which metrics suit this purpose and these data?
#'
#' Joins what you want from a classifier, the tally's prevalence, and each metric's properties in
#' [metric_catalog()]. It never advises one metric alone. The reasons quote what a model with no
#' skill would reach on these data, which is the figure to beat.
#'
#' When one class is over 75% of the cases, accuracy is never advised; nor is F1, if that class is
#' the positive one. Groups are pooled. After [at_prevalence()], the advice is for that prevalence.
#'
#' @param x A tally of two classes.
#' @param purpose A string:
#' * `"overall"`: a general account of the classifier.
#' * `"avoid_misses"`: a missed positive is the worse error, as in screening.
#' * `"avoid_false_alarms"`: a false alarm is the worse error, as for a lock.
#' * `"balance"`: both errors matter.
#' * `"ranking"`: the order of the cases matters, and no threshold is chosen yet.
#' * `"top_n"`: only a fixed number of cases can be acted on.
#' * `"probability"`: the scores will be read as risks.
#' @inheritParams metric_catalog
#' @return A tibble of `metric`, as [assess()] takes it; `advice`, `"use"` or `"avoid"`; and the
#'   `reason`. After [at_prevalence()], it starts with `prevalence`. It prints and knits as a list.
#' @export
#' @examples
#' test <- tally_scores(subset(wilms_scores, study == 4), relapse, logistic)
#' advice <- suggest_metrics(test, "avoid_misses")
#' advice
#' test |> at_threshold(0.15) |> assess(all_of(advice$metric[advice$advice == "use"]))
suggest_metrics <- function(x, purpose, lang = NULL, terms = NULL) {
  x <- check_tally(x)
  check_two_classes(x, "`suggest_metrics()`")
  check_given(missing(purpose), "purpose", paste("one of", toString(names(purposes))))
  choices <- purposes[[match_choice(purpose, names(purposes))]]
  lang <- local_wording(lang, terms)
  prevalences <- x$prevalence %||% pooled_prevalence(x)
  advice <- vctrs::vec_rbind(!!!lapply(prevalences, advise, choices, x, lang))
  if (is.null(x$prevalence)) advice$prevalence <- NULL
  structure(new_result(as.list(advice), class = "hitmiss_advice"), lang = lang)
}

pooled_prevalence <- function(x) {
  sizes <- assess(x, "positives", "negatives", ci = NULL)
  prevalence <- sum(sizes$estimate[sizes$metric == "positives"]) / sum(sizes$estimate)
  if (prevalence %in% 0:1) {
    abort_data(c(
      "Advice needs both classes, and this tally has no
       {if (prevalence == 0) 'positives' else 'negatives'}.",
      i = "Tally more rows, or give the share of positives that you expect to {.fn at_prevalence}."
    ))
  }
  prevalence
}

advise <- function(prevalence, choices, x, lang) {
  misled <- c(
    majority_wins = "accuracy"[max(prevalence, 1 - prevalence) > dominant_share],
    ignores_negatives = "f1"[prevalence > dominant_share]
  )
  use <- choices$use[!choices$use %in% misled]
  metrics <- c(use, misled[misled %in% choices$use], choices$avoid)
  advised <- seq_along(metrics) <= length(use)
  names <- sub("\\(.*", "", unname(metrics))
  properties <- metric_catalog("en")
  properties <- properties[match(names, properties$metric), ]

  sentences <- list(
    say(paste0("advice.why.", names(metrics)), lang = lang),
    unname(baseline_sentences(prevalence, lang)[metrics]),
    note_where(advised, ifelse(
      properties$prevalence_free, say("advice.steady", lang = lang),
      say("advice.moves", format_percent(prevalence), lang = lang)
    )),
    note_where(advised, unmet_needs(x, lang)[properties$needs])
  )
  join <- \(first, second) join_notes(first, second, say("advice.separator", lang = lang))
  new_result(list(
    prevalence = rep(prevalence, length(metrics)), metric = unname(metrics),
    advice = ifelse(advised, "use", "avoid"), reason = Reduce(join, sentences)
  ))
}

# What a model with no skill reaches, for the metrics where that depends on the prevalence.
baseline_sentences <- function(prevalence, lang) {
  shares <- c(prevalence, 1 - prevalence)
  flag_all <- \(beta) (1 + beta^2) * prevalence / (beta^2 * prevalence + 1)
  tell <- \(key, value) say(paste0("advice.baseline.", key), value, lang = lang)
  number <- function(value) {
    format(round_apart(value, 3), digits = 15, scientific = FALSE, decimal.mark = ".")
  }
  c(
    accuracy = tell("majority", format_percent(max(shares))),
    precision = tell("random", format_percent(prevalence)),
    average_precision = tell("random", format_percent(prevalence)),
    f1 = tell("flag_all", number(flag_all(1))),
    "fbeta(2)" = tell("flag_all", number(flag_all(2))),
    "fbeta(0.5)" = tell("flag_all", number(flag_all(0.5))),
    lift = tell("most", number(1 / prevalence)),
    specificity = tell("alarms", number(shares[[2]] / prevalence)),
    brier = tell("constant", number(prod(shares))),
    log_loss = tell("constant", number(-sum(shares * log(shares))))
  )
}

# A sentence for each of the catalog's `needs` that the tally does not meet.
unmet_needs <- function(x, lang) {
  needs <- if (!has_scores(x)) {
    c("scores", "probabilities")
  } else if (!has_probabilities(x)) {
    "probabilities"
  }
  vapply(as.character(needs), \(need) say(paste0("advice.needs.", need), lang = lang), "")
}

# A tibble would cut the reasons short.
#' @export
print.hitmiss_advice <- function(x, ...) {
  if (!is_whole_advice(x)) {
    return(NextMethod())
  }
  local_print_options(...)
  print_page(advice_page(x))
  invisible(x)
}

#' @rawNamespace S3method(knitr::knit_print, hitmiss_advice, knit_advice)
knit_advice <- function(x, ...) if (is_whole_advice(x)) knit_page(advice_page(x)) else print(x)

is_whole_advice <- function(x) {
  setequal(setdiff(names(x), "prevalence"), c("metric", "advice", "reason")) && nrow(x) > 0 &&
    all(x$advice %in% c("use", "avoid"))
}

advice_page <- function(x) {
  lang <- attr(x, "lang")
  titles <- say(paste0("advice.", x$advice), lang = lang)
  if ("prevalence" %in% names(x)) {
    titles <- say("advice.at", titles, format_percent(x$prevalence), lang = lang)
  }
  lines <- say("advice.line", x$metric, x$reason, lang = lang)
  lines <- split(lines, factor(titles, unique(titles)))
  blocks <- Map(\(title, text) {
    list(text_block("title", title), text_block("bullets", text))
  }, names(lines), lines)
  unlist(unname(blocks), recursive = FALSE)
}
