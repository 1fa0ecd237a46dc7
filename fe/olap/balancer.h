#pragma once

#include "fe/olap/arrivals.h"
#include "fe/olap/move_planner.h"
#include "fe/olap/replica_admin.h"

namespace trawl::fe {

// Moves replicas off backends that are lost or leaving, and onto those that have few. For one thread. What it is given
// outlives it.
class Balancer {
 public:
  // A backend is lost once it has been dead for `repair_delay`, and a replica once it has gone unrepaired for that
  // long.
  Balancer(CatalogStore& catalog, Membership& membership, const ReplicaTracker& tracker, ReplicaAdmin& admin,
           Arrivals& arrivals, std::chrono::seconds repair_delay)
      : catalog_(catalog),
        membership_(membership),
        tracker_(tracker),
        admin_(admin),
        arrivals_(arrivals),
        repair_delay_(repair_delay) {}

  // Begins some moves, and finishes those that it can. Returns whether it finished any. `term` is 0 on a follower.
  bool Advance(Term term, const QueryState& work);

 private:
  using Clock = std::chrono::steady_clock;

  struct Pending {
    ReplicaMove move;
    Arrivals::Announcement announcement;
    Term term;
  };

  // Of a backend onto which a move has failed.
  struct Shunning {
    Clock::time_point until;
    std::chrono::seconds next{2};
  };

  std::vector<MovableFamily> IdleFamilies(const Snapshot& snapshot, const std::vector<Backend>& live);
  void BeginMoves(Term term);
  void Finish(const Pending& pending, const QueryState& work);
  void DropDrainedBackends();

  CatalogStore& catalog_;
  Membership& membership_;
  const ReplicaTracker& tracker_;
  ReplicaAdmin& admin_;
  Arrivals& arrivals_;
  const std::chrono::seconds repair_delay_;
  std::vector<Pending> pending_;
  std::map<int64_t, Shunning> shunned_;                                     // by backend
  std::map<std::pair<int64_t, int64_t>, Clock::time_point> unsound_since_;  // by tablet and live backend
};

}  // namespace trawl::fe
