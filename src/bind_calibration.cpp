// Bins and fits. Rows run unit after unit, best scores first, and `sizes` counts each unit's.

#include <cmath>
#include <map>
#include <string>

#include "bridge.h"
#include "core/intervals/contrast.h"
#include "core/intervals/distance.h"
#include "core/metrics/bins.h"
#include "core/metrics/spline.h"

namespace {

using hitmiss::Sample;

enum class Binning { equal, thresholds, isotonic, isotonic_curve };

hitmiss::Edges edges_of(Binning binning, const hitmiss::Unit& unit, const Sample& sample,
                        double bins) {
  if (binning == Binning::equal) return hitmiss::equal_edges(sample, bins);
  if (binning == Binning::thresholds) return hitmiss::threshold_edges(sample, unit.decisions);
  const hitmiss::Edges blocks = hitmiss::isotonic_edges(sample);
  return binning == Binning::isotonic ? blocks : hitmiss::curve_edges(sample, blocks);
}

struct SplinePoint {
  hitmiss::Bin bin;
  hitmiss::Reason reason;
  double log_odds = hitmiss::kUndefined;
  hitmiss::Spread spread{};
  double model = 0;  // The variance for independent cases, if the curve is right.
};

// For each row, the variance of its residual if the curve is right, over the curve's own.
std::vector<double> expected_squares(hitmiss::Spline& spline, const Sample& sample,
                                     const std::vector<hitmiss::Bin>& bins) {
  const hitmiss::CaseWeights case_weights(sample.totals, bins);
  const hitmiss::Rows rows = spline.scores.rows;
  const double* fitted = spline.fit->fitted();
  std::vector<double> squares(sample.size);
  hitmiss::for_each_row(rows.size(), [&](std::size_t at) {
    const std::size_t row = rows.begin + at;
    const hitmiss::ByClass each = case_weights.among(sample.positive[row], sample.negative[row]);
    squares[row] =
        sample.weight_at(row) * ((1 - fitted[at]) * each.positive + fitted[at] * each.negative);
  });
  return squares;
}

// Independent cases of equal weight need only the model's own variance.
std::vector<SplinePoint> spline_points(const hitmiss::Unit& unit, const Sample& sample,
                                       const hitmiss::Design& design) {
  hitmiss::Spline spline(sample, hitmiss::Spline::Knots::growing);
  const hitmiss::Totals& totals = sample.totals;
  hitmiss::SpreadFinder finder(design, {totals.restated, false, true});
  const std::vector<hitmiss::Bin> bins =
      hitmiss::sum_bins(sample, hitmiss::curve_edges(sample), hitmiss::MeanScore::skip);
  const bool is_plain = !design && !sample.positive.weight && !totals.restated;
  const std::vector<double> squares =
      spline.fit && !is_plain ? expected_squares(spline, sample, bins) : std::vector<double>();
  std::vector<SplinePoint> points;
  for (const hitmiss::Bin& bin : bins) {
    SplinePoint& point = points.emplace_back(SplinePoint{bin, spline.reason});
    if (!spline.fit) continue;
    point.log_odds = spline.scores.logit(bin.best);
    if (std::isinf(point.log_odds)) continue;
    const hitmiss::Terms terms = spline.fit->predictors(bin.best);
    point.log_odds = spline.fit->value(terms);
    if (is_plain) {
      point.spread.variance = point.model = spline.fit->model_variance(terms);
      continue;
    }
    hitmiss::checkpoint();
    point.spread = finder.of_written(unit, [&](const hitmiss::Influence& influence) {
      spline.fit->write_influence(terms, {0, sample.size}, influence);
      hitmiss::for_each_row(sample.size, [&](std::size_t row) {
        point.model -= squares[row] * influence.positive[row] * influence.negative[row];
      });
    });
    // With the classes' sizes fixed, their log-odds bring no variance (Prentice and Pyke).
    if (totals.restated) {
      point.model -= 1 / totals.positive.observed.effective_size() +
                     1 / totals.negative.observed.effective_size();
    }
  }
  return points;
}

void set_row(const bridge::Columns& columns, std::size_t row,
             std::initializer_list<double> values) {
  std::size_t column = 0;
  for (const double value : values) columns.data[column++][row] = value;
}

// For each unit, the `mapped` scores of its rows, or null if its table has none.
std::vector<const double*> mapped_scores(SEXP plan_list, const hitmiss::Plan& plan) {
  const Rcpp::IntegerVector places(bridge::element(plan_list, "table"));
  SEXP tables = bridge::element(plan_list, "tables");
  std::vector<const double*> found(plan.units.size());
  for (std::size_t unit = 0; unit < found.size(); ++unit) {
    SEXP table = VECTOR_ELT(tables, places.begin()[unit] - 1);
    SEXP mapped = bridge::element(table, "mapped");
    if (Rf_isNull(mapped) == TRUE) break;
    const int* starts = INTEGER(bridge::element(table, "starts"));
    found[unit] = bridge::reals(mapped, bridge::length(bridge::element(table, "score"))) +
                  starts[plan.units[unit].group - 1];
  }
  return found;
}

template <typename BinAt>
Rcpp::List bin_list(const Rcpp::IntegerVector& sizes, std::size_t size, BinAt bin_at) {
  const bridge::Columns values(
      {"n", "weight", "everyone", "observed", "predicted", "best", "worst"}, size);
  const bridge::SumColumns positives(size);
  const bridge::SumColumns negatives(size);
  for (std::size_t at = 0; at < size; ++at) {
    const hitmiss::Bin& bin = bin_at(at);
    set_row(
        values, at,
        {bin.cases, bin.weight, bin.everyone, bin.observed, bin.predicted, bin.best, bin.worst});
    positives.set(at, bin.positives);
    negatives.set(at, bin.negatives);
  }
  return Rcpp::List::create(Rcpp::Named("sizes") = sizes, Rcpp::Named("values") = values.list,
                            Rcpp::Named("positives") = positives.list,
                            Rcpp::Named("negatives") = negatives.list);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_bins(SEXP plan_list, const std::string& name, double bins, bool mean_score, int threads) {
  static const std::map<std::string, Binning> names{{"equal", Binning::equal},
                                                    {"thresholds", Binning::thresholds},
                                                    {"isotonic", Binning::isotonic},
                                                    {"isotonic_curve", Binning::isotonic_curve}};
  const Binning binning = names.at(name);
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::vector<const double*> mapped = mapped_scores(plan_list, plan);
  Rcpp::IntegerVector sizes;
  const std::vector<hitmiss::Bin> found =
      bridge::collect_rows(plan, threads, sizes, [&](std::size_t unit, const Sample& sample) {
        // The scores settle the edges, even where a map is flat.
        Sample summed = sample;
        if (mapped[unit] != nullptr) summed.score = mapped[unit];
        return hitmiss::sum_bins(summed, edges_of(binning, plan.units[unit], sample, bins),
                                 mean_score ? hitmiss::MeanScore::find : hitmiss::MeanScore::skip);
      });
  return bin_list(sizes, found.size(), [&](std::size_t at) { return found[at]; });
}

// Bins, and the `fit` at the best score of each.
// [[Rcpp::export(rng = false)]]
SEXP core_spline_curve(SEXP plan_list, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  Rcpp::IntegerVector sizes;
  const std::vector<SplinePoint> points =
      bridge::collect_rows(plan, threads, sizes, [&](std::size_t unit, const Sample& sample) {
        return spline_points(plan.units[unit], sample, plan.design);
      });
  const bridge::Columns fit({"log_odds", "variance", "freedom", "model", "reason"}, points.size());
  for (std::size_t at = 0; at < points.size(); ++at) {
    const SplinePoint& point = points[at];
    set_row(fit, at,
            {point.log_odds, point.spread.variance, point.spread.freedom, point.model,
             static_cast<double>(point.reason)});
  }
  Rcpp::List list = bin_list(sizes, points.size(), [&](std::size_t at) { return points[at].bin; });
  list["fit"] = fit.list;
  return list;
}

// Each unit's `low` and `high` limits for a distance from calibration.
// [[Rcpp::export(rng = false)]]
SEXP core_distance_limits(SEXP plan_list, const std::string& name, double bins,
                          const std::vector<double>& quantiles, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const bridge::Columns limits({"low", "high"}, plan.units.size());
  plan.for_each_sample(
      bridge::workers(threads), [&](std::size_t unit, const Sample& sample, std::size_t) {
        const auto [low, high] =
            hitmiss::distance_limits(plan.units[unit], sample, plan.design, name, bins, quantiles);
        set_row(limits, unit, {low, high});
      });
  return limits.list;
}

// A map for each unit, of the kind that is named for it.
// [[Rcpp::export(rng = false)]]
SEXP core_fit_maps(SEXP plan_list, const std::vector<std::string>& kinds, int threads) {
  static const std::map<std::string, hitmiss::MapKind> names{
      {"intercept", hitmiss::MapKind::intercept},
      {"on_logit", hitmiss::MapKind::on_logit},
      {"on_score", hitmiss::MapKind::on_score},
      {"beta", hitmiss::MapKind::beta}};
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const bridge::Columns maps({"intercept", "slope", "upper_slope", "lowest", "highest", "reason"},
                             plan.units.size());
  plan.for_each_sample(
      bridge::workers(threads), [&](std::size_t unit, const Sample& sample, std::size_t) {
        const hitmiss::Map map = hitmiss::fit_map(sample, names.at(kinds.at(unit)));
        set_row(maps, unit,
                {map.intercept, map.slope, map.upper_slope, map.lowest, map.highest,
                 static_cast<double>(map.reason)});
      });
  return maps.list;
}
