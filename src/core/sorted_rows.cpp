#include "sorted_rows.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "mask.h"
#include "memory.h"

namespace hitmiss {
namespace {

constexpr std::size_t kRowsPerBucket = 8192;
// Dealing slows down once the buckets' open ends no longer fit the cache.
constexpr std::size_t kMostBuckets = 1024;
constexpr std::size_t kLeastRun = 256;

std::size_t buckets_per_group(const ScoredRows& rows) {
  return std::min(rows.size / kRowsPerBucket, kMostBuckets) / rows.groups;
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
  deal();
  sort_buckets();
}

// Calls body(row, key, bucket).
template <typename Item>
template <typename Body>
void SortedRows<Item>::for_each_key(std::size_t begin, std::size_t end, Body body) const {
  rows_.score.visit([&](const auto* scores) {
    const KeyCodec codec = codec_;
    const Splitters::Finder finder = splitters_.finder();
    const std::size_t per_group = splitters_.buckets();
    const int* group = rows_.group;
    for (std::size_t row = begin; row < end; ++row) {
      const std::uint64_t key = codec.key(scores[row]);
      const std::size_t first = group != nullptr ? (group[row] - 1) * per_group : 0;
      body(row, key, first + finder.bucket(key));
    }
  });
}

template <typename Item>
void SortedRows<Item>::deal() {
  const std::size_t buckets = buckets_.size();
  const std::size_t grain = std::max(kRowsPerTask, kLeastRun * buckets);
  const std::size_t chunks = (rows_.size + grain - 1) / grain;

  std::vector<std::uint32_t> cursors(chunks * buckets);
  workers_.run_ranges(rows_.size, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::uint32_t* sizes = &cursors[begin / grain * buckets];
    for_each_key(begin, end,
                 [sizes](std::size_t, std::uint64_t, std::size_t bucket) { ++sizes[bucket]; });
  });

  std::uint32_t dealt = 0;
  for (std::size_t at = 0; at < buckets; ++at) {
    buckets_[at].top_bit = splitters_.top_bit(at % splitters_.buckets());
    buckets_[at].begin = dealt;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      dealt += std::exchange(cursors[chunk * buckets + at], dealt);
    }
    buckets_[at].end = dealt;
  }

  touch_pages(items_, rows_.size * sizeof(Item), workers_);
  workers_.run_ranges(rows_.size, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::uint32_t* next = &cursors[begin / grain * buckets];
    for_each_key(begin, end,
                 [next, items = items_, positive = rows_.positive](
                     std::size_t row, std::uint64_t key, std::size_t bucket) {
                   Item& item = items[next[bucket]++];
                   item.key = key << 1 | std::uint64_t{mask_bit(positive, row)};
                   if constexpr (std::is_same_v<Item, KeyedRow>) item.row = row;
                 });
  });
}

template <typename Item>
void SortedRows<Item>::sort_buckets() {
  std::vector<Buffer<Item>> scratch(workers_.threads());
  for_each_bucket([&](Bucket& bucket, std::size_t worker) {
    Item* items = items_ + bucket.begin;
    const std::size_t size = bucket.end - bucket.begin;
    radix_sort(items, size, scratch[worker].reserve(size));
    std::size_t distinct = 1;
    for (std::size_t at = 1; at < size; ++at) {
      distinct += (items[at].key ^ items[at - 1].key) > 1 ? 1 : 0;
    }
    bucket.first_score = distinct;
  });
  for (Bucket& bucket : buckets_) distinct_ += std::exchange(bucket.first_score, distinct_);
}

template class SortedRows<Key>;
template class SortedRows<KeyedRow>;

}  // namespace hitmiss
