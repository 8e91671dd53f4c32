#include "splitters.h"

#include <array>

#include "radix_sort.h"
#include "vectors.h"

namespace hitmiss {
namespace {

constexpr std::size_t kSamplesPerBucket = 8;
constexpr unsigned kCellsPerBucketBits = 5;
// A cell with up to this many buckets' worth of keys stays whole: that is cheaper than a search.
constexpr std::size_t kCrowded = 8;

std::vector<std::uint64_t> sorted_sample(const Column& scores, std::size_t rows,
                                         const KeyCodec& codec, std::size_t size) {
  std::vector<Key> keys(2 * size);
  for (std::size_t at = 0; at < size; ++at) {
    // Steps of the golden ratio cannot fall in with a period of the data.
    const std::uint64_t fraction = (at * 0x9E3779B97F4A7C15ULL) >> 32;
    keys[at].key = codec.key(scores[(fraction * rows) >> 32]);
  }
  radix_sort(keys.data(), size, keys.data() + size);
  std::vector<std::uint64_t> sample(size);
  for (std::size_t at = 0; at < size; ++at) sample[at] = keys[at].key;
  return sample;
}

}  // namespace

Splitters::Splitters(const Column& scores, std::size_t rows, const KeyCodec& codec,
                     std::size_t buckets)
    : codec_(codec) {
  if (buckets > 1) choose(sorted_sample(scores, rows, codec, buckets * kSamplesPerBucket), buckets);
  fill_cells();
}

void Splitters::choose(const std::vector<std::uint64_t>& sample, std::size_t buckets) {
  // The grid spans the inner splitters, so that an outlier cannot stretch it.
  const std::uint64_t lowest = sample[kSamplesPerBucket];
  const std::uint64_t highest = sample[(buckets - 1) * kSamplesPerBucket];
  const unsigned width = bit_width(highest - lowest);
  grid_.shift = width - std::min(width, bit_width(buckets) + kCellsPerBucketBits);
  grid_.origin = lowest >> grid_.shift << grid_.shift;
  grid_.last = (highest - grid_.origin) >> grid_.shift;

  const auto candidate = [&](std::size_t bucket) { return sample[bucket * kSamplesPerBucket]; };
  for (std::size_t begin = 1, end = 1; begin < buckets; begin = end) {
    const std::size_t cell = grid_.cell_of(candidate(begin));
    while (end < buckets && grid_.cell_of(candidate(end)) == cell) ++end;
    if (cell > 0) splitters_.push_back(grid_.start_of(cell));
    if (end - begin <= kCrowded) continue;
    for (std::size_t at = begin; at < end; ++at) splitters_.push_back(candidate(at));
  }
  std::sort(splitters_.begin(), splitters_.end());
  splitters_.erase(std::unique(splitters_.begin(), splitters_.end()), splitters_.end());
}

void Splitters::fill_cells() {
  cell_buckets_.resize(grid_.last + 1);
  std::size_t passed = 0;
  for (std::size_t cell = 0; cell <= grid_.last; ++cell) {
    while (passed < splitters_.size() && splitters_[passed] <= grid_.start_of(cell)) ++passed;
    const bool crowded = passed < splitters_.size() &&
                         (cell == grid_.last || splitters_[passed] < grid_.start_of(cell + 1));
    cell_buckets_[cell] = crowded ? kNeedsSearch : static_cast<std::uint16_t>(passed);
  }
}

// The same steps for every key, and no branch, so that searches overlap in the processor.
std::size_t Splitters::search(std::uint64_t key) const {
  std::size_t passed = 0;
  for (std::size_t span = splitters_.size(); span > 0; span /= 2) {
    passed += -static_cast<std::size_t>(splitters_[passed + span / 2] <= key) & ((span + 1) / 2);
  }
  return passed;
}

void Splitters::classify(const Column& scores, std::size_t begin, std::size_t end,
                         std::uint16_t* buckets) const {
  constexpr std::size_t kBlock = 512;
  scores.visit([&](const auto* values) {
    with_vectors([=, codec = codec_, grid = grid_, cell_buckets = cell_buckets_.data()] {
      std::array<std::uint32_t, kBlock> cells{};
      for (std::size_t first = begin; first < end; first += kBlock) {
        const std::size_t size = std::min(kBlock, end - first);
        const auto* block = values + first;
        std::uint16_t* found = buckets + first;
        for_each_lane(0, size,
                      [&](std::size_t at) { cells[at] = grid.cell_of(codec.key(block[at])); });
        unsigned seen = 0;
        for (std::size_t at = 0; at < size; ++at) seen |= found[at] = cell_buckets[cells[at]];
        if (seen != kNeedsSearch) continue;

        std::array<std::uint32_t, kBlock>& crowded = cells;
        std::size_t searches = 0;
        for (std::uint32_t at = 0; at < size; ++at) {
          crowded[searches] = at;
          searches += found[at] == kNeedsSearch ? 1 : 0;
        }
        for (std::size_t at = 0; at < searches; ++at) {
          found[crowded[at]] = static_cast<std::uint16_t>(search(codec.key(block[crowded[at]])));
        }
      }
    });
  });
}

}  // namespace hitmiss
