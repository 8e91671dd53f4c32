// What reads a ledger: paired classifiers, and matrices of many classes. Each way of
// splitting the cases must keep their total.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/intervals/bootstrap.h"
#include "core/intervals/contrast.h"
#include "core/intervals/posterior.h"
#include "core/intervals/resampler.h"
#include "core/metrics/class_matrix.h"
#include "core/metrics/class_metrics.h"
#include "core/metrics/class_ranks.h"
#include "core/metrics/class_run.h"
#include "fuzz.h"

namespace fuzz {
namespace {

using namespace hitmiss;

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
  std::vector<Cells> first(kPairedRounds * kDraws);
  std::vector<Cells> second(kPairedRounds * kDraws);
  const Agreement& alarms = cells.negative;
  draw_paired_cells(points,
                    {Cell{hits.both},
                     {hits.first_only},
                     {hits.second_only},
                     {hits.neither},
                     {alarms.both},
                     {alarms.first_only},
                     {alarms.second_only},
                     {alarms.neither}},
                    kUndefined, {kUndefined, 0.3}, first.data(), second.data());
  require(is_near(weight_of(second.back()), weight), "a paired draw's weight");
  const Totals totals = plan.units[0].checked_sample().totals;
  const ObservedCells observed = observed_cells(totals, cuts[0][0].positives, cuts[0][0].negatives);
  for (const double marginal : {kUndefined, 0.3}) {
    draw_cells(points, {Cell{observed.tp}, {observed.fp}, {observed.fn}, {observed.tn}}, kUndefined,
               marginal, first.data());
    require(is_near(weight_of(first.back()), weight), "a draw's weight");
  }
  nudge_cells(observed, kUndefined, first.data());
  require(is_near(weight_of(first.front()), weight), "a nudge's weight");
}

void check_contrasts(const Plan& plan, double size, const Workers& workers) {
  const std::array<double, 2> factors{1, -1};
  const std::array<double, 2> shifts{};
  const std::array<double, 8> slopes{1, 0, -1, 0, 0, 2, 0, -2};
  const Contrast difference{plan.units.data(), factors.data(), shifts.data(), 2};
  SpreadFinder finder(plan.design, {false, true, true});
  const Spread first = finder.of_metric(difference, find_ranking_metric("auc"));
  require(!(first.variance < 0 || finder.of_cells(difference, 0, slopes.data()).plain < 0),
          "a variance");
  const double again = finder.of_metric(difference, find_ranking_metric("auc")).variance;
  require(again == first.variance || std::isnan(again + first.variance),
          "a finder that is used again");
  const std::vector<Metric> metrics{find_ranking_metric("auc"), find_ranking_metric("gini")};
  const std::array<double, 4> blend{3, -1, 3, -1};
  const double blended = finder.of_blend(difference, metrics, blend.data()).variance;
  require(std::isnan(blended + first.variance) || std::abs(blended - first.variance) < 1e-9,
          "the variance of a blend");
  Tilt tilt(plan.units[0], plan.design, {&metrics, blend.data()});
  double moved = 0;
  require(!(tilt.towards(0, 0.01, 0.01, moved).totals.weight() < 0 || moved < 0), "a tilt");
  Design planned = plan.design;
  planned.copies = 0.1;
  const Spread smaller =
      SpreadFinder(planned, {false, true, true}).of_metric(difference, find_ranking_metric("auc"));
  require(!(smaller.variance < 0) && std::isnan(smaller.variance) == std::isnan(first.variance),
          "the variance of a planned study");

  const Bootstrap bootstrap{1, 0, 2, false, true};
  std::vector<double> cases(plan.points() * bootstrap.times);
  bootstrap_metrics(plan, {find_count_metric("n")}, bootstrap, {cases.data()}, workers);
  for (const double drawn : cases) {
    require(is_near(drawn, size) || (plan.design && drawn == 0), "a resample's size");
  }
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

  check_contrasts(plan, static_cast<double>(size), workers);
  const Sampling sampling(random, size);
  plan.design = sampling.design;
  for (Unit& unit : plan.units) unit.ledger.cluster = sampling.cluster.data();
  check_contrasts(plan, static_cast<double>(size), workers);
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
  const std::vector<double> slopes(4 * classes, 1);
  SpreadFinder finder({}, {});
  require(finder.of_matrices({{&matrix, slopes.data()}}, false).plain >=
                  static_cast<double>(size) - 1e-6 &&
              is_near(finder.of_class(matrix, 1, slopes.data()).plain, static_cast<double>(size)),
          "a matrix's spread");
  Resample resample;
  Resampler(matrix, {}, true).draw(1, 0, resample);
  std::array<MatrixCells, 3> replicates;
  observed.write(replicates[0]);
  Margins(matrix, resample.sums()).write(replicates[1]);
  MatrixRun run;
  run.start(matrix, 1 + below(random, longest_run(matrix)));
  for (std::size_t at = 0; at < run.times; ++at) run.set(at, replicates[1]);
  run.get(run.times - 1, replicates[2]);
  std::vector<double> recalls(run.tp.size());
  std::vector<double> means(run.times);
  find_count_metric("recall").from_columns(run.columns(), recalls.size(), {}, recalls.data());
  run.weighted_average(recalls.data(), means.data());
  require(is_near(means.back(), find_matrix_metric("accuracy")(replicates[2])),
          "a run's weighted recall");
  for (const MatrixCells& cells : replicates) {
    const Cells pooled = pooled_cells(cells);
    require(is_near(pooled.tp + pooled.fn, static_cast<double>(size)), "a matrix's total");
    require(is_near(find_matrix_metric("accuracy")(cells), pooled.tp / static_cast<double>(size)),
            "a matrix's accuracy");
  }

  std::vector<int> places(size);
  std::iota(places.begin(), places.end(), 1);
  std::vector<ClassScores> scores;
  scores.reserve(classes);
  for (const std::vector<double>& column : probabilities)
    scores.push_back({column.data(), size, places.data()});
  std::vector<int> above(size);
  std::vector<int> level(size);
  std::vector<int> winner(size);
  std::vector<int> winners(size);
  rank_classes(scores, truth.data(), size,
               {above.data(), level.data(), sums.data(), winner.data(), winners.data()}, workers);
  require(winner == predicted && winners == ties, "the winning classes");
}

}  // namespace fuzz
