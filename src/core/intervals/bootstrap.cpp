#include "core/intervals/bootstrap.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory.h"
#include "core/intervals/drawn_ledger.h"
#include "core/metrics/roc_area.h"

namespace hitmiss {
namespace {

Resampler resampler_of(const Unit& unit, const Design& design, const Bootstrap& bootstrap) {
  const bool keep_class_sizes =
      bootstrap.stratify || (!std::isnan(unit.prevalence) && !unit.ledger.follow_up);
  const Table& table = unit.table;
  if (!bootstrap.paired && !design) {
    return {{{table.positive, table.size}, {table.negative, table.size}}, keep_class_sizes};
  }
  check_ledger(unit.ledger, design);
  return {unit.ledger, design, keep_class_sizes};
}

// Whether two units draw the same from a ledger.
bool draws_alike(const Unit& first, const Unit& second) {
  return first.ledger.truth == second.ledger.truth && first.ledger.size == second.ledger.size &&
         std::isnan(first.prevalence) == std::isnan(second.prevalence);
}

struct alignas(64) Scratch {
  Resample drawn;
  Resample projected;
  DrawnLedger ledger;
  std::vector<Cut> cuts;
};

// Calls body(unit's index, resample's index, the resample, scratch).
template <typename Body>
void for_each_resample(const Plan& plan, const std::vector<Resampler>& resamplers,
                       const Bootstrap& bootstrap, const Workers& workers, Body body) {
  std::vector<Scratch> scratches(workers.threads());
  const bool by_ledger = bootstrap.paired || plan.design;
  const std::size_t jobs = plan.units.size() * bootstrap.times;
  // A task takes all of a group's units, so that it draws for them once.
  std::size_t together = 1;
  while (by_ledger && together < plan.units.size() &&
         plan.units[together].group == plan.units[0].group)
    ++together;
  const std::size_t wanted = items_per_task(jobs, plan.rows() * bootstrap.times);
  const auto run_job = [&](std::size_t job, bool follows, Scratch& scratch) {
    const auto [index, resample] = bootstrap.job(job, plan.units.size(), plan.design);
    const Unit& unit = plan.units[index];
    if (!(by_ledger && follows && index > 0 && draws_alike(plan.units[index - 1], unit))) {
      resamplers[index].draw(bootstrap.seed, bootstrap.first + resample, scratch.drawn);
    }
    const Ledger* ledger = nullptr;
    if (by_ledger && unit.ledger.has_measures()) {
      ledger = &scratch.ledger.draw(unit.ledger, scratch.drawn.sums(), &plan.design,
                                    Random(~bootstrap.seed, bootstrap.first + resample));
    }
    if (by_ledger)
      project(unit, ledger != nullptr ? ledger->sums : scratch.drawn.sums(), scratch.projected);

    Table table = unit.table;
    if (!by_ledger) table.size = resamplers[index].entries() / 2;
    table.positive = (by_ledger ? scratch.projected : scratch.drawn).sums();
    table.negative = table.positive.from(table.size);
    Sample sample(table, unit.prevalence);
    if (ledger != nullptr) Projection::attach(sample, *ledger, unit.places);
    body(index, resample, sample, scratch);
  };
  workers.run_ranges(jobs, (wanted + together - 1) / together * together,
                     [&](std::size_t begin, std::size_t end, std::size_t worker) {
                       for (std::size_t job = begin; job < end; ++job) {
                         if (job > begin && wanted < together) checkpoint();
                         run_job(job, job > begin, scratches[worker]);
                       }
                     });
}

}  // namespace

std::vector<Resampler> make_resamplers(const Plan& plan, const Bootstrap& bootstrap,
                                       const Workers& workers) {
  std::vector<Resampler> resamplers(plan.units.size());
  plan.for_each_sample(workers, [&](std::size_t unit, const Sample&, std::size_t) {
    resamplers[unit] = resampler_of(plan.units[unit], plan.design, bootstrap);
  });
  return resamplers;
}

void project(const Unit& unit, const RowSums& drawn, Resample& projected) {
  const std::size_t size = unit.table.size;
  const auto add_up = [&](const auto* values, auto& sums) {
    fill_zeros(sums, 2 * size);
    unit.for_each_place(
        [=, entries = sums.data()](std::size_t row, std::size_t place, bool positive) {
          entries[place + (positive ? 0 : size)] += values[row];
        });
  };
  // Whole cases keep a resample's metrics on integers, which are quicker.
  if (drawn.cases.integers != nullptr && unit.places.layers == 1) {
    add_up(drawn.cases.integers, projected.whole_cases);
  } else {
    projected.whole_cases.clear();
    drawn.cases.visit([&](const auto* cases) { add_up(cases, projected.cases); });
  }
  projected.weight.clear();
  if (drawn.weight) add_up(drawn.weight.reals, projected.weight);
}

void bootstrap_metrics(const Plan& plan, const std::vector<Metric>& metrics,
                       const Bootstrap& bootstrap, const std::vector<double*>& columns,
                       const Workers& workers) {
  // Only the ledger has the amounts.
  Bootstrap drawn = bootstrap;
  for (const Metric& metric : metrics) drawn.paired = drawn.paired || metric.measure.amount > 0;
  std::vector<Resampler> resamplers = make_resamplers(plan, drawn, workers);
  const auto is_roc_area = [](const Metric& metric) {
    return metric.from_scores == auc || metric.from_scores == gini;
  };
  if (!drawn.paired && !plan.design && std::all_of(metrics.begin(), metrics.end(), is_roc_area)) {
    workers.for_each(resamplers.size(), plan.rows(),
                     [&](std::size_t unit, std::size_t) { resamplers[unit].merge_runs(); });
  }
  for_each_resample(
      plan, resamplers, drawn, workers,
      [&](std::size_t unit, std::size_t resample, const Sample& sample, Scratch& scratch) {
        find_cuts(sample, plan.units[unit].decisions, scratch.cuts);
        evaluate(sample, scratch.cuts, metrics,
                 [&](std::size_t metric, std::size_t decision, const Value& value) {
                   const std::size_t point = unit * plan.decisions + decision;
                   columns[metric][point * bootstrap.times + resample] = value.number;
                 });
      });
}

}  // namespace hitmiss
