#pragma once

#include "be/storage/tablet_store.h"
#include "core/olap/scan.h"

namespace trawl::be {

// About `count` live rows, or all if there are fewer, spread evenly over the newest versions of the tablets.
Batch SampleRows(TabletStore& store, const std::vector<int64_t>& tablets, const olap::Shape& shape, size_t count);

}  // namespace trawl::be
