#pragma once

#include <cstddef>
#include <limits>

#include "core/base/column.h"
#include "core/base/workers.h"

namespace hitmiss {

struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
  bool has_nan = false;
};

// Whether any value is NaN, or for integers, equals `missing_integer`.
bool has_missing(const Column& column, std::size_t rows, int missing_integer,
                 const Workers& workers);

Extent find_extent(const Column& column, std::size_t rows, const Workers& workers);

}  // namespace hitmiss
