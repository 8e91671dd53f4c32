#pragma once

#include <cstddef>
#include <vector>

#include "core/base/memory.h"
#include "core/metrics/metric.h"
#include "core/tally/plan.h"

// The variance of a smooth metric, from the influence of each case on it. For the AUC this is
// DeLong's variance.
namespace hitmiss {

struct Variance {
  double within = kUndefined;   // With the class sizes held fixed.
  double between = kUndefined;  // What their variation adds.
  double freedom = kUndefined;  // Welch's degrees of freedom for `within`.
};

// Space that is reused from unit to unit.
struct InfluenceScratch {
  Buffer<double> positive;
  Buffer<double> negative;
};

// A metric summed over units that share their ledger, as in a difference or an average. One unit
// needs no ledger.
struct Contrast {
  const Unit* units;
  const double* factors;
  const double* shifts;  // Each unit's positives move the sum by this much more.
  std::size_t size;
};

Variance contrast_variance(const Contrast& contrast, const Metric& metric,
                           InfluenceScratch& scratch);

}  // namespace hitmiss
