#include "core/metrics/best_point.h"

#include <algorithm>
#include <cmath>

namespace hitmiss {
namespace {

// `objective` gives NaN at a threshold that does not qualify. The sweep ends after the first
// threshold that is `settled`, since none beyond it can be better. Of values that are equal on
// paper the first is kept; `least_size` is their size where they are differences near zero.
template <typename Objective, typename Settled>
BestPoint best_of(const Sample& sample, Objective objective, Settled settled,
                  double least_size = 0) {
  BestPoint best;
  const double tolerance = sample.tolerance();
  double to_beat = -kInfinity;
  for (Sweep sweep(sample);; sweep.step()) {
    const double value = objective(sweep.cells());
    if (value > to_beat) {
      best = {value, sweep.positives(), sweep.negatives()};
      to_beat = value + tolerance * std::max(value, least_size);
    }
    if (sweep.done() || settled(value)) return best;
  }
}

bool never(double /*value*/) { return false; }

double recall(const Cells& cells) { return cells.tp / (cells.tp + cells.fn); }
double specificity(const Cells& cells) { return cells.tn / (cells.tn + cells.fp); }

}  // namespace

BestPoint widest_gap(const Sample& sample) {
  return best_of(
      sample,
      [](const Cells& cells) { return std::abs(recall(cells) - cells.fp / (cells.tn + cells.fp)); },
      never, 1);
}

BestPoint best_recall(const Sample& sample, double least_specificity) {
  return best_of(
      sample,
      [least = least_specificity - sample.tolerance()](const Cells& cells) {
        return specificity(cells) >= least ? recall(cells) : kUndefined;
      },
      [](double value) { return std::isnan(value); });
}

BestPoint best_specificity(const Sample& sample, double least_recall) {
  return best_of(
      sample,
      [least = least_recall - sample.tolerance()](const Cells& cells) {
        return recall(cells) >= least ? specificity(cells) : kUndefined;
      },
      [](double value) { return !std::isnan(value); });
}

BestPoint best_precision(const Sample& sample, double least_recall) {
  return best_of(
      sample,
      [least = least_recall - sample.tolerance()](const Cells& cells) {
        return recall(cells) >= least ? cells.tp / (cells.tp + cells.fp) : kUndefined;
      },
      never);
}

}  // namespace hitmiss
