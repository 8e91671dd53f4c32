#include "core/metrics/class_metrics.h"

#include <cmath>

#include "core/metrics/association.h"

namespace hitmiss {

Cells pooled_cells(const std::vector<Cells>& classes) {
  Cells pooled{};
  for (const Cells& cells : classes) {
    pooled = {pooled.tp + cells.tp,       pooled.fp + cells.fp,
              pooled.fn + cells.fn,       pooled.tn + cells.tn,
              pooled.cases + cells.cases, pooled.flagged_cases + cells.flagged_cases};
  }
  return pooled;
}

std::array<double, kMatrixMetricNames.size()> matrix_metrics(const std::vector<Cells>& classes) {
  static const Metric recall = find_count_metric("recall");
  static const Metric miss_rate = find_count_metric("fnr");
  Association association;
  double recalls = 0;
  double log_recalls = 0;
  for (const Cells& cells : classes) {
    association.add(cells);
    const double found = recall.of(cells);
    recalls += found;
    log_recalls += std::log(found);
  }
  // Every case is a positive of just one class, so the pooled recall is the accuracy.
  const Cells pooled = pooled_cells(classes);
  const auto size = static_cast<double>(classes.size());
  return {recall.of(pooled), miss_rate.of(pooled), association.kappa(),
          association.mcc(), recalls / size,       std::exp(log_recalls / size)};
}

}  // namespace hitmiss
