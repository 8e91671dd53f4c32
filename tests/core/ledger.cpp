// What reads a ledger: paired classifiers, and matrices of many classes. Each way of
// splitting the cases must keep their total.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/intervals/bootstrap.h"
#include "core/intervals/posterior.h"
#include "core/intervals/resampler.h"
#include "core/intervals/variance.h"
#include "core/metrics/class_matrix.h"
#include "core/metrics/class_metrics.h"
#include "fuzz.h"

namespace fuzz {
namespace {

using namespace hitmiss;

bool is_near(double found, double expected) {
  return std::abs(found - expected) <= 1e-8 * (1 + expected);
}

double weight_of(const Cells& cells) { return cells.tp + cells.fp + cells.fn + cells.tn; }

void check_posterior(const Plan& plan, double weight) {
  std::array<std::vector<Cut>, 2> cuts;
  for (const std::size_t side : {0, 1}) {
    find_cuts(plan.units[side].checked_sample(), plan.units[side].decisions, cuts[side]);
  }
  const PairedCells cells = pair_cells(plan.units[0], cuts[0][0], plan.units[1], cuts[1][0]);
  const Agreement& hits = cells.positive;
  require(is_near(hits.both.weight + hits.first_only.weight, cuts[0][0].positives.weight),
          "the first classifier's hits");

  const GammaPoints points([](double level, double shape) { return level * shape; },
                           [](double level) { return level - 0.5; });
  std::vector<Cells> first(kDraws);
  std::vector<Cells> second(kDraws);
  draw_paired_cells(points, cells, kUndefined, first.data(), second.data());
  require(is_near(weight_of(second.back()), weight), "a paired draw's weight");
  const Totals totals = plan.units[0].checked_sample().totals;
  draw_cells(points, observed_cells(totals, cuts[0][0].positives, cuts[0][0].negatives), kUndefined,
             first.data());
  require(is_near(weight_of(first.back()), weight), "a draw's weight");
}

}  // namespace

void check_pairs(Random& random, Rows rows, const Workers& workers) {
  const std::size_t size = rows.score.size();
  rows.groups = 1;
  rows.group.assign(size, 1);
  std::sort(rows.truth.begin(), rows.truth.end());
  const Counted first = count_weighted(rows, workers);
  std::reverse(rows.score.begin(), rows.score.end());
  const Counted second = count_weighted(rows, workers);

  const std::vector<int> ones(size, 1);
  const double share = random.uniform();
  const int strict = 0;
  Plan plan;
  for (const Counted* counted : {&first, &second}) {
    Unit& unit = plan.units.emplace_back();
    unit.table = counted->table(0, true, rows.direction);
    unit.decisions = {DecisionKind::share, 1, &share, &strict};
    unit.ledger = {size, rows.truth.data(), {{ones.data()}, {nullptr, rows.weight.data()}, {}}};
    unit.places = {counted->places.data()};
  }
  check_posterior(plan, std::accumulate(rows.weight.begin(), rows.weight.end(), 0.0));

  const std::array<double, 2> factors{1, -1};
  const std::array<double, 2> shifts{};
  InfluenceScratch scratch;
  const Contrast difference{plan.units.data(), factors.data(), shifts.data(), 2};
  require(!(contrast_variance(difference, find_ranking_metric("auc"), scratch).within < 0),
          "a variance");

  const Bootstrap bootstrap{1, 0, 2, false, true};
  std::vector<double> cases(plan.points() * bootstrap.times);
  bootstrap_metrics(plan, {find_count_metric("n")}, bootstrap, {cases.data()}, workers);
  for (const double drawn : cases) require(drawn == static_cast<double>(size), "a resample's size");
}

void check_classes(Random& random, const Workers& workers) {
  const std::size_t classes = 1 + below(random, 30);
  const std::size_t size = 1 + below(random, 3000);
  std::vector<std::vector<double>> probabilities(classes, std::vector<double>(size));
  std::vector<Column> columns;
  for (std::vector<double>& column : probabilities) {
    for (double& value : column) value = static_cast<double>(below(random, 9)) / 8;
    columns.push_back({nullptr, column.data()});
  }
  std::vector<int> predicted(size);
  std::vector<int> ties(size);
  std::vector<double> sums(size);
  find_most_probable(columns, size, {predicted.data(), ties.data(), sums.data()}, workers);

  std::vector<int> truth(size);
  for (int& code : truth) code = static_cast<int>(1 + below(random, classes));
  std::sort(truth.begin(), truth.end());
  const std::vector<int> ones(size, 1);
  const ClassMatrix matrix{
      {size, truth.data(), {{ones.data()}, {}, {}}}, classes, predicted.data()};
  check_matrix(matrix);
  const Margins observed(matrix, matrix.sums);
  Resample resample;
  Resampler(split_by_class(matrix), true).draw(random, resample);
  for (const Margins& margins : {observed, Margins::draw(matrix, observed.total(), random),
                                 Margins(matrix, resample.sums())}) {
    const Cells pooled = pooled_cells(margins.cells());
    require(is_near(pooled.tp + pooled.fn, static_cast<double>(size)), "a matrix's total");
    require(is_near(find_matrix_metric("accuracy")(margins.cells()),
                    pooled.tp / static_cast<double>(size)),
            "a matrix's accuracy");
  }
}

}  // namespace fuzz
