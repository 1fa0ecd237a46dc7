#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace trawl {

// Calls `work(i)` for each i below `count`, on up to `threads` threads, of which this is one. It throws a failure of
// `work` once all have stopped.
template <typename Work>
void ForEachInParallel(size_t count, size_t threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min(count, threads); ++i) others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace trawl
