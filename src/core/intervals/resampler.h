#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/base/sums.h"

namespace hitmiss {

// How much of each entry one resample holds.
struct Resample {
  std::vector<int> whole_cases;
  std::vector<double> cases;
  std::vector<double> weight;

  Amounts amounts() const {
    return {whole_cases.empty() ? Column{nullptr, cases.data()} : Column{whole_cases.data()},
            {nullptr, weight.empty() ? nullptr : weight.data()},
            {}};
  }
};

// The entries of one class.
struct Stratum {
  Amounts amounts;
  std::size_t size;
};

// From entries that are sorted by `truth`.
std::vector<Stratum> split_by_class(const int* truth, const Amounts& amounts, std::size_t size);

// Draws cases with replacement from entries that each stand for any number of them. Entries are
// numbered through the strata in order.
class Resampler {
 public:
  Resampler() = default;
  Resampler(std::vector<Stratum> strata, bool keep_class_sizes);

  void draw(Random& random, Resample& resample) const;

 private:
  // Entries that share a fixed number of draws.
  struct Urn {
    std::size_t first_stratum;
    std::size_t end_stratum;
    double cases;
  };

  void draw_cases(Random& random, Resample& resample) const;
  void draw_entries(Random& random, Resample& resample) const;
  void draw_weights(Random& random, Resample& resample) const;

  std::vector<Stratum> strata_;
  std::vector<Urn> urns_;
  std::size_t entries_ = 0;
  std::vector<std::uint32_t> entry_of_case_;  // Empty when cases far outnumber entries.
};

}  // namespace hitmiss
