#' How each interval and test is computed
#'
#' A result's `method` names one procedure below. It may start with prefixes, as in
#' `cluster-influence`, which say how a design or censoring enters it. The reports' paragraph on
#' methods is written from the same entries.
#'
#' In the formulas, `level` is the confidence level and `z` is `qnorm((1 + level) / 2)`. Limits are
#' kept within the metric's range, and widened if need be to hold the estimate.
#'
#' # Procedures
#'
#' ```{r, echo = FALSE, results = "asis"}
#' cat(methods_help(), sep = "\n")
#' ```
#'
#' @references
#' ```{r, echo = FALSE, results = "asis"}
#' cat(methods_references(), sep = "\n")
#' ```
#' @seealso [ci_analytic()], and `vignette("uncertainty")` for how well the intervals cover.
#' @name hitmiss-methods
#' @examples
#' test <- tally_scores(diabetes_scores, diabetes, logistic, positive = "Yes")
#' assess(at_threshold(test, 0.5), recall, lr_positive, gmean, auc)[c("metric", "method")]
NULL

# A procedure or a prefix has an entry, inst/methods/NAME.md, and a clause, `method.NAME`, in each
# language's methods.txt. The English one gives their order.
method_names <- function() {
  keys <- names(phrases("en", "general"))
  sub("^method[.]", "", keys[startsWith(keys, "method.")])
}

# list(sources, text). The first line has the keys of the sources, the main one first.
method_entry <- function(name) {
  file <- system.file("methods", paste0(name, ".md"), package = "hitmiss", mustWork = TRUE)
  lines <- readLines(file, encoding = "UTF-8")
  list(sources = strsplit(lines[[1]], " +")[[1]][-1], text = lines[-1])
}

# For each `method` of a result, the names of its entries: any prefixes, and then the procedure.
method_parts <- function(methods) {
  known <- method_names()
  parts_of <- function(method) {
    if (method %in% known || !grepl("-", method, fixed = TRUE)) {
      return(method)
    }
    c(sub("-.*", "", method), parts_of(sub("^[^-]*-", "", method)))
  }
  lapply(methods, parts_of)
}

methods_help <- function() {
  unlist(lapply(method_names(), function(name) {
    entry <- method_entry(name)
    clause <- phrases("en", "general")[[paste0("method.", name)]]
    cited <- paste(source_names(entry$sources), collapse = "; ")
    c(
      paste0("\n## `", name, "`\n"),
      paste0(sub("^(.)", "\\U\\1", clause, perl = TRUE), ". See ", cited, ".\n"), entry$text
    )
  }))
}

methods_references <- function() {
  reference_list(lapply(method_names(), \(name) method_entry(name)$sources))
}
