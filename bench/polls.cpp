// The longest wait between two of R's checks for an interrupt, each of which runs this hook.

#include <Rcpp.h>

#include <algorithm>
#include <chrono>
#include <utility>

// After R's own types, which it needs.
#include <R_ext/eventloop.h>

// [[Rcpp::plugins(cpp17)]]

namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point last_poll;
Clock::duration longest_gap;

void record_poll() {
  const Clock::time_point now = Clock::now();
  longest_gap = std::max(longest_gap, now - std::exchange(last_poll, now));
}

}  // namespace

// [[Rcpp::export]]
double longest_wait(Rcpp::Function run) {
  longest_gap = {};
  last_poll = Clock::now();
  const auto before = std::exchange(R_PolledEvents, record_poll);
  run();
  record_poll();
  R_PolledEvents = before;
  return std::chrono::duration<double>(longest_gap).count();
}
