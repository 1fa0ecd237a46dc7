#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/base/claim.h"
#include "core/base/periodic_task.h"
#include "core/exec/query_state.h"
#include "fe/catalog/catalog_store.h"
#include "fe/cluster/backend.h"
#include "fe/cluster/backend_client.h"

namespace trawl::fe {

// Sends each backend of the catalog a heartbeat every second, and knows which are alive. Thread-safe.
class Membership {
 public:
  // Returns once each backend has been tried.
  Membership(const CatalogStore& catalog, BackendClient& client);

  // Call after backends have been added, dropped or decommissioned.
  void FollowCatalog();
  // Tries every live backend now, and counts one that does not answer as dead at once.
  void Recheck();

  // In order of id.
  std::vector<Backend> All() const;
  std::vector<Backend> Live() const;

  // It lasts while the backend lives, and fails once the query is aborted.
  BackendClient::Patience PatienceWith(const Backend& backend, const QueryState& query) const;

  // Heartbeats renew the query's lease on the backends for as long as the result lives.
  Claim KeepAlive(const std::string& query_id);

 private:
  void Beat(int64_t id, int misses_allowed);
  void BeatTogether(const std::vector<Backend>& backends);

  const CatalogStore& catalog_;
  BackendClient& client_;
  mutable std::mutex mutex_;
  std::map<int64_t, Backend> backends_;  // guarded by mutex_
  std::multiset<std::string> queries_;   // guarded by mutex_
  std::mutex tasks_mutex_;
  std::map<int64_t, PeriodicTask> tasks_;  // guarded by tasks_mutex_; one each, so that a hung backend delays no other
};

}  // namespace trawl::fe
