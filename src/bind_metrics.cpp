// Metrics at each point of a plan, and the search for the best threshold.

#include "bridge.h"
#include "core/metrics/curves.h"
#include "core/metrics/search.h"

// [[Rcpp::export(rng = false)]]
void core_check_plan(SEXP plan_list, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  plan.for_each_sample(bridge::workers(threads),
                       [&](std::size_t at, const hitmiss::Sample&, std::size_t) {
                         hitmiss::check_ledger(plan.units[at].ledger, plan.design);
                         plan.units[at].for_each_place([](std::size_t, std::size_t, bool) {});
                       });
}

// The key of each reason's note.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> core_reason_keys(const std::vector<int>& reasons) {
  std::vector<std::string> keys;
  keys.reserve(reasons.size());
  for (const int reason : reasons)
    keys.emplace_back(note_key(static_cast<hitmiss::Reason>(reason)));
  return keys;
}

// Each term's values and reasons at every point, and the observed cells.
// [[Rcpp::export(rng = false)]]
SEXP core_estimate(SEXP plan_list, SEXP terms, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const bridge::Columns values(metrics.size(), plan.points());
  const bridge::Columns reasons(metrics.size(), plan.points());
  const bridge::CellColumns cells(plan.points());

  plan.for_each_sample(
      bridge::workers(threads), [&](std::size_t index, const hitmiss::Sample& sample, std::size_t) {
        const hitmiss::Unit& unit = plan.units[index];
        const std::size_t first = index * plan.decisions;
        std::vector<hitmiss::Cut> cuts;
        hitmiss::find_cuts(sample, unit.decisions, cuts);
        for (std::size_t at = 0; at < cuts.size(); ++at) {
          cells.set(first + at,
                    hitmiss::observed_cells(sample.totals, cuts[at].positives, cuts[at].negatives));
        }
        hitmiss::evaluate(sample, cuts, metrics,
                          [&](std::size_t metric, std::size_t at, const hitmiss::Value& value) {
                            values.data[metric][first + at] = value.number;
                            reasons.data[metric][first + at] = static_cast<int>(value.reason);
                          });
      });
  return Rcpp::List::create(Rcpp::Named("values") = values.list,
                            Rcpp::Named("reasons") = reasons.list,
                            Rcpp::Named("cells") = cells.list());
}

// `judge` turns a block of the terms' values, and a tolerance, into list(objective, allowed,
// sizes).
// [[Rcpp::export(rng = false)]]
SEXP core_best_threshold(SEXP plan_list, SEXP terms, SEXP judge, double sign, int threads) {
  const hitmiss::Plan plan = bridge::plan(plan_list);
  const hitmiss::Workers workers = bridge::workers(threads);
  hitmiss::ThresholdSearch search(plan, bridge::metrics(terms), workers);
  const Rcpp::Function call_judge(judge);
  for (std::size_t size = search.block_size(); size > 0; size = search.block_size()) {
    const bridge::Columns block(bridge::length(terms), size);
    search.fill_block(block.data);
    const Rcpp::List verdict = call_judge(block.list, search.tolerance());
    SEXP sizes = bridge::element(verdict, "sizes");
    const bool is_one_size = Rf_xlength(sizes) == 1;
    search.judge_block(bridge::reals(bridge::element(verdict, "objective"), size), sign,
                       bridge::column(bridge::element(verdict, "allowed"), size).integers,
                       bridge::column(sizes, is_one_size ? 1 : size).reals, is_one_size ? 0 : 1);
    workers.poll();
  }

  const bridge::Columns best({"threshold", "value", "rows", "size", "ties"}, plan.units.size());
  for (std::size_t at = 0; at < plan.units.size(); ++at) {
    const hitmiss::Table& table = plan.units[at].table;
    const hitmiss::Choice& choice = search.choices()[at];
    const double threshold =
        choice.rows == 0 ? hitmiss::beyond_best(table.direction) : table.score[choice.rows - 1];
    best.data[0][at] = choice.ties > 0 ? threshold : NA_REAL;
    best.data[1][at] = choice.ties > 0 ? sign * choice.value : NA_REAL;
    best.data[2][at] = static_cast<double>(choice.rows);
    best.data[3][at] = static_cast<double>(table.size);
    best.data[4][at] = choice.ties;
  }
  return best.list;
}
