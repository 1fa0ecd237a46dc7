#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/exec/profile.h"
#include "core/plan/fragment.h"
#include "core/rpc/backend_status.h"

namespace trawl::fe {

// The calls of thrift/backend.thrift, over pooled connections. Each blocks, and fails with kBackendLost if the
// backend does not answer. Thread-safe.
class BackendClient {
 public:
  BackendClient();
  ~BackendClient();

  rpc::BackendStatus Beat(const Address& heartbeat, const std::vector<std::string>& query_ids);
  void StartTask(const Address& backend, const plan::Task& task);
  Profile CloseQuery(const Address& backend, const std::string& query_id);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace trawl::fe
