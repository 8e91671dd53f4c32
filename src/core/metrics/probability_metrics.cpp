// Metrics that read the scores as probabilities of the positive class.

#include <cmath>
#include <map>

#include "core/metrics/calibration.h"
#include "core/metrics/metric.h"

namespace hitmiss {
namespace {

// What a score contributes to a mean when its case is positive, and when it is negative.
struct Score {
  static double positive(double score) { return score; }
  static double negative(double score) { return score; }
};

struct SquaredError {
  static double positive(double score) { return (1 - score) * (1 - score); }
  static double negative(double score) { return score * score; }
};

struct Surprise {
  static double positive(double score) { return -std::log(score); }
  static double negative(double score) { return -std::log1p(-score); }
};

// One class's part of the log loss of many: the other classes account for its negatives.
struct OwnSurprise : Surprise {
  static double negative(double /*score*/) { return 0; }
};

template <typename Loss>
Value mean(const Sample& sample, const Parameters& /*parameters*/) {
  double sum = 0;
  for_each_row(sample.size, [&](std::size_t row) {
    const double positive = sample.positive_weight(row);
    const double negative = sample.negative_weight(row);
    if (positive > 0) sum += positive * Loss::positive(sample.score[row]);
    if (negative > 0) sum += negative * Loss::negative(sample.score[row]);
  });
  return {sum / sample.totals.weight()};
}

template <typename Loss>
void mean_influence(const Sample& sample, const Parameters& /*parameters*/, double estimate,
                    const Influence& influence) {
  const double total = sample.totals.weight();
  for_each_row(sample.size, [&](std::size_t row) {
    influence.positive[row] = (Loss::positive(sample.score[row]) - estimate) / total;
    influence.negative[row] = (Loss::negative(sample.score[row]) - estimate) / total;
  });
}

template <typename Loss>
Value log_loss(const Sample& sample, const Parameters& parameters) {
  if (sample.rounded && has_certain_score(sample)) return {kUndefined, Reason::rounded_to_certain};
  const double loss = mean<Loss>(sample, parameters).number;
  return {loss, std::isinf(loss) ? Reason::certain_and_wrong : Reason::none};
}

Value ece(const Sample& sample, const Parameters& parameters) {
  double gaps = 0;
  for (const Bin& bin : calibration_bins(sample, parameters[0])) {
    gaps += bin.weight * std::abs(bin.observed - bin.predicted);
  }
  return {gaps / sample.totals.weight()};
}

template <Coefficient coefficient>
Metric calibration_metric() {
  return {
      nullptr,
      [](const Sample& sample, const Parameters&) { return calibration_fit(sample, coefficient); },
      [](const Sample& sample, const Parameters&, double, const Influence& influence) {
        calibration_influence(sample, coefficient, influence);
      }};
}

}  // namespace

Metric find_probability_metric(std::string_view name) {
  static const std::map<std::string_view, Metric> metrics{
      {"mean_score", {nullptr, mean<Score>, mean_influence<Score>}},
      {"brier", {nullptr, mean<SquaredError>, mean_influence<SquaredError>}},
      {"log_loss", {nullptr, log_loss<Surprise>, mean_influence<Surprise>}},
      {"own_log_loss", {nullptr, log_loss<OwnSurprise>, mean_influence<OwnSurprise>}},
      {"ece", {nullptr, ece}},
      {"calibration_intercept", calibration_metric<Coefficient::intercept_at_slope_one>()},
      {"calibration_slope", calibration_metric<Coefficient::slope>()},
  };
  const auto found = metrics.find(name);
  return found == metrics.end() ? Metric{} : found->second;
}

}  // namespace hitmiss
