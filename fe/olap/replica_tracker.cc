#include "fe/olap/replica_tracker.h"

#include <algorithm>
#include <optional>

#include "core/base/parallel.h"

namespace trawl::fe {

std::optional<std::vector<olap::ReplicaStatus>> ReplicaTracker::Refresh(const Backend& backend) {
  const uint64_t asked = ++moments_;
  std::optional<std::vector<olap::ReplicaStatus>> listed;
  std::string error;
  try {
    listed = client_.ListReplicas(backend.control_address(), catalog_.ClusterId());
  } catch (const Error& failure) {
    if (failure.code() != ErrorCode::kBackendLost) error = failure.what();
  }
  const std::lock_guard lock(mutex_);
  Holdings& holdings = backends_[backend.id];
  holdings.has_listed = listed.has_value();
  holdings.error = error;
  if (!listed) return std::nullopt;
  for (const olap::ReplicaStatus& status : *listed) {
    Entry& entry = holdings.replicas[status.tablet];
    if (entry.moment < asked) entry = {status, asked};
  }
  std::erase_if(holdings.replicas, [&](const auto& keyed) { return keyed.second.moment < asked; });
  return listed;
}

void ReplicaTracker::RefreshAll() {
  const std::vector<Backend> live = membership_.Live();
  ForEachInParallel(live.size(), live.size(), [&](size_t i) { Refresh(live[i]); });
}

void ReplicaTracker::Record(int64_t backend, std::span<const olap::ReplicaStatus> replicas) {
  const std::lock_guard lock(mutex_);
  for (const olap::ReplicaStatus& status : replicas) backends_[backend].replicas[status.tablet] = {status, ++moments_};
}

std::optional<olap::ReplicaStatus> ReplicaTracker::Find(int64_t backend, int64_t tablet) const {
  const std::lock_guard lock(mutex_);
  const auto holdings = backends_.find(backend);
  if (holdings == backends_.end()) return std::nullopt;
  const auto entry = holdings->second.replicas.find(tablet);
  return entry != holdings->second.replicas.end() ? std::optional(entry->second.status) : std::nullopt;
}

std::vector<const Backend*> ReplicaTracker::Current(const TabletDef& tablet, const std::vector<Backend>& live) const {
  std::vector<const Backend*> current;
  ptrdiff_t sound = 0;
  for (const int64_t id : tablet.backends) {
    const auto backend = std::ranges::find(live, id, &Backend::id);
    const std::optional<olap::ReplicaStatus> status = Find(id, tablet.id);
    // A later version was made of this one, whether or not it was logged.
    if (backend == live.end() || !status || status->version < tablet.version) continue;
    current.insert(status->is_damaged ? current.end() : current.begin() + sound++, &*backend);
  }
  return current;
}

bool ReplicaTracker::IsSound(int64_t backend, const TabletDef& tablet) const {
  const std::optional<olap::ReplicaStatus> status = Find(backend, tablet.id);
  return status && status->version >= tablet.version && !status->is_damaged;
}

olap::ReplicaStatus ReplicaTracker::StatusOf(const TabletDef& tablet) const {
  for (const int64_t backend : tablet.backends) {
    if (const auto status = Find(backend, tablet.id); status && status->version >= tablet.version) return *status;
  }
  return {};
}

bool ReplicaTracker::HasListed(int64_t backend) const {
  const std::lock_guard lock(mutex_);
  return backends_.contains(backend) && backends_.at(backend).has_listed;
}

ReplicaTracker::Usage ReplicaTracker::UsageOf(int64_t backend) const {
  const std::lock_guard lock(mutex_);
  if (!backends_.contains(backend)) return {};
  const Holdings& holdings = backends_.at(backend);
  Usage usage{std::ssize(holdings.replicas), 0, holdings.error};
  for (const auto& [tablet, entry] : holdings.replicas) usage.bytes += entry.status.bytes;
  return usage;
}

}  // namespace trawl::fe
