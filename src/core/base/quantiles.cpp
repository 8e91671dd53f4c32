#include "core/base/quantiles.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hitmiss {

Quantiles find_quantiles(const double* values, std::size_t size,
                         const std::vector<double>& levels) {
  std::vector<double> defined(values, values + size);
  defined.erase(std::remove_if(defined.begin(), defined.end(),
                               [](double value) { return std::isnan(value); }),
                defined.end());
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  Quantiles found{std::vector<double>(levels.size(), kNone), defined.size()};
  if (defined.empty()) return found;

  auto settled = defined.begin();
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const double rank = levels[at] * static_cast<double>(defined.size() - 1);
    const auto below = defined.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(settled, below, defined.end());
    settled = below;
    const double share = rank - std::floor(rank);
    const double above = share > 0 ? *std::min_element(below + 1, defined.end()) : *below;
    found.values[at] = above == *below ? above : (1 - share) * *below + share * above;
  }
  return found;
}

}  // namespace hitmiss
