#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "core/base/column.h"
#include "core/base/sums.h"
#include "core/base/workers.h"

namespace hitmiss {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Sums of weights that are equal on paper can differ by this much, relative to their size.
constexpr double kTolerance = 1e-12;

class DamagedTally : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ByClass {
  double positive = 0;
  double negative = 0;

  ByClass& operator+=(const ByClass& other) {
    positive += other.positive;
    negative += other.negative;
    return *this;
  }
};

// One classifier's totals in one group: a row per distinct score, best first.
struct Table {
  std::size_t size = 0;
  const double* score = nullptr;
  RowSums positive;
  RowSums negative;
  Direction direction = Direction::higher;
  bool rounded = false;
  const Workers* workers = nullptr;  // Set where the table has the threads to itself.

  // Whether the totals are unweighted integers, whose sums are exact in any order.
  bool is_whole() const { return !positive.weight && positive.cases.integers != nullptr; }

  Table slice(std::size_t begin, std::size_t end) const {
    Table part = *this;
    part.size = end - begin;
    part.score += begin;
    part.positive = positive.from(begin);
    part.negative = negative.from(begin);
    return part;
  }

  // What `summarise(begin, end)` gives for consecutive stretches of the rows, to `combine` in
  // order. The stretches are the same with threads as without.
  template <typename Summarise, typename Combine>
  void by_stretches(Summarise summarise, Combine combine) const {
    const bool is_shared = workers != nullptr && size > kRowsPerTask;
    std::vector<decltype(summarise(0, 0))> parts(is_shared ? (size - 1) / kRowsPerTask + 1 : 0);
    if (is_shared) {
      workers->run_ranges(size, kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
        parts[begin / kRowsPerTask] = summarise(begin, end);
      });
    }
    for (std::size_t begin = 0; begin < size; begin += kRowsPerTask) {
      if (begin > 0) checkpoint();
      combine(is_shared ? parts[begin / kRowsPerTask]
                        : summarise(begin, std::min(size, begin + kRowsPerTask)));
    }
  }
};

// Throws DamagedTally if a total is negative or missing.
void check_sums(const RowSums& per_row, std::size_t size);

// The confusion matrix, weighted, and its size in cases.
struct Cells {
  double tp;
  double fp;
  double fn;
  double tn;
  double cases;
  double flagged_cases;
};

// One class's observed total, and the factors that restate it at another prevalence.
struct ClassTotal {
  Sums observed;
  double weight_scale = 1;
  double case_scale = 1;

  double weight() const { return observed.weight * weight_scale; }
  double cases() const { return observed.cases * case_scale; }
};

// The sizes of both classes, as observed or restated at a prevalence.
struct Totals {
  ClassTotal positive;
  ClassTotal negative;
  bool restated = false;
  // If above 0, cases are counted from their weight, at this many to a unit. A case whose class is
  // unknown cannot be restated, so those that stand for it count in its place.
  double cases_per_weight = 0;

  Totals() = default;
  // A NaN `prevalence` keeps the observed one. An absent class cannot be restated: all is NaN.
  Totals(const Sums& positives, const Sums& negatives, double prevalence);

  double weight() const { return positive.weight() + negative.weight(); }
  double cases() const { return positive.observed.cases + negative.observed.cases; }

  // The matrix when these observed cases are flagged.
  Cells cells(const Sums& flagged_positive, const Sums& flagged_negative) const {
    const double tp = flagged_positive.weight * positive.weight_scale;
    const double fp = flagged_negative.weight * negative.weight_scale;
    return {tp,
            fp,
            (positive.observed.weight - flagged_positive.weight) * positive.weight_scale,
            (negative.observed.weight - flagged_negative.weight) * negative.weight_scale,
            cases(),
            cases_per_weight > 0 ? (tp + fp) * cases_per_weight
                                 : flagged_positive.cases * positive.case_scale +
                                       flagged_negative.cases * negative.case_scale};
  }
};

class Projection;

enum class Check { no, yes };

// A table with its totals: what every metric and curve reads. A censored case is a negative that
// weighs nothing. Where none was followed to the horizon, no case weighs anything.
struct Sample : Table {
  Totals totals;
  std::shared_ptr<const Projection> projection;  // Null unless its ledger has amounts or follow-up.
  const double* everyone = nullptr;              // Null unless it has follow-up, as observed.
  double everyone_total = 0;

  Sample() = default;
  // If asked to check, throws DamagedTally for a negative or missing total, or scores out of order.
  Sample(const Table& table, double prevalence, Check check = Check::no);

  // The observed weight above the first row of a stretch.
  ByClass weight_above(std::size_t begin) const {
    return begin == 0 ? ByClass{} : above_stretches_.at(begin / kRowsPerTask - 1);
  }

  // How far values that are equal on paper can differ, relative to their size. A sum of weights
  // rounds once for each case.
  double tolerance() const {
    const double rounding = totals.cases() * std::numeric_limits<double>::epsilon();
    return positive.weight || projection ? std::clamp(2 * rounding, kTolerance, 100 * kTolerance)
                                         : kTolerance;
  }

  double positive_weight(std::size_t row) const {
    return positive.weight_at(row) * totals.positive.weight_scale;
  }
  double negative_weight(std::size_t row) const {
    return negative.weight_at(row) * totals.negative.weight_scale;
  }
  double weight_at(std::size_t row) const { return positive_weight(row) + negative_weight(row); }
  // For what needs no outcome: censored cases count, and censoring weights do not.
  double everyone_at(std::size_t row) const {
    return everyone != nullptr ? everyone[row] : weight_at(row);
  }
  double everyone_weight() const { return everyone != nullptr ? everyone_total : totals.weight(); }
  double cases_at(std::size_t row) const {
    if (totals.cases_per_weight > 0) return weight_at(row) * totals.cases_per_weight;
    return positive.cases[row] * totals.positive.case_scale +
           negative.cases[row] * totals.negative.case_scale;
  }

 private:
  std::vector<ByClass> above_stretches_;
};

// Walks down a sample, flagging one more score at each step. Every cut and curve adds the rows in
// this order, so they agree to the last bit.
class Sweep {
 public:
  explicit Sweep(const Sample& sample) : sample_(sample) {}

  const Sample& sample() const { return sample_; }
  std::size_t row() const { return row_; }
  bool done() const { return row_ == sample_.size; }
  const Sums& positives() const { return positives_; }
  const Sums& negatives() const { return negatives_; }
  Cells cells() const { return sample_.totals.cells(positives_, negatives_); }

  void step() {
    positives_ += sample_.positive[row_];
    negatives_ += sample_.negative[row_];
    if (++row_ % kRowsPerCheckpoint == 0) checkpoint();
  }

  void skip_to(std::size_t row);

  // Takes `steps` steps, and writes the matrix after each.
  void fill(Cells* cells, std::size_t steps);

 private:
  const Sample& sample_;
  std::size_t row_ = 0;
  Sums positives_;
  Sums negatives_;
};

}  // namespace hitmiss
