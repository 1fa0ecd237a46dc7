#pragma once

#include <set>

#include "fe/olap/replica_tracker.h"
#include "fe/olap/table_locks.h"

namespace trawl::fe {

// Has backends create, alter, copy and drop replicas. What a backend misses, the Reconciler makes good. Thread-safe.
class ReplicaAdmin {
 public:
  ReplicaAdmin(CatalogStore& catalog, const Membership& membership, BackendClient& client, ReplicaTracker& tracker)
      : catalog_(catalog), membership_(membership), client_(client), tracker_(tracker) {}

  // Fails unless a majority of each tablet's replicas, and all on live backends, are created. Log the partitions before
  // letting go of the result: it drops the replicas otherwise.
  Claim Create(const OlapTableDef& table, const std::vector<PartitionPtr>& partitions, const QueryState& query);

  // The tablets that have been created, and not yet logged.
  std::set<int64_t> Unlogged() const;

  void Drop(const std::vector<PartitionPtr>& partitions);

  // Returns once the live replicas have built their indexes.
  void SendSchema(const OlapTableDef& table, const QueryState& query);

  // Brings one replica up to the tablet's version from another. Returns how many bytes that took.
  int64_t CatchUp(const OlapTableDef& table, const TabletDef& tablet, const Backend& backend, const QueryState& query);

 private:
  // Calls `call` for each live backend that has replicas of the partitions, with their tablets.
  void ForEachHolder(const std::vector<PartitionPtr>& partitions,
                     const std::function<void(const Backend&, const std::vector<int64_t>&)>& call) const;
  void CreateOn(const Backend& backend, const std::vector<int64_t>& tablets, const olap::Schema& schema,
                const QueryState& query);

  CatalogStore& catalog_;
  const Membership& membership_;
  BackendClient& client_;
  ReplicaTracker& tracker_;

  mutable std::mutex mutex_;
  std::set<int64_t> unlogged_;  // guarded by mutex_
};

}  // namespace trawl::fe
