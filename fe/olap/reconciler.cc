#include "fe/olap/reconciler.h"

#include <algorithm>
#include <unordered_map>

namespace trawl::fe {
namespace {

constexpr std::chrono::milliseconds kReviewEvery{500};
// With very many tablets, reviews come less often, so as to take no more than this share of the time.
constexpr int kRestPerWork = 50;
constexpr std::chrono::seconds kLongestRest{10};

}  // namespace

Reconciler::Reconciler(CatalogStore& catalog, const Membership& membership, BackendClient& client,
                       ReplicaTracker& tracker, ReplicaAdmin& admin, TableLocks& locks, const Arrivals& arrivals,
                       Balancer& balancer)
    : catalog_(catalog),
      membership_(membership),
      client_(client),
      tracker_(tracker),
      admin_(admin),
      locks_(locks),
      arrivals_(arrivals),
      balancer_(balancer),
      reviewer_(kReviewEvery, [this] { ReviewAll(); }),
      repairer_(kReviewEvery / 5, [this] { RepairAll(); }) {}

void Reconciler::ReviewAll() {
  const Clock::time_point start = Clock::now();
  if (start < next_review_) return;
  Clock::duration work{};
  for (const Backend& backend : membership_.Live()) {
    try {
      const Clock::time_point asked = Clock::now();
      const Term term = catalog_.term();
      const auto replicas = tracker_.Refresh(backend);
      if (replicas && term != 0) Review(backend, *replicas, term);
      if (replicas) work += Clock::now() - asked;
    } catch (const Error& error) {
      LogInfo("The replicas of backend {} will be reviewed again: {}", backend.id, error.what());
    }
  }
  needs_repair_ = true;
  next_review_ = start + std::min<Clock::duration>(work * kRestPerWork, kLongestRest);
}

void Reconciler::Review(const Backend& backend, const std::vector<olap::ReplicaStatus>& replicas, Term term) {
  // In this order, a tablet that was being created or moved here when it was listed is in one of these, and a move that
  // is in none will raise the backend's fence past `decided_at`.
  const int64_t decided_at = catalog_.PeekId();
  const std::set<int64_t> unlogged = admin_.Unlogged();
  const std::set<int64_t> arriving_tables = arrivals_.TablesExpectedOn(backend.id);
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  std::unordered_map<int64_t, const olap::ReplicaStatus*> unclaimed;
  for (const olap::ReplicaStatus& status : replicas) unclaimed[status.tablet] = &status;

  std::vector<olap::Verdict> verdicts;
  snapshot->olap_tables.ForEach([&](int64_t id, const OlapTablePtr& table) {
    std::vector<int64_t> with_old_schema;
    ForEachTablet(table->partitions, [&](const TabletDef& tablet) {
      if (std::ranges::count(tablet.backends, backend.id) == 0 && !arriving_tables.contains(id)) return;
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
  std::vector<int64_t> orphans;
  for (const auto& [tablet, status] : unclaimed) {
    // An id that was never given out means that the catalog is an old backup, and the rows may yet be wanted.
    if (!unlogged.contains(tablet) && tablet < snapshot->next_id) orphans.push_back(tablet);
  }

  // To a leader that has been deposed, its successor's work would look like leavings.
  if ((verdicts.empty() && orphans.empty()) || !catalog_.StillLeads(term)) return;
  if (!verdicts.empty()) client_.Settle(backend.control_address(), verdicts);
  if (!orphans.empty()) client_.DropReplicas(backend.control_address(), snapshot->cluster_id, orphans, decided_at);
}

void Reconciler::RepairAll() {
  if (!needs_repair_.exchange(false)) return;
  const Term term = catalog_.term();
  const std::vector<Backend> live = membership_.Live();
  if (term != 0) {
    catalog_.snapshot()->olap_tables.ForEach([&](int64_t id, const OlapTablePtr& table) {
      ForEachTablet(table->partitions, [&](const TabletDef& tablet) { Repair(id, tablet, live); });
    });
  }
  if (balancer_.Advance(term, work_)) needs_repair_ = true;
}

void Reconciler::Repair(int64_t table, const TabletDef& tablet, const std::vector<Backend>& live) {
  for (const Backend& backend : live) {
    if (std::ranges::count(tablet.backends, backend.id) == 0 || tracker_.IsSound(backend.id, tablet)) continue;
    const std::vector<const Backend*> current = tracker_.Current(tablet, live);
    const bool has_source = std::ssize(current) > std::ranges::count(current, &backend) || tablet.version == 0;
    if (!has_source || !tracker_.HasListed(backend.id) || work_.is_aborted()) continue;
    const auto is_wanting = [&](const TabletDef& now, size_t) {
      return now.id == tablet.id && std::ranges::count(now.backends, backend.id) > 0 &&
             !tracker_.IsSound(backend.id, now);
    };
    try {
      admin_.CatchUpAndLock({table}, is_wanting, backend, work_);
    } catch (const Error& error) {
      LogWarning("The replica of tablet {} on backend {} was not repaired: {}", tablet.id, backend.id, error.what());
    }
  }
}

}  // namespace trawl::fe
