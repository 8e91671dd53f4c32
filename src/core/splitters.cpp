#include "splitters.h"

#include "radix_sort.h"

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
                     std::size_t buckets) {
  if (buckets > 1) choose(sorted_sample(scores, rows, codec, buckets * kSamplesPerBucket), buckets);
  fill_grid();
}

void Splitters::choose(const std::vector<std::uint64_t>& sample, std::size_t buckets) {
  // The grid spans the inner splitters, so that an outlier cannot stretch it.
  const std::uint64_t lowest = sample[kSamplesPerBucket];
  const std::uint64_t highest = sample[(buckets - 1) * kSamplesPerBucket];
  const unsigned width = bit_width(highest - lowest);
  shift_ = width - std::min(width, bit_width(buckets) + kCellsPerBucketBits);
  origin_ = lowest >> shift_ << shift_;
  cells_ = ((highest - origin_) >> shift_) + 1;

  const Finder grid = finder();
  const auto candidate = [&](std::size_t bucket) { return sample[bucket * kSamplesPerBucket]; };
  for (std::size_t begin = 1, end = 1; begin < buckets; begin = end) {
    const std::size_t cell = grid.cell(candidate(begin));
    while (end < buckets && grid.cell(candidate(end)) == cell) ++end;
    if (cell > 0) splitters_.push_back(cell_start(cell));
    if (end - begin <= kCrowded) continue;
    for (std::size_t at = begin; at < end; ++at) splitters_.push_back(candidate(at));
  }
  std::sort(splitters_.begin(), splitters_.end());
  splitters_.erase(std::unique(splitters_.begin(), splitters_.end()), splitters_.end());
}

void Splitters::fill_grid() {
  grid_.resize(cells_ + 1);
  std::size_t passed = 0;
  for (std::size_t cell = 0; cell < cells_; ++cell) {
    while (passed < splitters_.size() && splitters_[passed] <= cell_start(cell)) ++passed;
    const bool crowded = passed < splitters_.size() &&
                         (cell + 1 == cells_ || splitters_[passed] < cell_start(cell + 1));
    grid_[cell] = static_cast<std::uint16_t>(2 * passed + (crowded ? 1 : 0));
  }
  grid_[cells_] = static_cast<std::uint16_t>(2 * splitters_.size());
}

}  // namespace hitmiss
