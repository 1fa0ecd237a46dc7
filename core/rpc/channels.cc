#include "core/rpc/channels.h"

#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>

namespace trawl::rpc {

Channels::Channels(const Security& security) : security_(security), thread_([this] { RunCompletions(queue_); }) {
  // Debian's Abseil would keep a graph of all of gRPC's locking.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

// A cancelled call may still start its last operation, which a queue that is shut down does not allow.
Channels::~Channels() {
  while (in_use_.use_count() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  queue_.Shutdown();
}

std::shared_ptr<grpc::Channel> Channels::To(const Address& backend) {
  const std::string target = backend.ToString();
  const std::lock_guard lock(mutex_);
  std::shared_ptr<grpc::Channel>& channel = channels_[target];
  // A channel that has failed waits before it tries again, even if the backend is back.
  if (!channel || channel->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    // A fixed window: one that grows with the link's speed would be filled while a client is slow.
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1 << 20);
    channel =
        grpc::CreateCustomChannel(target, ClientCredentials(security_, security_.encrypts_internally()), arguments);
  }
  return channel;
}

}  // namespace trawl::rpc
