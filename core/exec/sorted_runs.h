#pragma once

#include "core/exec/row_order.h"
#include "core/exec/spill.h"

namespace trawl {

// What a sort has written to disk. For one thread.
class SortedRuns {
 public:
  SortedRuns(const Spiller& spiller, std::vector<Type> types, std::vector<SortKey> keys)
      : spiller_(spiller), types_(std::move(types)), keys_(std::move(keys)) {}

  bool empty() const { return levels_.empty(); }
  // Writes the batches that `next` gives, which are in order, as a run.
  void Add(const std::function<std::optional<Batch>()>& next) { Add(next, 0); }
  // All rows, in order. The source never blocks.
  std::unique_ptr<Source> Merge() const { return MergeOf(levels_); }

 private:
  // Runs of like size. A level that is full becomes one run of the next, so that no merge reads very many.
  struct Level {
    std::shared_ptr<SpillFile> file;
    std::vector<SpilledRun> runs;
  };

  void Add(const std::function<std::optional<Batch>()>& next, size_t level);
  std::unique_ptr<Source> MergeOf(std::span<const Level> levels) const;

  const Spiller spiller_;
  const std::vector<Type> types_;
  const std::vector<SortKey> keys_;
  std::vector<Level> levels_;
};

}  // namespace trawl
