#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/random.h"
#include "core/tally/ledger.h"

namespace hitmiss {

// How much of each entry one resample holds.
struct Resample {
  std::vector<int> whole_cases;
  std::vector<double> cases;
  std::vector<double> weight;
  std::vector<std::uint8_t> times_drawn;  // Space to count the draws of each case.
  // How often each cluster was drawn, which all groups share, and in which resample.
  std::vector<double> multipliers;
  std::size_t multipliers_of = std::numeric_limits<std::size_t>::max();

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

// Draws cases with replacement from entries that each stand for any number of them. Entries are
// numbered through the classes in order.
class Resampler {
 public:
  Resampler() = default;
  Resampler(std::vector<ClassRun> classes, bool keep_class_sizes);

  // With a design, it draws one fewer than each stratum sampled and scales them up, as Rao and Wu
  // do. It then scales the ledger's total, or each class's, back to what was observed.
  Resampler(const Ledger& ledger, const Design& design, bool keep_class_sizes);

  // For the two classes of a table. Neighbouring rows that hold only one class become one row,
  // where that changes no draw. The ROC curve keeps its corners, and the scores lose their meaning.
  void merge_runs();

  std::size_t entries() const { return entries_; }

  // A resample depends only on the seed and its number. `resample` serves one seed.
  void draw(std::uint64_t seed, std::size_t number, Resample& resample) const;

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
  void draw_clusters(Random& random, std::vector<double>& multipliers) const;
  void draw_within_strata(Random& random, Resample& resample) const;
  void scale_back(Resample& resample) const;

  std::vector<ClassRun> classes_;
  std::vector<Urn> urns_;
  std::size_t entries_ = 0;
  Ledger ledger_;
  Design design_;
  bool by_cases_ = false;                     // Not when cases far outnumber entries.
  std::vector<std::uint32_t> entry_of_case_;  // Empty if each entry is one case.
};

}  // namespace hitmiss
