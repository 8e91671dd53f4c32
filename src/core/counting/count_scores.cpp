#include "core/counting/count_scores.h"

#include "core/base/vectors.h"

namespace hitmiss {
namespace {

// Sorted rows are scattered in memory, so their sums are fetched this far ahead.
constexpr std::ptrdiff_t kLookAhead = 24;

void prefetch(const Column& column, std::size_t row) {
  if (column) column.visit([row](const auto* values) { __builtin_prefetch(values + row); });
}

// With no tie, each item is a row of the table.
void write_distinct(const Key* items, const Bucket bucket, const KeyCodec codec,
                    const TableOutput& table) {
  with_vectors([items, size = bucket.scores, top_bit = bucket.top_bit, codec,
                scores = table.score + bucket.first_score,
                negatives = table.classes[0].whole_cases + bucket.first_score,
                positives = table.classes[1].whole_cases + bucket.first_score] {
    for_each_lane(0, size, [=](std::size_t at) {
      const std::uint64_t key = items[at].key;
      scores[at] = codec.score(top_bit | key >> 1);
      positives[at] = static_cast<int>(key & 1);
      negatives[at] = static_cast<int>(~key & 1);
    });
  });
}

void write_tied(const Key* items, const Bucket bucket, const KeyCodec codec,
                const TableOutput& table) {
  int* negatives = table.classes[0].whole_cases;
  int* positives = table.classes[1].whole_cases;
  std::size_t place = bucket.first_score;
  std::uint64_t previous = items[0].key;
  int run = 0;
  int run_positives = 0;
  // Rewriting the current score's totals at every row avoids a branch that ties would mislead.
  for (std::size_t at = 0; at < bucket.size(); ++at) {
    const Key item = items[at];
    const bool fresh = (item.key ^ previous) > 1;
    const int keep = static_cast<int>(fresh) - 1;
    previous = item.key;
    place += static_cast<std::size_t>(fresh);
    run = (run & keep) + 1;
    run_positives = (run_positives & keep) + static_cast<int>(item.key & 1);
    table.score[place] = codec.score(bucket.top_bit | item.key >> 1);
    positives[place] = run_positives;
    negatives[place] = run - run_positives;
  }
}

// `sums_of(item, end, place)` gives the sums of an item whose score has that place.
template <typename Item, typename SumsOf>
void sum_items(SortedRows<Item>& sorted, const TableOutput table, SumsOf sums_of) {
  sorted.drain(table.score, [&](const Bucket bucket, const Item* item) {
    const Item* end = item + bucket.size();
    std::size_t place = bucket.first_score;
    for (; item < end; ++place) {
      const Item first = *item;
      Sums negatives;
      Sums positives;
      for (; item < end && (item->key ^ first.key) <= 1; ++item) {
        // Multiplying by 0 or 1 is exact, and cheaper than a branch on the class.
        const auto is_positive = static_cast<double>(static_cast<int>(item->key & 1));
        const Sums sums = sums_of(item, end, place);
        positives += sums.part(is_positive);
        negatives += sums.part(1 - is_positive);
      }
      table.score[place] = sorted.score(bucket, first);
      table.classes[0].set(place, negatives);
      table.classes[1].set(place, positives);
    }
  });
}

}  // namespace

void count_scores(SortedRows<Key>& sorted, const TableOutput& table) {
  sorted.drain(table.score, [&](const Bucket& bucket, const Key* items) {
    (bucket.scores < bucket.size() ? write_tied : write_distinct)(items, bucket, sorted.codec(),
                                                                  table);
  });
}

void sum_weights(SortedRows<KeyedWeight>& sorted, const TableOutput& table) {
  sum_items(sorted, table, [](const KeyedWeight* item, const KeyedWeight*, std::size_t) {
    return Sums{1, item->weight, item->weight * item->weight};
  });
}

void sum_scores(SortedRows<KeyedRow>& sorted, const RowSums& per_row, const TableOutput& table,
                int* places) {
  sum_items(sorted, table, [=](const KeyedRow* item, const KeyedRow* end, std::size_t place) {
    if (end - item > kLookAhead) {
      const std::size_t ahead = item[kLookAhead].row;
      prefetch(per_row.cases, ahead);
      prefetch(per_row.weight, ahead);
      if (places != nullptr) __builtin_prefetch(places + ahead, 1);
    }
    if (places != nullptr) places[item->row] = static_cast<int>(place + 1);
    return per_row[item->row];
  });
}

}  // namespace hitmiss
