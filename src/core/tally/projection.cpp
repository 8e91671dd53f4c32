#include "core/tally/projection.h"

#include <memory>
#include <numeric>

#include "core/base/memory.h"

namespace hitmiss {

Cells RunningSums::cells(const Totals& totals, std::size_t rows, double share) const {
  const auto flagged = [&](const std::vector<double>& sums) {
    return share > 0 ? sums[rows] + share * (sums[rows + 1] - sums[rows]) : sums[rows];
  };
  const double hits = flagged(positive);
  const double alarms = flagged(negative);
  const ByClass scale = needs_outcome || totals.restated
                            ? ByClass{totals.positive.weight_scale, totals.negative.weight_scale}
                            : ByClass{1, 1};
  return {hits * scale.positive,
          alarms * scale.negative,
          (positive.back() - hits) * scale.positive,
          (negative.back() - alarms) * scale.negative,
          kUndefined,
          kUndefined};
}

void Projection::attach(Sample& sample, const Ledger& ledger, const Places& places) {
  if (!ledger.has_measures()) return;
  const auto made = std::make_shared<Projection>(ledger, places, sample.size);
  sample.projection = made;
  if (!ledger.follow_up) return;
  if (sample.totals.restated) {
    sample.totals.cases_per_weight = sample.totals.cases() / sample.totals.weight();
    return;
  }
  fill_zeros(made->everyone_, sample.size);
  places.for_each(ledger, sample.size, [&](std::size_t row, std::size_t place, bool) {
    made->everyone_[place] += ledger.amount(0, row);
  });
  sample.everyone = made->everyone_.data();
  sample.everyone_total = std::accumulate(made->everyone_.begin(), made->everyone_.end(), 0.0);
  // With no outcome known, the cells are undefined and not empty.
  if (sample.everyone_total > 0 && sample.totals.weight() == 0) {
    sample.totals.positive.weight_scale = sample.totals.negative.weight_scale = kUndefined;
  }
}

const RunningSums& Projection::running(Measure measure) const {
  const std::lock_guard<std::mutex> lock(mutex_);
  const std::pair key(measure.amount, measure.everyone);
  if (const auto known = running_.find(key); known != running_.end()) return known->second;
  if (measure.amount > ledger_.amounts.size()) throw DamagedTally("its ledger lacks an amount");
  RunningSums sums;
  sums.needs_outcome = !measure.everyone;
  fill_zeros(sums.positive, size_ + 1);
  fill_zeros(sums.negative, size_ + 1);
  places_.for_each(ledger_, size_, [&](std::size_t row, std::size_t place, bool positive) {
    (positive ? sums.positive : sums.negative)[place + 1] +=
        ledger_.amount(measure.amount, row) * ledger_.factor(measure, row);
  });
  for_each_row(size_, [&](std::size_t row) {
    sums.positive[row + 1] += sums.positive[row];
    sums.negative[row + 1] += sums.negative[row];
  });
  return running_[key] = std::move(sums);
}

const RunningSums& running_sums(const Sample& sample, Measure measure) {
  static const RunningSums none{{0}, {0}};
  if (sample.size == 0) return none;
  if (!sample.projection) throw DamagedTally("its ledger lacks its amounts or follow-up");
  measure.everyone = measure.everyone && sample.everyone != nullptr;
  return sample.projection->running(measure);
}

}  // namespace hitmiss
