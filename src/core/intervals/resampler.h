#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/tally/ledger.h"

namespace hitmiss {

// How much of each entry one resample holds.
struct Resample {
  std::vector<int> whole_cases;
  std::vector<double> cases;
  std::vector<double> weight;

  RowSums sums() const {
    return {whole_cases.empty() ? Column{nullptr, cases.data()} : Column{whole_cases.data()},
            {nullptr, weight.empty() ? nullptr : weight.data()},
            {}};
  }
};

// The entries of one class.
struct ClassRun {
  RowSums sums;
  std::size_t size;
};

std::vector<ClassRun> split_by_class(const Ledger& ledger);

// Draws cases with replacement from entries that each stand for any number of them. Entries are
// numbered through the classes in order.
class Resampler {
 public:
  Resampler() = default;
  Resampler(std::vector<ClassRun> classes, bool keep_class_sizes);

  void draw(Random& random, Resample& resample) const;

 private:
  // Entries that share a fixed number of draws.
  struct Urn {
    std::size_t first_class;
    std::size_t end_class;
    double cases;
  };

  void draw_cases(Random& random, Resample& resample) const;
  void draw_entries(Random& random, Resample& resample) const;
  void draw_weights(Random& random, Resample& resample) const;

  std::vector<ClassRun> classes_;
  std::vector<Urn> urns_;
  std::size_t entries_ = 0;
  std::vector<std::uint32_t> entry_of_case_;  // Empty when cases far outnumber entries.
};

}  // namespace hitmiss
