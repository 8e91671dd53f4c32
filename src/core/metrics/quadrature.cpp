#include "core/metrics/quadrature.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/tally/block.h"

namespace hitmiss {
namespace {

// A variance under this leaves too few digits for the third moment.
constexpr double kLeastVariance = 1e-10;

// Sums of weights times the powers 0 to 3 of a place.
using Powers = std::array<double, 4>;

std::array<Powers, 2> sum_powers(const Table& run, double width) {
  std::array<Powers, 2> sums{};
  for_each_block(run, 0, run.size, [&](const Block& block) {
    BlockColumn place;  // NOLINT: filled before it is read
    for_each_lane(
        0, block.size,
        [&place, score = run.score + block.begin, first = run.score[0], width](std::size_t row) {
          place[row] = (score[row] - first) / width;
        },
        run.score + block.begin);
    for (const std::size_t side : {0, 1}) {
      const double* weight = side == 0 ? block.positive : block.negative;
      const Powers own = sum_lanes(block.size, [&](std::size_t row) {
        const double once = weight[row] * place[row];
        const double twice = once * place[row];
        return Powers{weight[row], once, twice, twice * place[row]};
      });
      for (std::size_t power = 0; power < own.size(); ++power) sums[side][power] += own[power];
    }
  });
  return sums;
}

}  // namespace

Quadrature::Quadrature(const Table& table) {
  for (std::size_t begin = 0, end = 0; begin < table.size; begin = end) {
    // The scores at either end lie far apart.
    const std::size_t from_end = std::min(begin, table.size - begin);
    end = begin + std::max<std::size_t>(std::min(from_end / 32, table.size / kRuns), 1);
    const double first = table.score[begin];
    const double width = end - begin > 1 ? table.score[end - 1] - first : 1;
    for (const Powers& sums : sum_powers(table.slice(begin, end), width)) {
      const auto moment = [&](std::size_t power) {
        return sums[0] > 0 ? sums[power] / sums[0] : 0;
      };
      const double mean = moment(1);
      const double variance = moment(2) - mean * mean;
      runs_.push_back(
          {first, width, sums[0], mean, variance, moment(3) - mean * (3 * variance + mean * mean)});
    }
    checkpoint();
  }
}

Table Quadrature::with(Nodes nodes) {
  for (std::vector<double>* column : {&scores_, &positive_, &negative_}) column->clear();
  for (std::size_t at = 0; at < runs_.size(); ++at) {
    const Run& run = runs_[at];
    const auto add = [&](double offset, double share) {
      scores_.push_back(run.first + run.width * std::clamp(run.mean + offset, 0.0, 1.0));
      positive_.push_back(at % 2 == 0 ? run.weight * share : 0);
      negative_.push_back(at % 2 == 0 ? 0 : run.weight * share);
    };
    if (nodes == Nodes::two && run.variance > kLeastVariance) {
      const double lean = run.third / (2 * run.variance);
      const double reach = std::sqrt(run.variance + lean * lean);
      add(lean - reach, (reach + lean) / (2 * reach));
      add(lean + reach, (reach - lean) / (2 * reach));
    } else if (run.weight > 0) {
      add(0, 1);
    }
  }
  Table table;
  table.size = scores_.size();
  table.score = scores_.data();
  table.positive.cases.reals = positive_.data();
  table.negative.cases.reals = negative_.data();
  return table;
}

}  // namespace hitmiss
