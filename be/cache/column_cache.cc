#include "be/cache/column_cache.h"

#include <atomic>

namespace trawl::be {
namespace {

constexpr size_t kBytesPerEntry = 512;

}  // namespace

uint64_t ColumnCache::NewOwner() {
  static std::atomic<uint64_t> next = 0;
  return ++next;
}

CompactColumn ColumnCache::Get(const Key& key, const std::function<CompactColumn()>& load) {
  if (std::optional<CompactColumn> found = Find(key)) return std::move(*found);
  const MemoryScope uncharged(nullptr);
  CompactColumn column = load();
  Put(key, column);
  return column;
}

std::optional<CompactColumn> ColumnCache::Find(const Key& key, bool counts_as_use) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  found->second.was_used |= counts_as_use;
  return found->second.column;
}

void ColumnCache::Put(const Key& key, const CompactColumn& column) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = entries_.try_emplace(key, Entry{column, column.held_bytes() + kBytesPerEntry});
  if (is_new) Enqueue(key, entry->second, on_probation_);
  MakeRoom();
}

void ColumnCache::Erase(const Key& key) {
  const std::lock_guard lock(mutex_);
  if (const auto removed = entries_.extract(key)) Dequeue(removed.mapped());
}

size_t ColumnCache::held_bytes() {
  const std::lock_guard lock(mutex_);
  return on_probation_.bytes + protected_.bytes;
}

void ColumnCache::Enqueue(const Key& key, Entry& entry, Queue& queue) {
  entry.queue = &queue;
  entry.place = queue.keys.insert(queue.keys.end(), key);
  queue.bytes += entry.bytes;
}

void ColumnCache::Dequeue(const Entry& entry) {
  entry.queue->keys.erase(entry.place);
  entry.queue->bytes -= entry.bytes;
}

void ColumnCache::MakeRoom() {
  while (on_probation_.bytes + protected_.bytes > budget_) {
    const auto oldest = entries_.find((on_probation_.bytes > budget_ / 5 ? on_probation_ : protected_).keys.front());
    Dequeue(oldest->second);
    if (std::exchange(oldest->second.was_used, false)) {
      Enqueue(oldest->first, oldest->second, protected_);
    } else {
      entries_.erase(oldest);
    }
  }
}

}  // namespace trawl::be
