#include "fe/es/metadata_sync.h"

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
  std::vector<std::shared_ptr<RemoteIndex>> of_tables;  // held, so that they count as used
  catalog_.snapshot()->databases.ForEach([&](const std::string&, const DatabaseDef& database) {
    database.tables.ForEach([&](const std::string&, const std::shared_ptr<const TableDef>& table) {
      const EsOptions options = OptionsOf(table->properties, false);
      of_tables.push_back(ClusterFor(options)->Index(options.index, {}));
    });
  });
  const std::lock_guard lock(mutex_);
  for (auto it = clusters_.begin(); it != clusters_.end();) {
    Entry& entry = it->second;
    if (entry.round.valid() && entry.round.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      ++it;
    } else if (entry.cluster->DropUnusedIndices()) {
      entry.round = std::async(std::launch::async, [this, cluster = entry.cluster.get()] { cluster->Sync(rounds_); });
      ++it;
    } else {
      it = entry.cluster.use_count() == 1 ? clusters_.erase(it) : std::next(it);
    }
  }
}

}  // namespace trawl::fe
