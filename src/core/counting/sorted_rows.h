#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/column.h"
#include "core/base/keys.h"
#include "core/base/memory.h"
#include "core/base/workers.h"
#include "core/counting/radix_sort.h"
#include "core/counting/splitters.h"

namespace hitmiss {

// One classifier's rows: fewer than 2^31, with no NaN among the scores.
struct ScoredRows {
  std::size_t size = 0;
  Column score;
  Direction direction = Direction::higher;
  const std::uint64_t* positive = nullptr;  // A mask.
  const int* group = nullptr;               // From 1; null when there is one group.
  std::size_t groups = 1;
  const double* weight = nullptr;  // For items that carry it.
  const int* label = nullptr;      // If given, a KeyedRow carries this and not its row's number.
  bool keeps_items = false;        // Another sort will use the items' memory.
};

// A run of sorted items with one group and one top bit. An item's key is the other 63 bits of its
// score's key, followed by 1 for a positive.
struct Bucket {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t first_score = 0;  // How many distinct scores come before it.
  std::size_t scores = 0;       // How many it holds.
  std::uint64_t top_bit = 0;
  std::size_t positives = 0;
  std::array<std::size_t, 2> class_start{};  // Of the negatives, then the positives.

  std::size_t size() const { return end - begin; }
};

// The order that rows already have.
enum class Order { none, best_first, worst_first };

// Sorts rows by group, then best score first, in an order that no thread count changes:
// one pass deals them into buckets that fit the cache, and each bucket is sorted there. Rows
// that are already in order stay where they are.
template <typename Item>
class SortedRows {
 public:
  // `items` has room for every row, and outlives this object.
  SortedRows(const ScoredRows& rows, Item* items, const Workers& workers);

  const KeyCodec& codec() const { return codec_; }
  std::size_t distinct() const { return distinct_; }

  // How many distinct scores come before `group`, counted from 0; past the last group, all of them.
  std::size_t group_start(std::size_t group) const {
    const std::size_t bucket = group * splitters_.buckets();
    return bucket < buckets_.size() ? buckets_[bucket].first_score : distinct_;
  }

  // Sets where each bucket's classes start, if each group's positives come before its negatives.
  void find_class_starts();

  // Calls body(bucket, its items) for each bucket that has rows, on the workers' threads, to write
  // `destination`. This spends the items: unless `destination` lies over them, their pages are
  // given back as it grows, which lowers the peak.
  template <typename Body>
  void drain(const void* destination, Body body) const {
    std::vector<Buffer<Item>> scratch(workers_.threads());
    for_each_run([&](std::size_t begin, std::size_t end, std::size_t worker) {
      for (std::size_t at = begin; at < end; ++at) {
        if (buckets_[at].size() > 0) body(buckets_[at], items_of(buckets_[at], scratch[worker]));
      }
      if (destination == items_ || rows_.keeps_items) return;
      const std::size_t first = buckets_[begin].begin;
      release_pages(items_ + first, (buckets_[end - 1].end - first) * sizeof(Item));
    });
  }

 private:
  // Shares the buckets among the threads. Given rows enough, a run spans several huge pages, so
  // that two threads seldom fault on the same one.
  void for_each_run(const Workers::RangeTask& task) const {
    const std::size_t buckets = buckets_.size();
    const std::size_t wide = std::min(items_per_task(buckets, rows_.size / 16), buckets / 16);
    workers_.run_ranges(buckets, std::max(items_per_task(buckets, rows_.size), wide), task);
  }

  Order find_order();
  void deal();
  void sort_buckets();
  const Item* items_of(const Bucket& bucket, Buffer<Item>& scratch) const;

  ScoredRows rows_;
  Item* items_;
  const Workers& workers_;
  KeyCodec codec_;
  Splitters splitters_;
  std::vector<Bucket> buckets_;
  Order order_ = Order::none;
  std::size_t distinct_ = 0;
};

}  // namespace hitmiss
