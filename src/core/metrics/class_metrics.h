#pragma once

#include <array>
#include <vector>

#include "core/metrics/metric.h"

// What many classes add to the metrics of one class against the rest.
namespace hitmiss {

// The classes' cells added up, from which a micro average is read.
Cells pooled_cells(const std::vector<Cells>& classes);

constexpr std::array<const char*, 6> kMatrixMetricNames{"accuracy", "error_rate",        "kappa",
                                                        "mcc",      "balanced_accuracy", "gmean"};

// The metrics of the whole matrix, in the order of their names.
std::array<double, kMatrixMetricNames.size()> matrix_metrics(const std::vector<Cells>& classes);

}  // namespace hitmiss
