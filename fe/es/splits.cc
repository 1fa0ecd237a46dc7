#include "fe/es/splits.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "fe/cluster/placement.h"

namespace trawl::fe {
namespace {

// A driver mostly waits for its server, so there may be more of them than workers.
constexpr size_t kMinDrivers = 4;

std::vector<std::string> IpsOf(const Layout::Copy& copy, const ClusterFacts& facts) {
  const auto node = facts.nodes.find(copy.node);
  return node != facts.nodes.end() ? std::vector{copy.ip, node->second.ip} : std::vector{copy.ip};
}

// The copy beside the backend, or else one that spreads the shards over the nodes. Empty to go through `hosts`.
std::string NodeUrl(const Layout::Shard& shard, const ClusterFacts& facts, const Backend& backend) {
  std::string url;
  for (size_t i = 0; i < shard.copies.size(); ++i) {
    const Layout::Copy& copy = shard.copies[(i + shard.number) % shard.copies.size()];
    const auto node = facts.nodes.find(copy.node);
    if (node == facts.nodes.end() || !*node->second.is_reachable) continue;
    const bool is_local = std::ranges::find_first_of(backend.ips, IpsOf(copy, facts)) != backend.ips.end();
    if (is_local) return node->second.url;
    if (url.empty()) url = node->second.url;
  }
  return url;
}

// Every shard of the table is placed, read or not, so that a shard's backend does not depend on the query.
std::vector<size_t> PlaceAll(const Layout& layout, const ClusterFacts& facts, const std::vector<Backend>& backends) {
  std::vector<Placeable> items;
  for (const Layout::Index& index : layout.indices) {
    if (index.shards.empty()) items.push_back({index.name});
    for (const Layout::Shard& shard : index.shards) {
      Placeable& item = items.emplace_back(Placeable{fmt::format("{}/{}", index.name, shard.number)});
      for (const Layout::Copy& copy : shard.copies) std::ranges::move(IpsOf(copy, facts), std::back_inserter(item.ips));
    }
  }
  return Place(items, backends);
}

}  // namespace

ScanPlan::Shares MakeSplits(const Layout& layout, const ClusterFacts& facts, const es::Scan& scan,
                            const std::vector<Backend>& backends) {
  if (scan.indices.empty()) return {};
  if (backends.empty()) FailWithoutBackends();
  const std::vector<size_t> placed = PlaceAll(layout, facts, backends);
  ScanPlan::Shares shares;
  const auto add = [&](es::Split split, const Backend& backend) {
    ScanPlan::Share& share = shares[backend.id];
    share.drivers = std::min(share.splits.size() + 1, std::max<size_t>(backend.status.workers, kMinDrivers));
    if (scan.indices[0].uses_cache())
      share.drivers = std::max<size_t>(share.drivers, backend.DriversAmong(placed.size()));
    return &share.splits.emplace_back(std::move(split));
  };
  size_t item = 0;
  size_t position = 0;  // the scan's indices are some of the layout's, in the same order
  for (const Layout::Index& index : layout.indices) {
    const size_t first_item = std::exchange(item, item + std::max<size_t>(index.shards.size(), 1));
    if (position == scan.indices.size() || scan.indices[position].name != index.name) continue;
    const bool is_whole = index.shards.empty() || es::ReadsHits(scan.indices[position].shortcut);
    if (index.shards.empty()) add({position}, backends[placed[first_item]]);
    es::Split* split = nullptr;
    for (size_t i = 0; i < index.shards.size(); ++i) {
      const Backend& backend = backends[placed[first_item + i]];
      if (i == 0 || !is_whole)
        split = add({position,
                     {},
                     NodeUrl(index.shards[i], facts, backend),
                     index.shards[i].primary_node,
                     index.shards[i].allocation},
                    backend);
      split->shards.push_back(index.shards[i].number);
    }
    ++position;
  }
  return shares;
}

}  // namespace trawl::fe
