#include "core/intervals/variance.h"

#include <algorithm>
#include <cmath>

#include "core/intervals/resampler.h"

namespace hitmiss {
namespace {

class VarianceSum {
 public:
  void add_class(const Amounts& amounts, std::size_t size, const double* influence) {
    Sums total;
    double mean = 0;
    for_each_row(size, [&](std::size_t row) {
      const Sums sums = amounts[row];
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
      const Sums sums = amounts[row];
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

Variance metric_variance(const Sample& sample, const Metric& metric, InfluenceScratch& scratch) {
  if (!find_influence(sample, metric, scratch)) return {};
  VarianceSum sum;
  sum.add_class(sample.positive, sample.size, scratch.positive.data());
  sum.add_class(sample.negative, sample.size, scratch.negative.data());
  return sum.total();
}

Variance sum_variance(const UnitSum& sum, const Metric& metric, InfluenceScratch& scratch) {
  std::vector<double> influence;
  fill_zeros(influence, sum.units[0].joint.size);
  for (std::size_t at = 0; at < sum.size; ++at) {
    const JointRows& joint = sum.units[at].joint;
    if (!find_influence(sum.units[at].checked_sample(), metric, scratch)) return {};
    joint.for_each_place([&](std::size_t row, std::size_t place, bool positive) {
      influence[row] += positive ? sum.factors[at] * scratch.positive[place] + sum.shifts[at]
                                 : sum.factors[at] * scratch.negative[place];
    });
  }
  return joint_variance(sum.units[0].joint, influence.data());
}

Variance joint_variance(const JointRows& joint, const double* joint_influence) {
  VarianceSum sum;
  for (const Stratum& stratum : split_by_class(joint.truth, joint.amounts, joint.size)) {
    sum.add_class(stratum.amounts, stratum.size, joint_influence);
    joint_influence += stratum.size;
  }
  return sum.total();
}

}  // namespace hitmiss
