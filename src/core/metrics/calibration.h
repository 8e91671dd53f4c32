#pragma once

#include <vector>

#include "core/metrics/metric.h"

namespace hitmiss {

struct Bin {
  Sums positives;  // As observed.
  Sums negatives;
  double cases = 0;
  double weight = 0;
  double observed = 0;   // The share of positives.
  double predicted = 0;  // The mean score.
};

// Bins of about equal numbers of cases, lowest score first. A tie goes whole to the bin that holds
// its middle, so there may be fewer than `bins`.
std::vector<Bin> calibration_bins(const Sample& sample, double bins);

// Logistic regression of the truth on the logit of the score.
enum class Coefficient { intercept_at_slope_one, slope };

Value calibration_fit(const Sample& sample, Coefficient coefficient);
void calibration_influence(const Sample& sample, Coefficient coefficient,
                           const Influence& influence);

// Whether some case has a score of exactly 0 or 1.
bool has_certain_score(const Sample& sample);

}  // namespace hitmiss
