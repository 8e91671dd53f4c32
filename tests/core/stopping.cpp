// A failure or an interrupt must stop every thread, and reach the caller. Where one does not, the
// endless tasks here never end, and `timeout` fails the run.

#include <atomic>
#include <new>

#include "fuzz.h"

namespace fuzz {
namespace {

struct Interrupt {};

template <typename Failure>
bool fails_with(const Workers& workers, std::size_t tasks, const Workers::Task& task) {
  try {
    workers.run(tasks, task);
  } catch (const Failure&) {
    return true;
  }
  return false;
}

[[noreturn]] void work_for_ever() {
  while (true) hitmiss::checkpoint();
}

}  // namespace

void check_workers() {
  const auto fail_elsewhere = [](std::size_t, std::size_t worker) {
    if (worker == 1) throw std::bad_alloc();
    work_for_ever();
  };
  require(fails_with<std::bad_alloc>(Workers(3), 100, fail_elsewhere), "a helper's failure");

  const Workers interrupted(3, [] { throw Interrupt(); });
  const auto endless = [](std::size_t, std::size_t) { work_for_ever(); };
  require(fails_with<Interrupt>(interrupted, 1, endless), "an interrupt of a lone task");

  std::atomic<bool> helping{false};
  std::atomic<bool> idle{false};
  const auto leave_to_helper = [&](std::size_t, std::size_t worker) {
    if (worker > 0) {
      helping = true;
      while (!idle) {
      }
      work_for_ever();
    }
    while (!helping) {
    }
    idle = true;
  };
  const Workers waiting(2, [&] {
    if (idle) throw Interrupt();
  });
  require(fails_with<Interrupt>(waiting, 2, leave_to_helper), "an interrupt while waiting");

  hitmiss::checkpoint();  // Nothing of those runs may linger.
}

}  // namespace fuzz
