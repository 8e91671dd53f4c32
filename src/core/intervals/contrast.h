#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/memory.h"
#include "core/intervals/tails.h"
#include "core/intervals/variance.h"
#include "core/metrics/class_matrix.h"
#include "core/metrics/metric.h"
#include "core/tally/censoring.h"
#include "core/tally/plan.h"

// The influence of each case on one row of a result, gathered into its variance.
namespace hitmiss {

// A sum over units: one for an estimate, two for a difference, and all the classes' for their
// average. Units of one group come together. A unit whose factor is 0 takes no part.
struct Contrast {
  const Unit* units;
  const double* factors;
  const double* shifts;  // Each unit's positives move the sum by this much more.
  std::size_t size;
};

// One thread's space, which is reused from row to row.
class SpreadFinder {
 public:
  // `workers`, unless null, may be used to read a table.
  SpreadFinder(const Design& design, Convention convention, const Workers* workers = nullptr)
      : design_(design), workers_(workers), convention_(convention), gather_(design, convention) {}

  // Of a metric of scores.
  Spread of_metric(const Contrast& contrast, const Metric& metric);

  // Of an expression of such metrics, with a slope for each of them in each unit.
  Spread of_blend(const Contrast& contrast, const std::vector<Metric>& metrics,
                  const double* slopes);

  // Of a function of the cells at one of the units' decisions, with slopes for each of their
  // points.
  Spread of_cells(const Contrast& contrast, std::size_t decision, const double* slopes);

  // The same for the cells of several measures, with the slopes of each in turn at each point.
  Spread of_measures(const Contrast& contrast, std::size_t decision,
                     const std::vector<Measure>& measures, const double* slopes);

  // Of whatever `write` gives the influence of, for a unit of restated weight.
  Spread of_written(const Unit& unit, const std::function<void(const Influence&)>& write);

  // Of a function of one class's cells against the rest.
  Spread of_class(const ClassMatrix& matrix, int own_class, const double* slopes);

  // Of a sum of functions of matrices, with slopes as `Margins::slope_count()` says. Matrices
  // that are `paired` have the same rows.
  struct SlopedMatrix {
    const ClassMatrix* matrix;
    const double* slopes;
  };
  Spread of_matrices(const std::vector<SlopedMatrix>& parts, bool paired);

 private:
  struct Group;
  // Takes a unit's index and its sample, and writes the influence of a unit of observed weight at
  // each score. False where the estimate has no finite value.
  using UnitWriter = std::function<bool(std::size_t, const Sample&, const Influence&)>;

  Spread of_units(const Contrast& contrast, const UnitWriter& write, bool wants_tails,
                  const Metric& metric = {});
  std::optional<double> add_group(const Group& group, const UnitWriter& write,
                                  const Metric& metric);
  void add_tails(const Group& group, const UnitWriter& write);
  Influence space_for(const Unit& unit, bool is_followed);
  bool add_blocks(const Unit& unit, const Sample& sample, const BlockWriter& write, double factor);
  void add_switched(const Unit& unit, const Influence& influence, double factor, bool is_last);
  void start_ledger(const Ledger& ledger);
  void allow_for_censoring(const Ledger& ledger);
  bool has_clusters() const { return design_ && !design_.by_case; }
  Spread take_variance();
  Spread with_tails(Spread spread) const;
  Spread take();

  Design design_;
  const Workers* workers_;
  Convention convention_;
  Gather gather_;
  Tails tails_;
  double unseen_cases_ = 1;  // How many cases the unseen one stands for.
  // Of the two sides of a comparison: each case's influence if it had the other class.
  std::vector<double> switched_;
  ByClass ratios_;
  Buffer<double> positive_;
  Buffer<double> negative_;
  std::vector<double> by_row_;
  // With follow-up: the influence that takes no censoring weight, by score and by ledger row, and
  // the variance of independent cases if those weights were known, and as they are.
  std::vector<double> everyone_;
  std::vector<double> everyone_by_row_;
  double with_known_weights_ = 0;
  double with_estimated_weights_ = 0;
  // The last ledger's model, since a fit is slow and all its points share it.
  std::unique_ptr<Censoring> censoring_;
  std::pair<const int*, std::size_t> censored_rows_;
};

}  // namespace hitmiss
