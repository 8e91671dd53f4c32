#pragma once

#include <cstddef>

namespace hitmiss {

// Numbers that their owner keeps as either integers or doubles, read without a copy.
struct Column {
  const int* integers = nullptr;
  const double* reals = nullptr;

  explicit operator bool() const { return integers != nullptr || reals != nullptr; }

  double operator[](std::size_t row) const {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an absent column has no rows to read.
    return integers != nullptr ? integers[row] : reals[row];
  }

  Column from(std::size_t row) const {
    return {integers != nullptr ? integers + row : nullptr,
            reals != nullptr ? reals + row : nullptr};
  }

  // Hands the typed pointer to `body`, so that a hot loop tests the type once.
  template <typename Body>
  auto visit(Body body) const {
    return integers != nullptr ? body(integers) : body(reals);
  }
};

// Which end of the scores points to the positive class.
enum class Direction { higher, lower };

}  // namespace hitmiss
