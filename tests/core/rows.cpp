#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "fuzz.h"

namespace fuzz {
namespace {

enum class Kind {
  uniform,
  ties,
  giant_tie,
  skewed,
  piled,
  last_bit,
  extreme,
  any_bits,
  integer,
  count
};

double draw_score(Random& random, Kind kind) {
  using Limits = std::numeric_limits<double>;
  const double sign = below(random, 2) == 0 ? 1 : -1;
  switch (kind) {
    case Kind::ties:
      return std::round(random.uniform() * 10) / 10;
    case Kind::giant_tie:
      return below(random, 10) > 0 ? 0.5 : random.uniform();
    case Kind::skewed:
      return std::exp(150 * random.normal());
    case Kind::piled:
      return 1 / (1 + std::exp(15 * random.normal()));
    case Kind::last_bit:
      return sign * (1 + static_cast<double>(below(random, 3000)) * Limits::epsilon());
    case Kind::extreme: {
      const std::array ends{0.0, Limits::denorm_min(), 2.0, Limits::max(), Limits::infinity()};
      return sign * ends[below(random, ends.size())];
    }
    case Kind::any_bits: {
      const std::uint64_t bits = random.bits();
      double score = 0;
      std::memcpy(&score, &bits, sizeof score);
      return std::isnan(score) ? 0 : score;
    }
    case Kind::integer:
      return sign * static_cast<double>(below(random, std::numeric_limits<int>::max()));
    default:
      return random.uniform();
  }
}

}  // namespace

Rows draw_rows(Random& random, std::size_t size, std::size_t kind) {
  const auto scores = static_cast<Kind>(kind % static_cast<std::size_t>(Kind::count));
  const double prevalence = std::array{0.0, 0.01, 0.3, 0.3, 0.5, 1.0}[below(random, 6)];
  Rows rows;
  rows.groups = std::array<std::size_t, 4>{1, 1, 3, 200}[below(random, 4)];
  if (below(random, 2) == 0) rows.direction = hitmiss::Direction::lower;
  for (std::size_t row = 0; row < size; ++row) {
    rows.score.push_back(draw_score(random, scores));
    rows.truth.push_back(random.uniform() < prevalence ? 1 : 2);
    rows.group.push_back(static_cast<int>(1 + below(random, rows.groups)));
    rows.weight.push_back(static_cast<double>(1 + below(random, 40)) / 8);
  }
  if (below(random, 3) == 0) {
    std::sort(rows.score.begin(), rows.score.end());
    // Nearly in order is not in order.
    if (below(random, 3) == 0)
      std::swap(rows.score[below(random, size)], rows.score[below(random, size)]);
  }
  // Spare capacity would hide a read past the end.
  rows.score.shrink_to_fit();
  rows.truth.shrink_to_fit();
  rows.group.shrink_to_fit();
  rows.weight.shrink_to_fit();
  return rows;
}

}  // namespace fuzz
