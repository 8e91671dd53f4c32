// Replicates of metrics, from the posterior or the bootstrap. A term's column holds all the
// replicates of the first point, then those of the next.

#include <array>

#include "bridge.h"
#include "core/base/quantiles.h"
#include "core/intervals/bootstrap.h"
#include "core/intervals/posterior.h"

// Each term's draws for one classifier, from its four cells, or for each of two, from their eight.
// A cell has its sums and the weight of its `unseen` case. `marginals` and `thresholds` have the
// first one's at each point, then the second one's.
// [[Rcpp::export(rng = false)]]
SEXP core_draw_cells(SEXP cells, SEXP prevalences, SEXP marginals, SEXP thresholds, SEXP terms,
                     int threads) {
  const std::size_t points = bridge::length(prevalences);
  const double* prevalence = bridge::reals(prevalences, points);
  std::vector<hitmiss::RowSums> sums;
  std::vector<const double*> unseen;
  for (SEXP cell : Rcpp::List(cells)) {
    sums.push_back(bridge::row_sums(cell, points));
    unseen.push_back(bridge::reals(bridge::element(cell, "unseen"), points));
  }
  const double* marginal = bridge::reals(marginals, points * sums.size() / 4);
  const double* threshold = bridge::reals(thresholds, points * sums.size() / 4);
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const hitmiss::GammaPoints& gamma = bridge::gamma_points();
  const std::size_t times = hitmiss::kDraws * (sums.size() == 4 ? 1 : hitmiss::kPairedRounds);
  std::vector<bridge::Columns> sides;
  Rcpp::List drawn;
  while (sides.size() < sums.size() / 4) {
    sides.emplace_back(metrics.size(), points * times).list.names() = Rcpp::List(terms).names();
    drawn.push_back(sides.back().list);
  }

  bridge::workers(threads).for_each(points, 4 * points * times, [&](std::size_t at, std::size_t) {
    std::vector draws(sides.size(), std::vector<hitmiss::Cells>(times));
    std::array<hitmiss::Cell, 8> own{};
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      own.at(cell) = {sums[cell][at], unseen[cell][at]};
    }
    if (sides.size() == 1) {
      hitmiss::draw_cells(gamma, {own[0], own[1], own[2], own[3]}, prevalence[at], marginal[at],
                          draws[0].data());
    } else {
      hitmiss::draw_paired_cells(gamma, own, prevalence[at], {marginal[at], marginal[points + at]},
                                 draws[0].data(), draws[1].data());
    }
    for (std::size_t side = 0; side < sides.size(); ++side) {
      for (std::size_t term = 0; term < metrics.size(); ++term) {
        metrics[term].from_cells(draws[side].data(), times,
                                 metrics[term].parameters_at(threshold[side * points + at]),
                                 sides[side].data[term] + at * times);
      }
    }
  });
  return drawn;
}

// How each class's cases divide between two classifiers' flags, at each decision of each pair of
// units: flagged by both, by the first alone, by the second alone and by neither.
// [[Rcpp::export(rng = false)]]
SEXP core_pair_cells(SEXP plan_list, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::size_t pairs = plan.units.size() / 2;
  const bridge::CellColumns positive(pairs * plan.decisions);
  const bridge::CellColumns negative(pairs * plan.decisions);
  bridge::workers(threads).for_each(pairs, 4 * plan.rows(), [&](std::size_t pair, std::size_t) {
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
  return Rcpp::List::create(positive.list(), negative.list());
}

// [[Rcpp::export(rng = false)]]
SEXP core_bootstrap(SEXP plan_list, SEXP terms, SEXP batch, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Bootstrap bootstrap = bridge::bootstrap(batch);
  const bridge::Columns columns(bridge::length(terms), plan.points() * bootstrap.times);
  hitmiss::bootstrap_metrics(plan, bridge::metrics(terms), bootstrap, columns.data,
                             bridge::workers(threads));
  return columns.list;
}

// For each run of `times` replicates: a column per ascending level, then how many were defined.
// [[Rcpp::export(rng = false)]]
SEXP core_quantiles(SEXP replicates, int times, const std::vector<double>& levels, int threads) {
  const std::size_t points = bridge::length(replicates) / times;
  const double* values = bridge::reals(replicates, points * times);
  const bridge::Columns columns(levels.size() + 1, points);
  bridge::workers(threads).for_each(
      points, 4 * points * times, [&](std::size_t point, std::size_t) {
        const hitmiss::Quantiles found =
            hitmiss::find_quantiles(values + point * times, times, levels);
        for (std::size_t at = 0; at < levels.size(); ++at)
          columns.data[at][point] = found.values[at];
        columns.data.back()[point] = static_cast<double>(found.defined);
      });
  return columns.list;
}
