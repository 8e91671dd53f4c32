#include "core/tally/ledger.h"

#include <algorithm>

#include "core/base/vectors.h"

namespace hitmiss {

void check_design(const Design& design) {
  if (!design) return;
  bool fits = std::is_sorted(design.stratum, design.stratum + design.clusters) &&
              design.stratum[0] == 1 && (!design.by_case || design.clusters == design.strata) &&
              static_cast<std::size_t>(design.stratum[design.clusters - 1]) == design.strata;
  for (std::size_t begin = 0, end = 0; fits && begin < design.clusters; begin = end) {
    while (end < design.clusters && design.stratum[end] == design.stratum[begin]) ++end;
    const double sampled = design.sampled[design.stratum[begin] - 1];
    const double unsampled = design.unsampled(begin);
    fits = sampled >= static_cast<double>(end - begin) &&
           sampled < (design.by_case ? 0x1p53 : 0x1p31) && unsampled >= 0 && unsampled <= 1;
  }
  if (!fits) throw DamagedTally("its clusters do not match its strata");
}

void check_ledger(const Ledger& ledger, const Design& design) {
  const auto holds_from = [&](std::size_t first, auto holds) {
    return with_vectors([=, size = ledger.size] {
      int faults = 0;
      for_each_lane(first, size, [&](std::size_t row) { faults |= holds(row) ? 0 : 1; });
      return faults == 0;
    });
  };
  const int* truth = ledger.truth;
  if (!holds_from(1, [=](std::size_t row) { return truth[row - 1] <= truth[row]; }) ||
      (ledger.size > 0 && truth[0] < 1)) {
    throw DamagedTally("its ledger is out of order");
  }
  check_sums(ledger.sums, ledger.size);
  if (ledger.follow_up) check_sums(ledger.follow_up.sums, ledger.size);
  if (!design || ledger.size == 0) return;
  const auto is_known = [cluster = ledger.cluster,
                         clusters = static_cast<unsigned>(design.clusters)](std::size_t row) {
    return static_cast<unsigned>(cluster[row]) - 1 < clusters;
  };
  if (ledger.cluster == nullptr || !holds_from(0, is_known)) {
    throw DamagedTally("its ledger does not match its clusters");
  }
}

}  // namespace hitmiss
