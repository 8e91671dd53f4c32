#include "core/intervals/moments.h"

#include <array>

namespace hitmiss {
namespace {

void add_row(Moments& moments, const Ledger& ledger, std::size_t row, double share,
             const std::vector<Measure>& measures) {
  if (share == 0) return;
  double* sum = moments.data();
  *sum++ += share * ledger.sums.cases_at(row);
  double* product = sum + measures.size();
  for (const Measure measure : measures) {
    const double factor = share * ledger.factor(measure, row);
    *sum++ += factor * ledger.amount(measure.amount, row);
    for (const Measure other : measures) {
      *product++ +=
          factor * ledger.factor(other, row) * ledger.product(measure.amount, other.amount, row);
    }
  }
}

}  // namespace

std::vector<Moments> cell_moments(const Unit* units, std::size_t size, std::size_t decision,
                                  const std::vector<Measure>& measures) {
  const Ledger& ledger = units[0].ledger;
  check_ledger(ledger);
  std::array<std::vector<Cut>, 2> cuts;
  for (std::size_t at = 0; at < size; ++at) {
    find_cuts(units[at].checked_sample(), units[at].decisions.one(decision), cuts.at(at));
  }
  std::vector<Moments> cells(4 * size, Moments(1 + measures.size() * (1 + measures.size())));
  units[0].for_each_place([&](std::size_t row, std::size_t place, bool positive) {
    const double first = cuts[0][0].flagged_share(place);
    if (size == 1) {
      add_row(cells[positive ? 0 : 1], ledger, row, first, measures);
      return add_row(cells[positive ? 2 : 3], ledger, row, 1 - first, measures);
    }
    const double second = cuts[1][0].flagged_share(units[1].places.of(row, units[1].table.size));
    std::size_t cell = positive ? 0 : 4;
    for (const double share :
         {first * second, first * (1 - second), (1 - first) * second, (1 - first) * (1 - second)}) {
      add_row(cells[cell++], ledger, row, share, measures);
    }
  });
  return cells;
}

}  // namespace hitmiss
