#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "fe/catalog/catalog_store.h"
#include "fe/cluster/membership.h"

namespace trawl::fe {

// What each replica last said of itself. None of it is logged: no version's number is ever used twice, so a backend
// that is asked for a version it lacks says so. Thread-safe.
class ReplicaTracker {
 public:
  ReplicaTracker(CatalogStore& catalog, const Membership& membership, BackendClient& client)
      : catalog_(catalog), membership_(membership), client_(client) {}

  // Asks the backend for all of its replicas. Nothing if it does not tell.
  std::optional<std::vector<olap::ReplicaStatus>> Refresh(const Backend& backend);
  void RefreshAll();

  void Record(int64_t backend, std::span<const olap::ReplicaStatus> replicas);

  std::optional<olap::ReplicaStatus> Find(int64_t backend, int64_t tablet) const;

  // Those of `live` whose replica has missed no write, in the tablet's order but for damaged ones, which come last.
  std::vector<const Backend*> Current(const TabletDef& tablet, const std::vector<Backend>& live) const;

  // Whether it has missed no write, and no damage is known.
  bool IsSound(int64_t backend, const TabletDef& tablet) const;
  // That of a replica which has missed no write, alive or not; zeros if none is known.
  olap::ReplicaStatus StatusOf(const TabletDef& tablet) const;

  // Whether the backend answered when it was last asked.
  bool HasListed(int64_t backend) const;

  struct Usage {
    int64_t replicas = 0;
    int64_t bytes = 0;
    std::string error;  // why it would not list them
  };
  Usage UsageOf(int64_t backend) const;

 private:
  struct Entry {
    olap::ReplicaStatus status;
    uint64_t moment;
  };
  struct Holdings {
    std::unordered_map<int64_t, Entry> replicas;  // by tablet
    bool has_listed = false;
    std::string error;
  };

  CatalogStore& catalog_;
  const Membership& membership_;
  BackendClient& client_;

  mutable std::mutex mutex_;
  std::map<int64_t, Holdings> backends_;  // guarded by mutex_
  std::atomic<uint64_t> moments_ = 0;     // so that a slow listing overwrites no later news
};

}  // namespace trawl::fe
