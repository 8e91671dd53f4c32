#include "core/metrics/class_metrics.h"

#include <cmath>
#include <map>

#include "core/metrics/association.h"

namespace hitmiss {
namespace {

using Classes = std::vector<Cells>;

double recall(const Cells& cells) { return cells.tp / (cells.tp + cells.fn); }

// Every case is a positive of just one class.
double accuracy(const Classes& classes) { return recall(pooled_cells(classes)); }

double error_rate(const Classes& classes) {
  const Cells pooled = pooled_cells(classes);
  return pooled.fn / (pooled.fn + pooled.tp);
}

Association association(const Classes& classes) {
  Association sums;
  for (const Cells& cells : classes) sums.add(cells);
  return sums;
}

double kappa(const Classes& classes) { return association(classes).kappa(); }
double mcc(const Classes& classes) { return association(classes).mcc(); }

double balanced_accuracy(const Classes& classes) {
  double sum = 0;
  for (const Cells& cells : classes) sum += recall(cells);
  return sum / static_cast<double>(classes.size());
}

double gmean(const Classes& classes) {
  double sum = 0;
  for (const Cells& cells : classes) sum += std::log(recall(cells));
  return std::exp(sum / static_cast<double>(classes.size()));
}

}  // namespace

Cells pooled_cells(const std::vector<Cells>& classes) {
  Cells pooled{};
  for (const Cells& cells : classes) {
    pooled = {pooled.tp + cells.tp,       pooled.fp + cells.fp,
              pooled.fn + cells.fn,       pooled.tn + cells.tn,
              pooled.cases + cells.cases, pooled.flagged_cases + cells.flagged_cases};
  }
  return pooled;
}

MatrixMetric find_matrix_metric(std::string_view name) {
  static const std::map<std::string_view, MatrixMetric> metrics{
      {"accuracy", accuracy},
      {"error_rate", error_rate},
      {"kappa", kappa},
      {"mcc", mcc},
      {"balanced_accuracy", balanced_accuracy},
      {"gmean", gmean}};
  return metrics.at(name);
}

}  // namespace hitmiss
