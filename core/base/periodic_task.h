#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/base/log.h"

namespace trawl {

// Runs a function on a thread of its own, at once and then after each interval, until destroyed.
class PeriodicTask {
 public:
  PeriodicTask(std::chrono::milliseconds interval, std::function<void()> work)
      : thread_([interval, work = std::move(work)](const std::stop_token& stop) {
          std::mutex mutex;
          std::condition_variable_any timer;
          std::unique_lock lock(mutex);
          do {
            try {
              work();
            } catch (const std::exception& error) {
              LogWarning("A periodic task failed: {}", error.what());
            }
          } while (!timer.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); }));
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace trawl
