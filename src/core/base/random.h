#pragma once

#include <cstdint>

namespace hitmiss {

// SplitMix64, with distributions of our own: those of the standard library differ by compiler.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(seed + mix(stream + kStep))) {}

  std::uint64_t bits() { return mix(state_ += kStep); }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  double normal();
  double gamma(double shape);
  double binomial(double trials, double chance);

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15ULL;

  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31);
  }

  std::uint64_t state_;
};

}  // namespace hitmiss
