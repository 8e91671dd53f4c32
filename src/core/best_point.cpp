#include "best_point.h"

#include <cmath>

namespace hitmiss {
namespace {

// `objective` gives NaN at a threshold that does not qualify. The sweep ends after the first
// threshold that is `settled`, since none beyond it can be better.
template <typename Objective, typename Settled>
BestPoint best_of(const Sample& sample, Objective objective, Settled settled) {
  BestPoint best;
  for (Sweep sweep(sample);; sweep.step()) {
    const double value = objective(sweep.cells());
    if (!std::isnan(value) && !(value <= best.value)) {
      best = {value, sweep.positives(), sweep.negatives()};
    }
    if (sweep.done() || settled(value)) return best;
  }
}

bool never(double /*value*/) { return false; }

double recall(const Cells& cells) { return cells.tp / (cells.tp + cells.fn); }
double specificity(const Cells& cells) { return cells.tn / (cells.tn + cells.fp); }
bool reaches(double rate, double level) { return rate >= level - kTolerance; }

}  // namespace

BestPoint widest_gap(const Sample& sample) {
  return best_of(
      sample,
      [](const Cells& cells) { return std::abs(recall(cells) - cells.fp / (cells.tn + cells.fp)); },
      never);
}

BestPoint best_recall(const Sample& sample, double least_specificity) {
  return best_of(
      sample,
      [=](const Cells& cells) {
        return reaches(specificity(cells), least_specificity) ? recall(cells) : kUndefined;
      },
      [](double value) { return std::isnan(value); });
}

BestPoint best_specificity(const Sample& sample, double least_recall) {
  return best_of(
      sample,
      [=](const Cells& cells) {
        return reaches(recall(cells), least_recall) ? specificity(cells) : kUndefined;
      },
      [](double value) { return !std::isnan(value); });
}

BestPoint best_precision(const Sample& sample, double least_recall) {
  return best_of(
      sample,
      [=](const Cells& cells) {
        return reaches(recall(cells), least_recall) ? cells.tp / (cells.tp + cells.fp) : kUndefined;
      },
      never);
}

}  // namespace hitmiss
