#pragma once

#include <cstddef>
#include <limits>

#include "column.h"
#include "workers.h"

namespace hitmiss {

struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
  bool has_nan = false;
};

Extent find_extent(const Column& column, std::size_t rows, const Workers& workers);

}  // namespace hitmiss
