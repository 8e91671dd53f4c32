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

Outline outline_precision(const double* recall, const double* precision, std::size_t size) {
  Outline outline;
  outline.area = recall[0] * precision[0];
  outline.first_step = recall[0] > 0 ? recall[0] / precision[0] : 0;
  double flagged = outline.first_step;
  for (std::size_t row = 1; row < size; ++row) {
    const double now_flagged = recall[row] / precision[row];
    const double rise = recall[row] - recall[row - 1];
    outline.area += rise * precision[row];
    outline.widest_later_step = std::max(outline.widest_later_step, now_flagged - flagged);
    // Rounding can move the ratio back by a few bits.
    if (rise < 0 || now_flagged < flagged * (1 - 1e-12)) outline.in_order = false;
    flagged = now_flagged;
  }
  return outline;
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

Outline outline_curve(const double* x, const double* y, std::size_t size, Course course) {
  if (size == 0) return {};
  if (course == Course::precision) return outline_precision(x, y, size);
  double area = 0;
  double least_step = 0;
  double widest_step = 0;
  double least_rise = 0;
  for (std::size_t row = 1; row < size; ++row) {
    const double step = x[row] - x[row - 1];
    area += step * (y[row] + y[row - 1]);
    least_step = std::min(least_step, step);
    widest_step = std::max(widest_step, step);
    least_rise = std::min(least_rise, y[row] - y[row - 1]);
  }
  const bool in_order = course == Course::climbing ? least_step == 0 && least_rise == 0
                                                   : least_step == 0 || widest_step == 0;
  return {in_order, area / 2, x[0], widest_step};
}

}  // namespace hitmiss
