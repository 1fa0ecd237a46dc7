#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "core/base/address.h"
#include "core/net/security.h"
#include "core/rpc/async_service.h"

namespace grpc {
class Server;
}

namespace trawl::be {

// Serves gRPC on brpc_port until destroyed.
class DataServer {
 public:
  // Fails if it cannot listen. `services` outlive it.
  DataServer(const Address& address, const Security& security, std::vector<rpc::AsyncService*> services);

  // Abort all queries first.
  ~DataServer();

 private:
  const std::vector<rpc::AsyncService*> services_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread thread_;
};

}  // namespace trawl::be
