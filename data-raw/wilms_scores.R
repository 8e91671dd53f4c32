# Makes data/wilms_scores.rda. Run it from the project's root.

children <- transform(survival::nwtco, stage = factor(stage), histol = factor(histol))
train <- subset(children, study == 3)
model <- rel ~ histol + stage + age

wilms_scores <- tibble::tibble(
  relapse = children$rel == 1,
  study = children$study,
  stage = as.integer(children$stage),
  logistic = unname(predict(glm(model, binomial, train), children, type = "response")),
  tree = unname(predict(rpart::rpart(model, train, method = "class"), children)[, "1"])
)
save(wilms_scores, file = "data/wilms_scores.rda", compress = "xz")
