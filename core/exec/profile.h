#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace trawl {

using Counters = std::map<std::string, int64_t, std::less<>>;

// Named counters for each node of a plan, as one process saw them.
using Profile = std::map<int, Counters>;

inline constexpr std::string_view kRowsCounter = "rows";
inline constexpr std::string_view kNanosCounter = "time";
inline constexpr std::string_view kWaitNanosCounter = "wait";  // of a source, for its input
inline constexpr std::string_view kBytesCounter = "bytes";
// How much a scan has to do, and has done, in a unit of its own. EXPLAIN leaves out names that begin so.
inline constexpr std::string_view kWorkCounter = "$work";
inline constexpr std::string_view kDoneCounter = "$done";

// Thread-safe. Meant to be called once a batch, not once a row.
class ProfileRecorder {
 public:
  void Add(int node, std::string_view counter, int64_t amount) {
    const std::lock_guard lock(mutex_);
    Counters& counters = profile_[node];
    const auto found = counters.find(counter);
    (found != counters.end() ? found->second : counters[std::string(counter)]) += amount;
  }

  Profile Snapshot() const {
    const std::lock_guard lock(mutex_);
    return profile_;
  }

 private:
  mutable std::mutex mutex_;
  Profile profile_;  // guarded by mutex_
};

}  // namespace trawl
