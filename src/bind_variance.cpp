// What the analytic intervals of ranking and probability metrics are built from.

#include <map>
#include <string>

#include "bridge.h"
#include "core/intervals/variance.h"
#include "core/metrics/best_point.h"

// The variance of a sum of one term over each run of `size` units, with a factor and a shift each.
// [[Rcpp::export(rng = false)]]
SEXP core_variance(SEXP plan_list, SEXP term, int size, SEXP factors, SEXP shifts, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Metric metric = bridge::metric(term);
  const double* factor = bridge::reals(factors, plan.units.size());
  const double* shift = bridge::reals(shifts, plan.units.size());
  const auto units = static_cast<std::size_t>(size);
  const bridge::Columns parts({"within", "between", "freedom"}, plan.units.size() / units);
  std::vector<hitmiss::InfluenceScratch> scratch(threads);
  bridge::workers(threads).for_each(
      plan.units.size() / units, plan.rows(), [&](std::size_t row, std::size_t worker) {
        const std::size_t first = row * units;
        const hitmiss::Variance variance = hitmiss::contrast_variance(
            {&plan.units[first], factor + first, shift + first, units}, metric, scratch[worker]);
        parts.data[0][row] = variance.within;
        parts.data[1][row] = variance.between;
        parts.data[2][row] = variance.freedom;
      });
  return parts.list;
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
