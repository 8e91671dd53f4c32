#pragma once

#include "core/metrics/metric.h"

// Ranking metrics that report the best of all thresholds.
namespace hitmiss {

struct BestPoint {
  double value = kUndefined;
  Sums positives;  // The observed cases that it flags.
  Sums negatives;
  std::size_t rows = 0;  // How many distinct scores it flags.
};

BestPoint widest_gap(const Sample& sample);
BestPoint best_recall(const Sample& sample, double least_specificity);
BestPoint best_specificity(const Sample& sample, double least_recall);
BestPoint best_precision(const Sample& sample, double least_recall);

// A case moves the value at the best threshold, and moves the threshold that reaches the level.
void widest_gap_influence(const Sample& sample, const Influence& influence);
void best_recall_influence(const Sample& sample, double level, const Influence& influence);
void best_specificity_influence(const Sample& sample, double level, const Influence& influence);
void best_precision_influence(const Sample& sample, double level, const Influence& influence);

}  // namespace hitmiss
