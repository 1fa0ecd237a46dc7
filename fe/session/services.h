#pragma once

#include "fe/catalog/catalog_store.h"
#include "fe/cluster/membership.h"
#include "fe/coordinator/coordinator.h"
#include "fe/es/metadata_sync.h"
#include "fe/olap/olap_cluster.h"
#include "fe/session/process_list.h"

namespace trawl::fe {

// The parts of the frontend that statements act on. Only this folder sees them together.
struct Services {
  CatalogStore& catalog;
  MetadataSync& sync;
  Membership& membership;
  BackendClient& backends;
  Coordinator& coordinator;
  OlapCluster& olap;
  ProcessList& processes;
};

}  // namespace trawl::fe
