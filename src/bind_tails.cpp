// The unseen case, and the limits of an estimate from its influences.

#include "bridge.h"
#include "core/intervals/tails.h"

// For each unit, its `weight_ratios()`, and 1 if its `weights_follow_scores()`.
// [[Rcpp::export(rng = false)]]
SEXP core_weight_ratios(SEXP plan_list, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const bridge::Columns columns({"positive", "negative", "by_score"}, plan.units.size());
  bridge::workers(threads).for_each(
      plan.units.size(), plan.rows(), [&](std::size_t unit, std::size_t) {
        const hitmiss::ByClass ratios = hitmiss::weight_ratios(plan.units[unit], plan.design);
        columns.data[0][unit] = ratios.positive;
        columns.data[1][unit] = ratios.negative;
        columns.data[2][unit] = hitmiss::weights_follow_scores(plan.units[unit].table) ? 1 : 0;
      });
  return columns.list;
}

// The score statistic at each of `values` or, if `inverse`, the distance at which it is that.
// [[Rcpp::export(rng = false)]]
SEXP core_score_statistic(SEXP variances, SEXP growths, SEXP unseens, SEXP values, bool inverse,
                          int threads) {
  const std::size_t size = bridge::length(variances);
  const double* variance = bridge::reals(variances, size);
  const double* growth = bridge::reals(growths, size);
  const double* unseen = bridge::reals(unseens, size);
  const double* value = bridge::reals(values, size);
  const bridge::Columns found(1, size);
  bridge::workers(threads).for_each(size, 64 * size, [&](std::size_t row, std::size_t) {
    const hitmiss::ScoreStatistic statistic{variance[row], growth[row], unseen[row]};
    found.data[0][row] = inverse ? statistic.reach(value[row]) : statistic.at(value[row]);
  });
  return found.list[0];
}

// A column for each term, and a last one for the first-order move. Each unit has three rows: as it
// is, tilted down and tilted up. `seen` and `unseen` say how far, for each of those rows.
// [[Rcpp::export(rng = false)]]
SEXP core_tilt(SEXP plan_list, SEXP terms, SEXP slope_vector, SEXP seen_vector, SEXP unseen_vector,
               int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const std::size_t units = plan.units.size();
  const double* slopes = bridge::reals(slope_vector, metrics.size() * units);
  const double* seen = bridge::reals(seen_vector, 3 * units);
  const double* unseen = bridge::reals(unseen_vector, 3 * units);
  const bridge::Columns columns(metrics.size() + 1, 3 * units);
  bridge::workers(threads).for_each(units, 8 * plan.rows(), [&](std::size_t unit, std::size_t) {
    hitmiss::Tilt tilt(plan.units[unit], plan.design, {&metrics, slopes + unit * metrics.size()});
    for (std::size_t row = 3 * unit; row < 3 * unit + 3; ++row) {
      const hitmiss::Sample sample =
          tilt.towards(row % 3 / 2, seen[row], unseen[row], columns.data.back()[row]);
      for (std::size_t term = 0; term < metrics.size(); ++term) {
        columns.data[term][row] =
            metrics[term].from_scores(sample, metrics[term].parameters).number;
      }
    }
  });
  return columns.list;
}
