// Metrics of the four cells. Division by zero does the right thing: 0/0 is NaN, 1/0 is infinite.

#include <cmath>
#include <map>
#include <type_traits>

#include "core/base/vectors.h"
#include "core/metrics/association.h"
#include "core/metrics/metric.h"

namespace hitmiss {
namespace {

double tp(const Cells& c) { return c.tp; }
double fp(const Cells& c) { return c.fp; }
double fn(const Cells& c) { return c.fn; }
double tn(const Cells& c) { return c.tn; }
double n(const Cells& c) { return c.cases; }
double n_flagged(const Cells& c) { return c.flagged_cases; }
double positives(const Cells& c) { return c.tp + c.fn; }
double negatives(const Cells& c) { return c.fp + c.tn; }
double total(const Cells& c) { return positives(c) + negatives(c); }

double share(double part, double rest) { return part / (part + rest); }
double prevalence(const Cells& c) { return share(positives(c), negatives(c)); }
double flag_rate(const Cells& c) { return share(c.tp + c.fp, c.fn + c.tn); }
double pass_rate(const Cells& c) { return share(c.fn + c.tn, c.tp + c.fp); }
double accuracy(const Cells& c) { return share(c.tp + c.tn, c.fp + c.fn); }
double error_rate(const Cells& c) { return share(c.fp + c.fn, c.tp + c.tn); }
double recall(const Cells& c) { return share(c.tp, c.fn); }
double specificity(const Cells& c) { return share(c.tn, c.fp); }
double fpr(const Cells& c) { return share(c.fp, c.tn); }
double fnr(const Cells& c) { return share(c.fn, c.tp); }
double precision(const Cells& c) { return share(c.tp, c.fp); }
double npv(const Cells& c) { return share(c.tn, c.fn); }
double fdr(const Cells& c) { return share(c.fp, c.tp); }
double false_omission_rate(const Cells& c) { return share(c.fn, c.tn); }

double f1(const Cells& c) { return share(2 * c.tp, c.fp + c.fn); }
double jaccard(const Cells& c) { return share(c.tp, c.fp + c.fn); }
double gmean(const Cells& c) { return std::sqrt(recall(c) * specificity(c)); }
double balanced_accuracy(const Cells& c) { return (recall(c) + specificity(c)) / 2; }
double youden(const Cells& c) { return recall(c) - fpr(c); }
double markedness(const Cells& c) { return precision(c) - false_omission_rate(c); }
double mcc(const Cells& c) { return Association().add(c).mcc(); }
double kappa(const Cells& c) { return Association().add(c).kappa(); }
double lift(const Cells& c) { return precision(c) / prevalence(c); }
double lr_positive(const Cells& c) { return recall(c) / fpr(c); }
double lr_negative(const Cells& c) { return fnr(c) / specificity(c); }
double odds_ratio(const Cells& c) { return (c.tp * c.tn) / (c.fp * c.fn); }

double fbeta(const Cells& c, const Parameters& parameters) {
  const double beta = parameters[0];
  const double miss_share = 1 / (1 + 1 / (beta * beta));
  const double alarm_share = 1 / (1 + beta * beta);
  return share(c.tp, miss_share * c.fn + alarm_share * c.fp);
}

// The true positives, less the false ones at the exchange rate that a threshold implies.
double benefit(const Cells& c, double threshold) {
  if (!(threshold >= 0 && threshold <= 1)) return kUndefined;
  return c.fp == 0 ? c.tp : c.tp - c.fp * (threshold / (1 - threshold));
}
double net_benefit(const Cells& c, const Parameters& at) { return benefit(c, at[0]) / total(c); }
double standardized_benefit(const Cells& c, const Parameters& at) {
  return positives(c) > 0 ? benefit(c, at[0]) / positives(c) : kUndefined;
}

template <auto formula>
double apply(const Cells& cells, const Parameters& parameters) {
  if constexpr (std::is_invocable_v<decltype(formula), Cells>) {
    return formula(cells);
  } else {
    return formula(cells, parameters);
  }
}

template <auto formula>
void of_cells(const Cells* cells, std::size_t size, const Parameters& parameters, double* values) {
  for (std::size_t at = 0; at < size; ++at) values[at] = apply<formula>(cells[at], parameters);
}

template <auto formula>
void of_columns(CellColumns cells, std::size_t size, const Parameters& parameters, double* values) {
  with_vectors([=] {
    for_each_lane(0, size,
                  [&](std::size_t at) { values[at] = apply<formula>(cells[at], parameters); });
  });
}

struct Formula {
  CountFunction of_cells;
  ColumnFunction of_columns;
};

template <auto formula>
constexpr Formula each{of_cells<formula>, of_columns<formula>};

}  // namespace

Metric find_count_metric(std::string_view name) {
  static const std::map<std::string_view, Formula> formulas{
      {"tp", each<tp>},
      {"fp", each<fp>},
      {"fn", each<fn>},
      {"tn", each<tn>},
      {"n", each<n>},
      {"n_flagged", each<n_flagged>},
      {"positives", each<positives>},
      {"negatives", each<negatives>},
      {"total", each<total>},
      {"prevalence", each<prevalence>},
      {"flag_rate", each<flag_rate>},
      {"pass_rate", each<pass_rate>},
      {"accuracy", each<accuracy>},
      {"error_rate", each<error_rate>},
      {"recall", each<recall>},
      {"specificity", each<specificity>},
      {"fpr", each<fpr>},
      {"fnr", each<fnr>},
      {"precision", each<precision>},
      {"npv", each<npv>},
      {"fdr", each<fdr>},
      {"false_omission_rate", each<false_omission_rate>},
      {"f1", each<f1>},
      {"fbeta", each<fbeta>},
      {"jaccard", each<jaccard>},
      {"gmean", each<gmean>},
      {"balanced_accuracy", each<balanced_accuracy>},
      {"youden", each<youden>},
      {"markedness", each<markedness>},
      {"mcc", each<mcc>},
      {"kappa", each<kappa>},
      {"lift", each<lift>},
      {"lr_positive", each<lr_positive>},
      {"lr_negative", each<lr_negative>},
      {"odds_ratio", each<odds_ratio>},
      {"net_benefit", each<net_benefit>},
      {"standardized_benefit", each<standardized_benefit>},
  };
  const auto found = formulas.find(name);
  if (found == formulas.end()) return {};
  Metric metric{found->second.of_cells};
  metric.from_columns = found->second.of_columns;
  metric.takes_threshold = name == "net_benefit" || name == "standardized_benefit";
  return metric;
}

}  // namespace hitmiss
