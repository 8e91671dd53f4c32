#pragma once

#include <cstddef>
#include <vector>

#include "core/tally/sample.h"

namespace hitmiss {

// A few thousand weighted scores that stand for a long table in sums of smooth functions. This is
// Gauss's rule: in each run of rows, each class has one node with its mean, or two with its first
// three moments. The error of two nodes is about the square of that of one.
class Quadrature {
 public:
  enum class Nodes { one, two };

  static constexpr std::size_t kRuns = 1024;

  explicit Quadrature(const Table& table);

  // Its scores are in no order, and it has no totals. It lasts until the next call.
  Table with(Nodes nodes);

 private:
  // Of one class in one run. The moments are in widths of the run, from its first score.
  struct Run {
    double first, width, weight, mean, variance, third;
  };

  std::vector<Run> runs_;  // A positive's, then a negative's.
  std::vector<double> scores_, positive_, negative_;
};

}  // namespace hitmiss
