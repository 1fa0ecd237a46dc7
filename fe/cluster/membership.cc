#include "fe/cluster/membership.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/version.h"

namespace trawl::fe {
namespace {

constexpr std::chrono::seconds kBeatInterval{1};
constexpr int kMissesAllowed = 2;

}  // namespace

Membership::Membership(const CatalogStore& catalog, BackendClient& client) : catalog_(catalog), client_(client) {
  FollowCatalog();
}

void Membership::FollowCatalog() {
  const std::lock_guard tasks_lock(tasks_mutex_);
  const std::vector<BackendDef> defined = catalog_.snapshot()->backends;
  const auto is_dropped = [&](const auto& entry) {
    return std::ranges::count(defined, entry.first, &BackendDef::id) == 0;
  };
  std::vector<Backend> added;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(backends_, is_dropped);
    for (const BackendDef& def : defined) {
      if (!backends_.contains(def.id)) added.push_back(backends_[def.id] = {def.id, def.heartbeat});
      backends_[def.id].is_leaving = def.is_leaving;
    }
  }
  std::erase_if(tasks_, is_dropped);
  BeatTogether(added);
  for (const Backend& backend : added) {
    tasks_.try_emplace(backend.id, kBeatInterval, [this, id = backend.id] { Beat(id, kMissesAllowed); });
  }
}

void Membership::Recheck() { BeatTogether(Live()); }

void Membership::BeatTogether(const std::vector<Backend>& backends) {
  std::vector<std::jthread> threads;
  threads.reserve(backends.size());
  for (const Backend& backend : backends) threads.emplace_back([this, id = backend.id] { Beat(id, 0); });
}

void Membership::Beat(int64_t id, int misses_allowed) {
  std::unique_lock lock(mutex_);
  if (!backends_.contains(id)) return;
  Backend seen = backends_[id];
  const std::vector<std::string> queries(queries_.begin(), queries_.end());
  lock.unlock();

  const bool was_alive = seen.is_alive;
  try {
    seen.status = client_.Beat(seen.heartbeat, queries, misses_allowed > 0 ? kBeatInterval : 2 * kBeatInterval);
    if (seen.status.version != kVersion)
      Fail(ErrorCode::kOther, "It runs version {}, and the frontend {}", seen.status.version, kVersion);
    if (!was_alive) seen.ips = ResolveHost(seen.heartbeat.host);
    seen.is_alive = true;
    seen.last_heartbeat = std::time(nullptr);
    seen.misses = 0;
    seen.last_seen = std::chrono::steady_clock::now();
    seen.error.clear();
  } catch (const Error& error) {
    seen.is_alive &= ++seen.misses <= misses_allowed;
    seen.error = error.what();
  }
  if (seen.is_alive != was_alive)
    LogInfo("Backend {} is {}", seen.heartbeat.ToString(), seen.is_alive ? "alive" : "dead: " + seen.error);

  lock.lock();
  if (!backends_.contains(id)) return;
  seen.is_leaving = backends_[id].is_leaving;
  backends_[id] = std::move(seen);
}

std::vector<Backend> Membership::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<Backend> all;
  all.reserve(backends_.size());
  for (const auto& [id, backend] : backends_) all.push_back(backend);
  return all;
}

std::vector<Backend> Membership::Live() const {
  std::vector<Backend> live = All();
  std::erase_if(live, [](const Backend& backend) { return !backend.is_alive; });
  for (Backend& backend : live) {
    const auto shares_cores = [&](const Backend& other) {
      return other.status.takes_all_cores && other.ips == backend.ips;
    };
    if (backend.status.takes_all_cores)
      backend.sharing_backends = static_cast<int>(std::ranges::count_if(live, shares_cores));
  }
  return live;
}

BackendClient::Patience Membership::PatienceWith(const Backend& backend, const QueryState& query) const {
  return [this, id = backend.id, &query] {
    query.ThrowIfAborted();
    return std::ranges::count(Live(), id, &Backend::id) > 0;
  };
}

Claim Membership::KeepAlive(const std::string& query_id) {
  const std::lock_guard lock(mutex_);
  return {this, [this, entry = queries_.insert(query_id)](void*) {
            const std::lock_guard release_lock(mutex_);
            queries_.erase(entry);
          }};
}

}  // namespace trawl::fe
