#include "core/metrics/class_matrix.h"

#include <algorithm>
#include <array>

namespace hitmiss {

void check_matrix(const ClassMatrix& matrix, const Design& design) {
  const auto is_class = [&](int code) {
    return code >= 1 && static_cast<std::size_t>(code) <= matrix.classes;
  };
  if (!std::all_of(matrix.truth, matrix.truth + matrix.size, is_class) ||
      !std::all_of(matrix.predicted, matrix.predicted + matrix.size, is_class)) {
    throw DamagedTally("its confusion matrix does not match its classes");
  }
  check_ledger(matrix, design);
}

Margins::Margins(const ClassMatrix& matrix, const RowSums& per_row) : Margins(matrix.classes) {
  for (std::size_t cell = 0; cell < matrix.size; ++cell) {
    add(matrix.truth[cell] - 1, matrix.predicted[cell] - 1, per_row[cell]);
  }
}

void Margins::add(std::size_t truth, std::size_t predicted, const Sums& sums) {
  total_ += sums;
  if (truth == predicted) {
    hits_[truth] += sums;
  } else {
    misses_[truth] += sums;
    alarms_[predicted] += sums;
  }
}

// Each row's prior is half on the diagonal and half on one other cell, picked afresh in each draw:
// spreading it over the whole row would cost K squared.
Margins Margins::draw(const ClassMatrix& matrix, const Sums& total, Random& random) {
  const std::size_t classes = matrix.classes;
  Margins drawn(classes);
  const auto add = [&](std::size_t truth, std::size_t predicted, double shape,
                       const Sums& typical) {
    const double weight = random.gamma(shape) * typical.square / typical.weight;
    drawn.add(truth, predicted, {weight * total.cases / total.weight, weight, 0});
  };
  for (std::size_t cell = 0; cell < matrix.size; ++cell) {
    const Sums sums = matrix.sums[cell];
    if (sums.square > 0)
      add(matrix.truth[cell] - 1, matrix.predicted[cell] - 1, sums.effective_size(), sums);
  }
  const double prior = 1 / static_cast<double>(classes);
  for (std::size_t truth = 0; truth < classes; ++truth) {
    add(truth, truth, prior, total);
    if (classes > 1)
      add(truth, (truth + 1 + random.bits() % (classes - 1)) % classes, prior, total);
  }

  drawn.rescale(total);
  return drawn;
}

Margins Margins::nudged(std::size_t index) const {
  Margins moved = *this;
  const std::size_t margin = index / 2 / hits_.size();
  Sums& sums = (margin == 0   ? moved.hits_
                : margin == 1 ? moved.misses_
                              : moved.alarms_)[index / 2 % hits_.size()];
  const Sums step = sums.part(index % 2 == 0 ? kNudge : -kNudge);
  sums += step;
  if (margin < 2) moved.total_ += step;
  moved.rescale(total_);
  return moved;
}

void Margins::rescale(const Sums& total) {
  const double scale = total.weight / total_.weight;
  for (std::vector<Sums>* margin : {&hits_, &misses_, &alarms_}) {
    for (Sums& sums : *margin) sums = sums.part(scale);
  }
  total_ = total;
}

ObservedCells Margins::observed(std::size_t index) const {
  Sums rest = total_ - hits_[index] - misses_[index] - alarms_[index];
  // Subtraction leaves a trace where there is nothing.
  if (rest.cases <= kTolerance * total_.cases || rest.weight < 0) rest = {};
  return {hits_[index], alarms_[index], misses_[index], rest};
}

std::vector<Cells> Margins::cells() const {
  std::vector<Cells> cells(hits_.size());
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const auto [tp, fp, fn, tn] = observed(index);
    cells[index] = {tp.weight, fp.weight, fn.weight, tn.weight, total_.cases, tp.cases + fp.cases};
  }
  return cells;
}

void find_most_probable(const std::vector<Column>& probabilities, std::size_t rows,
                        const MostProbable& found, const Workers& workers) {
  constexpr std::size_t kRowsPerBlock = 1024;
  workers.run_ranges(rows, kRowsPerBlock, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::array<double, kRowsPerBlock> highest{};
    std::fill(found.sum + begin, found.sum + end, 0);
    std::fill(found.ties + begin, found.ties + end, 0);
    std::fill(found.first + begin, found.first + end, 0);
    for (const Column& column : probabilities) {
      column.visit([&](const auto* values) {
        for (std::size_t row = begin; row < end; ++row) {
          highest[row - begin] = std::max<double>(highest[row - begin], values[row]);
          found.sum[row] += values[row];
        }
      });
    }
    // A second pass, over a block that is now in the cache, needs no branch.
    for (std::size_t index = probabilities.size(); index-- > 0;) {
      probabilities[index].visit([&](const auto* values) {
        for (std::size_t row = begin; row < end; ++row) {
          const int is_highest = values[row] == highest[row - begin];
          found.ties[row] += is_highest;
          found.first[row] += is_highest * (static_cast<int>(index + 1) - found.first[row]);
        }
      });
    }
  });
}

}  // namespace hitmiss
