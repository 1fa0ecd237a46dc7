#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "be/storage/manifest.h"
#include "core/olap/tablet_tasks.h"

namespace trawl::be {

using SchemaPtr = std::shared_ptr<const olap::Schema>;

// One replica: its versions, and the changes between them. Each change is one atomic write of its manifest. Unless it
// says otherwise, that is durable only once the database has been synced. Thread-safe.
class Tablet {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::string_view kKeyPrefix = "tablet/";

  Tablet(int64_t id, Manifest manifest, Database& database, BlobStore& blobs)
      : id_(id), database_(database), blobs_(blobs), manifest_(std::move(manifest)) {}

  int64_t id() const { return id_; }
  Manifest manifest() const;
  olap::ReplicaStatus Status() const;

  // Fails, with kBackendLost, unless it has that very version.
  VersionPtr At(int64_t version) const;

  // Makes `version` of what `change` makes of the rowsets of `base`. A version after `base` was never logged, and goes.
  void Commit(int64_t base, int64_t version, const SchemaPtr& schema, const std::function<void(Rowsets&)>& change);

  // Lets `change` store the newest version's rows in other rowsets, durably. It returns false to leave them.
  void Rewrite(const std::function<bool(Rowsets&)>& change);

  void Settle(const olap::Verdict& verdict);

  // These do nothing unless what they are given is newer, or mends a damaged version.
  void SetSchema(const SchemaPtr& schema);
  void Install(Manifest copied);

  void Create();
  // Later changes fail. Sync the database before letting go of the tablet.
  void Drop();

  // Lets go of the versions that were superseded before that time. Sync the database before letting go of the result.
  std::vector<VersionPtr> TakeVersionsOlderThan(Clock::time_point time);

  // Held while it is compacted or indexed, so that no such work is done twice.
  std::mutex& upkeep_mutex() { return upkeep_mutex_; }

 private:
  struct PastVersion {
    VersionPtr version;
    Clock::time_point superseded;
  };

  // The caller holds change_mutex_. `superseded` stays readable for a while.
  void Publish(Manifest next, std::initializer_list<VersionPtr> superseded = {});

  const int64_t id_;
  Database& database_;
  BlobStore& blobs_;
  std::mutex upkeep_mutex_;

  std::mutex change_mutex_;
  bool is_dropped_ = false;  // guarded by change_mutex_

  mutable std::mutex mutex_;
  Manifest manifest_;             // written under both mutexes
  std::deque<PastVersion> past_;  // guarded by mutex_; for queries that were planned before a commit
};

using TabletPtr = std::shared_ptr<Tablet>;

}  // namespace trawl::be
