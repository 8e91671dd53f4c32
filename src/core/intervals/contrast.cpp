#include "core/intervals/contrast.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/intervals/labelling.h"

namespace hitmiss {
namespace {

// Tails under this share of the standard error move a limit by under 4% of its distance. They are
// dropped, and the interval is then the normal one.
constexpr double kSlightTail = 0.05;

// The end of the run of units that share the group of the one at `begin`.
std::size_t end_of_group(const Contrast& contrast, std::size_t begin) {
  std::size_t end = begin + 1;
  while (end < contrast.size && contrast.units[end].group == contrast.units[begin].group) ++end;
  return end;
}

// The least and the most of some influences.
struct Extremes {
  double least = kInfinity;
  double most = -kInfinity;

  void add(const Extremes& other, double shift = 0) {
    least = std::min(least, other.least + shift);
    most = std::max(most, other.most + shift);
  }
  double farthest(double shift) const { return std::max(most + shift, -least - shift); }
};

// Influences change smoothly down a table, so a block's ends stand for it.
Extremes ends_of(const double* influence, std::size_t size) {
  const auto [least, most] = std::minmax(influence[0], influence[size - 1]);
  return {least, most};
}

// At least the weight of the heaviest case in a block.
double heaviest_in(const RowSums& sums, std::size_t size) {
  if (!sums.weight) return 1;
  if (sums.square.reals == nullptr) return kInfinity;
  const auto [fourths] = sum_lanes(
      size, [own = sums.square.reals](std::size_t row) { return std::array{own[row] * own[row]}; });
  return std::sqrt(std::sqrt(fourths));
}

// At least the influence of any case of a table, in either class.
double largest_influence(const Table& table, const Influence& influence, ByClass ratios) {
  double largest = 0;
  for (std::size_t first = 0; first < table.size; first += kBlockRows) {
    const std::size_t size = std::min(kBlockRows, table.size - first);
    const double heaviest = std::max(heaviest_in(table.positive.from(first), size),
                                     heaviest_in(table.negative.from(first), size));
    const double farthest = std::max(ends_of(influence.positive + first, size).farthest(0),
                                     ends_of(influence.negative + first, size).farthest(0));
    largest = std::max(largest, heaviest * farthest);
  }
  return largest * std::max({ratios.positive, ratios.negative, 1.0});
}

// The influences of consecutive rows of a table, but for what other rows carry to them.
struct Run {
  Dispersion positive;
  Dispersion negative;
  Carry carry;
  std::array<Extremes, 2> extremes{};
  double heaviest = 0;

  void append(const Run& next) {
    positive.add(next.positive.moved(carry.below.positive));
    negative.add(next.negative.moved(carry.below.negative));
    extremes[0].add(next.extremes[0], carry.below.positive);
    extremes[1].add(next.extremes[1], carry.below.negative);
    heaviest = std::max(heaviest, next.heaviest);
    carry.below += next.carry.below;
    carry.all += next.carry.all;
  }
};

// Of a row whose cases' influences are their amounts times `slopes`, and `mean` on average.
Scatter scatter_of(const Ledger& ledger, std::size_t row, const std::vector<Measure>& measures,
                   const std::vector<double>& slopes, double mean) {
  double sum = 0;
  double squares = 0;
  for (std::size_t at = 0; at < measures.size(); ++at) {
    sum += slopes[at] * ledger.product(0, measures[at].amount, row);
    for (std::size_t other = 0; other < measures.size(); ++other) {
      squares += slopes[at] * slopes[other] *
                 ledger.product(measures[at].amount, measures[other].amount, row);
    }
  }
  const double gap = sum - mean * ledger.product(0, 0, row);
  return {gap, squares - mean * (sum + gap)};
}

}  // namespace

// The units of a contrast that hold the same cases.
struct SpreadFinder::Group {
  const Contrast& contrast;
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }

  // One unit's table holds all that independent cases need.
  bool is_alone() const { return size() == 1 && contrast.units[begin].places.layers == 1; }

  // Whether the second half have the classes of the first.
  bool is_paired() const {
    const Places& first = contrast.units[begin].places;
    const Places& second = contrast.units[begin + size() / 2].places;
    return size() % 2 == 0 && first.positive_class == second.positive_class &&
           first.label == second.label;
  }

  // The unit to take at a step: the two sides of a class take their turns together.
  std::size_t turn(std::size_t step) const {
    return begin + (is_paired() ? step / 2 + step % 2 * size() / 2 : step);
  }
};

void SpreadFinder::start_ledger(const Ledger& ledger) {
  check_ledger(ledger, design_);
  fill_zeros(by_row_, ledger.size);
  fill_zeros(everyone_by_row_, ledger.follow_up ? ledger.size : 0);
}

// Turns the influence of a unit of each row's weight into that of its weight as sampled.
void SpreadFinder::allow_for_censoring(const Ledger& ledger) {
  if (!ledger.follow_up) return;
  if (convention_.fixed_classes) centre_in_classes(ledger, by_row_.data());
  const auto squares = [&] {
    double sum = 0;
    for_each_row(ledger.size, [&](std::size_t row) {
      sum += ledger.product(0, 0, row) * everyone_by_row_[row] * everyone_by_row_[row];
    });
    return sum;
  };
  for_each_row(ledger.size, [&](std::size_t row) {
    const double weight = ledger.censoring_weight(row);
    by_row_[row] = weight > 0 ? weight * by_row_[row] : 0;
    everyone_by_row_[row] += by_row_[row];
  });
  with_known_weights_ += squares();
  const std::pair rows(ledger.follow_up.exit, ledger.size);
  if (!censoring_ || rows != censored_rows_) {
    censoring_.reset();
    censoring_ = std::make_unique<Censoring>(ledger.follow_up, ledger.size);
    censored_rows_ = rows;
  }
  censoring_->add_influence(by_row_.data(), everyone_by_row_.data());
  with_estimated_weights_ += squares();
  by_row_.swap(everyone_by_row_);
}

// The methods that take effects start from the cells, and so from known weights.
Spread SpreadFinder::take_variance() {
  Spread spread = gather_.take();
  const double known = std::exchange(with_known_weights_, 0);
  const double estimated = std::exchange(with_estimated_weights_, 0);
  // Where clusters make several cases worth one, the unseen case stands for as many.
  const double cases = has_clusters() ? std::min(spread.effect[0], spread.effect[1]) : 1;
  unseen_cases_ = std::max(design_.copies, cases);
  if (spread.plain > 0 && known > 0) {
    for (double& effect : spread.effect) effect *= estimated / known;
  }
  return spread;
}

Spread SpreadFinder::with_tails(Spread spread) const {
  if (!has_clusters()) spread.growth = tails_.growth();
  for (const std::size_t side : {0, 1}) {
    spread.unseen[side] = std::max(spread.unseen[side], unseen_cases_ * tails_.unseen(side));
  }
  return spread;
}

Spread SpreadFinder::take() {
  const Spread spread = with_tails(take_variance());
  tails_ = {};
  return spread;
}

// For independent cases. False where the estimate has no finite value.
bool SpreadFinder::add_blocks(const Unit& unit, const Sample& sample, const BlockWriter& write,
                              double factor) {
  if (!write) return false;
  const auto for_each_written = [&](std::size_t begin, std::size_t end, auto body) {
    BlockColumn positive;  // NOLINT: these two are filled before they are read
    BlockColumn negative;
    const Influence influence{positive.data(), negative.data()};
    for_each_ranked_block(sample, begin, end, [&](const RankedBlock& block) {
      body(block, influence, write(block, influence));
    });
  };
  Run whole;
  std::vector<ByClass> carried;  // To the first row of each stretch.
  sample.by_stretches(
      [&](std::size_t begin, std::size_t end) {
        Run run;
        for_each_written(begin, end, [&](const Block& block, const Influence& own, Carry carry) {
          const Table rows = sample.slice(block.begin, end);
          run.append({{rows.positive, block.positive, own.positive, block.size},
                      {rows.negative, block.negative, own.negative, block.size},
                      carry,
                      {ends_of(own.positive, block.size), ends_of(own.negative, block.size)},
                      std::max(heaviest_in(rows.positive, block.size),
                               heaviest_in(rows.negative, block.size))});
        });
        return run;
      },
      [&](const Run& run) {
        carried.push_back(whole.carry.below);
        whole.append(run);
      });
  const Totals& totals = sample.totals;
  const ByClass scale{factor * totals.positive.weight_scale, factor * totals.negative.weight_scale};
  const ByClass shift =
      totals.restated ? ByClass{-whole.positive.mean, -whole.negative.mean} : whole.carry.all;
  const Dispersion positives = whole.positive.moved(shift.positive, scale.positive);
  const Dispersion negatives = whole.negative.moved(shift.negative, scale.negative);
  gather_.add_class(positives);
  gather_.add_class(negatives);
  const bool defined = sample.size > 0 && std::isfinite(whole.carry.all.positive);

  // The tails need each influence itself, which is known only now. In a large sample they are
  // seldom worth that second pass.
  const ByClass ratios = weight_ratios(unit, design_);
  const double largest =
      whole.heaviest * std::max(whole.extremes[0].farthest(shift.positive) *
                                    std::abs(scale.positive) * std::max(ratios.positive, 1.0),
                                whole.extremes[1].farthest(shift.negative) *
                                    std::abs(scale.negative) * std::max(ratios.negative, 1.0));
  if (sample.size > kBlockRows &&
      largest < kSlightTail * std::sqrt(positives.by_square + negatives.by_square))
    return defined;
  sample.by_stretches(
      [&](std::size_t begin, std::size_t end) {
        Tails part;
        ByClass added = carried[begin / kRowsPerTask];
        added += shift;
        for_each_written(begin, end, [&](const Block& block, const Influence& own, Carry carry) {
          part.add_block(sample.slice(block.begin, end), block.size, own, added, scale, ratios);
          added += carry.below;
        });
        return part;
      },
      [&](const Tails& part) { tails_.add(part); });
  return defined;
}

// The unseen case of a comparison has both sides' scores, so its influences are added up first.
void SpreadFinder::add_switched(const Unit& unit, const Influence& influence, double factor,
                                bool is_last) {
  const ByClass ratios = weight_ratios(unit, design_);
  if (!is_last) {
    fill_zeros(switched_, unit.ledger.size * unit.places.layers);
    ratios_ = ratios;
  }
  const ByClass heavier{std::max(ratios.positive, ratios_.positive),
                        std::max(ratios.negative, ratios_.negative)};
  double* next = switched_.data();
  unit.for_each_place([&](std::size_t row, std::size_t place, bool positive) {
    double& sum = *next++;
    sum += factor * (positive ? influence.negative : influence.positive)[place];
    if (!is_last) return;
    tails_.add_unseen(unit.ledger.sums[row],
                      sum * (positive ? heavier.negative : heavier.positive));
  });
}

Influence SpreadFinder::space_for(const Unit& unit, bool is_followed) {
  fill_zeros(everyone_, is_followed ? unit.table.size : 0);
  return {positive_.reserve(unit.table.size), negative_.reserve(unit.table.size),
          is_followed ? everyone_.data() : nullptr};
}

// Adds one group's influences to the variance. Gives a bound on those whose tails are still to be
// found, or nothing where the estimate has no finite value.
std::optional<double> SpreadFinder::add_group(const Group& group, const UnitWriter& write,
                                              const Metric& metric) {
  const Contrast& contrast = group.contrast;
  const Unit& first = contrast.units[group.begin];
  const bool by_ledger = design_ || !group.is_alone();
  if (by_ledger) start_ledger(first.ledger);
  const bool is_followed = by_ledger && first.ledger.follow_up;
  double largest = 0;
  for (std::size_t step = 0; step < group.size(); ++step) {
    const std::size_t at = group.turn(step);
    const Unit& unit = contrast.units[at];
    const double factor = contrast.factors[at];
    if (factor == 0) continue;
    // The table was checked when its estimate was found.
    const Sample sample = unit.read(Check::no, workers_);
    if (metric.block_influence != nullptr && !by_ledger) {
      if (!add_blocks(unit, sample, metric.block_influence(sample, metric.parameters), factor))
        return std::nullopt;
      continue;
    }
    const Influence own = space_for(unit, is_followed);
    if (!write(at, sample, own)) return std::nullopt;
    if (unit.table.size > kBlockRows) {
      largest +=
          std::abs(factor) * largest_influence(unit.table, own, weight_ratios(unit, design_));
    } else {
      largest = kInfinity;
    }
    if (by_ledger) {
      unit.for_each_place(
          [=, by_row = by_row_.data(), everyone = everyone_by_row_.data(),
           shift = contrast.shifts[at]](std::size_t row, std::size_t place, bool positive) {
            by_row[row] +=
                positive ? factor * own.positive[place] + shift : factor * own.negative[place];
            if (is_followed) everyone[row] += factor * own.everyone[place];
          });
      continue;
    }
    const auto add_class = [&](const RowSums& sums, const double* influence) {
      gather_.add_class(
          dispersion_of({sums, nullptr, influence, unit.table.size}).moved(0, factor));
    };
    add_class(unit.table.positive, own.positive);
    add_class(unit.table.negative, own.negative);
  }
  if (!by_ledger) return largest;
  if (!group.is_alone()) tails_.add_seen(first.ledger.sums, by_row_.data(), first.ledger.size);
  allow_for_censoring(first.ledger);
  gather_.add(first.ledger, by_row_.data(), group.is_alone() ? first.places.positive_class : 0);
  return largest;
}

void SpreadFinder::add_tails(const Group& group, const UnitWriter& write) {
  const Contrast& contrast = group.contrast;
  for (std::size_t step = 0; step < group.size(); ++step) {
    const std::size_t at = group.turn(step);
    const Unit& unit = contrast.units[at];
    const double factor = contrast.factors[at];
    if (factor == 0) continue;
    const Influence own = space_for(unit, (design_ || !group.is_alone()) && unit.ledger.follow_up);
    // A lone unit's influence is still there.
    if (contrast.size > 1) write(at, unit.read(Check::no, workers_), own);
    if (group.is_paired() && contrast.factors[group.turn(step ^ 1U)] != 0) {
      add_switched(unit, own, factor, step % 2 == 1);
      continue;
    }
    Tails tails;
    tails.add_table(unit.table, own, factor, weight_ratios(unit, design_));
    // A case that lies in several tables has one influence, which the ledger gave.
    if (!group.is_alone()) tails.square = tails.cube = 0;
    tails_.add(tails);
  }
}

// If the influence is that of a `metric`, its blocks may serve in place of `write`.
Spread SpreadFinder::of_units(const Contrast& contrast, const UnitWriter& write, bool wants_tails,
                              const Metric& metric) {
  std::vector<Group> waiting;
  double largest = 0;
  for (std::size_t begin = 0; begin < contrast.size;) {
    const Group group{contrast, begin, end_of_group(contrast, begin)};
    const std::optional<double> bound = add_group(group, write, metric);
    if (!bound) {
      take();
      return {};
    }
    if (wants_tails && *bound != 0) waiting.push_back(group);
    if (wants_tails) largest = std::max(largest, *bound);
    begin = group.end;
  }
  if (!wants_tails) tails_ = {};
  const Spread bare = take_variance();
  const auto is_slight = [&](double unfound) {
    const Spread own = with_tails(bare);
    return std::max({unfound, std::abs(own.growth), own.unseen[0], own.unseen[1]}) <
           kSlightTail * std::sqrt(bare.variance * design_.copies);
  };
  // In a large sample the tails are seldom worth their own pass.
  if (!is_slight(largest * std::max(unseen_cases_, 1.0))) {
    for (const Group& group : waiting) add_tails(group, write);
  }
  Spread spread = with_tails(bare);
  if (is_slight(0)) {
    spread.growth = 0;
    spread.unseen = {};
  }
  tails_ = {};
  return spread;
}

Spread SpreadFinder::of_metric(const Contrast& contrast, const Metric& metric) {
  const auto write = [&](std::size_t, const Sample& sample, const Influence& influence) {
    if (!metric.write_influence(sample, influence)) return false;
    to_observed_weight(sample, influence);
    return true;
  };
  return of_units(contrast, write, true, metric);
}

Spread SpreadFinder::of_blend(const Contrast& contrast, const std::vector<Metric>& metrics,
                              const double* slopes) {
  const auto write = [&](std::size_t at, const Sample& sample, const Influence& influence) {
    return Blend{&metrics, slopes + at * metrics.size()}.write_influence(sample, influence);
  };
  return of_units(contrast, write, true);
}

Spread SpreadFinder::of_cells(const Contrast& contrast, std::size_t decision,
                              const double* slopes) {
  std::vector<Cut> cuts;
  const auto write = [&](std::size_t at, const Sample& sample, const Influence& influence) {
    const Decisions& all = contrast.units[at].decisions;
    find_cuts(sample, all.one(decision), cuts);
    const double* own = slopes + 4 * (at * all.size + decision);
    write_cut_influence(sample.size, cuts[0], {own[0], own[1], own[2], own[3]}, influence);
    return true;
  };
  // One unit's counts take their tails from the posterior.
  return of_units(contrast, write, contrast.size > 1);
}

Spread SpreadFinder::of_written(const Unit& unit,
                                const std::function<void(const Influence&)>& write) {
  const double factor = 1;
  const double shift = 0;
  const auto observed = [&](std::size_t, const Sample& sample, const Influence& influence) {
    write(influence);
    to_observed_weight(sample, influence);
    return true;
  };
  return of_units({&unit, &factor, &shift, 1}, observed, true);
}

Spread SpreadFinder::of_measures(const Contrast& contrast, std::size_t decision,
                                 const std::vector<Measure>& measures, const double* slopes) {
  std::vector<Scatter> scatter;
  std::vector<double> own(measures.size());
  for (std::size_t begin = 0, end = 0; begin < contrast.size; begin = end) {
    end = end_of_group(contrast, begin);
    const Ledger& ledger = contrast.units[begin].ledger;
    start_ledger(ledger);
    fill_zeros(scatter, ledger.products.empty() ? 0 : ledger.size);
    std::vector<std::vector<Cut>> cuts(contrast.size);
    for (std::size_t at = begin; at < end; ++at) {
      const Unit& unit = contrast.units[at];
      find_cuts(unit.checked_sample(), unit.decisions.one(decision), cuts[at]);
    }
    double total = 0;
    double everyone_total = 0;
    double weight = 0;
    for_each_row(ledger.size, [&](std::size_t row) {
      std::fill(own.begin(), own.end(), 0);
      for (std::size_t at = begin; at < end; ++at) {
        const Unit& unit = contrast.units[at];
        const double flagged = cuts[at][0].flagged_share(unit.places.of(row, unit.table.size));
        const double* cell = slopes + 4 * own.size() * (at * unit.decisions.size + decision) +
                             (ledger.truth[row] == unit.places.positive_class ? 0 : 1);
        for (std::size_t which = 0; which < own.size(); ++which, cell += 4) {
          own[which] += contrast.factors[at] * (flagged * cell[0] + (1 - flagged) * cell[2]);
        }
      }
      for (std::size_t which = 0; which < own.size(); ++which) {
        const Measure measure = measures[which];
        const double sum = own[which] * ledger.amount(measure.amount, row);
        const bool is_apart = measure.everyone && ledger.follow_up;
        (is_apart ? everyone_by_row_ : by_row_)[row] += sum / ledger.amount(0, row);
        (is_apart ? everyone_total : total) += sum * ledger.factor(measure, row);
      }
      weight += ledger.amount(0, row);
      if (scatter.empty()) return;
      double mean = 0;
      for (std::size_t which = 0; which < own.size(); ++which) {
        own[which] *= ledger.factor(measures[which], row);
        mean += own[which] * ledger.amount(measures[which].amount, row) / ledger.amount(0, row);
      }
      scatter[row] = scatter_of(ledger, row, measures, own, mean);
    });
    // Where the total weight is fixed, a case counts only by how it differs from the mean.
    for_each_row(convention_.free_total ? 0 : ledger.size, [&](std::size_t row) {
      by_row_[row] -= total / weight;
      if (ledger.follow_up) everyone_by_row_[row] -= everyone_total / weight;
    });
    allow_for_censoring(ledger);
    gather_.add(ledger, by_row_.data(), 0, scatter.empty() ? nullptr : scatter.data());
  }
  return take();
}

Spread SpreadFinder::of_class(const ClassMatrix& matrix, int own_class, const double* slopes) {
  by_row_.resize(matrix.size);
  for_each_row(matrix.size, [&](std::size_t row) {
    by_row_[row] = slopes[(matrix.truth[row] == own_class ? 0 : 1) +
                          (matrix.predicted[row] == own_class ? 0 : 2)];
  });
  fill_zeros(everyone_by_row_, matrix.follow_up ? matrix.size : 0);
  allow_for_censoring(matrix);
  gather_.add(matrix, by_row_.data(), own_class);
  return take();
}

Spread SpreadFinder::of_matrices(const std::vector<SlopedMatrix>& parts, bool paired) {
  for (const SlopedMatrix& part : parts) {
    const ClassMatrix& matrix = *part.matrix;
    const double* slopes = part.slopes;
    if (!paired || &part == &parts.front()) fill_zeros(by_row_, matrix.size);
    if (by_row_.size() != matrix.size) throw DamagedTally("its classifiers are not paired");
    const std::size_t classes = matrix.classes;
    for_each_row(matrix.size, [&](std::size_t row) {
      const std::size_t truth = matrix.truth[row] - 1;
      const std::size_t predicted = matrix.predicted[row] - 1;
      by_row_[row] += truth == predicted
                          ? slopes[truth]
                          : slopes[classes + truth] + slopes[2 * classes + predicted];
      if (!matrix.scale) return;
      const double distance = matrix.scale.distance(truth, predicted);
      by_row_[row] += distance * (slopes[3 * classes] + distance * slopes[3 * classes + 1]);
    });
    if (paired && &part != &parts.back()) continue;
    tails_.add_seen(matrix.sums, by_row_.data(), matrix.size);
    fill_zeros(everyone_by_row_, matrix.follow_up ? matrix.size : 0);
    allow_for_censoring(matrix);
    gather_.add(matrix, by_row_.data(), 0);
  }
  return take();
}

}  // namespace hitmiss
