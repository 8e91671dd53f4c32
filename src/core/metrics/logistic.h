#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "core/base/memory.h"
#include "core/metrics/metric.h"

namespace hitmiss {

constexpr std::size_t kMostTerms = 12;

// A model's coefficients, or its predictors at one score. The intercept comes first.
using Terms = std::array<double, kMostTerms>;

// Consecutive rows of a table.
struct Rows {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

// The predictors after the first, for the rows of a block.
using TermColumns = std::array<BlockColumn, kMostTerms - 1>;

// Each predictor after the first moves smoothly, and one way, with the score.
struct LogisticModel {
  std::size_t terms;
  std::function<void(const double* scores, std::size_t size, TermColumns&)> write_predictors;
  bool fixed_slope = false;  // Of two terms, the second is held at 1.
};

// `of_score` gives an array of the predictors after the first.
template <typename OfScore>
LogisticModel logistic_model(OfScore of_score, bool fixed_slope = false) {
  const auto write = [of_score](const double* scores, std::size_t size, TermColumns& columns) {
    with_vectors([=, &columns] {
      for_each_lane(
          0, size,
          [&](std::size_t row) {
            const auto own = of_score(scores[row]);
            for (std::size_t at = 0; at < own.size(); ++at) columns[at][row] = own[at];
          },
          scores);
    });
  };
  return {1 + std::tuple_size_v<decltype(of_score(0.0))>, write, fixed_slope};
}

// Logistic regression of the truth on functions of the score, by Newton's method. The rows must
// hold both classes.
class LogisticFit {
 public:
  LogisticFit(const Sample& sample, Rows rows, LogisticModel model);

  // False where the classes are separated, so that the likelihood has no top.
  bool converged() const { return converged_; }
  std::size_t terms() const { return model_.terms; }

  // Each of these is for the sum of the coefficients times `weights`. With a score's predictors,
  // that is its log-odds.
  double value(const Terms& weights) const;
  double model_variance(const Terms& weights) const;
  // From index 0, for any `rows` of the sample. Those that were not fitted have none.
  void write_influence(const Terms& weights, Rows rows, const Influence& influence) const;

  Terms predictors(double score) const;

  // The fitted probabilities of the rows, from the first.
  const double* fitted();

 private:
  // The log-likelihood with its first and second derivatives.
  struct Surface {
    double height = 0;
    Terms slope{};
    std::array<Terms, kMostTerms> curve{};
  };

  Terms scaled(const Terms& weights) const;
  // These are for at most a block of rows, whose scaled predictors are `columns`.
  void write_columns(const double* scores, std::size_t size, TermColumns& columns) const;
  void write_sums(const TermColumns& columns, const Terms& coefficients, std::size_t size,
                  BlockColumn& sums) const;
  template <typename Body>
  void for_each_chance(const TermColumns& columns, const Terms& coefficients, std::size_t size,
                       Body body) const;
  void add_block(const TermColumns& columns, const Terms& coefficients, const Block& block,
                 Surface& surface) const;
  double height_of(const TermColumns& columns, const Terms& coefficients, const Block& block) const;

  Surface surface_at(const Table& points, const Terms& coefficients, bool with_height) const;
  Terms solve(const Terms& slope) const;
  bool climb(const Table& points, bool is_near);
  bool find_top();

  Sample sample_;  // Of the rows alone.
  Rows rows_;
  LogisticModel model_;
  // Scaled predictors are 0 at the middle row, and within 1 of that.
  Terms centre_{};
  Terms scale_{1, 1};
  Buffer<double> fitted_;
  Terms coefficients_{};
  Surface surface_;
  bool converged_ = false;
};

}  // namespace hitmiss
