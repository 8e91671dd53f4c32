#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "column.h"
#include "keys.h"
#include "radix_sort.h"
#include "splitters.h"
#include "workers.h"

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
};

// A run of sorted items with one group and one top bit. An item's key is the other 63 bits of its
// score's key, followed by 1 for a positive.
struct Bucket {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t first_score = 0;  // How many distinct scores come before it.
  std::size_t scores = 0;       // How many it holds.
  std::uint64_t top_bit = 0;
};

// Sorts rows by group, then best score first, in an order that no thread count changes:
// one pass deals them into buckets that fit the cache, and each bucket is sorted there.
template <typename Item>
class SortedRows {
 public:
  // `items` has room for every row, and outlives this object.
  SortedRows(const ScoredRows& rows, Item* items, const Workers& workers);

  Item* items() const { return items_; }
  const KeyCodec& codec() const { return codec_; }
  const Workers& workers() const { return workers_; }
  std::size_t size() const { return rows_.size; }
  std::size_t distinct() const { return distinct_; }

  // How many distinct scores come before `group`, counted from 0; past the last group, all of them.
  std::size_t group_start(std::size_t group) const {
    const std::size_t bucket = group * splitters_.buckets();
    return bucket < buckets_.size() ? buckets_[bucket].first_score : distinct_;
  }

  double score(const Bucket& bucket, const Item& item) const {
    return codec_.score(bucket.top_bit | item.key >> 1);
  }

  // Calls body(bucket, worker) for each bucket that has rows, on the workers' threads.
  template <typename Body>
  void for_each_bucket(Body body) {
    const std::size_t grain = items_per_task(buckets_.size(), rows_.size);
    workers_.run_ranges(buckets_.size(), grain,
                        [&](std::size_t begin, std::size_t end, std::size_t worker) {
                          for (std::size_t at = begin; at < end; ++at) {
                            if (buckets_[at].begin < buckets_[at].end) body(buckets_[at], worker);
                          }
                        });
  }

 private:
  void deal();
  void copy_ordered(bool reversed);
  void finish_buckets(bool sorted);

  ScoredRows rows_;
  Item* items_;
  const Workers& workers_;
  KeyCodec codec_;
  Splitters splitters_;
  std::vector<Bucket> buckets_;
  std::size_t distinct_ = 0;
};

}  // namespace hitmiss
