#include "core/metrics/outline.h"

#include <algorithm>
#include <cmath>

#include "core/metrics/pr_area.h"
#include "core/metrics/roc_area.h"

namespace hitmiss {
namespace {

// The amount flagged, per positive. Rows before the first positive do not tell it.
double flagged_at(double recall, double precision) { return recall > 0 ? recall / precision : 0; }

Outline outline_precision(const double* recall, const double* precision, std::size_t size) {
  Outline outline;
  outline.first_step = flagged_at(recall[0], precision[0]);
  double flagged = outline.first_step;
  for (std::size_t row = 1; row < size; ++row) {
    const double now_flagged = flagged_at(recall[row], precision[row]);
    outline.widest_later_step = std::max(outline.widest_later_step, now_flagged - flagged);
    // Rounding can move the ratio back by a few bits.
    if (recall[row] < recall[row - 1] || now_flagged < flagged * (1 - kTolerance)) {
      outline.in_order = false;
    }
    if (now_flagged == flagged && flagged > 0) outline.pauses = true;
    flagged = now_flagged;
  }
  return outline;
}

// Square roots of primes, so that steps between different fractions get different sums.
double place_of(double from_x, double from_y, double to_x, double to_y) {
  return from_x * std::sqrt(2.0) + from_y * std::sqrt(3.0) + to_x * std::sqrt(5.0) +
         to_y * std::sqrt(7.0);
}

std::vector<Leap> roc_leaps(const double* fpr, const double* tpr, std::size_t size) {
  std::vector<Leap> leaps;
  for (std::size_t row = 1; row < size; ++row) {
    // One test, where two would each be as good as random.
    if (std::min(fpr[row] - fpr[row - 1], tpr[row] - tpr[row - 1]) > 0) {
      leaps.push_back({row, place_of(fpr[row - 1], tpr[row - 1], fpr[row], tpr[row])});
    }
  }
  return leaps;
}

double least_rise(const double* values, std::size_t size) {
  double least = kInfinity;
  for (std::size_t row = 0; row < size; ++row) {
    const double rise = values[row] - (row > 0 ? values[row - 1] : 0);
    least = std::min(least, rise > 0 ? rise : kInfinity);
  }
  return least;
}

std::vector<Leap> pr_leaps(const double* recall, const double* precision, std::size_t size,
                           double one_case) {
  std::vector<Leap> leaps;
  for (std::size_t row = 0; row < size; ++row) {
    const double from_recall = row > 0 ? recall[row - 1] : 0;
    const double rise = recall[row] - from_recall;
    if (!(rise > 0) || precision[row] == 1) continue;
    const double from_precision = from_recall > 0 ? precision[row - 1] : 0;
    const double before = from_recall > 0 ? flagged_at(from_recall, from_precision)
                                          : static_cast<double>(row) * one_case;
    const double flagged = flagged_at(recall[row], precision[row]);
    const bool is_one_positive =
        rise <= one_case + kTolerance && std::abs(flagged - before - rise) <= kTolerance * flagged;
    if (!is_one_positive) {
      leaps.push_back({row, place_of(from_recall, from_precision, recall[row], precision[row])});
    }
  }
  return leaps;
}

}  // namespace

Outline outline_curve(const double* x, const double* y, std::size_t size, Course course) {
  if (size == 0) return {};
  if (course == Course::precision) return outline_precision(x, y, size);
  double least_step = 0;
  double widest_step = 0;
  double least_climb = 0;
  bool pauses = false;
  for (std::size_t row = 1; row < size; ++row) {
    const double step = x[row] - x[row - 1];
    const double climb = course == Course::climbing ? y[row] - y[row - 1] : 0;
    least_step = std::min(least_step, step);
    widest_step = std::max(widest_step, step);
    least_climb = std::min(least_climb, climb);
    pauses |= std::abs(step) + std::abs(climb) == 0;
  }
  const bool in_order = course == Course::climbing ? least_step == 0 && least_climb == 0
                                                   : least_step == 0 || widest_step == 0;
  return {in_order, pauses, x[0], widest_step};
}

// A curve's steps are a table of each class's share at each score, which the metrics can read.
double curve_area(const double* x, const double* y, std::size_t size, Course course) {
  const bool is_roc = course == Course::climbing;
  const double* hits = is_roc ? y : x;
  std::vector<double> positive(size);
  std::vector<double> negative(size);
  double alarms = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const double now_alarms = is_roc ? x[row] : flagged_at(x[row], y[row]) - x[row];
    positive[row] = hits[row] - (row > 0 ? hits[row - 1] : 0);
    negative[row] = now_alarms - alarms;
    alarms = now_alarms;
  }
  Table table;
  table.size = size;
  table.positive.cases.reals = positive.data();
  table.negative.cases.reals = negative.data();
  const Sample sample(table, kUndefined);
  return (is_roc ? auc(sample, {}) : average_precision(sample, {})).number;
}

std::vector<Leap> find_leaps(const double* x, const double* y, std::size_t size, Course course,
                             std::size_t long_size) {
  if (course == Course::climbing) return roc_leaps(x, y, size);
  return pr_leaps(x, y, size, size >= long_size ? least_rise(x, size) : kUndefined);
}

}  // namespace hitmiss
