#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/future.h"
#include "core/base/memory.h"
#include "core/exec/profile.h"
#include "core/exec/query_resources.h"

namespace trawl {

// What the drivers of one query share within one process. Thread-safe.
class QueryState {
 public:
  // A backend drops what it holds for a query that heartbeats have not named for this long.
  static constexpr std::chrono::seconds kLease{5};

  QueryState(std::string id, int64_t memory_limit, const QueryResources& resources = {})
      : id_(std::move(id)),
        memory_(std::make_shared<MemoryAccount>(memory_limit, resources.memory)),
        spill_folder_(resources.spill_folder) {}

  const std::string& id() const { return id_; }
  const std::shared_ptr<MemoryAccount>& memory() const { return memory_; }
  ProfileRecorder& profile() const { return profile_; }
  bool can_spill() const { return !spill_folder_.empty(); }
  const std::string& spill_folder() const { return spill_folder_; }

  // Stops the query. The first reason stands.
  void Abort(const Error& reason);
  // `waker` is called when the query is aborted, or at once if it has been.
  void OnAbort(const Waker& waker);
  bool is_aborted() const { return is_aborted_.load(std::memory_order_acquire); }
  // The query must have been aborted.
  const Error& reason() const { return *reason_; }
  // For long loops to call.
  void ThrowIfAborted() const {
    if (is_aborted()) throw Error(reason());
  }

  // Fails as soon as the query is aborted.
  void Sleep(std::chrono::milliseconds time) const;

 private:
  const std::string id_;
  const std::shared_ptr<MemoryAccount> memory_;
  const std::string spill_folder_;
  mutable ProfileRecorder profile_;
  std::atomic<bool> is_aborted_ = false;
  std::mutex mutex_;
  std::optional<Error> reason_;  // set once, under mutex_ and before is_aborted_
  std::vector<Waker> wakers_;    // guarded by mutex_
};

}  // namespace trawl
