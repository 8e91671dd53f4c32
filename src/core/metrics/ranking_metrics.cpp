// Metrics that depend only on the order of the scores.

#include <map>

#include "core/metrics/best_point.h"
#include "core/metrics/metric.h"
#include "core/metrics/pr_area.h"
#include "core/metrics/roc_area.h"

namespace hitmiss {
namespace {

Value gini(const Sample& sample, const Parameters& parameters) {
  return {2 * auc(sample, parameters).number - 1};
}

void gini_influence(const Sample& sample, const Parameters& parameters, double estimate,
                    const Influence& influence) {
  auc_influence(sample, parameters, (estimate + 1) / 2, influence);
  for_each_row(sample.size, [&](std::size_t row) {
    influence.positive[row] *= 2;
    influence.negative[row] *= 2;
  });
}

Value ks(const Sample& sample, const Parameters& /*parameters*/) {
  return {widest_gap(sample).value};
}

template <BestPoint (*search)(const Sample&, double)>
Value at_level(const Sample& sample, const Parameters& parameters) {
  return {search(sample, parameters[0]).value};
}

template <Value (*area)(const Sample&, Ranking), Ranking ranking = Ranking::observed>
Value pr_area(const Sample& sample, const Parameters& /*parameters*/) {
  return area(sample, ranking);
}

}  // namespace

Metric find_ranking_metric(std::string_view name) {
  static const std::map<std::string_view, Metric> metrics{
      {"auc", {nullptr, auc, auc_influence}},
      {"auc_pairs", {nullptr, auc, auc_influence}},
      {"gini", {nullptr, gini, gini_influence}},
      {"partial_auc", {nullptr, partial_auc, partial_auc_influence}},
      {"average_precision", {nullptr, pr_area<average_precision>, average_precision_influence}},
      {"pr_auc", {nullptr, pr_area<pr_auc>, pr_auc_influence}},
      {"average_precision_below_alarm",
       {nullptr, pr_area<average_precision, Ranking::below_alarm>}},
      {"pr_auc_below_alarm", {nullptr, pr_area<pr_auc, Ranking::below_alarm>}},
      {"ks", {nullptr, ks}},
      {"recall_at", {nullptr, at_level<best_recall>}},
      {"specificity_at", {nullptr, at_level<best_specificity>}},
      {"precision_at", {nullptr, at_level<best_precision>}},
  };
  const auto found = metrics.find(name);
  return found == metrics.end() ? Metric{} : found->second;
}

}  // namespace hitmiss
