#pragma once

#include <mutex>

#include "core/base/waiters.h"
#include "core/exec/group_table.h"
#include "core/exec/operator.h"

namespace trawl {

// The build side of a hash join: its rows, grouped by their first columns. Drivers that share it fill it together.
// Thread-safe.
class JoinTable {
 public:
  JoinTable(std::unique_ptr<Source> input, const std::vector<Type>& types, size_t key_count);

  // Takes some of the input, and returns whether it now has it all. If not, `waker` is called when there is more to do.
  bool Fill(const Waker& waker);

  // These are for once it is full.
  const Batch& rows() const { return rows_; }
  // The group of each row of a batch that begins with keys, or GroupTable::kNoGroup. NULL equals NULL.
  Selection Find(const Batch& keys) const;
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
  void Index();

  const size_t key_count_;
  const std::shared_ptr<Waiters> waiters_;
  std::atomic<bool> is_full_ = false;
  std::atomic<int> probers_ = 0;

  std::mutex mutex_;  // guards the rest until it is full
  std::unique_ptr<Source> input_;
  BatchBuilder pending_;
  Selection group_of_row_;
  GroupTable groups_;
  Batch rows_;
  Selection group_starts_;  // in members_, and then its end
  Selection members_;
  Buffer<bool> marks_;
};

}  // namespace trawl
