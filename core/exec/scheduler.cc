#include "core/exec/scheduler.h"

namespace trawl {
namespace {

constexpr std::chrono::milliseconds kTimeSlice{5};

}  // namespace

struct Scheduler::Task {
  enum class State : uint8_t { kWaiting, kQueued, kRunning, kWokenWhileRunning };

  std::unique_ptr<Driver> driver;
  Waker waker;
  State state = State::kWaiting;  // guarded by the scheduler's mutex_
};

Scheduler::Scheduler(int workers) {
  for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { Work(); });
}

void Scheduler::Drain() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  workers_.clear();
}

void Scheduler::Start(std::unique_ptr<Driver> driver, bool begins_here) {
  const auto task = std::make_shared<Task>();
  task->driver = std::move(driver);
  task->waker = [this, weak = std::weak_ptr(task)] {
    if (const std::shared_ptr<Task> alive = weak.lock()) Wake(alive);
  };
  task->state = Task::State::kQueued;
  task->driver->query().OnAbort(task->waker);
  std::unique_lock lock(mutex_);
  live_.insert(task);
  begins_here ? TakeTurn(task, lock) : ready_.push_back(task);
  if (!ready_.empty() || is_stopping_) changed_.notify_one();
}

void Scheduler::Wake(const std::shared_ptr<Task>& task) {
  std::unique_lock lock(mutex_);
  if (task->state == Task::State::kRunning) task->state = Task::State::kWokenWhileRunning;
  if (task->state != Task::State::kWaiting) return;
  task->state = Task::State::kQueued;
  ready_.push_back(task);
  lock.unlock();
  changed_.notify_one();
}

void Scheduler::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !ready_.empty() || (is_stopping_ && live_.empty()); });
    if (ready_.empty()) return changed_.notify_all();
    const std::shared_ptr<Task> task = std::move(ready_.front());
    ready_.pop_front();
    TakeTurn(task, lock);
  }
}

void Scheduler::TakeTurn(const std::shared_ptr<Task>& task, std::unique_lock<std::mutex>& lock) {
  task->state = Task::State::kRunning;
  lock.unlock();
  const Poll poll = task->driver->Run(task->waker, kTimeSlice);
  if (poll == Poll::kDone) task->driver.reset();
  lock.lock();
  if (poll == Poll::kDone) {
    live_.erase(task);
  } else if (poll == Poll::kBlocked && task->state == Task::State::kRunning) {
    task->state = Task::State::kWaiting;
  } else {
    task->state = Task::State::kQueued;
    ready_.push_back(task);
  }
}

}  // namespace trawl
