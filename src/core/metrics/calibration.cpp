#include "core/metrics/calibration.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/elementary.h"

namespace hitmiss {
namespace {

constexpr Terms kIntercept{1};
constexpr Terms kSlope{0, 1};

// From the first row in which a class has weight to the last. It is empty if there is none.
Rows rows_of(const RowSums& sums, Rows rows) {
  while (rows.size() > 0 && !(sums.weight_at(rows.begin) > 0)) ++rows.begin;
  while (rows.size() > 0 && !(sums.weight_at(rows.end - 1) > 0)) --rows.end;
  return rows;
}

bool holds_both_classes(const Sample& sample, Rows rows) {
  return rows_of(sample.positive, rows).size() > 0 && rows_of(sample.negative, rows).size() > 0;
}

bool is_certain_and_wrong(const Sample& sample) {
  const ByClass wrong = certain_and_wrong(sample);
  return wrong.positive > 0 || wrong.negative > 0;
}

bool has_fit(const Sample& sample, Rows rows, Coefficient coefficient) {
  return coefficient == Coefficient::slope ? why_no_slope(sample, rows) == Reason::none
                                           : holds_both_classes(sample, rows);
}

LogisticFit fit_line(const Sample& sample, const Probabilities& scores, Coefficient coefficient) {
  const auto predictors = [scores](double score) {
    return std::array{finite_log(scores.odds(score))};
  };
  return {sample, scores.rows, logistic_model(predictors, coefficient != Coefficient::slope)};
}

// Leaves the fit in `fit`, if the value needs one.
Value fit_coefficient(const Sample& sample, Coefficient coefficient,
                      std::optional<LogisticFit>& fit) {
  if (!has_both_classes(sample)) return {};
  const bool certain = has_certain_score(sample);
  if (certain && sample.rounded) return {kUndefined, Reason::rounded_to_certain};
  if (is_certain_and_wrong(sample)) return {kUndefined, Reason::certain_score};
  const bool free_slope = coefficient == Coefficient::slope;
  const Reason reason = free_slope ? why_no_slope(sample, {0, sample.size}) : Reason::none;
  if (reason != Reason::none) return {kUndefined, reason};

  // Certain scores rule out a falling line. Where the others call for one, the limit is level.
  const Probabilities scores(sample);
  if (!has_fit(sample, scores.rows, coefficient)) {
    const bool falls = free_slope && holds_both_classes(sample, scores.rows);
    return falls ? Value{0} : Value{kUndefined, Reason::separated};
  }
  fit = fit_line(sample, scores, coefficient);
  if (!fit->converged()) return {kUndefined, Reason::separated};
  const double value = fit->value(free_slope ? kSlope : kIntercept);
  return {free_slope && certain ? std::max(value, 0.0) : value};
}

Map line_map(const LogisticFit& fit, double sign = 1) {
  Map map;
  if (!fit.converged() || sign * fit.value(kSlope) < 0) {
    map.reason = fit.converged() ? Reason::reversed : Reason::separated;
    return map;
  }
  map.intercept = fit.value(kIntercept);
  map.slope = fit.value(kSlope);
  return map;
}

Map no_map(Reason reason) {
  Map map;
  map.reason = reason;
  return map;
}

Map map_of_scores(const Sample& sample) {
  const Rows all{0, sample.size};
  if (std::isinf(sample.score[0]) || std::isinf(sample.score[sample.size - 1])) {
    return no_map(Reason::infinite_score);
  }
  if (const Reason reason = why_no_slope(sample, all); reason != Reason::none)
    return no_map(reason);
  const LogisticFit fit(sample, all,
                        logistic_model([](double score) { return std::array{score}; }));
  return line_map(fit, sample.direction == Direction::higher ? 1 : -1);
}

// The likelihood is concave, so the best map with no negative weight is the free one, or else one
// with a weight at zero that would be negative if it were freed.
Map beta_map(const Sample& sample, const Probabilities& scores) {
  const auto predictors = [scores](double score) {
    score = std::clamp(score, scores.lowest, scores.highest);
    return std::array{finite_log(score), -finite_log_of_rest(score)};
  };
  const LogisticFit both(sample, scores.rows, logistic_model(predictors));
  Map best = line_map(both);
  if (best.reason == Reason::none) {
    best.upper_slope = both.value({0, 0, 1});
    if (best.upper_slope >= 0) return best;
  }
  best = no_map(Reason::reversed);
  double least_loss = kInfinity;
  for (const std::size_t kept : {1, 2}) {
    const auto one = [=](double score) { return std::array{predictors(score)[kept - 1]}; };
    LogisticFit fit(sample, scores.rows, logistic_model(one));
    Map map = line_map(fit);
    if (map.reason != Reason::none) continue;
    double loss = 0;
    const double* chance = fit.fitted();
    for_each_row(scores.rows.size(), [&](std::size_t at) {
      const std::size_t row = scores.rows.begin + at;
      const double positive = sample.positive_weight(row);
      const double negative = sample.negative_weight(row);
      if (positive > 0) loss -= positive * std::log(chance[at]);
      if (negative > 0) loss -= negative * std::log1p(-chance[at]);
    });
    map.upper_slope = kept == 2 ? std::exchange(map.slope, 0) : 0;
    if (loss < least_loss) best = map;
    least_loss = std::min(least_loss, loss);
  }
  return best;
}

Map map_of_probabilities(const Sample& sample, const Probabilities& scores, MapKind kind) {
  if (kind == MapKind::intercept) {
    if (!holds_both_classes(sample, scores.rows)) return no_map(Reason::separated);
    return line_map(fit_line(sample, scores, Coefficient::intercept_at_slope_one));
  }
  Reason reason = why_no_slope(sample, {0, sample.size});
  if (reason == Reason::none && !has_fit(sample, scores.rows, Coefficient::slope))
    reason = Reason::separated;
  if (reason != Reason::none) return no_map(reason);
  return kind == MapKind::beta ? beta_map(sample, scores)
                               : line_map(fit_line(sample, scores, Coefficient::slope));
}

}  // namespace

bool has_both_classes(const Sample& sample) {
  return sample.totals.positive.weight() > 0 && sample.totals.negative.weight() > 0;
}

bool has_certain_score(const Sample& sample) {
  const auto is_certain = [&](std::size_t row) {
    return (sample.score[row] == 0 || sample.score[row] == 1) && sample.weight_at(row) > 0;
  };
  return sample.size > 0 && (is_certain(0) || is_certain(sample.size - 1));
}

ByClass certain_and_wrong(const Sample& sample) {
  const std::size_t last = sample.size - 1;
  return {sample.score[last] == 0 ? sample.positive_weight(last) : 0,
          sample.score[0] == 1 ? sample.negative_weight(0) : 0};
}

Probabilities::Probabilities(const Sample& sample) : rows{0, sample.size} {
  if (rows.size() > 0 && sample.score[0] == 1) ++rows.begin;
  if (rows.size() > 0 && sample.score[rows.end - 1] == 0) --rows.end;
}

Probabilities Probabilities::mended(const Sample& sample) {
  Probabilities scores(sample);
  if (!has_certain_score(sample) || !(sample.rounded || is_certain_and_wrong(sample)))
    return scores;
  const Rows others = std::exchange(scores.rows, {0, sample.size});
  const auto nearest = [&](std::size_t row) { return others.size() > 0 ? sample.score[row] : 0.5; };
  if (others.end < sample.size) scores.lowest = nearest(others.end - 1) / 2;
  if (others.begin > 0) {
    scores.highest = std::min((1 + nearest(others.begin)) / 2, std::nextafter(1.0, 0.0));
  }
  return scores;
}

double Probabilities::logit(double score) const { return std::log(odds(score)); }

Reason why_no_slope(const Sample& sample, Rows rows) {
  const Rows positives = rows_of(sample.positive, rows);
  const Rows negatives = rows_of(sample.negative, rows);
  if (positives.size() == 0 || negatives.size() == 0) return Reason::separated;
  if (std::min(positives.begin, negatives.begin) + 1 == std::max(positives.end, negatives.end)) {
    return Reason::one_score;
  }
  const bool overlap = positives.begin + 1 < negatives.end && negatives.begin + 1 < positives.end;
  return overlap ? Reason::none : Reason::separated;
}

Value calibration_fit(const Sample& sample, Coefficient coefficient) {
  std::optional<LogisticFit> fit;
  return fit_coefficient(sample, coefficient, fit);
}

BlockWriter calibration_influence(const Sample& sample, Coefficient coefficient) {
  const auto fit = std::make_shared<std::optional<LogisticFit>>();
  if (!std::isfinite(fit_coefficient(sample, coefficient, *fit).number)) return {};
  return [=](const Block& block, const Influence& influence) {
    if (fit->has_value()) {
      (*fit)->write_influence(coefficient == Coefficient::slope ? kSlope : kIntercept,
                              {block.begin, block.begin + block.size}, influence);
    } else {
      influence.clear(block.size);
    }
    return Carry{};
  };
}

Map fit_map(const Sample& sample, MapKind kind) {
  if (!has_both_classes(sample)) return {};
  if (kind == MapKind::on_score) return map_of_scores(sample);
  const Probabilities scores = Probabilities::mended(sample);
  Map map = map_of_probabilities(sample, scores, kind);
  if (map.reason == Reason::none && scores.moved()) {
    map.lowest = scores.lowest;
    map.highest = scores.highest;
    map.reason = Reason::moved;
  }
  return map;
}

}  // namespace hitmiss
