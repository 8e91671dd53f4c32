#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/base/workers.h"

namespace hitmiss {

// Page faults dominate the cost of filling a large fresh block; huge pages take 512 times fewer.
void request_huge_pages(void* block, std::size_t bytes);

// Faults a fresh block in on all threads, before scattered writes make them fight over pages.
void touch_pages(void* block, std::size_t bytes, const Workers& workers);

// Gives the pages of a block whose contents are no longer needed back to the system.
void release_pages(void* block, std::size_t bytes);

// Makes a vector `size` zeros. For a huge one, that takes long enough to need checkpoints.
template <typename T>
void fill_zeros(std::vector<T>& vector, std::size_t size) {
  vector.clear();
  if (size > vector.capacity()) {
    vector.reserve(size);
    request_huge_pages(vector.data(), size * sizeof(T));
  }
  for_each_stretch(size, [&](std::size_t, std::size_t end) { vector.resize(end); });
}

// An array that, unlike std::vector, is not filled with zeros first.
template <typename T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { reserve(size); }

  // Growing loses the contents.
  T* reserve(std::size_t size) {
    if (size > capacity_) {
      items_.reset(new T[size]);
      capacity_ = size;
      request_huge_pages(items_.get(), size * sizeof(T));
    }
    return items_.get();
  }

  T* data() const { return items_.get(); }
  T& operator[](std::size_t index) const { return items_[index]; }

 private:
  std::unique_ptr<T[]> items_;  // NOLINT(modernize-avoid-c-arrays)
  std::size_t capacity_ = 0;
};

}  // namespace hitmiss
