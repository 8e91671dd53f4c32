#pragma once

#include "core/metrics/metric.h"

namespace hitmiss {

// Both areas' one parameter, normally 0, is a number of unseen negatives that outscore every case.
Value average_precision(const Sample& sample, const Parameters& parameters);
void average_precision_influence(const Sample& sample, const Parameters& parameters,
                                 double estimate, const Influence& influence);

// The area under the PR curve that is linear in the counts between distinct scores.
Value pr_auc(const Sample& sample, const Parameters& parameters);
void pr_auc_influence(const Sample& sample, const Parameters& parameters, double estimate,
                      const Influence& influence);

}  // namespace hitmiss
