#include "core/metrics/curves.h"

#include <algorithm>
#include <array>

namespace hitmiss {
namespace {

constexpr std::size_t kCellsPerBlock = 256;

// A stretch of one unit's curve, which one task writes.
struct Stretch {
  std::size_t unit;
  Sweep sweep;
  std::size_t steps;
  std::size_t offset;
};

struct RocPoint {
  double fp;
  double tp;
};

// The upper convex hull of the ROC curve, in observed weights so that whole counts stay exact.
std::vector<RocPoint> roc_hull(const Sample& sample) {
  std::vector<RocPoint> hull{{0, 0}};
  for (Sweep sweep(sample); !sweep.done();) {
    sweep.step();
    const RocPoint point{sweep.negatives().weight, sweep.positives().weight};
    while (hull.size() > 1) {
      const RocPoint& last = hull.back();
      const RocPoint& before = hull[hull.size() - 2];
      if ((last.tp - before.tp) * (point.fp - last.fp) >
          (point.tp - last.tp) * (last.fp - before.fp))
        break;
      hull.pop_back();
    }
    hull.push_back(point);
  }
  return hull;
}

}  // namespace

void write_metrics(const Cells& cells, const std::vector<Metric>& metrics,
                   const std::vector<double*>& columns, std::size_t offset) {
  for (std::size_t at = 0; at < metrics.size(); ++at) columns[at][offset] = metrics[at].of(cells);
}

void sweep_metrics(Sweep& sweep, std::size_t steps, const std::vector<Metric>& metrics,
                   const std::vector<double*>& columns, std::size_t offset) {
  std::array<Cells, kCellsPerBlock> cells;  // NOLINT: filled before it is read
  for (std::size_t done = 0; done < steps; done += kCellsPerBlock) {
    const std::size_t size = std::min(kCellsPerBlock, steps - done);
    sweep.fill(cells.data(), size);
    for (std::size_t at = 0; at < metrics.size(); ++at) {
      metrics[at].from_cells(cells.data(), size, metrics[at].parameters,
                             columns[at] + offset + done);
    }
  }
}

double write_curves(const Plan& plan, CurveStart start, const std::vector<Metric>& metrics,
                    double* thresholds, const std::vector<double*>& columns,
                    const Workers& workers) {
  const std::vector<Sample> samples = plan.checked_samples(workers);
  std::vector<Stretch> stretches;
  std::size_t offset = 0;
  double cases = 0;
  for (std::size_t unit = 0; unit < samples.size(); ++unit) {
    const Sample& sample = samples[unit];
    cases += sample.totals.cases();
    Sweep sweep(sample);
    if (start == CurveStart::flag_nothing) {
      thresholds[offset] = beyond_best(sample.direction);
      write_metrics(sweep.cells(), metrics, columns, offset++);
    }
    // Stretches of several huge pages keep two threads from faulting on the same one.
    constexpr std::size_t kStretch = 16 * kRowsPerTask;
    for (std::size_t row = 0; row < sample.size; row += kStretch) {
      if (row > 0) workers.poll();
      sweep.skip_to(row);
      stretches.push_back({unit, sweep, std::min(kStretch, sample.size - row), offset + row});
    }
    offset += sample.size;
  }

  workers.for_each(stretches.size(), offset, [&](std::size_t at, std::size_t) {
    Stretch stretch = stretches[at];
    std::copy_n(samples[stretch.unit].score + stretch.sweep.row(), stretch.steps,
                thresholds + stretch.offset);
    sweep_metrics(stretch.sweep, stretch.steps, metrics, columns, stretch.offset);
  });
  return cases;
}

NetBenefit net_benefit(const Cells& cells, double threshold) {
  const double odds = threshold / (1 - threshold);
  const double positives = cells.tp + cells.fn;
  const double negatives = cells.fp + cells.tn;
  return {(cells.tp - cells.fp * odds) / (positives + negatives),
          (positives - negatives * odds) / (positives + negatives)};
}

std::vector<CostCorner> cost_envelope(const Sample& sample) {
  const double positives = sample.totals.positive.observed.weight;
  const double negatives = sample.totals.negative.observed.weight;
  if (!(positives > 0 && negatives > 0)) return {{kUndefined, kUndefined}};

  // The cost lines of two neighbours on the hull cross at a corner of the envelope.
  const std::vector<RocPoint> hull = roc_hull(sample);
  std::vector<CostCorner> corners{{0, 0}};
  for (std::size_t at = 1; at < hull.size(); ++at) {
    const double across = (hull[at].fp - hull[at - 1].fp) / negatives;
    const double up = (hull[at].tp - hull[at - 1].tp) / positives;
    if (across == 0 || up == 0) continue;
    const double place = across / (across + up);
    corners.push_back(
        {place, place * (1 - hull[at].tp / positives) + (1 - place) * hull[at].fp / negatives});
  }
  corners.push_back({1, 0});
  return corners;
}

}  // namespace hitmiss
