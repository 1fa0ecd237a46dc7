#pragma once

#include <functional>

#include "be/es/cache/shard_caches.h"
#include "be/es/readers.h"

namespace trawl::be {

// Work on columns that are at hand, which gives some of the scan's output. Any of its drivers may do it.
using BlockJob = std::function<Batch()>;

// Reads one shard through the cache, fetching what that lacks. Most of its rows come from the jobs that it hands to
// `offer`. Like the other readers, it may be refused before its first batch.
BatchStream ReadCached(const SplitReader& split, es::ServerVersion::Product point_in_time, ShardCaches& caches,
                       std::function<void(BlockJob)> offer);

}  // namespace trawl::be
