#include "core/intervals/tails.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/memory.h"
#include "core/tally/block.h"

namespace hitmiss {
namespace {

// Weights that are equal on paper differ by less than this factor.
constexpr double kAlike = 1 + 1e-9;

double typical_weight(const Sums& cases) {
  return cases.weight > 0 ? cases.square / cases.weight : 0;
}

// An infinite influence belongs to a case that would leave no estimate to bound.
double finite(double influence) { return std::abs(influence) < kInfinity ? influence : 0; }

// Where cases of several sampling rates are mixed, the classes meet among the light ones. This lies
// as far below their mean weight as the typical weight lies above it. Censored cases weigh nothing,
// and leave no mean to go by.
double light_weight(const Sums& cases, const Unit& unit) {
  const double typical = typical_weight(cases);
  return unit.ledger.follow_up ? typical : std::pow(cases.weight / cases.cases, 2) / typical;
}

double ratio_of(const Sums& positives, const Sums& negatives, const Unit& unit) {
  return light_weight(positives, unit) / light_weight(negatives, unit);
}

std::vector<double> ratios_in_strata(const Unit& unit, const Design& design) {
  check_ledger(unit.ledger, design);
  std::map<int, std::array<Sums, 2>> strata;
  unit.for_each_place([&](std::size_t row, std::size_t, bool positive) {
    strata[design.stratum[unit.ledger.cluster[row] - 1]][positive ? 0 : 1] += unit.ledger.sums[row];
  });
  std::vector<double> ratios;
  for (const auto& [stratum, sums] : strata) {
    if (sums[0].weight > 0 && sums[1].weight > 0)
      ratios.push_back(ratio_of(sums[0], sums[1], unit));
  }
  return ratios;
}

// Of the positives and negatives that share a score or are next to each other. A long table gives
// only the first such pair in each of its stretches.
std::vector<double> ratios_of_neighbours(const Unit& unit) {
  constexpr std::size_t kMostPairs = 1024;
  const Table& table = unit.table;
  const std::size_t stride = (table.size + kMostPairs - 1) / kMostPairs;
  std::vector<double> ratios;
  std::array<Sums, 2> above{};
  bool shares_score = false;
  for (std::size_t row = 0; row < table.size; ++row) {
    if (row % kRowsPerCheckpoint == 0) checkpoint();
    const std::array<Sums, 2> own{table.positive[row], table.negative[row]};
    const bool has_positive = own[0].weight > 0;
    if (!has_positive && !(own[1].weight > 0)) continue;
    std::array<Sums, 2> pair = own;
    const std::size_t lacking = has_positive ? 1 : 0;
    shares_score = shares_score || own[lacking].weight > 0;
    if (!(own[lacking].weight > 0) && !(above[1 - lacking].weight > 0))
      pair[lacking] = above[lacking];
    above = own;
    if (!(pair[lacking].weight > 0)) continue;
    ratios.push_back(ratio_of(pair[0], pair[1], unit));
    if (stride == 1) continue;
    row += stride - 1 - row % stride;
    above = {};
  }
  // Classes that are wholly apart may have been sampled by class or by score.
  if (ratios.size() == 1 && !shares_score) ratios.push_back(1);
  return ratios;
}

}  // namespace

// The median ratio and, of two in the middle, the one that makes the unseen case heavier.
ByClass weight_ratios(const Unit& unit, const Design& design) {
  // Whether a case is labelled does not depend on its class, and so nor does its weight.
  if (!unit.table.positive.weight || unit.ledger.follow_up.is_labelling) return {1, 1};
  std::vector<double> ratios;
  if (design.strata > 1) ratios = ratios_in_strata(unit, design);
  if (ratios.empty()) ratios = ratios_of_neighbours(unit);
  ratios.erase(std::remove_if(ratios.begin(), ratios.end(),
                              [](double ratio) { return !(ratio > 0 && ratio < kInfinity); }),
               ratios.end());
  if (ratios.empty()) return {1, 1};
  std::sort(ratios.begin(), ratios.end());
  return {ratios[ratios.size() / 2], 1 / ratios[(ratios.size() - 1) / 2]};
}

bool weights_follow_scores(const Table& table) {
  bool rises = false;
  bool falls = false;
  for (const RowSums* sums : {&table.positive, &table.negative}) {
    double above = 0;
    for (std::size_t row = 0; sums->weight && row < table.size; ++row) {
      if (row % kRowsPerCheckpoint == 0) checkpoint();
      const Sums own = (*sums)[row];
      if (!(own.weight > 0)) continue;
      const double weight = typical_weight(own);
      rises = rises || (above > 0 && weight > above * kAlike);
      falls = falls || weight * kAlike < above;
      if ((rises && falls) || weight * own.cases > own.weight * kAlike) return false;
      above = weight;
    }
  }
  return true;
}

void Tails::add_seen(const RowSums& cases, const double* influence, std::size_t size) {
  for_each_stretch(size, [&](std::size_t begin, std::size_t end) {
    const auto add_rows = [&](auto sums_at) {
      const auto sums = sum_lanes(end - begin, [=](std::size_t at) {
        const double value = finite(influence[begin + at]);
        const Sums own = sums_at(begin + at);
        const double squared = own.square * value * value;
        return std::array{squared, squared * typical_weight(own) * value};
      });
      square += sums[0];
      cube += sums[1];
    };
    if (cases.cases || cases.weight) return add_rows([&](std::size_t row) { return cases[row]; });
    with_vectors([&] { add_rows([](std::size_t) { return Sums{1, 1, 1}; }); });
  });
}

void Tails::add_unseen(const Sums& cases, double influence) {
  const double squared = cases.square * finite(influence) * finite(influence);
  const std::size_t side = influence > 0 ? 1 : 0;
  unseen_square[side] += squared;
  unseen_cube[side] += squared * typical_weight(cases) * std::abs(finite(influence));
}

void Tails::add_block(const Table& table, std::size_t size, const Influence& influence,
                      ByClass shift, ByClass factor, ByClass ratios) {
  const auto add_class = [&](const RowSums& sums, bool positive) {
    const auto pick = [](ByClass both, bool first) {
      return first ? both.positive : both.negative;
    };
    const double* own = positive ? influence.positive : influence.negative;
    const double* other = positive ? influence.negative : influence.positive;
    const ByClass shifts{pick(shift, positive), pick(shift, !positive)};
    const ByClass factors{pick(factor, positive),
                          pick(factor, !positive) * pick(ratios, !positive)};
    const auto add_rows = [&](auto square_at, auto typical_at) {
      const auto seen = sum_lanes(size, [=](std::size_t row) {
        const double value = finite((own[row] + shifts.positive) * factors.positive);
        const double squared = square_at(row) * value * value;
        return std::array{squared, squared * typical_at(row) * value};
      });
      const auto switched = sum_lanes(size, [=](std::size_t row) {
        const double value = finite((other[row] + shifts.negative) * factors.negative);
        const double squared = square_at(row) * value * value;
        const double up = value > 0 ? squared : 0;
        const double step = typical_at(row) * value;
        return std::array{squared - up, up, (up - squared) * step, up * step};
      });
      add({seen[0], seen[1], {switched[0], switched[1]}, {switched[2], switched[3]}});
    };
    BlockColumn space;  // NOLINT: filled before it is read
    const double* weights = weights_of(sums, size, space);
    if (!sums.weight) {
      return add_rows([=](std::size_t row) { return weights[row]; }, [](std::size_t) { return 1; });
    }
    BlockColumn squares;  // NOLINT: these two are filled before they are read
    BlockColumn typical;
    for (std::size_t row = 0; row < size; ++row) {
      squares[row] = sums.square ? sums.square[row] : weights[row] * weights[row];
    }
    for_each_lane(0, size, [&](std::size_t row) {
      typical[row] = squares[row] / (weights[row] + std::numeric_limits<double>::min());
    });
    add_rows([&](std::size_t row) { return squares[row]; },
             [&](std::size_t row) { return typical[row]; });
  };
  with_vectors([&] {
    add_class(table.positive, true);
    add_class(table.negative, false);
  });
}

void Tails::add_table(const Table& table, const Influence& influence, double factor,
                      ByClass ratios) {
  for_each_stretch(table.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      add_block(table.slice(first, end), std::min(kBlockRows, end - first), influence.from(first),
                {}, {factor, factor}, ratios);
    }
  });
}

void Tails::add(const Tails& other) {
  square += other.square;
  cube += other.cube;
  for (const std::size_t side : {0, 1}) {
    unseen_square[side] += other.unseen_square[side];
    unseen_cube[side] += other.unseen_cube[side];
  }
}

// A variance that falls does so by a factor. If the unseen case made the whole move, the variance
// would be `unseen` times the distance, and it is never less. The statistic z solves
// distance + slope (z^2 - 1) / 6 = z sqrt(variance there).
double ScoreStatistic::at(double distance) const {
  if (!(distance > 0 && distance < kInfinity)) return distance;
  const double change = growth * distance;
  const double seen = change < 0 ? variance * std::exp(change / variance) : variance + change;
  const double there = std::max(seen, unseen * distance);
  const double slope = (there - variance) / distance;
  const double shifted = distance - slope / 6;
  return 2 * shifted / (std::sqrt(there) + std::sqrt(there - 2 * slope * shifted / 3));
}

double ScoreStatistic::reach(double quantile) const {
  constexpr int kHalvings = 44;
  double step = quantile * (std::sqrt(variance) + quantile * std::max(growth, unseen)) + unseen;
  double distance = step;
  for (int halving = 0; halving < kHalvings && step > 0; ++halving) {
    distance += at(distance) < quantile ? step : -step;
    step /= 2;
  }
  return distance;
}

bool Blend::write_influence(const Sample& sample, const Influence& influence) const {
  if (!metrics->at(0).write_influence(sample, influence)) return false;
  const std::array<double*, 3> columns{influence.positive, influence.negative, influence.everyone};
  const std::size_t filled = influence.everyone != nullptr ? 3 : 2;
  for (std::size_t at = 0; at < filled && slopes[0] != 1; ++at) {
    for_each_row(sample.size, [&](std::size_t row) { columns[at][row] *= slopes[0]; });
  }
  std::vector<double> next;
  for (std::size_t term = 1; term < metrics->size(); ++term) {
    fill_zeros(next, 3 * sample.size);
    double* first = next.data();
    const Influence own{first, first + sample.size,
                        filled == 3 ? first + 2 * sample.size : nullptr};
    if (!(*metrics)[term].write_influence(sample, own)) return false;
    for (std::size_t at = 0; at < filled; ++at) {
      for_each_row(sample.size, [&](std::size_t row) {
        columns[at][row] += slopes[term] * first[at * sample.size + row];
      });
    }
  }
  to_observed_weight(sample, influence);
  return true;
}

void to_observed_weight(const Sample& sample, const Influence& influence) {
  if (!sample.totals.restated) return;
  const auto restate = [&](double* values, const RowSums& sums, const ClassTotal& total) {
    double sum = 0;
    for_each_row(sample.size,
                 [&](std::size_t row) { sum += sums.weight_at(row) * finite(values[row]); });
    const double mean = sum / total.observed.weight;
    for_each_row(sample.size,
                 [&](std::size_t row) { values[row] = (values[row] - mean) * total.weight_scale; });
  };
  restate(influence.positive, sample.positive, sample.totals.positive);
  restate(influence.negative, sample.negative, sample.totals.negative);
}

Tilt::Tilt(const Unit& unit, const Design& design, const Blend& blend)
    : unit_(unit), ratios_(weight_ratios(unit, design)) {
  const std::size_t size = unit.table.size;
  fill_zeros(influence_, 2 * size);
  const Influence influence{influence_.data(), influence_.data() + size};
  if (blend.write_influence(Sample(unit.table, unit.prevalence), influence))
    tails_.add_table(unit.table, influence, 1, ratios_);
}

Sample Tilt::towards(std::size_t side, double seen, double unseen, double& moved) {
  const std::size_t size = unit_.table.size;
  const double sign = side == 0 ? -1 : 1;
  const double pull = tails_.square > 0 ? seen / tails_.square : 0;
  const double share = tails_.unseen_cube.at(side) > 0 ? unseen / tails_.unseen_cube[side] : 0;
  fill_zeros(weights_, 2 * size);
  moved = 0;
  for_each_row(2 * size, [&](std::size_t entry) {
    const bool positive = entry < size;
    const std::size_t row = positive ? entry : entry - size;
    const Sums own = (positive ? unit_.table.positive : unit_.table.negative)[row];
    const Sums other = (positive ? unit_.table.negative : unit_.table.positive)[row];
    const double influence = sign * finite(influence_[entry]);
    // A weight that falls does so by a factor, and so stays above zero.
    const double rise = pull * typical_weight(own) * influence;
    double added = own.weight * (rise > 0 ? rise : std::expm1(rise));
    if (influence > 0) {
      const double ratio = positive ? ratios_.positive : ratios_.negative;
      added +=
          share * other.square * std::pow(ratio * influence, 2) * ratio * typical_weight(other);
    }
    weights_[entry] = own.weight + added;
    moved += added * influence;
  });
  Table table = unit_.table;
  table.positive = {{nullptr, weights_.data()}, {}, {}};
  table.negative = table.positive.from(size);
  return {table, unit_.prevalence};
}

}  // namespace hitmiss
