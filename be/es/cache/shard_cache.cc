#include "be/es/cache/shard_cache.h"

#include <algorithm>
#include <bit>

#include "be/es/cache/block_fetch.h"
#include "core/column/batch.h"

namespace trawl::be {

ShardCache::~ShardCache() {
  for (const auto& [block, entry] : entries_) EraseColumns(entry);
  EraseColumns(head_entry_);
}

// The newest documents have no gaps between them, whatever the older ones have, so the width is capped. But a server
// allows only so many buckets.
int64_t ShardCache::BlockWidthFor(int64_t documents, int64_t range) {
  constexpr int64_t kMaxSparseness = 16;
  constexpr uint64_t kMaxBlocks = 2048;
  const auto sparseness =
      static_cast<uint64_t>(std::clamp<int64_t>(range / std::max<int64_t>(documents, 1), 1, kMaxSparseness));
  return static_cast<int64_t>(
      std::max(kBatchRows * std::bit_floor(sparseness),
               std::bit_ceil(std::min(range, documents * kMaxSparseness * kMaxSparseness) / kMaxBlocks)));
}

size_t ShardCache::NumberOf(const ColumnDef& column, const es::Field& field, const std::string& time_zone) {
  const bool depends_on_zone = field.kind == es::FieldKind::kDate || column.type.element().is_temporal();
  const es::Json identity = {
      column.type.Pack(), column.nullable,         column.max_length, depends_on_zone ? time_zone : "",
      field.name,         field.mapping_type,      field.source_path, field.date_syntax,
      field.coerces,      field.ignores_malformed, field.witness};
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = numbers_.try_emplace(identity.dump(), names_.size());
  if (is_new) names_.push_back(field.name);
  return entry->second;
}

ShardCache::Settled ShardCache::settled() {
  const std::lock_guard lock(mutex_);
  Settled settled{settled_below_, latest_};
  std::erase_if(settled.census.blocks, [&](const es::Block& block) { return block.begin >= settled_below_; });
  return settled;
}

bool ShardCache::Admit(const es::Census& census) {
  constexpr int64_t kTolerance = 4;
  if (census.blocks.empty()) return true;
  const std::lock_guard lock(mutex_);
  if (latest_.term != 0 && latest_.term != census.term) return false;
  if (BlockWidthFor(census.documents(), census.newest - census.blocks[0].begin) > kTolerance * block_width_)
    return false;
  if (census.newest < latest_.newest) return true;  // a slower query's
  if (expected_ && census.newest > expected_->assigned) {
    settled_below_ = std::max(settled_below_, (expected_->processed + 1) / block_width_ * block_width_);
    expected_.reset();
  }
  if (census.blocks != latest_.blocks) {
    const auto last = latest_.blocks.empty() ? entries_.end() : entries_.find(latest_.blocks.back());
    if (last != entries_.end() && !last->second.has_ties && !std::ranges::binary_search(census.blocks, last->first)) {
      head_ = {last->first, latest_.newest};
      EraseColumns(std::exchange(head_entry_, entries_.extract(last).mapped()));
    }
    std::erase_if(entries_, [&](const auto& entry) {
      const bool is_gone = !std::ranges::binary_search(census.blocks, entry.first);
      if (is_gone) EraseColumns(entry.second);
      return is_gone;
    });
  }
  latest_ = census;
  return true;
}

bool ShardCache::ClaimCheckpoint() {
  const std::lock_guard lock(mutex_);
  if (expected_ || latest_.newest < settled_below_ + 2 * block_width_) return false;
  expected_ = {0, INT64_MAX};  // which stands if the server will not say
  return true;
}

void ShardCache::Expect(const es::Checkpoint& checkpoint) {
  const std::lock_guard lock(mutex_);
  expected_ = checkpoint;
}

BlockColumns ShardCache::Find(const es::Block& block, const std::vector<size_t>& numbers) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(block);
  return found != entries_.end() ? ColumnsOf(found->second, numbers) : BlockColumns(numbers.size());
}

std::optional<ShardCache::Head> ShardCache::FindHead(int64_t block_begin, const std::vector<size_t>& numbers) {
  const std::lock_guard lock(mutex_);
  Head head{head_.block, head_.newest, ColumnsOf(head_entry_, numbers)};
  return head.block.begin == block_begin && IsWhole(head.columns) ? std::optional(std::move(head)) : std::nullopt;
}

BlockColumns ShardCache::ColumnsOf(const Entry& entry, const std::vector<size_t>& numbers) {
  BlockColumns columns(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) columns[i] = cache_.Find({entry.owner, numbers[i]});
  return columns;
}

void ShardCache::Put(const es::Block& block, const std::vector<size_t>& numbers, const BlockColumns& columns,
                     bool has_ties) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[block];

  entry.has_ties = has_ties;
  if (has_ties) EraseColumns(entry);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (const std::optional<CompactColumn>& column = columns[i]) cache_.Put({entry.owner, numbers[i]}, *column);
  }
}

void ShardCache::MarkUnreadable(const es::Block& block, const std::vector<size_t>& numbers) {
  const std::lock_guard lock(mutex_);
  entries_[block].unreadable.insert(numbers);
}

bool ShardCache::IsUnreadable(const es::Block& block, const std::vector<size_t>& numbers) {
  const std::lock_guard lock(mutex_);
  return entries_.contains(block) && entries_[block].unreadable.contains(numbers);
}

std::shared_ptr<BlockFetch> ShardCache::CurrentFetchOr(const std::shared_ptr<BlockFetch>& fetch) {
  std::shared_ptr<BlockFetch> current;  // outlives the lock
  const std::lock_guard lock(mutex_);
  current = fetch_.lock();
  if (current && !current->is_done()) return current;
  fetch_ = fetch;
  return fetch;
}

std::vector<ShardCache::HeldColumn> ShardCache::Held() {
  const std::lock_guard lock(mutex_);
  std::vector<HeldColumn> held(names_.size());
  for (size_t number = 0; number < held.size(); ++number) {
    held[number].name = names_[number];
    for (const auto& [block, entry] : entries_) {
      const std::optional<CompactColumn> column = cache_.Find({entry.owner, number}, false);
      if (!column) continue;
      ++held[number].blocks;
      held[number].rows += column->size();
      held[number].bytes += column->held_bytes();
    }
  }
  std::erase_if(held, [](const HeldColumn& column) { return column.blocks == 0; });
  return held;
}

void ShardCache::EraseColumns(const Entry& entry) {
  for (size_t number = 0; number < names_.size(); ++number) cache_.Erase({entry.owner, number});
}

}  // namespace trawl::be
