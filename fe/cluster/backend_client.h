#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/exec/profile.h"
#include "core/net/security.h"
#include "core/olap/tablet_tasks.h"
#include "core/plan/fragment.h"
#include "core/rpc/backend_status.h"

namespace trawl::fe {

// The calls of thrift/backend.thrift, over pooled connections. Each blocks, and fails with kBackendLost if the
// backend does not answer. Thread-safe.
class BackendClient {
 public:
  // A call that may take long asks this now and then, and gives up once it is false.
  using Patience = std::function<bool()>;
  using Ids = std::vector<int64_t>;

  explicit BackendClient(const Security& security);
  ~BackendClient();

  rpc::BackendStatus Beat(const Address& heartbeat, const std::vector<std::string>& query_ids,
                          std::chrono::milliseconds timeout);
  // One task on several backends at once, each with its own assignment and patience.
  std::vector<std::optional<plan::EarlyResult>> StartTasks(const std::vector<Address>& backends, const plan::Task& task,
                                                           const std::vector<const plan::Assignment*>& assignments,
                                                           const std::vector<Patience>& patiences);
  void Feed(const Address& backend, const std::string& query_id, const load::Chunk& chunk, const Patience& patience);
  void EndFeed(const Address& backend, const std::string& query_id);
  // `take` is given the position and the profile of each backend that answers.
  void CloseQuery(const std::vector<Address>& backends, const std::string& query_id,
                  const std::function<void(size_t, Profile)>& take);

  Profile ReadProfile(const Address& backend, const std::string& query_id);

  std::vector<olap::ReplicaStatus> ListReplicas(const Address& backend, int64_t cluster);
  void CreateReplicas(const Address& backend, int64_t cluster, const Ids& tablets, const olap::Schema& schema,
                      const Patience& patience);
  void RaiseFence(const Address& backend, int64_t cluster, int64_t id);
  // By default, for tablets that will never be wanted again.
  void DropReplicas(const Address& backend, int64_t cluster, const Ids& tablets, int64_t decided_at = INT64_MAX);
  // Given patience, it waits for new indexes to be built.
  void SetSchema(const Address& backend, const Ids& tablets, const olap::Schema& schema, const Patience& patience);
  olap::CopyResult CopyReplica(const Address& backend, int64_t cluster, const olap::TabletVersion& wanted,
                               const Address& source, const Patience& patience);

  olap::CommitResult CommitWrite(const Address& backend, const olap::Commit& commit, const Patience& patience);
  void DiscardWrite(const Address& backend, const std::string& query_id);
  void Settle(const Address& backend, const std::vector<olap::Verdict>& verdicts);

  Batch DescribeCache(const Address& backend);
  Batch Sample(const Address& backend, const Ids& tablets, const std::vector<olap::Field>& fields, int rows);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
  const int64_t frontend_;  // names this process to the backends
};

}  // namespace trawl::fe
