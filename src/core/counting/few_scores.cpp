#include "core/counting/few_scores.h"

#include <algorithm>
#include <atomic>

#include "core/base/mask.h"

namespace hitmiss {
namespace {

constexpr unsigned kSlotBits = 16;
constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
constexpr std::size_t kMostScores = kSlots / 4;
constexpr std::size_t kLeastRows = 4 * kRowsPerTask;

// Many rows all but surely repeat a score early on if they have few.
bool repeats_early(const ScoredRows& rows) {
  std::array<double, 512> scores{};
  for (std::size_t row = 0; row < scores.size(); ++row) scores[row] = rows.score[row];
  std::sort(scores.begin(), scores.end());
  return std::adjacent_find(scores.begin(), scores.end()) != scores.end();
}

class alignas(64) Counter {
 public:
  struct Slot {
    std::uint64_t key = 0;  // Only a NaN has this key, so it marks a free slot.
    std::array<int, 2> cases{};
  };

  // Null once the table is full.
  Slot* find(std::uint64_t key) {
    std::size_t at = ((key ^ key >> 32) * 0x9E3779B97F4A7C15ULL) >> (64 - kSlotBits);
    for (; slots_[at].key != key; at = (at + 1) % kSlots) {
      if (slots_[at].key != 0) continue;
      if (++used_ > kMostScores) return nullptr;
      slots_[at].key = key;
      break;
    }
    return &slots_[at];
  }

  void prepare() { slots_.resize(kSlots); }
  const std::vector<Slot>& slots() const { return slots_; }

 private:
  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace

std::optional<std::vector<ScoreCount>> count_few_scores(const ScoredRows& rows,
                                                        const Workers& workers) {
  if (rows.groups > 1 || rows.size < kLeastRows || !repeats_early(rows)) return std::nullopt;

  const KeyCodec codec(rows.direction);
  std::vector<Counter> counters(workers.threads());
  std::atomic<bool> fits{true};
  workers.run_ranges(
      rows.size, kRowsPerTask, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        if (!fits) return;
        Counter& counter = counters[worker];
        counter.prepare();
        const bool counted = rows.score.visit(
            [&counter, begin, end, codec, positive = rows.positive](const auto* scores) {
              for (std::size_t row = begin; row < end; ++row) {
                Counter::Slot* slot = counter.find(codec.key(scores[row]));
                if (slot == nullptr) return false;
                ++slot->cases[mask_bit(positive, row) ? 1 : 0];
              }
              return true;
            });
        if (!counted) fits = false;
      });
  if (!fits) return std::nullopt;

  std::vector<Counter::Slot> found;
  for (const Counter& counter : counters) {
    std::copy_if(counter.slots().begin(), counter.slots().end(), std::back_inserter(found),
                 [](const Counter::Slot& slot) { return slot.key != 0; });
  }
  std::sort(found.begin(), found.end(),
            [](const auto& left, const auto& right) { return left.key < right.key; });
  std::vector<ScoreCount> counts;
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (at == 0 || found[at].key != found[at - 1].key)
      counts.push_back({codec.score(found[at].key), {}});
    counts.back().cases[0] += found[at].cases[0];
    counts.back().cases[1] += found[at].cases[1];
  }
  return counts;
}

}  // namespace hitmiss
