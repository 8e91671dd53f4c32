#include "core/intervals/variance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/memory.h"
#include "core/intervals/tails.h"
#include "core/tally/block.h"

namespace hitmiss {
namespace {

// Rounding leaves a trace where the true variance is zero.
double or_zero(double variance, double scale = 0) {
  return variance < std::max(1e-26, 1e-14 * scale) ? 0 : variance;
}

}  // namespace

Dispersion dispersion_of(const Influences& run) {
  Dispersion whole;
  for_each_stretch(run.size, [&](std::size_t begin, std::size_t end) {
    BlockColumn space;  // NOLINT: filled before it is read
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const std::size_t size = std::min(kBlockRows, end - first);
      const RowSums sums = run.sums.from(first);
      const double* weights = with_vectors([&] { return weights_of(sums, size, space); });
      Dispersion part(sums, weights, run.influence + first, size);
      for (std::size_t row = first; run.scatter != nullptr && row < first + size; ++row) {
        part.by_square += run.scatter[row].about(run.influence[row] - part.mean);
        part.drift += run.scatter[row].gap;
      }
      whole.add(part);
    }
  });
  return whole;
}

Dispersion::Dispersion(const RowSums& sums, const double* weights, const double* influence,
                       std::size_t size) {
  BlockColumn counted;  // NOLINT: filled before it is read
  with_vectors([&] {
    const auto find_mean = [&] {
      const auto [total, sum] = sum_lanes(size, [=](std::size_t row) {
        return std::array{weights[row], weights[row] * influence[row]};
      });
      weight = square = total;
      mean = total > 0 ? sum / total : 0;
    };
    find_mean();
    if (!std::isfinite(mean) || weight == 0) {
      // An infinite loss at a score that no case of this class has must not count.
      for (std::size_t row = 0; row < size; ++row) {
        counted[row] = weights[row] > 0 ? influence[row] : 0;
      }
      influence = counted.data();
      find_mean();
    }
    if (!sums.weight) {
      by_square = sum_lanes(size, [=, centre = mean](std::size_t row) {
        const double gap = influence[row] - centre;
        return std::array{weights[row] * gap * gap};
      })[0];
      return;
    }
    const auto add_squares = [&](auto square_at) {
      const auto found = sum_lanes(size, [=, centre = mean](std::size_t row) {
        const double gap = influence[row] - centre;
        return std::array{square_at(row), square_at(row) * gap, square_at(row) * gap * gap};
      });
      std::tie(square, drift, by_square) = std::tie(found[0], found[1], found[2]);
    };
    if (sums.square.reals != nullptr) {
      add_squares([squares = sums.square.reals](std::size_t row) { return squares[row]; });
    } else {
      add_squares([&](std::size_t row) { return sums[row].square; });
    }
  });
}

void Dispersion::add(const Dispersion& other) {
  if (other.weight <= 0) return;
  Dispersion both;
  both.weight = weight + other.weight;
  both.square = square + other.square;
  both.mean = mean + (other.mean - mean) * (other.weight / both.weight);
  for (const Dispersion* part : {&std::as_const(*this), &other}) {
    const double gap = part->mean - both.mean;
    both.by_square += part->by_square + gap * (2 * part->drift + part->square * gap);
    both.drift += part->drift + part->square * gap;
  }
  *this = both;
}

Dispersion Dispersion::moved(double shift, double factor) const {
  Dispersion result = *this;
  result.mean = (mean + shift) * factor;
  result.by_square *= factor * factor;
  result.drift *= factor;
  return result;
}

void Gather::Parts::add(double part, double freedom) {
  variance += part;
  unsteadiness += part * part / freedom;
}

void Gather::add(const Ledger& ledger, const double* influence, int positive_class,
                 const Scatter* scatter) {
  const auto rows = [&](const int* begin, const int* end) {
    const auto first = static_cast<std::size_t>(begin - ledger.truth);
    return Influences{ledger.sampled().from(first), design_ ? ledger.cluster + first : nullptr,
                      influence + first, static_cast<std::size_t>(end - begin),
                      scatter != nullptr ? scatter + first : nullptr};
  };
  if (ledger.follow_up) convention_.fixed_classes = false;  // `centre_in_classes()` fixed them.
  totals_.is_widened = ledger.follow_up.is_labelling && design_.by_case;
  const int* last = ledger.truth + ledger.size;
  if (positive_class > 0) {
    const auto [begin, end] = std::equal_range(ledger.truth, last, positive_class);
    add_class({rows(begin, end)});
    return add_class({rows(ledger.truth, begin), rows(end, last)});
  }
  for (const int* begin = ledger.truth; begin < last;) {
    const int* end = std::upper_bound(begin, last, *begin);
    add_class({rows(std::exchange(begin, end), end)});
  }
}

void Gather::add_class(std::initializer_list<Influences> runs) {
  Dispersion whole;
  for (const Influences& run : runs) whole.add(dispersion_of(run));
  add_class(whole);
  if (!design_) return;
  totals_.within.push_back(0);
  totals_.crowding.push_back(1);
  if (whole.weight > 0) add_clusters(runs, whole);
}

void Gather::add_class(const Dispersion& dispersion) {
  const auto [weight, square, mean, by_square, drift] = dispersion;
  if (weight <= 0) return;
  const double between = convention_.fixed_classes ? 0 : mean * (2 * drift + mean * square);
  totals_.between += between;
  totals_.independent += by_square + between;

  const double freedom = Sums{0, weight, square}.effective_size() - 1;
  if (freedom <= kTolerance) return;
  totals_.by_class += by_square / freedom;
  totals_.cases.add(or_zero(by_square, mean * mean * square) * (freedom + 1) / freedom, freedom);
}

// A cluster that holds a share h of the cases pulls their mean towards itself, so its own sum is
// divided by the root of 1 - h. Where the estimate is curved that is too little, and it is divided
// by 1 - h, as in the jackknife.
double Gather::adjust(double influence, double share) const {
  if (share > 1 - kTolerance) return 0;
  return influence / (convention_.curved ? 1 - share : std::sqrt(1 - share));
}

void Gather::add_cases(const Influences& run, double mean) {
  constexpr std::size_t kLookAhead = 16;
  // Writing each row's cluster, and keeping only those that are new, needs no branch.
  std::size_t seen = in_class_.size();
  in_class_.resize(std::min(seen + run.size, design_.clusters) + 1);
  for_each_row(
      run.size, [&, of_class = of_class_.data(), list = in_class_.data()](std::size_t row) {
        __builtin_prefetch(of_class + run.cluster[std::min(row + kLookAhead, run.size - 1)] - 1, 1);
        const double weight = run.sums.weight_at(row);
        // An infinite loss at a score that no case of this class has must not count.
        if (!(weight > 0)) return;
        const auto index = static_cast<std::size_t>(run.cluster[row] - 1);
        list[seen] = index;
        seen += of_class[index].weight == 0 ? 1 : 0;
        of_class[index].influence += weight * (run.influence[row] - mean);
        of_class[index].weight += weight;
        if (!design_.by_case) return;
        const double own = run.influence[row] - (convention_.fixed_classes ? mean : 0);
        const Scatter scatter = run.scatter != nullptr ? run.scatter[row] : Scatter{};
        clusters_[index].cases += run.sums.cases_at(row);
        clusters_[index].squares += run.sums[row].square * own * own + scatter.about(own);
      });
  in_class_.resize(seen);
}

void Gather::add_clusters(std::initializer_list<Influences> runs, const Dispersion& whole) {
  const Sums total{0, whole.weight, whole.square};
  const double mean = whole.mean;
  const double within = whole.by_square;
  if (clusters_.empty()) {
    fill_zeros(clusters_, design_.clusters);
    fill_zeros(of_class_, design_.clusters);
  }
  in_class_.clear();
  for (const Influences& run : runs) add_cases(run, mean);
  if (in_class_.size() > design_.clusters / 4) {
    // So many are quicker to visit in the order of memory.
    in_class_.clear();
    for_each_row(design_.clusters, [&](std::size_t index) {
      if (of_class_[index].weight > 0) in_class_.push_back(index);
    });
  }

  double shares = 0;
  double own = 0;
  double adjusted_squares = 0;
  for (const std::size_t index : in_class_) {
    Cluster& cluster = clusters_[index];
    const auto [influence, weight] = std::exchange(of_class_[index], {});
    const double share = weight / total.weight;
    const double adjusted = adjust(influence, share);
    const double between = convention_.fixed_classes ? 0 : mean * weight;
    if (cluster.weight == 0) in_estimate_.push_back(index);
    cluster.weight += weight;
    cluster.plain += influence + between;
    cluster.adjusted += adjusted;
    cluster.between += between;
    shares += share * share;
    own += influence * influence;
    adjusted_squares += adjusted * adjusted;
  }

  totals_.weight += total.weight;
  totals_.within.back() = within;
  totals_.crowding.back() = shares * total.effective_size();
  totals_.evenly = std::min(totals_.evenly, design_.by_case ? total.effective_size() : 1 / shares);
  const auto count = static_cast<double>(in_class_.size());
  if (count == 1) {
    // Unless the class's size has an influence of its own, nothing is left to show its variation.
    if (convention_.fixed_classes || mean * mean * total.square < kTolerance * within)
      totals_.hidden += within;
    return;
  }
  const double freedom = std::max(1 / shares - 1, kTolerance);
  totals_.clusters.add(adjusted_squares, freedom);
  totals_.most_freedom = std::max(totals_.most_freedom, freedom);
  totals_.own_squares += own;
  totals_.own_plain += own * count / (count - 1);
}

// Calls body(its first cluster in `in_estimate_`, the end of them, how many were sampled).
template <typename Body>
void Gather::for_each_stratum(Body body) const {
  for (auto begin = in_estimate_.begin(), end = begin; begin != in_estimate_.end(); begin = end) {
    const int stratum = design_.stratum[*begin];
    double seen = 0;
    for (; end != in_estimate_.end() && design_.stratum[*end] == stratum; ++end)
      seen += design_.by_case ? clusters_[*end].cases : 1;
    // A group's total is for as many clusters or cases as it has, as it is without a design.
    body(begin, end, convention_.free_total ? seen : design_.sampled[stratum - 1]);
  }
}

// The variance of a sum over a sample of clusters from each stratum, of which those that were not
// seen add nothing. A stratum with one is compared with the overall mean, which is zero.
double Gather::over_strata(double Cluster::*field) const {
  double variance = 0;
  for_each_stratum([&](auto begin, auto end, double sampled) {
    double sum = 0;
    double squares = 0;
    for (auto next = begin; next != end; ++next) {
      const Cluster& cluster = clusters_[*next];
      sum += cluster.*field;
      squares += design_.by_case ? cluster.squares : cluster.*field * cluster.*field;
    }
    const double divisor = totals_.is_widened ? sampled : sampled - 1;
    variance += design_.unsampled(*begin) *
                (sampled > 1 ? (squares * sampled - sum * sum) / divisor : squares);
  });
  return variance;
}

// An unseen cluster is like those that were seen. A smaller study that is being planned would see
// only evenly spaced quantiles of them.
void Gather::take_tails(Spread& spread) const {
  std::vector<double> gaps;
  gaps.reserve(in_estimate_.size());
  for_each_stratum([&](auto begin, auto end, double sampled) {
    double mean = 0;
    for (auto next = begin; next != end && sampled > 1; ++next)
      mean += clusters_[*next].plain / sampled;
    for (auto next = begin; next != end; ++next) gaps.push_back(clusters_[*next].plain - mean);
  });
  const auto is_number = [](double gap) { return !std::isnan(gap); };
  const bool thinned = design_.copies < 1 && std::all_of(gaps.begin(), gaps.end(), is_number);
  if (thinned) std::sort(gaps.begin(), gaps.end());
  const auto size = static_cast<double>(gaps.size());
  const double count = thinned ? std::ceil(size * design_.copies) : size;
  Tails tails;
  const auto kept = static_cast<std::size_t>(count);
  for_each_row(kept, [&](std::size_t at) {
    gaps[at] = gaps[static_cast<std::size_t>((static_cast<double>(at) + 0.5) * size / count)];
    tails.add_unseen({1, 1, 1}, gaps[at]);
  });
  tails.add_seen({}, gaps.data(), kept);
  spread.growth = tails.growth();
  spread.unseen = {tails.unseen(0), tails.unseen(1)};
}

// A study of a few of these clusters seldom holds one of those that bring most of the variance.
// They are dealt into such studies in turn, and this is the square of the studies' mean error, over
// what their size alone would give.
double Gather::typical_share() const {
  const double most = std::min(1 / design_.copies, static_cast<double>(in_estimate_.size()) / 2);
  if (!(most >= 2)) return 1;
  const auto studies = static_cast<std::size_t>(most);
  std::vector<std::pair<double, double>> ranked;
  ranked.reserve(in_estimate_.size());
  for (const std::size_t index : in_estimate_) {
    const Cluster& cluster = clusters_[index];
    if (!std::isfinite(cluster.adjusted)) return 1;
    ranked.emplace_back(cluster.adjusted * cluster.adjusted, cluster.weight);
  }
  std::sort(ranked.begin(), ranked.end());
  double all_squares = 0;
  double errors = 0;
  for (std::size_t study = 0; study < studies; ++study) {
    double weight = 0;
    for (std::size_t at = study; at < ranked.size(); at += studies) weight += ranked[at].second;
    double squares = 0;
    for (std::size_t at = study; at < ranked.size(); at += studies) {
      // A cluster's influence on an AUC comes from its pairs with the rest of the study.
      const double rest = convention_.by_class ? 1 - ranked[at].second / weight : 1;
      squares += ranked[at].first * rest * rest;
      all_squares += ranked[at].first;
    }
    errors += std::sqrt(squares) * totals_.weight / weight;
  }
  return all_squares > 0 ? errors * errors / all_squares / std::pow(studies, 3) : 1;
}

void Gather::take_clusters(Spread& spread) {
  double shares = 0;
  double between = 0;
  double plain = 0;
  double adjusted = 0;
  double strata = 0;
  double free_clusters = 0;  // Less one for each stratum, and none in a census.
  int stratum = 0;
  for (const std::size_t index : in_estimate_) {
    Cluster& cluster = clusters_[index];
    const double share = cluster.weight / totals_.weight;
    const double moved = adjust(cluster.between, share);
    cluster.adjusted += moved;
    shares += share * share;
    between += moved * moved;
    plain += cluster.plain * cluster.plain;
    adjusted += cluster.adjusted * cluster.adjusted;
    const bool opens = std::exchange(stratum, design_.stratum[index]) != design_.stratum[index] &&
                       design_.sampled[stratum - 1] > 1;
    if (opens) ++strata;
    if (!opens && design_.unsampled(index) > 0) ++free_clusters;
  }
  const double count = spread.clusters;
  const double freedom = std::max(1 / shares - 1, kTolerance);
  Parts parts = totals_.clusters;
  parts.add(between, freedom);
  // Classes that share their clusters do not each bring their own degrees of freedom.
  spread.freedom = std::min(parts.variance * parts.variance / parts.unsteadiness,
                            std::max(freedom, totals_.most_freedom));
  spread.variance = adjusted * design_.unsampled(0);
  spread.plain = over_strata(&Cluster::plain);
  if (design_.strata > 1) {
    spread.variance = over_strata(&Cluster::adjusted) * (count - 1) / count;
    spread.freedom *= std::clamp((count - strata) / (count - 1), kTolerance, 1.0);
    if (free_clusters > 0 && free_clusters < count - strata)
      spread.freedom = std::min(spread.freedom, free_clusters);
  } else if (convention_.by_class) {
    spread.plain = totals_.own_plain + (plain - totals_.own_squares) * count / (count - 1);
    spread.plain *= design_.unsampled(0);
  }
  const double typical = typical_share();
  spread.variance *= typical;
  spread.plain *= typical;
  if (count < 2 || or_zero(totals_.hidden, totals_.independent) > 0)
    spread.variance = spread.plain = kUndefined;
}

void Gather::take_design(Spread& spread) {
  if (design_.strata > 1) std::sort(in_estimate_.begin(), in_estimate_.end());
  const double independent = or_zero(totals_.independent);
  spread.evenly = totals_.evenly;
  if (design_.by_case) {
    spread.plain = over_strata(&Cluster::plain);
    if (independent > 0) spread.variance *= spread.plain / independent;
  } else {
    spread.clusters = static_cast<double>(in_estimate_.size());
    take_clusters(spread);
    take_tails(spread);
  }
  spread.variance = or_zero(spread.variance, independent);
  spread.plain = or_zero(spread.plain, independent);
  for (const std::size_t index : in_estimate_) clusters_[index] = {};
  in_estimate_.clear();

  const double shown = (design_.by_case ? spread.plain : spread.variance) / independent;
  const std::size_t classes = totals_.within.size();
  spread.effect = {0, 0};
  for (std::size_t at = 0; at < classes; ++at) {
    const bool varies = shown > 0 && (design_.by_case || classes > 2 ||
                                      or_zero(totals_.within[at], independent) > 0);
    double& effect = spread.effect[at == 0 ? 0 : 1];
    effect = std::max(effect, varies ? shown : design_.by_case ? 1 : totals_.crowding[at]);
  }
  if (classes != 2) spread.effect.fill(std::max(spread.effect[0], spread.effect[1]));
}

Spread Gather::take() {
  Spread spread;
  spread.variance = or_zero(totals_.cases.variance + totals_.between);
  spread.freedom = totals_.cases.variance * totals_.cases.variance / totals_.cases.unsteadiness;
  spread.plain = or_zero(totals_.independent + (convention_.by_class ? totals_.by_class : 0));
  if (design_) take_design(spread);
  totals_ = {};
  return spread;
}

}  // namespace hitmiss
