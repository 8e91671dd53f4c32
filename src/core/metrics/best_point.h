#pragma once

#include "core/metrics/metric.h"

// Ranking metrics that report the best of all thresholds.
namespace hitmiss {

struct BestPoint {
  double value = kUndefined;
  Sums positives;  // The observed cases that it flags.
  Sums negatives;
};

BestPoint widest_gap(const Sample& sample);
BestPoint best_recall(const Sample& sample, double least_specificity);
BestPoint best_specificity(const Sample& sample, double least_recall);
BestPoint best_precision(const Sample& sample, double least_recall);

}  // namespace hitmiss
