#pragma once

#include <vector>

#include "fe/binder/table.h"
#include "fe/cluster/backend.h"
#include "fe/es/cluster_facts.h"
#include "fe/es/layout.h"

namespace trawl::fe {

// One split for each shard of the scan's indices, or for each index where one request is to answer for it all.
// Fails if there are splits but no backend.
ScanPlan::Shares MakeSplits(const Layout& layout, const ClusterFacts& facts, const es::Scan& scan,
                            const std::vector<Backend>& backends);

}  // namespace trawl::fe
