#pragma once

#include <memory>
#include <string>

#include "be/service/query_runner.h"
#include "core/rpc/backend_status.h"

namespace trawl::be {

// Serves the two services of thrift/backend.thrift until destroyed. What it is given outlives it.
class ThriftServices {
 public:
  // `status` has the backend's other ports. Fails if it cannot listen.
  ThriftServices(const Address& heartbeat, const Security& security, const rpc::BackendStatus& status,
                 QueryRunner& runner, const OlapServices& olap);
  ~ThriftServices();

 private:
  class Server;
  std::unique_ptr<Server> backend_;
  std::unique_ptr<Server> heartbeat_;  // last, so that a backend is never seen alive before it is ready
};

}  // namespace trawl::be
