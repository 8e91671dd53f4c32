# Every case's outcome was seen. The entries are those of any observation.

complete_cases <- list(
  lacks = list(),
  # The field that marks a tally, and is passed to the core in a plan; that which marks its rows;
  # and the argument that a user gave for it.
  field = NULL, row_field = NULL, argument = \(x) NULL,
  # The phrase that heads its print, if not the outcome's, and the lines that it prints, from
  # `printed_sizes()`.
  title = NULL,
  facts = \(x, sizes) outcome_of(x)$class_facts(x, sizes$text),
  # Weights that are estimated from the cases add to each one's influence. Such a tally always has
  # a design, and the `method` of its intervals has a prefix.
  estimates_weights = FALSE, method_prefix = NULL,
  # Whether the four cells are estimates of those of all the rows, and so have intervals.
  estimates_counts = FALSE,
  # Whether the rows came with weights.
  has_weights = \(x) x$weighted,
  # Fewer rows that will give the same tally, and such rows once they are complete.
  condense = \(rows, na_rm, digits) rows,
  name_classes = \(rows, positive) rows,
  # Puts the cases that were `packed` back in the tables and ledgers. Unless it is to be `exact`,
  # it may merge the scores that the tally's decision does not part.
  unpack = \(x, exact) x,
  # Gives the `cases` of `new_cases()` their weights, and then the tally its field.
  weigh = \(cases, rows) cases,
  record = \(x, cases, rows) x,
  # The same weights for cases that are counted again, perhaps in other groups.
  reweigh = \(cases, x) cases,
  # What tallies must agree in to be added.
  outline = \(x) NULL,
  # Readies several tallies to be added, and then their sum.
  align = \(tallies) tallies,
  settle = \(x) x,
  # Refuses results of a tally that could be sound only as a chunk of a larger one.
  check = \(x) NULL,
  # A note for all its results, or NULL.
  caveat = \(x) NULL,
  # Of a ledger, or extras: whether each row's class is known.
  is_known = \(ledger) TRUE,
  # As `class_totals()`, of those cases.
  known_totals = \(x) class_totals(x),
  # A ledger with its sums as they were sampled.
  as_sampled = \(ledger) ledger,
  # Weighs a ledger that was `parted` from such a one, each of its rows from a `row` of that.
  weigh_parts = \(parted, ledger, row, x) parted,
  # For a ledger's rows: the columns that a user would give for them, beside the usual.
  row_columns = \(ledger, x) list(),
  # The first classifier's cases as they were sampled, as a list of sums, and how many of those
  # that stand among the negatives have no known outcome.
  sampled_sums = \(x) x$tables[[1]][c("positive", "negative")],
  unknown_cases = \(x) 0,
  # Of a tally or a plan: why a group's cases might all weigh nothing.
  unknown_note = \(x) new_note("unfollowed"),
  # NULL, or the tallies that there would be if those cases were of the one class, and of the other.
  either_way = \(x) NULL,
  # NULL, or what one more case would weigh, where that is known. The first is for each cell of
  # `unseen_weights()`, from the cases that each side's plan has `flagged`, and its `unanswered`
  # negatives. The second is for each predicted class in each of `matrix_sets()`.
  unseen_in_cells = \(plans, flagged, unanswered) NULL,
  unseen_in_classes = \(sets) NULL,
  # The squared weights that a cell's interval rests on, if its `typical` case weighs so much.
  cell_squares = \(squares, typical) squares,
  # NULL if a larger study has more cases. If it has more labels, this gives a tally's `strata`, as
  # columns; their `cases`; how many are `labelled`; and the tally to `expect()` from other numbers.
  label_plan = NULL,
  # Whether its own fields have the shape that R code relies on.
  is_whole = \(x) TRUE
)
