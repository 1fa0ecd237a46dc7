#pragma once

#include "core/base/periodic_task.h"
#include "fe/olap/balancer.h"
#include "fe/olap/replica_admin.h"

namespace trawl::fe {

// Compares the backends' replicas with the catalog, in the background, and makes them agree. On a follower it only
// keeps the tracker informed.
class Reconciler {
 public:
  Reconciler(CatalogStore& catalog, const Membership& membership, BackendClient& client, ReplicaTracker& tracker,
             ReplicaAdmin& admin, TableLocks& locks, const Arrivals& arrivals, Balancer& balancer);
  ~Reconciler() { work_.Abort({ErrorCode::kCancelled, "The frontend is shutting down"}); }

 private:
  using Clock = std::chrono::steady_clock;

  void ReviewAll();
  void Review(const Backend& backend, const std::vector<olap::ReplicaStatus>& replicas, Term term);
  void RepairAll();
  void Repair(int64_t table, const TabletDef& tablet, const std::vector<Backend>& live);

  CatalogStore& catalog_;
  const Membership& membership_;
  BackendClient& client_;
  ReplicaTracker& tracker_;
  ReplicaAdmin& admin_;
  TableLocks& locks_;
  const Arrivals& arrivals_;
  Balancer& balancer_;  // for repairer_'s thread
  QueryState work_{"", INT64_MAX};

  Clock::time_point next_review_;  // for reviewer_'s thread
  std::atomic<bool> needs_repair_ = false;
  PeriodicTask reviewer_;
  PeriodicTask repairer_;  // apart, as a copy may take long
};

}  // namespace trawl::fe
