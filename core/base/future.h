#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace trawl {

// Called, from any thread, when a task that could not go on should try again. It may be called needlessly.
using Waker = std::function<void()>;

// A value that another thread will set, once. Copies share the value; there is one reader. Thread-safe.
template <typename T>
class Future {
 public:
  void Set(T value) const {
    std::unique_lock lock(state_->mutex);
    state_->value.emplace(std::move(value));
    state_->was_set.notify_all();
    const std::function<void(T&)> callback = std::exchange(state_->callback, nullptr);
    const Waker waker = std::exchange(state_->waker, nullptr);
    lock.unlock();
    if (callback) callback(*state_->value);
    if (waker) waker();
  }

  // Whether the value is there. If it is not, `waker` is called when it comes.
  bool Poll(const Waker& waker) const {
    const std::lock_guard lock(state_->mutex);
    if (!state_->value) state_->waker = waker;
    return state_->value.has_value();
  }

  // Calls `callback` with the value, now or when it comes.
  void Then(std::function<void(T&)> callback) const {
    std::unique_lock lock(state_->mutex);
    if (!state_->value) {
      state_->callback = std::move(callback);
      return;
    }
    lock.unlock();
    callback(*state_->value);
  }

  // These two block, so they are not for the engine's workers until `Poll` has said yes.
  bool WaitFor(std::chrono::milliseconds timeout) const {
    std::unique_lock lock(state_->mutex);
    return state_->was_set.wait_for(lock, timeout, [&] { return state_->value.has_value(); });
  }
  T Take() const {
    std::unique_lock lock(state_->mutex);
    state_->was_set.wait(lock, [&] { return state_->value.has_value(); });
    return std::move(*state_->value);
  }

  // Whether this is the last copy, so that setting a value would reach no one.
  bool IsAbandoned() const {
    const std::lock_guard lock(state_->mutex);
    return state_.use_count() == 1 && !state_->callback;
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable was_set;
    std::optional<T> value;            // guarded by mutex until set
    std::function<void(T&)> callback;  // guarded by mutex
    Waker waker;                       // guarded by mutex
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace trawl
