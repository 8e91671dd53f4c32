# What the reports share: their arguments, their tables, and their methods and references.

# `...` are arguments that each name `.most` columns at most, or are NULL.
check_column_names <- function(..., .most = 1) {
  given <- rlang::try_fetch(Filter(Negate(is.null), list(...)), error = function(error) {
    abort_call("A report takes each column's name in quotes.", parent = error)
  })
  fits <- \(own) is.character(own) && all(!is.na(own), length(own) > 0, length(own) <= .most)
  for (arg in names(Filter(Negate(fits), given))) {
    abort_argument(arg, if (.most == 1) "a column's name" else "columns' names", given[[arg]])
  }
}

# `...` are arguments that each are words for a sentence, or NULL.
check_words <- function(...) {
  given <- Filter(Negate(is.null), list(...))
  for (arg in names(Filter(\(own) !rlang::is_string(own) || !nzchar(own), given))) {
    abort_argument(arg, "a string", given[[arg]])
  }
}

optional_column <- function(name) if (!is.null(name)) rlang::sym(name)

# `auc` is the result of `assess()` on the rows of `x` that `where` names.
check_not_reversed <- function(auc, x, where = "these rows") {
  at <- which(auc$conf.high < 0.5)[1]
  if (!is.na(at)) {
    abort_data(c(
      "{.field {auc$classifier[[at]]}} ranks the wrong way round: its AUC in {where} is
       {format_fixed(auc$estimate[[at]])}.",
      i = sprintf(
        "If %1$s scores mean {.val {x$positive}}, give {.code direction = \"%1$s\"}.",
        setdiff(c("higher", "lower"), x$direction)
      ),
      i = "If {.val {x$positive}} is not the outcome that the score warns of, name that in
           {.arg positive}.",
      i = if (nrow(auc) > 1) "The models share {.arg direction}: turn round one that differs."
    ))
  }
}

# `scores` are the columns that `x` was made from. A stray value must not pass risks off as ranks.
check_risks <- function(risks, x, scores) {
  if (isTRUE(risks)) check_probabilities(x, "`risks = TRUE`")
  is_unsaid <- is.null(risks) && x$direction == "higher"
  for (name in if (is_unsaid) names(Filter(is.numeric, scores))) {
    strays <- which(scores[[name]] < 0 | scores[[name]] > 1)
    if (length(strays) > 0 && length(strays) <= sum(!is.na(scores[[name]])) / 20) {
      abort_data(c(
        "{.field {name}} looks like a risk, but {length(strays)} value{?s} {?is/are} outside 0 to 1,
         such as {scores[[name]][[strays[[1]]]]}.",
        i = "Correct {cli::qty(length(strays))}{?it/them}, or if the score only ranks, give
             {.code risks = FALSE}."
      ))
    }
  }
}

# A threshold on another scale, as 20 is for a risk of 20%, would flag all the cases or none.
# `scores` are columns, and a number stands for an ordered level by its position.
check_scale <- function(threshold, scores) {
  for (name in if (is.numeric(threshold)) names(scores)) {
    values <- scores[[name]]
    is_ordered <- is.ordered(values)
    ends <- if (is_ordered) c(1, nlevels(values)) else range(values, na.rm = TRUE)
    is_unlike <- if (all(ends >= 0 & ends <= 1)) threshold > 1 else threshold > 0 & threshold < 1
    stray <- threshold[(is_ordered | is_unlike) & (threshold < ends[[1]] | threshold > ends[[2]])]
    if (length(stray) > 0) {
      abort_data(c(
        "The {.arg threshold} {stray[[1]]} is not on the scale of {.field {name}}, which runs from
         {signif(ends[[1]], 3)} to {signif(ends[[2]], 3)}.",
        i = if (is_ordered) "Give the level as text." else "Give it in that column's own units."
      ))
    }
  }
}

# The usual least for an external validation, of events and of cases without.
enough_events <- 100

# A column, class or group that the user named, for use in a sentence.
quoted <- function(names) say("report.quoted", format_key(names))

list_names <- function(names) list_all(quoted(names))

# "a, b and c"
list_all <- function(items) {
  last <- length(items)
  if (last < 2) items else say("report.and", list_some(items[-last], Inf), items[[last]])
}

join_sentences <- function(...) paste(c(...), collapse = say("report.caption_gap"))

as_paragraph <- function(...) paste(c(...), collapse = say("note.separator"))

as_percent <- function(share, digits = 1) {
  replace(paste0(format_fixed(100 * share, digits), "%"), is.na(share), "")
}

# Differences may be negative, so a table of them writes every interval with "to".
local_signed_intervals <- function(.frame = parent.frame()) {
  local_phrases(c(table.interval = say("table.signed_interval")), .frame)
}

# A result as a captioned table, without those of the keys `.constant` that are the same in every
# row. Each metric has one number of decimals, which `digits` may give by name.
report_table <- function(result, caption, ..., digits = NULL, percent = FALSE,
                         .constant = c("classifier", "threshold")) {
  if ("metric" %in% names(result)) {
    metrics <- split_metrics(pick_columns(result))
    if (isTRUE(percent)) percent <- names(Filter(holds_shares, metrics))
    digits <- replace(vapply(metrics, shared_digits, 0, percent), names(digits), digits)
  }
  table <- format_metrics(result, ..., digits = digits, percent = percent)
  is_constant <- \(name) ncol(table) > 2 && count_distinct(table, name) == 1
  table[Filter(is_constant, intersect(.constant, names(table)))] <- NULL
  page <- table_page(table, Inf, caption)
  cells <- !page[[1]]$left
  page[[1]]$columns[cells] <- lapply(page[[1]]$columns[cells], function(column) {
    values <- sub("^(0/0 = )?NA$", say("report.undefined"), column[-1])
    c(column[[1]], gsub("Inf", say("report.infinite"), values, fixed = TRUE))
  })
  page
}

# For the rows of one metric: two decimals, a percentage one, or as many as make a typical interval
# three steps wide. One odd row does not move the rest.
shared_digits <- function(rows, percent = FALSE) {
  is_percent <- rows$metric[[1]] %in% percent || (isTRUE(percent) && holds_shares(rows))
  sizes <- fact_of(rows, "conf.high") - fact_of(rows, "conf.low")
  if (all(is.na(sizes))) {
    is_count <- (metric_entry(rows)$interval %||% "none") == "none" && is.null(rows[["p.value"]])
    if (is_count && !is_percent && all(is_whole_amount(rows$estimate))) {
      return(0)
    }
    sizes <- abs(rows$estimate) / 2
  }
  typical <- stats::median(sizes[is.finite(sizes) & sizes > 10^-most_digits]) %|% 1
  least <- if (typical >= 500) 0 else 2 + is_percent
  max(min(-floor(log10(typical / 3)), 8), least) - 2 * is_percent
}

# The report's caption stands for the plot's own.
curve_plot <- function(curve, ...) autoplot(curve, ...) + ggplot2::labs(caption = NULL)

# A report names a lone classifier once, and not in each plot.
report_figure <- function(plot, caption, height = 3.3) {
  if (nlevels(plot$data[[".series"]]) == 1) {
    plot <- plot + ggplot2::guides(colour = "none", linetype = "none", shape = "none")
  }
  figure_block(plot, caption, height)
}

# Rows like those of `assess()`, with each set's cases and events as they were observed.
count_rows <- function(x) {
  totals <- class_totals(x)
  keys <- repeat_columns(unit_keys(x, new_plan(x)), 2)
  counts <- as.vector(rbind(colSums(totals), totals[1, ]))
  new_result(c(keys, list(metric = rep(c("n", "positives"), ncol(totals)), estimate = counts)))
}

# Stands for a reference's number until the paragraph is whole.
cite <- function(...) paste0("\002", c(...), "\003", collapse = "", recycle0 = TRUE)

# The methods name the procedures of these, and leave the rest to the manual.
main_metrics <- c("auc", "gini", "recall", "specificity")

# A sentence on the procedures that gave the main metrics in `results`. `more` ends it.
describe_methods <- function(results, key, more = NULL) {
  rows <- method_rows(results)
  rows <- rows[rows$metric %in% main_metrics, ]
  if (nrow(rows) > 0) {
    metrics <- factor(rows$metric, intersect(main_metrics, rows$metric))
    procedures <- vapply(split(rows$method, metrics), name_procedures, "")
    served <- split(names(procedures), factor(procedures, unique(procedures)))
    labels <- vapply(served, \(own) list_all(uncapitalise(column_labels(own))), "")
    say(key, paste0(list_all(say("report.methods.served", labels, names(served))), more))
  }
}

name_procedures <- function(methods) {
  names <- unique(vapply(method_parts(unique(methods)), utils::tail, "", 1))
  clauses <- paste0(method_clauses(names), vapply(names, cite_method, ""))
  paste(clauses, collapse = say("report.or"))
}

# A clause on what a design or censoring adds to the procedures in `results`.
describe_prefixes <- function(results) {
  prefixes <- unique(unlist(lapply(method_parts(method_rows(results)$method), utils::head, -1)))
  if (length(prefixes) > 0) say("report.methods.prefixes", list_all(method_clauses(prefixes)))
}

method_rows <- function(results) {
  rows <- vctrs::vec_rbind(!!!lapply(unname(results), pick_columns, c("metric", "method")))
  rows[!is.na(rows$method), ]
}

# An entry's first source is its main one.
cite_method <- function(name) cite(method_entry(name)$sources[[1]])

# A report has a shorter name than the help's for some methods.
method_clauses <- function(names) {
  keys <- paste0("report.method.", names)
  say(ifelse(keys %in% names(phrases("en")), keys, paste0("method.", names)))
}

# How the rows of `x` were taken.
describe_sampling <- function(x) {
  clusters <- active_design(x)$cluster
  c(
    if (has_weights(x)) say("report.weighted"),
    if (length(clusters) == 0) say("report.independent"),
    if (length(clusters) > 0) say("report.clustered", list_names(clusters))
  )
}

# Each of `...` is the sentences of a paragraph. The works that they cite follow, numbered in order.
# An appendix starts a page, so that it can be taken off.
methods_section <- function(..., .appendix = FALSE) {
  paragraphs <- Filter(length, list(...))
  last <- length(paragraphs)
  versions <- c(format(utils::packageVersion("hitmiss")), format(getRversion()))
  paragraphs[[last]] <- c(paragraphs[[last]], say("report.software", versions[[1]], versions[[2]]))
  text <- vapply(paragraphs, as_paragraph, "")
  runs <- gregexpr("(\002[a-z0-9_]+\003)+", text)
  cited <- lapply(regmatches(text, runs), \(own) strsplit(gsub("\002", "", own), "\003"))
  keys <- unique(unlist(cited))
  number <- \(own) paste0(" [", list_runs(sort(match(own, keys))), "]")
  regmatches(text, runs) <- lapply(cited, vapply, number, "")
  methods <- rlang::inject(new_section(if (.appendix) "appendix" else "methods", !!!text))
  methods[[1]]$starts_page <- .appendix
  c(methods, if (length(keys) > 0) {
    new_section("references", text_block("numbered", source_text(keys)))
  })
}

# "1, 2, 4-6"
list_runs <- function(numbers) {
  runs <- split(numbers, cumsum(c(TRUE, diff(numbers) > 1)))
  toString(vapply(runs, function(run) {
    if (length(run) > 2) say("table.interval", min(run), max(run)) else toString(run)
  }, ""))
}
