#pragma once

#include <string_view>
#include <vector>

#include "core/metrics/metric.h"

// What many classes add to the metrics of one class against the rest.
namespace hitmiss {

// The classes' cells added up, from which a micro average is read.
Cells pooled_cells(const std::vector<Cells>& classes);

using MatrixMetric = double (*)(const std::vector<Cells>& classes);

// A metric of the whole matrix. Throws std::out_of_range for a name that is not one.
MatrixMetric find_matrix_metric(std::string_view name);

}  // namespace hitmiss
