#include "core/exec/join_table.h"

#include <numeric>
#include <utility>

#include "core/base/error.h"

namespace trawl {

JoinTable::JoinTable(std::unique_ptr<Source> input, const std::vector<Type>& types, size_t key_count)
    : key_count_(key_count),
      waiters_(std::make_shared<Waiters>()),
      input_(std::move(input)),
      pending_(types),
      groups_(std::span(types).first(key_count)) {}

bool JoinTable::Fill(const Waker& waker) {
  constexpr int kBatchesPerTurn = 16;
  if (is_full_) return true;
  const std::lock_guard lock(mutex_);
  if (is_full_) return true;
  waiters_->Add(waker);
  for (int turn = 0; turn < kBatchesPerTurn && !is_full_; ++turn) {
    Batch batch;
    const Poll poll = input_->Next(batch, [waiters = waiters_] { waiters->WakeAll(); });
    if (poll == Poll::kBlocked) return false;
    if (poll == Poll::kDone) Index();
    if (batch.rows == 0) continue;
    if (pending_.rows() + batch.rows >= GroupTable::kNoGroup)
      Fail(ErrorCode::kOutOfMemory, "The smaller side of a join has more than 4 billion rows");
    pending_.Append(batch);
    group_of_row_.append(key_count_ > 0 ? groups_.FindOrAdd(batch) : Selection(batch.rows, 0));
  }
  waiters_->WakeAll();
  return is_full_;
}

void JoinTable::Index() {
  input_.reset();
  rows_ = pending_.Finish();
  group_starts_ = Selection((key_count_ > 0 ? groups_.size() : 1) + 1, 0);
  for (const RowIndex group : group_of_row_) ++group_starts_[group];
  std::partial_sum(group_starts_.begin(), group_starts_.end(), group_starts_.begin());
  members_.resize(rows_.rows);
  for (size_t row = rows_.rows; row-- > 0;) members_[--group_starts_[group_of_row_[row]]] = row;
  group_of_row_ = {};
  if (probers_ > 0) marks_.resize(rows_.rows, false);
  is_full_ = true;
}

Selection JoinTable::Find(const Batch& keys) const {
  if (rows_.rows == 0 || key_count_ == 0) return {keys.rows, rows_.rows > 0 ? 0 : GroupTable::kNoGroup};
  return groups_.Find(keys);
}

}  // namespace trawl
