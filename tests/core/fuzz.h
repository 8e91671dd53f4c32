#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "core/base/random.h"
#include "core/base/workers.h"
#include "core/tally/sample.h"

// Seeded random inputs for the core, which scripts/sanitize.sh runs under the sanitizers.
namespace fuzz {

using hitmiss::Random;
using hitmiss::Workers;

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

inline std::size_t below(Random& random, std::size_t limit) { return random.bits() % limit; }

struct Rows {
  std::vector<double> score;
  std::vector<int> truth;  // 1 is positive and 2 negative.
  std::vector<int> group;
  std::vector<double> weight;  // Eighths, so that sums are exact in any order.
  std::size_t groups = 1;
  hitmiss::Direction direction = hitmiss::Direction::higher;
};

// `kind` picks among awkward kinds of score.
Rows draw_rows(Random& random, std::size_t size, std::size_t kind);

// A table's columns, each allocated to its exact size so that a stray access is caught.
struct Counted {
  std::vector<double> score;
  std::vector<std::size_t> starts;
  std::array<std::vector<int>, 2> cases;  // Negatives, then positives.
  std::array<std::vector<double>, 2> weight;
  std::array<std::vector<double>, 2> square;
  std::vector<int> places;

  hitmiss::Table table(std::size_t group, bool weighted, hitmiss::Direction direction) const {
    const std::size_t start = starts[group];
    const auto per_row = [&](std::size_t side) {
      const hitmiss::RowSums all{{cases[side].data()},
                                 {nullptr, weighted ? weight[side].data() : nullptr},
                                 {nullptr, weighted ? square[side].data() : nullptr}};
      return all.from(start);
    };
    return {starts[group + 1] - start, score.data() + start, per_row(1), per_row(0), direction};
  }
};

Counted count_weighted(const Rows& rows, const Workers& workers);

void check_sort(const Rows& rows, const Workers& workers);
void check_merge(Rows rows, const Workers& workers);
void check_combinations(Random& random, std::size_t size, const Workers& workers);
void check_metrics(Random& random, Rows rows, const Workers& workers);
void check_pairs(Random& random, Rows rows, const Workers& workers);
void check_classes(Random& random, const Workers& workers);
void check_workers();

}  // namespace fuzz
