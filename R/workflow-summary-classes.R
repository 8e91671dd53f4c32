# The summary of a tally of many classes. Its points are the groups and classifiers.

summarise_classes <- function(x) {
  if (is_multilabel(x)) {
    return(summarise_labels(x))
  }
  whole <- c("accuracy", "balanced_accuracy", "kappa", "mcc", if (has_probabilities(x)) "log_loss")
  if (abstains(x) || is_answered(x)) whole <- c(whole, "answer_rate")
  by_class <- c("recall", "precision", "f1", if (has_scores(x)) "auc")
  metrics <- assess(x, !!!c(whole, by_class))
  rows <- split_metrics(metrics[is.na(metrics$class), ])[c(whole, by_class)]
  own <- split_metrics(metrics[!is.na(metrics$class), ])
  keys <- keys_of(rows[[1]])
  labels <- c(column_labels(whole), averaged_labels(column_labels(by_class), "macro"))
  is_class <- !stray_classes(x)
  cases <- observation_of(x)$known_totals(x)[is_class, , drop = FALSE]
  cautions <- class_cautions(x, rows, cases, is_class)
  recall <- matrix(own$recall$estimate, sum(is_class))

  if (nrow(keys) <= most_detailed_points) {
    tables <- c(
      if (nrow(keys) == 1) {
        rest <- !names(rows) %in% report_metrics
        c(class_report(x, own, rows, cases), detailed_metrics(rows[rest], keys, labels[rest]))
      } else {
        c(detailed_metrics(rows, keys, labels), f1_by_class(own$f1, keys))
      },
      if (length(x$classes) * nrow(keys) <= most_listed_rows) summary_matrices(x, keys)
    )
    points <- seq_len(nrow(keys))
  } else {
    brief <- names(rows) %in% c("accuracy", "f1", if (has_scores(x)) "auc" else "balanced_accuracy")
    tables <- brief_metrics(rows[brief], keys, labels[brief])
    points <- remarked_point(recall, rows$accuracy)
  }
  cells <- filled_cells(without_design(x), if (x$weighted) "weight" else "cases")
  findings <- lapply(points, function(point) {
    text <- c(
      name_weakest(recall[, point], x$classes[is_class]),
      name_confusions(cells[cells$set == point, ], x$classes)
    )
    about_points(text, keys, point)
  })
  reading <- if (has_scores(x)) read_auc(rows$auc, keys, "reading.macro_auc")
  foot <- summary_foot(metrics, keys, c(unlist(findings), reading), cautions)
  page <- c(summary_head(x), tables, foot)
  list(metrics = metrics, cautions = caution_table(cautions, keys), page = page)
}

# Of many points, the one with the lowest recall stands for the rest. Where classifiers are ranked,
# the reader will use the winner, so it is one of the winner's.
remarked_point <- function(recall, accuracy) {
  classifier <- vctrs::vec_group_id(accuracy$classifier)
  if (max(classifier) > most_detailed_points) {
    means <- tapply(accuracy$estimate, classifier, mean, na.rm = TRUE)
    recall[, !classifier %in% which.max(means)] <- NA
  }
  col(recall)[which.min(recall)]
}

# Several labels per case. Its points are the groups, classifiers and thresholds.
summarise_labels <- function(x) {
  is_assumed <- !has_decision(x) && has_probabilities(x)
  if (is_assumed) x <- at_threshold(x, 0.5)
  metrics <- assess(x)
  rows <- split_metrics(metrics[is.na(metrics$class), ])
  own <- split_metrics(metrics[!is.na(metrics$class), ])
  keys <- keys_of(rows[[1]])
  labels <- column_labels(names(rows))
  is_macro <- names(rows) %in% names(own)
  labels[is_macro] <- averaged_labels(labels[is_macro], "macro")
  cases <- vapply(x$tables, \(table) sum(as.double(table$positive$cases)), 0)
  cautions <- new_caution("reversed", rows$auc$estimate < 0.5)
  page <- c(
    summary_head(x, if (is_assumed) say("summary.assumed")),
    if (nrow(keys) <= most_detailed_points) {
      detailed_metrics(rows, keys, labels)
    } else {
      brief <- !names(rows) %in% c("hamming_loss", "recall", "precision")
      brief_metrics(rows[brief], keys, labels[brief])
    },
    if (nrow(keys) == 1) class_metrics(own, cases, names(own)[[1]]),
    summary_foot(metrics, keys, read_auc(rows$auc, keys, "reading.macro_auc"), cautions)
  )
  list(metrics = metrics, cautions = caution_table(cautions, keys), page = page)
}

report_metrics <- c("precision", "recall", "f1")

# A line for each class, and under them the macro and weighted averages.
class_report <- function(x, own, macro, cases) {
  weighted <- split_metrics(assess(x, !!!report_metrics, average = "weighted"))
  averages <- c(
    list(say(c("plot.average.macro", "plot.average.weighted"))),
    lapply(report_metrics, \(name) format_estimates(rbind(macro[[name]], weighted[[name]]))),
    list(rep(format_count(sum(cases)), 2))
  )
  class_metrics(own[report_metrics], cases, "recall", averages)
}

# `ranked_by` names the metric that picks the weakest of many classes. `below` has more cells for
# each column.
class_metrics <- function(own, cases, ranked_by, below = NULL) {
  shown <- listed_classes(own[[ranked_by]]$estimate)
  columns <- c(
    list(format_key(own[[1]]$class[shown])), lapply(own, \(rows) format_estimates(rows[shown, ])),
    list(format_count(cases[shown]))
  )
  if (!is.null(below)) columns <- Map(c, columns, below)
  title <- if (ranked_by == "recall") "summary.weakest_classes" else "summary.weakest_ranked"
  new_page(
    text_block("title", if (length(shown) < length(cases)) say(title, length(shown))),
    table_block(column_labels(c("class", names(own), "n")), columns)
  )
}

# A column for each point.
f1_by_class <- function(f1, keys) {
  places <- matrix(seq_len(nrow(f1)), ncol = nrow(keys))
  shown <- listed_classes(rowMeans(matrix(f1$estimate, ncol = nrow(keys)), na.rm = TRUE))
  cells <- lapply(seq_len(nrow(keys)), \(point) format_estimates(f1[places[shown, point], ]))
  new_page(
    text_block("title", if (length(shown) < nrow(places)) say("summary.lowest_f1", length(shown))),
    table_block(
      c(say("summary.f1_by_class"), point_names(keys)), c(list(format_key(f1$class[shown])), cells)
    )
  )
}

# All the classes in their order, or else the worst few.
listed_classes <- function(values) {
  if (length(values) <= most_listed_rows) seq_along(values) else order(values)[1:most_listed_rows]
}

# No class is the weakest when all are alike.
name_weakest <- function(recall, classes) {
  if (length(unique(recall[!is.na(recall)])) > 1) {
    lowest <- min(recall, na.rm = TRUE)
    say("reading.weakest", list_some(classes[which(recall == lowest)], 3), format_percent(lowest))
  }
}

name_confusions <- function(cells, classes) {
  wrong <- cells[cells$truth != cells$predicted & cells$n > 0, ]
  wrong <- wrong[classes[wrong$predicted] != no_answer, ]
  if (nrow(wrong) == 0) {
    return(NULL)
  }
  top <- utils::head(wrong[order(-wrong$n, wrong$truth, wrong$predicted), ], 3)
  pairs <- say("reading.taken", classes[top$truth], classes[top$predicted], format_amount(top$n))
  say("reading.confusions", paste(pairs, collapse = say("table.clauses")))
}

# `cases` has a row for each label that `is_class`.
class_cautions <- function(x, rows, cases, is_class) {
  classes <- x$classes[is_class]
  amounts <- if (x$weighted) class_totals(x, "weight")[is_class, , drop = FALSE] else cases
  largest <- max.col(t(amounts), "first")
  smallest <- max.col(-t(cases), "first")
  points <- seq_len(ncol(cases))
  share <- amounts[cbind(largest, points)] / colSums(amounts)
  fewest <- cases[cbind(smallest, points)]
  c(
    majority_cautions(rows$accuracy, share, classes[largest]),
    new_caution("reversed", rows[["auc"]]$estimate < 0.5),
    new_caution("few_cases", fewest < few_cases, classes[smallest], fewest),
    new_caution("certain", is.infinite(rows[["log_loss"]]$estimate), .sentence = "ruled_out")
  )
}
