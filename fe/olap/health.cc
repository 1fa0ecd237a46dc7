#include "fe/olap/health.h"

#include <algorithm>

#include "core/olap/write.h"

namespace trawl::fe {
namespace {

struct Findings {
  std::vector<std::string> red;
  std::vector<std::string> yellow;
};

void AssessFrontends(const Frontends& frontends, Findings& findings) {
  try {
    const std::vector<Frontend> all = frontends.All();
    if (std::ranges::none_of(all, &Frontend::is_leader)) findings.red.emplace_back("No frontend leads");
    for (const Frontend& frontend : all) {
      if (!frontend.is_alive) findings.yellow.push_back(fmt::format("Frontend {} is dead", frontend.rpc.ToString()));
    }
  } catch (const Error& error) {
    findings.red.emplace_back(error.what());
  }
}

void AssessBackends(const Membership& membership, const ReplicaTracker& tracker, Findings& findings) {
  const std::vector<Backend> all = membership.All();
  if (std::ranges::none_of(all, &Backend::is_alive)) findings.red.emplace_back("No backend is alive");
  for (const Backend& backend : all) {
    const std::string problem = !backend.is_alive                ? "is dead"
                                : backend.is_leaving             ? "is being decommissioned"
                                : !tracker.HasListed(backend.id) ? "does not list its replicas"
                                                                 : "";
    if (!problem.empty())
      findings.yellow.push_back(fmt::format("Backend {} {}", backend.heartbeat.ToString(), problem));
  }
}

void AssessTablets(const Snapshot& catalog, const std::vector<Backend>& live, const ReplicaTracker& tracker,
                   Findings& findings) {
  struct Tally {
    std::string_view problem;
    std::vector<std::string>& findings;
    int64_t tablets = 0;
    std::string example;
  };
  std::array tallies = {Tally{"no live replica that is current and sound", findings.red},
                        Tally{"too few live replicas to be written", findings.red},
                        Tally{"a replica that is dead, behind or damaged", findings.yellow}};
  catalog.databases.ForEach([&](const std::string& database, const DatabaseDef& held) {
    held.tables.ForEach([&](const std::string& name, const std::shared_ptr<const TableDef>& table) {
      if (table->olap_id == 0) return;
      ForEachTablet(catalog.OlapTable(table->olap_id)->partitions, [&](const TabletDef& tablet) {
        const std::vector<const Backend*> current = tracker.Current(tablet, live);
        const size_t sound =
            std::ranges::count_if(current, [&](auto* one) { return tracker.IsSound(one->id, tablet); });
        if (sound == tablet.backends.size()) return;
        Tally& tally = tallies[sound == 0 ? 0 : current.size() < olap::MajorityOf(tablet.backends.size()) ? 1 : 2];
        if (tally.tablets++ == 0) tally.example = fmt::format("tablet {} of {}.{}", tablet.id, database, name);
      });
    });
  });
  for (const Tally& tally : tallies) {
    if (tally.tablets == 0) continue;
    tally.findings.push_back(fmt::format("{} {} {}, such as {}", tally.tablets,
                                         tally.tablets == 1 ? "tablet has" : "tablets have", tally.problem,
                                         tally.example));
  }
}

}  // namespace

Health AssessHealth(const Snapshot& catalog, const Frontends& frontends, const Membership& membership,
                    const ReplicaTracker& tracker) {
  Findings findings;
  AssessFrontends(frontends, findings);
  AssessBackends(membership, tracker, findings);
  AssessTablets(catalog, membership.Live(), tracker, findings);
  using enum Health::Status;
  Health health{!findings.red.empty() ? kRed : !findings.yellow.empty() ? kYellow : kGreen, findings.red};
  health.reasons.insert(health.reasons.end(), findings.yellow.begin(), findings.yellow.end());
  return health;
}

}  // namespace trawl::fe
