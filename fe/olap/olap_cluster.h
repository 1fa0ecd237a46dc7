#pragma once

#include "fe/olap/committer.h"
#include "fe/olap/labels.h"
#include "fe/olap/reconciler.h"
#include "fe/olap/samples.h"

namespace trawl::fe {

// The frontend's services for OLAP tables, wired together.
struct OlapCluster {
  OlapCluster(CatalogStore& catalog, Membership& membership, BackendClient& client, std::chrono::seconds repair_delay)
      : labels(catalog),
        tracker(catalog, membership, client),
        admin(catalog, membership, client, tracker, locks),
        committer(catalog, membership, client, tracker, admin),
        samples(catalog, client, tracker),
        balancer(catalog, membership, tracker, admin, arrivals, repair_delay),
        reconciler(catalog, membership, client, tracker, admin, locks, arrivals, balancer) {}

  TableLocks locks;
  Arrivals arrivals;
  Labels labels;
  ReplicaTracker tracker;
  ReplicaAdmin admin;
  Committer committer;
  Samples samples;
  Balancer balancer;
  Reconciler reconciler;
};

}  // namespace trawl::fe
