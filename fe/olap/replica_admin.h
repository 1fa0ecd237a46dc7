#pragma once

#include <set>

#include "fe/olap/replica_tracker.h"
#include "fe/olap/table_locks.h"

namespace trawl::fe {

// Has backends create, alter, copy and drop replicas. What a backend misses, the Reconciler makes good. Thread-safe.
class ReplicaAdmin {
 public:
  ReplicaAdmin(CatalogStore& catalog, const Membership& membership, BackendClient& client, ReplicaTracker& tracker,
               TableLocks& locks)
      : catalog_(catalog), membership_(membership), client_(client), tracker_(tracker), locks_(locks) {}

  // Fails unless a majority of each tablet's replicas, and all on live backends, are created. Log the partitions before
  // letting go of the result: it drops the replicas otherwise.
  Claim Create(const OlapTableDef& table, const std::vector<PartitionPtr>& partitions, const QueryState& query);

  // The tablets that have been created, and not yet logged.
  std::set<int64_t> Unlogged() const;

  void Drop(const std::vector<PartitionPtr>& partitions);

  // Returns once the live replicas have built their indexes.
  void SendSchema(const OlapTableDef& table, const QueryState& query);

  // Makes, mends or brings up to the tablet's version one replica, from another. Returns how many bytes that took.
  int64_t CatchUp(const OlapTableDef& table, const TabletDef& tablet, const Backend& backend, const QueryState& query);

  // Does so for the tablets of the tables that are `wanted`, given their buckets, and returns the tables' locks, under
  // which it did so last. Writes wait only for that round. `tables` ascend.
  using TabletChoice = std::function<bool(const TabletDef& tablet, size_t bucket)>;
  std::vector<Claim> CatchUpAndLock(const std::vector<int64_t>& tables, const TabletChoice& is_wanted,
                                    const Backend& backend, const QueryState& query);
  // Voids every decision so far to drop a replica there.
  void RaiseFence(const Backend& backend);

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
  TableLocks& locks_;

  mutable std::mutex mutex_;
  std::set<int64_t> unlogged_;  // guarded by mutex_
};

}  // namespace trawl::fe
