#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/checkpoint.h"
#include "core/base/keys.h"
#include "core/base/vectors.h"

namespace hitmiss {

struct Key {
  std::uint64_t key;
};

// Sorting is bound by the memory that it moves, and padding would add a third.
#pragma pack(push, 4)
struct KeyedRow {
  std::uint64_t key;
  std::uint32_t row;
};
#pragma pack(pop)

// Carrying the weight through the sort saves fetching it from a scattered row afterwards.
struct KeyedWeight {
  std::uint64_t key;
  double weight;
};

namespace radix {

constexpr std::size_t kInsertionLimit = 24;
constexpr unsigned kMostDigitBits = 11;

template <typename Item>
void insertion_sort(Item* items, std::size_t size) {
  for (std::size_t next = 1; next < size; ++next) {
    const Item item = items[next];
    std::size_t at = next;
    for (; at > 0 && items[at - 1].key > item.key; --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

struct Range {
  std::uint64_t lowest;
  std::uint64_t highest;
};

template <typename Item>
Range key_range(const Item* items, std::size_t size) {
  // AVX2 compares only signed numbers, and one running extreme would wait for itself.
  constexpr std::size_t kLanes = 16;
  const auto key_at = [=](std::size_t at) {
    return static_cast<std::int64_t>(items[at].key ^ kTopBit);
  };
  std::array<std::int64_t, kLanes> lowest{};
  lowest.fill(key_at(0));
  std::array<std::int64_t, kLanes> highest = lowest;
  for (std::size_t next = 0; next < size; next += kLanes) {
    const std::size_t first = std::min(next, size - kLanes);
    fetch_ahead<kLanes>(items + first);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::int64_t key = key_at(first + lane);
      lowest[lane] = key < lowest[lane] ? key : lowest[lane];
      highest[lane] = key > highest[lane] ? key : highest[lane];
    }
  }
  return {static_cast<std::uint64_t>(*std::min_element(lowest.begin(), lowest.end())) ^ kTopBit,
          static_cast<std::uint64_t>(*std::max_element(highest.begin(), highest.end())) ^ kTopBit};
}

// The first place from `at` on whose key is less than the one before, or `size`.
template <typename Item>
std::size_t find_descent(const Item* items, std::size_t at, std::size_t size) {
  constexpr std::size_t kLanes = 16;
  for (; at + kLanes <= size; at += kLanes) {
    std::int64_t descents = 0;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      descents += items[at + lane - 1].key > items[at + lane].key ? 1 : 0;
    }
    if (descents > 0) break;
  }
  while (at < size && items[at - 1].key <= items[at].key) ++at;
  return at;
}

template <typename Body>
void for_each_item(std::size_t size, Body body) {
  for_each_stretch(
      size, [=](std::size_t begin, std::size_t end) { for_each_unrolled(begin, end, body); });
}

// Orders the items by the two digits of (key - lowest) >> shift.
template <typename Item>
void sort_two_digits(Item* items, std::size_t size, Item* scratch, std::uint64_t lowest,
                     unsigned shift, unsigned digit_bits) {
  const std::size_t digits = std::size_t{1} << digit_bits;
  std::array<std::uint32_t, std::size_t{2} << kMostDigitBits> counters;  // NOLINT: filled below
  std::uint32_t* low = counters.data();
  std::uint32_t* high = low + digits;
  std::fill_n(low, 2 * digits, 0);
  for_each_item(size, [=](std::size_t at) {
    const std::uint64_t prefix = (items[at].key - lowest) >> shift;
    ++low[prefix & (digits - 1)];
    ++high[prefix >> digit_bits];
  });
  std::uint32_t low_start = 0;
  std::uint32_t high_start = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    low_start += std::exchange(low[digit], low_start);
    high_start += std::exchange(high[digit], high_start);
  }
  for_each_item(size, [=](std::size_t at) {
    const Item item = items[at];
    scratch[low[((item.key - lowest) >> shift) & (digits - 1)]++] = item;
  });
  const unsigned high_shift = shift + digit_bits;
  for_each_item(size, [=](std::size_t at) {
    const Item item = scratch[at];
    items[high[(item.key - lowest) >> high_shift]++] = item;
  });
}

}  // namespace radix

// A stable sort of fewer than 2^32 items. It orders them by the leading bits of the range that
// their keys span, which nearly always settles them, then sorts again where those bits tie.
template <typename Item>
void radix_sort(Item* items, std::size_t size, Item* scratch) {
  if (size <= radix::kInsertionLimit) return radix::insertion_sort(items, size);

  const radix::Range range = with_vectors([=] { return radix::key_range(items, size); });
  const std::uint64_t lowest = range.lowest;
  if (lowest == range.highest) return;

  const unsigned width = bit_width(range.highest - lowest);
  const unsigned digit_bits =
      std::min({radix::kMostDigitBits, bit_width(size) / 2 + 3, (width + 1) / 2});
  const unsigned shift = width - std::min(width, 2 * digit_bits);
  with_vectors([=] { radix::sort_two_digits(items, size, scratch, lowest, shift, digit_bits); });
  if (shift == 0) return;

  const auto prefix = [&](std::size_t at) { return (items[at].key - lowest) >> shift; };
  const auto descent_from = [=](std::size_t at) {
    return with_vectors([=] { return radix::find_descent(items, at, size); });
  };
  for (std::size_t at = descent_from(1); at < size; at = descent_from(at + 1)) {
    const std::uint64_t shared = prefix(at);
    std::size_t begin = at - 1;
    while (begin > 0 && prefix(begin - 1) == shared) --begin;
    while (at + 1 < size && prefix(at + 1) == shared) ++at;
    radix_sort(items + begin, at + 1 - begin, scratch);
    if (begin / kRowsPerCheckpoint < at / kRowsPerCheckpoint) checkpoint();
  }
}

}  // namespace hitmiss
