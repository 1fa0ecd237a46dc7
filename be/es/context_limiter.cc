#include "be/es/context_limiter.h"

namespace trawl::be {

Future<ContextLimiter::Permit> ContextLimiter::Acquire(const std::string& node) {
  Future<Permit> permit;
  const std::lock_guard lock(mutex_);
  Node& counted = nodes_[node];
  if (counted.open < max_per_node_) {
    ++counted.open;
    permit.Set(MakePermit(counted));
  } else {
    counted.waiting.push_back(permit);
  }
  return permit;
}

ContextLimiter::Permit ContextLimiter::MakePermit(Node& node) {
  return {&node, [this](Node* released) { Release(*released); }};
}

void ContextLimiter::Release(Node& node) {
  std::unique_lock lock(mutex_);
  while (!node.waiting.empty() && node.waiting.front().IsAbandoned()) node.waiting.pop_front();
  if (node.waiting.empty()) {
    --node.open;
    return;
  }
  const Future<Permit> next = std::move(node.waiting.front());
  node.waiting.pop_front();
  lock.unlock();
  next.Set(MakePermit(node));
}

}  // namespace trawl::be
