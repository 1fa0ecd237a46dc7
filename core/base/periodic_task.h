#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/log.h"

namespace trawl {

// Runs a function on a thread of its own, at once and then at each interval, until destroyed.
class PeriodicTask {
 public:
  PeriodicTask(std::chrono::milliseconds interval, std::function<void()> work)
      : thread_([interval, work = std::move(work)](const std::stop_token& stop) {
          std::mutex mutex;
          std::condition_variable_any timer;
          std::unique_lock lock(mutex);
          std::chrono::steady_clock::time_point next;
          std::string last_failure;  // one that lasts is logged once
          do {
            next = std::chrono::steady_clock::now() + interval;
            try {
              work();
              last_failure.clear();
            } catch (const std::exception& error) {
              if (std::exchange(last_failure, error.what()) != error.what())
                LogWarning("A periodic task failed: {}", last_failure);
            }
          } while (!timer.wait_until(lock, stop, next, [&] { return stop.stop_requested(); }));
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace trawl
