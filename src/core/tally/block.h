#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "core/base/vectors.h"
#include "core/tally/sample.h"

namespace hitmiss {

constexpr std::size_t kBlockRows = 256;

// A number for each row of a block, and one past the last.
using BlockColumn = std::array<double, kBlockRows + 1>;

// Gives each row `start` plus the values before it. Taking four rows a step shortens the wait for
// the running sum.
inline void sum_above(const double* values, std::size_t size, double start, BlockColumn& above) {
  std::size_t row = 0;
  for (; row + 4 <= size; row += 4) {
    const double two = values[row] + values[row + 1];
    const double three = two + values[row + 2];
    const double four = three + values[row + 3];
    above[row + 1] = start + values[row];
    above[row + 2] = start + two;
    above[row + 3] = start + three;
    above[row] = start;
    start += four;
  }
  for (; row < size; ++row) {
    above[row] = start;
    start += values[row];
  }
  above[size] = start;
}

// The rows' weights as doubles: their own column if they have one, and otherwise `space`.
inline const double* weights_of(const RowSums& sums, std::size_t size, BlockColumn& space) {
  const Column& column = sums.weight ? sums.weight : sums.cases;
  if (column.reals != nullptr) return column.reals;
  if (column) {
    for_each_lane(
        0, size, [&space, counts = column.integers](std::size_t row) { space[row] = counts[row]; },
        column.integers);
  } else {
    std::fill_n(space.begin(), size, 1);
  }
  return space.data();
}

// A few consecutive rows of a table, as plain arrays that stay in the cache and suit vector
// instructions. Weights are as observed.
struct Block {
  std::size_t begin;
  std::size_t size;
  const double* positive;
  const double* negative;
};

// Calls body(block) down some of a table's rows, with vector instructions.
template <typename Body>
void for_each_block(const Table& table, std::size_t begin, std::size_t end, Body body) {
  with_vectors([&] {
    BlockColumn positive;  // NOLINT: these two are filled before they are read
    BlockColumn negative;
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const std::size_t size = std::min(kBlockRows, end - first);
      body(Block{first, size, weights_of(table.positive.from(first), size, positive),
                 weights_of(table.negative.from(first), size, negative)});
    }
  });
}

struct RankedBlock : Block {
  BlockColumn positives_above;
  BlockColumn negatives_above;
};

// The same down one of a sample's stretches, with the weight above each row.
template <typename Body>
void for_each_ranked_block(const Sample& sample, std::size_t begin, std::size_t end, Body body) {
  ByClass above = sample.weight_above(begin);
  RankedBlock ranked;  // NOLINT: filled before it is read
  for_each_block(sample, begin, end, [&](const Block& block) {
    static_cast<Block&>(ranked) = block;
    sum_above(block.positive, block.size, above.positive, ranked.positives_above);
    sum_above(block.negative, block.size, above.negative, ranked.negatives_above);
    above = {ranked.positives_above[block.size], ranked.negatives_above[block.size]};
    body(ranked);
  });
}

// For each class, the sum over its cases of what `of_score(score)` gives, which must be finite.
template <typename OfScore>
ByClass sum_by_class(const Sample& sample, OfScore of_score) {
  ByClass total;
  sample.by_stretches(
      [&](std::size_t begin, std::size_t end) {
        ByClass part;
        for_each_block(sample, begin, end, [&](const Block& block) {
          BlockColumn positive;  // NOLINT: these two are filled before they are read
          BlockColumn negative;
          for_each_lane(
              0, block.size,
              [&, score = sample.score + block.begin](std::size_t row) {
                const ByClass own = of_score(score[row]);
                positive[row] = block.positive[row] * own.positive;
                negative[row] = block.negative[row] * own.negative;
              },
              sample.score + block.begin);
          const auto sums = sum_lanes(block.size, [&](std::size_t row) {
            return std::array{positive[row], negative[row]};
          });
          part += {sums[0], sums[1]};
        });
        return part;
      },
      [&](const ByClass& part) { total += part; });
  return {total.positive * sample.totals.positive.weight_scale,
          total.negative * sample.totals.negative.weight_scale};
}

}  // namespace hitmiss
