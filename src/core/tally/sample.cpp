#include "core/tally/sample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/base/vectors.h"

namespace hitmiss {
namespace {

template <typename Total>
Sums count_cases(const int* counts, std::size_t begin, std::size_t end) {
  const auto cases = static_cast<double>(with_vectors([=] {
    Total whole = 0;
    for_each_lane(
        begin, end, [&](std::size_t row) { whole += static_cast<std::uint32_t>(counts[row]); },
        counts);
    return whole;
  }));
  return {cases, cases, cases};
}

// Once a whole table has been checked, its total is known to fit in 32 bits.
Sums add_rows(Sums sums, const RowSums& per_row, std::size_t begin, std::size_t end) {
  if (per_row.square && per_row.cases.integers != nullptr) {
    for_each_row(end - begin, [&, rows = per_row.from(begin)](std::size_t row) {
      const double cases = rows.cases.integers[row];
      sums += {cases, rows.weight.reals[row], rows.square.reals[row]};
    });
    return sums;
  }
  if (per_row.weight || per_row.cases.integers == nullptr) {
    for_each_row(end - begin, [&](std::size_t row) { sums += per_row[begin + row]; });
    return sums;
  }
  return sums += count_cases<std::uint32_t>(per_row.cases.integers, begin, end);
}

bool is_total(const Column& column, std::size_t size) {
  return !column || with_vectors([=] {
    if (column.integers != nullptr) {
      int signs = 0;
      for_each_lane(
          0, size, [&](std::size_t row) { signs |= column.integers[row]; }, column.integers);
      return signs >= 0;
    }
    std::int64_t good = 0;
    for_each_lane(
        0, size,
        [&](std::size_t row) {
          good += (column.reals[row] >= 0 ? 1 : 0) + (column.reals[row] < kInfinity ? 1 : 0);
        },
        column.reals);
    return good == static_cast<std::int64_t>(2 * size);
  });
}

bool is_in_order(const Table& table, std::size_t begin, std::size_t end) {
  return with_vectors(
      [=, score = table.score, sign = table.direction == Direction::higher ? 1.0 : -1.0] {
        std::int64_t breaks = begin < end && std::isnan(score[begin]) ? 1 : 0;
        for_each_lane(
            std::max<std::size_t>(begin, 1), end,
            [&](std::size_t row) { breaks += sign * score[row - 1] > sign * score[row] ? 0 : 1; },
            score);
        return breaks == 0;
      });
}

void check_rows(const Table& table, std::size_t begin, std::size_t end) {
  check_sums(table.positive.from(begin), end - begin);
  check_sums(table.negative.from(begin), end - begin);
  if (!is_in_order(table, begin, end)) throw DamagedTally("its scores are out of order");
}

}  // namespace

void check_sums(const RowSums& per_row, std::size_t size) {
  for (const Column& column : {per_row.cases, per_row.weight, per_row.square}) {
    if (!is_total(column, size)) throw DamagedTally("a total is negative or missing");
  }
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

Sample::Sample(const Table& table, double prevalence, Check check) : Table(table) {
  Sums positives;
  Sums negatives;
  std::size_t row = 0;
  // Whole totals are added while the check has them in the cache. Others go in a sweep's order.
  by_stretches(
      [&](std::size_t begin, std::size_t end) {
        if (check == Check::yes) check_rows(table, begin, end);
        if (!is_whole()) return std::pair<Sums, Sums>();
        const auto count =
            check == Check::yes ? count_cases<std::uint64_t> : count_cases<std::uint32_t>;
        return std::pair(count(positive.cases.integers, begin, end),
                         count(negative.cases.integers, begin, end));
      },
      [&](const std::pair<Sums, Sums>& part) {
        if (row > 0) above_stretches_.push_back({positives.weight, negatives.weight});
        const std::size_t begin = std::exchange(row, std::min(size, row + kRowsPerTask));
        if (is_whole()) {
          positives += part.first;
          negatives += part.second;
        } else {
          positives = add_rows(positives, positive, begin, row);
          negatives = add_rows(negatives, negative, begin, row);
        }
      });
  totals = {positives, negatives, prevalence};
  if (check == Check::yes && is_whole() && totals.cases() > std::numeric_limits<int>::max()) {
    throw DamagedTally("its integer totals add up to more than an integer holds");
  }
}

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
  const auto whole = [](const RowSums& per_row) {
    return [cases = per_row.cases.integers](std::size_t row) {
      const double count = cases[row];
      return Sums{count, count, count};
    };
  };
  const auto any = [](const RowSums& per_row) {
    return [per_row](std::size_t row) { return per_row[row]; };
  };
  if (sample_.is_whole()) {
    walk(whole(sample_.positive), whole(sample_.negative));
  } else {
    walk(any(sample_.positive), any(sample_.negative));
  }
  row_ += steps;
}

}  // namespace hitmiss
