// The least that a job could cost: reading its inputs once and writing its result once.

#include <Rcpp.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <thread>

// [[Rcpp::plugins(cpp17)]]

namespace {

template <typename Body>
void on_two_threads(Body body) {
  std::thread other(body, 1);
  body(0);
  other.join();
}

std::uint64_t add_words(const std::uint64_t* words, std::size_t size) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at + 64 <= size; at += 64) {
    for (std::size_t lane = 0; lane < 64; ++lane) sum += words[at + lane];
  }
  return sum;
}

}  // namespace

// [[Rcpp::export]]
double read_and_write(Rcpp::List inputs, double bytes) {
  std::vector<std::uint64_t> sums(2);
  for (SEXP input : inputs) {
    const auto* words = static_cast<const std::uint64_t*>(DATAPTR_RO(input));
    const std::size_t half = Rf_xlength(input) / (TYPEOF(input) == REALSXP ? 2 : 4);
    on_two_threads([&](std::size_t part) { sums[part] += add_words(words + part * half, half); });
  }
  const auto half = static_cast<std::size_t>(bytes / 2);
  if (half > 0) {
    void* block =
        mmap(nullptr, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) Rcpp::stop("Out of memory.");
    madvise(block, 2 * half, MADV_HUGEPAGE);
    on_two_threads(
        [&](std::size_t part) { std::memset(static_cast<char*>(block) + part * half, 1, half); });
    munmap(block, 2 * half);
  }
  return static_cast<double>(sums[0] + sums[1]);
}
