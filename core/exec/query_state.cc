#include "core/exec/query_state.h"

#include <thread>
#include <utility>

namespace trawl {

void QueryState::Abort(const Error& reason) {
  std::unique_lock lock(mutex_);
  if (reason_) return;
  reason_ = reason;
  is_aborted_.store(true, std::memory_order_release);
  const std::vector<Waker> wakers = std::exchange(wakers_, {});
  lock.unlock();
  for (const Waker& waker : wakers) waker();
}

void QueryState::Sleep(std::chrono::milliseconds time) const {
  constexpr std::chrono::milliseconds kStep{20};
  for (; ThrowIfAborted(), time.count() > 0; time -= kStep) std::this_thread::sleep_for(std::min(time, kStep));
}

void QueryState::OnAbort(const Waker& waker) {
  std::unique_lock lock(mutex_);
  if (!reason_) return wakers_.push_back(waker);
  lock.unlock();
  waker();
}

}  // namespace trawl
