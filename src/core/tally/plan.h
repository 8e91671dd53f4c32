#pragma once

#include <cstddef>
#include <vector>

#include "core/base/workers.h"
#include "core/metrics/metric.h"
#include "core/tally/cuts.h"
#include "core/tally/sample.h"

namespace hitmiss {

// A group's cases, by class and by their score from every classifier, seen from one classifier.
// Units that read the same joint rows can be compared case by case.
struct JointRows {
  std::size_t size = 0;
  const int* truth = nullptr;  // Sorted.
  const int* place = nullptr;  // The score's row in the classifier's table...
  int first_place = 1;         // ...where the unit's own rows start here.
  int positive_class = 1;
  Amounts amounts;
  // A table that pools all classes holds each row once per class: `place` then has a layer for
  // each.
  std::size_t layers = 1;
  std::size_t layer_size = 0;

  // Calls body(row, its row in the table, whether it is a positive there).
  template <typename Body>
  void for_each_place(Body body) const {
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const int* places = place + layer * layer_size;
      const int positive = positive_class + static_cast<int>(layer);
      for_each_row(size, [&](std::size_t row) {
        body(row, static_cast<std::size_t>(places[row]) - first_place, truth[row] == positive);
      });
    }
  }

  bool is_positive(std::size_t row) const { return truth[row] == positive_class; }
  std::size_t table_row(std::size_t row) const { return place[row] - first_place; }
};

// Throws DamagedTally unless every joint row points into the table.
void check_joint(const JointRows& joint, const Table& table);

// One group and classifier at one prevalence, with the decisions asked of it. Each decision of a
// unit is a point: a row of results. Points are numbered unit by unit.
struct Unit {
  Table table;
  double prevalence = kUndefined;
  Decisions decisions;
  JointRows joint;  // Empty unless the work needs it.

  // `workers`, unless null, may be used to read it.
  Sample checked_sample(const Workers* workers = nullptr) const {
    Table shared = table;
    shared.workers = workers;
    check_joint(joint, table);
    return Sample::checked(shared, prevalence);
  }
};

struct Plan {
  std::vector<Unit> units;
  std::size_t decisions = 1;

  std::size_t points() const { return units.size() * decisions; }
  std::size_t rows() const;
  std::vector<Sample> checked_samples(const Workers& workers) const;

  // Calls body(unit's index, its checked sample, worker). A lone unit gets all the threads.
  template <typename Body>
  void for_each_sample(const Workers& workers, Body body) const {
    const Workers* spare = units.size() == 1 ? &workers : nullptr;
    workers.run_ranges(units.size(), items_per_task(units.size(), rows()),
                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                         for (std::size_t unit = begin; unit < end; ++unit) {
                           body(unit, units[unit].checked_sample(spare), worker);
                         }
                       });
  }
};

// The observed cases in each cell of the confusion matrix.
struct ObservedCells {
  Sums tp, fp, fn, tn;
};

ObservedCells observed_cells(const Totals& totals, const Sums& flagged_positive,
                             const Sums& flagged_negative);

// Calls emit(metric's index, decision's index, value) for each metric at each cut.
template <typename Emit>
void evaluate(const Sample& sample, const std::vector<Cut>& cuts,
              const std::vector<Metric>& metrics, Emit emit) {
  for (std::size_t index = 0; index < metrics.size(); ++index) {
    const Metric& metric = metrics[index];
    Value value;
    if (sample.size > kRowsPerTask) checkpoint();
    if (metric.from_scores != nullptr) value = metric.from_scores(sample, metric.parameters);
    for (std::size_t at = 0; at < cuts.size(); ++at) {
      if (metric.from_cells != nullptr) {
        value.number = metric.of(sample.totals.cells(cuts[at].positives, cuts[at].negatives));
      }
      emit(index, at, value);
    }
  }
}

}  // namespace hitmiss
