#pragma once

namespace grpc {
class Service;
class ServerCompletionQueue;
}  // namespace grpc

namespace trawl::rpc {

// A gRPC service whose operations are tagged as completion_loop.h says.
class AsyncService {
 public:
  virtual ~AsyncService() = default;

  virtual grpc::Service& service() = 0;

  // Begins to take calls.
  virtual void Start(grpc::ServerCompletionQueue& queue) = 0;

  // The server has shut down. Once this returns, nothing more may be put on the queue.
  virtual void Stop() {}
};

}  // namespace trawl::rpc
