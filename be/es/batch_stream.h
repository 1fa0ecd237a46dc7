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
  // Can be awaited. It is asked again after it has called the waker.
  using Until = std::function<bool(const Waker&)>;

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

    struct UntilAwaiter {
      bool await_ready() const { return false; }
      void await_suspend(std::coroutine_handle<promise_type> handle) const { handle.promise().is_ready = is_ready; }
      void await_resume() const {}

      const Until& is_ready;
    };

    // Awaiting a stream gives its next batch, or nothing at its end.
    struct StreamAwaiter {
      bool await_ready() const { return false; }
      void await_suspend(std::coroutine_handle<promise_type> handle) const {
        handle.promise().is_ready = [this](const Waker& waker) { return stream.Advance(waker); };
      }
      std::optional<Batch> await_resume() const { return stream.Take(); }

      BatchStream& stream;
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

    UntilAwaiter await_transform(const Until& is_ready) { return {is_ready}; }
    StreamAwaiter await_transform(BatchStream& stream) { return {stream}; }

    Until is_ready;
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
    if (!Advance(waker)) return Poll::kBlocked;
    std::optional<Batch> next = Take();
    if (next) batch = std::move(*next);
    return next ? Poll::kReady : Poll::kDone;
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit BatchStream(Handle handle) : handle_(handle) {}

  // Returns whether it has yielded or ended.
  bool Advance(const Waker& waker) {
    promise_type& promise = handle_.promise();
    while (!promise.yielded && !handle_.done()) {
      if (promise.is_ready && !promise.is_ready(waker)) return false;
      promise.is_ready = nullptr;
      handle_.resume();
    }
    return true;
  }

  std::optional<Batch> Take() {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return std::exchange(handle_.promise().yielded, std::nullopt);
  }

  Handle handle_;
};

}  // namespace trawl::be
