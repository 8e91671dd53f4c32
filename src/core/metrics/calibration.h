#pragma once

#include <algorithm>

#include "core/metrics/logistic.h"
#include "core/metrics/metric.h"

// Logistic regressions of the truth on the score: the calibration line, and maps.
namespace hitmiss {

// Whether some case has a score of exactly 0 or 1.
bool has_certain_score(const Sample& sample);

// The weight of the positives at a score of 0, and of the negatives at 1. The sample has rows.
ByClass certain_and_wrong(const Sample& sample);

// The probabilities that a fit reads. A score of 0 or 1 that is right fits every rising line
// perfectly, so it has no say in which is best, and is left out.
struct Probabilities {
  Rows rows;
  double lowest = 0;  // Scores beyond these count as these.
  double highest = 1;

  explicit Probabilities(const Sample& sample);

  // Where a 0 or 1 is wrong, or rounding made it, they all move halfway to the next score.
  static Probabilities mended(const Sample& sample);

  bool moved() const { return lowest > 0 || highest < 1; }
  double odds(double score) const {
    score = std::min(std::max(score, lowest), highest);
    return score / (1 - score);
  }
  double logit(double score) const;
};

// Why no line fits these rows, or none. It needs both classes, and neither wholly at or above the
// other.
Reason why_no_slope(const Sample& sample, Rows rows);

bool has_both_classes(const Sample& sample);

enum class Coefficient { intercept_at_slope_one, slope };

Value calibration_fit(const Sample& sample, Coefficient coefficient);
BlockWriter calibration_influence(const Sample& sample, Coefficient coefficient);

enum class MapKind { intercept, on_logit, on_score, beta };

// The log-odds of a mapped score s: intercept + slope * (its logit, or itself). For beta they are
// intercept + slope * log(s) - upper_slope * log(1 - s).
struct Map {
  double intercept = kUndefined;
  double slope = kUndefined;
  double upper_slope = kUndefined;
  double lowest = 0;
  double highest = 1;
  Reason reason = Reason::none;
};

Map fit_map(const Sample& sample, MapKind kind);

}  // namespace hitmiss
