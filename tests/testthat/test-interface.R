# Programs depend on these names. Adding to them is free; removing or renaming one fails here.

test_that("no export or argument has been removed or renamed", {
  released <- strsplit(readLines(test_path("interface.txt")), ":? ")
  expect_gt(length(released), 20)
  for (line in released) {
    name <- line[[1]]
    found <- if (grepl(".", name, fixed = TRUE)) {
      utils::getS3method(sub("[.].*", "", name), sub(".*[.]", "", name))
    } else {
      getExportedValue("hitmiss", name)
    }
    expect_equal(intersect(names(formals(found)), line[-1]), line[-1], label = name)
  }
})

test_that("library(hitmiss) masks nothing", {
  ours <- setdiff(getNamespaceExports("hitmiss"), "autoplot")
  expect_identical(hitmiss::autoplot, ggplot2::autoplot)
  others <- c(
    "stats", "utils", "graphics", "grDevices", "methods", "ggplot2", "dplyr", "tidyr", "tibble",
    "readr", "purrr", "stringr", "forcats", "yardstick", "caret", "pROC", "tune", "rsample"
  )
  expect_equal(intersect(ours, ls(baseenv())), character())
  # Reading each NAMESPACE file saves loading the packages.
  for (path in find.package(others, quiet = TRUE)) {
    theirs <- parseNamespaceFile(basename(path), dirname(path))$exports
    expect_equal(intersect(ours, theirs), character(), label = basename(path))
  }
})
