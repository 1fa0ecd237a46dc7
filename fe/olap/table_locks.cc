#include "fe/olap/table_locks.h"

namespace trawl::fe {

Claim TableLocks::Lock(int64_t table, const QueryState& query) {
  constexpr std::chrono::milliseconds kCheckForAbortEvery{50};
  std::unique_lock lock(mutex_);
  while (!released_.wait_for(lock, kCheckForAbortEvery, [&] { return locked_.insert(table).second; }))
    query.ThrowIfAborted();
  return ClaimOf(table);
}

Claim TableLocks::TryLock(int64_t table) {
  const std::lock_guard lock(mutex_);
  return locked_.insert(table).second ? ClaimOf(table) : nullptr;
}

Claim TableLocks::ClaimOf(int64_t table) {
  return {this, [this, table](void*) {
            const std::lock_guard lock(mutex_);
            locked_.erase(table);
            released_.notify_all();
          }};
}

}  // namespace trawl::fe
