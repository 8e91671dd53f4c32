# Makes data/pima_scores.rda. Run it from the project's root.

train <- MASS::Pima.tr
test <- MASS::Pima.te

pima_scores <- tibble::tibble(
  diabetes = test$type,
  logistic = unname(predict(glm(type ~ ., binomial, train), test, type = "response")),
  tree = unname(predict(rpart::rpart(type ~ ., train), test)[, "Yes"])
)
save(pima_scores, file = "data/pima_scores.rda", compress = "xz")
