#pragma once

#include "fe/catalog/catalog_store.h"
#include "fe/cluster/membership.h"
#include "fe/coordinator/coordinator.h"
#include "fe/es/metadata_sync.h"
#include "fe/olap/health.h"
#include "fe/olap/olap_cluster.h"
#include "fe/session/leader_client.h"
#include "fe/session/process_list.h"
#include "fe/session/query_log.h"
#include "fe/session/query_queue.h"

namespace trawl::fe {

// The parts of the frontend that statements act on. Only this folder sees them together.
struct Services {
  // For what must still work while etcd is down: the catalog as it is now, or else as it was last seen.
  std::shared_ptr<const Snapshot> LatestCatalog() const {
    IgnoringFailure([&] { frontends.CatchUp(); });
    return catalog.snapshot();
  }

  // In this order, a replica that has kept up is never seen to be behind. The assessment says if etcd is down.
  Health CurrentHealth() const {
    const std::shared_ptr<const Snapshot> latest = LatestCatalog();
    olap.tracker.RefreshAll();
    return AssessHealth(*latest, frontends, membership, olap.tracker);
  }

  CatalogStore& catalog;
  MetadataSync& sync;
  Membership& membership;
  Frontends& frontends;
  LeaderClient& leader;
  BackendClient& backends;
  Coordinator& coordinator;
  OlapCluster& olap;
  ProcessList& processes;
  QueryQueue& queue;
  QueryLog& log;
  QueryResources resources;
  int64_t max_scanned_documents;  // 0 for any
  int64_t start_time = std::time(nullptr);
};

}  // namespace trawl::fe
