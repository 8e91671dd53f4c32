#include "core/counting/count_scores.h"

#include "core/base/vectors.h"

namespace hitmiss {
namespace {

// Sorted rows are scattered in memory, so their sums are fetched this far ahead.
constexpr std::size_t kLookAhead = 24;

void prefetch(const Column& column, std::size_t row) {
  if (column) column.visit([row](const auto* values) { __builtin_prefetch(values + row); });
}

// With no tie, each item is a row of the table.
template <typename Item>
void write_distinct(const Item* items, const Bucket bucket, const KeyCodec codec,
                    const TableDestination& table) {
  with_vectors([items, size = bucket.scores, top_bit = bucket.top_bit, codec,
                scores = table.score + bucket.first_score,
                negatives = table.classes[0].whole_cases + bucket.first_score,
                positives = table.classes[1].whole_cases + bucket.first_score] {
    for_each_lane(
        0, size,
        [=](std::size_t at) {
          const std::uint64_t key = items[at].key;
          scores[at] = codec.score(top_bit | key >> 1);
          positives[at] = static_cast<int>(key & 1);
          negatives[at] = static_cast<int>(~key & 1);
        },
        items);
  });
}

template <typename Item>
void write_tied(const Item* items, const Bucket bucket, const KeyCodec codec,
                const TableDestination& table) {
  int* negatives = table.classes[0].whole_cases;
  int* positives = table.classes[1].whole_cases;
  std::size_t place = bucket.first_score;
  std::uint64_t previous = items[0].key;
  int run = 0;
  int run_positives = 0;
  // Rewriting the current score's totals at every row avoids a branch that ties would mislead.
  for (std::size_t at = 0; at < bucket.size(); ++at) {
    const Item item = items[at];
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

template <typename Item>
void write_counts(const Item* items, const Bucket& bucket, const KeyCodec& codec,
                  const TableDestination& table) {
  (bucket.scores < bucket.size() ? write_tied<Item> : write_distinct<Item>)(items, bucket, codec,
                                                                            table);
}

// `sums_of(at)` gives the sums of one item.
template <typename Item, typename SumsOf>
void write_sums(const Item* items, const Bucket bucket, const KeyCodec codec,
                const TableDestination table, SumsOf sums_of) {
  for (std::size_t at = 0, place = bucket.first_score; at < bucket.size(); ++place) {
    const std::uint64_t key = items[at].key;
    Sums negatives;
    Sums positives;
    for (; at < bucket.size() && (items[at].key ^ key) <= 1; ++at) {
      // Multiplying by 0 or 1 is exact, and cheaper than a branch on the class.
      const auto is_positive = static_cast<double>(static_cast<int>(items[at].key & 1));
      const Sums sums = sums_of(at);
      positives += sums.part(is_positive);
      negatives += sums.part(1 - is_positive);
    }
    table.score[place] = codec.score(bucket.top_bit | key >> 1);
    table.classes[0].set(place, negatives);
    table.classes[1].set(place, positives);
  }
}

std::size_t row_ahead(const KeyedRow* items, std::size_t at, std::size_t size) {
  return items[std::min(at + kLookAhead, size - 1)].row;
}

void write_rows(const KeyedRow* items, const Bucket& bucket, const KeyCodec& codec,
                const RowSums& per_row, const TableDestination& table) {
  if (!per_row.cases && !per_row.weight) return write_counts(items, bucket, codec, table);
  write_sums(items, bucket, codec, table, [=, size = bucket.size()](std::size_t at) {
    prefetch(per_row.cases, row_ahead(items, at, size));
    prefetch(per_row.weight, row_ahead(items, at, size));
    return per_row[items[at].row];
  });
}

// Calls body(item's index, its score's place from 1).
template <typename Body>
void for_each_place(const KeyedRow* items, const Bucket bucket, Body body) {
  auto place = static_cast<int>(bucket.first_score + 1);
  std::uint64_t previous = items[0].key;
  for (std::size_t at = 0; at < bucket.size(); ++at) {
    place += (items[at].key ^ previous) > 1 ? 1 : 0;
    previous = items[at].key;
    body(at, place);
  }
}

// A bucket's items, with those of each score in the order of `column`.
std::vector<KeyedRow> settle_ties(const KeyedRow* items, std::size_t size, const int* column) {
  std::vector<KeyedRow> settled(items, items + size);
  Buffer<KeyedRow> scratch;
  for (std::size_t begin = 0, end = 1; begin < size; begin = end++) {
    const std::uint64_t score = items[begin].key & ~std::uint64_t{1};
    while (end < size && (items[end].key ^ score) <= 1) ++end;
    if (end - begin == 1) continue;
    for (std::size_t at = begin; at < end; ++at) {
      const std::uint64_t value = column == nullptr ? items[at].row : column[items[at].row];
      settled[at].key = value << 1 | (items[at].key & 1);
    }
    radix_sort(&settled[begin], end - begin, scratch.reserve(end - begin));
    for (std::size_t at = begin; at < end; ++at) settled[at].key = score | (settled[at].key & 1);
  }
  return settled;
}

void write_in_order(const KeyedRow* items, const Bucket bucket, const OrderedColumns& ordered) {
  // Two counters in registers; an array indexed by the class would wait for its own stores.
  const auto new_cursor = [&] {
    return [items, negative = bucket.class_start[0],
            positive = bucket.class_start[1]](std::size_t at) mutable {
      const std::size_t is_positive = items[at].key & 1;
      const std::size_t row = negative + ((positive - negative) & -is_positive);
      positive += is_positive;
      negative += 1 - is_positive;
      return row;
    };
  };
  for_each_place(items, bucket,
                 [=, next = new_cursor(), places = ordered.place,
                  first = ordered.columns[0].second](std::size_t at, int place) mutable {
                   const std::size_t row = next(at);
                   places[row] = place;
                   first[row] = static_cast<int>(items[at].row);
                 });
  std::fill_n(ordered.truth + bucket.class_start[1], bucket.positives, 1);
  std::fill_n(ordered.truth + bucket.class_start[0], bucket.size() - bucket.positives, 2);
  for (const auto& [given, in_order] : ordered.columns) {
    if (given == nullptr) continue;
    auto next = new_cursor();
    for (std::size_t at = 0; at < bucket.size(); ++at) {
      __builtin_prefetch(given + row_ahead(items, at, bucket.size()));
      in_order[next(at)] = given[items[at].row];
    }
  }
}

}  // namespace

void count_scores(SortedRows<Key>& sorted, const TableDestination& table) {
  sorted.drain(table.score, [&](const Bucket& bucket, const Key* items) {
    write_counts(items, bucket, sorted.codec(), table);
  });
}

void sum_weights(SortedRows<KeyedWeight>& sorted, const TableDestination& table) {
  sorted.drain(table.score, [&](const Bucket& bucket, const KeyedWeight* items) {
    write_sums(items, bucket, sorted.codec(), table, [items](std::size_t at) {
      return Sums{1, items[at].weight, items[at].weight * items[at].weight};
    });
  });
}

void sum_scores(SortedRows<KeyedRow>& sorted, const RowSums& per_row, const TableDestination& table,
                int* places) {
  sorted.drain(table.score, [&](const Bucket& bucket, const KeyedRow* items) {
    write_rows(items, bucket, sorted.codec(), per_row, table);
    if (places == nullptr) return;
    for_each_place(items, bucket, [items, places, size = bucket.size()](std::size_t at, int place) {
      __builtin_prefetch(places + row_ahead(items, at, size), 1);
      places[items[at].row] = place;
    });
  });
}

void sum_scores_in_order(SortedRows<KeyedRow>& sorted, const RowSums& per_row,
                         const TableDestination& table, const OrderedColumns& ordered) {
  sorted.find_class_starts();
  sorted.drain(table.score, [&](const Bucket& bucket, const KeyedRow* items) {
    write_rows(items, bucket, sorted.codec(), per_row, table);
    if (bucket.scores == bucket.size()) return write_in_order(items, bucket, ordered);
    write_in_order(settle_ties(items, bucket.size(), ordered.columns[0].first).data(), bucket,
                   ordered);
  });
}

}  // namespace hitmiss
