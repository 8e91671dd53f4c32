#pragma once

#include <cstddef>
#include <vector>

namespace hitmiss {

struct Quantiles {
  std::vector<double> values;
  std::size_t defined;
};

// Quantiles, of R's default type, at ascending `levels`, of the values that are not NaN.
Quantiles find_quantiles(const double* values, std::size_t size, const std::vector<double>& levels);

}  // namespace hitmiss
