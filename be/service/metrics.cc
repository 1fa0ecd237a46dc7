#include "be/service/metrics.h"

#include "be/storage/tablet_store.h"

namespace trawl::be {

std::vector<Metric> CollectMetrics(QueryRunner& runner, TabletStore& store) {
  std::vector<Metric> metrics;
  const auto add = [&](const char* name, const char* help, auto value) {
    metrics.push_back({fmt::format("trawl_be_{}", name), help, static_cast<double>(value)});
  };
  olap::ReplicaStatus total;
  size_t damaged = 0;
  const std::vector<TabletPtr> tablets = store.All();
  for (const TabletPtr& tablet : tablets) {
    const olap::ReplicaStatus status = tablet->Status();
    total.bytes += status.bytes;
    total.rowsets += status.rowsets;
    damaged += status.is_damaged ? 1 : 0;
  }
  add("running_queries", "Queries that are open here", runner.running_queries());
  add("query_memory_bytes", "Memory that queries hold", runner.memory().used());
  add("query_memory_limit_bytes", "Memory that queries may hold", runner.memory().limit());
  add("cache_bytes", "What the column cache holds", store.cache().held_bytes());
  add("cache_limit_bytes", "What the column cache may hold", store.cache().budget());
  add("replicas", "Replicas of tablets", tablets.size());
  add("damaged_replicas", "Replicas that were found to be damaged", damaged);
  add("rowsets", "Rowsets of all replicas", total.rowsets);
  add("stored_bytes", "The size of all replicas", total.bytes);
  return metrics;
}

}  // namespace trawl::be
