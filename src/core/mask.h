#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "vectors.h"
#include "workers.h"

// A mask is one bit per row, in 64-bit words whose spare bits are zero.
namespace hitmiss {

constexpr std::size_t mask_words(std::size_t rows) { return (rows + 63) / 64; }

inline bool mask_bit(const std::uint64_t* mask, std::size_t row) {
  return ((mask[row / 64] >> (row % 64)) & 1U) != 0;
}

// The number of rows marked in both masks.
std::size_t count_both(const std::uint64_t* first, const std::uint64_t* second, std::size_t rows);

void invert_mask(const std::uint64_t* mask, std::size_t rows, std::uint64_t* inverse);

// Packs 64 bytes, each 0 or 1, into the bits of a word.
inline std::uint64_t pack_flags(const std::array<std::uint8_t, 64>& flags) {
  std::uint64_t word = 0;
  for (std::size_t group = 0; group < 8; ++group) {
    const std::uint8_t* at = &flags[8 * group];
    using Word = std::uint64_t;
    const Word bytes = Word{at[0]} | Word{at[1]} << 8 | Word{at[2]} << 16 | Word{at[3]} << 24 |
                       Word{at[4]} << 32 | Word{at[5]} << 40 | Word{at[6]} << 48 |
                       Word{at[7]} << 56;
    word |= ((bytes * 0x0102040810204080ULL) >> 56) << (8 * group);
  }
  return word;
}

// Marks the rows that equal `marked`, and tells whether all the others equal `other`.
template <typename T>
bool mark_equal(const T* values, std::size_t rows, T marked, T other, std::uint64_t* mask,
                const Workers& workers) {
  std::atomic<bool> two_valued{true};
  workers.run_ranges(rows, 8 * kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    unsigned strays = 0;
    // The fixed length of 64 lets the compiler use vector instructions.
    const auto mark_word = [&strays, marked, other](const T* block) {
      std::array<std::uint8_t, 64> flags{};
      unsigned found = 0;
      for (std::size_t bit = 0; bit < 64; ++bit) {
        flags[bit] = block[bit] == marked;
        found |= unsigned{block[bit] != marked} & unsigned{block[bit] != other};
      }
      strays |= found;
      return pack_flags(flags);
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
