#pragma once

#include <array>
#include <cstddef>

#include "core/metrics/class_matrix.h"
#include "core/tally/plan.h"

// Fixed draws from the posterior of a confusion matrix. inst/methods/posterior.md has the formulas.
namespace hitmiss {

constexpr std::size_t kDraws = 512;
// A pair has twice the cells, so it takes this many rounds of draws to be as precise.
constexpr std::size_t kPairedRounds = 4;
using Draws = std::array<double, kDraws>;

// Gamma variates at Halton points. Each coordinate is replaced by its rank, so that all dimensions
// share the levels (i + 0.5) / kDraws and one table of quantiles serves them.
class GammaPoints {
 public:
  static constexpr std::size_t kDimensions = 8 * kPairedRounds;

  // From the quantile functions of the gamma and the standard normal distribution.
  GammaPoints(double (*gamma)(double level, double shape), double (*normal)(double level));

  // One gamma distribution's quantiles, by their rank. A cube root lies between two tabled ones.
  struct Quantiles {
    const Draws* lower;
    const Draws* upper;
    double offset, lower_factor, upper_factor, scale;

    double operator[](std::size_t rank) const {
      const double root = offset + lower_factor * (*lower)[rank] + upper_factor * (*upper)[rank];
      return root * root * root * scale;
    }
  };

  static constexpr double kLeastShape = 0.5;
  Quantiles quantiles(double shape, double scale) const;

 private:
  std::array<Draws, 40> roots_{};  // The quantiles' cube roots, for shapes 0.5, 1, 1.5, ...
  Draws normal_{};
};

// Some cases, and what one more that the sample did not show would weigh.
struct Cell {
  Sums seen;
  double unseen = 1;
};

// From tp, fp, fn and tn. Unless `marginal` is NaN, each draw flags as much weight as was observed:
// its cut slides over cases of which that share is positive.
void draw_cells(const GammaPoints& points, const std::array<Cell, 4>& cells, double prevalence,
                double marginal, Cells* draws);

// The matrix with each of tp, fp, fn and tn raised by `kNudge` of itself, then lowered. As in a
// draw, the total stays fixed, or each class's if the prevalence is set.
constexpr std::size_t kNudges = 8;
void nudge_cells(const ObservedCells& observed, double prevalence, Cells* nudged);

// One class's cases by which of two classifiers flag them.
struct Agreement {
  Sums both, first_only, second_only, neither;
};

struct PairedCells {
  Agreement positive, negative;
};

// Two units that share their ledger. The cases of a tie across a cut are flagged independently.
PairedCells pair_cells(const Unit& first, const Cut& first_cut, const Unit& second,
                       const Cut& second_cut);

// From the positives' four cells of `Agreement`, then the negatives'. Each side has a `marginal`.
void draw_paired_cells(const GammaPoints& points, const std::array<Cell, 8>& cells,
                       double prevalence, std::array<double, 2> marginals, Cells* first_draws,
                       Cells* second_draws);

}  // namespace hitmiss
