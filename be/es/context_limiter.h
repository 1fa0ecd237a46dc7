#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/base/future.h"

namespace trawl::be {

// Caps the scrolls and points in time that this backend holds open on each node. Thread-safe; outlives its permits.
class ContextLimiter {
 public:
  // The right to one context, until the last copy is destroyed.
  using Permit = std::shared_ptr<void>;

  explicit ContextLimiter(int max_per_node) : max_per_node_(max_per_node) {}

  // First come, first served.
  Future<Permit> Acquire(const std::string& node);

 private:
  struct Node {
    int open = 0;
    std::deque<Future<Permit>> waiting;
  };

  Permit MakePermit(Node& node);
  void Release(Node& node);

  const int max_per_node_;
  std::mutex mutex_;
  std::map<std::string, Node> nodes_;  // guarded by mutex_
};

}  // namespace trawl::be
