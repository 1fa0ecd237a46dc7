#pragma once

#include <deque>
#include <set>

#include "be/olap/replica_client.h"
#include "core/olap/write.h"

namespace trawl::be {

// Sends one driver's segments to their replicas. It goes on without a backend that fails, for as long as each tablet
// has a majority. What it is given outlives it.
class SegmentSender {
 public:
  SegmentSender(const olap::Write& write, ReplicaClient& client) : write_(write), client_(client) {}

  bool HasMajority(const olap::Write::Tablet& tablet) const;

  void Send(const olap::Write::Tablet& tablet, const ReplicaClient::Segment& segment);

  // Whether more than so many bytes are still on their way.
  bool IsSendingMoreThan(size_t bytes, const Waker& waker);

 private:
  struct Sent {
    const olap::Write::Tablet* tablet;
    int64_t backend;
    size_t bytes;
    Future<ReplicaClient::Reply> reply;
  };

  bool IsUsable(int64_t backend) const { return write_.backends.contains(backend) && !failed_.contains(backend); }
  void CheckMajority(const olap::Write::Tablet& tablet) const;

  const olap::Write& write_;
  ReplicaClient& client_;
  std::deque<Sent> in_flight_;
  size_t bytes_in_flight_ = 0;
  std::set<int64_t> failed_;
  std::string last_failure_ = "see SHOW BACKENDS";
};

}  // namespace trawl::be
