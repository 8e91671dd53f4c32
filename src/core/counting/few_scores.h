#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/counting/sorted_rows.h"

namespace hitmiss {

struct ScoreCount {
  double score = 0;
  std::array<int, 2> cases{};  // Negatives, then positives.
};

// Many rows with few distinct scores, as from a tree or after rounding, are counted in a hash table
// with no sort of the rows. Gives the scores best first, or nothing as soon as they prove too many.
std::optional<std::vector<ScoreCount>> count_few_scores(const ScoredRows& rows,
                                                        const Workers& workers);

}  // namespace hitmiss
