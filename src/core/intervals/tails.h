#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/metrics/metric.h"
#include "core/tally/plan.h"

// What an interval needs beyond a variance: how the influences lean, and how far a case that the
// sample did not show could move the estimate. That unseen case is one like those seen, but of the
// other class. inst/methods/influence.md has the formulas.
namespace hitmiss {

// What a case would weigh as a positive, and as a negative, for each unit of its weight in the
// other class: 1, unless the classes were sampled at different rates.
ByClass weight_ratios(const Unit& unit, const Design& design);

// Whether each class's weights only rise, or only fall, down the ranking. If not, something else
// set them, and a heavy case may turn up on either side of a cut.
bool weights_follow_scores(const Table& table);

struct Tails {
  double square = 0;  // The seen cases' influences, squared and cubed.
  double cube = 0;
  // The same if each had the other class, for those that lower the estimate and those that raise
  // it.
  std::array<double, 2> unseen_square{};
  std::array<double, 2> unseen_cube{};

  // Some cases, and the influence of a unit of their weight.
  void add_seen(const RowSums& cases, const double* influence, std::size_t size);
  void add_unseen(const Sums& cases, double influence);

  // Both, for the first `size` rows of a table, which are at most a block. Each influence has
  // `shift` added and is then multiplied by `factor`.
  void add_block(const Table& table, std::size_t size, const Influence& influence, ByClass shift,
                 ByClass factor, ByClass ratios);
  void add_table(const Table& table, const Influence& influence, double factor, ByClass ratios);

  void add(const Tails& other);

  // How fast the variance grows as the estimate rises.
  double growth() const { return square > 0 ? cube / square : 0; }
  // The size of the unseen case's influence on a side. The larger ones count for more, as they do
  // in a variance.
  double unseen(std::size_t side) const {
    return unseen_square.at(side) > 0 ? unseen_cube.at(side) / unseen_square.at(side) : 0;
  }
};

// The skewness-corrected score statistic on one side of an estimate.
struct ScoreStatistic {
  double variance;
  double growth;  // Towards this side.
  double unseen;

  double at(double distance) const;
  // The distance at which it is `quantile`.
  double reach(double quantile) const;
};

// From the influence of a unit of restated weight. The classes' sizes are then fixed, so a case
// counts only by how it differs from its class's mean.
void to_observed_weight(const Sample& sample, const Influence& influence);

// A weighted sum of metrics of scores: the first-order form of an expression.
struct Blend {
  const std::vector<Metric>* metrics;
  const double* slopes;

  // For a unit of observed weight. False where a metric has no finite value.
  bool write_influence(const Sample& sample, const Influence& influence) const;
};

// Reweights a unit's cases in the way that moves a blend most, to see how the metrics bend.
class Tilt {
 public:
  Tilt(const Unit& unit, const Design& design, const Blend& blend);

  // The sample, moved down (side 0) or up by about `seen` through its own cases and by `unseen`
  // through the unseen one. `moved` gets how far that is to first order.
  Sample towards(std::size_t side, double seen, double unseen, double& moved);

 private:
  const Unit& unit_;
  ByClass ratios_;
  Tails tails_;
  std::vector<double> influence_;  // The positives' rows, then the negatives'.
  std::vector<double> weights_;
};

}  // namespace hitmiss
