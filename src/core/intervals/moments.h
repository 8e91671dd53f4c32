#pragma once

#include <cstddef>
#include <vector>

#include "core/tally/plan.h"

namespace hitmiss {

// Of some cases, as observed: their number, their sum of each measure, and their summed products of
// each two, row by row.
using Moments = std::vector<double>;

// For one unit, those of tp, fp, fn and tn. For two that share their ledger, those of the positives
// that both, the first alone, the second alone and neither flag, and then of the negatives.
std::vector<Moments> cell_moments(const Unit* units, std::size_t size, std::size_t decision,
                                  const std::vector<Measure>& measures);

}  // namespace hitmiss
