#include "fe/olap/reconciler.h"

#include <algorithm>
#include <optional>
#include <set>

namespace trawl::fe {
namespace {

constexpr std::chrono::milliseconds kReviewEvery{500};
// With very many tablets, reviews come less often, so as to take no more than this share of the time.
constexpr int kRestPerWork = 50;
constexpr std::chrono::seconds kLongestRest{10};

// Writes wait for the last round of a copy, so that comes once the rounds have become short.
constexpr int kMaxRoundsWithoutLock = 3;
constexpr int64_t kShortRoundBytes = int64_t{4} << 20;

const TabletDef* FindTablet(const OlapTableDef& table, int64_t id) {
  const TabletDef* found = nullptr;
  ForEachTablet(table.partitions, [&](const TabletDef& tablet) { found = tablet.id == id ? &tablet : found; });
  return found;
}

}  // namespace

Reconciler::Reconciler(CatalogStore& catalog, const Membership& membership, BackendClient& client,
                       ReplicaTracker& tracker, ReplicaAdmin& admin, TableLocks& locks)
    : catalog_(catalog),
      membership_(membership),
      client_(client),
      tracker_(tracker),
      admin_(admin),
      locks_(locks),
      reviewer_(kReviewEvery, [this] { ReviewAll(); }),
      repairer_(kReviewEvery / 5, [this] { RepairAll(); }) {}

void Reconciler::ReviewAll() {
  const Clock::time_point start = Clock::now();
  if (start < next_review_) return;
  for (const Backend& backend : membership_.Live()) {
    try {
      if (const auto replicas = tracker_.Refresh(backend)) Review(backend, *replicas);
    } catch (const Error& error) {
      LogInfo("The replicas of backend {} will be reviewed again: {}", backend.id, error.what());
    }
  }
  needs_repair_ = true;
  next_review_ = start + std::min<Clock::duration>((Clock::now() - start) * kRestPerWork, kLongestRest);
}

void Reconciler::Review(const Backend& backend, const std::vector<olap::ReplicaStatus>& replicas) {
  // In this order, a tablet that was being created when it was listed is in one or the other.
  const std::set<int64_t> unlogged = admin_.Unlogged();
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  std::unordered_map<int64_t, const olap::ReplicaStatus*> unclaimed;
  for (const olap::ReplicaStatus& status : replicas) unclaimed[status.tablet] = &status;

  std::vector<olap::Verdict> verdicts;
  snapshot->olap_tables.ForEach([&](int64_t id, const OlapTablePtr& table) {
    std::vector<int64_t> with_old_schema;
    ForEachTablet(table->partitions, [&](const TabletDef& tablet) {
      const auto listed = unclaimed.extract(tablet.id);
      if (listed.empty()) return;
      const olap::ReplicaStatus& status = *listed.mapped();
      if (status.schema_version < table->schema->version) with_old_schema.push_back(tablet.id);
      if (status.is_settled || status.version < tablet.version) return;
      // While the lock is free, no commit is between its replicas and the log.
      const auto is_still_current = [&] { return catalog_.snapshot()->OlapTable(id) == table; };
      if (const Claim lock = status.version > tablet.version ? locks_.TryLock(id) : nullptr;
          status.version == tablet.version || (lock && is_still_current())) {
        verdicts.push_back({tablet.id, status.version, tablet.version});
      }
    });
    if (!with_old_schema.empty())
      client_.SetSchema(backend.control_address(), with_old_schema, *table->schema, nullptr);
  });
  if (!verdicts.empty()) client_.Settle(backend.control_address(), verdicts);

  std::vector<int64_t> orphans;
  for (const auto& [tablet, status] : unclaimed) {
    // An id that was never given out means that the catalog is an old backup, and the rows may yet be wanted.
    if (!unlogged.contains(tablet) && tablet < snapshot->next_id) orphans.push_back(tablet);
  }
  if (!orphans.empty()) client_.DropReplicas(backend.control_address(), snapshot->cluster_id, orphans);
}

void Reconciler::RepairAll() {
  if (!needs_repair_.exchange(false)) return;
  const std::vector<Backend> live = membership_.Live();
  catalog_.snapshot()->olap_tables.ForEach([&](int64_t id, const OlapTablePtr& table) {
    ForEachTablet(table->partitions, [&](const TabletDef& tablet) {
      const std::vector<const Backend*> current = tracker_.Current(tablet, live);
      if (current.size() == tablet.backends.size() || (current.empty() && tablet.version > 0)) return;
      for (const Backend& backend : live) {
        const bool is_behind = std::ranges::count(tablet.backends, backend.id) > std::ranges::count(current, &backend);
        if (is_behind && tracker_.HasListed(backend.id) && !work_.is_aborted()) Repair(id, tablet.id, backend);
      }
    });
  });
}

void Reconciler::Repair(int64_t table, int64_t tablet, const Backend& backend) {
  const auto copy = [&] {
    const OlapTablePtr now = catalog_.snapshot()->OlapTable(table);
    const TabletDef* found = FindTablet(*now, tablet);
    const std::optional<olap::ReplicaStatus> status = tracker_.Find(backend.id, tablet);
    const bool is_behind = found != nullptr && (!status || status->version < found->version);
    return is_behind ? std::optional(admin_.CatchUp(*now, *found, backend, work_)) : std::nullopt;
  };
  try {
    for (int round = 0; round < kMaxRoundsWithoutLock; ++round) {
      const std::optional<int64_t> bytes = copy();
      if (!bytes) return;
      if (round > 0 && *bytes < kShortRoundBytes) break;
    }
    const Claim lock = locks_.Lock(table, work_);
    copy();
  } catch (const Error& error) {
    LogWarning("The replica of tablet {} on backend {} is still behind: {}", tablet, backend.id, error.what());
  }
}

}  // namespace trawl::fe
