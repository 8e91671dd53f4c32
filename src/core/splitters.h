#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "column.h"
#include "keys.h"

namespace hitmiss {

// Cuts the keys into ordered buckets of about equal size, judged from a sample. All the keys of a
// bucket share their top bit, which frees that bit for the class.
//
// A grid over the sampled range finds most keys' bucket in one look-up. Only a crowded cell has
// splitters inside it, and needs a search.
class Splitters {
 public:
  Splitters(const Column& scores, std::size_t rows, const KeyCodec& codec, std::size_t buckets);

  std::size_t buckets() const { return splitters_.size() + 1; }

  std::uint64_t top_bit(std::size_t bucket) const {
    return bucket == 0 ? 0 : splitters_[bucket - 1] & kTopBit;
  }

  // The bucket of one key.
  std::size_t search(std::uint64_t key) const;

  // Writes the bucket of each row from `begin` to `end`, at its own place in `buckets`.
  void classify(const Column& scores, std::size_t begin, std::size_t end,
                std::uint16_t* buckets) const;

 private:
  // Equal cells of keys. The first and last also take the keys beyond them.
  struct Grid {
    std::uint64_t origin = 0;
    std::uint64_t last = 1;
    std::uint64_t shift = 63;

    std::uint32_t cell_of(std::uint64_t key) const {
      const std::uint64_t cell = (key > origin ? key - origin : 0) >> shift;
      return static_cast<std::uint32_t>(cell < last ? cell : last);
    }
    std::uint64_t start_of(std::uint64_t cell) const {
      return cell == 0 ? 0 : origin + (cell << shift);
    }
  };

  static constexpr std::uint16_t kNeedsSearch = 0xFFFF;

  void choose(const std::vector<std::uint64_t>& sample, std::size_t buckets);
  void fill_cells();

  KeyCodec codec_;
  std::vector<std::uint64_t> splitters_{kTopBit};  // Each is the first key of a bucket.
  Grid grid_;
  std::vector<std::uint16_t> cell_buckets_;
};

}  // namespace hitmiss
