#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/column.h"
#include "core/base/keys.h"

namespace hitmiss {

// Cuts the keys into ordered buckets of about equal size, judged from a sample. All the keys of a
// bucket share their top bit, which frees that bit for the class.
//
// A grid over the sampled range finds most keys' bucket in one look-up. A crowded cell holds a
// finer grid, and so on.
class Splitters {
 public:
  Splitters(const Column& scores, std::size_t rows, const KeyCodec& codec, std::size_t buckets);

  std::size_t buckets() const { return first_keys_.size(); }
  std::uint64_t first_key(std::size_t bucket) const { return first_keys_[bucket]; }

  // Writes the bucket of each of `size` scores.
  void classify(const Column& scores, std::size_t size, std::uint16_t* buckets) const;

 private:
  // Equal cells of keys. The first and last also take the keys beyond them. As it starts, a grid
  // parts the keys by their top bit.
  struct Grid {
    std::uint64_t origin = 0;
    std::uint64_t last = 1;
    std::uint64_t shift = 63;
    std::size_t first_cell = 0;

    std::uint32_t cell_of(std::uint64_t key) const {
      const std::uint64_t cell = (key > origin ? key - origin : 0) >> shift;
      return static_cast<std::uint32_t>(cell < last ? cell : last);
    }
  };

  // The keys from `lowest` to `highest`, and those of the sorted sample among them.
  struct Span {
    std::uint64_t lowest;
    std::uint64_t highest;
    const std::uint64_t* begin;
    const std::uint64_t* end;

    std::size_t samples() const { return static_cast<std::size_t>(end - begin); }
    bool is_crowded() const;
  };

  // A cell holds a bucket's number, or this plus a grid's.
  static constexpr std::uint16_t kFinerGrid = 0x8000;

  std::uint16_t add_grid(const Span& span);
  std::uint16_t bucket_for(const Span& cell);

  KeyCodec codec_;
  std::vector<std::uint64_t> first_keys_{0};
  std::size_t samples_in_last_bucket_ = 0;
  std::vector<Grid> grids_;
  std::vector<std::uint16_t> cells_;
};

}  // namespace hitmiss
