#pragma once

#include <array>
#include <cstddef>

#include "core/tally/plan.h"

// Fixed draws from the Dirichlet posterior of a confusion matrix.
namespace hitmiss {

constexpr std::size_t kDraws = 512;
using Draws = std::array<double, kDraws>;

// Gamma variates at Halton points. Each coordinate is replaced by its rank, so that all dimensions
// share the levels (i + 0.5) / kDraws and one table of quantiles serves them.
class GammaPoints {
 public:
  static constexpr std::size_t kDimensions = 8;

  // From the quantile functions of the gamma and the standard normal distribution.
  GammaPoints(double (*gamma)(double level, double shape), double (*normal)(double level));

  // `shape` is at least 0.5.
  Draws variates(std::size_t dimension, double shape, double scale) const;

 private:
  std::array<Draws, 40> roots_{};  // The quantiles' cube roots, for shapes 0.5, 1, 1.5, ...
  Draws normal_{};
};

void draw_cells(const GammaPoints& points, const ObservedCells& observed, double prevalence,
                Cells* draws);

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

void draw_paired_cells(const GammaPoints& points, const PairedCells& observed, double prevalence,
                       Cells* first_draws, Cells* second_draws);

}  // namespace hitmiss
