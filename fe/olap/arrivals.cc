#include "fe/olap/arrivals.h"

#include <algorithm>

namespace trawl::fe {

// The caller holds mutex_.
template <typename T>
Claim Arrivals::Hold(std::map<uint64_t, T>& entries, T entry) {
  entries[++moments_] = std::move(entry);
  return {this, [this, &entries, moment = moments_](void*) {
            const std::lock_guard lock(mutex_);
            entries.erase(moment);
          }};
}

Arrivals::Announcement Arrivals::Announce(const ReplicaMove& move) {
  const std::lock_guard lock(mutex_);
  return {Hold(moves_, move), moments_};
}

bool Arrivals::HasWriteBefore(uint64_t moment, const std::vector<int64_t>& tables) const {
  const std::lock_guard lock(mutex_);
  return std::any_of(writes_.begin(), writes_.lower_bound(moment),
                     [&](const auto& write) { return std::ranges::count(tables, write.second) > 0; });
}

std::set<int64_t> Arrivals::TablesExpectedOn(int64_t backend) const {
  const std::lock_guard lock(mutex_);
  std::set<int64_t> tables;
  for (const auto& [moment, move] : moves_) {
    if (move.to == backend) tables.insert(move.tables.begin(), move.tables.end());
  }
  return tables;
}

Arrivals::Write Arrivals::BeginWrite(int64_t table) {
  const std::lock_guard lock(mutex_);
  Write write{Hold(writes_, table)};
  for (const auto& [moment, move] : moves_) {
    if (std::ranges::count(move.tables, table) > 0) write.moves.push_back(move);
  }
  return write;
}

}  // namespace trawl::fe
