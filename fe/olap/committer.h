#pragma once

#include <map>

#include "fe/olap/replica_admin.h"

namespace trawl::fe {

// What a statement has left with the replicas.
struct StagedRows {
  std::map<int64_t, int64_t> segments;  // how many, by tablet
  std::vector<PartitionPtr> replaced;   // the partitions whose earlier rows go
};

// A version that a majority of each tablet's replicas have. It counts once it is logged, and never if it is not.
struct PreparedVersion {
  int64_t version = 0;
  std::vector<int64_t> tablets;  // ascending
};

// The first step of a commit. Thread-safe.
class Committer {
 public:
  Committer(CatalogStore& catalog, const Membership& membership, BackendClient& client, ReplicaTracker& tracker,
            ReplicaAdmin& admin)
      : catalog_(catalog), membership_(membership), client_(client), tracker_(tracker), admin_(admin) {}

  // Hold the table's lock from before `table` is read from the catalog until the result is logged.
  PreparedVersion Prepare(const OlapTableDef& table, const StagedRows& staged, const QueryState& query);

  // Frees what a statement that has failed had staged.
  void Discard(const std::string& query_id);

 private:
  void EnsureMajority(const OlapTableDef& table, const TabletDef& tablet, const std::vector<Backend>& live,
                      const QueryState& query);

  CatalogStore& catalog_;
  const Membership& membership_;
  BackendClient& client_;
  ReplicaTracker& tracker_;
  ReplicaAdmin& admin_;
};

}  // namespace trawl::fe
