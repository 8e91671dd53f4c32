# Numbers, keys and metrics as people read them.

# `digits` may differ from value to value. By default each takes two, or as many more as it needs.
format_fixed <- function(x, digits = needed_digits(list(x))) {
  text <- sprintf("%.*f", as.integer(digits), as.double(x))
  long <- which(abs(x) >= 999)
  if (length(long) > 0) {
    text[long] <- prettyNum(text[long], big.mark = ",", decimal.mark = ".", preserve.width = "none")
  }
  if (any(startsWith(text, "-0"))) text <- sub("^-(0[.]?0*)$", "\\1", text)
  sub(".", getOption("OutDec"), text, fixed = TRUE)
}

# Two numbers that a sentence compares, as a list of their texts.
format_compared <- function(first, second) {
  pair <- list(first, second)
  lapply(pair, format_fixed, needed_digits(pair, apart = pair))
}

# Counts are whole, unless weights or a shared tie made them fractions.
format_amount <- function(x, digits = NULL) {
  fractions <- abs(x[!is_whole_amount(x)])
  if (length(fractions) == 0) {
    return(format_fixed(x, 0))
  }
  least <- max(digits %||% 2, 1 - floor(log10(max(fractions))))
  if (!is.null(digits)) {
    return(format_fixed(x, least))
  }
  format_fixed(x, replace(needed_digits(list(x), least), is_whole_amount(x), 0))
}

is_whole_amount <- function(x) !is.finite(x) | abs(x - round(x)) <= 1e-9 * abs(x)

# A dash between limits could be taken for a minus sign, so negative limits get a word.
format_interval <- function(low, high, digits) {
  key <- if (any(low < 0, na.rm = TRUE)) "table.signed_interval" else "table.interval"
  text <- say(key, format_fixed(low, digits), format_fixed(high, digits))
  replace(text, is.na(low) | is.na(high), NA)
}

# The cells for the rows of one metric, from whichever columns they have. If they are `compared`,
# all take the decimals that any needs.
format_estimates <- function(rows, given = NULL, percent = FALSE, compared = FALSE) {
  class(rows) <- "data.frame" # A tibble's columns are slow to read.
  more <- c("pred.low", "pred.high")[has_prediction(rows)]
  shown <- intersect(c("estimate", "conf.low", "conf.high", "sd", more), names(rows))
  rows$estimate <- without_fit_error(rows)
  numbers <- .subset(rows, shown)
  is_sum <- is.null(given) && !percent && holds_whole_sums(rows)
  digits <- given %||% cell_digits(numbers, percent, is_sum)
  if (compared) digits <- max(digits)
  scaled <- \(name) if (!is.null(rows[[name]])) rows[[name]] * if (percent) 100 else 1
  estimate <- scaled("estimate")
  is_count <- is_sum | holds_counts(rows)
  cells <- if (is_count) format_amount(estimate, given) else format_fixed(estimate, digits)
  add <- function(key, values, text) {
    if (is.null(values)) cells else ifelse(is.na(values), cells, say(key, cells, text))
  }
  if (percent) {
    unit <- say(ifelse(holds_differences(rows), "table.points", "table.percent"))
    cells <- paste0(cells, ifelse(is.na(estimate), "", unit))
  }
  total <- if (has_counts(rows)) rows$denominator
  cells <- add("table.with_counts", total, format_fraction(rows$numerator, total))
  low <- scaled("conf.low")
  cells <- add("table.with_interval", low, format_interval(low, scaled("conf.high"), digits))
  sd <- if (!is.null(rows[["sd"]])) replace(scaled("sd"), !is.na(low), NA)
  cells <- add("table.with_sd", sd, format_fixed(sd, digits))
  p <- rows[["p.value"]]
  cells <- add("table.with_p", p, format_p(p))
  apparent <- if ("threshold.low" %in% names(rows)) scaled("apparent")
  cells <- add("table.with_apparent", apparent, format_fixed(apparent, digits))
  new <- if (has_prediction(rows)) scaled("pred.low")
  cells <- add("table.with_prediction", new, format_interval(new, scaled("pred.high"), digits))
  tau <- if (has_prediction(rows)) rows[["tau"]]
  add("table.with_tau", tau, format_fixed(tau, given %||% needed_digits(list(tau))))
}

# Sums of money need no cents, and the wide interval of a whole sum needs no decimals.
cell_digits <- function(numbers, percent, is_sum) {
  limits <- if (!is.null(numbers$conf.low)) numbers[c("conf.low", "conf.high")]
  is_large <- !percent && max(abs(numbers$estimate[is.finite(numbers$estimate)]), 0) >= 1e4
  digits <- needed_digits(numbers, if (is_large) 0 else 2 + percent, limits) - 2 * percent
  wide <- if (is_sum) which(limits$conf.high - limits$conf.low >= 10)
  if (length(wide) > 0) digits[wide] <- needed_digits(numbers, 0, limits)[wide]
  digits
}

# A count's name with an argument is a sum of amounts.
holds_counts <- function(rows) {
  identical(metric_entry(rows)$interval, "none") && !has_scale(rows) &&
    rows$metric[[1]] %in% names(metric_names)
}

# A count under a name of the user's, or an expression such as `5 * fn + fp`. One that is only ever
# 0 or 1 may be a rate.
holds_whole_sums <- function(rows) {
  entry <- metric_entry(rows)
  is_sum <- identical(entry$interval, "none") ||
    (is.null(entry) && any(is.finite(rows$estimate) & abs(rows$estimate) > 1))
  is_sum && !has_scale(rows) && all(is_whole_amount(rows$estimate))
}

# On a model's own rows a calibration metric is at its ideal, but for where the fit stopped.
without_fit_error <- function(rows) {
  ideal <- metric_entry(rows)$ideal %||% NA
  is_ideal <- abs(rows$estimate - ideal) < 1e-6 & !holds_differences(rows) & !holds_ratios(rows)
  replace(rows$estimate, which(is_ideal), ideal)
}

format_fraction <- function(numerator, denominator) {
  # Weights leave fractions, which large counts can do without.
  text <- \(x) format_amount(ifelse(denominator >= 100, round(x), signif(x, 3)))
  paste0(text(numerator), "/", text(denominator))
}

holds_differences <- function(rows) {
  is_compared <- "reference" %in% setdiff(names(rows), group_columns(rows))
  !holds_ratios(rows) & if (is_compared) !is.na(rows$reference) else FALSE
}

# Of the rows of one metric.
holds_shares <- function(rows) {
  is_known <- isTRUE(metric_entry(rows)$is_share)
  (is_known || (has_counts(rows) && !all(is.na(rows$denominator)))) && !any(holds_ratios(rows))
}

# An ordered score's thresholds are its levels' positions, and are shown as their labels.
name_thresholds <- function(x) {
  ordinal <- attr(x, "hitmiss_ordinal")
  if (is.null(ordinal) || !all(x[["classifier"]] %in% ordinal$classifiers)) {
    return(x)
  }
  for (name in intersect(c("threshold", "reference_threshold"), names(x))) {
    if (all(x[[name]] %in% c(seq_along(ordinal$levels), NA))) x[[name]] <- ordinal$levels[x[[name]]]
  }
  x
}

has_prediction <- function(rows) all(c("folds", "pred.low", "pred.high") %in% names(rows))

# Whether the rows are means over groups that are not folds.
pools_groups <- function(rows) {
  "folds" %in% names(rows) && any(rows[["method"]] %in% methods_for_groups)
}

format_p <- function(p) {
  text <- ifelse(p < 0.001, "< 0.001", paste("=", format_fixed(p, 3)))
  replace(text, which(p > 0.999 & p < 1 - 10^-most_digits), "> 0.999")
}

# Our own columns and metrics have labels. The user's names stay as typed.
column_labels <- function(names) {
  names <- valid_text(names)
  keys <- paste0("column.", names)
  is_column <- keys %in% names(phrases("en"))
  is_metric <- names %in% names(catalog)
  labels <- replace(names, is_column, say(keys[is_column]))
  label_amounts(replace(labels, is_metric, say_metric(names[is_metric])))
}

# "recall(loss)" as "Recall (loss)". Other calls stay as written.
label_amounts <- function(labels) {
  name <- unname(metric_names[sub("[(][[:alpha:]][[:alnum:]._]*[)]$", "", labels)])
  at <- which(endsWith(labels, ")") & !is.na(name))
  at <- at[vapply(catalog[name[at]], \(entry) is.null(entry$arguments), NA)]
  replace(labels, at, say("plot.aside", say_metric(name[at]), gsub(".*[(]|[)]", "", labels[at])))
}

key_labels <- function(keys) {
  ifelse(is_table_key(keys), column_labels(names(keys)), valid_text(names(keys)))
}

table_keys <- function(columns) c(own_keys(columns), "folds")

is_table_key <- function(columns) names(columns) %in% table_keys(columns)

# A name for each row of key columns, such as "site = A, logistic, threshold = 0.5".
name_rows <- function(keys) {
  parts <- lapply(keys, format_key)
  named <- which(!names(keys) %in% c("classifier", "metric"))
  labels <- if (length(named) > 0) key_labels(keys)
  for (at in named) {
    label <- labels[[at]]
    if (label != valid_text(names(keys)[[at]])) label <- tolower(label)
    parts[[at]] <- paste(label, "=", parts[[at]])
  }
  do.call(paste, c(unname(parts), sep = say("note.list")))
}

# Each distinct note once, after the metrics that have it.
describe_notes <- function(metric, note, label = column_labels, most = 5) {
  noted <- !is.na(note)
  metrics <- split(metric[noted], factor(note[noted], unique(note[noted])))
  subjects <- vapply(metrics, \(names) list_some(label(unique(names)), most), "")
  say("table.about", subjects, names(metrics))
}
