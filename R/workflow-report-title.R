#' The title of a report
#'
#' The templates call this in their headers, so that the title follows `lang`.
#'
#' @param template A string: `"evaluation"`, `"validation"`, `"diagnostic"` or `"monitoring"`.
#' @param lang A string, as in [format_metrics()].
#' @param example A logical: give the subtitle that names the template's example data instead?
#' @return A string.
#' @keywords internal
#' @export
#' @examples
#' report_title("validation")
report_title <- function(template, lang = NULL, example = FALSE) {
  check_given(missing(template), "template", "the name of a template, such as \"validation\"")
  template <- match_choice(template, c("evaluation", "validation", "diagnostic", "monitoring"))
  check_flag(example)
  local_wording(lang, "general")
  say(paste0(if (example) "report.example." else "report.title.", template))
}
