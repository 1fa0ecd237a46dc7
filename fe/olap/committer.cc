#include "fe/olap/committer.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/log.h"
#include "core/base/parallel.h"

namespace trawl::fe {

// A live replica that is behind is not worth waiting for, unless the write needs it.
void Committer::EnsureMajority(const OlapTableDef& table, const TabletDef& tablet, const std::vector<Backend>& live,
                               const QueryState& query) {
  const auto has_majority = [&] {
    return tracker_.Current(tablet, live).size() >= olap::MajorityOf(tablet.backends.size());
  };
  if (has_majority()) return;
  tracker_.RefreshAll();
  for (const Backend& backend : live) {
    if (has_majority()) return;
    if (std::ranges::count(tablet.backends, backend.id) > std::ranges::count(tracker_.Current(tablet, live), &backend))
      admin_.CatchUp(table, tablet, backend, query);
  }
  if (!has_majority()) olap::FailWithoutMajority(tablet.id, tablet.backends.size(), "see SHOW BACKENDS");
}

PreparedVersion Committer::Prepare(const OlapTableDef& table, const StagedRows& staged, const QueryState& query) {
  std::set<int64_t> replaced;
  ForEachTablet(staged.replaced, [&](const TabletDef& tablet) { replaced.insert(tablet.id); });
  std::vector<Backend> live = membership_.Live();
  std::map<int64_t, const TabletDef*> written;
  std::map<int64_t, std::vector<olap::Commit::Tablet>> shares;  // by backend
  ForEachTablet(table.partitions, [&](const TabletDef& tablet) {
    const int64_t segments = staged.segments.contains(tablet.id) ? staged.segments.at(tablet.id) : 0;
    const bool replaces = tablet.version > 0 && replaced.contains(tablet.id);
    if (segments == 0 && !replaces) return;
    EnsureMajority(table, tablet, live, query);
    written[tablet.id] = &tablet;
    for (const int64_t backend : tablet.backends)
      shares[backend].push_back({tablet.id, tablet.version, segments, replaces});
  });
  for (const auto& [tablet, segments] : staged.segments) {
    if (!written.contains(tablet))
      Fail(ErrorCode::kUnknownPartition, "Nothing was written, as a partition was dropped meanwhile");
  }

  PreparedVersion prepared{catalog_.NewIds(1)};
  const std::string schema = table.schema->Encode();
  std::erase_if(live, [&](const Backend& backend) { return !shares.contains(backend.id); });
  std::vector<olap::CommitResult> results(live.size());
  ForEachInParallel(live.size(), live.size(), [&](size_t i) {
    const olap::Commit commit{query.id(), prepared.version, schema, shares.at(live[i].id)};
    try {
      results[i] = client_.CommitWrite(live[i].control_address(), commit, membership_.PatienceWith(live[i], query));
      tracker_.Record(live[i].id, results[i].committed);
    } catch (const Error& error) {
      for (const olap::Commit::Tablet& tablet : commit.tablets)
        results[i].refusals.push_back({tablet.id, error.code(), error.what()});
    }
  });
  query.ThrowIfAborted();

  std::map<int64_t, size_t> votes;
  std::map<int64_t, olap::CommitResult::Refusal> refusals;
  for (const olap::CommitResult& result : results) {
    for (const olap::ReplicaStatus& status : result.committed) ++votes[status.tablet];
    for (const olap::CommitResult::Refusal& refusal : result.refusals) {
      if (refusal.code != ErrorCode::kBackendLost || !refusals.contains(refusal.tablet))
        refusals[refusal.tablet] = refusal;
    }
  }
  for (const auto& [id, tablet] : written) {
    prepared.tablets.push_back(id);
    if (votes[id] >= olap::MajorityOf(tablet->backends.size())) continue;
    if (refusals[id].code != ErrorCode::kBackendLost) throw Error(refusals[id].code, refusals[id].message);
    olap::FailWithoutMajority(id, tablet->backends.size(), refusals[id].message);
  }
  return prepared;
}

void Committer::Discard(const std::string& query_id) {
  const std::vector<Backend> live = membership_.Live();
  ForEachInParallel(live.size(), live.size(), [&](size_t i) {
    try {
      client_.DiscardWrite(live[i].control_address(), query_id);
    } catch (const Error& error) {  // its lease will run out
      LogInfo("Could not discard write {}: {}", query_id, error.what());
    }
  });
}

}  // namespace trawl::fe
