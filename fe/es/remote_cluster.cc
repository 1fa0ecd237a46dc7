#include "fe/es/remote_cluster.h"

#include <algorithm>
#include <set>

#include "core/base/log.h"
#include "fe/es/array_inference.h"
#include "fe/es/asker.h"

namespace trawl::fe {

std::shared_ptr<const Layout> RemoteIndex::Refresh(const Asker& asker, const std::string& state_version,
                                                   bool is_forced) {
  const Sync old = last_sync();
  // Date math makes an expression mean other indices as time passes.
  const bool is_current = old.layout && old.error.empty() && !state_version.empty() &&
                          old.layout->state_version == state_version && expression_.find('<') == std::string::npos;
  if (is_current && !is_forced) return old.layout;
  Layout layout = AskLayout(asker, expression_, old.layout.get(), state_version);
  completeness_.KeepOnly(layout);
  vetting_.KeepOnly(layout);
  const std::lock_guard lock(mutex_);
  sync_ = {std::make_shared<const Layout>(std::move(layout)), std::time(nullptr), ""};
  return sync_.layout;
}

void RemoteIndex::RecordFailure(const std::exception& error) {
  const std::lock_guard lock(mutex_);
  if (sync_.error.empty()) LogWarning("Cannot sync index {}: {}", expression_, error.what());
  sync_.error = error.what();
}

FieldSet RemoteIndex::ArrayFields(const Asker& asker, const Layout& layout) {
  std::unique_lock lock(mutex_);
  if (examined_fingerprint_ == layout.definitions->fingerprint) return array_fields_;
  // An index that was made anew under the same name may hold other things.
  std::set<std::string> uuids;
  for (const Layout::Index& index : layout.indices) uuids.insert(index.definition->uuid);
  if (std::ranges::find_first_of(uuids, examined_uuids_) == uuids.end()) examined_fields_ = array_fields_ = {};
  FieldSet fresh;
  for (const auto& [name, entry] : layout.definitions->schema.fields()) {
    if (entry.is_leaf && entry.type != kJson && !examined_fields_.contains(name)) fresh.insert(name);
  }
  lock.unlock();
  FieldSet found =
      fresh.empty() ? FieldSet() : FindArrayFields(asker.Seeing(layout.has_frozen_index()), expression_, layout, fresh);
  lock.lock();
  array_fields_.merge(found);
  examined_fields_.merge(fresh);
  examined_uuids_ = std::move(uuids);
  examined_fingerprint_ = layout.definitions->fingerprint;
  return array_fields_;
}

void RemoteIndex::ForgetArrayFields() {
  vetting_.ForgetFindings();
  const std::lock_guard lock(mutex_);
  examined_fingerprint_ = 0;
  examined_uuids_.clear();
}

RemoteIndex::Sync RemoteIndex::last_sync() const {
  const std::lock_guard lock(mutex_);
  return sync_;
}

RemoteCluster::RemoteCluster(es::HttpClient& http, es::Connection connection, bool discovers_nodes)
    : http_(http),
      connection_(std::make_shared<const es::Connection>(std::move(connection))),
      discovers_nodes_(discovers_nodes) {}

Asker RemoteCluster::MakeAsker(const QueryState& query) const {
  return {es::Client(http_, connection_, query.id()), query};
}

std::shared_ptr<const ClusterFacts> RemoteCluster::known_facts() const {
  const std::lock_guard lock(mutex_);
  return facts_;
}

std::shared_ptr<const ClusterFacts> RemoteCluster::Facts(const Asker& asker, bool is_forced) {
  std::shared_ptr<const ClusterFacts> facts = known_facts();
  if (facts && !is_forced) return facts;
  facts = std::make_shared<const ClusterFacts>(AskClusterFacts(asker, *connection_, discovers_nodes_, facts.get()));
  const std::lock_guard lock(mutex_);
  return facts_ = facts;
}

std::shared_ptr<RemoteIndex> RemoteCluster::Index(const std::string& expression, std::chrono::seconds wanted_for) {
  const std::lock_guard lock(mutex_);
  Entry& entry = indices_[expression];
  if (!entry.index) entry.index = std::make_shared<RemoteIndex>(expression);
  entry.wanted_until = std::max(entry.wanted_until, Clock::now() + wanted_for);
  return entry.index;
}

std::shared_ptr<const Layout> RemoteCluster::CurrentLayout(const Asker& asker, RemoteIndex& index) {
  try {
    return index.Refresh(asker, Facts(asker)->tells_state_version ? AskStateVersion(asker) : "", false);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled && error.code() != ErrorCode::kTimeout) index.RecordFailure(error);
    throw;
  }
}

void RemoteCluster::Sync(const QueryState& query) {
  std::vector<std::shared_ptr<RemoteIndex>> indices;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [expression, entry] : indices_) indices.push_back(entry.index);
  }
  const Asker asker = MakeAsker(query);
  std::string state_version;
  try {
    if (Facts(asker, true)->tells_state_version) state_version = AskStateVersion(asker);
  } catch (const std::exception& error) {
    for (const auto& index : indices) index->RecordFailure(error);
    return;
  }
  for (size_t i = 0; i < indices.size() && !query.is_aborted(); ++i) {
    try {
      indices[i]->Refresh(asker, state_version, true);  // grants can change while the state does not
    } catch (const std::exception& error) {
      indices[i]->RecordFailure(error);
    }
  }
}

bool RemoteCluster::DropUnusedIndices() {
  const std::lock_guard lock(mutex_);
  std::erase_if(indices_, [](const auto& entry) {
    return entry.second.wanted_until < Clock::now() && entry.second.index.use_count() == 1;
  });
  return !indices_.empty();
}

}  // namespace trawl::fe
