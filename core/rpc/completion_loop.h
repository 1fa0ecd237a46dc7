#pragma once

#include <grpcpp/completion_queue.h>

#include <functional>
#include <memory>

namespace trawl::rpc {

// gRPC's own callback API sleeps between polls of an idle queue, which would add up to 100 ms to a small query. So
// operations are tagged with functions, and one thread of ours runs those.
using Completion = std::function<void(bool ok)>;

inline void* Tag(Completion completion) { return std::make_unique<Completion>(std::move(completion)).release(); }

// Returns when the queue has been shut down and drained.
inline void RunCompletions(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  while (queue.Next(&tag, &ok)) (*std::unique_ptr<Completion>(static_cast<Completion*>(tag)))(ok);
}

}  // namespace trawl::rpc
