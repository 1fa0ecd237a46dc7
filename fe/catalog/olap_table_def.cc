#include "fe/catalog/olap_table_def.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::fe {

PartitionPtr OlapTableDef::FindPartition(std::string_view name) const {
  const auto found =
      std::ranges::find_if(partitions, [&](const PartitionPtr& one) { return EqualsIgnoringCase(one->name, name); });
  return found != partitions.end() ? *found : nullptr;
}

std::vector<PartitionPtr> OlapTableDef::Partitions(const std::vector<std::string>& names) const {
  std::set<PartitionPtr> named;
  for (const std::string& name : names) {
    if (*named.insert(FindPartition(name)).first) continue;
    std::vector<std::string> known(partitions.size());
    std::ranges::transform(partitions, known.begin(), &PartitionDef::name);
    Fail(ErrorCode::kUnknownPartition, "Unknown partition '{}'{}", Abbreviate(name), SuggestNearest(name, known));
  }
  std::vector<PartitionPtr> chosen = partitions;
  std::erase_if(chosen, [&](const PartitionPtr& partition) { return !names.empty() && !named.contains(partition); });
  return chosen;
}

void OlapTableDef::Move(const ReplicaMove& move) {
  if (move.tablet == 0 && move.bucket < colocation.size())
    std::ranges::replace(colocation[move.bucket], move.from, move.to);
  for (PartitionPtr& partition : partitions) {
    for (size_t bucket = 0; bucket < partition->tablets.size(); ++bucket) {
      if (!move.Covers(partition->tablets[bucket], bucket)) continue;
      PartitionDef moved = *partition;
      std::ranges::replace(moved.tablets[bucket].backends, move.from, move.to);
      partition = std::make_shared<const PartitionDef>(std::move(moved));
    }
  }
}

void OlapTableDef::Publish(const std::vector<int64_t>& tablets, int64_t version, int64_t time) {
  for (PartitionPtr& partition : partitions) {
    const auto first = std::ranges::lower_bound(tablets, partition->tablets.front().id);
    if (first == tablets.end() || *first > partition->tablets.back().id) continue;
    PartitionDef written = *partition;
    written.version_time = time;
    for (TabletDef& tablet : written.tablets) {
      if (std::ranges::binary_search(tablets, tablet.id)) tablet.version = version;
    }
    partition = std::make_shared<const PartitionDef>(std::move(written));
  }
}

}  // namespace trawl::fe
