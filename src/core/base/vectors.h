#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Loops are written once, in plain C++, and compiled twice: for any processor, and for one with
// AVX2. Fused multiply-add stays off, so both give the same bits.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define HITMISS_AVX2 "avx2,bmi2,popcnt"
#elif defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
// GCC for Windows cannot align its stack to 32 bytes (its bug 54412), so vectors there keep to 16.
#define HITMISS_AVX2 "avx2,bmi2,popcnt,prefer-vector-width=128"
#endif

namespace hitmiss {

// Whether the AVX2 build is in use. Tests switch it off to compare the two.
inline bool& wide_vectors() {
#ifdef HITMISS_AVX2
  static bool in_use = __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("bmi2") != 0;
#else
  static bool in_use = false;
#endif
  return in_use;
}

#ifdef HITMISS_AVX2
template <typename Body>
__attribute__((target(HITMISS_AVX2), flatten)) auto run_wide(Body body) {
  return body();
}
#endif

template <typename Body>
auto with_vectors(Body body) {
#ifdef HITMISS_AVX2
  if (wide_vectors()) return run_wide(body);
#endif
  return body();
}

// Asks for the memory a page beyond these `count` values, since processors do not look past the
// end of a page by themselves. The address need not be valid.
template <std::size_t count, typename T>
void fetch_ahead(const T* values) {
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kCacheLine = 64;
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(values) + kPage;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < count * sizeof(T); at += kCacheLine) {  // NOLINT: T may be SEXP
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not go past its array.
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + at), 0, 2);
  }
}

// At R's default -O2, compilers vectorise only loops of a fixed length whose steps are independent.
// `streams` are the arrays, if any, that `body` reads from main memory at its row.
template <typename Body, typename... Streams>
void for_each_lane(std::size_t begin, std::size_t end, Body body, const Streams*... streams) {
  constexpr std::size_t kLanes = 64;
  for (; begin + kLanes <= end; begin += kLanes) {
    (fetch_ahead<kLanes>(streams + begin), ...);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
    for (std::size_t lane = 0; lane < kLanes; ++lane) body(begin + lane);
  }
  for (; begin < end; ++begin) body(begin);
}

// The sums of the array of numbers that `terms(row)` gives. Each lane adds every eighth row, in the
// same order on any processor.
template <typename Terms>
auto sum_lanes(std::size_t size, Terms terms) {
  constexpr std::size_t kLanes = 8;
  decltype(terms(0)) sums{};
  std::array<std::array<double, kLanes>, sums.size()> lanes{};
  const auto add = [&](std::size_t row, std::size_t lane) {
    const auto values = terms(row);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < values.size(); ++at) lanes[at][lane] += values[at];
  };
  std::size_t row = 0;
  for (; row + kLanes <= size; row += kLanes) {
    // Two vectors, so that each need not wait for its own last sum.
    for (std::size_t lane = 0; lane < kLanes / 2; ++lane) add(row + lane, lane);
    for (std::size_t lane = kLanes / 2; lane < kLanes; ++lane) add(row + lane, lane);
  }
  for (; row < size; ++row) add(row, 0);
  for (std::size_t at = 0; at < sums.size(); ++at) {
    const auto pair = [&own = lanes[at]](std::size_t lane) { return own[lane] + own[lane + 4]; };
    sums[at] = (pair(0) + pair(1)) + (pair(2) + pair(3));
  }
  return sums;
}

// Nor do compilers unroll at -O2, though counting steps is a good part of a very short loop's work.
template <typename Body>
void for_each_unrolled(std::size_t begin, std::size_t end, Body body) {
#pragma GCC unroll 4
  for (; begin < end; ++begin) body(begin);
}

}  // namespace hitmiss
