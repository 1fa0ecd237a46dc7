#include "fe/olap/balancer.h"

#include <algorithm>

#include "core/base/fault_point.h"

namespace trawl::fe {
namespace {

constexpr size_t kMovesAtOnce = 32;
constexpr std::chrono::seconds kLongestShunning{300};

}  // namespace

bool Balancer::Advance(Term term, const QueryState& work) {
  std::erase_if(pending_, [&](const Pending& pending) { return pending.term != term; });
  if (term == 0) return false;
  BeginMoves(term);
  bool has_moved = false;
  std::erase_if(pending_, [&](const Pending& pending) {
    const ReplicaMove& move = pending.move;
    if (arrivals_.HasWriteBefore(pending.announcement.moment, move.tables)) return false;
    try {
      Finish(pending, work);
      has_moved = true;
      shunned_.erase(move.to);
    } catch (const Error& error) {
      LogWarning("A replica was not moved from backend {} to {}: {}", move.from, move.to, error.what());
      if (Shunning& shunning = shunned_[move.to]; shunning.until < Clock::now())
        shunning = {Clock::now() + shunning.next, std::min(2 * shunning.next, kLongestShunning)};
    }
    return true;
  });
  DropDrainedBackends();
  return has_moved;
}

// Those with no move under way.
std::vector<MovableFamily> Balancer::IdleFamilies(const Snapshot& snapshot, const std::vector<Backend>& live) {
  std::set<int64_t> busy;
  for (const Pending& pending : pending_) busy.insert(pending.move.tables.begin(), pending.move.tables.end());
  const auto unsound_before = std::exchange(unsound_since_, {});
  const auto examine = [&](const TabletDef& tablet, Movable& movable) {
    const size_t current = tracker_.Current(tablet, live).size();
    movable.has_source &= current > 0 || tablet.version == 0;
    movable.is_whole &= current == tablet.backends.size();
    for (const int64_t backend : tablet.backends) {
      if (tracker_.IsSound(backend, tablet) || std::ranges::count(live, backend, &Backend::id) == 0) continue;
      const auto known = unsound_before.find({tablet.id, backend});
      const Clock::time_point since = known != unsound_before.end() ? known->second : Clock::now();
      unsound_since_[{tablet.id, backend}] = since;
      const bool has_other_source =
          std::ranges::any_of(tablet.backends, [&](int64_t other) { return tracker_.IsSound(other, tablet); });
      if (has_other_source && since + repair_delay_ < Clock::now()) movable.ailing = backend;
    }
  };

  std::vector<MovableFamily> families;
  for (const std::vector<OlapTablePtr>& tables : snapshot.OlapFamilies()) {
    std::vector<int64_t> ids(tables.size());
    std::ranges::transform(tables, ids.begin(), &OlapTableDef::id);
    if (std::ranges::find_first_of(ids, busy) != ids.end()) continue;
    MovableFamily& family = families.emplace_back();
    const OlapTableDef& first = *tables[0];
    if (first.colocation.empty()) {
      ForEachTablet(first.partitions, [&](const TabletDef& tablet) {
        examine(tablet, family.emplace_back(Movable{{ids, tablet.id}, tablet.backends}));
      });
    }
    for (size_t bucket = 0; bucket < first.colocation.size(); ++bucket) {
      Movable& movable = family.emplace_back(Movable{{ids, 0, bucket}, first.colocation[bucket], 0});
      for (const OlapTablePtr& table : tables) {
        movable.tablets += std::ssize(table->partitions);
        for (const PartitionPtr& partition : table->partitions) examine(partition->tablets[bucket], movable);
      }
    }
  }
  return families;
}

void Balancer::BeginMoves(Term term) {
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  membership_.FollowCatalog();  // or a backend that was just added would be taken for one that has been dropped
  std::set<int64_t> kept;
  std::set<int64_t> targets;
  for (const Backend& backend : membership_.All()) {
    if (backend.is_leaving || (!backend.is_alive && Clock::now() >= backend.last_seen + repair_delay_)) continue;
    kept.insert(backend.id);
    if (backend.is_alive && tracker_.HasListed(backend.id) && shunned_[backend.id].until < Clock::now())
      targets.insert(backend.id);
  }
  const size_t room = kMovesAtOnce - std::min(pending_.size(), kMovesAtOnce - 1);
  for (const ReplicaMove& move : PlanMoves(IdleFamilies(*snapshot, membership_.Live()), kept, targets, room))
    pending_.push_back({move, arrivals_.Announce(move), term});
}

void Balancer::Finish(const Pending& pending, const QueryState& work) {
  const ReplicaMove& move = pending.move;
  const std::vector<Backend> live = membership_.Live();
  const auto to = std::ranges::find(live, move.to, &Backend::id);
  if (to == live.end()) Fail(ErrorCode::kBackendLost, "That backend is dead");
  admin_.RaiseFence(*to);
  const auto is_moved = [&](const TabletDef& tablet, size_t bucket) { return move.Covers(tablet, bucket); };
  const std::vector<Claim> locks = admin_.CatchUpAndLock(move.tables, is_moved, *to, work);
  FaultPoint("move.before_log");
  catalog_.MoveReplicas(move, pending.term);
  FaultPoint("move.logged");
}

// One that is alive is first left to delete its files.
void Balancer::DropDrainedBackends() {
  for (const Backend& backend : membership_.All()) {
    if (!backend.is_leaving || catalog_.snapshot()->TabletOn(backend.id) != nullptr) continue;
    if (backend.is_alive && tracker_.UsageOf(backend.id).replicas > 0) continue;
    catalog_.DropBackends({backend.heartbeat});
    membership_.FollowCatalog();
  }
}

}  // namespace trawl::fe
