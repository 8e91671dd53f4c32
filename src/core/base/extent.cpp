#include "core/base/extent.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/base/vectors.h"

namespace hitmiss {
namespace {

void widen(Extent& extent, const Extent& other) {
  extent.least = std::min(extent.least, other.least);
  extent.greatest = std::max(extent.greatest, other.greatest);
  extent.has_nan |= other.has_nan;
}

template <typename T>
Extent extent_of(const T* values, std::size_t size) {
  const auto single = [values](std::size_t row) {
    const double value = values[row];
    return Extent{value, value, std::isnan(value)};
  };
  // Two running extents, so that neither waits for the other.
  Extent even;
  Extent odd;
  for (std::size_t row = 1; row < size; row += 2) {
    widen(even, single(row - 1));
    widen(odd, single(row));
  }
  widen(even, odd);
  widen(even, single(size - 1));
  return even;
}

}  // namespace

bool has_missing(const Column& column, std::size_t rows, int missing_integer,
                 const Workers& workers) {
  std::atomic<bool> found{false};
  workers.run_ranges(rows, 4 * kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    const std::int64_t missing = with_vectors([=] {
      std::int64_t count = 0;
      if (column.integers != nullptr) {
        for_each_lane(
            begin, end,
            [&](std::size_t row) { count += column.integers[row] == missing_integer ? 1 : 0; },
            column.integers);
      } else {
        for_each_lane(
            begin, end, [&](std::size_t row) { count += std::isnan(column.reals[row]) ? 1 : 0; },
            column.reals);
      }
      return count;
    });
    if (missing > 0) found = true;
  });
  return found;
}

Extent find_extent(const Column& column, std::size_t rows, const Workers& workers) {
  std::vector<Extent> found(workers.threads());
  workers.run_ranges(rows, 8 * kRowsPerTask,
                     [&](std::size_t begin, std::size_t end, std::size_t worker) {
                       widen(found[worker], column.visit([&](const auto* values) {
                         return extent_of(values + begin, end - begin);
                       }));
                     });
  Extent extent;
  for (const Extent& part : found) widen(extent, part);
  return extent;
}

}  // namespace hitmiss
