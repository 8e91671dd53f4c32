#include "core/metrics/roc_area.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/vectors.h"

namespace hitmiss {
namespace {

// Some rows' totals, and the pairs among them that a positive wins, doubled so that a tie counts
// one.
template <typename Number>
struct Contest {
  Number positives = 0;
  Number negatives = 0;
  Number doubled_wins = 0;

  void add(Number positive, Number negative) {
    doubled_wins += negative * (2 * positives + positive);
    positives += positive;
    negatives += negative;
  }

  void add(const Contest& below) {
    doubled_wins += below.doubled_wins + 2 * positives * below.negatives;
    positives += below.positives;
    negatives += below.negatives;
  }
};

// A running total would keep the loop from vector instructions, so each lane keeps its own, and
// adds the rows that it has stepped over. Twice a whole table's total fits in 32 bits.
Contest<std::uint64_t> whole_contest(const int* positive, const int* negative, std::size_t size) {
  constexpr std::size_t kLanes = 8;
  Contest<std::uint64_t> contest;
  std::array<std::uint32_t, kLanes> so_far{};
  std::size_t row = 0;
  for (; row < std::min(kLanes, size); ++row) {
    contest.add(positive[row], negative[row]);
    so_far[row] = static_cast<std::uint32_t>(contest.positives);
  }
  std::array<std::uint64_t, kLanes> wins{};
  std::array<std::uint32_t, kLanes> negatives{};
  for (; row + kLanes <= size; row += kLanes) {
    fetch_ahead<kLanes>(positive + row);
    fetch_ahead<kLanes>(negative + row);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const auto* p = reinterpret_cast<const std::uint32_t*>(positive + row + lane);
      const auto losers = static_cast<std::uint32_t>(negative[row + lane]);
      so_far[lane] += p[0] + p[-1] + p[-2] + p[-3] + p[-4] + p[-5] + p[-6] + p[-7];
      wins[lane] += std::uint64_t{losers} * (2 * so_far[lane] - p[0]);
      negatives[lane] += losers;
    }
    contest.positives = so_far.back();
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    contest.doubled_wins += wins[lane];
    contest.negatives += negatives[lane];
  }
  for (; row < size; ++row) contest.add(positive[row], negative[row]);
  return contest;
}

Contest<double> weighted_contest(const Table& table) {
  Contest<double> contest;
  for_each_block(table, 0, table.size, [&](const Block& block) {
    BlockColumn above;  // NOLINT: filled before it is read
    sum_above(block.positive, block.size, 0, above);
    const auto [negatives, wins] = sum_lanes(block.size, [&](std::size_t row) {
      return std::array{block.negative[row], block.negative[row] * (above[row] + above[row + 1])};
    });
    contest.add({above[block.size], negatives, wins});
  });
  return contest;
}

double doubled_wins(const Sample& sample) {
  const auto add_up = [&](auto of_stretch) {
    decltype(of_stretch(0, 0)) contest;
    sample.by_stretches(of_stretch, [&](const auto& part) { contest.add(part); });
    return static_cast<double>(contest.doubled_wins);
  };
  if (!sample.is_whole()) {
    return add_up([&](std::size_t begin, std::size_t end) {
      return weighted_contest(sample.slice(begin, end));
    });
  }
  return add_up([positive = sample.positive.cases.integers,
                 negative = sample.negative.cases.integers](std::size_t begin, std::size_t end) {
    return with_vectors(
        [=] { return whole_contest(positive + begin, negative + begin, end - begin); });
  });
}

// Whether every positive outranks every negative. Most tables are answered in a few rows.
bool is_separated(const Sample& sample) {
  std::size_t row = 0;
  while (row < sample.size && sample.negative.weight_at(row) == 0) ++row;
  while (row < sample.size && sample.positive.weight_at(row) == 0) ++row;
  return row == sample.size;
}

// DeLong's placements, less the AUC, per unit of each class's weight and times `factor`.
Carry write_placements(const Sample& sample, const RankedBlock& block, double factor,
                       const Influence& influence) {
  const ClassTotal& positives = sample.totals.positive;
  const ClassTotal& negatives = sample.totals.negative;
  const ByClass per_weight{factor / positives.weight(), factor / negatives.weight()};
  const ByClass slope{-per_weight.positive / negatives.observed.weight,
                      per_weight.negative / positives.observed.weight};
  return with_vectors([=, &block, positive = block.positive, negative = block.negative] {
    for_each_lane(0, block.size, [&](std::size_t row) {
      const double losses = block.negatives_above[row] + negative[row] / 2;
      const double wins = block.positives_above[row] + positive[row] / 2;
      influence.positive[row] = per_weight.positive + losses * slope.positive;
      influence.negative[row] = wins * slope.negative;
    });
    const auto [sum] = sum_lanes(block.size, [&](std::size_t row) {
      return std::array{negative[row] * influence.negative[row]};
    });
    const double share = sum * negatives.weight_scale / factor;
    return Carry{{}, {-share * per_weight.positive, -share * per_weight.negative}};
  });
}

// The part of a ROC segment that lies in the range: from `enter` to `leave`, as shares of it.
struct Segment {
  std::size_t row;
  double x, y, dx, dy;
  double enter, leave;

  double inside() const { return leave - enter; }
  double middle_x() const { return x + dx * (enter + leave) / 2; }
  double middle_y() const { return y + dy * (enter + leave) / 2; }
};

// The ROC curve over a range of fpr. A range of tpr is the same thing seen from the other corner:
// the classes swap, and the sweep starts from the worst score.
struct PartialRoc {
  const Sample& sample;
  bool mirrored;
  double from;
  double to;
  bool standardized;

  PartialRoc(const Sample& whole, const Parameters& parameters)
      : sample(whole),
        mirrored(parameters[2] != 0),
        from(mirrored ? 1 - parameters[1] : parameters[0]),
        to(mirrored ? 1 - parameters[0] : parameters[1]),
        standardized(parameters[3] != 0) {}

  const ClassTotal& across() const {
    return mirrored ? sample.totals.positive : sample.totals.negative;
  }
  const ClassTotal& up() const {
    return mirrored ? sample.totals.negative : sample.totals.positive;
  }
  double chance_area() const { return (to * to - from * from) / 2; }
  double standard_scale() const { return standardized ? 0.5 / (to - from - chance_area()) : 1; }

  template <typename Body>
  void for_each_segment(Body body) const {
    const RowSums& x_sums = mirrored ? sample.positive : sample.negative;
    const RowSums& y_sums = mirrored ? sample.negative : sample.positive;
    const double width = across().observed.weight;
    const double height = up().observed.weight;
    double x_sum = 0;
    double y_sum = 0;
    for_each_row(sample.size, [&](std::size_t step) {
      const std::size_t row = mirrored ? sample.size - 1 - step : step;
      const double x = x_sum / width;
      const double dx = x_sums.weight_at(row) / width;
      const auto reach = [&](double edge) {
        if (dx > 0) return std::clamp((edge - x) / dx, 0.0, 1.0);
        return x < edge ? 1.0 : 0.0;
      };
      body(Segment{row, x, y_sum / height, dx, y_sums.weight_at(row) / height, reach(from),
                   reach(to)});
      x_sum += x_sums.weight_at(row);
      y_sum += y_sums.weight_at(row);
    });
  }
};

}  // namespace

Value auc(const Sample& sample, const Parameters& /*parameters*/) {
  const double pairs =
      sample.totals.positive.observed.weight * sample.totals.negative.observed.weight;
  // Weights summed in two orders would leave a perfect ranking just short of 1.
  if (pairs > 0 && is_separated(sample)) return {1};
  return {std::min(doubled_wins(sample) / (2 * pairs), 1.0)};
}

Carry auc_influence(const Sample& sample, const RankedBlock& block, const Influence& influence) {
  return write_placements(sample, block, 1, influence);
}

Value gini(const Sample& sample, const Parameters& parameters) {
  return {2 * auc(sample, parameters).number - 1};
}

Carry gini_influence(const Sample& sample, const RankedBlock& block, const Influence& influence) {
  return write_placements(sample, block, 2, influence);
}

Value partial_auc(const Sample& sample, const Parameters& parameters) {
  const PartialRoc roc(sample, parameters);
  if (!(roc.across().observed.weight > 0 && roc.up().observed.weight > 0)) return {};
  double area = 0;
  roc.for_each_segment(
      [&](const Segment& part) { area += part.inside() * part.dx * part.middle_y(); });
  area = std::min(area, roc.to - roc.from);
  if (!roc.standardized) return {area};
  return {std::min(0.5 + (area - roc.chance_area()) * roc.standard_scale(), 1.0)};
}

void partial_auc_influence(const Sample& sample, const Parameters& parameters, double /*estimate*/,
                           const Influence& influence) {
  const PartialRoc roc(sample, parameters);
  double y_from = 0;
  double y_to = 0;
  roc.for_each_segment([&](const Segment& part) {
    y_from += part.dy * part.enter;
    y_to += part.dy * part.leave;
  });

  double* across = roc.mirrored ? influence.positive : influence.negative;
  double* up = roc.mirrored ? influence.negative : influence.positive;
  double across_mean = 0;
  double up_mean = 0;
  roc.for_each_segment([&](const Segment& part) {
    across[part.row] =
        part.enter * y_from + part.inside() * part.middle_y() + (1 - part.leave) * y_to;
    up[part.row] = part.enter * (roc.to - roc.from) + part.inside() * (roc.to - part.middle_x());
    across_mean += across[part.row] * part.dx;
    up_mean += up[part.row] * part.dy;
  });
  for_each_row(sample.size, [&](std::size_t row) {
    across[row] = (across[row] - across_mean) * roc.standard_scale() / roc.across().weight();
    up[row] = (up[row] - up_mean) * roc.standard_scale() / roc.up().weight();
  });
}

}  // namespace hitmiss
