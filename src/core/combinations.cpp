#include "combinations.h"

#include <utility>

namespace hitmiss {

Combinations::Combinations(std::vector<const int*> columns, std::size_t rows,
                           const Workers& workers)
    : columns_(std::move(columns)), order_(rows) {
  // As a task, so that the sort's checkpoints are heeded.
  workers.run(1, [&](std::size_t, std::size_t) { sort(rows); });
}

void Combinations::sort(std::size_t rows) {
  for_each_row(rows, [&](std::size_t row) { order_[row].row = row; });
  const Buffer<KeyedRow> scratch(rows);
  std::vector<bool> is_start(rows);
  std::vector<Run> unsettled{{0, rows, 0}};
  std::size_t since_checkpoint = 0;
  while (!unsettled.empty()) {
    const Run run = unsettled.back();
    unsettled.pop_back();
    split(run, scratch.data(), unsettled, is_start);
    since_checkpoint += run.end - run.begin;
    if (since_checkpoint > kRowsPerCheckpoint) {
      checkpoint();
      since_checkpoint = 0;
    }
  }
  starts_.reserve(rows + 1);
  for_each_row(rows, [&](std::size_t at) {
    if (is_start[at]) starts_.push_back(at);
  });
  starts_.push_back(rows);
}

void Combinations::split(const Run& run, KeyedRow* scratch, std::vector<Run>& unsettled,
                         std::vector<bool>& is_start) {
  const int* column = columns_[run.column];
  KeyedRow* items = order_.data() + run.begin;
  for_each_row(run.end - run.begin, [=](std::size_t at) { items[at].key = column[items[at].row]; });
  radix_sort(items, run.end - run.begin, scratch);
  for (std::size_t begin = run.begin, end = begin; begin < run.end; begin = end) {
    while (end < run.end && order_[end].key == order_[begin].key) ++end;
    is_start[begin] = true;
    if (end - begin > 1 && run.column + 1 < columns_.size()) {
      unsettled.push_back({begin, end, run.column + 1});
    }
  }
}

void Combinations::write_columns(const std::vector<int*>& columns, const Workers& workers) const {
  // A column at a time, since its rows are read in no order and may fit the cache.
  workers.run_ranges(columns.size() * size(), kRowsPerTask,
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       for (std::size_t column = begin / size(), at = begin % size(); begin < end;
                            ++column, at = 0) {
                         for (; at < size() && begin < end; ++at, ++begin) {
                           columns[column][at] = columns_[column][order_[starts_[at]].row];
                         }
                       }
                     });
}

Sums Combinations::total(std::size_t combination, const Amounts& amounts) const {
  Sums sums;
  for (std::size_t at = starts_[combination]; at < starts_[combination + 1]; ++at) {
    sums += amounts[order_[at].row];
  }
  return sums;
}

}  // namespace hitmiss
