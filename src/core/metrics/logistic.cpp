#include "core/metrics/logistic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/elementary.h"
#include "core/metrics/quadrature.h"

namespace hitmiss {
namespace {

constexpr int kMostIterations = 200;
constexpr double kConverged = 1e-8;
// Where the two quadratures agree to this, the finer is good to about its square.
constexpr double kAgreed = 1e-5;
// A step that moves no log-odds by more than this always climbs.
constexpr double kSafeStep = 0.2;

double dot(const Terms& first, const Terms& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

double length(const Terms& terms) {
  double sum = 0;
  for (const double term : terms) sum += std::abs(term);
  return sum;
}

// Calls body(rows) for blocks that cover `all`.
template <typename Body>
void in_blocks(Rows all, Body body) {
  for (std::size_t begin = all.begin; begin < all.end; begin += kBlockRows) {
    body(Rows{begin, std::min(begin + kBlockRows, all.end)});
  }
}

}  // namespace

LogisticFit::LogisticFit(const Sample& sample, Rows rows, LogisticModel model)
    : sample_(sample), rows_(rows), model_(std::move(model)) {
  static_cast<Table&>(sample_) = sample.slice(rows.begin, rows.end);
  const std::size_t width = model_.terms - 1;
  centre_ = predictors(sample_.score[sample_.size / 2]);
  centre_[0] = 0;
  const Terms best = predictors(sample_.score[0]);
  const Terms worst = predictors(sample_.score[sample_.size - 1]);
  for (std::size_t term = 1; term <= width && !model_.fixed_slope; ++term) {
    scale_[term] =
        std::max(std::abs(best[term] - centre_[term]), std::abs(worst[term] - centre_[term]));
  }
  converged_ = find_top();
}

// A long table is fitted by quadrature, and row by row only if that is too coarse for it.
bool LogisticFit::find_top() {
  const Terms start{std::log(sample_.totals.positive.weight() / sample_.totals.negative.weight()),
                    model_.fixed_slope ? 1.0 : 0.0};
  coefficients_ = start;
  if (sample_.size <= 32 * Quadrature::kRuns) return climb(sample_, false);
  Quadrature quadrature(sample_);
  bool is_near = climb(quadrature.with(Quadrature::Nodes::one), false);
  Terms gap = coefficients_;
  is_near = is_near && climb(quadrature.with(Quadrature::Nodes::two), true);
  for (std::size_t term = 0; term < gap.size(); ++term) gap[term] -= coefficients_[term];
  if (is_near && length(gap) <= kAgreed * (1 + length(coefficients_))) return true;
  if (is_near && climb(sample_, true)) return true;
  coefficients_ = start;
  return climb(sample_, false);
}

Terms LogisticFit::predictors(double score) const {
  TermColumns columns;  // NOLINT: filled before it is read
  model_.write_predictors(&score, 1, columns);
  Terms own{1};
  for (std::size_t term = 1; term < model_.terms; ++term) own[term] = columns[term - 1][0];
  return own;
}

void LogisticFit::write_columns(const double* scores, std::size_t size,
                                TermColumns& columns) const {
  model_.write_predictors(scores, size, columns);
  for (std::size_t term = 1; term < model_.terms; ++term) {
    with_vectors([&own = columns[term - 1], centre = centre_[term], scale = scale_[term], size] {
      for_each_lane(0, size, [&](std::size_t row) { own[row] = (own[row] - centre) / scale; });
    });
  }
}

// The sum of each row's predictors times the coefficients.
void LogisticFit::write_sums(const TermColumns& columns, const Terms& coefficients,
                             std::size_t size, BlockColumn& sums) const {
  for_each_lane(0, size, [&, first = coefficients[0]](std::size_t row) { sums[row] = first; });
  for (std::size_t term = 1; term < model_.terms; ++term) {
    for_each_lane(0, size,
                  [&, x = columns[term - 1].data(), factor = coefficients[term]](std::size_t row) {
                    sums[row] += factor * x[row];
                  });
  }
}

// Calls body(index from 0, its chances), with vector instructions.
template <typename Body>
void LogisticFit::for_each_chance(const TermColumns& columns, const Terms& coefficients,
                                  std::size_t size, Body body) const {
  with_vectors([&] {
    BlockColumn log_odds;  // NOLINT: filled before it is read
    write_sums(columns, coefficients, size, log_odds);
    for_each_lane(0, size, [&](std::size_t row) {
      log_odds[row] = std::min(std::max(log_odds[row], -kMostLogOdds), kMostLogOdds);
    });
    for_each_lane(0, size, [&, body](std::size_t row) { body(row, chances_of(log_odds[row])); });
  });
}

// Adds to the derivatives.
void LogisticFit::add_block(const TermColumns& columns, const Terms& coefficients,
                            const Block& block, Surface& surface) const {
  const ByClass scale{sample_.totals.positive.weight_scale, sample_.totals.negative.weight_scale};
  BlockColumn residual;  // NOLINT: these two are filled before they are read
  BlockColumn curve;
  for_each_chance(columns, coefficients, block.size,
                  [&, block, scale](std::size_t row, Chances chances) {
                    const double positive = block.positive[row] * scale.positive;
                    const double negative = block.negative[row] * scale.negative;
                    residual[row] = positive * chances.against - negative * chances.of;
                    curve[row] = (positive + negative) * chances.of * chances.against;
                  });
  const auto add = [&](std::size_t term, auto x) {
    const auto sums = sum_lanes(block.size, [&](std::size_t row) {
      return std::array{residual[row] * x(row), curve[row] * x(row)};
    });
    surface.slope[term] += sums[0];
    surface.curve[term][0] += sums[1];
  };
  add(0, [](std::size_t) { return 1.0; });
  for (std::size_t term = 1; term < model_.terms; ++term) {
    const double* x = columns[term - 1].data();
    add(term, [x](std::size_t row) { return x[row]; });
    for (std::size_t other = 1; other <= term; ++other) {
      surface.curve[term][other] +=
          sum_lanes(block.size, [&, y = columns[other - 1].data()](std::size_t row) {
            return std::array{curve[row] * x[row] * y[row]};
          })[0];
    }
  }
}

double LogisticFit::height_of(const TermColumns& columns, const Terms& coefficients,
                              const Block& block) const {
  BlockColumn log_odds;  // NOLINT: filled before it is read
  write_sums(columns, coefficients, block.size, log_odds);
  double height = 0;
  for (std::size_t row = 0; row < block.size; ++row) {
    const double positive = block.positive[row] * sample_.totals.positive.weight_scale;
    const double negative = block.negative[row] * sample_.totals.negative.weight_scale;
    height -= (positive + negative) * std::log1p(std::exp(-std::abs(log_odds[row]))) +
              (log_odds[row] > 0 ? negative : -positive) * log_odds[row];
  }
  return height;
}

LogisticFit::Surface LogisticFit::surface_at(const Table& points, const Terms& coefficients,
                                             bool with_height) const {
  Surface total;
  points.by_stretches(
      [&](std::size_t begin, std::size_t end) {
        Surface part;
        TermColumns columns;  // NOLINT: filled before it is read
        for_each_block(points, begin, end, [&](const Block& block) {
          write_columns(points.score + block.begin, block.size, columns);
          add_block(columns, coefficients, block, part);
          if (with_height) part.height += height_of(columns, coefficients, block);
        });
        return part;
      },
      [&](const Surface& part) {
        total.height += part.height;
        for (std::size_t term = 0; term < model_.terms; ++term) {
          total.slope[term] += part.slope[term];
          for (std::size_t other = 0; other <= term; ++other) {
            total.curve[term][other] += part.curve[term][other];
          }
        }
      });
  if (!with_height) total.height = kUndefined;
  return total;
}

// Divides by the curvature, with Cholesky's method. NaN where it is flat in some direction.
Terms LogisticFit::solve(const Terms& slope) const {
  const std::size_t size = model_.fixed_slope ? 1 : model_.terms;
  std::array<Terms, kMostTerms> root = surface_.curve;
  Terms move{};
  for (std::size_t row = 0; row < size; ++row) {
    move[row] = slope[row];
    for (std::size_t column = 0; column <= row; ++column) {
      double& entry = root[row][column];
      for (std::size_t at = 0; at < column; ++at) entry -= root[row][at] * root[column][at];
      if (column < row) {
        entry /= root[column][column];
        move[row] -= entry * move[column];
      } else {
        entry = entry > 1e-14 * surface_.curve[row][row] ? std::sqrt(entry) : kUndefined;
      }
    }
    move[row] /= root[row][row];
  }
  for (std::size_t row = size; row-- > 0;) {
    for (std::size_t later = row + 1; later < size; ++later) {
      move[row] -= root[later][row] * move[later];
    }
    move[row] /= root[row][row];
  }
  return move;
}

bool LogisticFit::climb(const Table& points, bool is_near) {
  surface_ = surface_at(points, coefficients_, !is_near);
  double stride = 1;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const Terms move = solve(surface_.slope);
    if (!std::isfinite(length(move))) return false;
    Terms next = coefficients_;
    for (std::size_t term = 0; term < next.size(); ++term) next[term] += stride * move[term];
    if (length(move) <= kConverged * (1 + length(coefficients_))) {
      coefficients_ = next;
      return true;
    }
    const bool is_safe = length(move) < kSafeStep;
    if (!is_safe && std::isnan(surface_.height)) surface_ = surface_at(points, coefficients_, true);
    const Surface there = surface_at(points, next, !is_safe);
    if (is_safe || there.height >= surface_.height * (1 + 1e-9)) {
      coefficients_ = next;
      surface_ = there;
      stride = 1;
    } else {
      stride /= 4;
    }
  }
  return false;
}

Terms LogisticFit::scaled(const Terms& weights) const {
  Terms own{};
  for (std::size_t term = 0; term < model_.terms; ++term) {
    own[term] = (weights[term] - weights[0] * centre_[term]) / scale_[term];
  }
  return own;
}

double LogisticFit::value(const Terms& weights) const {
  return dot(scaled(weights), coefficients_);
}

double LogisticFit::model_variance(const Terms& weights) const {
  return dot(scaled(weights), solve(scaled(weights)));
}

const double* LogisticFit::fitted() {
  if (fitted_.data() == nullptr) {
    fitted_.reserve(sample_.size);
    const auto write = [&](std::size_t begin, std::size_t end) {
      in_blocks({begin, end}, [&](Rows block) {
        TermColumns columns;  // NOLINT: filled before it is read
        write_columns(sample_.score + block.begin, block.size(), columns);
        for_each_chance(columns, coefficients_, block.size(),
                        [own = &fitted_[block.begin]](std::size_t row, Chances chances) {
                          own[row] = chances.of;
                        });
      });
      return 0;
    };
    sample_.by_stretches(write, [](int) {});
  }
  return fitted_.data();
}

void LogisticFit::write_influence(const Terms& weights, Rows rows,
                                  const Influence& influence) const {
  const std::size_t first = std::clamp(rows_.begin, rows.begin, rows.end);
  const std::size_t last = std::clamp(rows_.end, first, rows.end);
  influence.clear(first - rows.begin);
  influence.from(last - rows.begin).clear(rows.end - last);
  const Terms move = solve(scaled(weights));
  for_each_stretch(last - first, [&](std::size_t begin, std::size_t end) {
    in_blocks({first + begin, first + end}, [&](Rows block) {
      TermColumns columns;  // NOLINT: these two are filled before they are read
      BlockColumn leverage;
      write_columns(sample_.score + (block.begin - rows_.begin), block.size(), columns);
      with_vectors([&] { write_sums(columns, move, block.size(), leverage); });
      for_each_chance(
          columns, coefficients_, block.size(),
          [&, to = influence.from(block.begin - rows.begin)](std::size_t row, Chances chances) {
            to.positive[row] = leverage[row] * chances.against;
            to.negative[row] = -leverage[row] * chances.of;
          });
    });
  });
}

}  // namespace hitmiss
