#include "core/tally/plan.h"

#include <algorithm>

namespace hitmiss {
namespace {

// Subtraction can lose a small cell's squared weights; they cannot be less than if all were equal.
Sums remainder(const Sums& total, const Sums& flagged) {
  Sums rest = total - flagged;
  if (rest.cases > 0) rest.square = std::max(rest.square, rest.weight / rest.cases * rest.weight);
  return rest;
}

}  // namespace

std::size_t Plan::rows() const {
  std::size_t total = points();
  for (const Unit& unit : units) total += design ? unit.ledger.size : unit.table.size;
  return total;
}

std::vector<Sample> Plan::checked_samples(const Workers& workers) const {
  std::vector<Sample> samples(units.size());
  for_each_sample(workers, [&](std::size_t unit, const Sample& sample, std::size_t) {
    samples[unit] = sample;
  });
  return samples;
}

ObservedCells observed_cells(const Totals& totals, const Sums& flagged_positive,
                             const Sums& flagged_negative) {
  return {flagged_positive, flagged_negative, remainder(totals.positive.observed, flagged_positive),
          remainder(totals.negative.observed, flagged_negative)};
}

}  // namespace hitmiss
