#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "core/exec/operator.h"

namespace trawl::be {

// A coroutine that yields batches and awaits futures, so that a conversation with a server reads top to bottom and
// blocks no worker. It runs only inside `Next`. Destroying it destroys its locals, which is how a read is cancelled.
class BatchStream {
 public:
  // The language sets the names of these members.
  // NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
  struct promise_type {
    template <typename T>
    struct Awaiter {
      bool await_ready() const { return false; }
      void await_suspend(std::coroutine_handle<promise_type> handle) const {
        handle.promise().is_ready = [this](const Waker& waker) { return future.Poll(waker); };
      }
      T await_resume() const { return future.Take(); }

      const Future<T>& future;
    };

    BatchStream get_return_object() { return BatchStream(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
    std::suspend_always yield_value(Batch batch) {
      yielded = std::move(batch);
      return {};
    }
    template <typename T>
    Awaiter<T> await_transform(const Future<T>& future) {
      return {future};
    }

    std::function<bool(const Waker&)> is_ready;
    std::optional<Batch> yielded;
    std::exception_ptr failure;
  };
  // NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

  BatchStream(BatchStream&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  BatchStream& operator=(BatchStream&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~BatchStream() {
    if (handle_) handle_.destroy();
  }

  // Throws what the coroutine throws.
  Poll Next(Batch& batch, const Waker& waker) {
    promise_type& promise = handle_.promise();
    while (!promise.yielded) {
      if (promise.failure) std::rethrow_exception(promise.failure);
      if (handle_.done()) return Poll::kDone;
      if (promise.is_ready && !promise.is_ready(waker)) return Poll::kBlocked;
      promise.is_ready = nullptr;
      handle_.resume();
    }
    batch = *std::exchange(promise.yielded, std::nullopt);
    return Poll::kReady;
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit BatchStream(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace trawl::be
