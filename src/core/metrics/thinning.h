#pragma once

#include <cstddef>
#include <vector>

#include "core/base/workers.h"

namespace hitmiss {

// The rows to draw, of curves that follow one another and have these `sizes`. Each row left out
// is within `share` of every axis's span from the last row kept before it. The ends of each curve,
// and of each run of missing or infinite values, are kept.
std::vector<std::size_t> thin_curves(const std::vector<const double*>& axes,
                                     const std::vector<std::size_t>& sizes, double share,
                                     const Workers& workers);

}  // namespace hitmiss
