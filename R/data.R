#' Two models' scores for diabetes in Pima women
#'
#' The 332 women of `MASS::Pima.te`, scored by two models that were fitted on the 200 women of
#' `MASS::Pima.tr`. All were at least 21 years old, of Pima heritage, and lived near Phoenix,
#' Arizona.
#'
#' @format A tibble of 332 rows:
#' \describe{
#'   \item{diabetes}{A factor, `"No"` or `"Yes"`: diabetes by the WHO's criteria. 109 have it.}
#'   \item{logistic}{The probability from `glm(type ~ ., binomial)`.}
#'   \item{tree}{The probability from `rpart(type ~ .)`, which has few distinct values.}
#' }
#' @source Collected by the US National Institute of Diabetes and Digestive and Kidney Diseases,
#'   and distributed in the MASS package of Venables and Ripley.
#'
#'   Smith, J. W., Everhart, J. E., Dickson, W. C., Knowler, W. C. and Johannes, R. S. (1988).
#'   Using the ADAP learning algorithm to forecast the onset of diabetes mellitus. *Proceedings of
#'   the Symposium on Computer Applications in Medical Care*, 261-265.
#' @examples
#' tally_scores(pima_scores, diabetes, c(logistic, tree), positive = "Yes") |> assess()
"pima_scores"
