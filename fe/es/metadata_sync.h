#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "core/base/periodic_task.h"
#include "fe/catalog/catalog_store.h"
#include "fe/es/properties.h"
#include "fe/es/remote_cluster.h"

namespace trawl::fe {

// Holds the clusters that tables and catalogs name, and syncs each on a thread of its own, so that one which does not
// answer delays no other. Syncing saves queries work; they never rely on it for freshness. Thread-safe.
class MetadataSync {
 public:
  MetadataSync(const CatalogStore& catalog, std::chrono::seconds interval, int64_t default_timeout_ms);
  ~MetadataSync();

  EsOptions OptionsOf(const Properties& properties, bool is_catalog) const {
    return ReadOptions(properties, is_catalog, default_timeout_ms_);
  }

  std::shared_ptr<RemoteCluster> ClusterFor(const EsOptions& options);

 private:
  struct Entry {
    std::shared_ptr<RemoteCluster> cluster;
    std::future<void> round;
  };

  void StartRounds();

  const CatalogStore& catalog_;
  const int64_t default_timeout_ms_;
  es::HttpClient http_;
  QueryState rounds_;  // aborted to end them
  std::mutex mutex_;
  std::map<std::pair<es::Connection, bool>, Entry> clusters_;  // guarded by mutex_
  PeriodicTask timer_;
};

}  // namespace trawl::fe
