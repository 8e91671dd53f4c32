// Curves: each gives its columns, unit after unit, and `sizes`, the number of rows of each unit.

#include <algorithm>
#include <numeric>

#include "bridge.h"
#include "core/metrics/calibration.h"
#include "core/metrics/curves.h"

namespace {

// Collects the rows that `rows_of` gives for each unit's sample.
template <typename RowsOf>
auto collect_rows(SEXP plan_list, int threads, RowsOf rows_of, Rcpp::IntegerVector& sizes) {
  using Rows = decltype(rows_of(hitmiss::Sample()));
  const hitmiss::Plan plan = bridge::plan(plan_list);
  std::vector<Rows> by_unit(plan.units.size());
  plan.for_each_sample(bridge::workers(threads),
                       [&](std::size_t unit, const hitmiss::Sample& sample, std::size_t) {
                         by_unit[unit] = rows_of(sample);
                       });
  sizes = bridge::allocate<INTSXP>(by_unit.size());
  Rows all;
  for (std::size_t unit = 0; unit < by_unit.size(); ++unit) {
    sizes.begin()[unit] = static_cast<int>(by_unit[unit].size());
    all.insert(all.end(), by_unit[unit].begin(), by_unit[unit].end());
  }
  return all;
}

}  // namespace

// Count metrics at each distinct score, and with `from_nothing` at "flag nothing" before them.
// [[Rcpp::export(rng = false)]]
SEXP core_curve(SEXP plan_list, SEXP terms, bool from_nothing, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  Rcpp::IntegerVector sizes = bridge::allocate<INTSXP>(plan.units.size());
  std::transform(plan.units.begin(), plan.units.end(), sizes.begin(),
                 [&](const hitmiss::Unit& unit) {
                   return static_cast<int>(unit.table.size) + (from_nothing ? 1 : 0);
                 });
  const std::size_t rows = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
  Rcpp::NumericVector thresholds = bridge::allocate<REALSXP>(rows);
  const bridge::Columns values(bridge::length(terms), rows);
  const double cases = hitmiss::write_curves(
      plan, from_nothing ? hitmiss::CurveStart::flag_nothing : hitmiss::CurveStart::best_score,
      bridge::metrics(terms), thresholds.begin(), values.data, bridge::workers(threads));
  return Rcpp::List::create(Rcpp::Named("sizes") = sizes, Rcpp::Named("threshold") = thresholds,
                            Rcpp::Named("values") = values.list, Rcpp::Named("cases") = cases);
}

// [[Rcpp::export(rng = false)]]
SEXP core_cost_envelope(SEXP plan_list, int threads) {
  Rcpp::IntegerVector sizes;
  const std::vector<hitmiss::CostCorner> corners =
      collect_rows(plan_list, threads, hitmiss::cost_envelope, sizes);
  const bridge::Columns values({"probability_cost", "expected_cost"}, corners.size());
  for (std::size_t at = 0; at < corners.size(); ++at) {
    values.data[0][at] = corners[at].probability_cost;
    values.data[1][at] = corners[at].expected_cost;
  }
  return Rcpp::List::create(Rcpp::Named("sizes") = sizes, Rcpp::Named("values") = values.list);
}

// [[Rcpp::export(rng = false)]]
SEXP core_calibration_bins(SEXP plan_list, double bins, int threads) {
  Rcpp::IntegerVector sizes;
  const std::vector<hitmiss::Bin> found = collect_rows(
      plan_list, threads,
      [bins](const hitmiss::Sample& sample) { return hitmiss::calibration_bins(sample, bins); },
      sizes);
  const bridge::Columns values({"predicted", "observed", "n"}, found.size());
  const bridge::SumColumns positives(found.size());
  const bridge::SumColumns negatives(found.size());
  for (std::size_t at = 0; at < found.size(); ++at) {
    values.data[0][at] = found[at].predicted;
    values.data[1][at] = found[at].observed;
    values.data[2][at] = found[at].cases;
    positives.set(at, found[at].positives);
    negatives.set(at, found[at].negatives);
  }
  return Rcpp::List::create(Rcpp::Named("sizes") = sizes, Rcpp::Named("values") = values.list,
                            Rcpp::Named("positives") = positives.list,
                            Rcpp::Named("negatives") = negatives.list);
}

// [[Rcpp::export(rng = false)]]
SEXP core_net_benefit(SEXP plan_list, const std::vector<double>& thresholds, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::size_t size = thresholds.size();
  const std::vector<int> strict(size);
  const bridge::Columns values({"net_benefit", "flag_all"}, plan.units.size() * size);
  plan.for_each_sample(bridge::workers(threads), [&](std::size_t unit,
                                                     const hitmiss::Sample& sample, std::size_t) {
    std::vector<hitmiss::Cut> cuts;
    hitmiss::find_cuts(
        sample, {hitmiss::DecisionKind::threshold, size, thresholds.data(), strict.data()}, cuts);
    for (std::size_t at = 0; at < size; ++at) {
      const hitmiss::NetBenefit benefit = hitmiss::net_benefit(
          sample.totals.cells(cuts[at].positives, cuts[at].negatives), thresholds[at]);
      values.data[0][unit * size + at] = benefit.of_model;
      values.data[1][unit * size + at] = benefit.of_flagging_all;
    }
  });
  return values.list;
}
