#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/es/http_client.h"
#include "core/exec/query_state.h"
#include "fe/catalog/snapshot.h"
#include "fe/es/cache_history.h"
#include "fe/es/cluster_facts.h"
#include "fe/es/completeness.h"
#include "fe/es/layout.h"
#include "fe/es/vetting.h"

namespace trawl::fe {

// What the frontend keeps about one index, alias or pattern of one cluster. Thread-safe.
class RemoteIndex {
 public:
  explicit RemoteIndex(std::string expression) : expression_(std::move(expression)) {}

  const std::string& expression() const { return expression_; }
  Completeness& completeness() { return completeness_; }
  Vetting& vetting() { return vetting_; }
  CacheHistory& cache_history() { return cache_history_; }

  // The layout as of now. It is asked for unless `state_version` shows that nothing can have changed, or `is_forced`.
  std::shared_ptr<const Layout> Refresh(const Asker& asker, const std::string& state_version, bool is_forced);
  void RecordFailure(const std::exception& error);

  // The fields that have been seen to hold arrays. It looks at those leaves that it has not looked at before.
  FieldSet ArrayFields(const Asker& asker, const Layout& layout);
  // Makes it look at every leaf again, and vet again where arrays or long strings were found.
  void ForgetArrayFields();

  struct Sync {
    std::shared_ptr<const Layout> layout;  // the last that was learned; null if none was
    int64_t time = 0;                      // then, in seconds since 1970
    std::string error;                     // of the last attempt
  };
  Sync last_sync() const;

 private:
  const std::string expression_;
  Completeness completeness_;
  Vetting vetting_;
  CacheHistory cache_history_;
  mutable std::mutex mutex_;
  Sync sync_;                             // guarded by mutex_
  FieldSet array_fields_;                 // guarded by mutex_
  FieldSet examined_fields_;              // guarded by mutex_
  std::set<std::string> examined_uuids_;  // guarded by mutex_
  uint64_t examined_fingerprint_ = 0;     // guarded by mutex_; of the definitions last examined
};

// One cluster, as one set of credentials sees it. Thread-safe.
class RemoteCluster {
 public:
  RemoteCluster(es::HttpClient& http, es::Connection connection, bool discovers_nodes);

  Asker MakeAsker(const QueryState& query) const;

  // Asks for them only if they have never been learned, or `is_forced`.
  std::shared_ptr<const ClusterFacts> Facts(const Asker& asker, bool is_forced = false);
  // Null if they have never been learned.
  std::shared_ptr<const ClusterFacts> known_facts() const;

  // The periodic sync keeps the index up to date for `wanted_for` after this call.
  std::shared_ptr<RemoteIndex> Index(const std::string& expression, std::chrono::seconds wanted_for);

  // The layout that a search which began now would see.
  std::shared_ptr<const Layout> CurrentLayout(const Asker& asker, RemoteIndex& index);

  // One round of the periodic sync: the version and the nodes, and then each index's mappings and shards. Failures are
  // recorded on the indices.
  void Sync(const QueryState& query);
  // Returns whether any are left.
  bool DropUnusedIndices();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::shared_ptr<RemoteIndex> index;
    Clock::time_point wanted_until;
  };

  es::HttpClient& http_;
  const std::shared_ptr<const es::Connection> connection_;
  const bool discovers_nodes_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ClusterFacts> facts_;  // guarded by mutex_
  std::map<std::string, Entry> indices_;       // guarded by mutex_
};

}  // namespace trawl::fe
