#include "core/intervals/resampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/memory.h"
#include "core/tally/sample.h"

namespace hitmiss {
namespace {

// A binomial per entry costs about as much as drawing this many cases one by one.
constexpr double kCasesPerBinomial = 32;
constexpr double kMostListedCases = 1U << 30U;

}  // namespace

std::vector<ClassRun> split_by_class(const Ledger& ledger) {
  std::vector<ClassRun> classes;
  for_each_row(ledger.size, [&](std::size_t row) {
    if (row == 0 || ledger.truth[row] != ledger.truth[row - 1]) {
      classes.push_back({ledger.sums.from(row), 0});
    }
    ++classes.back().size;
  });
  return classes;
}

Resampler::Resampler(std::vector<ClassRun> classes, bool keep_class_sizes)
    : classes_(std::move(classes)) {
  double cases = 0;
  bool whole = true;
  for (std::size_t at = 0; at < classes_.size(); ++at) {
    if (at == 0 || keep_class_sizes) urns_.push_back({at, at, 0});
    ++urns_.back().end_class;
    for_each_row(classes_[at].size, [&](std::size_t row) {
      const double count = classes_[at].sums.cases_at(row);
      urns_.back().cases += count;
      cases += count;
      whole = whole && count == std::floor(count);
    });
    entries_ += classes_[at].size;
  }
  if (!whole ||
      cases > std::min(kCasesPerBinomial * static_cast<double>(entries_), kMostListedCases))
    return;

  entry_of_case_.reserve(static_cast<std::size_t>(cases));
  std::uint32_t entry = 0;
  for (const ClassRun& run : classes_) {
    for_each_row(run.size, [&](std::size_t row) {
      const auto count = static_cast<std::size_t>(run.sums.cases_at(row));
      for (std::size_t copy = 0; copy < count; ++copy) entry_of_case_.push_back(entry);
      ++entry;
    });
  }
}

void Resampler::draw(Random& random, Resample& resample) const {
  resample.whole_cases.clear();
  resample.weight.clear();
  if (entry_of_case_.empty()) {
    draw_entries(random, resample);
  } else {
    draw_cases(random, resample);
  }
  if (!classes_.empty() && classes_[0].sums.weight) draw_weights(random, resample);
}

void Resampler::draw_cases(Random& random, Resample& resample) const {
  fill_zeros(resample.whole_cases, entries_);
  int* drawn = resample.whole_cases.data();
  const std::uint32_t* entries = entry_of_case_.data();
  Random local = random;
  for (const Urn& urn : urns_) {
    const auto size = static_cast<std::uint64_t>(urn.cases);
    const auto add = [=](std::uint64_t fraction) { ++drawn[entries[(fraction * size) >> 32]]; };
    for_each_row(size / 2, [&](std::size_t) {
      const std::uint64_t bits = local.bits();
      add(bits >> 32);
      add(bits & 0xFFFFFFFFU);
    });
    if (size % 2 == 1) add(local.bits() >> 32);
    entries += size;
  }
  random = local;
}

void Resampler::draw_entries(Random& random, Resample& resample) const {
  resample.cases.clear();
  for (const Urn& urn : urns_) {
    double draws_left = std::round(urn.cases);
    double cases_left = urn.cases;
    for (std::size_t at = urn.first_class; at < urn.end_class; ++at) {
      for_each_row(classes_[at].size, [&](std::size_t row) {
        const double cases = classes_[at].sums.cases_at(row);
        const double drawn =
            cases > 0 ? random.binomial(draws_left, cases / std::max(cases, cases_left)) : 0;
        resample.cases.push_back(drawn);
        draws_left -= drawn;
        cases_left -= cases;
      });
    }
  }
}

// An entry keeps only the mean and variance of its cases' weights, so the sum of those drawn comes
// from the gamma distribution with the same moments. Equal weights make it exact.
void Resampler::draw_weights(Random& random, Resample& resample) const {
  const Column drawn = resample.sums().cases;
  for (const ClassRun& run : classes_) {
    for_each_row(run.size, [&](std::size_t row) {
      const double cases = drawn[resample.weight.size()];
      double weight = 0;
      if (cases > 0) {
        const Sums sums = run.sums[row];
        const double variation = sums.cases / sums.effective_size() - 1;
        const bool varies = variation > kTolerance && variation < kInfinity;
        weight = sums.weight / sums.cases *
                 (varies ? random.gamma(cases / variation) * variation : cases);
      }
      resample.weight.push_back(weight);
    });
  }
}

}  // namespace hitmiss
