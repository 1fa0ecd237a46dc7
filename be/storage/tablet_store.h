#pragma once

#include <map>
#include <mutex>
#include <set>

#include "be/storage/staging_area.h"
#include "be/storage/tablet.h"

namespace trawl::be {

// A backend's replicas, in one folder: docs/tablet-store-format.md. A change is durable when its call returns.
// Thread-safe; outlives all that it hands out.
class TabletStore {
 public:
  // Fails if the folder is in use, damaged or from a later release. Commits use up to `threads` threads.
  TabletStore(const std::filesystem::path& root, ColumnCache& cache, int threads);
  ~TabletStore() { blobs_.StopDeleting(); }

  ColumnCache& cache() { return cache_; }
  BlobStore& blobs() { return blobs_; }
  StagingArea& staging() { return staging_; }

  // Fails if it holds another cluster's tablets. An empty store joins this one.
  void CheckCluster(int64_t cluster);

  // Fails, with kBackendLost, if there is none.
  TabletPtr Get(int64_t id) const;
  std::vector<TabletPtr> All() const;

  // Those that exist are left as they are.
  void Create(const std::vector<int64_t>& ids, const SchemaPtr& schema);
  // It does nothing unless it was decided at an id of the catalog past the fence.
  void Drop(const std::vector<int64_t>& ids, int64_t decided_at);
  void RaiseFence(int64_t id);

  // New indexes are built now, or else in the background.
  void SetSchema(const std::vector<int64_t>& ids, const SchemaPtr& schema, bool waits_for_indexes);

  void Stage(const std::string& query_id, int64_t tablet, bool deletes, const std::string& blob,
             std::string_view segment);
  olap::CommitResult Commit(const olap::Commit& commit);
  void Settle(const std::vector<olap::Verdict>& verdicts);

  // Makes a replica that is missing, behind or damaged what another has described.
  olap::ReplicaStatus Install(int64_t id, Manifest copied);

  // The tablets that have changed since the last call, and so may need compacting.
  std::set<int64_t> TakeChanged();

  // Merges some rowsets, if that is worth it, and otherwise builds missing indexes. Returns whether it merged.
  bool Compact(int64_t id, bool is_quiet);

  // Frees what only versions that were superseded before that time still use.
  void ForgetVersionsOlderThan(Tablet::Clock::time_point time);

  // Makes work that is under way fail soon.
  void Interrupt() { job_.Abort({ErrorCode::kBackendLost, "The backend is shutting down"}); }

 private:
  TabletPtr Find(int64_t id) const;
  void MarkChanged(int64_t id);
  void AddIfMissing(int64_t id, const Manifest& manifest);
  RowsetMaker MakerFor(const olap::Schema& schema) { return {schema, blobs_, cache_, job_}; }

  ColumnCache& cache_;
  const int threads_;
  QueryState job_{"", INT64_MAX};
  const File root_;  // holds the lock
  Database database_;
  BlobStore blobs_;
  StagingArea staging_;

  std::mutex membership_mutex_;  // held while tablets come or go

  std::atomic<int64_t> cluster_ = 0;
  int64_t fence_ = 0;  // guarded by membership_mutex_
  mutable std::mutex mutex_;
  std::map<int64_t, TabletPtr> tablets_;  // guarded by mutex_
  std::set<int64_t> changed_;             // guarded by mutex_
};

}  // namespace trawl::be
