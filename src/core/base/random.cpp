#include "core/base/random.h"

#include <algorithm>
#include <cmath>

namespace hitmiss {

// Marsaglia's polar method.
double Random::normal() {
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double radius = x * x + y * y;
    if (radius < 1) return x * std::sqrt(-2 * std::log(radius) / radius);
  }
}

// Marsaglia and Tsang's method.
double Random::gamma(double shape) {
  const double log_shrink = shape < 1 ? std::log(uniform()) / shape : 0;
  if (log_shrink < -100) return 0;  // Nearly every draw of a tiny shape is negligible.
  const double centre = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  const double spread = 1 / std::sqrt(9 * centre);
  while (true) {
    const double z = normal();
    const double root = 1 + spread * z;
    if (root <= 0) continue;
    const double cube = root * root * root;
    const double u = uniform();
    if (u < 1 - 0.0331 * z * z * z * z ||
        std::log(u) < z * z / 2 + centre * (1 - cube + std::log(cube))) {
      return (shape < 1 ? std::exp(log_shrink) : 1) * centre * cube;
    }
  }
}

// A trial succeeds when its uniform is below `chance`. Drawing the order statistic nearest to
// `chance` settles nearly all the trials at once; the last few are found by inversion.
double Random::binomial(double trials, double chance) {
  if (chance > 0.5) return trials - binomial(trials, 1 - chance);
  if (trials <= 0 || chance <= 0) return 0;

  if (trials * chance > 30) {
    const double rank = std::floor(trials * chance);
    const double below = gamma(rank);
    const double pivot = below / (below + gamma(trials + 1 - rank));
    if (pivot > chance) return binomial(rank - 1, chance / pivot);
    return rank + binomial(trials - rank, (chance - pivot) / (1 - pivot));
  }

  const double odds = chance / (1 - chance);
  double mass = std::exp(trials * std::log1p(-chance));
  double left = uniform();
  double successes = 0;
  while (left > mass && mass > 0 && successes < trials) {
    left -= mass;
    mass *= odds * (trials - successes) / (successes + 1);
    ++successes;
  }
  return successes;
}

}  // namespace hitmiss
