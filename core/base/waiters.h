#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "core/base/future.h"

namespace trawl {

// Those who wait for work that any of them may drive on. The last to have done so may have left, so all are woken.
// Thread-safe.
class Waiters {
 public:
  void Add(const Waker& waker) {
    const std::lock_guard lock(mutex_);
    wakers_.push_back(waker);
  }

  void WakeAll() {
    std::unique_lock lock(mutex_);
    const std::vector<Waker> wakers = std::exchange(wakers_, {});
    lock.unlock();
    for (const Waker& waker : wakers) waker();
  }

 private:
  std::mutex mutex_;
  std::vector<Waker> wakers_;  // guarded by mutex_
};

}  // namespace trawl
