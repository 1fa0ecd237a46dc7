#include "fe/session/query_queue.h"

namespace trawl::fe {

class QueryQueue::Place {
 public:
  explicit Place(QueryQueue& queue) : queue_(queue) {}
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() { Leave(); }

  void Leave() {
    const std::lock_guard lock(queue_.mutex_);
    if (std::exchange(is_held_, false)) ++queue_.free_places_;
    queue_.changed_.notify_all();
  }

 private:
  QueryQueue& queue_;
  bool is_held_ = true;  // guarded by the queue's mutex_
};

Claim QueryQueue::Admit(QueryState& query, const std::function<void(bool)>& on_wait) {
  constexpr std::chrono::milliseconds kCheckForAbortEvery{100};
  std::unique_lock lock(mutex_);
  if (free_places_ == 0 || !waiting_.empty()) {
    const auto turn = waiting_.insert(waiting_.end(), &query);
    lock.unlock();
    on_wait(true);
    lock.lock();
    while (!query.is_aborted() && (free_places_ == 0 || turn != waiting_.begin()))
      changed_.wait_for(lock, kCheckForAbortEvery);
    waiting_.erase(turn);
    changed_.notify_all();
    query.ThrowIfAborted();
  }
  --free_places_;
  lock.unlock();
  on_wait(false);
  const auto place = std::make_shared<Place>(*this);
  query.OnAbort([weak = std::weak_ptr(place)] {
    if (const std::shared_ptr<Place> held = weak.lock()) held->Leave();
  });
  return place;
}

}  // namespace trawl::fe
