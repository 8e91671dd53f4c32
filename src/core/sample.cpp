#include "sample.h"

#include <cmath>
#include <cstdint>

namespace hitmiss {
namespace {

// Loops of a fixed length are the ones that compilers vectorise at R's default -O2.
constexpr std::size_t kLanes = 32;

template <typename Body>
void for_each_row(std::size_t begin, std::size_t end, Body body) {
  for (; begin + kLanes <= end; begin += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) body(begin + lane);
  }
  for (; begin < end; ++begin) body(begin);
}

Sums add_rows(Sums sums, const Amounts& amounts, std::size_t begin, std::size_t end) {
  if (amounts.weight || amounts.cases.integers == nullptr) {
    for (std::size_t row = begin; row < end; ++row) sums += amounts[row];
    return sums;
  }
  // A tally holds integers only while its total fits in one.
  std::uint32_t whole = 0;
  for_each_row(begin, end, [&](std::size_t row) { whole += amounts.cases.integers[row]; });
  const double cases = whole;
  return sums += {cases, cases, cases};
}

bool is_total(const Column& column, std::size_t size) {
  if (column.integers != nullptr) {
    int signs = 0;
    for_each_row(0, size, [&](std::size_t row) { signs |= column.integers[row]; });
    return signs >= 0;
  }
  for (std::size_t row = 0; column && row < size; ++row) {
    if (!(column.reals[row] >= 0 && column.reals[row] < kInfinity)) return false;
  }
  return true;
}

}  // namespace

void check_amounts(const Amounts& amounts, std::size_t size) {
  for (const Column& column : {amounts.cases, amounts.weight, amounts.square}) {
    if (!is_total(column, size)) throw DamagedTally("a total is negative or missing");
  }
}

void check_table(const Table& table) {
  const double sign = table.direction == Direction::higher ? 1 : -1;
  bool ordered = table.size == 0 || !std::isnan(table.score[0]);
  for (std::size_t row = 1; row < table.size && ordered; ++row) {
    ordered = sign * table.score[row - 1] > sign * table.score[row];
  }
  if (!ordered) throw DamagedTally("its scores are out of order");
  check_amounts(table.positive, table.size);
  check_amounts(table.negative, table.size);
}

Totals::Totals(const Sums& positives, const Sums& negatives, double prevalence)
    : positive{positives}, negative{negatives}, restated(!std::isnan(prevalence)) {
  if (!restated) return;
  const bool possible = positives.weight > 0 && negatives.weight > 0;
  const double total = possible ? positives.weight + negatives.weight : kUndefined;
  positive.weight_scale = prevalence * total / positives.weight;
  negative.weight_scale = (1 - prevalence) * total / negatives.weight;
  const double keep_cases =
      cases() / (positives.cases * positive.weight_scale + negatives.cases * negative.weight_scale);
  positive.case_scale = positive.weight_scale * keep_cases;
  negative.case_scale = negative.weight_scale * keep_cases;
}

Sample::Sample(const Table& table, double prevalence)
    : Table(table),
      totals(add_rows({}, positive, 0, size), add_rows({}, negative, 0, size), prevalence) {}

void Sweep::skip_to(std::size_t row) {
  positives_ = add_rows(positives_, sample_.positive, row_, row);
  negatives_ = add_rows(negatives_, sample_.negative, row_, row);
  row_ = row;
}

void Sweep::fill(Cells* cells, std::size_t steps) {
  // Local copies stay in registers: the compiler must assume that `cells` overlaps the members.
  const Totals totals = sample_.totals;
  const auto walk = [&](auto positive_at, auto negative_at) {
    Sums positives = positives_;
    Sums negatives = negatives_;
    for (std::size_t at = 0, row = row_; at < steps; ++at, ++row) {
      cells[at] = totals.cells(positives += positive_at(row), negatives += negative_at(row));
    }
    positives_ = positives;
    negatives_ = negatives;
  };
  const auto whole = [](const Amounts& amounts) {
    return [cases = amounts.cases.integers](std::size_t row) {
      const double count = cases[row];
      return Sums{count, count, count};
    };
  };
  const auto any = [](const Amounts& amounts) {
    return [amounts](std::size_t row) { return amounts[row]; };
  };
  if (sample_.is_whole()) {
    walk(whole(sample_.positive), whole(sample_.negative));
  } else {
    walk(any(sample_.positive), any(sample_.negative));
  }
  row_ += steps;
}

}  // namespace hitmiss
