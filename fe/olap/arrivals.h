#pragma once

#include <map>

#include "fe/catalog/olap_table_def.h"
#include "fe/olap/table_locks.h"

namespace trawl::fe {

// The moves that are under way. A write that began before a move was announced has not sent its rows to the new
// replica, so the move waits for it. Later writes do, so it never waits for those, nor they for it. Thread-safe.
class Arrivals {
 public:
  struct Announcement {
    Claim claim;  // withdraws it
    uint64_t moment;
  };
  struct Write {
    Claim claim;  // held until the write has ended
    std::vector<ReplicaMove> moves;
  };

  Announcement Announce(const ReplicaMove& move);
  bool HasWriteBefore(uint64_t moment, const std::vector<int64_t>& tables) const;
  std::set<int64_t> TablesExpectedOn(int64_t backend) const;

  // Read the table's replicas from the catalog only after this.
  Write BeginWrite(int64_t table);

 private:
  template <typename T>
  Claim Hold(std::map<uint64_t, T>& entries, T entry);

  mutable std::mutex mutex_;
  uint64_t moments_ = 0;                   // guarded by mutex_
  std::map<uint64_t, ReplicaMove> moves_;  // guarded by mutex_
  std::map<uint64_t, int64_t> writes_;     // guarded by mutex_; their tables
};

}  // namespace trawl::fe
