#include "be/storage/tablet_store.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "be/storage/compaction.h"
#include "core/base/fault_point.h"
#include "core/base/parallel.h"

namespace trawl::be {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatKey = "format_version";
constexpr const char* kFormatVersion = "1";
constexpr const char* kClusterKey = "cluster";

constexpr const char* kFenceKey = "fence";

fs::path DatabaseFolder(const fs::path& root) {
  // A new database would name none of the segments, and they would be deleted.
  if (!fs::exists(root / "meta" / "CURRENT") && fs::exists(root / "segments") && !fs::is_empty(root / "segments")) {
    Fail(ErrorCode::kOther, "{} has segments but no database in meta; restore that, or empty the folder to start anew",
         root.string());
  }
  return root / "meta";
}

}  // namespace

TabletStore::TabletStore(const fs::path& root, ColumnCache& cache, int threads)
    : cache_(cache),
      threads_(threads),
      root_(LockFolder(root, "backend", "storage_root_path")),
      database_(DatabaseFolder(root)),
      blobs_(database_, root / "segments") {
  if (const std::optional<std::string> version = database_.Get(kFormatKey); !version) {
    database_.Write({{kFormatKey, kFormatVersion}});
  } else if (*version != kFormatVersion) {
    Fail(ErrorCode::kOther, "{} has format version {}, but this release reads version {}", root.string(), *version,
         kFormatVersion);
  }
  cluster_ = std::stoll(database_.Get(kClusterKey).value_or("0"));
  fence_ = std::stoll(database_.Get(kFenceKey).value_or("0"));
  database_.ForEach(Tablet::kKeyPrefix, [&](const std::string& key, const std::string& value) {
    const int64_t id = std::stoll(key);
    changed_.insert(id);
    tablets_[id] = std::make_shared<Tablet>(id, Manifest::Decode(value, std::bind_front(&BlobStore::Open, &blobs_)),
                                            database_, blobs_);
  });
  blobs_.DeleteUnopened();
}

void TabletStore::CheckCluster(int64_t cluster) {
  if (cluster_ == cluster) return;
  const std::lock_guard lock(membership_mutex_);
  if (cluster_ != cluster && !All().empty()) {
    Fail(ErrorCode::kOther, "The backend holds another cluster's tablets; give it an empty storage_root_path");
  }
  database_.Write({{kClusterKey, std::to_string(cluster)}, {kFenceKey}});
  cluster_ = cluster;
  fence_ = 0;
}

TabletPtr TabletStore::Find(int64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = tablets_.find(id);
  return found != tablets_.end() ? found->second : nullptr;
}

TabletPtr TabletStore::Get(int64_t id) const {
  if (TabletPtr tablet = Find(id)) return tablet;
  Fail(ErrorCode::kBackendLost, "A backend has no replica of tablet {}", id);
}

std::vector<TabletPtr> TabletStore::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<TabletPtr> all;
  all.reserve(tablets_.size());
  for (const auto& [id, tablet] : tablets_) all.push_back(tablet);
  return all;
}

void TabletStore::AddIfMissing(int64_t id, const Manifest& manifest) {
  const std::lock_guard membership_lock(membership_mutex_);
  if (Find(id)) return;
  const auto tablet = std::make_shared<Tablet>(id, manifest, database_, blobs_);
  tablet->Create();
  const std::lock_guard lock(mutex_);
  tablets_[id] = tablet;
}

void TabletStore::Create(const std::vector<int64_t>& ids, const SchemaPtr& schema) {
  for (const int64_t id : ids) AddIfMissing(id, {schema, std::make_shared<const Version>()});
  database_.Sync();
  FaultPoint("create.replicas");
}

void TabletStore::RaiseFence(int64_t id) {
  const std::lock_guard lock(membership_mutex_);
  fence_ = std::max(fence_, id);
  database_.Write({{kFenceKey, std::to_string(fence_)}});
  database_.Sync();
}

void TabletStore::Drop(const std::vector<int64_t>& ids, int64_t decided_at) {
  const std::lock_guard membership_lock(membership_mutex_);
  if (decided_at <= fence_) return;
  std::vector<TabletPtr> dropped;
  for (const int64_t id : ids) {
    const TabletPtr tablet = Find(id);
    if (!tablet) continue;
    dropped.push_back(tablet);
    tablet->Drop();
    const std::lock_guard lock(mutex_);
    tablets_.erase(id);
  }
  database_.Sync();
}

void TabletStore::SetSchema(const std::vector<int64_t>& ids, const SchemaPtr& schema, bool waits_for_indexes) {
  ForEachInParallel(ids.size(), threads_, [&](size_t i) {
    const TabletPtr tablet = Find(ids[i]);
    if (!tablet) return;
    tablet->SetSchema(schema);
    if (!waits_for_indexes) return MarkChanged(ids[i]);
    const std::lock_guard lock(tablet->upkeep_mutex());
    const SchemaPtr newest = tablet->manifest().schema;
    BuildIndexes(*tablet, MakerFor(*newest));
  });
  database_.Sync();
}

void TabletStore::Stage(const std::string& query_id, int64_t tablet, bool deletes, const std::string& blob,
                        std::string_view segment) {
  BlobStore::Writer writer(blobs_, blob);
  writer.Append(segment);
  staging_.Stage(query_id, tablet, deletes, RowsetMaker::Bare(std::make_shared<const Segment>(writer.Finish())));
  FaultPoint("write.staged");
}

olap::CommitResult TabletStore::Commit(const olap::Commit& commit) {
  const auto schema = std::make_shared<const olap::Schema>(olap::Schema::Decode(commit.schema));
  const std::map<int64_t, StagedWrite> writes = staging_.Take(commit.query_id);
  std::mutex result_mutex;
  olap::CommitResult result;
  ForEachInParallel(commit.tablets.size(), threads_, [&](size_t i) {
    const olap::Commit::Tablet& wanted = commit.tablets[i];
    try {
      const StagedWrite write = writes.contains(wanted.id) ? writes.at(wanted.id) : StagedWrite();
      if (std::cmp_not_equal(write.size(), wanted.segments))
        Fail(ErrorCode::kBackendLost, "A replica of tablet {} did not get all of the statement's rows", wanted.id);
      const TabletPtr tablet = Get(wanted.id);
      tablet->Commit(wanted.base_version, commit.version, schema, [&](Rowsets& rowsets) {
        if (wanted.replaces) rowsets.clear();
        Apply(write, MakerFor(*schema), rowsets);
        FaultPoint("commit.merged");
      });
      FaultPoint("commit.one_tablet");
      MarkChanged(wanted.id);
      const std::lock_guard lock(result_mutex);
      result.committed.push_back(tablet->Status());
    } catch (const std::exception& exception) {
      const std::lock_guard lock(result_mutex);
      result.refusals.push_back({wanted.id, Error::From(exception).code(), exception.what()});
    }
  });
  database_.Sync();
  FaultPoint("commit.synced");
  return result;
}

void TabletStore::Settle(const std::vector<olap::Verdict>& verdicts) {
  for (const olap::Verdict& verdict : verdicts) {
    if (const TabletPtr tablet = Find(verdict.tablet)) tablet->Settle(verdict);
    if (verdict.version != verdict.logged_version) MarkChanged(verdict.tablet);
  }
  database_.Sync();
}

olap::ReplicaStatus TabletStore::Install(int64_t id, Manifest copied) {
  FaultPoint("copy.fetched");
  AddIfMissing(id, copied);
  const TabletPtr tablet = Get(id);
  tablet->Install(std::move(copied));
  MarkChanged(id);
  database_.Sync();
  return tablet->Status();
}

void TabletStore::MarkChanged(int64_t id) {
  const std::lock_guard lock(mutex_);
  changed_.insert(id);
}

std::set<int64_t> TabletStore::TakeChanged() {
  const std::lock_guard lock(mutex_);
  return std::exchange(changed_, {});
}

bool TabletStore::Compact(int64_t id, bool is_quiet) {
  const TabletPtr tablet = Find(id);
  if (!tablet) return false;
  const std::lock_guard lock(tablet->upkeep_mutex());
  const Manifest manifest = tablet->manifest();
  const RowsetMaker maker = MakerFor(*manifest.schema);
  const Rowsets inputs = ChooseToMerge(manifest.newest->rowsets, is_quiet);
  inputs.empty() ? BuildIndexes(*tablet, maker) : MergeRowsets(*tablet, inputs, maker);
  return !inputs.empty();
}

void TabletStore::ForgetVersionsOlderThan(Tablet::Clock::time_point time) {
  std::vector<VersionPtr> forgotten;
  for (const TabletPtr& tablet : All())
    std::ranges::move(tablet->TakeVersionsOlderThan(time), std::back_inserter(forgotten));
  if (!forgotten.empty()) database_.Sync();
}

}  // namespace trawl::be
