#include "core/intervals/variance.h"

#include <algorithm>
#include <cmath>

#include "core/intervals/resampler.h"

namespace hitmiss {
namespace {

class VarianceSum {
 public:
  void add_class(const RowSums& per_row, std::size_t size, const double* influence) {
    Sums total;
    double mean = 0;
    for_each_row(size, [&](std::size_t row) {
      const Sums sums = per_row[row];
      total += sums;
      // An infinite loss at a score that no case of this class has must not count.
      mean += sums.weight * (sums.weight > 0 ? influence[row] : 0);
    });
    if (total.weight <= 0) return;
    mean /= total.weight;

    double by_weight = 0;
    double by_square = 0;
    double drift = 0;
    for_each_row(size, [&](std::size_t row) {
      const Sums sums = per_row[row];
      const double gap = sums.weight > 0 ? influence[row] - mean : 0;
      by_weight += sums.weight * gap * gap;
      by_square += sums.square * gap * gap;
      drift += sums.square * gap;
    });
    between_ += mean * (2 * drift + mean * total.square);

    // The sum over squared weights alone is too small when a few heavy cases happen to agree.
    const double kish = by_weight * total.square / total.weight;
    const double freedom = total.effective_size() - 1;
    if (freedom <= kTolerance) return;
    const double variance = std::max(by_square, kish) * (freedom + 1) / freedom;
    within_ += variance;
    unsteadiness_ += variance * variance / freedom;
  }

  Variance total() const { return {within_, between_, within_ * within_ / unsteadiness_}; }

 private:
  double within_ = 0;
  double between_ = 0;
  double unsteadiness_ = 0;
};

// The influence of a unit of observed weight, or false where the metric has no finite value.
bool find_influence(const Sample& sample, const Metric& metric, InfluenceScratch& scratch) {
  const double estimate = metric.from_scores(sample, metric.parameters).number;
  if (!std::isfinite(estimate)) return false;
  const Influence influence{scratch.positive.reserve(sample.size),
                            scratch.negative.reserve(sample.size)};
  metric.influence(sample, metric.parameters, estimate, influence);
  if (!sample.totals.restated) return true;
  for_each_row(sample.size, [&](std::size_t row) {
    influence.positive[row] *= sample.totals.positive.weight_scale;
    influence.negative[row] *= sample.totals.negative.weight_scale;
  });
  return true;
}

}  // namespace

Variance contrast_variance(const Contrast& contrast, const Metric& metric,
                           InfluenceScratch& scratch) {
  const Unit& first = contrast.units[0];
  VarianceSum sum;
  if (contrast.size == 1 && first.places.layers == 1) {
    if (!find_influence(first.checked_sample(), metric, scratch)) return {};
    sum.add_class(first.table.positive, first.table.size, scratch.positive.data());
    sum.add_class(first.table.negative, first.table.size, scratch.negative.data());
    return sum.total();
  }

  check_ledger(first.ledger);
  std::vector<double> gathered;
  fill_zeros(gathered, first.ledger.size);
  for (std::size_t at = 0; at < contrast.size; ++at) {
    if (!find_influence(contrast.units[at].checked_sample(), metric, scratch)) return {};
    const double factor = contrast.factors[at];
    contrast.units[at].for_each_place([&](std::size_t row, std::size_t place, bool positive) {
      gathered[row] += positive ? factor * scratch.positive[place] + contrast.shifts[at]
                                : factor * scratch.negative[place];
    });
  }
  const double* influence = gathered.data();
  for (const ClassRun& run : split_by_class(first.ledger)) {
    sum.add_class(run.sums, run.size, influence);
    influence += run.size;
  }
  return sum.total();
}

}  // namespace hitmiss
