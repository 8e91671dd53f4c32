#include "core/base/memory.h"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hitmiss {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kHugePage = std::size_t{1} << 21;

#ifdef __linux__
// Advises on the huge pages that lie wholly inside a block.
void advise(void* block, std::size_t bytes, int advice) {
  if (bytes < 2 * kHugePage) return;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(static_cast<char*>(block) + lead, (bytes - lead) / kHugePage * kHugePage, advice);
}
#endif

}  // namespace

void request_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  advise(block, bytes, MADV_HUGEPAGE);
#endif
}

void release_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  advise(block, bytes, MADV_DONTNEED);
#endif
}

void touch_pages(void* block, std::size_t bytes, const Workers& workers) {
  workers.run_ranges(bytes, 4 * kHugePage, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t at = begin; at < end; at += kPage) static_cast<volatile char*>(block)[at] = 0;
  });
}

}  // namespace hitmiss
