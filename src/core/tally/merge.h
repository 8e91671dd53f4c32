#pragma once

#include <cstddef>
#include <vector>

#include "core/counting/count_scores.h"
#include "core/tally/sample.h"

namespace hitmiss {

// The checked tables that add up to one group. A score's totals are summed in their order.
using Addends = std::vector<Table>;

// Where each group starts in the sum, and then the sum's size.
std::vector<std::size_t> merged_starts(const std::vector<Addends>& groups, const Workers& workers);

void write_merged(const std::vector<Addends>& groups, const std::vector<std::size_t>& starts,
                  const TableDestination& destination, const Workers& workers);

}  // namespace hitmiss
