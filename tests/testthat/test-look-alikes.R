test_that("the quick search for labels that look alike misses none", {
  set.seed(35)
  pieces <- c(
    "a", "A", "x", "X", "1", " ", ".", "-", "_", "if", "\u00e9", "e\u0301", "\u00c9", "\uff21",
    "\u200b", "\u2013", "\u5206", "\u4e00", "\u2f00"
  )
  text <- unique(replicate(400, paste(sample(pieces, sample(3, 1), TRUE), collapse = "")))
  keys <- label_key(text)
  expect_identical(near_twins(text), text[keys %in% keys[duplicated(keys)]])
  renamed <- make.names(text)
  is_renamed <- renamed != text & renamed %in% text
  expect_gt(sum(is_renamed), 5)
  expect_true(all(c(text[is_renamed], renamed[is_renamed]) %in% might_meet(text, make.names)))
  expect_length(might_meet(sprintf("\u5206\u884c %d", 1:1000), label_key), 0)
})
