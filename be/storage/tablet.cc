#include "be/storage/tablet.h"

#include <algorithm>

namespace trawl::be {
namespace {

// Bounds the delete bitmaps that a stream of small updates keeps alive.
constexpr size_t kMaxPastVersions = 1000;

std::string KeyOf(int64_t id) { return fmt::format("{}{}", Tablet::kKeyPrefix, id); }

SchemaPtr Newer(const SchemaPtr& a, const SchemaPtr& b) { return a->version >= b->version ? a : b; }

}  // namespace

Manifest Tablet::manifest() const {
  const std::lock_guard lock(mutex_);
  return manifest_;
}

olap::ReplicaStatus Tablet::Status() const {
  const auto [schema, newest, fallback] = manifest();
  olap::ReplicaStatus status{id_, newest->number, !fallback, schema->version};
  status.rowsets = std::ssize(newest->rowsets);
  for (const RowsetPtr& rowset : newest->rowsets) status.rows += static_cast<int64_t>(rowset->live_rows());
  for (const BlobPtr& blob : Manifest{schema, newest}.Blobs()) {
    status.bytes += static_cast<int64_t>(blob->size());
    status.is_damaged |= blob->is_damaged();
  }
  return status;
}

VersionPtr Tablet::At(int64_t version) const {
  const std::lock_guard lock(mutex_);
  for (const VersionPtr& kept : {manifest_.newest, manifest_.fallback}) {
    if (kept && kept->number == version) return kept;
  }
  const auto past = std::ranges::find_if(past_, [&](const PastVersion& one) { return one.version->number == version; });
  if (past != past_.end()) return past->version;
  Fail(ErrorCode::kBackendLost, "A replica of tablet {} is at version {}, and lacks version {}", id_,
       manifest_.newest->number, version);
}

void Tablet::Publish(Manifest next, std::initializer_list<VersionPtr> superseded) {
  if (is_dropped_) Fail(ErrorCode::kUnknownTable, "Tablet {} has been dropped", id_);
  blobs_.Store({KeyOf(id_), next.Encode()}, next.Blobs());
  const std::lock_guard lock(mutex_);
  std::swap(manifest_, next);
  for (const VersionPtr& version : superseded) {
    if (version) past_.push_back({version, Clock::now()});
  }
}

void Tablet::Commit(int64_t base, int64_t version, const SchemaPtr& schema,
                    const std::function<void(Rowsets&)>& change) {
  const std::lock_guard lock(change_mutex_);
  const auto [old_schema, newest, fallback] = manifest_;
  const VersionPtr& from = fallback && fallback->number == base ? fallback : newest;
  // Versions ascend, so a call that was given up on and arrives late cannot undo a later one.
  if (from->number != base || version <= newest->number) {
    Fail(ErrorCode::kBackendLost, "A replica of tablet {} is at version {}, and not at {}", id_, newest->number, base);
  }
  Version next{version, from->rowsets};
  change(next.rowsets);
  Publish({Newer(old_schema, schema), std::make_shared<const Version>(std::move(next)), from},
          {from == newest ? fallback : newest});
}

void Tablet::Rewrite(const std::function<bool(Rowsets&)>& change) {
  const std::lock_guard lock(change_mutex_);
  const Manifest old = manifest_;  // its blobs must outlast the sync
  Version next = *old.newest;
  if (is_dropped_ || !change(next.rowsets)) return;
  Publish({old.schema, std::make_shared<const Version>(std::move(next)), old.fallback});
  database_.Sync();
}

void Tablet::Settle(const olap::Verdict& verdict) {
  const std::unique_lock lock(change_mutex_, std::try_to_lock);  // it will be told again
  if (!lock || is_dropped_) return;
  const auto [schema, newest, fallback] = manifest_;
  if (!fallback || newest->number != verdict.version) return;
  if (newest->number == verdict.logged_version) Publish({schema, newest}, {fallback});
  if (fallback->number == verdict.logged_version) Publish({schema, fallback}, {newest});
}

void Tablet::SetSchema(const SchemaPtr& schema) {
  const std::lock_guard lock(change_mutex_);
  if (schema->version > manifest_.schema->version) Publish({schema, manifest_.newest, manifest_.fallback});
}

void Tablet::Install(Manifest copied) {
  const std::lock_guard lock(change_mutex_);
  const Manifest old = manifest_;
  copied.schema = Newer(old.schema, copied.schema);
  const bool mends = copied.newest->number == old.newest->number && Status().is_damaged;
  if (mends || copied.newest->number > old.newest->number) Publish(std::move(copied), {old.fallback, old.newest});
}

void Tablet::Create() {
  const std::lock_guard lock(change_mutex_);
  Publish(manifest_);
}

void Tablet::Drop() {
  const std::lock_guard lock(change_mutex_);
  database_.Write({{KeyOf(id_)}});
  is_dropped_ = true;
}

std::vector<VersionPtr> Tablet::TakeVersionsOlderThan(Clock::time_point time) {
  const std::lock_guard lock(mutex_);
  std::vector<VersionPtr> taken;
  for (; !past_.empty() && (past_.front().superseded < time || past_.size() > kMaxPastVersions); past_.pop_front())
    taken.push_back(std::move(past_.front().version));
  return taken;
}

}  // namespace trawl::be
