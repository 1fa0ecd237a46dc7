#include "fe/olap/replica_admin.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/fault_point.h"
#include "core/base/log.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/text.h"

namespace trawl::fe {

void ReplicaAdmin::ForEachHolder(const std::vector<PartitionPtr>& partitions,
                                 const std::function<void(const Backend&, const std::vector<int64_t>&)>& call) const {
  std::map<int64_t, std::vector<int64_t>> tablets;
  ForEachTablet(partitions, [&](const TabletDef& tablet) {
    for (const int64_t backend : tablet.backends) tablets[backend].push_back(tablet.id);
  });
  std::vector<Backend> holders = membership_.Live();
  std::erase_if(holders, [&](const Backend& backend) { return !tablets.contains(backend.id); });
  ForEachInParallel(holders.size(), holders.size(), [&](size_t i) { call(holders[i], tablets.at(holders[i].id)); });
}

void ReplicaAdmin::CreateOn(const Backend& backend, const std::vector<int64_t>& tablets, const olap::Schema& schema,
                            const QueryState& query) {
  client_.CreateReplicas(backend.control_address(), catalog_.ClusterId(), tablets, schema,
                         membership_.PatienceWith(backend, query));
  std::vector<olap::ReplicaStatus> created;
  created.reserve(tablets.size());
  for (const int64_t tablet : tablets) created.push_back({tablet, 0, true, schema.version});
  tracker_.Record(backend.id, created);
}

Claim ReplicaAdmin::Create(const OlapTableDef& table, const std::vector<PartitionPtr>& partitions,
                           const QueryState& query) {
  {
    const std::lock_guard lock(mutex_);
    ForEachTablet(partitions, [&](const TabletDef& tablet) { unlogged_.insert(tablet.id); });
  }
  Claim claim(this, [this, partitions, id = table.id, term = catalog_.term()](void*) {
    const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
    const OlapTablePtr* logged = snapshot->olap_tables.Find(id);
    const bool is_logged =
        partitions.empty() ||
        (logged != nullptr && std::ranges::count((*logged)->partitions, partitions[0]->id, &PartitionDef::id) > 0);
    // Once the term is over, they may yet turn out to have been logged.
    if (!is_logged && catalog_.StillLeads(term)) Drop(partitions);
    const std::lock_guard lock(mutex_);
    ForEachTablet(partitions, [&](const TabletDef& tablet) { unlogged_.erase(tablet.id); });
  });
  ForEachHolder(partitions, [&](const Backend& backend, const std::vector<int64_t>& tablets) {
    CreateOn(backend, tablets, *table.schema, query);
  });
  const std::vector<Backend> live = membership_.Live();
  ForEachTablet(partitions, [&](const TabletDef& tablet) {
    if (tracker_.Current(tablet, live).size() < olap::MajorityOf(tablet.backends.size()))
      Fail(ErrorCode::kBackendLost, "Too few of backends {} are alive to hold a new tablet",
           fmt::join(tablet.backends, ", "));
  });
  FaultPoint("create.before_log");
  return claim;
}

std::set<int64_t> ReplicaAdmin::Unlogged() const {
  const std::lock_guard lock(mutex_);
  return unlogged_;
}

void ReplicaAdmin::Drop(const std::vector<PartitionPtr>& partitions) {
  ForEachHolder(partitions, [&](const Backend& backend, const std::vector<int64_t>& tablets) {
    try {
      client_.DropReplicas(backend.control_address(), catalog_.ClusterId(), tablets);
    } catch (const Error& error) {
      LogInfo("Some replicas will be dropped later: {}", error.what());
    }
  });
}

void ReplicaAdmin::SendSchema(const OlapTableDef& table, const QueryState& query) {
  ForEachHolder(table.partitions, [&](const Backend& backend, const std::vector<int64_t>& tablets) {
    try {
      client_.SetSchema(backend.control_address(), tablets, *table.schema, membership_.PatienceWith(backend, query));
    } catch (const Error& error) {
      LogWarning("Some replicas will be indexed later: {}", error.what());
    }
  });
}

int64_t ReplicaAdmin::CatchUp(const OlapTableDef& table, const TabletDef& tablet, const Backend& backend,
                              const QueryState& query) {
  if (tablet.version == 0) {
    CreateOn(backend, {tablet.id}, *table.schema, query);
    return 0;
  }
  const std::vector<Backend> live = membership_.Live();
  std::vector<const Backend*> sources = tracker_.Current(tablet, live);
  std::erase_if(sources, [&](const Backend* source) { return source->id == backend.id; });
  if (sources.empty()) Fail(ErrorCode::kBackendLost, "No live replica of tablet {} has all of its writes", tablet.id);
  const size_t sound =
      std::ranges::count_if(sources, [&](const Backend* one) { return tracker_.IsSound(one->id, tablet); });
  const Backend& source = *sources[RandomBits() % (sound > 0 ? sound : sources.size())];
  const olap::CopyResult result =
      client_.CopyReplica(backend.control_address(), catalog_.ClusterId(), {tablet.id, tablet.version},
                          source.data_address(), membership_.PatienceWith(backend, query));
  tracker_.Record(backend.id, {&result.status, 1});
  return result.copied_bytes;
}

std::vector<Claim> ReplicaAdmin::CatchUpAndLock(const std::vector<int64_t>& tables, const TabletChoice& is_wanted,
                                                const Backend& backend, const QueryState& query) {
  constexpr int kMaxRoundsWithoutLock = 3;
  constexpr int64_t kShortRoundBytes = int64_t{4} << 20;
  const auto copy = [&] {
    int64_t bytes = 0;
    for (const int64_t id : tables) {
      const OlapTablePtr table = catalog_.snapshot()->OlapTable(id);
      for (const PartitionPtr& partition : table->partitions) {
        for (size_t bucket = 0; bucket < partition->tablets.size(); ++bucket) {
          if (is_wanted(partition->tablets[bucket], bucket))
            bytes += CatchUp(*table, partition->tablets[bucket], backend, query);
        }
      }
    }
    return bytes;
  };
  for (int round = 0; round < kMaxRoundsWithoutLock && copy() >= kShortRoundBytes; ++round) {
  }
  std::vector<Claim> locks;
  locks.reserve(tables.size());
  for (const int64_t id : tables) locks.push_back(locks_.Lock(id, query));
  copy();
  return locks;
}

void ReplicaAdmin::RaiseFence(const Backend& backend) {
  client_.RaiseFence(backend.control_address(), catalog_.ClusterId(), catalog_.NewIds(1));
}

}  // namespace trawl::fe
