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
void write_distinct(const Key* items, const Bucket bucket, const KeyCodec codec,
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

void write_tied(const Key* items, const Bucket bucket, const KeyCodec codec,
                const TableOutput& table) {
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
    table.score[place] = codec.score(bucket.top_bit | item.key >> 1);
    positives[place] = run_positives;
    negatives[place] = run - run_positives;
  }
}

// `amounts_of(at, bucket, place)` gives the sums of the item at `at`, whose score has that place.
template <typename Item, typename AmountsOf>
void sum_items(SortedRows<Item>& sorted, const TableOutput table, AmountsOf amounts_of) {
  touch_table(table, sorted.distinct(), nullptr, sorted.workers());
  sorted.for_each_bucket([&](const Bucket bucket, std::size_t) {
    const Item* items = sorted.items();
    std::size_t place = bucket.first_score;
    for (std::size_t at = bucket.begin; at < bucket.end; ++place) {
      const Item first = items[at];
      Sums negatives;
      Sums positives;
      for (; at < bucket.end && (items[at].key ^ first.key) <= 1; ++at) {
        // Multiplying by 0 or 1 is exact, and cheaper than a branch on the class.
        const auto is_positive = static_cast<double>(static_cast<int>(items[at].key & 1));
        const Sums sums = amounts_of(at, bucket, place);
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
  Key* items = sorted.items();
  const auto write = [&](std::size_t from, std::size_t to) {
    sorted.for_each_bucket([&](const Bucket& bucket, std::size_t) {
      if (bucket.begin < from || bucket.begin >= to) return;
      const bool tied = bucket.scores < bucket.end - bucket.begin;
      (tied ? write_tied : write_distinct)(items, bucket, sorted.codec(), table);
    });
  };
  // Items that the scores do not overwrite are released by halves, which lowers the peak.
  const bool in_place = static_cast<void*>(table.score) == items;
  const std::size_t half = in_place ? sorted.size() : sorted.size() / 2;
  touch_table(table, in_place ? sorted.distinct() : sorted.distinct() / 2, items, sorted.workers());
  write(0, half);
  if (in_place) return;
  release_pages(items, half * sizeof(Key));
  write(half, sorted.size());
}

void sum_weights(SortedRows<KeyedWeight>& sorted, const TableOutput& table) {
  sum_items(sorted, table, [items = sorted.items()](std::size_t at, const Bucket&, std::size_t) {
    return Sums{1, items[at].weight, items[at].weight * items[at].weight};
  });
}

void sum_scores(SortedRows<KeyedRow>& sorted, const Amounts& amounts, const TableOutput& table,
                int* places) {
  sum_items(sorted, table,
            [=, items = sorted.items()](std::size_t at, const Bucket& bucket, std::size_t place) {
              if (at + kLookAhead < bucket.end) {
                const std::size_t ahead = items[at + kLookAhead].row;
                prefetch(amounts.cases, ahead);
                prefetch(amounts.weight, ahead);
                if (places != nullptr) __builtin_prefetch(places + ahead, 1);
              }
              if (places != nullptr) places[items[at].row] = static_cast<int>(place + 1);
              return amounts[items[at].row];
            });
}

}  // namespace hitmiss
