#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/base/vectors.h"
#include "core/base/workers.h"

// A mask is one bit per row, in 64-bit words whose spare bits are zero.
namespace hitmiss {

constexpr std::size_t mask_words(std::size_t rows) { return (rows + 63) / 64; }

inline bool mask_bit(const std::uint64_t* mask, std::size_t row) {
  return ((mask[row / 64] >> (row % 64)) & 1U) != 0;
}

// The number of rows marked in both masks.
std::size_t count_both(const std::uint64_t* first, const std::uint64_t* second, std::size_t rows);

void invert_mask(const std::uint64_t* mask, std::size_t rows, std::uint64_t* inverse);

constexpr std::array<std::uint32_t, 32> kSingleBits = [] {
  std::array<std::uint32_t, 32> bits{};
  for (std::size_t bit = 0; bit < bits.size(); ++bit) bits[bit] = 1U << bit;
  return bits;
}();

// The mask of 64 values. Two halves of fixed length, and no shift, suit vector instructions.
template <typename T>
std::uint64_t mask_word(const T* values, T marked) {
  const auto half = [marked](const T* block) {
    std::uint32_t bits = 0;
    for (std::size_t bit = 0; bit < 32; ++bit) {
      bits |= kSingleBits[bit] & -static_cast<std::uint32_t>(block[bit] == marked);
    }
    return std::uint64_t{bits};
  };
  return half(values) | half(values + 32) << 32;
}

// Marks the rows that equal `marked`, and tells whether all the others equal `other`.
template <typename T>
bool mark_equal(const T* values, std::size_t rows, T marked, T other, std::uint64_t* mask,
                const Workers& workers) {
  std::atomic<bool> two_valued{true};
  workers.run_ranges(rows, 8 * kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    unsigned strays = 0;
    const auto mark_word = [&strays, marked, other](const T* block) {
      fetch_ahead<64>(block);
      unsigned found = 0;
      for (std::size_t bit = 0; bit < 64; ++bit) {
        found |= unsigned{block[bit] != marked} & unsigned{block[bit] != other};
      }
      strays |= found;
      return mask_word(block, marked);
    };
    const std::size_t row = end - (end - begin) % 64;
    with_vectors([&] {
      for (std::size_t at = begin; at < row; at += 64) mask[at / 64] = mark_word(values + at);
    });
    if (row < end) {
      std::array<T, 64> tail{};
      tail.fill(other);
      std::copy(values + row, values + end, tail.begin());
      mask[row / 64] = mark_word(tail.data()) & ((std::uint64_t{1} << (end - row)) - 1);
    }
    if (strays != 0) two_valued = false;
  });
  return two_valued;
}

}  // namespace hitmiss
