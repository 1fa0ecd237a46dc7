#pragma once

#include <mutex>
#include <set>

#include "core/base/periodic_task.h"
#include "fe/catalog/catalog_store.h"
#include "fe/olap/table_locks.h"

namespace trawl::fe {

// A label names a load, so that a retry of one that has succeeded loads nothing. It is logged with the load's
// commit, and kept for three days. Thread-safe.
class Labels {
 public:
  explicit Labels(CatalogStore& catalog);

  // Fails if a load with that label has succeeded, or is under way. An empty label is none.
  Claim Take(const std::string& database, const std::string& label);

 private:
  CatalogStore& catalog_;
  std::mutex mutex_;
  std::set<std::pair<std::string, std::string>> running_;  // guarded by mutex_
  PeriodicTask expiry_;
};

}  // namespace trawl::fe
