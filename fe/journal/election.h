#pragma once

#include <optional>

#include "core/base/address.h"
#include "core/base/periodic_task.h"
#include "fe/journal/etcd_client.h"
#include "fe/journal/journal.h"

namespace trawl::fe {

struct Frontend {
  Address rpc;  // which names it
  int query_port = 0;
  int http_port = 0;
  std::string version;
  bool is_alive = true;
  bool is_leader = false;
};

// This frontend's lease in etcd, and its bid to lead. The leader is whoever holds one key, which goes with its lease;
// the revision at which that key was made is its term. Thread-safe. `etcd` outlives it.
class Election {
 public:
  static constexpr const char* kLeaderKey = "leader";

  struct Leader {
    Term term;
    Address rpc;
  };

  Election(EtcdClient& etcd, Frontend self) : etcd_(etcd), self_(std::move(self)) {}
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;
  // Another can then lead at once.
  ~Election();

  // Joins the others, and from then on keeps its lease, and leads whenever no one does.
  void Start();

  // 0 unless the leader's key, as it was just read, is this frontend's.
  Term OwnTerm(const std::vector<EtcdClient::Entry>& leader_key) const;
  // Gives up the lease, and so any term.
  void Resign() { lease_ = 0; }

  // These ask etcd.
  std::optional<Leader> CurrentLeader();
  // All that have ever joined, and have not been forgotten.
  std::vector<Frontend> Members();
  // Fails unless it is a member, and dead.
  void Forget(const Address& rpc);

 private:
  void Tend();

  EtcdClient& etcd_;
  const Frontend self_;
  std::atomic<int64_t> lease_ = 0;
  int64_t granted_ = 0;  // the last lease, which may have been given up; for Tend
  std::optional<PeriodicTask> timer_;
};

}  // namespace trawl::fe
