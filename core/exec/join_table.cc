#include "core/exec/join_table.h"

#include <numeric>
#include <utility>

#include "core/base/error.h"

namespace trawl {

JoinTable::JoinTable(std::unique_ptr<Source> input, const std::vector<Type>& types, size_t key_count,
                     size_t null_safe_keys, const Spiller& spiller)
    : types_(types),
      spiller_(spiller),
      key_count_(key_count),
      null_safe_keys_(null_safe_keys),
      waiters_(std::make_shared<Waiters>()),
      input_(std::move(input)),
      pending_(types),
      for_index_(spiller.query.memory()),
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
    if (batch.rows > 0) Hold(batch);
  }
  waiters_->WakeAll();
  return is_full_;
}

void JoinTable::Hold(const Batch& batch) {
  constexpr size_t kIndexBytesPerRow = 32;
  if (spilled_) return spilled_->Add(batch);
  if (pending_.rows() + batch.rows >= GroupTable::kNoGroup)
    Fail(ErrorCode::kOutOfMemory, "The smaller side of a join has more than 4 billion rows");
  pending_.Append(batch);
  for_index_.Resize(pending_.rows() * kIndexBytesPerRow);
  if (key_count_ == 0 || !spiller_.ShouldPartition(pending_.bytes() + for_index_.bytes())) return;
  for_index_.Resize(0);
  spilled_ = std::make_unique<SpilledPartitions>(spiller_, key_count_);
  spilled_->Add(pending_.Finish());
  if (probers_ > 0) pooled_probes_ = std::make_shared<SpilledPartitions>(spiller_, key_count_);
}

std::shared_ptr<JoinTable> JoinTable::TableOf(size_t partition) const {
  return std::make_shared<JoinTable>((*spilled_)[partition].Read(), types_, key_count_, null_safe_keys_,
                                     spiller_.Deeper());
}

// A row that can match nothing may be left with no group.
Selection JoinTable::GroupRows() {
  group_count_ = 1;
  if (key_count_ == 0) return {rows_.rows, 0};
  for (size_t key = null_safe_keys_; key < key_count_; ++key) {
    std::optional<IntegerSet> values = IntegerSet::Of(rows_.columns[key]);
    if (!values || (sieve_ && sieve_->size() >= values->size())) continue;
    sieve_ = std::move(values);
    sieve_key_ = key;
  }
  Selection groups;
  if (sieve_ && key_count_ == 1) {
    groups.resize(rows_.rows, GroupTable::kNoGroup);
    rows_.columns[0].view<int64_t>().ForEachPresent(
        rows_.rows, [&](size_t row, int64_t key) { groups[row] = sieve_->RankOf(key); });
    group_count_ = sieve_->size();
    return groups;
  }
  const Batch keys = rows_.Columns(0, key_count_);
  for (size_t begin = 0; begin < keys.rows; begin += kBatchRows) {
    spiller_.query.ThrowIfAborted();
    groups.append(groups_.FindOrAdd(keys.Slice(begin, std::min(begin + kBatchRows, keys.rows))));
  }
  group_count_ = groups_.size();
  return groups;
}

void JoinTable::Index() {
  input_.reset();
  for_index_.Resize(0);
  rows_ = pending_.Finish();
  const Selection groups = GroupRows();
  members_.resize(rows_.rows);
  if (group_count_ == rows_.rows) {
    for (RowIndex row = 0; row < rows_.rows; ++row) members_[groups[row]] = row;
  } else {
    group_starts_ = Selection(group_count_ + 2, 0);
    const auto group_of = [&](size_t row) { return std::min<size_t>(groups[row], group_count_); };
    for (size_t row = 0; row < rows_.rows; ++row) ++group_starts_[group_of(row)];
    std::partial_sum(group_starts_.begin(), group_starts_.end(), group_starts_.begin());
    for (size_t row = rows_.rows; row-- > 0;) members_[--group_starts_[group_of(row)]] = row;
  }
  if (probers_ > 0) marks_.resize(rows_.rows, false);
  is_full_ = true;
}

JoinTable::Matches JoinTable::Find(const Batch& keys) const {
  if (rows_.rows == 0) return {};
  Matches matches{sieve_ ? sieve_->RowsIn(keys.columns[sieve_key_]) : AllRows(keys.rows)};
  Selection& rows = matches.rows;
  if (key_count_ == 0) matches.groups.resize(rows.size(), 0);
  if (key_count_ == 0 || rows.empty()) return matches;
  if (sieve_ && key_count_ == 1) {
    matches.groups.resize(rows.size());
    keys.columns[0].view<int64_t>().WithReader([&](auto at) {
      std::ranges::transform(rows, matches.groups.begin(), [&](RowIndex row) { return sieve_->RankOf(at(row)); });
    });
    return matches;
  }
  Selection copy;
  copy.append(rows);
  const Batch candidates = rows.size() == keys.rows ? keys : keys.Columns(0, key_count_).Take(Share(std::move(copy)));
  Selection& groups = matches.groups = groups_.Find(candidates);
  for (const Column& key : std::span(candidates.columns).first(key_count_).subspan(null_safe_keys_)) {
    for (size_t i = 0; key.may_have_nulls() && i < groups.size(); ++i)
      groups[i] = key.IsNull(i) ? GroupTable::kNoGroup : groups[i];
  }
  size_t kept = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    rows[kept] = rows[i];
    groups[kept] = groups[i];
    kept += groups[i] != GroupTable::kNoGroup ? 1 : 0;
  }
  rows.resize(kept);
  groups.resize(kept);
  return matches;
}

}  // namespace trawl
