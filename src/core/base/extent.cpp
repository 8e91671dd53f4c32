#include "core/base/extent.h"

#include <algorithm>
#include <array>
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

// Each lane keeps its own extremes, so that none waits for another. No comparison holds for a NaN.
template <typename T>
Extent extent_of(const T* values, std::size_t size) {
  constexpr std::size_t kLanes = 16;
  std::array<T, kLanes> least{};
  std::array<T, kLanes> greatest{};
  std::array<T, kLanes> unordered{};
  using Limits = std::numeric_limits<T>;
  least.fill(Limits::has_infinity ? Limits::infinity() : Limits::max());
  greatest.fill(Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
  const auto add = [&](T value, std::size_t lane) {
    least[lane] = value < least[lane] ? value : least[lane];
    greatest[lane] = value > greatest[lane] ? value : greatest[lane];
    unordered[lane] = std::isnan(value) ? value : unordered[lane];
  };
  std::size_t row = 0;
  for (; row + kLanes <= size; row += kLanes) {
    fetch_ahead<kLanes>(values + row);
    for (std::size_t lane = 0; lane < kLanes; ++lane) add(values[row + lane], lane);
  }
  for (; row < size; ++row) add(values[row], 0);
  Extent extent;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    widen(extent, {static_cast<double>(least[lane]), static_cast<double>(greatest[lane]),
                   std::isnan(unordered[lane])});
  }
  return extent;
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
  workers.run_ranges(
      rows, 8 * kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        widen(found[worker], column.visit([&](const auto* values) {
          return with_vectors([=] { return extent_of(values + begin, end - begin); });
        }));
      });
  Extent extent;
  for (const Extent& part : found) widen(extent, part);
  return extent;
}

}  // namespace hitmiss
