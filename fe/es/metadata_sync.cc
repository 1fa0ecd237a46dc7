#include "fe/es/metadata_sync.h"

#include <set>

namespace trawl::fe {
namespace {

constexpr int kMaxRequestsPerNode = 16;

}  // namespace

MetadataSync::MetadataSync(const CatalogStore& catalog, std::chrono::seconds interval, int64_t default_timeout_ms)
    : catalog_(catalog),
      default_timeout_ms_(default_timeout_ms),
      http_(kMaxRequestsPerNode),
      rounds_("trawl-metadata-sync", INT64_MAX),
      timer_(interval, [this] { StartRounds(); }) {}

MetadataSync::~MetadataSync() { rounds_.Abort({ErrorCode::kCancelled, "The frontend is shutting down"}); }

std::shared_ptr<RemoteCluster> MetadataSync::ClusterFor(const EsOptions& options) {
  const std::lock_guard lock(mutex_);
  Entry& entry = clusters_[{options.connection, options.discovers_nodes}];
  if (!entry.cluster)
    entry.cluster = std::make_shared<RemoteCluster>(http_, options.connection, options.discovers_nodes);
  return entry.cluster;
}

void MetadataSync::StartRounds() {
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  std::set<std::shared_ptr<RemoteCluster>> named;       // no other is contacted: its password may be an old one
  std::vector<std::shared_ptr<RemoteIndex>> of_tables;  // held, so that they count as used
  snapshot->databases.ForEach([&](const std::string&, const DatabaseDef& database) {
    database.tables.ForEach([&](const std::string&, const std::shared_ptr<const TableDef>& table) {
      if (!table->is_external()) return;
      const EsOptions options = OptionsOf(table->properties, false);
      of_tables.push_back((*named.insert(ClusterFor(options)).first)->Index(options.index, {}));
    });
  });
  snapshot->catalogs.ForEach([&](const std::string&, const CatalogDef& catalog) {
    named.insert(ClusterFor(OptionsOf(catalog.properties, true)));
  });

  const std::lock_guard lock(mutex_);
  const auto is_idle = [](const Entry& entry) {
    return !entry.round.valid() || entry.round.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  std::erase_if(clusters_,
                [&](const auto& keyed) { return keyed.second.cluster.use_count() == 1 && is_idle(keyed.second); });
  for (auto& [key, entry] : clusters_) {
    if (!named.contains(entry.cluster) || !is_idle(entry) || !entry.cluster->DropUnusedIndices()) continue;
    entry.round = std::async(std::launch::async, [this, cluster = entry.cluster.get()] { cluster->Sync(rounds_); });
  }
}

}  // namespace trawl::fe
