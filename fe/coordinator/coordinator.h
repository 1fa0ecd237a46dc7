#pragma once

#include <functional>
#include <map>

#include "core/exec/query_state.h"
#include "core/rpc/exchange_client.h"
#include "fe/cluster/membership.h"
#include "fe/coordinator/distributed_plan.h"

namespace trawl::fe {

// By backend id; 0 is the frontend.
using Profiles = std::map<int64_t, Profile>;

// Runs distributed plans. Thread-safe.
class Coordinator {
 public:
  // Hands over a load's file, a chunk at a time.
  using Feeder = std::function<void(const std::function<void(load::Chunk)>& send)>;

  Coordinator(Membership& membership, BackendClient& backends, const Security& security)
      : membership_(membership), backends_(backends), exchange_(security) {}

  // Runs the plan's root on this thread, and hands each batch of the result to `consume`, which may block for as long
  // as it likes: the backends then wait too. However it ends, the query is closed on every backend, and `profiles`
  // filled.
  void Run(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query,
           const std::function<void(const Batch&)>& consume, Profiles& profiles, const Feeder& feed = nullptr);

  // Of a plan that is running, from the backends that answer.
  Profiles ProfilesSoFar(const DistributedPlan& plan, const QueryState& query);

 private:
  // How far one plan has come.
  struct Progress {
    std::map<int64_t, Backend> participants;  // those on which the query is open
    plan::Assignment root_assignment;
    Sources early_streams;
    Profiles& profiles;
  };

  void Start(const PlacedFragment& placed, bool is_whole_query, const QueryState& query, Progress& progress);

  void Feed(const PlacedFragment& readers, const QueryState& query, const Feeder& feed);
  void RunRoot(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query, Progress& progress,
               const std::function<void(const Batch&)>& consume);
  void Close(const QueryState& query, Progress& progress);

  Membership& membership_;
  BackendClient& backends_;
  rpc::ExchangeClient exchange_;
};

}  // namespace trawl::fe
