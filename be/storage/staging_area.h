#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "be/storage/staged_write.h"

namespace trawl::be {

// What is kept for work that another process drives: a statement's segments until its commit, and a version while
// another replica copies it. All is dropped if that process is not heard from. Thread-safe.
class StagingArea {
 public:
  void Stage(const std::string& id, int64_t tablet, bool deletes, RowsetPtr rowset);
  void Pin(const std::string& id, VersionPtr version);

  // By tablet. It forgets the id.
  std::map<int64_t, StagedWrite> Take(const std::string& id);

  void Renew(std::span<const std::string> ids);
  void DropExpired();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::map<int64_t, StagedWrite> writes;
    VersionPtr pinned;
    Clock::time_point last_heard = Clock::now();
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // guarded by mutex_
};

}  // namespace trawl::be
