#include "be/service/data_server.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "core/base/error.h"
#include "core/rpc/completion_loop.h"

namespace trawl::be {

DataServer::DataServer(const Address& address, std::vector<rpc::AsyncService*> services)
    : services_(std::move(services)) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials());
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(INT32_MAX);
  for (rpc::AsyncService* service : services_) builder.RegisterService(&service->service());
  queue_ = builder.AddCompletionQueue();
  server_ = builder.BuildAndStart();
  if (!server_) Fail(ErrorCode::kOther, "cannot listen on {}; set another brpc_port", address.ToString());
  for (rpc::AsyncService* service : services_) service->Start(*queue_);
  thread_ = std::jthread([this] { rpc::RunCompletions(*queue_); });
}

DataServer::~DataServer() {
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  for (rpc::AsyncService* service : services_) service->Stop();
  queue_->Shutdown();
}

}  // namespace trawl::be
