#include "core/metrics/pr_area.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace hitmiss {
namespace {

// One score's weights, and those flagged before it.
struct Step {
  double hits = 0;
  double flagged = 0;
  double new_hits = 0;
  double new_flagged = 0;

  void advance(const Sample& sample, std::size_t row) {
    hits += new_hits;
    flagged += new_flagged;
    new_hits = sample.positive_weight(row);
    new_flagged = new_hits + sample.negative_weight(row);
  }
};

template <typename MeanPrecision>
Value area(const Sample& sample, Ranking ranking, MeanPrecision mean_precision) {
  Step step;
  const ClassTotal& negatives = sample.totals.negative;
  if (ranking == Ranking::below_alarm && negatives.weight() > 0) {
    step.flagged = negatives.weight() / negatives.observed.effective_size();
  }
  double sum = 0;
  for_each_row(sample.size, [&](std::size_t row) {
    step.advance(sample, row);
    if (step.new_flagged != 0) sum += step.new_hits * mean_precision(step);
  });
  return {std::min(sum / (step.hits + step.new_hits), 1.0)};
}

// A place within a step, from 0 to 1, at which precision is read, and its share of the step.
struct Node {
  double place;
  double share;
};

// A case changes the precision of its own step and of every later one.
void area_influence(const Sample& sample, double estimate, std::initializer_list<Node> nodes,
                    const Influence& influence) {
  Step step;
  double earlier_gain = 0;
  double earlier_loss = 0;
  for_each_row(sample.size, [&](std::size_t row) {
    step.advance(sample, row);
    double positive = -estimate - earlier_gain;
    double negative = earlier_loss;
    for (const Node& node : nodes) {
      const double flagged = step.flagged + node.place * step.new_flagged;
      if (flagged == 0) continue;
      const double precision = (step.hits + node.place * step.new_hits) / flagged;
      const double pull = node.share * step.new_hits / flagged;
      positive += node.share * precision - (1 - node.place) * pull * (1 - precision);
      negative += (1 - node.place) * pull * precision;
      earlier_gain += pull * (1 - precision);
      earlier_loss += pull * precision;
    }
    influence.positive[row] = positive;
    influence.negative[row] = negative;
  });
  const double positives = sample.totals.positive.weight();
  for_each_row(sample.size, [&](std::size_t row) {
    influence.positive[row] = (influence.positive[row] + earlier_gain) / positives;
    influence.negative[row] = (influence.negative[row] - earlier_loss) / positives;
  });
}

}  // namespace

Value average_precision(const Sample& sample, Ranking ranking) {
  return area(sample, ranking, [](const Step& step) {
    return (step.hits + step.new_hits) / (step.flagged + step.new_flagged);
  });
}

void average_precision_influence(const Sample& sample, const Parameters& /*parameters*/,
                                 double estimate, const Influence& influence) {
  area_influence(sample, estimate, {{1, 1}}, influence);
}

Value pr_auc(const Sample& sample, Ranking ranking) {
  return area(sample, ranking, [](const Step& step) {
    const double within = step.new_hits / step.new_flagged;
    if (step.flagged == 0 || step.new_hits == 0) return within;
    // Integrating precision over the step mixes the precision before it with that within it.
    const double growth = step.new_flagged / step.flagged;
    return within + (step.hits / step.flagged - within) * std::log1p(growth) / growth;
  });
}

void pr_auc_influence(const Sample& sample, const Parameters& /*parameters*/, double estimate,
                      const Influence& influence) {
  // Three-point Gauss-Legendre quadrature.
  const double offset = std::sqrt(0.15);
  area_influence(sample, estimate,
                 {{0.5 - offset, 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + offset, 5.0 / 18}}, influence);
}

}  // namespace hitmiss
