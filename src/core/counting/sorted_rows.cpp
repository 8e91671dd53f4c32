#include "core/counting/sorted_rows.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <type_traits>
#include <utility>

#include "core/base/mask.h"
#include "core/base/memory.h"
#include "core/base/vectors.h"

namespace hitmiss {
namespace {

constexpr std::size_t kRowsPerBucket = 8192;
// Dealing slows down once the buckets' open ends no longer fit the cache.
constexpr std::size_t kMostBuckets = 640;
constexpr std::size_t kLeastRun = 256;
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kBlock = 1024;

std::size_t buckets_per_group(const ScoredRows& rows) {
  return std::min(rows.size / kRowsPerBucket, kMostBuckets) / rows.groups;
}

struct Steps {
  std::size_t rises = 0;
  std::size_t falls = 0;
};

// How the scores change on the way to each row from `begin`, which is not the first, to `end`.
Steps count_steps(const Column& column, std::size_t begin, std::size_t end) {
  return column.visit([=](const auto* scores) {
    return with_vectors([=] {
      Steps steps;
      for_each_lane(
          begin, end,
          [&](std::size_t row) {
            steps.rises += scores[row] > scores[row - 1] ? 1 : 0;
            steps.falls += scores[row] < scores[row - 1] ? 1 : 0;
          },
          scores);
      return steps;
    });
  });
}

// Writes the items of `size` rows, starting with row `first`.
template <typename Item>
void make_items(const ScoredRows& rows, std::size_t first, std::size_t size, Item* items) {
  rows.score.visit([&](const auto* scores) {
    with_vectors([=, codec = KeyCodec(rows.direction), mask = rows.positive] {
      for (std::size_t row = first, end = first + size; row < end;) {
        const std::size_t run = std::min(end - row, 64 - row % 64);
        const std::uint64_t positives = mask[row / 64] >> (row % 64);
        Item* made = items + (row - first);
        for_each_lane(
            0, run,
            [&](std::size_t at) {
              made[at].key = codec.key(scores[row + at]) << 1 | ((positives >> at) & 1);
              if constexpr (std::is_same_v<Item, KeyedRow>) made[at].row = row + at;
              if constexpr (std::is_same_v<Item, KeyedWeight>)
                made[at].weight = rows.weight[row + at];
            },
            scores + row);
        row += run;
      }
    });
  });
  if constexpr (std::is_same_v<Item, KeyedRow>) {
    if (rows.label == nullptr) return;
    for_each_unrolled(
        0, size, [=, labels = rows.label + first](std::size_t at) { items[at].row = labels[at]; });
  }
}

template <typename Item>
std::size_t count_distinct(const Item* items, std::size_t size) {
  return with_vectors([=] {
    std::size_t ties = 0;
    for_each_lane(1, size, [&](std::size_t at) {
      ties += (items[at].key ^ items[at - 1].key) >> 1 == 0 ? 1 : 0;
    });
    return size - ties;
  });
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
    buckets_[at].top_bit = splitters_.first_key(at % splitters_.buckets()) & kTopBit;
  }
  order_ = find_order();
  if (order_ == Order::none) {
    deal();
    sort_buckets();
  }
  for (Bucket& bucket : buckets_) {
    bucket.first_score = distinct_;
    distinct_ += bucket.scores;
  }
}

template <typename Item>
void SortedRows<Item>::deal() {
  const std::size_t buckets = buckets_.size();
  const std::size_t grain = std::max(kRowsPerTask, kLeastRun * buckets);
  const std::size_t chunks = (rows_.size + grain - 1) / grain;
  const Buffer<std::uint16_t> places(rows_.size);
  touch_pages(places.data(), rows_.size * sizeof(std::uint16_t), workers_);
  touch_pages(items_, rows_.size * sizeof(Item), workers_);

  // For each chunk and bucket: first the number of rows, then where the next one goes.
  std::vector<std::uint32_t> cursors(chunks * buckets);
  // Calls body(first row, rows, each one's bucket, the chunk's cursors) for cache-sized blocks.
  const auto for_each_block = [&](auto body) {
    workers_.run_ranges(rows_.size, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::uint32_t* own = &cursors[begin / grain * buckets];
      for (std::size_t first = begin; first < end; first += kBlock) {
        if (first > begin && (first - begin) % kRowsPerCheckpoint == 0) checkpoint();
        const std::size_t size = std::min(kBlock, end - first);
        const auto alone = [place = &places[first]](std::size_t at) { return place[at]; };
        const auto in_group = [=, group = rows_.group,
                               each = buckets / rows_.groups](std::size_t at) {
          return (group[first + at] - 1) * each + alone(at);
        };
        rows_.group == nullptr ? body(first, size, alone, own) : body(first, size, in_group, own);
      }
    });
  };

  for_each_block([&](std::size_t first, std::size_t size, auto bucket_of, std::uint32_t* sizes) {
    splitters_.classify(rows_.score.from(first), size, places.data() + first);
    for_each_unrolled(0, size, [=](std::size_t at) { ++sizes[bucket_of(at)]; });
  });

  std::uint32_t dealt = 0;
  for (std::size_t at = 0; at < buckets; ++at) {
    buckets_[at].begin = dealt;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      dealt += std::exchange(cursors[chunk * buckets + at], dealt);
    }
    buckets_[at].end = dealt;
  }

  for_each_block([&](std::size_t first, std::size_t size, auto bucket_of, std::uint32_t* next) {
    std::array<Item, kBlock> block;  // NOLINT: filled before it is read
    make_items(rows_, first, size, block.data());
    for_each_unrolled(0, size, [&block, bucket_of, next, items = items_](std::size_t at) {
      Item* place = items + next[bucket_of(at)]++;
      *place = block[at];
      // There are too many open ends for the processor to foresee.
      __builtin_prefetch(reinterpret_cast<const char*>(place) + kCacheLine, 1);
    });
  });
}

template <typename Item>
void SortedRows<Item>::sort_buckets() {
  std::vector<Buffer<Item>> scratch(workers_.threads());
  for_each_run([&](std::size_t begin, std::size_t end, std::size_t worker) {
    for (std::size_t at = begin; at < end; ++at) {
      Bucket& bucket = buckets_[at];
      radix_sort(items_ + bucket.begin, bucket.size(), scratch[worker].reserve(bucket.size()));
      bucket.scores = count_distinct(items_ + bucket.begin, bucket.size());
    }
  });
}

// Supposes that the rows are in order, finds where each bucket would start, and checks.
template <typename Item>
Order SortedRows<Item>::find_order() {
  const std::size_t size = rows_.size;
  if (rows_.groups > 1 || size <= kRowsPerBucket) return Order::none;
  const Steps opening = count_steps(rows_.score, 1, 256);
  if (opening.rises > 0 && opening.falls > 0) return Order::none;
  const bool reversed = codec_.key(rows_.score[0]) > codec_.key(rows_.score[size - 1]);
  const bool rising = reversed == (rows_.direction == Direction::higher);

  std::size_t begin = 0;
  for (std::size_t index = 1; index < buckets_.size(); ++index) {
    for (std::size_t end = size; begin < end;) {
      const std::size_t middle = (begin + end) / 2;
      const double score = rows_.score[reversed ? size - 1 - middle : middle];
      if (codec_.key(score) < splitters_.first_key(index)) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    buckets_[index - 1].end = buckets_[index].begin = begin;
  }
  buckets_.back().end = size;

  std::atomic<bool> ordered{true};
  for_each_run([&](std::size_t from, std::size_t to, std::size_t) {
    for (std::size_t at = from; at < to && ordered; ++at) {
      Bucket& bucket = buckets_[at];
      if (bucket.size() == 0) continue;
      // The step into a bucket is one to a new score, though the very first row has none.
      const std::size_t first = reversed ? size - bucket.end : bucket.begin;
      const Steps steps =
          count_steps(rows_.score, std::max<std::size_t>(first, 1), first + bucket.size());
      bucket.scores = steps.rises + steps.falls + (first == 0 ? 1 : 0);
      if ((rising ? steps.falls : steps.rises) > 0) ordered = false;
    }
  });
  if (!ordered) return Order::none;
  return reversed ? Order::worst_first : Order::best_first;
}

template <typename Item>
const Item* SortedRows<Item>::items_of(const Bucket& bucket, Buffer<Item>& scratch) const {
  if (order_ == Order::none) return items_ + bucket.begin;
  const bool reversed = order_ == Order::worst_first;
  Item* items = scratch.reserve(bucket.size());
  make_items(rows_, reversed ? rows_.size - bucket.end : bucket.begin, bucket.size(), items);
  if (reversed) std::reverse(items, items + bucket.size());
  return items;
}

template <typename Item>
void SortedRows<Item>::find_class_starts() {
  std::vector<Buffer<Item>> scratch(workers_.threads());
  for_each_run([&](std::size_t begin, std::size_t end, std::size_t worker) {
    for (std::size_t at = begin; at < end; ++at) {
      const Item* items = items_of(buckets_[at], scratch[worker]);
      std::size_t count = 0;
      for_each_unrolled(0, buckets_[at].size(),
                        [&](std::size_t item) { count += items[item].key & 1; });
      buckets_[at].positives = count;
    }
  });
  const std::size_t each = splitters_.buckets();
  std::size_t next = 0;
  for (std::size_t first = 0; first < buckets_.size(); first += each) {
    for (const std::size_t side : {1, 0}) {
      for (std::size_t at = first; at < first + each; ++at) {
        Bucket& bucket = buckets_[at];
        bucket.class_start[side] = next;
        next += side == 1 ? bucket.positives : bucket.size() - bucket.positives;
      }
    }
  }
}

template class SortedRows<Key>;
template class SortedRows<KeyedRow>;
template class SortedRows<KeyedWeight>;

}  // namespace hitmiss
