#pragma once

#include <mutex>

#include "core/base/waiters.h"
#include "core/exec/group_table.h"
#include "core/exec/operator.h"
#include "core/exec/spill.h"

namespace trawl {

// The build side of a hash join: its rows, grouped by their first columns. Drivers that share it fill it together.
// Thread-safe.
class JoinTable {
 public:
  JoinTable(std::unique_ptr<Source> input, const std::vector<Type>& types, size_t key_count, size_t null_safe_keys,
            const Spiller& spiller);

  // Takes some of the input, and returns whether it now has it all. If not, `waker` is called when there is more to do.
  bool Fill(const Waker& waker);

  // Once it is full: whether its rows went to disk. A join must then part its left rows likewise, and probe a table of
  // each partition.
  bool spilled() const { return spilled_ != nullptr; }
  const Spiller& spiller() const { return spiller_; }
  std::shared_ptr<JoinTable> TableOf(size_t partition) const;
  // For the left rows of all its probers; null unless they mark.
  const std::shared_ptr<SpilledPartitions>& pooled_probes() const { return pooled_probes_; }

  // These are for once it is full, and in memory.
  const Batch& rows() const { return rows_; }
  // The rows of a batch that begins with keys for which it has some, and the group of each.
  struct Matches {
    Selection rows;
    Selection groups;
  };
  Matches Find(const Batch& keys) const;
  // Whether each group is one row, which `RowOf` gives.
  bool is_unique() const { return group_starts_.empty(); }
  RowIndex RowOf(RowIndex group) const { return members_[group]; }
  std::span<const RowIndex> RowsOf(RowIndex group) const {
    return {members_.data() + group_starts_[group], members_.data() + group_starts_[group + 1]};
  }

  // For joins that mark its rows. Each prober is added before any runs. The last to finish is told so, and may then
  // read the marks.
  void AddProber() { ++probers_; }
  bool FinishProber() { return --probers_ == 0; }
  void Mark(RowIndex row) { std::atomic_ref(marks_[row]).store(true, std::memory_order_relaxed); }
  bool IsMarked(RowIndex row) const { return marks_[row]; }

 private:
  void Hold(const Batch& batch);
  void Index();
  Selection GroupRows();

  const std::vector<Type> types_;
  const Spiller spiller_;
  const size_t key_count_;
  const size_t null_safe_keys_;
  const std::shared_ptr<Waiters> waiters_;
  std::atomic<bool> is_full_ = false;
  std::atomic<int> probers_ = 0;

  std::mutex mutex_;  // guards the rest until it is full
  std::unique_ptr<Source> input_;
  BatchBuilder pending_;
  Reservation for_index_;
  std::unique_ptr<SpilledPartitions> spilled_;
  std::shared_ptr<SpilledPartitions> pooled_probes_;
  // The values of the key that has the most, which turn most other rows away. If it is the only key, a group is its
  // rank.
  std::optional<IntegerSet> sieve_;
  size_t sieve_key_ = 0;
  GroupTable groups_;
  size_t group_count_ = 0;
  Batch rows_;
  Selection group_starts_;  // in members_, and then its end
  Selection members_;
  Buffer<bool> marks_;
};

}  // namespace trawl
