#include "core/intervals/posterior.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace hitmiss {
namespace {

using Ranks = std::array<std::array<std::uint16_t, kDraws>, GammaPoints::kDimensions>;

Ranks halton_ranks() {
  constexpr std::array<std::size_t, 8> kBases{2, 3, 5, 7, 11, 13, 17, 19};
  Ranks ranks{};
  for (std::size_t dimension = 0; dimension < ranks.size(); ++dimension) {
    const std::size_t base = kBases[dimension % kBases.size()];
    const std::size_t earlier = dimension / kBases.size() * kDraws;
    Draws coordinates{};
    for (std::size_t draw = 0; draw < kDraws; ++draw) {
      double place = 1;
      for (std::size_t rest = earlier + draw + 1; rest > 0; rest /= base) {
        place /= static_cast<double>(base);
        coordinates[draw] += place * static_cast<double>(rest % base);
      }
    }
    std::array<std::uint16_t, kDraws> order{};
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
      return coordinates[left] < coordinates[right];
    });
    for (std::uint16_t rank = 0; rank < kDraws; ++rank) ranks[dimension][order[rank]] = rank;
  }
  return ranks;
}

// The gamma distribution with the first three moments of a cell's weight, given `unseen` more.
struct CellWeight {
  double least = 0;
  GammaPoints::Quantiles above{};

  CellWeight(const GammaPoints& points, const Sums& seen, double unseen) {
    const double mean = seen.weight + unseen;
    const double variance = seen.square + unseen * unseen;
    if (!(mean > 0 && variance > 0)) {
      least = mean;
      above = points.quantiles(1, 0);
      return;
    }
    const double own = seen.weight > 0 ? seen.square / seen.weight : 0;
    const double scale = (seen.square * own + unseen * unseen * unseen) / variance;
    const double drawn = variance / scale;
    const double shape = std::max(drawn / scale, GammaPoints::kLeastShape);
    least = std::max(mean - drawn, 0.0);
    above = points.quantiles(shape, drawn / shape);
  }
};

// Every other draw holds the unseen case, which makes a rate's limits the mid-p ones.
Draws cell_variates(const GammaPoints& points, std::size_t dimension, const Cell& cell) {
  static const Ranks ranks = halton_ranks();
  const std::array<CellWeight, 2> weights{CellWeight(points, cell.seen, 0),
                                          CellWeight(points, cell.seen, cell.unseen)};
  Draws variates{};
  for (std::size_t draw = 0; draw < kDraws; ++draw) {
    const std::size_t rank = ranks[dimension][draw];
    variates[draw] = weights[rank % 2].least + weights[rank % 2].above[rank];
  }
  return variates;
}

// Rescales drawn weights to the sample's total, or to each class's when the prevalence is set.
Cells rescale(const Totals& totals, double tp, double fp, double fn, double tn) {
  const double overall = totals.weight() / (tp + fp + fn + tn);
  const double positive = totals.restated ? totals.positive.weight() / (tp + fn) : overall;
  const double negative = totals.restated ? totals.negative.weight() / (fp + tn) : overall;
  const double flagged = tp * positive + fp * negative;
  return {tp * positive, fp * negative,  fn * positive,
          tn * negative, totals.cases(), flagged * totals.cases() / totals.weight()};
}

// Flagged cases need not weigh what the others do, so their number moves from that of `centre`.
Cells rescale_about(const Cells& centre, const Totals& totals, double tp, double fp, double fn,
                    double tn) {
  Cells cells = rescale(totals, tp, fp, fn, tn);
  if (centre.tp + centre.fp > 0) {
    cells.flagged_cases = centre.flagged_cases * (cells.tp + cells.fp) / (centre.tp + centre.fp);
  }
  return cells;
}

Cells slide_cut(const Cells& c, const Cells& centre, double marginal) {
  const double moved = centre.tp + centre.fp - c.tp - c.fp;
  const double hits = moved > 0 ? std::min(std::max(moved * marginal, moved - c.tn), c.fn)
                                : std::max(std::min(moved * marginal, moved + c.fp), -c.tp);
  return {c.tp + hits, c.fp + moved - hits, c.fn - hits, c.tn - moved + hits,
          c.cases,     centre.flagged_cases};
}

Sums sum_of(std::initializer_list<Sums> parts) {
  Sums total;
  for (const Sums& part : parts) total += part;
  return total;
}

}  // namespace

GammaPoints::GammaPoints(double (*gamma)(double, double), double (*normal)(double)) {
  for (std::size_t draw = 0; draw < kDraws; ++draw) {
    const double level = (static_cast<double>(draw) + 0.5) / kDraws;
    normal_[draw] = normal(level);
    for (std::size_t at = 0; at < roots_.size(); ++at) {
      roots_[at][draw] = std::cbrt(gamma(level, static_cast<double>(at + 1) / 2));
    }
  }
}

GammaPoints::Quantiles GammaPoints::quantiles(double shape, double scale) const {
  const double place = 2 * shape - 1;
  if (place >= 0 && place < static_cast<double>(roots_.size() - 1)) {
    const Draws* lower = &roots_[static_cast<std::size_t>(place)];
    const double share = place - std::floor(place);
    return {lower, lower + 1, 0, 1 - share, share, scale};
  }
  // Past the table, Wilson and Hilferty's cube of a normal is off by under 1% of a deviation.
  const double centre = std::cbrt(shape) * (1 - 1 / (9 * shape));
  return {&normal_, &normal_, centre, std::cbrt(shape) / std::sqrt(9 * shape), 0, scale};
}

void draw_cells(const GammaPoints& points, const std::array<Cell, 4>& cells, double prevalence,
                double marginal, Cells* draws) {
  const Totals totals(sum_of({cells[0].seen, cells[2].seen}),
                      sum_of({cells[1].seen, cells[3].seen}), prevalence);
  const Draws tp = cell_variates(points, 0, cells[0]);
  const Draws fn = cell_variates(points, 1, cells[2]);
  const Draws fp = cell_variates(points, 2, cells[1]);
  const Draws tn = cell_variates(points, 3, cells[3]);
  const Cells centre = totals.cells(cells[0].seen, cells[1].seen);
  for (std::size_t at = 0; at < kDraws; ++at) {
    draws[at] = rescale_about(centre, totals, tp[at], fp[at], fn[at], tn[at]);
    if (!std::isnan(marginal)) draws[at] = slide_cut(draws[at], centre, marginal);
  }
}

void nudge_cells(const ObservedCells& observed, double prevalence, Cells* nudged) {
  const Totals totals(sum_of({observed.tp, observed.fn}), sum_of({observed.fp, observed.tn}),
                      prevalence);
  const Cells centre = totals.cells(observed.tp, observed.fp);
  for (std::size_t at = 0; at < kNudges; ++at) {
    std::array weights{observed.tp.weight, observed.fp.weight, observed.fn.weight,
                       observed.tn.weight};
    weights[at / 2] *= at % 2 == 0 ? 1 + kNudge : 1 - kNudge;
    nudged[at] = rescale_about(centre, totals, weights[0], weights[1], weights[2], weights[3]);
  }
}

PairedCells pair_cells(const Unit& first, const Cut& first_cut, const Unit& second,
                       const Cut& second_cut) {
  PairedCells cells;
  check_ledger(first.ledger);
  first.for_each_place([&](std::size_t row, std::size_t place, bool positive) {
    const double by_first = first_cut.flagged_share(place);
    const double by_second = second_cut.flagged_share(second.places.of(row, second.table.size));
    const Sums sums = first.ledger.sums[row];
    Agreement& agreement = positive ? cells.positive : cells.negative;
    agreement.both += sums.part(by_first * by_second);
    agreement.first_only += sums.part(by_first * (1 - by_second));
    agreement.second_only += sums.part((1 - by_first) * by_second);
    agreement.neither += sums.part((1 - by_first) * (1 - by_second));
  });
  return cells;
}

void draw_paired_cells(const GammaPoints& points, const std::array<Cell, 8>& cells,
                       double prevalence, std::array<double, 2> marginals, Cells* first_draws,
                       Cells* second_draws) {
  const auto total = [](const Cell* own) {
    return sum_of({own[0].seen, own[1].seen, own[2].seen, own[3].seen});
  };
  const Totals totals(total(cells.data()), total(&cells[4]), prevalence);

  struct Drawn {
    Draws both, first_only, second_only, neither;
  };
  // The disagreements drive a difference, so they get the evenest dimensions.
  const auto draw = [&](const Cell* own, std::size_t first) {
    return Drawn{cell_variates(points, first + 4, own[0]), cell_variates(points, first, own[1]),
                 cell_variates(points, first + 1, own[2]),
                 cell_variates(points, first + 5, own[3])};
  };
  for (std::size_t round = 0; round < kPairedRounds; ++round) {
    const Drawn p = draw(cells.data(), 8 * round);
    const Drawn n = draw(&cells[4], 8 * round + 2);
    for (std::size_t at = 0; at < kDraws; ++at) {
      first_draws[round * kDraws + at] =
          rescale(totals, p.both[at] + p.first_only[at], n.both[at] + n.first_only[at],
                  p.neither[at] + p.second_only[at], n.neither[at] + n.second_only[at]);
      second_draws[round * kDraws + at] =
          rescale(totals, p.both[at] + p.second_only[at], n.both[at] + n.second_only[at],
                  p.neither[at] + p.first_only[at], n.neither[at] + n.first_only[at]);
    }
  }
  for (const std::size_t side : {0, 1}) {
    if (std::isnan(marginals[side])) continue;
    const Cells centre = totals.cells(sum_of({cells[0].seen, cells[1 + side].seen}),
                                      sum_of({cells[4].seen, cells[5 + side].seen}));
    Cells* draws = side == 0 ? first_draws : second_draws;
    for (std::size_t at = 0; at < kPairedRounds * kDraws; ++at)
      draws[at] = slide_cut(draws[at], centre, marginals[side]);
  }
}

}  // namespace hitmiss
