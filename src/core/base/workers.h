#pragma once

#include <cstddef>
#include <functional>

#include "core/base/checkpoint.h"

namespace hitmiss {

// Rows that are worth a task: fewer, and starting a thread costs more than it saves.
constexpr std::size_t kRowsPerTask = std::size_t{1} << 16;

// How many of `items`, which hold `rows` rows between them, to give to one task.
std::size_t items_per_task(std::size_t items, std::size_t rows);

// Shares tasks among threads that are all joined before a call returns, so forking stays safe.
class Workers {
 public:
  using Task = std::function<void(std::size_t task, std::size_t worker)>;
  using RangeTask = std::function<void(std::size_t begin, std::size_t end, std::size_t worker)>;

  // `poll` runs on the calling thread between tasks, at checkpoints and while it waits. It may
  // throw to stop the work.
  explicit Workers(
      std::size_t threads, std::function<void()> poll = [] {});

  std::size_t threads() const { return threads_; }
  void poll() const { poll_(); }

  // Rethrows the first exception of any task.
  void run(std::size_t tasks, const Task& task) const;

  // Cuts [0, size) into ranges of `grain`, whatever the number of threads.
  void run_ranges(std::size_t size, std::size_t grain, const RangeTask& task) const;

  // Calls body(item, worker) for each of `items`, which hold `rows` rows between them.
  template <typename Body>
  void for_each(std::size_t items, std::size_t rows, Body body) const {
    run_ranges(items, items_per_task(items, rows),
               [&](std::size_t begin, std::size_t end, std::size_t worker) {
                 for (std::size_t item = begin; item < end; ++item) body(item, worker);
               });
  }

 private:
  std::size_t threads_;
  std::function<void()> poll_;
};

}  // namespace hitmiss
