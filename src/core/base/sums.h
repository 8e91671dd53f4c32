#pragma once

#include <cstddef>

#include "core/base/column.h"

namespace hitmiss {

// Some cases: how many, their weights summed, and their squared weights summed.
struct Sums {
  double cases = 0;
  double weight = 0;
  double square = 0;

  Sums& operator+=(const Sums& other) {
    cases += other.cases;
    weight += other.weight;
    square += other.square;
    return *this;
  }

  Sums operator-(const Sums& other) const {
    return {cases - other.cases, weight - other.weight, square - other.square};
  }

  // A share of the cases, as when a cut falls inside a tie.
  Sums part(double share) const { return {cases * share, weight * share, square * share}; }

  // Kish's effective number of cases.
  double effective_size() const { return weight > 0 ? weight * weight / square : 0; }
};

// What each row stands for.
struct RowSums {
  Column cases;   // Absent: one.
  Column weight;  // Absent: each case weighs 1.
  Column square;  // Absent: the row is one case, so the square of its weight.

  double cases_at(std::size_t row) const { return cases ? cases[row] : 1; }
  double weight_at(std::size_t row) const { return weight ? weight[row] : cases_at(row); }

  Sums operator[](std::size_t row) const {
    const double count = cases_at(row);
    if (!weight) return {count, count, count};
    const double sum = weight[row];
    return {count, sum, square ? square[row] : sum * sum};
  }

  RowSums from(std::size_t row) const {
    return {cases.from(row), weight.from(row), square.from(row)};
  }
};

}  // namespace hitmiss
