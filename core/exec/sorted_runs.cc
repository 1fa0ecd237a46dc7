#include "core/exec/sorted_runs.h"

#include "core/exec/merge.h"

namespace trawl {

void SortedRuns::Add(const std::function<std::optional<Batch>()>& next, size_t level) {
  constexpr size_t kRunsPerLevel = 24;
  if (level == levels_.size()) levels_.emplace_back();
  Level& into = levels_[level];
  if (!into.file) into.file = std::make_shared<SpillFile>(spiller_);
  SpilledRun& run = into.runs.emplace_back(into.file);
  while (const std::optional<Batch> batch = next()) run.Add(*batch);
  if (into.runs.size() < kRunsPerLevel) return;

  const std::unique_ptr<Source> merged = MergeOf({&into, 1});
  into = {};
  const auto next_merged = [&] {
    Batch batch;
    return merged->Next(batch, nullptr) == Poll::kReady ? std::optional(std::move(batch)) : std::nullopt;
  };
  Add(next_merged, level + 1);
}

std::unique_ptr<Source> SortedRuns::MergeOf(std::span<const Level> levels) const {
  Sources sources;
  for (const Level& level : levels) {
    for (const SpilledRun& run : level.runs) sources.push_back(run.Read());
  }
  return MakeSortedMerge(std::move(sources), types_, keys_);
}

}  // namespace trawl
