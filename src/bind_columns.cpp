// R's own subsetting and joining, for columns so long that those would keep an interrupt waiting.

#include <algorithm>
#include <vector>

#include "bridge.h"
#include "core/base/extent.h"

namespace {

template <int type>
SEXP join(SEXP parts, const hitmiss::Workers& workers) {
  std::size_t size = 0;
  for (R_xlen_t at = 0; at < Rf_xlength(parts); ++at) size += bridge::length(VECTOR_ELT(parts, at));
  Rcpp::Vector<type> joined = bridge::allocate<type>(size);
  auto* next = joined.begin();
  for (R_xlen_t at = 0; at < Rf_xlength(parts); ++at) {
    const std::size_t rows = bridge::length(VECTOR_ELT(parts, at));
    bridge::column(VECTOR_ELT(parts, at), rows).visit([&](const auto* values) {
      workers.run_ranges(rows, 16 * hitmiss::kRowsPerTask,
                         [=](std::size_t begin, std::size_t end, std::size_t) {
                           std::copy(values + begin, values + end, next + begin);
                         });
    });
    next += rows;
  }
  return joined;
}

}  // namespace

// R looks for an interrupt only after many calls, however long each takes.
// [[Rcpp::export(rng = false)]]
void core_heed_interrupt() { bridge::workers(1).poll(); }

// unlist(parts), for integers and doubles with none missing.
// [[Rcpp::export(rng = false)]]
SEXP core_join(SEXP parts, int threads) {
  for (R_xlen_t at = 0; at < Rf_xlength(parts); ++at) {
    if (TYPEOF(VECTOR_ELT(parts, at)) == REALSXP)
      return join<REALSXP>(parts, bridge::workers(threads));
  }
  return join<INTSXP>(parts, bridge::workers(threads));
}

// The last row that has each value of an index from 1.
// [[Rcpp::export(rng = false)]]
std::vector<int> core_example_rows(SEXP index) {
  const std::size_t rows = bridge::length(index);
  const int* value = bridge::integers(index, rows);
  const hitmiss::Workers workers = bridge::workers(1);
  const double most = hitmiss::find_extent(bridge::column(index, rows), rows, workers).greatest;
  std::vector<int> examples(static_cast<std::size_t>(std::max(most, 0.0)));
  // A few values are soon all found.
  std::size_t left = examples.size();
  for (std::size_t row = rows; row > 0 && left > 0; --row) {
    if (row % hitmiss::kRowsPerTask == 0) workers.poll();
    int& example = examples.at(static_cast<std::size_t>(value[row - 1]) - 1);
    // No branch, since whether a value is new is hard to foresee.
    left -= example == 0 ? 1 : 0;
    example = std::max(example, static_cast<int>(row));
  }
  return examples;
}

// scores[places].
// [[Rcpp::export(rng = false)]]
SEXP core_scores_at(SEXP scores, SEXP places, int threads) {
  const std::size_t size = bridge::length(scores);
  const std::size_t rows = bridge::length(places);
  Rcpp::NumericVector taken = bridge::allocate<REALSXP>(rows);
  bridge::workers(threads).run_ranges(
      rows, 16 * hitmiss::kRowsPerTask,
      [size, score = bridge::reals(scores, size),
       place = hitmiss::Places{bridge::integers(places, rows)},
       found = taken.begin()](std::size_t begin, std::size_t end, std::size_t) {
        constexpr std::size_t kAhead = 32;
        for (std::size_t row = begin; row < end; ++row) {
          __builtin_prefetch(score + place.of(std::min(row + kAhead, end - 1), size));
          found[row] = score[place.of(row, size)];
        }
      });
  return taken;
}

// cumsum(first + second), in doubles.
// [[Rcpp::export(rng = false)]]
SEXP core_running_sum(SEXP first, SEXP second) {
  const std::size_t rows = bridge::length(first);
  const hitmiss::Column one = bridge::column(first, rows);
  const hitmiss::Column other = bridge::column(second, rows);
  Rcpp::NumericVector sums = bridge::allocate<REALSXP>(rows);
  bridge::workers(1).run(1, [&, found = sums.begin()](std::size_t, std::size_t) {
    long double sum = 0;
    hitmiss::for_each_row(rows, [&](std::size_t row) {
      sum += one[row] + other[row];
      found[row] = static_cast<double>(sum);
    });
  });
  return sums;
}

// values[.bincode(places, ends)], for places that lie within the ends.
// [[Rcpp::export(rng = false)]]
SEXP core_values_by_run(const std::vector<int>& values, SEXP places,
                        const std::vector<double>& ends, int threads) {
  const std::size_t rows = bridge::length(places);
  Rcpp::IntegerVector taken = bridge::allocate<INTSXP>(rows);
  bridge::column(places, rows).visit([&](const auto* place) {
    const auto take = [&, found = taken.begin()](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t row = begin; row < end; ++row) {
        const auto passed = std::lower_bound(ends.begin(), ends.end(), place[row]) - ends.begin();
        found[row] = values.at(static_cast<std::size_t>(passed) - 1);
      }
    };
    bridge::workers(threads).run_ranges(rows, 16 * hitmiss::kRowsPerTask, take);
  });
  return taken;
}
