#pragma once

#include <grpcpp/channel.h>

#include <map>
#include <mutex>
#include <thread>

#include "core/base/address.h"
#include "core/net/grpc_security.h"
#include "core/rpc/completion_loop.h"

namespace trawl::rpc {

// One gRPC connection to each backend, and the thread that completes calls on them. Thread-safe.
class Channels {
 public:
  // `security` outlives it.
  explicit Channels(const Security& security);
  Channels(const Channels&) = delete;
  Channels& operator=(const Channels&) = delete;
  // Waits until no call is left.
  ~Channels();

  std::shared_ptr<grpc::Channel> To(const Address& backend);
  // Every call needs this, or the other daemon will refuse it.
  void Authorize(grpc::ClientContext& call) const { ShowPass(security_, call); }
  grpc::CompletionQueue& queue() { return queue_; }

  template <typename Call>
  std::shared_ptr<Call> MakeCall() {
    return {new Call, [in_use = in_use_](Call* done) { delete done; }};
  }

 private:
  const Security& security_;
  const std::shared_ptr<int> in_use_ = std::make_shared<int>();
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<grpc::Channel>> channels_;  // guarded by mutex_
  grpc::CompletionQueue queue_;
  std::jthread thread_;
};

}  // namespace trawl::rpc
