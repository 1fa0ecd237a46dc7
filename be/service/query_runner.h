#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>

#include "be/es/scan_source.h"
#include "be/exchange/output_stream.h"
#include "be/load/text_feed.h"
#include "be/olap/replica_client.h"
#include "core/base/periodic_task.h"
#include "core/exec/scheduler.h"
#include "core/rpc/exchange_client.h"

namespace trawl::be {

// What a backend's OLAP scans and writes share.
struct OlapServices {
  TabletStore& store;
  ReplicaClient& peers;
};

// The queries that run on this backend. Thread-safe.
class QueryRunner {
 public:
  QueryRunner(QueryResources resources, Scheduler& scheduler, rpc::ExchangeClient& exchange, EsServices& es,
              const OlapServices& olap);

  std::optional<plan::EarlyResult> Start(const plan::Task& task);
  // Hands a stream to its one consumer. Fails if there is no such stream.
  std::shared_ptr<OutputStream> ClaimStream(const std::string& query_id, int fragment, int stream);
  // Fails if there is no such query.
  std::shared_ptr<TextFeed> FeedOf(const std::string& query_id);

  // Its counters so far; none if it is not here.
  Profile ProfileOf(const std::string& query_id);

  // Stops and forgets the query.
  Profile Close(const std::string& query_id);
  // A query that is not renewed is dropped, so that a dead frontend leaves nothing behind.
  void Renew(const std::vector<std::string>& query_ids);
  // The frontend has probably died, so its queries are dropped unless its very next heartbeat comes.
  void Doubt(int64_t frontend);
  // Stops every query, and starts no more.
  void ShutDown();

  int running_queries();
  const MemoryAccount& memory() const { return *resources_.memory; }
  EsServices& es() { return es_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Query {
    std::shared_ptr<QueryState> state;
    std::map<int, OutputStreams> outputs;  // by fragment
    std::shared_ptr<TextFeed> feed;        // made when first wanted
    Clock::time_point lease_end;
    int64_t frontend = 0;
  };

  // The caller holds mutex_.
  Query& Find(const std::string& query_id);
  // Returns whether they have had their first turn.
  bool StartDrivers(const plan::Task& task, const std::shared_ptr<QueryState>& state, const OutputStreams& streams);
  void DropLeasedUntil(Clock::time_point time, const Error& reason);

  const QueryResources resources_;
  Scheduler& scheduler_;
  rpc::ExchangeClient& exchange_;
  EsServices& es_;
  const OlapServices olap_;
  std::mutex mutex_;
  std::map<std::string, Query> queries_;  // guarded by mutex_
  bool is_shut_down_ = false;             // guarded by mutex_
  PeriodicTask reaper_;
};

}  // namespace trawl::be
