#include "core/metrics/thinning.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace hitmiss {
namespace {

constexpr std::size_t kRowsPerStretch = 4 * kRowsPerTask;
constexpr std::size_t kSpanSamples = 4096;

// A sample can only understate the span, which keeps more rows than needed, never fewer.
double sampled_span(const double* values, std::size_t rows) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  for (std::size_t row = 0; row < rows; row += rows / kSpanSamples + 1) {
    if (!std::isfinite(values[row])) continue;
    least = std::min(least, values[row]);
    greatest = std::max(greatest, values[row]);
  }
  return std::clamp(greatest - least, 0.0, std::numeric_limits<double>::max());
}

// The first row from `row` on that is not near `anchor`, or `end`.
std::size_t first_far(const double* values, std::size_t row, std::size_t end, double anchor,
                      double tolerance) {
  if (std::isnan(anchor)) {
    while (row < end && std::isnan(values[row])) ++row;
  } else {
    const double least = anchor - tolerance;
    const double greatest = anchor + tolerance;
    while (row < end && values[row] >= least && values[row] <= greatest) ++row;
  }
  return row;
}

// Cuts [begin, end) into runs that stay near their first row, and keeps both ends of each.
void thin_rows(const std::vector<const double*>& axes, const std::vector<double>& tolerances,
               std::size_t begin, std::size_t end, std::vector<std::size_t>& kept) {
  constexpr std::size_t kLookahead = 256;
  while (begin < end) {
    std::size_t stop = begin + 1;
    // In short reaches, so that a flat axis is not read far beyond a lively one.
    for (std::size_t reach = stop; stop == reach && stop < end;) {
      const std::size_t from = stop;
      stop = reach = std::min(from + kLookahead, end);
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        stop = first_far(axes[axis], from, stop, axes[axis][begin], tolerances[axis]);
      }
    }
    kept.push_back(begin);
    if (stop - 1 > begin) kept.push_back(stop - 1);
    begin = stop;
  }
}

}  // namespace

std::vector<std::size_t> thin_curves(const std::vector<const double*>& axes,
                                     const std::vector<std::size_t>& sizes, double share,
                                     const Workers& workers) {
  std::vector<std::size_t> ends(sizes.size());
  std::partial_sum(sizes.begin(), sizes.end(), ends.begin());
  const std::size_t rows = ends.empty() ? 0 : ends.back();
  std::vector<double> tolerances(axes.size());
  std::transform(axes.begin(), axes.end(), tolerances.begin(),
                 [&](const double* values) { return share * sampled_span(values, rows); });

  std::vector<std::vector<std::size_t>> stretches(rows / kRowsPerStretch + 1);
  workers.run_ranges(rows, kRowsPerStretch, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::vector<std::size_t>& kept = stretches[begin / kRowsPerStretch];
    while (begin < end) {
      const std::size_t stop = std::min(end, *std::upper_bound(ends.begin(), ends.end(), begin));
      thin_rows(axes, tolerances, begin, stop, kept);
      begin = stop;
    }
  });
  std::vector<std::size_t> kept;
  for (const auto& stretch : stretches) kept.insert(kept.end(), stretch.begin(), stretch.end());
  return kept;
}

}  // namespace hitmiss
