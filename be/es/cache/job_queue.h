#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "be/es/cache/cached_reader.h"
#include "core/base/claim.h"
#include "core/base/waiters.h"

namespace trawl::be {

// Lets all of a scan's drivers work on the blocks of one shard. Whoever adds jobs also takes them until none is left,
// so none is lost if the others end. Thread-safe.
class JobQueue {
 public:
  // More jobs may come for as long as the result lives, which the queue outlives.
  Claim BeginSupplying() {
    const std::lock_guard lock(mutex_);
    ++suppliers_;
    return {this, [](JobQueue* queue) { queue->Change([queue] { --queue->suppliers_; }); }};
  }

  void Add(BlockJob job) {
    Change([&] { jobs_.push_back(std::move(job)); });
  }

  // Null if there is none.
  BlockJob Take() {
    const std::lock_guard lock(mutex_);
    if (jobs_.empty()) return nullptr;
    BlockJob job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  Poll Wait(const Waker& waker) {
    const std::lock_guard lock(mutex_);
    if (!jobs_.empty() || suppliers_ == 0) return jobs_.empty() ? Poll::kDone : Poll::kReady;
    waiters_.Add(waker);
    return Poll::kBlocked;
  }

 private:
  template <typename Work>
  void Change(Work work) {
    std::unique_lock lock(mutex_);
    work();
    lock.unlock();
    waiters_.WakeAll();
  }

  Waiters waiters_;
  std::mutex mutex_;
  std::deque<BlockJob> jobs_;  // guarded by mutex_
  int suppliers_ = 0;          // likewise
};

}  // namespace trawl::be
