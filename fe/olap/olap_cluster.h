#pragma once

#include "fe/olap/committer.h"
#include "fe/olap/labels.h"
#include "fe/olap/reconciler.h"
#include "fe/olap/samples.h"

namespace trawl::fe {

// The frontend's services for OLAP tables, wired together.
struct OlapCluster {
  OlapCluster(CatalogStore& catalog, const Membership& membership, BackendClient& client)
      : labels(catalog),
        tracker(catalog, membership, client),
        admin(catalog, membership, client, tracker),
        committer(catalog, membership, client, tracker, admin),
        samples(catalog, client, tracker),
        reconciler(catalog, membership, client, tracker, admin, locks) {}

  TableLocks locks;
  Labels labels;
  ReplicaTracker tracker;
  ReplicaAdmin admin;
  Committer committer;
  Samples samples;
  Reconciler reconciler;
};

}  // namespace trawl::fe
