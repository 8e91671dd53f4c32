#include "core/intervals/labelling.h"

#include <algorithm>
#include <array>
#include <map>

namespace hitmiss {
namespace {

// The cases of a stratum. Each would weigh the inverse of its chance, times all the stratum's
// weight over what its labelled cases then stand for.
struct Stratum {
  double all = 0;
  double labelled = 0;
  std::array<double, 4> weight{};  // These two are of each cell.
  std::array<double, 4> square{};  // The squared weights, over the chance.
};

}  // namespace

std::vector<double> heaviest_labels(const Unit* units, std::size_t sides) {
  const Ledger& ledger = units[0].ledger;
  const FollowUp& labelling = ledger.follow_up;
  check_ledger(ledger);
  std::array<std::vector<Cut>, 4> cuts;
  for (std::size_t at = 0; at < 2 * sides; ++at) {
    find_cuts(Sample(units[at].table, kUndefined), units[at].decisions, cuts.at(at));
  }
  std::map<int, Stratum> strata;
  for_each_row(labelling ? ledger.size : 0, [&](std::size_t row) {
    const auto flagged = [&](std::size_t at) {
      const std::size_t place = units[at].places.of(row, units[at].table.size);
      return cuts[at][0].flagged_share(place) - cuts[at + 1][0].flagged_share(place);
    };
    const double first = flagged(0);
    const double second = sides > 1 ? flagged(2) : 0;
    const std::array shares{first * second, first * (1 - second), (1 - first) * second,
                            (1 - first) * (1 - second)};
    const auto step = (static_cast<std::size_t>(labelling.exit[row]) - 1) / 2;
    if (step >= labelling.steps) throw DamagedTally("its ledger does not match its labelling");
    const double chance = labelling.chance != nullptr ? labelling.chance[step] : 1;
    const Sums sums = labelling.sums[row];
    Stratum& stratum = strata[labelling.curve[step]];
    stratum.all += sums.weight;
    if (labelling.exit[row] % 2 == 1) stratum.labelled += sums.weight / chance;
    for (std::size_t cell = 0; cell < shares.size(); ++cell) {
      stratum.weight[cell] += shares[cell] * sums.weight;
      stratum.square[cell] += shares[cell] * sums.square / chance;
    }
  });
  std::vector<double> heaviest(2 * sides);
  for (const auto& [number, stratum] : strata) {
    for (std::size_t at = 0; at < heaviest.size(); ++at) {
      const std::size_t cell = sides > 1 ? at : 2 * at + 1;
      const double weight = stratum.weight[cell];
      if (!(weight > 0)) continue;
      // It cannot stand for more cases than the stratum has in that cell.
      const double own = stratum.square[cell] / weight * stratum.all / stratum.labelled;
      heaviest[at] = std::max(heaviest[at], std::min(own, weight));
    }
  }
  return heaviest;
}

void centre_in_classes(const Ledger& ledger, double* influence) {
  for (std::size_t begin = 0, end = 0; begin < ledger.size; begin = end) {
    end = std::upper_bound(ledger.truth + begin, ledger.truth + ledger.size, ledger.truth[begin]) -
          ledger.truth;
    double sum = 0;
    double total = 0;
    for_each_row(end - begin, [&](std::size_t at) {
      const double weight = ledger.sums.weight_at(begin + at);
      if (weight > 0) sum += weight * influence[begin + at];
      total += weight;
    });
    for_each_row(total > 0 ? end - begin : 0,
                 [&](std::size_t at) { influence[begin + at] -= sum / total; });
  }
}

}  // namespace hitmiss
