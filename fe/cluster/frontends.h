#pragma once

#include "fe/cluster/membership.h"
#include "fe/journal/election.h"

namespace trawl::fe {

// This frontend's place among the others. With no etcd it is alone, and leads. Thread-safe. What it is given outlives
// it.
class Frontends {
 public:
  // `election` is null if there is no etcd.
  Frontends(Frontend self, Election* election, CatalogStore& catalog, Membership& membership);

  // Makes this frontend known to the others, and has it follow them or lead.
  void Join();

  // Once it returns, the catalog has every change that any frontend had acknowledged when it was called.
  void CatchUp();
  // As of the last `CatchUp`.
  bool is_leader() const { return election_ == nullptr || catalog_.term() != 0; }

  // These ask etcd.
  std::optional<Election::Leader> Leader() const {
    return election_ != nullptr ? election_->CurrentLeader() : std::nullopt;
  }
  std::vector<Frontend> All() const { return election_ != nullptr ? election_->Members() : std::vector{self_}; }
  void Forget(const Address& rpc) const;

  const Frontend& self() const { return self_; }

 private:
  void Follow();

  Frontend self_;
  Election* const election_;
  CatalogStore& catalog_;
  Membership& membership_;
  Term logged_term_ = 0;  // for follower_'s thread
  std::optional<PeriodicTask> follower_;
};

}  // namespace trawl::fe
