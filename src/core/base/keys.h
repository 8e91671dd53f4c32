#pragma once

#include <cstdint>
#include <cstring>

#include "core/base/column.h"

namespace hitmiss {

constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63;

// Maps scores to integers that sort best score first, and back.
class KeyCodec {
 public:
  explicit KeyCodec(Direction direction)
      : flip_(direction == Direction::higher ? ~std::uint64_t{0} : 0) {}

  std::uint64_t key(double score) const {
    score += 0.0;  // Turns -0 into 0, so that the two tie.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &score, sizeof bits);
    return bits ^ (-(bits >> 63) | kTopBit) ^ flip_;
  }

  double score(std::uint64_t key) const {
    key ^= flip_;
    const std::uint64_t bits = key ^ (((key >> 63) - 1) | kTopBit);
    double score = 0;
    std::memcpy(&score, &bits, sizeof score);
    return score;
  }

 private:
  std::uint64_t flip_;
};

// The number of binary digits in `value`.
inline unsigned bit_width(std::uint64_t value) {
  return value == 0 ? 0 : 64 - static_cast<unsigned>(__builtin_clzll(value));
}

}  // namespace hitmiss
