#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "core/tally/sample.h"

namespace hitmiss {

using Parameters = std::array<double, 4>;

// Why a value is undefined or infinite, where an empty class or decision does not explain it.
enum class Reason {
  none,
  certain_and_wrong,
  certain_score,
  rounded_to_certain,
  one_score,
  separated
};

struct Value {
  double number = kUndefined;
  Reason reason = Reason::none;
};

// How fast a metric moves with the weight of each class at each score. Variances, paired tests
// and averages over classes are all sums of these.
struct Influence {
  double* positive;
  double* negative;
};

using CountFunction = void (*)(const Cells*, std::size_t size, const Parameters&, double* values);
using ScoreFunction = Value (*)(const Sample&, const Parameters&);
using InfluenceFunction = void (*)(const Sample&, const Parameters&, double estimate,
                                   const Influence&);

// A built-in metric with its parameters. It reads either the cells or the scores.
struct Metric {
  CountFunction from_cells = nullptr;
  ScoreFunction from_scores = nullptr;
  InfluenceFunction influence = nullptr;  // Null where the metric is not smooth.
  Parameters parameters{};

  explicit operator bool() const { return from_cells != nullptr || from_scores != nullptr; }

  double of(const Cells& cells) const {
    double value = kUndefined;
    from_cells(&cells, 1, parameters, &value);
    return value;
  }
};

// Each gives an empty Metric for a name that it does not know.
Metric find_count_metric(std::string_view name);
Metric find_ranking_metric(std::string_view name);
Metric find_probability_metric(std::string_view name);

}  // namespace hitmiss
