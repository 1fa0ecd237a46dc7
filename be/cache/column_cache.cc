#include "be/cache/column_cache.h"

#include <atomic>
#include <utility>

namespace trawl::be {
namespace {

constexpr size_t kBytesPerEntry = 256;

}  // namespace

uint64_t ColumnCache::NewOwner() {
  static std::atomic<uint64_t> next = 0;
  return ++next;
}

Column ColumnCache::Get(const Key& key, const std::function<Column()>& load) {
  std::unique_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) {
    found->second.was_used = true;
    return found->second.column;
  }
  lock.unlock();
  const MemoryScope uncharged(nullptr);
  Column column = load();
  const size_t bytes = column.held_bytes() + kBytesPerEntry;

  lock.lock();
  if (!entries_.try_emplace(key, Entry{column, bytes}).second) return column;
  on_probation_.keys.push_back(key);
  on_probation_.bytes += bytes;
  MakeRoom();
  return column;
}

void ColumnCache::MakeRoom() {
  while (on_probation_.bytes + protected_.bytes > budget_) {
    Queue& queue = on_probation_.bytes > budget_ / 5 ? on_probation_ : protected_;
    const auto oldest = entries_.find(queue.keys.front());
    queue.keys.pop_front();
    queue.bytes -= oldest->second.bytes;
    if (std::exchange(oldest->second.was_used, false)) {
      protected_.keys.push_back(oldest->first);
      protected_.bytes += oldest->second.bytes;
    } else {
      entries_.erase(oldest);
    }
  }
}

}  // namespace trawl::be
