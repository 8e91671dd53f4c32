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

  // A copy that a hot loop can keep in registers.
  struct Finder {
    const std::uint16_t* grid;
    const std::uint64_t* splitters;
    std::uint64_t origin;
    std::uint64_t last_cell;
    unsigned shift;

    std::size_t cell(std::uint64_t key) const {
      return std::min((std::max(key, origin) - origin) >> shift, last_cell);
    }

    std::size_t bucket(std::uint64_t key) const {
      const std::size_t at = cell(key);
      std::size_t first = grid[at] >> 1;
      if ((grid[at] & 1) == 0) return first;
      for (std::size_t span = (grid[at + 1] >> 1) - first; span > 0; span /= 2) {
        first += splitters[first + span / 2] <= key ? (span + 1) / 2 : 0;
      }
      return first;
    }
  };

  Finder finder() const { return {grid_.data(), splitters_.data(), origin_, cells_ - 1, shift_}; }

 private:
  void choose(const std::vector<std::uint64_t>& sample, std::size_t buckets);
  void fill_grid();
  std::uint64_t cell_start(std::size_t cell) const {
    return cell == 0 ? 0 : origin_ + (std::uint64_t{cell} << shift_);
  }

  std::vector<std::uint64_t> splitters_{kTopBit};  // Each is the first key of a bucket.
  std::vector<std::uint16_t> grid_;  // Twice a cell's first bucket, plus 1 if it is crowded.
  std::uint64_t origin_ = 0;
  std::size_t cells_ = 2;
  unsigned shift_ = 63;
};

}  // namespace hitmiss
