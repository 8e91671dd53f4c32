#include "strict_order.h"

#include <atomic>

#include "mask.h"
#include "vectors.h"

namespace hitmiss {
namespace {

constexpr std::size_t kProbes = 1024;

// 1 if the scores rise from the first row to the last, and otherwise -1.
double trend(const ScoredRows& rows) { return rows.score[0] < rows.score[rows.size - 1] ? 1 : -1; }

// Copies the rows from `begin`, which starts a word of the mask, to `end`. `step` is 1 to keep
// their order and -1 to reverse it.
template <std::ptrdiff_t step>
bool copy_rows(const ScoredRows& rows, std::size_t begin, std::size_t end, TableOutput table) {
  const double sign = trend(rows);
  const double* scores = rows.score.reals;
  std::int64_t breaks = 0;
  for (std::size_t first = begin; first < end; first += 64) {
    const std::size_t size = std::min<std::size_t>(64, end - first);
    const std::size_t place = step == 1 ? first : rows.size - 1 - first;
    const std::uint64_t word = rows.positive[first / 64];
    double* score = table.score + place;
    int* negatives = table.classes[0].whole_cases + place;
    int* positives = table.classes[1].whole_cases + place;
    for_each_lane(first == 0 ? 1 : first, first + size, [&](std::size_t row) {
      breaks += sign * scores[row - 1] < sign * scores[row] ? 0 : 1;
    });
    for_each_lane(0, size, [=](std::size_t lane) {
      const std::ptrdiff_t at = step * static_cast<std::ptrdiff_t>(lane);
      score[at] = scores[first + lane] + 0.0;  // Turns -0 into 0.
      positives[at] = static_cast<int>((word >> lane) & 1);
      negatives[at] = static_cast<int>((~word >> lane) & 1);
    });
  }
  return breaks == 0;
}

}  // namespace

bool seems_strictly_ordered(const ScoredRows& rows) {
  if (rows.groups > 1 || rows.size < kRowsPerTask || rows.score.reals == nullptr) return false;
  const double sign = trend(rows);
  for (std::size_t row = 1; row < rows.size; row += rows.size / kProbes) {
    if (sign * rows.score[row - 1] >= sign * rows.score[row]) return false;
  }
  return true;
}

bool copy_strictly_ordered(const ScoredRows& rows, const TableOutput& table,
                           const Workers& workers) {
  const bool reversed = (trend(rows) > 0) == (rows.direction == Direction::higher);
  std::atomic<bool> ordered{true};
  workers.run_ranges(rows.size, 16 * kRowsPerTask,
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       if (!ordered) return;
                       const bool holds = with_vectors([&] {
                         return reversed ? copy_rows<-1>(rows, begin, end, table)
                                         : copy_rows<1>(rows, begin, end, table);
                       });
                       if (!holds) ordered = false;
                     });
  return ordered;
}

}  // namespace hitmiss
