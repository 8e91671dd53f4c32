#include "count_scores.h"

#include "memory.h"
#include "vectors.h"

namespace hitmiss {
namespace {

// Sorted rows are scattered in memory, so their amounts are fetched this far ahead.
constexpr std::size_t kLookAhead = 24;

void prefetch(const Column& column, std::size_t row) {
  if (column) column.visit([row](const auto* values) { __builtin_prefetch(values + row); });
}

void touch_table(const TableOutput& table, std::size_t size, const void* items,
                 const Workers& workers) {
  const auto touch = [&](auto* column) {
    if (column != nullptr && column != items) touch_pages(column, size * sizeof *column, workers);
  };
  touch(table.score);
  for (const ClassOutput& output : table.classes) {
    touch(output.whole_cases);
    for (double* column : {output.cases, output.weight, output.square}) touch(column);
  }
}

// With no tie, each item is a row of the table.
void write_distinct(const Key* items, const Bucket& bucket, const KeyCodec& codec,
                    const TableOutput& table) {
  with_vectors([items = items + bucket.begin, size = bucket.scores, top_bit = bucket.top_bit, codec,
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

}  // namespace

void count_scores(SortedRows<Key>& sorted, const TableOutput& table) {
  touch_table(table, sorted.distinct(), sorted.items(), sorted.workers());
  sorted.for_each_bucket([&](const Bucket bucket, std::size_t) {
    const Key* items = sorted.items();
    if (bucket.scores == bucket.end - bucket.begin)
      return write_distinct(items, bucket, sorted.codec(), table);
    int* negatives = table.classes[0].whole_cases;
    int* positives = table.classes[1].whole_cases;
    std::size_t place = bucket.first_score;
    std::uint64_t previous = items[bucket.begin].key;
    int run = 0;
    int run_positives = 0;
    // Rewriting the current score's totals at every row avoids a branch that ties would mislead.
    for (std::size_t at = bucket.begin; at < bucket.end; ++at) {
      const Key item = items[at];
      const bool fresh = (item.key ^ previous) > 1;
      const int keep = static_cast<int>(fresh) - 1;
      previous = item.key;
      place += static_cast<std::size_t>(fresh);
      run = (run & keep) + 1;
      run_positives = (run_positives & keep) + static_cast<int>(item.key & 1);
      table.score[place] = sorted.score(bucket, item);
      positives[place] = run_positives;
      negatives[place] = run - run_positives;
    }
  });
}

void sum_scores(SortedRows<KeyedRow>& sorted, const Amounts& amounts, const TableOutput& table,
                int* places) {
  touch_table(table, sorted.distinct(), sorted.items(), sorted.workers());
  sorted.for_each_bucket([&](const Bucket bucket, std::size_t) {
    const KeyedRow* items = sorted.items();
    std::size_t place = bucket.first_score;
    for (std::size_t at = bucket.begin; at < bucket.end; ++place) {
      const KeyedRow first = items[at];
      std::array<Sums, 2> sums{};
      for (; at < bucket.end && (items[at].key ^ first.key) <= 1; ++at) {
        if (at + kLookAhead < bucket.end) {
          const std::size_t ahead = items[at + kLookAhead].row;
          prefetch(amounts.cases, ahead);
          prefetch(amounts.weight, ahead);
          if (places != nullptr) __builtin_prefetch(places + ahead, 1);
        }
        const std::size_t row = items[at].row;
        sums[items[at].key & 1] += amounts[row];
        if (places != nullptr) places[row] = static_cast<int>(place + 1);
      }
      table.score[place] = sorted.score(bucket, first);
      table.classes[0].set(place, sums[0]);
      table.classes[1].set(place, sums[1]);
    }
  });
}

}  // namespace hitmiss
