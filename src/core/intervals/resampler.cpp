#include "core/intervals/resampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/memory.h"
#include "core/base/vectors.h"
#include "core/tally/sample.h"

namespace hitmiss {
namespace {

// A binomial per entry costs about as much as drawing this many cases one by one.
constexpr double kCasesPerBinomial = 32;
constexpr double kMostListedCases = 1U << 30U;
// Beyond this, the list of cases and their entries' counts leave the processor's cache.
constexpr std::size_t kMostCachedCases = 1U << 15U;

std::vector<ClassRun> split_by_class(const Ledger& ledger) {
  std::vector<ClassRun> classes;
  for_each_row(ledger.size, [&](std::size_t row) {
    if (row == 0 || ledger.truth[row] != ledger.truth[row - 1]) {
      classes.push_back({ledger.sampled().from(row), 0});
    }
    ++classes.back().size;
  });
  return classes;
}

// How many of the draws that are left fall on the next entry.
double draw_entry(Random& random, double cases, double& draws_left, double& cases_left) {
  const double drawn =
      cases > 0 ? random.binomial(draws_left, cases / std::max(cases, cases_left)) : 0;
  draws_left -= drawn;
  cases_left -= cases;
  return drawn;
}

// Each number of the generator serves two draws.
template <typename T, typename Count>
void draw_from(T* urn, std::uint64_t size, std::size_t draws, Random& random, Count count) {
  Random local = random;  // So that it stays in a register.
  const auto add = [=](std::uint64_t fraction) { count(urn[(fraction * size) >> 32]); };
  for_each_unrolled(0, draws / 2, [&](std::size_t) {
    const std::uint64_t bits = local.bits();
    add(bits >> 32);
    add(bits & 0xFFFFFFFFU);
  });
  if (draws % 2 == 1) add(local.bits() >> 32);
  random = local;
}

// A stratum that sampled one is drawn twice or not at all, which gives it its own variance.
double draws_from(double sampled, Random& random) {
  return sampled > 1 ? sampled - 1 : 2 * static_cast<double>(random.bits() >> 63);
}

double scale_up(double sampled) { return sampled > 1 ? sampled / (sampled - 1) : 1; }

}  // namespace

Resampler::Resampler(const Ledger& ledger, const Design& design, bool keep_class_sizes)
    : Resampler(split_by_class(ledger), keep_class_sizes) {
  ledger_ = ledger;
  design_ = design;
  if (design) entry_of_case_ = std::vector<std::uint32_t>();
}

Resampler::Resampler(std::vector<ClassRun> classes, bool keep_class_sizes)
    : classes_(std::move(classes)) {
  double cases = 0;
  bool whole = true;
  bool single = true;
  for (std::size_t at = 0; at < classes_.size(); ++at) {
    if (at == 0 || keep_class_sizes) urns_.push_back({at, at, 0});
    ++urns_.back().end_class;
    for_each_row(classes_[at].size, [&](std::size_t row) {
      const double count = classes_[at].sums.cases_at(row);
      urns_.back().cases += count;
      cases += count;
      whole = whole && count == std::floor(count);
      single = single && count == 1;
    });
    entries_ += classes_[at].size;
  }
  by_cases_ =
      whole && cases > 0 &&
      cases <= std::min(kCasesPerBinomial * static_cast<double>(entries_), kMostListedCases);
  if (!by_cases_ || single) return;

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

void Resampler::merge_runs() {
  if (entry_of_case_.empty() || classes_[0].sums.weight) return;
  const std::size_t rows = entries_ / 2;
  constexpr unsigned kBothClasses = 3;
  std::vector<std::uint32_t> run_of_row(rows);
  std::uint32_t runs = 0;
  unsigned in_run = kBothClasses;
  for_each_row(rows, [&](std::size_t row) {
    const unsigned in_row =
        (classes_[0].sums.cases[row] > 0 ? 1U : 0U) | (classes_[1].sums.cases[row] > 0 ? 2U : 0U);
    in_run |= in_row;
    if (in_run == kBothClasses) {
      ++runs;
      in_run = in_row;
    }
    run_of_row[row] = runs - 1;
  });
  for_each_row(entry_of_case_.size(), [&](std::size_t index) {
    std::uint32_t& entry = entry_of_case_[index];
    entry = entry < rows ? run_of_row[entry] : runs + run_of_row[entry - rows];
  });
  entries_ = std::size_t{2} * runs;
}

void Resampler::draw(std::uint64_t seed, std::size_t number, Resample& resample) const {
  Random random(seed, number);
  resample.whole_cases.clear();
  resample.weight.clear();
  const bool weighted = !classes_.empty() && classes_[0].sums.weight;
  if (!design_) {
    by_cases_ ? draw_cases(random, resample) : draw_entries(random, resample);
    if (weighted) draw_weights(random, resample);
    return;
  }
  if (design_.by_case) {
    draw_within_strata(random, resample);
    if (weighted) draw_weights(random, resample);
    resample.multipliers.resize(design_.clusters);
    std::transform(design_.sampled, design_.sampled + design_.strata, resample.multipliers.begin(),
                   scale_up);
  } else {
    if (std::exchange(resample.multipliers_of, number) != number)
      draw_clusters(random, resample.multipliers);
    resample.cases.resize(entries_);
    resample.weight.resize(weighted ? entries_ : 0);
    for_each_row(entries_, [&](std::size_t row) {
      resample.cases[row] = ledger_.sums.cases_at(row);
      if (weighted) resample.weight[row] = ledger_.sampled().weight[row];
    });
  }
  for_each_row(entries_, [&](std::size_t row) {
    const double multiplier = resample.multipliers[ledger_.cluster[row] - 1];
    resample.cases[row] *= multiplier;
    if (weighted) resample.weight[row] *= multiplier;
    if (design_.fraction == nullptr) return;
    // Rao and Wu's rescaling for a finite population draws each row back towards what was observed.
    const double kept = std::sqrt(design_.unsampled(ledger_.cluster[row] - 1));
    const auto shrink = [=](double& drawn, double seen) { drawn = seen + kept * (drawn - seen); };
    shrink(resample.cases[row], ledger_.sums.cases_at(row));
    if (weighted) shrink(resample.weight[row], ledger_.sampled().weight[row]);
  });
  scale_back(resample);
}

void Resampler::draw_clusters(Random& random, std::vector<double>& multipliers) const {
  fill_zeros(multipliers, design_.clusters);
  for (std::size_t begin = 0, end = 0; begin < design_.clusters; begin = end) {
    while (end < design_.clusters && design_.stratum[end] == design_.stratum[begin]) ++end;
    const double sampled = design_.sampled[design_.stratum[begin] - 1];
    const double step = scale_up(sampled);
    for_each_row(static_cast<std::size_t>(draws_from(sampled, random)), [&](std::size_t) {
      // A cluster past those of the tally has none of its cases.
      const std::size_t drawn =
          begin + ((random.bits() >> 32) * static_cast<std::uint64_t>(sampled) >> 32);
      if (drawn < end) multipliers[drawn] += step;
    });
  }
}

// The draws that are left over fall on the cases of other groups.
void Resampler::draw_within_strata(Random& random, Resample& resample) const {
  std::vector<double> cases_left(design_.sampled, design_.sampled + design_.strata);
  std::vector<double> draws_left(design_.strata);
  for (std::size_t at = 0; at < design_.strata; ++at)
    draws_left[at] = draws_from(cases_left[at], random);
  resample.cases.resize(entries_);
  for_each_row(entries_, [&](std::size_t row) {
    const std::size_t stratum = ledger_.cluster[row] - 1;
    resample.cases[row] =
        draw_entry(random, ledger_.sums.cases_at(row), draws_left[stratum], cases_left[stratum]);
  });
}

void Resampler::scale_back(Resample& resample) const {
  std::size_t begin = 0;
  for (const Urn& urn : urns_) {
    std::size_t size = 0;
    for (std::size_t at = urn.first_class; at < urn.end_class; ++at) size += classes_[at].size;
    const auto scale = [&](std::vector<double>& drawn, const Column& observed) {
      if (drawn.empty()) return;
      double wanted = 0;
      double found = 0;
      for_each_row(size, [&](std::size_t at) {
        wanted += observed ? observed[begin + at] : 1;
        found += drawn[begin + at];
      });
      const double factor = found > 0 ? wanted / found : 0;
      for_each_row(size, [&](std::size_t at) { drawn[begin + at] *= factor; });
    };
    scale(resample.cases, ledger_.sums.cases);
    scale(resample.weight, ledger_.sampled().weight);
    begin += size;
  }
}

void Resampler::draw_cases(Random& random, Resample& resample) const {
  fill_zeros(resample.whole_cases, entries_);
  int* drawn = resample.whole_cases.data();
  // `by_case` has an element for each case, and `count` gets those that are drawn.
  const auto draw_urns = [&](auto* by_case, auto count) {
    for (const Urn& urn : urns_) {
      const auto size = static_cast<std::size_t>(urn.cases);
      for_each_stretch(size, [&](std::size_t begin, std::size_t end) {
        draw_from(by_case, size, end - begin, random, count);
      });
      by_case += size;
    }
  };
  const std::size_t cases = entry_of_case_.size();
  const std::uint32_t* entries = entry_of_case_.data();
  if (cases == 0) return draw_urns(drawn, [](int& times) { ++times; });
  if (cases <= kMostCachedCases)
    return draw_urns(entries, [=](std::uint32_t entry) { ++drawn[entry]; });
  // A byte will do: the chance that one case is drawn 256 times is under 1e-500.
  fill_zeros(resample.times_drawn, cases);
  std::uint8_t* times = resample.times_drawn.data();
  draw_urns(times, [](std::uint8_t& own) { ++own; });
  for_each_row(cases, [=](std::size_t index) { drawn[entries[index]] += times[index]; });
}

void Resampler::draw_entries(Random& random, Resample& resample) const {
  resample.cases.clear();
  for (const Urn& urn : urns_) {
    double draws_left = std::round(urn.cases);
    double cases_left = urn.cases;
    for (std::size_t at = urn.first_class; at < urn.end_class; ++at) {
      for_each_row(classes_[at].size, [&](std::size_t row) {
        resample.cases.push_back(
            draw_entry(random, classes_[at].sums.cases_at(row), draws_left, cases_left));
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
