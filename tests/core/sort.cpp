// The core's sorts, against std::sort.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/base/mask.h"
#include "core/counting/combinations.h"
#include "core/counting/count_scores.h"
#include "core/counting/few_scores.h"
#include "core/tally/merge.h"
#include "fuzz.h"

namespace fuzz {
namespace {

Counted count_slowly(const Rows& rows) {
  const double sign = rows.direction == hitmiss::Direction::higher ? -1 : 1;
  std::vector<std::tuple<int, double, std::size_t>> order;
  for (std::size_t row = 0; row < rows.score.size(); ++row) {
    order.emplace_back(rows.group[row], sign * rows.score[row], row);
  }
  std::sort(order.begin(), order.end());

  Counted counted;
  counted.places.resize(order.size());
  counted.starts.resize(rows.groups + 1);
  std::pair<int, double> previous{0, 0};
  for (const auto& [group, key, row] : order) {
    if (std::exchange(previous, {group, key}) != std::pair(group, key)) {
      counted.score.push_back(rows.score[row]);
      ++counted.starts[group];
      for (const std::size_t side : {0, 1}) {
        counted.cases[side].push_back(0);
        counted.weight[side].push_back(0);
        counted.square[side].push_back(0);
      }
    }
    const std::size_t side = rows.truth[row] == 1 ? 1 : 0;
    ++counted.cases[side].back();
    counted.weight[side].back() += rows.weight[row];
    counted.square[side].back() += rows.weight[row] * rows.weight[row];
    counted.places[row] = static_cast<int>(counted.score.size());
  }
  std::partial_sum(counted.starts.begin(), counted.starts.end(), counted.starts.begin());
  return counted;
}

hitmiss::TableDestination make_room(Counted& counted) {
  const std::size_t size = counted.starts.back();
  counted.score.resize(size);
  hitmiss::TableDestination destination;
  destination.score = counted.score.data();
  for (const std::size_t side : {0, 1}) {
    counted.cases[side].resize(size);
    counted.weight[side].resize(size);
    counted.square[side].resize(size);
    destination.classes[side] = {counted.cases[side].data(), nullptr, counted.weight[side].data(),
                                 counted.square[side].data()};
  }
  return destination;
}

void require_same_cases(const Counted& found, const Counted& expected) {
  require(found.score == expected.score, "the distinct scores");
  require(found.starts == expected.starts, "the groups' starts");
  require(found.cases == expected.cases, "the cases at each score");
}

// The hash table may decline, but must never be wrong.
void check_hashing(const Rows& rows, const hitmiss::ScoredRows& scored, const Workers& workers) {
  const auto few = hitmiss::count_few_scores(scored, workers);
  if (!few) return;
  Counted hashed;
  hashed.starts = {0, few->size()};
  for (const hitmiss::ScoreCount& count : *few) {
    hashed.score.push_back(count.score);
    for (const std::size_t side : {0, 1}) hashed.cases[side].push_back(count.cases[side]);
  }
  require_same_cases(hashed, count_slowly(rows));
}

// Sorts as the bindings do, and has `write` fill the table.
template <typename Item, typename Write>
Counted count(const Rows& rows, hitmiss::Column score, const Workers& workers, Write write) {
  const std::size_t size = rows.score.size();
  std::vector<std::uint64_t> mask(hitmiss::mask_words(size));
  require(hitmiss::mark_equal(rows.truth.data(), size, 1, 2, mask.data(), workers), "two classes");
  const int* group = rows.groups > 1 ? rows.group.data() : nullptr;
  const hitmiss::ScoredRows scored{size,  score,       rows.direction,    mask.data(),
                                   group, rows.groups, rows.weight.data()};
  if constexpr (std::is_same_v<Item, hitmiss::Key>) check_hashing(rows, scored, workers);
  std::vector<Item> items(size);
  hitmiss::SortedRows<Item> sorted(scored, items.data(), workers);

  Counted counted;
  for (std::size_t at = 0; at <= rows.groups; ++at) {
    counted.starts.push_back(sorted.group_start(at));
  }
  counted.places.resize(size);
  write(sorted, make_room(counted), counted.places.data());
  return counted;
}

Counted count_plain(const Rows& rows, hitmiss::Column score, const Workers& workers) {
  return count<hitmiss::Key>(rows, score, workers, [](auto& sorted, const auto& destination, int*) {
    hitmiss::count_scores(sorted, destination);
  });
}

bool is_integer(double score) {
  return std::abs(score) <= std::numeric_limits<int>::max() && score == std::floor(score);
}

}  // namespace

Counted count_weighted(const Rows& rows, const Workers& workers) {
  const hitmiss::RowSums per_row{{}, {nullptr, rows.weight.data()}, {}};
  return count<hitmiss::KeyedRow>(rows, {nullptr, rows.score.data()}, workers,
                                  [&](auto& sorted, const auto& destination, int* places) {
                                    hitmiss::sum_scores(sorted, per_row, destination, places);
                                  });
}

namespace {

void check_order(const Rows& rows, const Counted& expected, const Workers& workers) {
  const std::size_t size = rows.score.size();
  std::vector<std::array<int, 4>> wanted(size);
  std::vector<int> other(size);
  for (std::size_t row = 0; row < size; ++row) {
    other[row] = static_cast<int>(1 + row * 7919 % 1009);
    wanted[row] = {rows.group[row], rows.truth[row], expected.places[row], other[row]};
  }
  std::sort(wanted.begin(), wanted.end());

  std::vector<std::vector<int>> found(4, std::vector<int>(size));
  const hitmiss::OrderedColumns ordered{
      found[1].data(),
      found[2].data(),
      {{other.data(), found[3].data()}, {rows.group.data(), found[0].data()}}};
  require_same_cases(count<hitmiss::KeyedRow>(rows, {nullptr, rows.score.data()}, workers,
                                              [&](auto& sorted, const auto& destination, int*) {
                                                hitmiss::sum_scores_in_order(sorted, {},
                                                                             destination, ordered);
                                              }),
                     expected);
  for (std::size_t row = 0; row < size; ++row) {
    require(wanted[row] == std::array{found[0][row], found[1][row], found[2][row], found[3][row]},
            "a ledger's order");
  }
  require(hitmiss::is_rising({found[0].data(), found[1].data(), found[2].data(), found[3].data()},
                             size, workers) ==
              (std::adjacent_find(wanted.begin(), wanted.end()) == wanted.end()),
          "whether rows repeat");
}

}  // namespace

void check_sort(const Rows& rows, const Workers& workers) {
  const Counted expected = count_slowly(rows);
  require_same_cases(count_plain(rows, {nullptr, rows.score.data()}, workers), expected);
  if (std::all_of(rows.score.begin(), rows.score.end(), is_integer)) {
    const std::vector<int> whole(rows.score.begin(), rows.score.end());
    require_same_cases(count_plain(rows, {whole.data()}, workers), expected);
  }
  check_order(rows, expected, workers);
  const Counted weighted = count_weighted(rows, workers);
  require_same_cases(weighted, expected);
  require(weighted.weight == expected.weight && weighted.square == expected.square, "the weights");
  require(weighted.places == expected.places, "each row's place");

  const Counted carried = count<hitmiss::KeyedWeight>(
      rows, {nullptr, rows.score.data()}, workers, [](auto& sorted, const auto& destination, int*) {
        hitmiss::sum_weights(sorted, destination);
      });
  require_same_cases(carried, expected);
  require(carried.weight == expected.weight, "the carried weights");
}

// Pools the groups into two, and compares that with counting the regrouped rows.
void check_merge(Rows rows, const Workers& workers) {
  const Counted counted = count_slowly(rows);
  std::vector<hitmiss::Addends> addends(2);
  for (std::size_t group = 0; group < rows.groups; ++group) {
    addends[group % 2].push_back(counted.table(group, true, rows.direction));
  }
  Counted merged;
  merged.starts = hitmiss::merged_starts(addends, workers);
  hitmiss::write_merged(addends, merged.starts, make_room(merged), workers);

  rows.groups = 2;
  for (int& group : rows.group) group = (group - 1) % 2 + 1;
  const Counted expected = count_slowly(rows);
  require_same_cases(merged, expected);
  require(merged.weight == expected.weight && merged.square == expected.square, "merged weights");
}

void check_combinations(Random& random, std::size_t size, const Workers& workers) {
  constexpr std::size_t kColumns = 4;
  std::vector<std::array<int, kColumns>> expected(size);
  std::vector<std::vector<int>> columns(kColumns, std::vector<int>(size));
  std::vector<const int*> inputs;
  for (std::size_t column = 0; column < kColumns; ++column) {
    const std::size_t values = std::array<std::size_t, 4>{1, 2, 50, 2147483647}[below(random, 4)];
    for (std::size_t row = 0; row < size; ++row) {
      expected[row][column] = columns[column][row] = static_cast<int>(1 + below(random, values));
    }
    inputs.push_back(columns[column].data());
  }
  std::sort(expected.begin(), expected.end());

  const hitmiss::Combinations combinations(inputs, size, workers);
  std::vector<std::vector<int>> found(kColumns, std::vector<int>(combinations.size()));
  combinations.write_columns({found[0].data(), found[1].data(), found[2].data(), found[3].data()},
                             workers);
  auto next = expected.begin();
  for (std::size_t at = 0; at < combinations.size(); ++at) {
    const std::array combination{found[0][at], found[1][at], found[2][at], found[3][at]};
    const auto end =
        std::find_if(next, expected.end(), [&](auto row) { return row != combination; });
    require(combinations.total(at, {}).cases == static_cast<double>(end - next), "a combination");
    next = end;
  }
  require(next == expected.end(), "every combination");
}

}  // namespace fuzz
