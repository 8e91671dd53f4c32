test_that("no two files of the source define the same name", {
  files <- dir(test_path("..", "..", "R"), "[.]R$", full.names = TRUE)
  skip_if(length(files) == 0, "The source is not beside the tests")
  definitions <- Filter(
    \(call) rlang::is_call(call, "<-") && is.symbol(call[[2]]),
    unlist(lapply(files, \(file) as.list(parse(file))))
  )
  names <- vapply(definitions, \(call) as.character(call[[2]]), "")
  expect_equal(names[duplicated(names)], character())
})
