#include "core/counting/splitters.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/vectors.h"
#include "core/counting/radix_sort.h"

namespace hitmiss {
namespace {

constexpr std::size_t kSamplesPerBucket = 16;
// A cell with up to this many samples stays whole: a large bucket costs less than another look-up.
constexpr std::size_t kCrowded = 4 * kSamplesPerBucket;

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
  const std::vector<std::uint64_t> sample =
      sorted_sample(scores, rows, codec, buckets > 1 ? buckets * kSamplesPerBucket : 0);
  add_grid({0, ~std::uint64_t{0}, sample.data(), sample.data() + sample.size()});
}

bool Splitters::Span::is_crowded() const { return samples() > kCrowded && *begin != end[-1]; }

std::uint16_t Splitters::add_grid(const Span& span) {
  Grid grid;
  if (span.is_crowded()) {
    // The grid leaves out the outermost samples, so that an outlier cannot widen it.
    const std::size_t margin = span.begin[4] == span.end[-5] ? 0 : 4;
    const std::uint64_t lowest = span.begin[margin];
    const std::uint64_t highest = *(span.end - 1 - margin);
    const unsigned width = bit_width(highest - lowest);
    grid.shift = width - std::min(width, bit_width(span.samples()));
    grid.origin = lowest >> grid.shift << grid.shift;
    grid.last = (highest - grid.origin) >> grid.shift;
  }
  grid.first_cell = cells_.size();
  cells_.resize(cells_.size() + grid.last + 1);
  const auto number = static_cast<std::uint16_t>(kFinerGrid + grids_.size());
  grids_.push_back(grid);

  Span cell{span.lowest, 0, span.begin, span.begin};
  for (std::uint64_t at = 0; at <= grid.last; ++at) {
    cell.highest = at == grid.last ? span.highest : grid.origin + ((at + 1) << grid.shift) - 1;
    while (cell.end < span.end && *cell.end <= cell.highest) ++cell.end;
    const bool two_top_bits = (cell.lowest ^ cell.highest) >= kTopBit;
    const std::uint16_t held =
        two_top_bits || cell.is_crowded() ? add_grid(cell) : bucket_for(cell);
    cells_[grid.first_cell + at] = held;
    cell = {cell.highest + 1, 0, cell.end, cell.end};
  }
  return number;
}

// Cells come here in order, and join the last bucket until it is full.
std::uint16_t Splitters::bucket_for(const Span& cell) {
  if (samples_in_last_bucket_ >= kSamplesPerBucket || cell.lowest == kTopBit) {
    first_keys_.push_back(cell.lowest);
    samples_in_last_bucket_ = 0;
  }
  samples_in_last_bucket_ += cell.samples();
  return static_cast<std::uint16_t>(first_keys_.size() - 1);
}

void Splitters::classify(const Column& scores, std::size_t size, std::uint16_t* buckets) const {
  constexpr std::size_t kBlock = 512;
  scores.visit([&](const auto* values) {
    with_vectors([=, codec = codec_, grids = grids_.data(), cells = cells_.data()] {
      const Grid coarsest = grids[0];
      std::array<std::uint32_t, kBlock> places;  // NOLINT: filled before it is read
      for (std::size_t first = 0; first < size; first += kBlock) {
        const std::size_t rows = std::min(kBlock, size - first);
        const auto* block = values + first;
        std::uint16_t* found = buckets + first;
        for_each_lane(
            0, rows, [&](std::size_t at) { places[at] = coarsest.cell_of(codec.key(block[at])); },
            block);
        unsigned seen = 0;
        for_each_unrolled(0, rows, [&](std::size_t at) { seen |= found[at] = cells[places[at]]; });
        if (seen < kFinerGrid) continue;

        // The rows that need a finer grid are listed with no branch, level by level.
        std::size_t left = 0;
        const auto list_if_unsettled = [&](std::size_t at) {
          places[left] = static_cast<std::uint32_t>(at);
          left += found[at] / kFinerGrid;
        };
        for_each_unrolled(0, rows, list_if_unsettled);
        while (left > 0) {
          const std::size_t listed = std::exchange(left, 0);
          for (std::size_t next = 0; next < listed; ++next) {
            const std::size_t at = places[next];
            const Grid& grid = grids[found[at] - kFinerGrid];
            found[at] = cells[grid.first_cell + grid.cell_of(codec.key(block[at]))];
            list_if_unsettled(at);
          }
        }
      }
    });
  });
}

}  // namespace hitmiss
