# The parts of a report that go by subgroup, site or reader. Their tallies are by `.group`.

# A factor in the groups' own order, with a name for those that have none.
group_labels_of <- function(values) {
  distinct <- vctrs::vec_sort(vctrs::vec_unique(values))
  labels <- make.unique(format_values(distinct) %|% say("report.missing"), " #")
  vctrs::new_factor(vctrs::vec_match(values, distinct), labels)
}

format_values <- function(values) replace(format_key(values), is.na(values), NA)

most_subgroups <- 30

subgroup_labels <- function(values, name) {
  groups <- group_labels_of(values)
  if (nlevels(groups) > most_subgroups) {
    abort_data(c(
      "The subgroup {.field {name}} has {nlevels(groups)} values, and a report takes
       {most_subgroups}.",
      i = "Put them in bands first. A validation report takes places as {.arg site}."
    ))
  }
  levels(groups) <- say("plot.key", name, levels(groups))
  groups
}

# A tally for each column of `columns`.
subgroup_tallies <- function(study, columns) {
  unname(Map(\(values, name) study$by(subgroup_labels(values, name)), columns, names(columns)))
}

stack_rows <- function(tallies, rows_of, ...) {
  vctrs::vec_rbind(!!!lapply(tallies, \(x) pick_columns(rows_of(x, ...))))
}

# One copy's or reader's cases and events.
group_counts <- function(x) {
  counts <- mean_over_repeats(count_rows(each_repeat(x)), x)
  counts$metric[counts$metric == "positives"] <- say("report.column.events")
  counts$estimate <- round(counts$estimate)
  counts[c(".group", "classifier", "metric", "estimate")]
}

# The groups' sizes and `metrics`, in a table and a forest plot. `what` is the kind of group, and
# `more` are rows of other metrics.
groups_part <- function(tallies, metrics, what, remark = NULL, more = NULL) {
  result <- vctrs::vec_rbind(stack_rows(tallies, assess_study, metrics), more)
  counts <- stack_rows(tallies, group_counts)
  caption <- join_sentences(say(paste0("report.table.", what)), remark)
  # A ratio or slope from a few cases has an interval that would flatten all the others.
  events <- counts$estimate[counts$metric != "n"]
  is_few <- pmin(events, counts$estimate[counts$metric == "n"] - events) < least_drawn
  few <- if ("oe_ratio" %in% metrics) counts$.group[counts$metric == "n"][is_few]
  list(results = list(result), section = new_section(
    what, group_table(vctrs::vec_rbind(counts, result), what, caption),
    group_figure(
      result[!result$.group %in% few, ], what,
      if (length(few) > 0) say("report.too_few_drawn", least_drawn)
    )
  ))
}

least_drawn <- 5

group_table <- function(rows, what, caption, ...) {
  notes <- footnote_block("bullets", group_notes(rows))
  names(rows)[names(rows) == ".group"] <- say(paste0("report.column.", what))
  c(report_table(without_notes(rows), caption, ..., percent = TRUE), new_page(notes))
}

without_notes <- function(rows) rows[setdiff(names(rows), c("note", "note_id"))]

# Each note once, after its groups and metrics. A classifier is named if the note is its own.
group_notes <- function(rows) {
  rows$note <- write_notes(notes_of(rows))
  holders <- \(keys) stats::ave(seq_len(nrow(rows)), vctrs::vec_group_id(rows[keys]), FUN = length)
  is_own <- holders(c(".group", "metric", "note")) < holders(c(".group", "metric"))
  rows$metric <- column_labels(rows$metric)
  rows$metric[is_own] <- say("plot.aside", rows$metric, format_key(rows$classifier))[is_own]
  rows <- rows[!is.na(rows$note), ]
  if (nrow(rows) > 0) {
    texts <- vapply(split(rows, rows$.group, drop = TRUE), function(own) {
      as_paragraph(describe_notes(own$metric, own$note, identity, Inf))
    }, "")
    groups <- split(quoted(names(texts)), factor(texts, unique(texts)))
    say("table.row_note", vapply(groups, paste, "", collapse = say("table.clauses")), names(groups))
  }
}

group_figure <- function(result, what, remark = NULL) {
  if (count_distinct(result, ".group") < 2) {
    return(NULL)
  }
  plot <- autoplot(new_result(without_notes(result), class = "hitmiss_assessment"), x = ".group")
  drawn <- plot$data$.row
  levels(plot$data$.row) <- as.character(result$.group)[match(levels(drawn), drawn)]
  caption <- join_sentences(
    say(paste0("report.figure.", what)), if ("oe_ratio" %in% result$metric) say("report.ideal"),
    remark, if (anyNA(result$estimate)) say("report.undrawn")
  )
  height <- 1.2 + 0.17 * count_distinct(result, c(".group", "classifier")) +
    0.4 * (count_distinct(result, "classifier") > 1)
  plot <- plot + ggplot2::labs(x = NULL, caption = NULL) + legend_below()
  report_figure(plot, caption, min(height, 7.5))
}

# What a threshold does in each subgroup, with no heading.
subgroup_decision_part <- function(tallies, threshold) {
  x <- tallies[[1]]
  is_risk <- has_probabilities(x) && threshold > 0 && threshold < 1
  metrics <- c("recall", "specificity", if (is_risk) "net_benefit")
  result <- stack_rows(lapply(tallies, at_threshold, threshold), assess_study, metrics)
  rows <- vctrs::vec_rbind(result, if (is_risk) stack_rows(tallies, flag_all_rows, threshold))
  caption <- say("report.table.subgroup_decision", describe_cut(x, threshold))
  list(
    results = list(result),
    section = group_table(rows, "subgroups", caption, digits = benefit_digits(rows))
  )
}

sites_part <- function(x, metrics) {
  each <- each_repeat(x)
  method <- if (shares_clusters(each, ".group")) "t" else "random_effects"
  # The notes name the sites that are left out, by this column.
  names(each$groups)[[1]] <- say("report.column.sites")
  pooled <- assess(average_over(each, 1, method = method, na_rm = TRUE), !!!metrics)
  join_parts(groups_part(list(x), metrics, "sites"), list(
    methods = c(
      if (method == "t") say("report.methods.sites_shared", cite("hillis")),
      if (method != "t") say("report.methods.sites", cite("stijnen", "higgins")),
      if (!is.null(x$averaging)) say("report.methods.sites_copies")
    ),
    section = pooled_table(if (is.null(x$averaging)) pooled else pool_site_means(pooled))
  ))
}

# Rubin's rules for the copies' means over sites, on the scales that those were found on.
pool_site_means <- function(copies) {
  pile <- vctrs::vec_group_id(copies[c("classifier", "metric")])
  pooled <- copies[!duplicated(pile), ]
  link <- unname(c(auc = "logit", oe_ratio = "log")[pooled$metric]) %|% "own"
  if (!has_prediction(copies)) link[] <- "own"
  scales <- list(link = link, low = -Inf, high = ifelse(link == "logit", 1, Inf))
  linked <- \(name) to_link(copies[[name]], lapply(scales[c("link", "high")], `[`, pile))
  for (kind in c("conf", if (has_prediction(copies)) "pred")) {
    ends <- paste0(kind, c(".low", ".high"))
    fit <- rubin_pool(list(
      value = linked("estimate"), low = linked(ends[[1]]), high = linked(ends[[2]]),
      error = rep(NA_real_, length(pile)), freedom = rep(Inf, length(pile))
    ), pile, 0.95)
    found <- list(fit$centre, fit$limit(0.025, -1), fit$limit(0.025, 1))
    pooled[c("estimate", ends)] <- lapply(found, from_link, scales)
  }
  if (has_prediction(copies)) pooled$tau <- sqrt(pile_means(copies$tau^2, pile))
  pooled
}

pooled_table <- function(pooled) {
  estimates <- pooled[c("metric", "estimate", "conf.low", "conf.high")]
  digits <- shared_digits(estimates)
  interval <- \(low, high) unlist(Map(format_interval, low, high, digits)) %|% ""
  tau <- fact_of(pooled, "tau")
  columns <- list(
    column_labels(pooled$metric), format_key(pooled$classifier), format_count(pooled$folds),
    unlist(lapply(vctrs::vec_chop(estimates), format_estimates, digits)),
    interval(fact_of(pooled, "pred.low"), fact_of(pooled, "pred.high")),
    replace(format_fixed(tau, 2), is.na(tau), "")
  )
  header <- say(c(
    "column.metric", "column.classifier", "report.column.pooled_sites", "report.column.pooled",
    "report.column.new_site", "report.column.tau"
  ))
  shown <- c(TRUE, count_distinct(pooled, "classifier") > 1, TRUE, TRUE)
  shown[5:6] <- has_prediction(pooled)
  # What the table of sites has said, and the methods will, needs no note.
  notes <- notes_of(pooled)
  kept <- "\002(interval[.]pool_|groups_left_out)[a-z_]*(\037[^\003]*)?\003"
  own <- regmatches(notes, gregexpr(kept, notes %|% ""))
  notes <- vapply(own, \(tokens) Reduce(join_notes, tokens, NA_character_), "")
  notes <- write_notes(notes)
  is_shared <- !anyNA(notes) && all(notes == notes[[1]])
  subjects <- if (shown[[2]]) say("plot.aside", columns[[1]], columns[[2]]) else columns[[1]]
  new_page(
    table_block(header[shown], columns[shown], sum(shown[1:2]), say("report.table.pooled")),
    footnote_block(
      "bullets", if (is_shared) notes[[1]] else describe_notes(subjects, notes, identity, Inf)
    )
  )
}
