#pragma once

#include "fe/es/es_table.h"

namespace trawl::fe {

// Decides which indices are read, what each takes over, by which path, and on which backends.
ScanPlan PlanEsScan(const EsTableState& table, const ScanRequest& request);

// It counts the documents that the pushed filter passes, and takes each to have values of its own.
TableEstimate EstimateEsScan(const EsTableState& table, const ScanRequest& request);

}  // namespace trawl::fe
