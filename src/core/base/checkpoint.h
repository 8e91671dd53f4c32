#pragma once

#include <algorithm>
#include <cstddef>

// How a long loop inside one task gives way to an interrupt, or to another task's failure.
namespace hitmiss {

// Throws if the `Workers::run()` that this thread works for must stop. Elsewhere it does nothing.
void checkpoint();

constexpr std::size_t kRowsPerCheckpoint = std::size_t{1} << 18;

// Calls body(begin, end) over [0, size), with checkpoints between the calls.
template <typename Body>
void for_each_stretch(std::size_t size, Body body) {
  for (std::size_t begin = 0; begin < size; begin += kRowsPerCheckpoint) {
    if (begin > 0) checkpoint();
    body(begin, std::min(size, begin + kRowsPerCheckpoint));
  }
}

template <typename Body>
void for_each_row(std::size_t size, Body body) {
  for_each_stretch(size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) body(row);
  });
}

}  // namespace hitmiss
