#pragma once

#include <cstddef>
#include <vector>

#include "core/tally/plan.h"

// Rows that are only partly labelled. Their weights and influences are those of `Censoring`.
namespace hitmiss {

// The most that one more labelled case would weigh among those that are flagged, and among the
// rest. For two `sides`, it is among those that both, the first alone, the second alone and neither
// flag. A side is two units with one decision each, and flags what the first does and the second
// does not.
std::vector<double> heaviest_labels(const Unit* units, std::size_t sides);

// Fixes the classes' sizes, by taking each one's mean from the influence of a unit of its rows'
// weight. That must come before the influence of the weights, which cases of no class have too.
void centre_in_classes(const Ledger& ledger, double* influence);

}  // namespace hitmiss
