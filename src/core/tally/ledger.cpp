#include "core/tally/ledger.h"

#include <algorithm>

namespace hitmiss {

void check_ledger(const Ledger& ledger) {
  if (!std::is_sorted(ledger.truth, ledger.truth + ledger.size) ||
      (ledger.size > 0 && ledger.truth[0] < 1)) {
    throw DamagedTally("its ledger is out of order");
  }
  check_sums(ledger.sums, ledger.size);
}

}  // namespace hitmiss
