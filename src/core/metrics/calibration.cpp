#include "core/metrics/calibration.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory.h"

namespace hitmiss {
namespace {

constexpr int kMostIterations = 200;
constexpr double kConverged = 1e-9;

double row_weight(const Sample& sample, std::size_t row) {
  return sample.positive_weight(row) + sample.negative_weight(row);
}

// The slope exists only if neither class lies wholly at or above the other.
Reason why_no_slope(const Sample& sample) {
  struct Span {
    std::size_t first;
    std::size_t last = 0;
  };
  const auto span_of = [&](const RowSums& per_row) {
    Span span{sample.size};
    for_each_row(sample.size, [&](std::size_t row) {
      if (per_row.cases[row] > 0) span = {std::min(span.first, row), row};
    });
    return span;
  };
  const Span positives = span_of(sample.positive);
  const Span negatives = span_of(sample.negative);
  if (std::min(positives.first, negatives.first) == std::max(positives.last, negatives.last)) {
    return Reason::one_score;
  }
  const bool overlap = positives.first < negatives.last && negatives.first < positives.last;
  return overlap ? Reason::none : Reason::separated;
}

// The rows whose logits are finite. A score of 0 or 1 that is right fits every rising line
// perfectly, so it has no say in which is best.
struct Uncertain {
  std::size_t first = 0;
  Sample sample;

  explicit Uncertain(const Sample& whole) : sample(whole) {
    first = whole.size > 0 && whole.score[0] == 1 ? 1 : 0;
    const std::size_t last = whole.size > 0 && whole.score[whole.size - 1] == 0 ? 1 : 0;
    if (first + last == 0) return;
    sample.size -= first + last;
    sample.score += first;
    sample.positive = whole.positive.from(first);
    sample.negative = whole.negative.from(first);
    const Totals left = Sample(sample, kUndefined).totals;
    sample.totals.positive.observed = left.positive.observed;
    sample.totals.negative.observed = left.negative.observed;
  }
};

bool has_both_classes(const Sample& sample) {
  return sample.totals.positive.weight() > 0 && sample.totals.negative.weight() > 0;
}

bool is_certain_and_wrong(const Sample& sample) {
  const std::size_t last = sample.size - 1;
  return (sample.score[0] == 1 && sample.negative_weight(0) > 0) ||
         (sample.score[last] == 0 && sample.positive_weight(last) > 0);
}

bool has_fit(const Sample& sample, Coefficient coefficient) {
  return has_both_classes(sample) &&
         (coefficient != Coefficient::slope || why_no_slope(sample) == Reason::none);
}

// Newton's method on log-odds = intercept + slope * (logit of the score - their mean).
class LogisticFit {
 public:
  LogisticFit(const Sample& sample, Coefficient coefficient)
      : sample_(sample), free_slope_(coefficient == Coefficient::slope), logits_(sample.size) {
    for_each_row(sample.size, [&](std::size_t row) {
      const double weight = row_weight(sample, row);
      const double score = sample.score[row];
      logits_[row] = weight > 0 ? std::log(score / (1 - score)) : 0;
      centre_ += logits_[row] * weight / sample.totals.weight();
    });
    for_each_row(sample.size, [&](std::size_t row) { logits_[row] -= centre_; });
    line_ = {std::log(sample.totals.positive.weight() / sample.totals.negative.weight()),
             free_slope_ ? 0.0 : 1.0};
    converged_ = climb();
  }

  Value value() const {
    if (!converged_) return {kUndefined, Reason::separated};
    return {free_slope_ ? line_.slope : line_.intercept - centre_};
  }

  void write_influence(const Influence& influence) const {
    for_each_row(sample_.size, [&](std::size_t row) {
      const double fitted = 1 / (1 + std::exp(-line_.intercept - line_.slope * logits_[row]));
      const Line move = solve(1, logits_[row]);
      const double leverage = free_slope_ ? move.slope : move.intercept;
      influence.positive[row] = leverage * (1 - fitted);
      influence.negative[row] = -leverage * fitted;
    });
  }

 private:
  struct Line {
    double intercept;
    double slope;
  };

  // The log-likelihood with its first and second derivatives.
  struct Surface {
    double height = 0;
    double residual = 0, residual_x = 0;
    double curve = 0, curve_x = 0, curve_xx = 0;
  };

  Surface surface_at(const Line& line) const {
    Surface surface;
    for_each_row(sample_.size, [&](std::size_t row) {
      const double positive = sample_.positive_weight(row);
      const double negative = sample_.negative_weight(row);
      const double x = logits_[row];
      const double log_odds = line.intercept + line.slope * x;
      const double odds_against = std::exp(-std::abs(log_odds));
      const double likelier = 1 / (1 + odds_against);
      const double rarer = odds_against * likelier;
      const double residual = log_odds > 0 ? positive * rarer - negative * likelier
                                           : positive * likelier - negative * rarer;
      const double curve = (positive + negative) * likelier * rarer;
      surface.height -= (positive + negative) * std::log1p(odds_against) +
                        (log_odds > 0 ? negative : -positive) * log_odds;
      surface.residual += residual;
      surface.residual_x += residual * x;
      surface.curve += curve;
      surface.curve_x += curve * x;
      surface.curve_xx += curve * x * x;
    });
    return surface;
  }

  Line solve(double residual, double residual_x) const {
    if (!free_slope_) return {residual / surface_.curve, 0};
    const double mean_x = surface_.curve_x / surface_.curve;
    const double slope =
        (residual_x - mean_x * residual) / (surface_.curve_xx - mean_x * surface_.curve_x);
    return {residual / surface_.curve - mean_x * slope, slope};
  }

  bool climb() {
    surface_ = surface_at(line_);
    double stride = 1;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const Line move = solve(surface_.residual, surface_.residual_x);
      const Line next{line_.intercept + stride * move.intercept, line_.slope + stride * move.slope};
      if (std::abs(move.intercept) + std::abs(move.slope) <=
          kConverged * (1 + std::abs(line_.intercept) + std::abs(line_.slope))) {
        line_ = next;
        return true;
      }
      const Surface there = surface_at(next);
      if (there.height >= surface_.height * (1 + kConverged)) {
        line_ = next;
        surface_ = there;
        stride = 1;
      } else {
        stride /= 4;
      }
    }
    return false;
  }

  const Sample& sample_;
  bool free_slope_;
  Buffer<double> logits_;
  double centre_ = 0;
  Line line_{};
  Surface surface_;
  bool converged_ = false;
};

}  // namespace

std::vector<Bin> calibration_bins(const Sample& sample, double bins) {
  if (std::isnan(sample.totals.weight()))
    return {{{}, {}, kUndefined, kUndefined, kUndefined, kUndefined}};
  std::vector<Bin> filled;
  double below = 0;
  double current = -1;
  for_each_row(sample.size, [&](std::size_t step) {
    const std::size_t row = sample.size - 1 - step;
    const double cases = sample.cases_at(row);
    if (!(cases > 0)) return;
    const double bin = std::floor(bins * (below + cases / 2) / sample.totals.cases());
    if (bin != current) filled.emplace_back();
    current = bin;
    below += cases;
    Bin& last = filled.back();
    last.positives += sample.positive[row];
    last.negatives += sample.negative[row];
    last.cases += cases;
    last.weight += row_weight(sample, row);
    last.observed += sample.positive_weight(row);
    last.predicted += row_weight(sample, row) * sample.score[row];
  });
  for (Bin& bin : filled) {
    bin.observed /= bin.weight;
    bin.predicted /= bin.weight;
  }
  return filled;
}

bool has_certain_score(const Sample& sample) {
  const auto is_certain = [&](std::size_t row) {
    return (sample.score[row] == 0 || sample.score[row] == 1) && row_weight(sample, row) > 0;
  };
  return sample.size > 0 && (is_certain(0) || is_certain(sample.size - 1));
}

Value calibration_fit(const Sample& sample, Coefficient coefficient) {
  if (!has_both_classes(sample)) return {};
  const bool certain = has_certain_score(sample);
  if (certain && sample.rounded) return {kUndefined, Reason::rounded_to_certain};
  if (is_certain_and_wrong(sample)) return {kUndefined, Reason::certain_score};
  const bool free_slope = coefficient == Coefficient::slope;
  const Reason reason = free_slope ? why_no_slope(sample) : Reason::none;
  if (reason != Reason::none) return {kUndefined, reason};
  if (!certain) return LogisticFit(sample, coefficient).value();

  // Certain scores rule out a falling line. Where the others call for one, the limit is level.
  const Sample rest = Uncertain(sample).sample;
  if (!has_fit(rest, coefficient)) {
    const bool falls = free_slope && has_both_classes(rest);
    return falls ? Value{0} : Value{kUndefined, Reason::separated};
  }
  const Value fit = LogisticFit(rest, coefficient).value();
  return free_slope && fit.number < 0 ? Value{0} : fit;
}

void calibration_influence(const Sample& sample, Coefficient coefficient,
                           const Influence& influence) {
  if (!has_certain_score(sample)) {
    return LogisticFit(sample, coefficient).write_influence(influence);
  }
  for_each_row(sample.size,
               [&](std::size_t row) { influence.positive[row] = influence.negative[row] = 0; });
  const Uncertain rest(sample);
  if (!has_fit(rest.sample, coefficient)) return;
  LogisticFit(rest.sample, coefficient)
      .write_influence({influence.positive + rest.first, influence.negative + rest.first});
}

}  // namespace hitmiss
