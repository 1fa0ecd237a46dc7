#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

#include "core/base/claim.h"
#include "core/exec/query_state.h"

namespace trawl::fe {

// A table's lock is held by whoever changes its versions or its definition. Readers take none. Thread-safe.
class TableLocks {
 public:
  // Waits, unless the query is aborted.
  Claim Lock(int64_t table, const QueryState& query);

  // Null if it is held.
  Claim TryLock(int64_t table);

 private:
  Claim ClaimOf(int64_t table);

  std::mutex mutex_;
  std::condition_variable released_;
  std::set<int64_t> locked_;  // guarded by mutex_
};

}  // namespace trawl::fe
