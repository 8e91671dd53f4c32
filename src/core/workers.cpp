#include "workers.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

namespace hitmiss {

Workers::Workers(std::size_t threads, std::function<void()> poll)
    : threads_(std::max<std::size_t>(threads, 1)), poll_(std::move(poll)) {}

void Workers::run(std::size_t tasks, const Task& task) const {
  std::atomic<std::size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&](std::size_t worker) {
    try {
      for (std::size_t index = next++; index < tasks && !failed; index = next++) {
        if (worker == 0 && index > 0) poll_();
        task(index, worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  std::vector<std::thread> helpers;
  for (std::size_t worker = 1; worker < std::min(threads_, tasks); ++worker) {
    try {
      helpers.emplace_back(work, worker);
    } catch (const std::exception&) {
      break;  // The threads that did start take the remaining tasks.
    }
  }
  work(0);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

void Workers::run_ranges(std::size_t size, std::size_t grain, const RangeTask& task) const {
  run((size + grain - 1) / grain, [&](std::size_t index, std::size_t worker) {
    task(index * grain, std::min(size, (index + 1) * grain), worker);
  });
}

std::size_t items_per_task(std::size_t items, std::size_t rows) {
  return std::max<std::size_t>(1,
                               items / (rows / kRowsPerTask + 1) + (rows < kRowsPerTask ? 1 : 0));
}

}  // namespace hitmiss
