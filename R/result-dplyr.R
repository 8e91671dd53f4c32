# dplyr's grouped tibbles drop every other class, and with it `autoplot()` and `predict()`. While a
# result is grouped it is also a `hitmiss_grouped`, whose methods put its class back.

# `result` with the class and attributes that hitmiss gave `template`.
restore_result <- function(result, template) {
  if (!is.data.frame(result)) {
    return(result)
  }
  is_ours <- \(names) startsWith(names, "hitmiss_") | names == "lang"
  for (name in Filter(is_ours, names(attributes(template)))) {
    attr(result, name) <- attr(template, name)
  }
  class(result) <- c(
    setdiff(Filter(is_ours, class(template)), "hitmiss_grouped"),
    if (inherits(result, c("grouped_df", "rowwise_df"))) "hitmiss_grouped",
    Filter(Negate(is_ours), class(result))
  )
  result
}

#' @rawNamespace S3method(dplyr::group_by, hitmiss_advice, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_assessment, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_bands, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_confusion, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_curve, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_map, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_rule, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_swaps, group_result)
#' @rawNamespace S3method(dplyr::group_by, hitmiss_table, group_result)
group_result <- function(.data, ...) restore_result(NextMethod(), .data)

#' @rawNamespace S3method(dplyr::rowwise, hitmiss_advice, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_assessment, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_bands, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_confusion, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_curve, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_map, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_rule, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_swaps, keep_result)
#' @rawNamespace S3method(dplyr::rowwise, hitmiss_table, keep_result)
#' @rawNamespace S3method(dplyr::dplyr_row_slice, hitmiss_grouped, keep_result)
#' @rawNamespace S3method(dplyr::dplyr_col_modify, hitmiss_grouped, keep_result)
keep_result <- function(data, ...) restore_result(NextMethod(), data)

#' @rawNamespace S3method(dplyr::dplyr_reconstruct, hitmiss_grouped, reconstruct_result)
reconstruct_result <- function(data, template) restore_result(NextMethod(), template)

#' @rawNamespace S3method(dplyr::ungroup, hitmiss_grouped, subset_result)
#' @rawNamespace S3method("[", hitmiss_grouped, subset_result)
subset_result <- function(x, ...) restore_result(NextMethod(), x)

#' @rawNamespace S3method("[<-", hitmiss_grouped, assign_in_result)
#' @rawNamespace S3method("[[<-", hitmiss_grouped, assign_in_result)
assign_in_result <- function(x, ..., value) restore_result(NextMethod(), x)

#' @rawNamespace S3method("$<-", hitmiss_grouped, set_in_result)
set_in_result <- function(x, name, value) restore_result(NextMethod(), x)

#' @rawNamespace S3method("names<-", hitmiss_grouped, rename_result)
rename_result <- function(x, value) restore_result(NextMethod(), x)
