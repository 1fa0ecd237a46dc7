#pragma once

#include "core/expr/value_ranges.h"
#include "core/olap/scan.h"
#include "fe/catalog/olap_table_def.h"

namespace trawl::fe {

// What the scan's conjuncts leave of a column's values.
ValueRanges RangesOf(const olap::Scan& scan, olap::ColumnId id);

struct PrunedTablets {
  std::vector<const TabletDef*> tablets;  // those that may have a row which passes
  size_t partitions = 0;                  // how many they are in
};

PrunedTablets PruneTablets(const OlapTableDef& table, const olap::Scan& scan);

}  // namespace trawl::fe
