// Rows that are only partly labelled.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "bridge.h"
#include "core/base/mask.h"
#include "core/intervals/labelling.h"

// The `mask` and the numbers of the `rows` that have a truth, or are among the `others`.
// [[Rcpp::export(rng = false)]]
SEXP core_labelled_rows(SEXP truth, const std::vector<int>& others, int threads) {
  const std::size_t size = bridge::length(truth);
  const std::size_t words = hitmiss::mask_words(size);
  const Rcpp::RawVector mask = bridge::allocate<RAWSXP>(words * sizeof(std::uint64_t));
  auto* bits = reinterpret_cast<std::uint64_t*>(RAW(mask));
  const hitmiss::Workers workers = bridge::workers(threads);
  const auto mark_missing = [&](const auto* values, auto missing) {
    hitmiss::mark_equal(values, size, missing, missing, bits, workers);
  };
  if (TYPEOF(truth) == STRSXP) {
    mark_missing(STRING_PTR_RO(truth), NA_STRING);
  } else if (TYPEOF(truth) != REALSXP) {
    mark_missing(bridge::integers(truth, size), NA_INTEGER);
  } else {
    workers.for_each(words, size, [=, values = REAL_RO(truth)](std::size_t word, std::size_t) {
      std::uint64_t missing = 0;
      for (std::size_t row = std::min(size, 64 * word + 64); row-- > 64 * word;) {
        missing = missing << 1 | (std::isnan(values[row]) ? 1U : 0U);
      }
      bits[word] = missing;
    });
  }
  hitmiss::invert_mask(bits, size, bits);
  for (const int row : others) bits[(row - 1) / 64] |= std::uint64_t{1} << ((row - 1) % 64);
  std::vector<int> rows;
  hitmiss::for_each_row(words, [&](std::size_t word) {
    for (std::uint64_t left = bits[word]; left != 0; left &= left - 1) {
      rows.push_back(static_cast<int>(64 * word) + __builtin_ctzll(left) + 1);
    }
  });
  return Rcpp::List::create(Rcpp::Named("mask") = mask, Rcpp::Named("rows") = rows);
}

// The negatives of a checked table, as list(group, score, sums). Those of a group that lie between
// two of the rising `cuts` are added up, at the first of their scores.
// [[Rcpp::export(rng = false)]]
SEXP core_negative_runs(SEXP list, std::vector<double> cuts) {
  const hitmiss::Table table = bridge::table(list);
  const Rcpp::IntegerVector starts(bridge::element(list, "starts"));
  std::vector<int> groups;
  std::vector<double> scores;
  std::vector<hitmiss::Sums> runs;
  for (int group = 1; group < starts.size(); ++group) {
    double low = 0;  // The open run has the scores strictly between these.
    double high = 0;
    const hitmiss::Table own = table.slice(starts[group - 1], starts[group]);
    hitmiss::for_each_row(own.size, [&](std::size_t row) {
      const double score = own.score[row];
      if (own.negative.cases[row] == 0) return;
      if (!(low < score && score < high)) {
        const auto above = std::lower_bound(cuts.begin(), cuts.end(), score);
        high = hitmiss::kInfinity;
        if (above != cuts.end()) high = *above;
        low = high == score || above == cuts.begin() ? score : above[-1];
        groups.push_back(group);
        scores.push_back(score);
        runs.emplace_back();
      }
      runs.back() += own.negative[row];
    });
  }
  const bridge::Columns sums({"cases", "weight", "square"}, runs.size());
  for (std::size_t at = 0; at < runs.size(); ++at) {
    sums.data[0][at] = runs[at].cases;
    sums.data[1][at] = runs[at].weight;
    sums.data[2][at] = runs[at].square;
  }
  return Rcpp::List::create(Rcpp::Named("group") = groups, Rcpp::Named("score") = scores,
                            Rcpp::Named("sums") = sums.list);
}

// The `heaviest_labels()` of each run of two units for each side, as a column for each cell.
// [[Rcpp::export(rng = false)]]
SEXP core_heaviest_labels(SEXP plan_list, int side_count, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const auto sides = static_cast<std::size_t>(side_count);
  const std::size_t size = plan.units.size() / (2 * sides);
  const bridge::Columns columns(2 * sides, size);
  bridge::workers(threads).for_each(size, plan.rows(), [&](std::size_t row, std::size_t) {
    const std::vector<double> found = hitmiss::heaviest_labels(&plan.units[2 * sides * row], sides);
    for (std::size_t cell = 0; cell < found.size(); ++cell) columns.data[cell][row] = found[cell];
  });
  return columns.list;
}
