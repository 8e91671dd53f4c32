#include "core/tally/cuts.h"

#include <algorithm>
#include <cmath>

namespace hitmiss {
namespace {

std::size_t rows_flagged(const Table& table, double threshold, bool strict) {
  const double* end =
      std::partition_point(table.score, table.score + table.size, [&](double score) {
        if (score == threshold) return !strict;
        return table.direction == Direction::higher ? score > threshold : score < threshold;
      });
  return end - table.score;
}

// How far down the sample a decision reaches, in rows for a threshold and otherwise in cases.
double depth_of(const Sample& sample, const Decisions& decisions, std::size_t at) {
  const double value = decisions.value[at];
  switch (decisions.kind) {
    case DecisionKind::threshold:
      return static_cast<double>(rows_flagged(sample, value, decisions.strict[at] != 0));
    case DecisionKind::share:
      // The nudge keeps 0.29 of 100 at 29, though the product is a hair below.
      return std::floor(value * sample.totals.cases() * (1 + 4e-16));
    default:
      return value;
  }
}

Cut cut_at_cases(const Sample& sample, Sweep& sweep, double cases) {
  if (cases >= sample.totals.cases()) sweep.skip_to(sample.size);
  while (!sweep.done() && sweep.cells().flagged_cases + sample.cases_at(sweep.row()) <= cases) {
    sweep.step();
  }
  Cut cut{sweep.row(), 0, sweep.positives(), sweep.negatives()};
  if (!sweep.done()) {
    // Over all orders of a tie, each of its cases is flagged equally often.
    cut.share = std::max(0.0, cases - sweep.cells().flagged_cases) / sample.cases_at(cut.rows);
    cut.positives += sample.positive[cut.rows].part(cut.share);
    cut.negatives += sample.negative[cut.rows].part(cut.share);
  }
  return cut;
}

}  // namespace

void find_cuts(const Sample& sample, const Decisions& decisions, std::vector<Cut>& cuts) {
  cuts.assign(decisions.size, Cut{});
  if (decisions.kind == DecisionKind::none) return;

  std::vector<std::pair<double, std::size_t>> depths;
  for (std::size_t at = 0; at < decisions.size; ++at) {
    if (std::isnan(decisions.value[at])) {
      cuts[at].positives = cuts[at].negatives = {kUndefined, kUndefined, kUndefined};
    } else {
      depths.emplace_back(depth_of(sample, decisions, at), at);
    }
  }
  std::sort(depths.begin(), depths.end());

  Sweep sweep(sample);
  for (const auto& [depth, at] : depths) {
    if (decisions.kind == DecisionKind::threshold) {
      sweep.skip_to(static_cast<std::size_t>(depth));
      cuts[at] = {sweep.row(), 0, sweep.positives(), sweep.negatives()};
    } else {
      cuts[at] = cut_at_cases(sample, sweep, depth);
    }
  }
}

}  // namespace hitmiss
