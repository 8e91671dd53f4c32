#include "sorted_rows.h"

#include <algorithm>
#include <atomic>
#include <type_traits>
#include <utility>

#include "mask.h"
#include "memory.h"
#include "vectors.h"

namespace hitmiss {
namespace {

constexpr std::size_t kRowsPerBucket = 8192;
// Dealing slows down once the buckets' open ends no longer fit the cache.
constexpr std::size_t kMostBuckets = 1024;
constexpr std::size_t kLeastRun = 256;
constexpr std::size_t kCacheLine = 64;

std::size_t buckets_per_group(const ScoredRows& rows) {
  return std::min(rows.size / kRowsPerBucket, kMostBuckets) / rows.groups;
}

// Whether no row's key is less than its predecessor's, or with `reversed`, greater.
bool is_ordered(const ScoredRows& rows, bool reversed, const Workers& workers) {
  const double sign = (rows.direction == Direction::higher) == reversed ? 1 : -1;
  const auto holds = [&](std::size_t begin, std::size_t end) {
    return rows.score.visit([&](const auto* scores) {
      return with_vectors([&] {
        std::int64_t breaks = 0;
        for_each_lane(std::max<std::size_t>(begin, 1), end, [&](std::size_t row) {
          breaks += sign * scores[row - 1] > sign * scores[row] ? 1 : 0;
        });
        return breaks == 0;
      });
    });
  };
  std::atomic<bool> ordered{rows.groups == 1 && rows.size > kRowsPerBucket && holds(0, 256)};
  if (!ordered) return false;
  workers.run_ranges(rows.size, kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    if (ordered && !holds(begin, end)) ordered = false;
  });
  return ordered;
}

template <typename Item>
Item make_item(std::uint64_t key, const ScoredRows& rows, std::size_t row) {
  Item item{};
  item.key = key << 1 | std::uint64_t{mask_bit(rows.positive, row)};
  if constexpr (std::is_same_v<Item, KeyedRow>) item.row = row;
  if constexpr (std::is_same_v<Item, KeyedWeight>) item.weight = rows.weight[row];
  return item;
}

}  // namespace

template <typename Item>
SortedRows<Item>::SortedRows(const ScoredRows& rows, Item* items, const Workers& workers)
    : rows_(rows),
      items_(items),
      workers_(workers),
      codec_(rows.direction),
      splitters_(rows.score, rows.size, codec_, buckets_per_group(rows)),
      buckets_(rows.groups * splitters_.buckets()) {
  for (std::size_t at = 0; at < buckets_.size(); ++at) {
    buckets_[at].top_bit = splitters_.top_bit(at % splitters_.buckets());
  }
  touch_pages(items_, rows.size * sizeof(Item), workers);
  const bool forward = is_ordered(rows, false, workers);
  const bool sorted = forward || is_ordered(rows, true, workers);
  if (sorted) {
    copy_ordered(!forward);
  } else {
    deal();
  }
  finish_buckets(sorted);
}

template <typename Item>
void SortedRows<Item>::deal() {
  const std::size_t buckets = buckets_.size();
  const std::size_t grain = std::max(kRowsPerTask, kLeastRun * buckets);
  const std::size_t chunks = (rows_.size + grain - 1) / grain;
  const Buffer<std::uint16_t> places(rows_.size);
  touch_pages(places.data(), rows_.size * sizeof(std::uint16_t), workers_);
  const auto bucket_of = [place = places.data(), group = rows_.group,
                          per_group = splitters_.buckets()](std::size_t row) {
    return (group != nullptr ? (group[row] - 1) * per_group : 0) + place[row];
  };

  std::vector<std::uint32_t> cursors(chunks * buckets);
  workers_.run_ranges(rows_.size, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    splitters_.classify(rows_.score, begin, end, places.data());
    std::uint32_t* sizes = &cursors[begin / grain * buckets];
    for (std::size_t row = begin; row < end; ++row) ++sizes[bucket_of(row)];
  });

  std::uint32_t dealt = 0;
  for (std::size_t at = 0; at < buckets; ++at) {
    buckets_[at].begin = dealt;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      dealt += std::exchange(cursors[chunk * buckets + at], dealt);
    }
    buckets_[at].end = dealt;
  }

  workers_.run_ranges(rows_.size, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    // Copies, which the stores below cannot be thought to change.
    rows_.score.visit([begin, end, bucket_of, next = &cursors[begin / grain * buckets],
                       items = items_, codec = codec_, rows = rows_,
                       last = rows_.size - 1](const auto* scores) {
      with_vectors([=] {
        for (std::size_t row = begin; row < end; ++row) {
          const std::size_t at = next[bucket_of(row)]++;
          items[at] = make_item<Item>(codec.key(scores[row]), rows, row);
          // There are too many open ends for the processor to foresee.
          __builtin_prefetch(items + std::min(at + kCacheLine / sizeof(Item), last), 1);
        }
      });
    });
  });
}

template <typename Item>
void SortedRows<Item>::copy_ordered(bool reversed) {
  const std::size_t size = rows_.size;
  const auto row_at = [=](std::size_t at) { return reversed ? size - 1 - at : at; };
  std::size_t begin = 0;
  for (std::size_t index = 0; index < buckets_.size(); ++index) {
    buckets_[index].begin = begin;
    for (std::size_t end = size; begin < end;) {
      const std::size_t middle = (begin + end) / 2;
      if (splitters_.search(codec_.key(rows_.score[row_at(middle)])) <= index) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    buckets_[index].end = begin;
  }
  for_each_bucket([&](const Bucket bucket, std::size_t) {
    rows_.score.visit([=, items = items_, codec = codec_, rows = rows_](const auto* scores) {
      for (std::size_t at = bucket.begin; at < bucket.end; ++at) {
        items[at] = make_item<Item>(codec.key(scores[row_at(at)]), rows, row_at(at));
      }
    });
  });
}

template <typename Item>
void SortedRows<Item>::finish_buckets(bool sorted) {
  std::vector<Buffer<Item>> scratch(workers_.threads());
  for_each_bucket([&](Bucket& bucket, std::size_t worker) {
    Item* items = items_ + bucket.begin;
    const std::size_t size = bucket.end - bucket.begin;
    if (!sorted) radix_sort(items, size, scratch[worker].reserve(size));
    bucket.scores = with_vectors([=] {
      std::size_t scores = 1;
      for_each_lane(1, size, [&](std::size_t at) {
        scores += (items[at].key ^ items[at - 1].key) >> 1 != 0 ? 1 : 0;
      });
      return scores;
    });
  });
  for (Bucket& bucket : buckets_) {
    bucket.first_score = distinct_;
    distinct_ += bucket.scores;
  }
}

template class SortedRows<Key>;
template class SortedRows<KeyedRow>;
template class SortedRows<KeyedWeight>;

}  // namespace hitmiss
