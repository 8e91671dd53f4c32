#pragma once

#include <array>
#include <utility>
#include <vector>

#include "core/base/sums.h"
#include "core/counting/sorted_rows.h"

namespace hitmiss {

// Where one class's totals go, a value per distinct score. Null columns are left out.
struct ClassDestination {
  int* whole_cases = nullptr;
  double* cases = nullptr;
  double* weight = nullptr;
  double* square = nullptr;

  void set(std::size_t place, const Sums& sums) const {
    if (whole_cases != nullptr) {
      whole_cases[place] = static_cast<int>(sums.cases);
    } else {
      cases[place] = sums.cases;
    }
    if (weight != nullptr) {
      weight[place] = sums.weight;
      square[place] = sums.square;
    }
  }
};

struct TableDestination {
  double* score = nullptr;
  std::array<ClassDestination, 2> classes;  // Negatives, then positives.
};

// Writes scores and whole cases, and spoils the items. With no ties, the scores may overwrite them.
void count_scores(SortedRows<Key>& sorted, const TableDestination& table);

// For rows that are each one case with a weight.
void sum_weights(SortedRows<KeyedWeight>& sorted, const TableDestination& table);

// Also gives each row's place in the table, from 1, unless `places` is null.
void sum_scores(SortedRows<KeyedRow>& sorted, const RowSums& per_row, const TableDestination& table,
                int* places);

// Columns of the rows, put in a ledger's order: by group, class, score, then the first of
// `columns`.
struct OrderedColumns {
  int* truth;  // 1 is positive, and 2 negative.
  int* place;
  // Each as given, and in order. A lone column is given as null if the items carry it as a label.
  std::vector<std::pair<const int*, int*>> columns;
};

void sum_scores_in_order(SortedRows<KeyedRow>& sorted, const RowSums& per_row,
                         const TableDestination& table, const OrderedColumns& ordered);

}  // namespace hitmiss
