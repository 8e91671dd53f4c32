# A study's rows as tallies, which are means if the rows repeat over imputed copies or readers.

# list(x, by, dropped, caveat). `x` is the tally of all the rows, and `by(groups, ...)` gives that
# of each of `groups`. Both come from `tally(rows, by, ...)`. `over` names the column of copies or
# readers, `noun` is the phrase for one, and `method` averages them. A report tells of the `dropped`
# rows once, and so its tallies do not.
new_study <- function(rows, tally, over = NULL, noun = NULL, method = NULL) {
  if (!is.null(over)) rows$.over <- repeats_of(rows[[over]], over)
  # The groups go by one name, so that any column can be one.
  tally_by <- function(groups = NULL, ...) {
    rows$.group <- groups
    tally(rows, intersect(c(".group", ".over"), names(rows)), ...)
  }
  settle <- function(x) {
    x <- without_dropped(x)
    if (is.null(over)) {
      return(x)
    }
    names(x$groups)[names(x$groups) == ".over"] <- say(noun)
    average_over(x, tidyselect::all_of(!!say(noun)), method = method)
  }
  whole <- tally_by()
  list(
    x = settle(whole), by = \(...) settle(tally_by(...)), dropped = whole$dropped,
    caveat = missing_truth_note(whole)
  )
}

repeats_of <- function(values, name) {
  if (anyNA(values) || vctrs::vec_unique_count(values) < 2) {
    abort_data(c(
      "{.field {name}} needs two or more values, and one in every row.",
      i = "If the rows do not repeat, leave it out."
    ))
  }
  group_labels_of(values)
}

without_dropped <- function(x) set_field(set_field(x, "dropped", 0), "missing_by_score", NULL)

# `caveat` is any note that the outcomes are missing unevenly.
describe_dropped <- function(count, caveat = NULL) {
  local_phrases(c(note.missing_by_score = say("report.missing_unevenly")))
  c(
    if (count > 0) say("report.dropped", format_count(round(count))),
    if (!is.null(caveat)) write_notes(caveat)
  )
}

# The tally of each copy or reader.
each_repeat <- function(x) set_field(x, "averaging", NULL)

count_repeats <- function(x) count_distinct(x$groups, as.character(x$averaging$over))

# The copies or readers as one sample. Its shares are their means, and its intervals too narrow.
stack_repeats <- function(x) if (is.null(x$averaging)) x else tally_pool(each_repeat(x))

# The plain mean over the repeats of `x`, of a table that has rows for each.
mean_over_repeats <- function(rows, x) {
  if (is.null(x$averaging)) {
    return(rows)
  }
  without_spread(average_over(rows, tidyselect::all_of(!!x$averaging$over)))
}

# The text says how many repeats there are, and the intervals hold their spread.
without_spread <- function(result) result[setdiff(names(result), c("sd", "folds"))]

assess_study <- function(x, metrics, counts = FALSE) {
  without_spread(assess(x, !!!metrics, .counts = counts && !x$weighted && is.null(x$averaging)))
}

# A part is list(section, results, differences, methods): what it shows, the tables whose intervals
# and tests the methods describe, and its own sentences for them. `opening` are those on the data.
# The methods' `place` is "section", "appendix" or "none".
study_report <- function(parts, opening, place = "section") {
  whole <- rlang::inject(join_parts(!!!unname(parts)))
  prefixes <- describe_prefixes(whole$results)
  methods <- methods_section(
    opening, unique(whole$methods),
    c(
      describe_methods(whole$results, "report.methods.intervals", prefixes),
      if (length(whole$differences) > 0) {
        describe_methods(whole$differences, "report.methods.paired")
      }
    ),
    .appendix = place == "appendix"
  )
  new_report(c(lapply(parts, `[[`, "section"), list(methods = if (place != "none") methods)))
}

# Parts that share a section, which the first of them heads.
join_parts <- function(...) {
  parts <- Filter(length, list(...))
  fields <- rlang::set_names(c("section", "results", "differences", "methods"))
  lapply(fields, \(field) do.call(c, lapply(parts, `[[`, field)))
}
