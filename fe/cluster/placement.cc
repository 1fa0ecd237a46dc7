#include "fe/cluster/placement.h"

#include <algorithm>
#include <numeric>

#include "core/column/hash.h"

namespace trawl::fe {
namespace {

std::vector<size_t> Candidates(const Placeable& item, const std::vector<Backend>& backends) {
  std::vector<size_t> all(backends.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<size_t> local = all;
  std::erase_if(
      local, [&](size_t i) { return std::ranges::find_first_of(backends[i].ips, item.ips) == backends[i].ips.end(); });
  return local.empty() ? all : local;
}

}  // namespace

std::vector<size_t> Place(const std::vector<Placeable>& items, const std::vector<Backend>& backends) {
  std::vector<std::vector<size_t>> candidates;
  candidates.reserve(items.size());
  for (const Placeable& item : items) candidates.push_back(Candidates(item, backends));
  // Items with the fewest choices go first, so that the others can even out what those force.
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t item) { return candidates[item].size(); });

  std::vector<size_t> load(backends.size());
  std::vector<size_t> placed(items.size());
  for (const size_t item : order) {
    const uint64_t key = HashBytes(items[item].key);
    placed[item] = std::ranges::min(candidates[item], {}, [&](size_t backend) {
      return std::pair(load[backend], MixBits(key ^ MixBits(backends[backend].id)));
    });
    ++load[placed[item]];
  }
  return placed;
}

}  // namespace trawl::fe
