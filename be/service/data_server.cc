#include "be/service/data_server.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "core/base/error.h"
#include "core/net/grpc_security.h"
#include "core/rpc/completion_loop.h"

namespace trawl::be {

DataServer::DataServer(const Address& address, const Security& security, std::vector<rpc::AsyncService*> services)
    : services_(std::move(services)) {
  grpc::ServerBuilder builder;

  for (rpc::AsyncService* service : services_) builder.RegisterService(&service->service());
  queue_ = builder.AddCompletionQueue();
  server_ = StartServer(builder, address, "brpc_port", security);
  for (rpc::AsyncService* service : services_) service->Start(*queue_);
  thread_ = std::jthread([this] { rpc::RunCompletions(*queue_); });
}

DataServer::~DataServer() {
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  for (rpc::AsyncService* service : services_) service->Stop();
  queue_->Shutdown();
}

}  // namespace trawl::be
