#' List the built-in metrics
#'
#' Metrics are names inside [assess()], not functions, so hitmiss masks nothing of other packages.
#'
#' Everything is computed from counts. 0/0 is `NA` with a note, and a positive number over zero is
#' `Inf`. Neither PR area joins PR points by straight lines, and the AUC is never flipped.
#'
#' # Metrics
#'
#' In the formulas, `y` is 1 for a positive and 0 for a negative, `s` is the score, and `flagged` is
#' 1 where the decision is positive. With weights, sums and means are weighted.
#'
#' ```{r, echo = FALSE, results = "asis"}
#' cat(catalog_help(), sep = "\n")
#' ```
#'
#' @references
#' ```{r, echo = FALSE, results = "asis"}
#' cat(catalog_references(), sep = "\n")
#' ```
#' @param lang A string, `"en"` or `"zh-TW"`: the language of labels and sentences. By default,
#'   `getOption("hitmiss.lang", "en")`.
#' @param terms A string: whose words to use. `"general"`; `"clinical"`, for sensitivity, patients
#'   and treat all; or `"credit"`, for bad rate, accounts and decline. By default,
#'   `getOption("hitmiss.terms", "general")`. Like `lang`, it changes no name or number.
#' @return A tibble with a row per metric:
#' * `metric`, its `aliases`, and its `usage` with any arguments.
#' * `kind`, `label` and `definition`.
#' * `needs`: `"truth"` alone, a `"decision"`, `"scores"` or `"probabilities"`; the scores of many
#'   `"classes"`; decisions on several `"labels"`; or a tally that knows which are `"answers"`.
#' * `lowest`, `highest`: its range. `better`: `"higher"`, `"lower"` or `NA`.
#' * `prevalence_free`: `TRUE` if the class ratio does not move it.
#' @export
#' @examples
#' metric_catalog()
#'
#' # The first remedy for imbalance
#' subset(metric_catalog(), prevalence_free, c(metric, label))
metric_catalog <- function(lang = NULL, terms = NULL) {
  lang <- local_wording(lang, terms)
  field <- function(name, type = "") vapply(catalog, `[[`, type, name, USE.NAMES = FALSE)
  ranges <- field("range", c(0, 0))
  new_result(list(
    metric = names(catalog),
    aliases = vapply(catalog, \(entry) toString(entry$aliases), "", USE.NAMES = FALSE),
    usage = vapply(catalog, metric_usage, "", USE.NAMES = FALSE),
    kind = field("kind"),
    label = say_metric(names(catalog), "label", lang),
    definition = say_metric(names(catalog), "definition", lang),
    needs = field("needs"), lowest = ranges[1, ], highest = ranges[2, ], better = field("better"),
    prevalence_free = field("prevalence_free", NA)
  ))
}

metric_usage <- function(entry) {
  if (is.null(entry$arguments)) {
    return(entry$name)
  }
  defaults <- vapply(formals(entry$arguments), \(value) paste(deparse(value), collapse = ""), "")
  arguments <- paste0(names(defaults), ifelse(defaults == "", "", " = "), defaults)
  paste0(entry$name, "(", toString(arguments), ")")
}

# Each metric's "label" or "definition". The English ones stand in the catalog itself.
say_metric <- function(names, field = "label", lang = NULL) {
  keys <- sprintf("%s.%s", if (field == "label") "metric" else field, names)
  if (match_lang(lang) != "en") {
    return(say(keys, lang = lang))
  }
  text <- vapply(catalog[names], `[[`, "", field, USE.NAMES = FALSE)
  is_own <- keys %in% names(getOption("hitmiss.phrases"))
  replace(in_terms(text, "en", match_terms()), is_own, say(keys[is_own], lang = lang))
}
