#pragma once

#include <algorithm>
#include <cmath>

#include "core/tally/sample.h"

namespace hitmiss {

// The sums behind kappa and Matthews' correlation, over one class against the rest or over many.
class Association {
 public:
  Association& add(const Cells& c) {
    const double positives = c.tp + c.fn;
    const double negatives = c.fp + c.tn;
    const double flagged = c.tp + c.fp;
    const double passed = c.fn + c.tn;
    covariance_ += c.tp * c.tn - c.fp * c.fn;
    truth_variance_ += positives * negatives;
    decision_variance_ += flagged * passed;
    chance_errors_ += flagged * negatives + passed * positives;
    return *this;
  }

  double kappa() const { return 2 * covariance_ / chance_errors_; }

  double mcc() const {
    return std::clamp(covariance_ / std::sqrt(truth_variance_ * decision_variance_), -1.0, 1.0);
  }

 private:
  double covariance_ = 0;
  double truth_variance_ = 0;
  double decision_variance_ = 0;
  double chance_errors_ = 0;
};

}  // namespace hitmiss
