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
  if (const auto found = places_.find(key); found != places_.end()) {
    Touch(found->second);
    return found->second->column;
  }
  lock.unlock();
  const MemoryScope uncharged(nullptr);
  Column column = load();

  lock.lock();
  if (places_.contains(key)) return column;
  places_[key] =
      on_probation_.insert(on_probation_.begin(), {key, column, column.held_bytes() + kBytesPerEntry, false});
  bytes_ += on_probation_.front().bytes;
  for (; bytes_ > budget_; on_probation_.pop_back()) {
    bytes_ -= on_probation_.back().bytes;
    places_.erase(on_probation_.back().key);
  }
  return column;
}

void ColumnCache::Touch(Entries::iterator entry) {
  protected_.splice(protected_.begin(), entry->is_protected ? protected_ : on_probation_, entry);
  if (!std::exchange(entry->is_protected, true)) protected_bytes_ += entry->bytes;
  while (protected_bytes_ > budget_ / 5 * 4) {
    protected_.back().is_protected = false;
    protected_bytes_ -= protected_.back().bytes;
    on_probation_.splice(on_probation_.begin(), protected_, std::prev(protected_.end()));
  }
}

}  // namespace trawl::be
