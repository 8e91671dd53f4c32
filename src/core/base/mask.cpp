#include "core/base/mask.h"

#include <bitset>

namespace hitmiss {

std::size_t count_both(const std::uint64_t* first, const std::uint64_t* second, std::size_t rows) {
  return with_vectors([=] {
    std::size_t count = 0;
    for (std::size_t word = 0; word < mask_words(rows); ++word) {
      count += std::bitset<64>(first[word] & second[word]).count();
    }
    return count;
  });
}

void invert_mask(const std::uint64_t* mask, std::size_t rows, std::uint64_t* inverse) {
  for (std::size_t word = 0; word < mask_words(rows); ++word) inverse[word] = ~mask[word];
  if (rows % 64 != 0) inverse[rows / 64] &= (std::uint64_t{1} << (rows % 64)) - 1;
}

}  // namespace hitmiss
