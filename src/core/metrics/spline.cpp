#include "core/metrics/spline.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/elementary.h"
#include "core/counting/radix_sort.h"

namespace hitmiss {
namespace {

constexpr double kFewestInClass = 5;
constexpr double kMostForFourKnots = 200;  // In the smaller class.

// R's default quantiles of rising values that each stand for some cases: the mean value over one
// case's width, from the level's place among the others.
template <typename CasesAt, typename ValueAt>
std::vector<double> quantiles_of_cases(std::size_t size, double total,
                                       const std::vector<double>& levels, CasesAt cases_at,
                                       ValueAt value_at) {
  std::vector<double> found;
  std::size_t at = 0;
  double below = 0;
  for (const double level : levels) {
    const double from = std::max(total - 1, 0.0) * level;
    for (; at + 1 < size && below + cases_at(at) <= from; ++at) below += cases_at(at);
    double value = value_at(at);
    double passed = below + cases_at(at);
    for (std::size_t next = at + 1; next < size && passed < from + 1; passed += cases_at(next++)) {
      value += (value_at(next) - value_at(next - 1)) * (from + 1 - passed);
    }
    found.push_back(value);
    checkpoint();
  }
  return found;
}

// The curves of Harrell's basis, which are linear beyond the outer knots. Each term bends only
// across three knots in a row, which keeps many of them apart. No knots give a line.
LogisticModel spline_model(const Probabilities& scores, const std::vector<double>& knots) {
  const auto write = [scores, knots](const double* score, std::size_t size, TermColumns& columns) {
    with_vectors([&, own = scores] {
      for_each_lane(0, size,
                    [&](std::size_t row) { columns[0][row] = finite_log(own.odds(score[row])); });
    });
    for (std::size_t at = 0; at + 2 < knots.size(); ++at) {
      with_vectors([&, first = knots[at], inner = knots[at + 1], outer = knots[at + 2]] {
        const double ratio = (outer - first) / (outer - inner);
        const double slope = 3 * (outer - first) * (inner - first);
        for_each_lane(0, size, [&](std::size_t row) {
          const double x = std::min(columns[0][row], outer);
          const auto cube = [](double past) { return past * past * past; };
          columns[at + 1][row] = cube(std::max(x - first, 0.0)) -
                                 ratio * cube(std::max(x - inner, 0.0)) +
                                 slope * (columns[0][row] - x);
        });
      });
    }
  };
  return {std::max<std::size_t>(knots.size(), 2), write};
}

// What a fit has to go on. A censored case has no weight.
struct Evidence {
  double scores = 0;
  double cases = 0;
  double positives = 0;
  double negatives = 0;

  Evidence(const Sample& sample, Rows rows) {
    for_each_row(rows.size(), [&](std::size_t at) {
      const std::size_t row = rows.begin + at;
      scores += sample.weight_at(row) > 0 ? 1 : 0;
      cases += sample.cases_at(row);
      positives += sample.positive.cases[row];
      negatives += sample.negative.weight_at(row) > 0 ? sample.negative.cases[row] : 0;
    });
  }
};

// A band is honest only if the curve's bias shrinks faster than its noise.
std::size_t growing_knots(const Evidence& evidence) {
  const double fewest = std::min(evidence.positives, evidence.negatives);
  const double count = std::ceil(4 * std::sqrt(fewest / kMostForFourKnots));
  return static_cast<std::size_t>(std::clamp<double>(count, 4, kMostTerms));
}

// At evenly spaced centiles, which for three and four knots are Harrell's. More would find none of
// a rare class between them, so for those each class counts for half.
std::vector<double> place_knots(const Sample& sample, const Probabilities& scores,
                                const Evidence& evidence, std::size_t count) {
  if (count < 3) return {};
  const auto gaps = static_cast<double>(count - 1);
  const double outer = count == 3 ? 0.1 : 0.2 / (gaps + 1);
  std::vector<double> levels;
  for (int at = 0; at <= static_cast<int>(gaps); ++at)
    levels.push_back(outer + (1 - 2 * outer) * at / gaps);
  if (count == 4) levels = {0.05, 0.35, 0.65, 0.95};
  const Rows rows = scores.rows;
  const auto cases_at = [&](std::size_t at) {
    const std::size_t row = rows.end - 1 - at;
    if (count <= 4) return sample.cases_at(row);
    const double negatives = sample.negative.weight_at(row) > 0 ? sample.negative.cases[row] : 0;
    return (sample.positive.cases[row] / evidence.positives + negatives / evidence.negatives) *
           evidence.cases / 2;
  };
  return quantiles_of_cases(rows.size(), evidence.cases, levels, cases_at, [&](std::size_t at) {
    return scores.logit(sample.score[rows.end - 1 - at]);
  });
}

// Calls use(distance of a row), and gives its value with the spline's reason.
template <typename Use>
Value of_distances(const Sample& sample, Use use) {
  Spline spline(sample);
  if (!spline.fit) return {kUndefined, spline.reason};
  const Rows rows = spline.scores.rows;
  const double* fitted = spline.fit->fitted();
  const double value = use([&](std::size_t row) {
    const bool is_fitted = row >= rows.begin && row < rows.end;
    return is_fitted ? std::abs(fitted[row - rows.begin] - sample.score[row]) : 0;
  });
  return {value, spline.reason};
}

template <typename Of>
double sum_over_cases(const Sample& sample, Of of) {
  double sum = 0;
  for_each_row(sample.size, [&](std::size_t row) { sum += sample.everyone_at(row) * of(row); });
  return sum;
}

}  // namespace

Spline::Spline(const Sample& sample, Knots wanted) : scores(Probabilities::mended(sample)) {
  if (!has_both_classes(sample)) return;
  const Rows rows = scores.rows;
  const Evidence evidence(sample, rows);
  reason = why_no_slope(sample, {0, sample.size});
  if (reason == Reason::none && why_no_slope(sample, rows) != Reason::none)
    reason = Reason::separated;
  if (reason == Reason::none && std::min(evidence.positives, evidence.negatives) < kFewestInClass)
    reason = Reason::few_for_spline;
  if (reason != Reason::none) return;

  const auto fewer = [](std::size_t count) { return count > 4 ? (count + 4) / 2 : count - 1; };
  for (std::size_t count = wanted == Knots::growing ? growing_knots(evidence) : 4; count >= 2;
       count = fewer(count)) {
    const std::vector<double> knots = place_knots(sample, scores, evidence, count);
    if (evidence.scores <= static_cast<double>(knots.size()) ||
        std::adjacent_find(knots.begin(), knots.end(), std::greater_equal<>()) != knots.end() ||
        !fit.emplace(sample, rows, spline_model(scores, knots)).converged())
      continue;
    if (scores.moved()) reason = Reason::moved;
    if (knots.size() < 4) reason = scores.moved() ? Reason::moved_fewer_knots : Reason::fewer_knots;
    return;
  }
  fit.reset();
  reason = Reason::separated;
}

Value mean_distance(const Sample& sample, const Parameters& /*parameters*/) {
  return of_distances(sample, [&](auto distance) {
    return sum_over_cases(sample, distance) / sample.totals.weight();
  });
}

Value distance_quantile(const Sample& sample, const Parameters& parameters) {
  return of_distances(sample, [&](auto distance) {
    if (parameters[0] == 1) {
      double most = 0;
      for_each_row(sample.size, [&](std::size_t row) {
        if (sample.everyone_at(row) > 0) most = std::max(most, distance(row));
      });
      return most;
    }
    const KeyCodec codec(Direction::lower);
    const Buffer<KeyedRow> items(2 * sample.size);
    for_each_row(sample.size, [&](std::size_t row) {
      items[row] = {codec.key(distance(row)), static_cast<std::uint32_t>(row)};
    });
    radix_sort(items.data(), sample.size, items.data() + sample.size);
    // Weights are scaled to a mean of one case.
    const double scale = sample.totals.cases() / sample.totals.weight();
    return quantiles_of_cases(
        sample.size, sample.totals.cases(), {parameters[0]},
        [&](std::size_t at) { return scale * sample.everyone_at(items[at].row); },
        [&](std::size_t at) { return codec.score(items[at].key); })[0];
  });
}

Value relative_squared_distance(const Sample& sample, const Parameters& /*parameters*/) {
  return of_distances(sample, [&](auto distance) {
    const double prevalence = sample.totals.positive.weight() / sample.totals.weight();
    const auto square = [](double gap) { return gap * gap; };
    return sum_over_cases(sample, [&](std::size_t row) { return square(distance(row)); }) /
           sum_over_cases(sample,
                          [&](std::size_t row) { return square(sample.score[row] - prevalence); });
  });
}

}  // namespace hitmiss
