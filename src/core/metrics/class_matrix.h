#pragma once

#include <cstddef>
#include <vector>

#include "core/base/random.h"
#include "core/tally/plan.h"

namespace hitmiss {

// A K by K confusion matrix: a ledger whose rows each have a predicted class, from 1.
struct ClassMatrix : Ledger {
  std::size_t classes = 0;
  const int* predicted = nullptr;
};

// Throws DamagedTally unless every cell lies in the matrix.
void check_matrix(const ClassMatrix& matrix, const Design& design = {});

// The relative step of a numerical derivative.
constexpr double kNudge = 1e-5;

// A matrix's diagonal and margins, which are all that one class against the rest needs.
class Margins {
 public:
  explicit Margins(std::size_t classes) : hits_(classes), misses_(classes), alarms_(classes) {}

  // `matrix` with other sums in its cells.
  Margins(const ClassMatrix& matrix, const RowSums& per_row);

  // A draw from the Dirichlet posterior, with a prior weight of 2 in all, scaled to `total`.
  static Margins draw(const ClassMatrix& matrix, const Sums& total, Random& random);

  // Each class's hits, then each one's misses, then its false alarms, raised by `kNudge` of
  // themselves at an even `index` and lowered at the next. The total stays fixed.
  Margins nudged(std::size_t index) const;

  const Sums& total() const { return total_; }
  ObservedCells observed(std::size_t index) const;
  std::vector<Cells> cells() const;

 private:
  void add(std::size_t truth, std::size_t predicted, const Sums& sums);
  void rescale(const Sums& total);

  std::vector<Sums> hits_;
  std::vector<Sums> misses_;
  std::vector<Sums> alarms_;
  Sums total_;
};

struct MostProbable {
  int* first;   // The first class with the highest probability, from 1.
  int* ties;    // How many classes have it.
  double* sum;  // Of all the probabilities.
};

void find_most_probable(const std::vector<Column>& probabilities, std::size_t rows,
                        const MostProbable& found, const Workers& workers);

}  // namespace hitmiss
