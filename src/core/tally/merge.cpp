#include "core/tally/merge.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/keys.h"

namespace hitmiss {
namespace {

// The next row of one table.
struct Head {
  std::uint64_t key;
  std::size_t table;
  std::size_t row;

  bool operator>(const Head& other) const {
    return std::tie(key, table) > std::tie(other.key, other.table);
  }
};

// Calls body(table, its row, that row's place in the sum) in the sum's order, and gives its size.
template <typename Body>
std::size_t walk(const Addends& tables, Body body) {
  std::vector<Head> heads;
  const auto offer = [&](std::size_t table, std::size_t row) {
    if (row == tables[table].size) return;
    heads.push_back({KeyCodec(tables[table].direction).key(tables[table].score[row]), table, row});
    std::push_heap(heads.begin(), heads.end(), std::greater<>());
  };
  for (std::size_t table = 0; table < tables.size(); ++table) offer(table, 0);
  std::size_t seen = 0;
  std::size_t size = 0;
  std::uint64_t last_key = 0;
  while (!heads.empty()) {
    std::pop_heap(heads.begin(), heads.end(), std::greater<>());
    Head head = heads.back();
    heads.pop_back();
    // A table keeps its turn while it leads, so a long one among short ones seldom needs the heap.
    const Table& table = tables[head.table];
    const KeyCodec codec(table.direction);
    const Head next = heads.empty() ? Head{~std::uint64_t{0}, tables.size(), 0} : heads.front();
    do {
      if (++seen % kRowsPerCheckpoint == 0) checkpoint();
      if (size == 0 || head.key != last_key) ++size;
      last_key = head.key;
      body(table, head.row, size - 1);
      if (++head.row < table.size) head.key = codec.key(table.score[head.row]);
    } while (head.row < table.size && next > head);
    offer(head.table, head.row);
  }
  return size;
}

template <typename Body>
void for_each_group(const std::vector<Addends>& groups, const Workers& workers, Body body) {
  std::size_t rows = 0;
  for (const Addends& tables : groups) {
    for (const Table& table : tables) rows += table.size;
  }
  workers.for_each(groups.size(), rows, [&](std::size_t group, std::size_t) { body(group); });
}

}  // namespace

std::vector<std::size_t> merged_starts(const std::vector<Addends>& groups, const Workers& workers) {
  std::vector<std::size_t> starts(groups.size() + 1);
  for_each_group(groups, workers, [&](std::size_t group) {
    starts[group + 1] = walk(groups[group], [](const Table&, std::size_t, std::size_t) {});
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void write_merged(const std::vector<Addends>& groups, const std::vector<std::size_t>& starts,
                  const TableDestination& destination, const Workers& workers) {
  for_each_group(groups, workers, [&](std::size_t group) {
    std::size_t current = 0;
    Sums negatives;
    Sums positives;
    walk(groups[group], [&](const Table& table, std::size_t row, std::size_t place) {
      if (std::exchange(current, place) != place) negatives = positives = {};
      destination.score[starts[group] + place] = table.score[row];
      destination.classes[0].set(starts[group] + place, negatives += table.negative[row]);
      destination.classes[1].set(starts[group] + place, positives += table.positive[row]);
    });
  });
}

}  // namespace hitmiss
