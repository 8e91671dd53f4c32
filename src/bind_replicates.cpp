// Replicates of metrics, from the posterior or the bootstrap. A term's column holds all the
// replicates of the first point, then those of the next.

#include <array>

#include "bridge.h"
#include "core/base/quantiles.h"
#include "core/intervals/bootstrap.h"
#include "core/intervals/posterior.h"

namespace {

using hitmiss::kDraws;
using DrawnCells = std::array<hitmiss::Cells, kDraws>;

hitmiss::GammaPoints gamma_points(SEXP table) {
  const std::size_t shapes = bridge::length(bridge::element(table, "roots")) / kDraws;
  return {bridge::reals(bridge::element(table, "roots"), shapes * kDraws), shapes,
          bridge::reals(bridge::element(table, "normal"), kDraws)};
}

// Four named sets of sums, read a row at a time.
template <typename Result>
auto four_sums(SEXP list, const std::array<const char*, 4>& names, std::size_t size) {
  std::array<hitmiss::Amounts, 4> sums;
  for (std::size_t at = 0; at < 4; ++at)
    sums[at] = bridge::amounts(bridge::element(list, names[at]), size);
  return [sums](std::size_t row) {
    return Result{sums[0][row], sums[1][row], sums[2][row], sums[3][row]};
  };
}

void write_draws(const DrawnCells& draws, const std::vector<hitmiss::Metric>& metrics,
                 const bridge::Columns& columns, std::size_t point) {
  for (std::size_t at = 0; at < metrics.size(); ++at) {
    metrics[at].from_cells(draws.data(), kDraws, metrics[at].parameters,
                           columns.data[at] + point * kDraws);
  }
}

template <typename Body>
void for_each_point(std::size_t points, std::size_t replicates, int threads, Body body) {
  bridge::workers(threads).run_ranges(points,
                                      hitmiss::items_per_task(points, 4 * points * replicates),
                                      [&](std::size_t begin, std::size_t end, std::size_t) {
                                        for (std::size_t point = begin; point < end; ++point)
                                          body(point);
                                      });
}

constexpr std::array<const char*, 4> kAgreementNames{"both", "first_only", "second_only",
                                                     "neither"};

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_draw_cells(SEXP cells, SEXP prevalences, SEXP terms, SEXP table, int threads) {
  const std::size_t points = bridge::length(prevalences);
  const double* prevalence = bridge::reals(prevalences, points);
  const auto observed = four_sums<hitmiss::ObservedCells>(cells, {"tp", "fp", "fn", "tn"}, points);
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const hitmiss::GammaPoints gamma = gamma_points(table);
  const bridge::Columns columns(metrics.size(), points * kDraws);
  for_each_point(points, kDraws, threads, [&](std::size_t point) {
    DrawnCells draws{};
    hitmiss::draw_cells(gamma, observed(point), prevalence[point], draws.data());
    write_draws(draws, metrics, columns, point);
  });
  return columns.list;
}

// How the cases divide between two classifiers' flags, at each decision of each pair of units.
// [[Rcpp::export(rng = false)]]
SEXP core_pair_cells(SEXP plan_list, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::size_t pairs = plan.units.size() / 2;
  const bridge::CellColumns positive(pairs * plan.decisions);
  const bridge::CellColumns negative(pairs * plan.decisions);
  for_each_point(pairs, plan.rows() / (pairs + 1), threads, [&](std::size_t pair) {
    const hitmiss::Unit& first = plan.units[2 * pair];
    const hitmiss::Unit& second = plan.units[2 * pair + 1];
    std::vector<hitmiss::Cut> first_cuts;
    std::vector<hitmiss::Cut> second_cuts;
    hitmiss::find_cuts(first.checked_sample(), first.decisions, first_cuts);
    hitmiss::find_cuts(second.checked_sample(), second.decisions, second_cuts);
    for (std::size_t at = 0; at < plan.decisions; ++at) {
      const auto [p, n] = hitmiss::pair_cells(first, first_cuts[at], second, second_cuts[at]);
      positive.set(pair * plan.decisions + at, {p.both, p.first_only, p.second_only, p.neither});
      negative.set(pair * plan.decisions + at, {n.both, n.first_only, n.second_only, n.neither});
    }
  });
  const auto named = [](Rcpp::List list) {
    list.names() = Rcpp::CharacterVector(kAgreementNames.begin(), kAgreementNames.end());
    return list;
  };
  return Rcpp::List::create(Rcpp::Named("positive") = named(positive.list()),
                            Rcpp::Named("negative") = named(negative.list()));
}

// [[Rcpp::export(rng = false)]]
SEXP core_draw_paired_cells(SEXP cells, SEXP prevalences, SEXP terms, SEXP table, int threads) {
  const std::size_t points = bridge::length(prevalences);
  const double* prevalence = bridge::reals(prevalences, points);
  const auto agreement = [&](const char* name) {
    return four_sums<hitmiss::Agreement>(bridge::element(cells, name), kAgreementNames, points);
  };
  const auto positive = agreement("positive");
  const auto negative = agreement("negative");
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const hitmiss::GammaPoints gamma = gamma_points(table);
  const bridge::Columns first(metrics.size(), points * kDraws);
  const bridge::Columns second(metrics.size(), points * kDraws);
  for_each_point(points, kDraws, threads, [&](std::size_t point) {
    DrawnCells first_draws{};
    DrawnCells second_draws{};
    hitmiss::draw_paired_cells(gamma, {positive(point), negative(point)}, prevalence[point],
                               first_draws.data(), second_draws.data());
    write_draws(first_draws, metrics, first, point);
    write_draws(second_draws, metrics, second, point);
  });
  return Rcpp::List::create(Rcpp::Named("first") = first.list, Rcpp::Named("second") = second.list);
}

// [[Rcpp::export(rng = false)]]
SEXP core_bootstrap(SEXP plan_list, SEXP terms, SEXP stretch, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Bootstrap bootstrap = bridge::bootstrap(stretch);
  const bridge::Columns columns(bridge::length(terms), plan.points() * bootstrap.times);
  hitmiss::bootstrap_metrics(plan, bridge::metrics(terms), bootstrap, columns.data,
                             bridge::workers(threads));
  return columns.list;
}

// [[Rcpp::export(rng = false)]]
SEXP core_bootstrap_curve(SEXP plan_list, bool roc, SEXP grid, SEXP grid_starts, SEXP stretch,
                          int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Bootstrap bootstrap = bridge::bootstrap(stretch);
  const bridge::Columns heights(1, bridge::length(grid) * bootstrap.times);
  hitmiss::bootstrap_curve(plan, roc ? hitmiss::CurveKind::roc : hitmiss::CurveKind::pr,
                           bridge::reals(grid, bridge::length(grid)),
                           bridge::integers(grid_starts, plan.units.size() + 1), bootstrap,
                           heights.data[0], bridge::workers(threads));
  return heights.list;
}

// For each run of `times` replicates: a column per ascending level, then how many were defined.
// [[Rcpp::export(rng = false)]]
SEXP core_quantiles(SEXP replicates, int times, const std::vector<double>& levels, int threads) {
  const std::size_t points = bridge::length(replicates) / times;
  const double* values = bridge::reals(replicates, points * times);
  const bridge::Columns columns(levels.size() + 1, points);
  for_each_point(points, times, threads, [&](std::size_t point) {
    const hitmiss::Quantiles found = hitmiss::find_quantiles(values + point * times, times, levels);
    for (std::size_t at = 0; at < levels.size(); ++at) columns.data[at][point] = found.values[at];
    columns.data.back()[point] = static_cast<double>(found.defined);
  });
  return columns.list;
}
