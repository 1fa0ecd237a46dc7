#pragma once

#include "fe/catalog/catalog_store.h"
#include "fe/cluster/membership.h"
#include "fe/coordinator/coordinator.h"
#include "fe/es/metadata_sync.h"
#include "fe/olap/olap_cluster.h"
#include "fe/session/leader_client.h"
#include "fe/session/process_list.h"
#include "fe/session/query_queue.h"

namespace trawl::fe {

// The parts of the frontend that statements act on. Only this folder sees them together.
struct Services {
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
  QueryResources resources;
  int64_t max_scanned_documents;  // 0 for any
};

}  // namespace trawl::fe
