#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "core/exec/driver.h"

namespace trawl {

// A fixed pool of workers that take turns at the drivers which can make progress. Thread-safe.
class Scheduler {
 public:
  explicit Scheduler(int workers);
  ~Scheduler() { Drain(); }

  // Waits for every driver to end, so abort their queries first. No driver runs afterwards.
  void Drain();

  // Runs the driver to its end, and then destroys it. If `begins_here`, its first turn is taken on this thread.
  void Start(std::unique_ptr<Driver> driver, bool begins_here = false);

 private:
  struct Task;

  void Wake(const std::shared_ptr<Task>& task);
  void Work();
  void TakeTurn(const std::shared_ptr<Task>& task, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::shared_ptr<Task>> live_;     // guarded by mutex_
  std::deque<std::shared_ptr<Task>> ready_;  // guarded by mutex_
  bool is_stopping_ = false;                 // guarded by mutex_
  std::vector<std::jthread> workers_;
};

}  // namespace trawl
