// Reduces rows to tables, and adds tables.

#include <limits>

#include "bridge.h"
#include "core/base/extent.h"
#include "core/base/mask.h"
#include "core/counting/combinations.h"
#include "core/counting/count_scores.h"
#include "core/counting/few_scores.h"
#include "core/counting/sorted_rows.h"
#include "core/tally/censoring.h"
#include "core/tally/merge.h"

namespace {

using hitmiss::ClassDestination;

// Allocates list(cases, weight, square), and points `destination` at it.
Rcpp::List new_sums(std::size_t size, bool whole, bool weighted, ClassDestination& destination) {
  Rcpp::RObject cases;
  if (whole) {
    cases = bridge::allocate<INTSXP>(size);
    destination.whole_cases = INTEGER(cases);
  } else {
    cases = bridge::allocate<REALSXP>(size);
    destination.cases = REAL(cases);
  }
  if (!weighted) return Rcpp::List::create(Rcpp::Named("cases") = cases);
  const bridge::Columns sums(2, size);
  destination.weight = sums.data[0];
  destination.square = sums.data[1];
  return Rcpp::List::create(Rcpp::Named("cases") = cases, Rcpp::Named("weight") = sums.list[0],
                            Rcpp::Named("square") = sums.list[1]);
}

template <typename Item>
std::vector<int> group_starts(const hitmiss::SortedRows<Item>& sorted, std::size_t groups) {
  std::vector<int> starts(groups + 1);
  for (std::size_t group = 0; group <= groups; ++group)
    starts[group] = static_cast<int>(sorted.group_start(group));
  return starts;
}

Rcpp::List new_table(const std::vector<int>& starts, Rcpp::NumericVector score, bool whole,
                     bool weighted, hitmiss::TableDestination& destination) {
  destination.score = score.begin();
  const Rcpp::List positive = new_sums(starts.back(), whole, weighted, destination.classes[1]);
  const Rcpp::List negative = new_sums(starts.back(), whole, weighted, destination.classes[0]);
  return Rcpp::List::create(Rcpp::Named("starts") = starts, Rcpp::Named("score") = score,
                            Rcpp::Named("positive") = positive, Rcpp::Named("negative") = negative);
}

Rcpp::List few_scores_table(const std::vector<hitmiss::ScoreCount>& counts) {
  hitmiss::TableDestination destination;
  const Rcpp::List table =
      new_table({0, static_cast<int>(counts.size())}, bridge::allocate<REALSXP>(counts.size()),
                true, false, destination);
  for (std::size_t at = 0; at < counts.size(); ++at) {
    destination.score[at] = counts[at].score;
    destination.classes[0].whole_cases[at] = counts[at].cases[0];
    destination.classes[1].whole_cases[at] = counts[at].cases[1];
  }
  return table;
}

Rcpp::List count_plain_rows(const hitmiss::ScoredRows& rows, const hitmiss::Workers& workers) {
  if (const auto few = hitmiss::count_few_scores(rows, workers)) return few_scores_table(*few);

  // The keys are sorted in the vector that will hold the scores, if no two of them tie.
  Rcpp::NumericVector space = bridge::allocate<REALSXP>(rows.size);
  hitmiss::SortedRows<hitmiss::Key> sorted(rows, reinterpret_cast<hitmiss::Key*>(space.begin()),
                                           workers);
  const Rcpp::NumericVector score =
      sorted.distinct() == rows.size ? space : bridge::allocate<REALSXP>(sorted.distinct());
  hitmiss::TableDestination destination;
  const Rcpp::List table =
      new_table(group_starts(sorted, rows.groups), score, true, false, destination);
  hitmiss::count_scores(sorted, destination);
  return table;
}

Rcpp::List sum_weighted_rows(const hitmiss::ScoredRows& rows, const hitmiss::Workers& workers) {
  const hitmiss::Buffer<hitmiss::KeyedWeight> items(rows.size);
  hitmiss::SortedRows<hitmiss::KeyedWeight> sorted(rows, items.data(), workers);
  hitmiss::TableDestination destination;
  const Rcpp::List table =
      new_table(group_starts(sorted, rows.groups), bridge::allocate<REALSXP>(sorted.distinct()),
                true, true, destination);
  hitmiss::sum_weights(sorted, destination);
  return table;
}

std::vector<const int*> integer_columns(SEXP list, std::size_t rows) {
  std::vector<const int*> columns;
  for (SEXP column : Rcpp::List(list)) columns.push_back(bridge::integers(column, rows));
  return columns;
}

// A few rows that need no cleaning: `truth` is 0s and 1s, and `score` as many numbers with none
// missing. Otherwise it has no rows.
struct BareRows {
  BareRows(SEXP truth, SEXP score) {
    const auto is_bare = [](SEXP x) {
      return Rf_isNumeric(x) == TRUE && Rf_isObject(x) == FALSE && Rf_isArray(x) == FALSE;
    };
    if (!is_bare(truth) || !is_bare(score)) return;
    const std::size_t size = bridge::length(truth);
    if (size == 0 || size > hitmiss::kRowsPerTask || size != bridge::length(score)) return;
    positive.resize(hitmiss::mask_words(size));
    rows.positive = positive.data();
    rows.score = bridge::column(score, size);
    const bool is_binary = bridge::column(truth, size).visit([&](const auto* values) {
      return hitmiss::mark_equal(values, size, {1}, {0}, positive.data(), workers);
    });
    if (is_binary && !hitmiss::has_missing(rows.score, size, NA_INTEGER, workers)) rows.size = size;
  }

  hitmiss::Workers workers{1};
  std::vector<std::uint64_t> positive;
  hitmiss::ScoredRows rows;
};

// All but the scores.
hitmiss::ScoredRows scored_rows(std::size_t size, SEXP positive, SEXP group, int groups,
                                bool lower) {
  hitmiss::ScoredRows rows;
  rows.size = size;
  rows.direction = lower ? hitmiss::Direction::lower : hitmiss::Direction::higher;
  rows.positive = reinterpret_cast<const std::uint64_t*>(RAW(positive));
  rows.group = groups > 1 ? bridge::integers(group, size) : nullptr;
  rows.groups = groups;
  return rows;
}

// Sorts rows that keep their numbers, and has `write(sorted, destination)` fill their table.
template <typename Write>
Rcpp::List numbered_table(const hitmiss::ScoredRows& rows, hitmiss::KeyedRow* items, bool whole,
                          bool weighted, const hitmiss::Workers& workers, Write write) {
  hitmiss::SortedRows<hitmiss::KeyedRow> sorted(rows, items, workers);
  hitmiss::TableDestination destination;
  const Rcpp::List table =
      new_table(group_starts(sorted, rows.groups), bridge::allocate<REALSXP>(sorted.distinct()),
                whole, weighted, destination);
  write(sorted, destination);
  return table;
}

}  // namespace

// One classifier's `table`, and with `keep_places`, each row's place in it. `whole` promises that
// the cases total no more than an integer holds.
// [[Rcpp::export(rng = false)]]
SEXP core_count_scores(SEXP score, SEXP positive, SEXP group, int groups, SEXP sums, bool whole,
                       bool lower, bool keep_places, int threads) {
  hitmiss::ScoredRows rows = scored_rows(bridge::length(score), positive, group, groups, lower);
  rows.score = bridge::column(score, rows.size);
  const hitmiss::RowSums per_row = bridge::row_sums(sums, rows.size);
  const hitmiss::Workers workers = bridge::workers(threads);
  if (!per_row.cases && !keep_places) {
    rows.weight = per_row.weight.reals;
    const Rcpp::List table =
        per_row.weight ? sum_weighted_rows(rows, workers) : count_plain_rows(rows, workers);
    return Rcpp::List::create(Rcpp::Named("table") = table);
  }

  const hitmiss::Buffer<hitmiss::KeyedRow> items(rows.size);
  Rcpp::IntegerVector places = bridge::allocate<INTSXP>(keep_places ? rows.size : 0);
  const Rcpp::List table = numbered_table(
      rows, items.data(), whole, static_cast<bool>(per_row.weight), workers,
      [&](auto& sorted, const auto& destination) {
        hitmiss::touch_pages(places.begin(), places.size() * sizeof(int), workers);
        hitmiss::sum_scores(sorted, per_row, destination, keep_places ? places.begin() : nullptr);
      });
  return Rcpp::List::create(Rcpp::Named("table") = table, Rcpp::Named("places") = places);
}

// The table of `BareRows`, or NULL for any others.
// [[Rcpp::export(rng = false)]]
SEXP core_count_bare(SEXP truth, SEXP score) {
  const BareRows bare(truth, score);
  if (bare.rows.size == 0) return R_NilValue;
  return count_plain_rows(bare.rows, bare.workers);
}

// A term of scores for `BareRows`. NULL for any others, or if it needs probabilities and they are
// not. Making R's vectors for a table would take longer than all this.
// [[Rcpp::export(rng = false)]]
SEXP core_bare_value(SEXP truth, SEXP score, SEXP term, bool needs_probabilities) {
  const BareRows bare(truth, score);
  if (bare.rows.size == 0) return R_NilValue;
  const hitmiss::Buffer<hitmiss::Key> keys(bare.rows.size);
  hitmiss::SortedRows<hitmiss::Key> sorted(bare.rows, keys.data(), bare.workers);
  const std::size_t size = sorted.distinct();
  std::vector<double> scores(size);
  std::vector<int> cases(2 * size);
  hitmiss::TableDestination destination;
  hitmiss::Table table;
  table.size = size;
  table.score = destination.score = scores.data();
  table.negative.cases.integers = destination.classes[0].whole_cases = cases.data();
  table.positive.cases.integers = destination.classes[1].whole_cases = cases.data() + size;
  hitmiss::count_scores(sorted, destination);
  if (needs_probabilities && (scores.front() > 1 || scores.back() < 0)) return R_NilValue;
  const hitmiss::Metric metric = bridge::metric(term);
  const double value = metric.from_scores({table, hitmiss::kUndefined}, metric.parameters).number;
  return Rf_ScalarReal(std::isnan(value) ? NA_REAL : value);
}

// The `tables` of some scores, and the rows' columns in a ledger's order, as `ordered`: their
// class, their place in each table, then the integer columns in `carried`. There must be a second
// score or such a column. The first score's sort gives that order, which saves sorting again.
// [[Rcpp::export(rng = false)]]
SEXP core_count_in_order(Rcpp::List scores, SEXP carried, SEXP positive, SEXP group, int groups,
                         SEXP sums, bool whole, bool lower, int threads) {
  hitmiss::ScoredRows rows = scored_rows(bridge::length(scores[0]), positive, group, groups, lower);
  const hitmiss::RowSums per_row = bridge::row_sums(sums, rows.size);
  const hitmiss::Workers workers = bridge::workers(threads);
  const hitmiss::Buffer<hitmiss::KeyedRow> items(rows.size);
  Rcpp::List tables(scores.size());
  const auto add_table = [&](R_xlen_t at, auto write) {
    rows.score = bridge::column(scores[at], rows.size);
    rows.keeps_items = at > 0;
    tables[at] = numbered_table(rows, items.data(), whole, static_cast<bool>(per_row.weight),
                                workers, write);
  };

  std::vector<hitmiss::Buffer<int>> places;
  std::vector<const int*> given;
  for (R_xlen_t at = 1; at < scores.size(); ++at) {
    int* own = places.emplace_back(rows.size).data();
    hitmiss::touch_pages(own, rows.size * sizeof(int), workers);
    add_table(at, [&](auto& sorted, const auto& destination) {
      hitmiss::sum_scores(sorted, per_row, destination, own);
    });
    given.push_back(own);
  }
  for (SEXP column : Rcpp::List(carried)) given.push_back(bridge::integers(column, rows.size));
  // With nothing else to look up by row, a lone column goes through the sort itself.
  if (given.size() == 1 && !per_row.cases && !per_row.weight) std::swap(rows.label, given[0]);

  Rcpp::List ordered(2 + given.size());
  add_table(0, [&](auto& sorted, const auto& destination) {
    for (auto column : ordered) column = bridge::allocate<INTSXP>(rows.size);
    hitmiss::OrderedColumns columns{INTEGER(ordered[0]), INTEGER(ordered[1]), {}};
    R_xlen_t next = 2;
    for (const int* column : given) columns.columns.emplace_back(column, INTEGER(ordered[next++]));
    hitmiss::sum_scores_in_order(sorted, per_row, destination, columns);
  });
  return Rcpp::List::create(Rcpp::Named("tables") = tables, Rcpp::Named("ordered") = ordered);
}

// The sum of some plans' units, where `new_groups` has each plan's units' groups among `groups`.
// NULL if it would have more rows than an integer holds.
// [[Rcpp::export(rng = false)]]
SEXP core_add_tables(SEXP plans, SEXP new_groups, int groups, bool weighted, int threads) {
  const hitmiss::Workers workers = bridge::workers(threads);
  std::vector<hitmiss::Addends> addends(groups);
  double cases = 0;
  bool whole = true;  // A shared tie leaves fractions of cases.
  for (R_xlen_t at = 0; at < Rf_xlength(plans); ++at) {
    const std::vector<hitmiss::Sample> samples =
        bridge::plan(VECTOR_ELT(plans, at)).checked_samples(workers);
    const int* group = bridge::integers(VECTOR_ELT(new_groups, at), samples.size());
    for (const hitmiss::Sample& sample : samples) {
      addends.at(*group++ - 1).push_back(sample);
      cases += sample.totals.cases();
      whole = whole && sample.positive.cases.reals == nullptr;
    }
  }
  constexpr int kMostInteger = std::numeric_limits<int>::max();
  const std::vector<std::size_t> starts = hitmiss::merged_starts(addends, workers);
  if (starts.back() > kMostInteger) return R_NilValue;
  hitmiss::TableDestination destination;
  const Rcpp::List table =
      new_table({starts.begin(), starts.end()}, bridge::allocate<REALSXP>(starts.back()),
                whole && cases <= kMostInteger, weighted, destination);
  hitmiss::write_merged(addends, starts, destination, workers);
  return table;
}

// The distinct rows of some integer columns, sorted, and the sums of each.
// If `bare`, `sums` may be empty where every row is one case. The columns of `added` are summed
// too.
// [[Rcpp::export(rng = false)]]
SEXP core_count_combinations(SEXP columns, SEXP sums, SEXP added, bool whole, bool bare,
                             int threads) {
  const std::size_t rows = bridge::length(VECTOR_ELT(columns, 0));
  const hitmiss::Workers workers = bridge::workers(threads);
  const std::vector<const int*> inputs = integer_columns(columns, rows);
  const hitmiss::RowSums per_row = bridge::row_sums(sums, rows);
  const auto with_sums = [&](SEXP distinct, SEXP others, std::size_t size, auto total) {
    ClassDestination destination;
    const Rcpp::List totals = new_sums(size, whole, static_cast<bool>(per_row.weight), destination);
    workers.for_each(size, rows / 8,
                     [=](std::size_t at, std::size_t) { destination.set(at, total(at)); });
    return Rcpp::List::create(Rcpp::Named("columns") = distinct, Rcpp::Named("sums") = totals,
                              Rcpp::Named("added") = others);
  };
  if (hitmiss::is_rising(inputs, rows, workers)) {
    if (per_row.cases || per_row.weight)
      return with_sums(columns, added, rows, [=](std::size_t at) { return per_row[at]; });
    Rcpp::List ones;
    if (!bare) ones["cases"] = Rcpp::IntegerVector(static_cast<R_xlen_t>(rows), 1);
    return Rcpp::List::create(Rcpp::Named("columns") = columns, Rcpp::Named("sums") = ones,
                              Rcpp::Named("added") = added);
  }

  const hitmiss::Combinations combinations(inputs, rows, workers);
  Rcpp::List distinct(inputs.size());
  std::vector<int*> destinations;
  for (R_xlen_t at = 0; at < distinct.size(); ++at) {
    distinct[at] = bridge::allocate<INTSXP>(combinations.size());
    destinations.push_back(INTEGER(distinct[at]));
  }
  combinations.write_columns(destinations, workers);
  const bridge::Columns others(bridge::length(added), combinations.size());
  for (std::size_t column = 0; column < others.data.size(); ++column) {
    const hitmiss::RowSums own{
        bridge::column(VECTOR_ELT(added, static_cast<R_xlen_t>(column)), rows), {}, {}};
    workers.for_each(combinations.size(), rows, [&](std::size_t at, std::size_t) {
      others.data[column][at] = combinations.total(at, own).cases;
    });
  }
  return with_sums(distinct, others.list, combinations.size(),
                   [&](std::size_t at) { return combinations.total(at, per_row); });
}

// The dense rank of each row of some columns of positive integers.
// [[Rcpp::export(rng = false)]]
SEXP core_rank_rows(SEXP columns, int threads) {
  const std::size_t rows = bridge::length(VECTOR_ELT(columns, 0));
  const hitmiss::Workers workers = bridge::workers(threads);
  Rcpp::IntegerVector ranks = bridge::allocate<INTSXP>(rows);
  hitmiss::Combinations(integer_columns(columns, rows), rows, workers)
      .write_ranks(ranks.begin(), workers);
  return ranks;
}

// The censoring weight of each row of list(exit, sums, ranks).
// [[Rcpp::export(rng = false)]]
SEXP core_censoring_weights(SEXP follow_up, SEXP censoring) {
  const std::size_t rows = bridge::length(bridge::element(follow_up, "exit"));
  const hitmiss::Censoring fitted(bridge::follow_up(follow_up, rows, censoring), rows);
  const bridge::Columns weights(1, rows);
  for (std::size_t row = 0; row < rows; ++row) weights.data[0][row] = fitted.weight(row);
  return weights.list[0];
}
