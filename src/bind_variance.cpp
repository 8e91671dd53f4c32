// What the analytic intervals of ranking and probability metrics are built from.

#include <map>
#include <string>

#include "bridge.h"
#include "core/intervals/variance.h"
#include "core/metrics/best_point.h"

namespace {

struct VarianceColumns : bridge::Columns {
  explicit VarianceColumns(std::size_t size) : Columns({"within", "between", "freedom"}, size) {}

  void set(std::size_t row, const hitmiss::Variance& variance) const {
    data[0][row] = variance.within;
    data[1][row] = variance.between;
    data[2][row] = variance.freedom;
  }
};

}  // namespace

// One smooth term's variance in each unit.
// [[Rcpp::export(rng = false)]]
SEXP core_variance(SEXP plan_list, SEXP term, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Metric metric = bridge::metric(term);
  const VarianceColumns variances(plan.units.size());
  std::vector<hitmiss::InfluenceScratch> scratch(threads);
  plan.for_each_sample(bridge::workers(threads),
                       [&](std::size_t unit, const hitmiss::Sample& sample, std::size_t worker) {
                         variances.set(unit,
                                       hitmiss::metric_variance(sample, metric, scratch[worker]));
                       });
  return variances.list;
}

// The variance of a sum of one term over each run of `set_size` units that share joint rows, with a
// factor per unit. A unit's `shifts` value is added to the influence of each of its positives.
// [[Rcpp::export(rng = false)]]
SEXP core_joint_variance(SEXP plan_list, SEXP term, int set_size, SEXP factors, SEXP shifts,
                         int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Metric metric = bridge::metric(term);
  const double* factor = bridge::reals(factors, plan.units.size());
  const double* shift = bridge::reals(shifts, plan.units.size());
  const std::size_t sets = plan.units.size() / set_size;
  const VarianceColumns variances(sets);
  std::vector<hitmiss::InfluenceScratch> scratch(threads);
  bridge::workers(threads).run_ranges(
      sets, hitmiss::items_per_task(sets, plan.rows()),
      [&](std::size_t begin, std::size_t end, std::size_t worker) {
        for (std::size_t set = begin; set < end; ++set) {
          const std::size_t first = set * set_size;
          variances.set(set,
                        hitmiss::sum_variance({&plan.units[first], factor + first, shift + first,
                                               static_cast<std::size_t>(set_size)},
                                              metric, scratch[worker]));
        }
      });
  return variances.list;
}

// The value and observed cells at each unit's best threshold, with a level for each unit.
// [[Rcpp::export(rng = false)]]
SEXP core_best_point(SEXP plan_list, const std::string& name, SEXP levels, int threads) {
  using Search = hitmiss::BestPoint (*)(const hitmiss::Sample&, double);
  static const std::map<std::string, Search> searches{
      {"ks", [](const hitmiss::Sample& sample, double) { return hitmiss::widest_gap(sample); }},
      {"recall_at", hitmiss::best_recall},
      {"specificity_at", hitmiss::best_specificity},
      {"precision_at", hitmiss::best_precision}};
  const Search search = searches.at(name);
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const double* level = bridge::reals(levels, plan.units.size());
  const bridge::Columns values(1, plan.units.size());
  const bridge::CellColumns cells(plan.units.size());
  plan.for_each_sample(
      bridge::workers(threads), [&](std::size_t unit, const hitmiss::Sample& sample, std::size_t) {
        const hitmiss::BestPoint best = search(sample, level[unit]);
        values.data[0][unit] = best.value;
        cells.set(unit, hitmiss::observed_cells(sample.totals, best.positives, best.negatives));
      });
  return Rcpp::List::create(Rcpp::Named("value") = values.list[0],
                            Rcpp::Named("cells") = cells.list());
}
