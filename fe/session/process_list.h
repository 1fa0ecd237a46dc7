#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/address.h"
#include "core/base/periodic_task.h"
#include "core/exec/query_state.h"
#include "fe/catalog/account.h"
#include "fe/coordinator/coordinator.h"

namespace trawl::fe {

// A plan that a statement runs, and what comes of it.
struct Execution {
  explicit Execution(DistributedPlan distributed) : plan(std::move(distributed)) {}

  const DistributedPlan plan;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::atomic<int64_t> rows = 0;  // given, or written
  Profiles profiles;              // for the statement's own thread, until it has ended
};

// The connections and what they are running. It stops a query whose time is up or whose client has gone. Thread-safe.
class ProcessList {
 public:
  using Clock = std::chrono::steady_clock;

  // These two are called from other threads, for as long as the process is listed.
  struct Peer {
    std::string address;
    std::function<bool()> has_left;
    std::function<void()> disconnect;
  };

  struct Process {
    Peer peer;
    AccountKey account;
    std::string database;
    std::string statement;  // with secrets masked; empty while idle
    Clock::time_point since = Clock::now();
    Clock::time_point deadline = Clock::time_point::max();
    std::shared_ptr<QueryState> query;  // null while idle
    bool is_queued = false;
    bool uses_tables = false;
    std::shared_ptr<const Execution> execution;  // null until it runs a plan
  };

  ProcessList();

  uint64_t Add(Peer peer);
  void SetSession(uint64_t id, AccountKey account, std::string database);
  void Remove(uint64_t id);

  // A timeout of 0 is none.
  void BeginStatement(uint64_t id, std::string statement, std::chrono::milliseconds timeout);
  // A statement may make several attempts, each with a state of its own. Fails if the last one was killed.
  void SetQuery(uint64_t id, std::shared_ptr<QueryState> query);
  // Only a statement that uses tables comes to the queue.
  void SetQueued(uint64_t id, bool is_queued);
  void SetExecution(uint64_t id, std::shared_ptr<const Execution> execution);
  // Returns the process as it was.
  Process EndStatement(uint64_t id, std::string database);

  void Kill(uint64_t id, bool only_query, const std::function<bool(const AccountKey& owner)>& may);
  std::map<uint64_t, Process> Snapshot() const;
  // Empty if it runs none.
  std::string QueryIdOf(uint64_t id) const;

 private:
  void Supervise();

  mutable std::mutex mutex_;
  std::map<uint64_t, Process> processes_;  // guarded by mutex_
  uint64_t next_id_ = 1;                   // guarded by mutex_
  PeriodicTask supervisor_;
};

ProcessList::Peer PeerOf(int socket, const Address& client);

}  // namespace trawl::fe
