#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "be/es/cache/shard_caches.h"
#include "be/es/context_limiter.h"
#include "be/es/server_context.h"
#include "core/es/http_client.h"
#include "core/es/scan.h"
#include "core/exec/operator.h"
#include "core/exec/query_state.h"

namespace trawl::be {

// The ways of reading that servers have lately refused, so that not every split asks again. Thread-safe.
class RefusalMemory {
 public:
  bool Contains(const std::string& way);
  void Add(const std::string& way);

 private:
  std::mutex mutex_;
  std::map<std::string, std::chrono::steady_clock::time_point> until_;  // guarded by mutex_
};

// What all Elasticsearch scans of a backend share.
struct EsServices {
  EsServices(ColumnCache& cache, int max_requests_per_node, int max_contexts_per_node)
      : caches(cache), contexts(max_contexts_per_node), http(max_requests_per_node) {}

  ShardCaches caches;
  ContextLimiter contexts;
  es::HttpClient http;
  ContextKeeper keeper;
  RefusalMemory refusals;
};

// This backend's splits of one scan. Its sources take them in turn, and may outlive it.
class EsScanner {
 public:
  EsScanner(EsServices& services, std::shared_ptr<const es::Scan> scan, std::vector<es::Split> splits,
            std::shared_ptr<QueryState> query, int node);

  std::unique_ptr<Source> MakeSource() const;

 private:
  struct Shared;
  class SplitSource;
  std::shared_ptr<Shared> shared_;
};

}  // namespace trawl::be
