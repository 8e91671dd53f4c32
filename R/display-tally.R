#' Print a tally
#'
#' Shows the classifiers, the classes and their sizes, the direction of the scores, the groups, any
#' clusters and strata, the decision, and how many rows were dropped. Long lists are cut short.
#'
#' @param x A tally.
#' @param ... `width`, a number of characters. Other arguments of [print.default()] are ignored.
#' @inheritParams metric_catalog
#' @return `x`, invisibly.
#' @seealso [summary.hitmiss_tally()] for the results.
#' @export
#' @examples
#' tally_scores(diabetes_scores, diabetes, c(logistic, tree), positive = "Yes") |> at_threshold(0.5)
print.hitmiss_tally <- function(x, ..., lang = NULL, terms = NULL) {
  local_print_options(...)
  x <- check_tally(x, unlabelled = TRUE, averaged = TRUE, packed = TRUE)
  given <- x
  x <- unpack_roughly(x)
  check_contents(x)
  local_wording(lang, terms)
  title <- say(paste0("tally.of_", observation_of(x)$title %||% outcome_of(x)$title(x)))
  print_page(new_page(text_block("title", title), tally_facts(x)))
  invisible(given)
}

# `remark` follows the decision.
tally_facts <- function(x, remark = NULL) {
  facts <- c(
    classifiers = list_some(x$classifiers, 8),
    outcome_of(x)$facts(x),
    unanswered = if (abstains(x) || is_answered(x)) describe_unanswered(x),
    absent = if (isTRUE(x$drops_absent)) say("tally.absent_dropped"),
    design_facts(x),
    scores = if (can(x, "two_classes") && has_scores(x)) describe_scores(x),
    amounts = if (!is.null(x$amounts)) list_some(names(x$amounts), 8),
    groups = if (length(x$groups) > 0) describe_groups(x$groups),
    decision = if (takes_decision(x)) paste0(describe_decision(x), remark),
    prevalence = if (!is.null(x$prevalence)) {
      say("tally.restated", list_some(format_percent(x$prevalence)))
    },
    averaged = if (!is.null(x$averaging)) {
      say("tally.averaged", toString(valid_text(x$averaging$over)), x$averaging$method)
    },
    missing = if (x$dropped > 0) say_count("tally.dropped", x$dropped),
    weightless = if (!is.null(x$weightless)) say_count("tally.weightless", x$weightless)
  )
  facts_block(say(paste0("fact.", names(facts))), unname(facts))
}

say_count <- function(key, count) say(paste0(key, if (count == 1) "_one"), format_count(count))

design_facts <- function(x) {
  design <- active_design(x)
  describe <- function(count, names) {
    if (length(names) > 0) {
      say("tally.units", format_count(count), paste(valid_text(names), collapse = " / "))
    }
  }
  c(
    clusters = describe(length(design$stratum), design$cluster) %||%
      if (has_recurring_ids(x)) write_notes(new_note("recurring_id")),
    strata = describe(length(design$sampled), design$strata)
  )
}

describe_unanswered <- function(x) {
  counts <- format_count(unanswered_cases(with_unanswered(x)))
  if (length(counts) > 1) counts <- list_some(say("tally.unanswered_by", counts, x$classifiers))
  say(if (is_answered(x)) "tally.unanswered_left" else "tally.unanswered_wrong", counts)
}

describe_scores <- function(x) {
  span <- score_range(x)
  span <- if (is.null(x$levels)) format_key(round_apart(span, 3)) else x$levels[span]
  is_small <- is.null(x$levels) & grepl("e-0[56]$", span)
  span[is_small] <- short_numbers(as.double(span[is_small]))
  text <- say(paste0("tally.", x$direction), span[[1]], span[[2]])
  if (is.null(x$digits)) text else say("tally.rounded", text, x$digits)
}

describe_groups <- function(groups) {
  values <- lapply(unname(utils::head(groups, 5)), format_key)
  listed <- list_some(do.call(paste, c(values, sep = " / ")), total = nrow(groups))
  names <- paste(valid_text(names(groups)), collapse = " / ")
  say("tally.groups", format_count(nrow(groups)), names, listed)
}

describe_decision <- function(x) {
  decision <- x$decision
  if (is.null(decision)) {
    return(say(if (can(x, "two_classes")) "tally.undecided" else "tally.no_threshold"))
  }
  values <- unique(decision$value)
  if (decision$kind != "threshold") {
    shown <- if (decision$kind == "top") format_count(values) else format_percent(values)
    if (isTRUE(decision$weighted)) decision$kind <- paste0(decision$kind, "_weight")
    text <- say(paste0("tally.", decision$kind), list_some(shown))
    return(if (is_pooled(x)) say("tally.pooled", text) else text)
  }
  if (is_pooled(x)) {
    return(say("tally.pooled_thresholds"))
  }
  shown <- format_key(values)
  is_level <- values %in% seq_along(x$levels)
  shown[is_level] <- x$levels[values[is_level]]
  signs <- paste0(if (x$direction == "lower") "<" else ">", ifelse(decision$strict, "", "="))
  sign <- paste(unique(signs[!is.na(signs)]), collapse = " / ")
  is_shared <- length(values) <= decision$size
  say(if (is_shared) "tally.threshold" else "tally.own_threshold", sign, list_some(shown))
}
