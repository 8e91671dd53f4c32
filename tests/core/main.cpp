// Usage: fuzz ROUNDS. Each round is seeded by its number, so a failure can be repeated.

#include <atomic>
#include <iostream>
#include <new>
#include <string>

#include "fuzz.h"

namespace {

using namespace fuzz;

template <typename Failure, typename Body>
bool fails_with(Body body) {
  try {
    body();
  } catch (const Failure&) {
    return true;
  }
  return false;
}

// A lack of memory in another thread, or an interrupt, must reach the caller.
void check_failures() {
  std::atomic<bool> thrown{false};
  const auto fail_elsewhere = [&](std::size_t, std::size_t worker) {
    while (worker == 0 && !thrown) {
    }
    if (worker == 0) return;
    thrown = true;
    throw std::bad_alloc();
  };
  require(fails_with<std::bad_alloc>([&] { Workers(3).run(100, fail_elsewhere); }),
          "a worker's failure");

  struct Interrupt {};
  std::atomic<bool> polled{false};
  const Workers interrupted(3, [&] {
    polled = true;
    throw Interrupt();
  });
  const auto wait_for_poll = [&](std::size_t, std::size_t worker) {
    while (worker > 0 && !polled) {
    }
  };
  require(fails_with<Interrupt>([&] { interrupted.run(100, wait_for_poll); }), "an interrupt");
}

// Of every three rounds, one is large enough for several buckets and threads.
void run_round(std::size_t round) {
  Random random(1, round);
  const std::size_t size = round % 3 == 0 ? 70000 + below(random, 150000)
                                          : 1 + below(random, round % 3 == 1 ? 70 : 20000);
  const Workers workers(2 + below(random, 3));
  const Rows rows = draw_rows(random, size, round);
  check_sort(rows, workers);
  check_combinations(random, size, workers);
  check_metrics(random, rows, workers);
}

}  // namespace

int main(int count, char** arguments) {
  std::size_t round = 0;
  try {
    require(count == 2, "one argument, the number of rounds");
    check_failures();
    for (; round < std::stoul(arguments[1]); ++round) run_round(round);
  } catch (const std::exception& error) {
    std::cerr << "Round " << round << " failed a check: " << error.what() << '\n';
    return 1;
  }
  std::cout << round << " rounds passed\n";
}
